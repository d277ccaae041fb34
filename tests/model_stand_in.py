"""A model server on loopback that speaks Anthropic's and the OpenAI-compatible protocol, from their documented replies.

with ModelStandIn(box) as server:            # also writes the `model:` section of the box's config
    server.reply(Failure(429), {"answer": 42})   # one per request, in order
    server.always(lambda request: {...})         # for every request after those
"""

import json
import sys
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "stand-in-key-4417"
ROUTES = {"/v1/messages": "anthropic", "/v1/chat/completions": "openai"}
_ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}


@dataclass(frozen=True)
class Failure:
    status: int
    message: str = "The stand-in was told to fail"
    retry_after: str | None = "0"
    body: object = None  # in place of the usual shape


@dataclass(frozen=True)
class Text:
    """A 200 with exactly this text, which need not be JSON."""

    text: str
    stop: str = "end"  # or "length" or "refusal"
    prompt_tokens: int | None = None
    thinking_tokens: int = 0


def thinker(tokens, reply):
    """A model that thinks for `tokens` first, unless its effort is `none`. Thinking counts toward the limit."""

    def answer(request):
        thought = 0 if request.effort == "none" else tokens
        limit = request.body["max_tokens"]
        if thought >= limit:
            return Text("", "length", thinking_tokens=limit)
        return Text(json.dumps(reply), thinking_tokens=thought)

    return answer


def cut_off(reply):
    text = json.dumps(reply)
    return Text(text[: len(text) // 2], "length")


@dataclass(frozen=True)
class Request:
    provider: str
    headers: dict
    body: dict

    @property
    def instructions(self):
        return self.body["system"] if self.provider == "anthropic" else self.body["messages"][0]["content"]

    @property
    def input(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        if self.provider == "anthropic":
            return self.body["output_config"]["format"]["schema"]
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def effort(self):
        if self.body.get("thinking") == {"type": "disabled"}:
            return "none"
        return self.body.get("reasoning_effort") or self.body.get("output_config", {}).get("effort")

    @property
    def is_retry(self):
        return "Your last reply was refused" in self.instructions


class ModelStandIn:
    """A reply is a dict (sent as JSON), a Text, a Failure, or a function from the Request to one of those."""

    def __init__(self, box=None, provider="openai", **settings):
        self.requests = []
        self._queue = deque()
        self._default = Failure(400, "The stand-in has no reply left")
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.settings = {"provider": provider, "name": "stand-in", "url": self.url, "context_tokens": 100_000}
        if provider == "anthropic" and "key_env" not in settings:
            self.settings["key_command"] = f"'{sys.executable}' -S -c 'print(\"{KEY}\")'"
        self.settings.update(settings)
        if box:
            box.configure(model=self.settings)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, *replies):
        self._queue.extend(replies)

    def always(self, reply):
        self._default = reply

    @property
    def sent(self):
        """All that amem has sent, as one text."""
        return "\n".join(json.dumps(request.body, ensure_ascii=False) for request in self.requests)

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            reply = _refusal(request) or (self._queue.popleft() if self._queue else self._default)
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Failure | Text) else Text(json.dumps(reply))


def _refusal(request):
    """What the real services refuse."""
    body = request.body
    if request.provider == "openai":
        return None if {"model", "messages"} <= body.keys() else Failure(400, "model and messages are required")
    if request.headers.get("x-api-key") != KEY:
        return Failure(401, "invalid x-api-key")
    if "anthropic-version" not in request.headers or not {"model", "max_tokens", "messages"} <= body.keys():
        return Failure(400, "a required field is missing")
    if body["messages"][-1]["role"] != "user" or {"temperature", "top_p", "top_k"} & body.keys():
        return Failure(400, "sampling settings and prefill are not supported")
    return None if _is_supported(request.schema) else Failure(400, "output_config.format.schema is not supported")


def _is_supported(schema):
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        return False
    if {"minimum", "maximum", "minLength", "maxLength", "maxItems"} & schema.keys():
        return False
    parts = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), schema.get("items")]
    return all(_is_supported(part) for part in parts if part)


def _success(request, reply):
    sent = reply.prompt_tokens or len((request.instructions + request.input).encode()) // 3
    received = len(reply.text) // 4 + 1 + reply.thinking_tokens
    thinking = [{"type": "thinking", "thinking": "", "signature": "c2ln"}] if reply.thinking_tokens else []
    if request.provider == "anthropic":
        return {
            "id": "msg_01",
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": [*thinking, {"type": "text", "text": reply.text}] if reply.text else thinking,
            "stop_reason": {"end": "end_turn", "length": "max_tokens", "refusal": "refusal"}[reply.stop],
            "usage": {"input_tokens": sent, "output_tokens": received},
        }
    reason = {"end": "stop", "length": "length", "refusal": "content_filter"}[reply.stop]
    return {
        "id": "chatcmpl-01",
        "object": "chat.completion",
        "model": request.body["model"],
        "choices": [{"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": reason}],
        "usage": {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(
            ROUTES.get(self.path.partition("?")[0]), {key.lower(): value for key, value in self.headers.items()}, body
        )
        reply = self.server.stand_in.answer(request) if request.provider else Failure(404, "Not found")
        failed = isinstance(reply, Failure)
        if failed:
            error = {"type": _ERROR_TYPES.get(reply.status, "api_error"), "message": reply.message}
            payload = reply.body or {"type": "error", "error": error}
        else:
            payload = _success(request, reply)
        data = json.dumps(payload).encode()
        try:
            self.send_response(reply.status if failed else 200)
            if failed and reply.retry_after is not None:
                self.send_header("retry-after", reply.retry_after)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # the client gave up waiting

    def log_message(self, *_):
        pass
