"""What a request and a reply look like for Anthropic and for OpenAI-compatible servers."""

from typing import Any, NamedTuple

from amem.settings.model import ModelSettings

ANTHROPIC_URL = "https://api.anthropic.com"
# Hosted APIs refuse these in a schema. amem checks them itself when the reply is in.
_BOUNDS = frozenset(
    {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    | {"minLength", "maxLength", "minItems", "maxItems", "uniqueItems"}
)


class Prompt(NamedTuple):
    system: str
    user: str
    schema: dict[str, Any]
    reply_tokens: int


class Completion(NamedTuple):
    text: str
    cut_off: bool
    refused: bool
    prompt_tokens: int  # 0 if the server does not say
    reply_tokens: int


class Anthropic:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.url = _endpoint(settings.url or ANTHROPIC_URL, "/messages")

    def headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}

    def body(self, prompt: Prompt) -> dict[str, Any]:
        return {
            **_common(self._settings),
            "max_tokens": prompt.reply_tokens,
            "system": prompt.system,
            "messages": [{"role": "user", "content": prompt.user}],
            "output_config": {"format": {"type": "json_schema", "schema": _closed(prompt.schema, _BOUNDS)}},
        }

    def read(self, reply: Any) -> Completion:
        usage, reason = reply.get("usage") or {}, reply.get("stop_reason")
        return Completion(
            "".join(block["text"] for block in reply["content"] if block["type"] == "text"),
            reason in ("max_tokens", "model_context_window_exceeded"),
            reason == "refusal",
            sum(int(usage.get(f"{kind}input_tokens") or 0) for kind in ("", "cache_read_", "cache_creation_")),
            int(usage.get("output_tokens") or 0),
        )

    def adapt(self, complaint: str, body: dict[str, Any]) -> bool:
        return False


class OpenAI:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._limit_key = "max_tokens"
        self.url = _endpoint(settings.url, "/chat/completions")

    def headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def body(self, prompt: Prompt) -> dict[str, Any]:
        # List bounds stay: a local server enforces them, which stops a small model from running on.
        schema = _closed(prompt.schema, _BOUNDS - {"minItems", "maxItems"})
        return {
            **_common(self._settings),
            self._limit_key: prompt.reply_tokens,
            "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
            "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        }

    def read(self, reply: Any) -> Completion:
        usage, choice = reply.get("usage") or {}, reply["choices"][0]
        content = choice["message"].get("content") or ""
        return Completion(
            content if isinstance(content, str) else "".join(part.get("text", "") for part in content),
            choice.get("finish_reason") == "length",
            bool(choice["message"].get("refusal")) or choice.get("finish_reason") == "content_filter",
            int(usage.get("prompt_tokens") or 0),
            int(usage.get("completion_tokens") or 0),
        )

    def adapt(self, complaint: str, body: dict[str, Any]) -> bool:
        """Switches to `max_completion_tokens` if the server asks for it. True if the request should be sent again."""
        if "max_tokens" not in body or "max_completion_tokens" not in complaint:
            return False
        self._limit_key = "max_completion_tokens"
        return True


def _common(settings: ModelSettings) -> dict[str, Any]:
    return {"model": settings.name} | ({} if settings.temperature is None else {"temperature": settings.temperature})


def _endpoint(base: str, route: str) -> str:
    """People give the bare host, the `/v1` base or the whole route."""
    base = base.rstrip("/").removesuffix(route)
    needs_version = base.count("/") == 2 or (route == "/messages" and not base.endswith("/v1"))
    return base + ("/v1" if needs_version else "") + route


def _closed(schema: Any, dropped: frozenset[str]) -> Any:
    """The schema without the `dropped` keywords, and with no object open to further keys."""
    if isinstance(schema, list):
        return [_closed(item, dropped) for item in schema]
    if not isinstance(schema, dict):
        return schema
    closed = {
        key: {name: _closed(part, dropped) for name, part in value.items()}
        if key in ("properties", "$defs")
        else _closed(value, dropped)
        for key, value in schema.items()
        if key not in dropped
    }
    return closed | {"additionalProperties": False} if "properties" in schema else closed
