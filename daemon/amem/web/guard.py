"""Checks each request's Host, Origin, token and size. Any web page can make a browser call loopback."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from amem.web.context import Context
from amem.web.replies import JsonReply, refusal

MAX_BODY_BYTES = 1024 * 1024
OBSIDIAN_ORIGIN = "app://obsidian.md"
SESSION_PATH = "/v1/session"
CHALLENGE_PATH = "/v1/challenge"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    f"form-action 'none'; frame-ancestors {OBSIDIAN_ORIGIN}; require-trusted-types-for 'script'; trusted-types 'none'"
)
_SAFETY_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),
]


class Guard:
    def __init__(self, app: ASGIApp, context: Context) -> None:
        self._app = app
        self._context = context
        self._hosts = {f"127.0.0.1:{context.port}", f"localhost:{context.port}"}
        self._origins = {OBSIDIAN_ORIGIN, *(f"http://{host}" for host in self._hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_SAFETY_HEADERS]
            await send(message)

        if refused := self._refusal(scope["path"], Headers(scope=scope)):
            return await refused(scope, receive, send_safely)
        # A chunked body states no length, so it is counted as it comes.
        body = bytearray()
        while True:
            message = await receive()
            if message["type"] != "http.request":
                return None
            body += message.get("body", b"")
            if len(body) > MAX_BODY_BYTES:
                return await _too_large()(scope, receive, send_safely)
            if not message.get("more_body"):
                break
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_safely)

    def _refusal(self, path: str, headers: Headers) -> JsonReply | None:
        if headers.get("host", "").lower() not in self._hosts:
            return refusal(403, "The Host header is not this server's.", f"Call {self._context.url}.")
        if any(origin.lower() not in self._origins for origin in headers.getlist("origin")):
            return refusal(403, "Pages from another Origin may not call amem.", "Call it from a script or a plugin.")
        if path.startswith("/v1") and path != CHALLENGE_PATH and not self._is_authorised(path, headers):
            return refusal(
                401,
                "The token is missing or wrong.",
                "Send `Authorization: Bearer TOKEN`. The token is in the file http.token in amem's home.",
                {"www-authenticate": "Bearer"},
            )
        length = headers.get("content-length", "")
        return _too_large() if length.isdecimal() and int(length) > MAX_BODY_BYTES else None

    def _is_authorised(self, path: str, headers: Headers) -> bool:
        scheme, _, offered = headers.get("authorization", "").encode("latin-1").partition(b" ")
        credentials = self._context.credentials
        return scheme.lower() == b"bearer" and (
            credentials.is_token(offered.strip())
            or (path == SESSION_PATH and credentials.spend_ticket(offered.strip()))
        )


def _too_large() -> JsonReply:
    return refusal(413, f"The body is larger than the limit of {MAX_BODY_BYTES // 2**20} MB.", "Send less.")
