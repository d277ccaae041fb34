from typing import Any

from amem.errors import Unavailable


class ModelError(Unavailable):
    """The model gave no usable reply. Callers say so and fall back to the extractive writer."""


class UnusableReply(ModelError):
    """This request got nothing of use, though the server works."""


class Rejected(ModelError):
    """The reply fits the schema but failed the caller's check, and no better one came. Parts of it may be sound."""

    def __init__(self, reply: Any, faults: list[str], retry_error: ModelError | None = None) -> None:
        sequel = f"and asking again failed. {retry_error}" if retry_error else "and so did a second one."
        more = f"; {len(faults) - 1} more" if len(faults) > 1 else ""
        super().__init__(f"The model's reply failed verification ({faults[0].rstrip('.')}{more}), {sequel}")
        self.reply = reply
        self.faults = faults
        self.is_final = retry_error is None  # the model has had its second try
