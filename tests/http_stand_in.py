"""A small HTTP server on loopback, for tests that need a page or a service.

with StandIn() as site:
    site.route("/page", html("<h1>Hello</h1>"))
    site.route("/api", lambda request: as_json({"q": request.query["q"]}))
    fetch(site.url("/page"), ...)
"""

import json
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]  # with lower-case names
    body: bytes
    started: float  # time.monotonic()
    answered: float = 0.0  # just before the reply was sent


@dataclass
class Answer:
    body: str | bytes | Iterable[bytes] = b""  # an iterable is sent piece by piece, with no Content-Length
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    content_type: str = "text/plain; charset=utf-8"


def html(text, status=200):
    return Answer(text, status, content_type="text/html; charset=utf-8")


def as_json(data, status=200, headers=None):
    return Answer(json.dumps(data), status, headers or {}, "application/json")


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})


class StandIn:
    def __init__(self, tls=None):
        """`tls` is a server's ssl.SSLContext."""
        self.requests = []
        self._routes = {}
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.host = f"127.0.0.1:{self.port}"  # as `network.allow_private_hosts` takes it
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path=""):
        return f"http://{self.host}{path}"

    def route(self, path, *answers):
        """Each is an Answer or a function of the Request. They take turns and the last stays. `/a/*` is a prefix."""
        self._routes[path] = list(answers)
        return self.url(path)

    def requests_to(self, path):
        return [request for request in self.requests if request.path == path]

    def answer(self, request):
        self.requests.append(request)
        prefixes = (path for path in self._routes if path.endswith("*") and request.path.startswith(path[:-1]))
        answers = self._routes.get(request.path) or self._routes.get(next(prefixes, ""), [Answer("Not found", 404)])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        answer = answer(request) if callable(answer) else answer
        request.answered = time.monotonic()
        return answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # the client met a limit, or was killed
            super().handle()

    def do_GET(self):
        parts = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, parts.path, dict(parse_qsl(parts.query)), headers, sent, time.monotonic())
        answer = self.server.stand_in.answer(request)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        length = {"Content-Length": str(len(body))} if isinstance(body, bytes) else {}
        self.send_response(answer.status)
        for name, value in {"Content-Type": answer.content_type, **length, **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in () if self.command == "HEAD" else [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass
