"""The API's thread in the daemon. It only listens, and loads the web framework when the first caller connects."""

import contextlib
import errno
import os
import selectors
import socket
import threading
import zlib

from amem.errors import explain
from amem.home.home import Home
from amem.home.lock import file_lock
from amem.vault.live_graph import LiveGraph
from amem.web.address import Address, address_file, ensure_token, serving_lock, write_address

HOST = "127.0.0.1"
# Below the ports that Linux and macOS hand to outgoing connections.
_USUAL_PORTS = range(20000, 32000)
_LOCK_SECONDS = 2
_STOP_SECONDS = 2


class ApiServer:
    def __init__(self, home: Home, graph: LiveGraph) -> None:
        self.url: str | None = None  # None if nothing is served
        self.problem: str | None = None  # for the log and `amem status`
        self._home, self._graph = home, graph
        self._listening = threading.Event()
        self._thread = threading.Thread(target=self._run, name="http", daemon=True)
        # Closing one end wakes the thread, wherever it waits.
        self._stop_sender, self._stop_signal = socket.socketpair()

    def start(self) -> None:
        self._thread.start()
        self._listening.wait()

    def stop(self) -> None:
        """Ends open event streams, and does not wait for a long call."""
        self._stop_sender.close()
        if self._thread.is_alive():
            self._thread.join(_STOP_SECONDS)
        if not self._thread.is_alive():
            self._stop_signal.close()

    def _run(self) -> None:
        try:
            with file_lock(serving_lock(self._home), _LOCK_SECONDS), self._listen() as listener:
                try:
                    self._serve(listener)
                finally:
                    with contextlib.suppress(OSError):
                        address_file(self._home).unlink()
        except Exception as error:
            self.url, self.problem = None, f"The HTTP API is off: {explain(error) or repr(error)}"
            if explain(error) is None:
                raise
        finally:
            self._listening.set()

    def _listen(self) -> socket.socket:
        wanted = self._home.config.http.port
        try:
            return socket.create_server((HOST, wanted or usual_port(self._home)))
        except OSError as error:
            listener = socket.create_server((HOST, 0))
            if wanted:
                cause = "is taken" if error.errno == errno.EADDRINUSE else "may not be used"
                self.problem = (
                    f"Port {wanted} {cause}, so the HTTP API is on port {listener.getsockname()[1]} instead. "
                    f"Free it, or change `http.port` in {self._home.config_file}."
                )
            return listener

    def _serve(self, listener: socket.socket) -> None:
        token = ensure_token(self._home)
        self.url = f"http://{HOST}:{listener.getsockname()[1]}"
        write_address(self._home, Address(self.url, os.getpid(), str(self._home.vault), self.problem))
        self._listening.set()
        with selectors.DefaultSelector() as selector:
            selector.register(listener, selectors.EVENT_READ)
            selector.register(self._stop_signal, selectors.EVENT_READ)
            if any(key.fileobj is self._stop_signal for key, _ in selector.select()):
                return
        from amem.web.serving import serve

        serve(self._home, token, self._graph, listener, self._stop_signal)


def usual_port(home: Home) -> int:
    """The same port at every start, so that an open review page can reconnect."""
    return _USUAL_PORTS[zlib.crc32(os.fsencode(home.path)) % len(_USUAL_PORTS)]


def start_server(home: Home, graph: LiveGraph | None = None) -> ApiServer:
    """Never raises. A failure is recorded in `problem`, so that the daemon keeps watching."""
    server = ApiServer(home, graph or LiveGraph())
    if home.config.http.enabled:
        server.start()
    return server
