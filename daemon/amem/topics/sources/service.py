"""What the search services have in common: pacing across processes, retries, keys and the ways they fail."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus

from amem.errors import Unavailable
from amem.home.home import Home
from amem.home.lock import Busy, file_lock
from amem.net.errors import FetchError, NetworkSetupError, UrlRefused
from amem.net.fetch import HttpReply, fetch
from amem.net.retry import TryAgain, with_retries
from amem.text.escaping import visible
from amem.text.secrets import redact
from vault_schema.text import squeeze

RETRIES = 3
LONGEST_WAIT_SECONDS = 30
LONGEST_HOLD_SECONDS = 3600
MAX_PAGES = 3
LATER = "re-run `conduct` later"
_IN_FLIGHT = "in flight"


class SourceFailure(Unavailable):
    """A search gave no answer. `code` is for programs. One that `halts` would fail for the whole profile."""

    def __init__(self, code: str, reason: str, next_step: str, *, halts: bool = False) -> None:
        super().__init__(f"{reason}.", f"Next step: {next_step}.")
        self.code = code
        self.reason = reason
        self.next_step = next_step
        self.halts = halts


@dataclass(frozen=True)
class Service:
    name: str
    home: Home
    # Raises a SourceFailure for a reply that no retry would change.
    judge: Callable[[HttpReply], None] = lambda reply: None
    throttled: frozenset[int] = frozenset({429})
    pause_seconds: float = 0
    queue_seconds: float = 900
    key: str = ""
    retry_hint: Callable[[HttpReply], float | None] = lambda reply: None

    def get(self, url: str, params: Mapping[str, str | int], headers: Mapping[str, str] | None = None) -> HttpReply:
        backoff = [self.home.config.topics.retry_seconds * 2**retry for retry in range(RETRIES)]

        def attempt(retries: int) -> HttpReply:
            with self._turn(backoff[retries] if retries < RETRIES else 0):
                return self._request(url, params, headers, is_retry=retries > 0)

        return with_retries(attempt, backoff, LONGEST_WAIT_SECONDS)

    def _request(
        self, url: str, params: Mapping[str, str | int], headers: Mapping[str, str] | None, *, is_retry: bool
    ) -> HttpReply:
        try:
            reply = fetch(url, self.home.config.network, typed=True, params=params, headers=headers, any_status=True)
        except UrlRefused as error:
            step = f"correct {self.name}'s settings under `topics` in config.yaml"
            raise SourceFailure("misconfigured", error.cause.rstrip("."), step, halts=True) from None
        except NetworkSetupError as error:
            raise SourceFailure("misconfigured", error.cause.rstrip("."), as_step(error), halts=True) from None
        except FetchError as error:
            failure = SourceFailure("upstream_error", error.cause.rstrip("."), f"check your connection and {LATER}")
            # Offline, the full set of retries would only make every question wait.
            raise failure if is_retry else TryAgain(failure) from None
        if reply.status == 200:
            return reply
        self.judge(reply)
        if reply.status < 500 and reply.status not in self.throttled:
            raise self._failure(reply)
        raise TryAgain(self._failure(reply), self.retry_hint(reply) if reply.retry_after is None else reply.retry_after)

    def _failure(self, reply: HttpReply) -> SourceFailure:
        if reply.status in self.throttled:
            asked = f" and asks for a wait of {reply.retry_after:.0f} s" if reply.retry_after else ""
            return SourceFailure(
                "rate_limited", f"{self.name} is limiting requests (HTTP {reply.status}){asked}", LATER
            )
        return SourceFailure("upstream_error", f"{self.name} answered HTTP {reply.status}", LATER)

    @contextmanager
    def _turn(self, backoff: float) -> Iterator[None]:
        """One request at a time among all of this home's processes. A busy server makes all of them wait."""
        if not self.pause_seconds:
            yield
            return
        lock = self.home.lock_file(self.name.lower())
        clock = lock.with_suffix(".next")
        hold = 0.0
        try:
            with file_lock(lock, self.queue_seconds):
                try:
                    wait = float(clock.read_text()) - time.time()
                except FileNotFoundError:
                    wait = 0
                except ValueError:  # a process died during its request, perhaps a moment ago
                    wait = self.pause_seconds
                if wait > max(LONGEST_WAIT_SECONDS, self.pause_seconds) + LONGEST_HOLD_SECONDS:
                    wait = self.pause_seconds  # the clock was set back
                elif wait > max(LONGEST_WAIT_SECONDS, self.pause_seconds):
                    raise SourceFailure(
                        "rate_limited", f"{self.name} asked for {wait:.0f} s more without requests", LATER
                    )
                time.sleep(max(wait, 0))
                clock.write_text(_IN_FLIGHT)
                try:
                    yield
                except TryAgain as again:
                    hold = backoff if again.asked is None else min(again.asked, LONGEST_HOLD_SECONDS)
                    raise
                finally:
                    clock.write_text(repr(time.time() + max(self.pause_seconds, hold)))
        except Busy:
            reason = f"a request waited over {self.queue_seconds:g} s for its turn at {self.name}"
            step = "re-run `conduct` when other runs have ended; it researches only what is missing"
            raise SourceFailure("lock_contention", reason, step) from None

    def json(self, reply: HttpReply) -> dict[str, Any]:
        if data := json_object(reply):
            return data
        raise self.unreadable()

    def unreadable(self) -> SourceFailure:
        step = f"check its `url` under `topics` in config.yaml, or {LATER}"
        return SourceFailure("upstream_error", f"{self.name} sent a reply that is not in its documented format", step)

    def quoted(self, message: object) -> str:
        """A service's message, safe to print. Some services echo the request with its key."""
        text = str(message)
        for spelling in filter(None, (self.key, quote_plus(self.key))):
            text = text.replace(spelling, "…")
        return squeeze(redact(visible(text)))[:200].rstrip(".")


def as_step(error: FetchError) -> str:
    return f"{error.advice[:1].lower()}{error.advice[1:]} Then re-run `conduct`"


def api_key(variable: str, setting: str) -> str:
    """Empty if none is configured. A variable that is named and unset fails, rather than going on without a key."""
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not key:
        reason = f"the variable {variable}, which `{setting}` names, is not set"
        raise SourceFailure("bad_key", reason, "set it, then re-run `conduct`", halts=True)
    return key


def json_object(reply: HttpReply) -> dict[str, Any]:
    try:
        data = json.loads(reply.body)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def dig(data: Any, expected: type, *keys: str) -> Any:
    """The value under `keys`, or an empty one if it is missing, null or of another type."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, expected) else expected()


def author_list(names: list[str]) -> str:
    names = [name for name in names if name]
    return ", ".join(names[:6]) + (" et al." if len(names) > 6 else "")
