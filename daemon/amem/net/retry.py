"""Asking a busy server again."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from amem.errors import AmemError

T = TypeVar("T")


class TryAgain(Exception):
    """An attempt failed in a way that may pass. `asked` is the wait that the server asked for, in seconds."""

    def __init__(self, failure: AmemError, asked: float | None = None) -> None:
        self.failure = failure
        self.asked = asked


def with_retries(
    attempt: Callable[[int], T],
    backoff: Sequence[float],
    longest_wait: float,
    may_wait: Callable[[float], bool] = lambda seconds: True,
) -> T:
    """Calls `attempt(0)`, `attempt(1)` and so on while they raise TryAgain, and then raises the last failure.

    `backoff` has the wait before each retry. The server's own wish replaces it, unless that is over `longest_wait`.
    """
    retries = 0
    while True:
        try:
            return attempt(retries)
        except TryAgain as again:
            if retries == len(backoff) or (again.asked or 0) > longest_wait:
                raise again.failure from None
            wait = backoff[retries] if again.asked is None else again.asked
            if not may_wait(wait):
                raise again.failure from None
        time.sleep(wait)
        retries += 1
