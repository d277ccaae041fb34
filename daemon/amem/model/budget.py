"""The tokens, time and retries that one run may spend."""

import threading
import time

from amem.model.errors import ModelError
from amem.settings.model import ModelSettings


def estimate_tokens(text: str) -> int:
    """On the high side: three bytes a token covers code, and CJK at a token a character."""
    return len(text.encode("utf-8", "replace")) // 3 + 1


class ModelBudget:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._deadline: float | None = None
        self._retries = 0
        self.tokens = 0  # spent, or set aside for requests under way

    def seconds_left(self) -> float:
        """The clock starts with the first request."""
        with self._lock:
            if self._deadline is None:
                self._deadline = time.monotonic() + self._settings.run_seconds
            return self._deadline - time.monotonic()

    def reserve(self, tokens: int) -> None:
        """Set aside the most that a request can cost, so that parallel requests cannot overspend together."""
        if self.seconds_left() <= 0:
            raise ModelError(
                f"This run has used its {self._settings.run_seconds:g} seconds of model time.",
                "Raise `model.run_seconds`, or run it again: finished replies are cached.",
            )
        with self._lock:
            if self.tokens + tokens > self._settings.run_tokens:
                raise ModelError(
                    f"The next request could take this run past its {self._settings.run_tokens:,} tokens.",
                    "Raise `model.run_tokens`, or run it again: finished replies are cached.",
                )
            self.tokens += tokens

    def settle(self, reserved: int, used: int) -> None:
        with self._lock:
            self.tokens += used - reserved

    def may_retry_after(self, seconds: float) -> bool:
        if seconds >= self.seconds_left():
            return False
        with self._lock:
            self._retries += 1
            return self._retries <= self._settings.run_retries
