"""Runs a generator in a second process, so that cold work uses a second core.

It is only ever a speed-up: if that process cannot start or fails, its items just end, and the caller does the rest.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar

T = TypeVar("T")
# Below this many notes, starting a process costs more than it saves.
WORTHWHILE_NOTES = 1500
_ITEMS_AHEAD = 2000
_LARGE_ITEM_BYTES = 200_000


@contextmanager
def offloaded(function: Callable[..., Iterable[T]], *arguments: Any) -> Iterator[Iterator[T]]:
    """`function` starts at once, and is stopped when the block ends. It must be importable."""
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    try:
        process = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=pipe, stdout=pipe, stderr=quiet)
    except OSError:
        yield iter(())
        return
    assert process.stdin and process.stdout
    try:
        with suppress(BrokenPipeError):
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
        yield _received(process.stdout)
    finally:
        process.kill()
        with suppress(BrokenPipeError):
            process.communicate()


def _received(stream: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)


def _serve() -> None:
    function, arguments = pickle.load(sys.stdin.buffer)
    waiting: queue.Queue[bytes] = queue.Queue(_ITEMS_AHEAD)
    # A pipe holds little, so a thread keeps what the caller is too busy to take.
    threading.Thread(target=_send, args=(waiting, sys.stdout.buffer), daemon=True).start()
    threading.Thread(target=_end_with_caller, daemon=True).start()
    sys.stdout = sys.stderr
    try:
        for item in function(*arguments):
            waiting.put(data := pickle.dumps(item))
            if len(data) > _LARGE_ITEM_BYTES:
                waiting.join()
        waiting.join()
    finally:
        os._exit(0)


def _send(waiting: "queue.Queue[bytes]", stream: IO[bytes]) -> None:
    while True:
        # All that waits goes at once: each write costs this thread a turn at the interpreter's lock.
        pieces = [waiting.get(), *(waiting.get() for _ in range(waiting.qsize()))]
        stream.write(b"".join(pieces))
        stream.flush()
        for _ in pieces:
            waiting.task_done()


def _end_with_caller() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    _serve()
