"""What the search services have in common: pacing across processes, retries, keys and the ways they fail."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus

from amem.errors import Unavailable
from amem.home.home import Home
from amem.home.lock import Busy, file_lock
from amem.net.errors import FetchError, Refused
from amem.net.fetch import Reply, fetch
from amem.text.escaping import visible
from amem.text.secrets import redact
from vault_schema.text import squeeze

ATTEMPTS = 4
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
    # Raises a SourceFailure for a reply that asking again would not mend.
    judge: Callable[[Reply], None] = lambda reply: None
    throttled: frozenset[int] = frozenset({429})
    pause_seconds: float = 0
    queue_seconds: float = 900
    key: str = ""
    retry_hint: Callable[[Reply], float | None] = lambda reply: None

    def get(self, url: str, params: Mapping[str, str | int], headers: Mapping[str, str] | None = None) -> Reply:
        for attempt in range(ATTEMPTS):
            wait = self.home.config.topics.retry_seconds * 2**attempt
            with self._turn() if self.pause_seconds else nullcontext([0.0]) as hold:
                try:
                    reply = fetch(
                        url, self.home.config.network, typed=True, params=params, headers=headers, any_status=True
                    )
                except Refused as error:
                    step = f"correct {self.name}'s settings under `topics` in config.yaml"
                    raise SourceFailure("misconfigured", error.cause.rstrip("."), step, halts=True) from None
                except FetchError as error:
                    failure = SourceFailure(
                        "upstream_error", error.cause.rstrip("."), f"check your connection and {LATER}"
                    )
                    # Offline, the full set of retries would only make every question wait.
                    gives_up = attempt > 0
                else:
                    if reply.status == 200:
                        return reply
                    self.judge(reply)
                    failure = self._failure(reply)
                    if reply.status < 500 and reply.status not in self.throttled:
                        raise failure
                    asked = reply.retry_after if reply.retry_after is not None else self.retry_hint(reply)
                    wait = wait if asked is None else asked
                    hold[0] = min(asked or 0, LONGEST_HOLD_SECONDS)
                    gives_up = attempt == ATTEMPTS - 1 or (asked or 0) > LONGEST_WAIT_SECONDS
                if gives_up:
                    break
                hold[0] = wait
            if not self.pause_seconds:
                time.sleep(wait)
        raise failure

    def _failure(self, reply: Reply) -> SourceFailure:
        if reply.status in self.throttled:
            asked = f" and asks for a wait of {reply.retry_after:.0f} s" if reply.retry_after else ""
            return SourceFailure(
                "rate_limited", f"{self.name} is limiting requests (HTTP {reply.status}){asked}", LATER
            )
        return SourceFailure("upstream_error", f"{self.name} answered HTTP {reply.status}", LATER)

    @contextmanager
    def _turn(self) -> Iterator[list[float]]:
        """One request at a time among all of this home's processes. Set the yielded item to hold back the next."""
        lock = self.home.lock_file(self.name.lower())
        clock = lock.with_suffix(".next")
        hold = [0.0]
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
                    yield hold
                finally:
                    clock.write_text(repr(time.time() + max(self.pause_seconds, hold[0])))
        except Busy:
            reason = f"a request waited over {self.queue_seconds:g} s for its turn at {self.name}"
            step = "re-run `conduct` when other runs have ended; it researches only what is missing"
            raise SourceFailure("lock_contention", reason, step) from None

    def json(self, reply: Reply) -> dict[str, Any]:
        if data := json_object(reply):
            return data
        raise self.unreadable()

    def unreadable(self) -> SourceFailure:
        step = f"check its `url` under `topics` in config.yaml, or {LATER}"
        return SourceFailure("upstream_error", f"{self.name} sent a reply that is not in its documented format", step)

    def quoted(self, message: object) -> str:
        """A service's own words, fit to print. Some repeat the request, key and all."""
        text = str(message)
        for spelling in filter(None, (self.key, quote_plus(self.key))):
            text = text.replace(spelling, "…")
        return squeeze(redact(visible(text)))[:200].rstrip(".")


def api_key(variable: str, setting: str) -> str:
    """Empty if none is configured. A variable that is named and unset fails, rather than going on without a key."""
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not key:
        reason = f"the variable {variable}, which `{setting}` names, is not set"
        raise SourceFailure("bad_key", reason, "set it, then re-run `conduct`", halts=True)
    return key


def json_object(reply: Reply) -> dict[str, Any]:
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
