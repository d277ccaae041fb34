"""What a model server's error says, and what to do about it."""

import json
import re
from typing import Any, NamedTuple

SIZE_ADVICE = "Set `model.context_tokens` to the server's real context window, or give the server a larger one."
# Not "quota" or "billing" alone: some servers name both in a limit that passes within a minute.
_UNPAID = re.compile(r"credit balance|API usage limits|spend.limit|insufficient.(?:quota|balance|credits)", re.I)


class Complaint(NamedTuple):
    status: int
    message: str
    whole: str  # the body, whose other fields may name the cause

    @property
    def is_unpaid(self) -> bool:
        return self.status == 402 or bool(_UNPAID.search(self.whole))

    @property
    def may_pass(self) -> bool:
        return (self.status in (408, 409, 429) or self.status >= 500) and not self.is_unpaid

    @property
    def is_about_the_request(self) -> bool:
        return self.status in (400, 413, 422) and not self.is_unpaid

    @property
    def advice(self) -> str:
        if self.is_unpaid:
            return "Add credit, or raise the spending limit, in your account with the provider."
        if self.may_pass:
            return "Check that it is running, or try again later."
        if self.status in (401, 403):
            return "Check the key that `model.key_env` or `model.key_command` gives."
        if self.status == 407:
            return "Put the proxy's login into its variable, as in http://name:password@proxy:3128."
        if not self.is_about_the_request:
            return "Check `model.url` and `model.name`."
        if self.status == 413 or "context" in self.message or "too long" in self.message:
            return SIZE_ADVICE
        return "Check `model.name`, and that the model takes any `model.effort` or `model.temperature` that you set."


def read_complaint(status: int, body: bytes) -> Complaint | None:
    """None for a good reply. A gateway may send an error with status 200, and the real status inside."""
    whole = body.decode("utf-8", "replace")
    try:
        data: Any = json.loads(whole)
    except (ValueError, RecursionError):
        data = None
    if isinstance(data, list) and data:
        data = data[0]
    if not isinstance(data, dict):
        data = {}
    if status == 200 and not data.get("error"):
        return None
    error = data.get("error") or data
    if not isinstance(error, dict):
        return Complaint(status, str(error), whole)
    if status == 200 and error.get("code") in range(400, 600):
        status = int(error["code"])
    return Complaint(status, str(error.get("message") or error.get("detail") or ""), whole)
