"""What a request and a reply look like for Anthropic and for OpenAI-compatible servers."""

import re
from typing import Any, NamedTuple

from amem.settings.model import ModelSettings

ANTHROPIC_URL = "https://api.anthropic.com"
# Hosted APIs refuse these in a schema. amem checks them itself when the reply is in.
_BOUNDS = frozenset(
    {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    | {"minLength", "maxLength", "minItems", "maxItems", "uniqueItems"}
)
_ABOUT_EFFORT = re.compile(r"effort|reasoning|thinking", re.I)
_ABOUT_FORMAT = re.compile(r"response.format|json.(?:schema|object|mode)|structured.output", re.I)


class Prompt(NamedTuple):
    system: str
    user: str
    schema: dict[str, Any]
    reply_tokens: int
    think_less: bool = False


class Completion(NamedTuple):
    text: str
    cut_off: bool
    refused: bool
    prompt_tokens: int  # 0 if the server does not say
    reply_tokens: int


class _Dialect:
    """Remembers, for one run, what the server has refused."""

    _low_efforts: tuple[str, ...]

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._refused: set[str] = set()

    def _first_accepted(self, *choices: str) -> str:
        return next((choice for choice in choices if choice not in self._refused), "")

    def _effort(self, prompt: Prompt) -> str:
        if self._settings.effort or not prompt.think_less:
            return self._settings.effort
        return self._first_accepted(*self._low_efforts)

    def _give_up_effort(self, complaint: str, effort: str | None) -> bool:
        """Only an effort that amem chose is given up."""
        if not effort or self._settings.effort or not _ABOUT_EFFORT.search(complaint):
            return False
        self._refused.add(effort)
        return True


class Anthropic(_Dialect):
    # The newest models refuse to have thinking turned off.
    _low_efforts = ("low",)

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self.url = _endpoint(settings.url or ANTHROPIC_URL, "/messages")

    def headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}

    def body(self, prompt: Prompt) -> dict[str, Any]:
        body = {
            **_common(self._settings),
            "max_tokens": prompt.reply_tokens,
            "system": prompt.system,
            "messages": [{"role": "user", "content": prompt.user}],
            "output_config": {"format": {"type": "json_schema", "schema": _closed(prompt.schema, _BOUNDS)}},
        }
        effort = self._effort(prompt)
        if effort == "none":
            body["thinking"] = {"type": "disabled"}
        elif effort:
            body["output_config"]["effort"] = effort
        return body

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
        return self._give_up_effort(complaint, body["output_config"].get("effort"))


class OpenAI(_Dialect):
    _low_efforts = ("none", "low")

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self.url = _endpoint(settings.url, "/chat/completions")

    def headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def body(self, prompt: Prompt) -> dict[str, Any]:
        body = {
            **_common(self._settings),
            self._first_accepted("max_tokens", "max_completion_tokens"): prompt.reply_tokens,
            "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        }
        # The schema is in the instructions too, so a server with neither format can still answer.
        if form := self._first_accepted("json_schema", "json_object"):
            body["response_format"] = {"type": form}
        if form == "json_schema":
            # List bounds stay: a local server enforces them, which stops a small model from running on.
            schema = _closed(prompt.schema, _BOUNDS - {"minItems", "maxItems"})
            body["response_format"]["json_schema"] = {"name": "reply", "schema": schema}
        if effort := self._effort(prompt):
            body["reasoning_effort"] = effort
        return body

    def read(self, reply: Any) -> Completion:
        usage, choice = reply.get("usage") or {}, reply["choices"][0]
        content = choice["message"].get("content") or ""
        sent = int(usage.get("prompt_tokens") or 0)
        return Completion(
            content if isinstance(content, str) else "".join(part.get("text", "") for part in content),
            choice.get("finish_reason") == "length",
            bool(choice["message"].get("refusal")) or choice.get("finish_reason") == "content_filter",
            sent,
            # Some servers count thinking only in the total.
            max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - sent),
        )

    def adapt(self, complaint: str, body: dict[str, Any]) -> bool:
        """Gives up the part of `body` that the server complains of. True if the request should be sent again."""
        if "max_tokens" in body and "max_completion_tokens" in complaint:
            self._refused.add("max_tokens")
            return True
        if "response_format" in body and _ABOUT_FORMAT.search(complaint):
            self._refused.add(body["response_format"]["type"])
            return True
        return self._give_up_effort(complaint, body.get("reasoning_effort"))


def _common(settings: ModelSettings) -> dict[str, Any]:
    return {"model": settings.name} | ({} if settings.temperature is None else {"temperature": settings.temperature})


def _endpoint(base: str, route: str) -> str:
    """People give the bare host, the `/v1` base or the whole route. Azure's has a query."""
    base, mark, query = base.partition("?")
    base = base.rstrip("/").removesuffix(route)
    needs_version = base.count("/") == 2 or (route == "/messages" and not base.endswith("/v1"))
    return base + ("/v1" if needs_version else "") + route + mark + query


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
