"""The one way to start a worker: a generator runs in a second process, and its items come back in order.

The daemon's passes run in one, so that the idle daemon stays small. Cold work uses one for the second core.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple, TypeVar

from amem.errors import AmemError, explain

T = TypeVar("T")

# Below this many notes, starting a process costs more than it saves.
WORTHWHILE_NOTES = 500
_ITEMS_AHEAD = 32
_running: set[subprocess.Popen[bytes]] = set()


class WorkerFailed(AmemError):
    """The worker could not start, was killed, or met an error."""


class _Ending(NamedTuple):
    cause: str = ""  # empty if all went well
    advice: str = ""


@contextmanager
def worker(function: Callable[..., Iterable[T]], *arguments: Any) -> Iterator[Iterator[T]]:
    """`function` must be importable. It starts at once, and is stopped when the block ends."""
    command = [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"]
    try:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError as error:
        raise WorkerFailed(f"A background process could not start: {error.strerror}.") from None
    assert process.stdin
    _running.add(process)
    try:
        with suppress(BrokenPipeError):
            pickle.dump((gc.get_threshold(), function, arguments), process.stdin)
            process.stdin.flush()
        yield _received(process)
    finally:
        _running.discard(process)
        process.kill()
        with suppress(BrokenPipeError):
            process.communicate()


def stop_workers() -> None:
    for process in list(_running):
        process.kill()


def _received(process: subprocess.Popen[bytes]) -> Iterator[Any]:
    assert process.stdout
    try:
        while not isinstance(item := pickle.load(process.stdout), _Ending):
            yield item
    except (EOFError, pickle.UnpicklingError):
        raise WorkerFailed(f"A background process ended with status {process.wait()}.") from None
    if item.cause:
        raise WorkerFailed(*item)


def _serve() -> None:
    threshold, function, arguments = pickle.load(sys.stdin.buffer)
    gc.set_threshold(*threshold)
    waiting: queue.Queue[bytes] = queue.Queue(_ITEMS_AHEAD)
    # A pipe holds little, so a thread keeps what the caller is too busy to take.
    threading.Thread(target=_send, args=(waiting, sys.stdout.buffer), daemon=True).start()
    threading.Thread(target=_end_with_caller, daemon=True).start()
    sys.stdout, ending = sys.stderr, _Ending()
    try:
        for item in function(*arguments):
            waiting.put(pickle.dumps(item))
    except Exception as error:
        known = explain(error) or AmemError(f"Unexpected failure: {traceback.format_exc()[-3000:]}")
        ending = _Ending(known.cause, known.advice)
    waiting.put(pickle.dumps(ending))
    waiting.join()
    os._exit(0)


def _send(waiting: "queue.Queue[bytes]", stream: IO[bytes]) -> None:
    while True:
        stream.write(waiting.get())
        stream.flush()
        waiting.task_done()


def _end_with_caller() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
