"""Merges a burst of requests into one run."""

import math
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Generic, TypeVar

from apscheduler.schedulers.base import BaseScheduler

T = TypeVar("T")


class Debouncer(Generic[T]):
    """Runs `action` on the gathered items, once none has come for `quiet` seconds or the first has waited `most`."""

    def __init__(
        self, scheduler: BaseScheduler, executor: str, action: Callable[[set[T]], None], quiet: float, most: float
    ) -> None:
        self.quiet = quiet
        self._most = most
        self._scheduler = scheduler
        self._executor = executor
        self._action = action
        self._lock = threading.Lock()
        self._items: set[T] = set()
        self._first = self._last = 0.0

    def add(self, item: T) -> None:
        with self._lock:
            self._last = time.monotonic()
            is_first = not self._items
            if is_first:
                self._first = self._last
            self._items.add(item)
        if is_first:
            self.look_in(self.quiet)

    def is_empty(self) -> bool:
        return not self._items

    def hurry(self) -> None:
        """Run what has gathered without waiting."""
        with self._lock:
            self._first = -math.inf
        self.look_in(0)

    def look_in(self, seconds: float) -> None:
        when = datetime.now(UTC) + timedelta(seconds=seconds)
        self._scheduler.add_job(self._run_if_due, "date", run_date=when, executor=self._executor)

    def _run_if_due(self) -> None:
        with self._lock:
            if not self._items:
                return
            wait = min(self._last + self.quiet, self._first + max(self._most, self.quiet)) - time.monotonic()
            if wait <= 0:
                items, self._items = self._items, set()
        if wait > 0:
            self.look_in(wait)
        else:
            self._action(items)
