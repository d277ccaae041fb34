from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ModelSettings:
    """The `model:` section of config.yaml."""

    provider: Literal["none", "anthropic", "openai"] = "none"
    """`openai` is any OpenAI-compatible server, such as Ollama or llama.cpp. With `none`, no model is ever called."""
    name: str = ""
    """The model's name, as its server knows it."""
    url: str = ""
    """The server, such as `http://127.0.0.1:11434/v1`. Only `anthropic` has a default."""
    key_env: str = ""
    """The name of the environment variable that holds the key. amem reads no variable that is not named here."""
    key_command: str = ""
    """A command that prints the key, such as `pass show anthropic`. It runs without a shell."""
    unattended: bool = False
    """`true` lets the daemon call the model too. Otherwise only commands do."""
    context_tokens: int = 0
    """The model's context window. 0 means 100,000 for `anthropic` and 4,096, Ollama's default, for `openai`."""
    reply_tokens: int = 4000
    """The longest reply, up to a third of the context window. A model whose thinking uses it up is given more."""
    effort: str = ""
    """How much the model thinks, in its server's words: `none`, `low`, `medium`, `high`. Empty leaves it open."""
    temperature: float | None = None
    """Sent only if set, since recent hosted models refuse it."""
    request_seconds: float = 120
    """How long one request may take."""
    run_seconds: float = 900
    """How long one command may go on calling the model."""
    run_tokens: int = 300_000
    """The most tokens, sent and received, that one command may use."""
    daily_tokens: int = 500_000
    """The most tokens that tasks may use in one day, in `amem sync` and the daemon together."""
    run_retries: int = 8
    """How many requests one command may repeat because the server was busy or failing."""

    def __post_init__(self) -> None:
        if self.provider == "none":
            return
        if not self.name:
            raise ValueError("`name` must name the model")
        if self.provider == "openai" and not self.url:
            raise ValueError("`url` must name the server, such as http://127.0.0.1:11434/v1")
        if self.url and not self.url.lower().startswith(("http://", "https://")):
            raise ValueError("`url` must start with http:// or https://")
        if self.key_env and self.key_command:
            raise ValueError("give `key_env` or `key_command`, not both")
        if self.key_env and not self.key_env.isidentifier():
            raise ValueError("`key_env` must be the name of a variable, not the key itself")
        if self.provider == "anthropic" and not (self.key_env or self.key_command):
            raise ValueError("`key_env` or `key_command` must say where the key is")
        for key in ("reply_tokens", "request_seconds"):
            if not getattr(self, key):
                raise ValueError(f"`{key}` must be more than 0")
