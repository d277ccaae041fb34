"""The real Claude Code CLI, run offline against a loopback stand-in for the model.

It shows what Claude Code sends and does. It cannot show which tool a real model would choose: the test scripts that.
"""

import json
import os
import shutil
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from needs import CLAUDE

needs_claude_code = pytest.mark.needs("Claude Code")


@dataclass
class Conversation:
    requests: list[dict]  # what the model was sent, one for each of its turns
    stdout: str

    def text(self, turn=-1):
        """Every string of one request, joined."""
        return "\n".join(_strings(self.requests[turn]))

    def tools(self, turn=0):
        return [tool["name"] for tool in self.requests[turn]["tools"]]

    def tool_results(self):
        blocks = (block for message in self.requests[-1]["messages"] for block in message["content"])
        results = (block for block in blocks if isinstance(block, dict) and block["type"] == "tool_result")
        return ["\n".join(_strings(result.get("content", ""))) for result in results]


def run_claude(box, prompt, *, calls=(), options=(), cwd=None):
    """One fresh `claude -p` session. The stand-in makes each of `calls`, a (tool, input) pair, and then says "done"."""
    server = _StandIn(list(calls))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        stdout = claude_command(
            box, "-p", prompt, *options, cwd=cwd, model_url=f"http://127.0.0.1:{server.server_port}"
        )
    finally:
        server.shutdown()
        server.server_close()
    return Conversation(server.requests, stdout)


def claude_command(box, *args, model_url, cwd=None):
    work = cwd or box.root / "work"
    work.mkdir(exist_ok=True)
    node = shutil.which("node")
    environment = {
        "PATH": os.pathsep.join([*([str(Path(node).parent)] if node else []), "/usr/bin", "/bin"]),
        "HOME": str(box.root / "user"),
        "TMPDIR": str(box.root / "user"),
        "LANG": "C.UTF-8",
        "CLAUDE_CONFIG_DIR": str(box.claude),
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": model_url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
        # Any other request ends at the stand-in too, which refuses it.
        "HTTPS_PROXY": model_url,
        "HTTP_PROXY": model_url,
        "NO_PROXY": "127.0.0.1",
    }
    done = subprocess.run(
        [CLAUDE, *map(str, args)],
        env=environment,
        cwd=work,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class _StandIn(ThreadingHTTPServer):
    def __init__(self, calls):
        super().__init__(("127.0.0.1", 0), _Messages)
        self.calls = calls
        self.requests = []


class _Messages(BaseHTTPRequestHandler):
    """POST /v1/messages, answered with the documented stream of events."""

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        # Side requests, such as the one for a session's title, offer no tools.
        if request.get("tools"):
            self.server.requests.append(request)
        call = self.server.calls.pop(0) if request.get("tools") and self.server.calls else None
        events = _reply(request["model"], len(self.server.requests), call)
        body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _reply(model, number, call):
    unique = f"{number}_{os.urandom(6).hex()}"
    if call:
        block = {"type": "tool_use", "id": f"toolu_{unique}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{unique}", "type": "message", "role": "assistant", "model": model, "content": []}
    return [
        {"type": "message_start", "message": {**message, "stop_reason": None, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
