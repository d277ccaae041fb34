"""Runs the application under uvicorn, without uvicorn's ten wake-ups a second."""

import asyncio
import socket

import uvicorn

from amem.home.home import Home
from amem.vault.live_graph import LiveGraph
from amem.web.app import build_app
from amem.web.context import Context

_GRACE_SECONDS = 1


class _QuietServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, context: Context, stop_signal: socket.socket) -> None:
        super().__init__(config)
        self._context = context
        self._stop_signal = stop_signal

    async def main_loop(self) -> None:
        self._stop_signal.setblocking(False)
        await asyncio.get_running_loop().sock_recv(self._stop_signal, 1)
        self._context.stopping.set()


def serve(home: Home, token: str, graph: LiveGraph, listener: socket.socket, stop_signal: socket.socket) -> None:
    """Returns once the other end of `stop_signal` is closed."""
    context = Context(home, token, listener.getsockname()[1], graph)
    config = uvicorn.Config(
        build_app(context),
        loop="asyncio",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        # The access log would hold search words.
        access_log=False,
        log_config=None,
        log_level="warning",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    try:
        _QuietServer(config, context, stop_signal).run(sockets=[listener])
    finally:
        context.close()
