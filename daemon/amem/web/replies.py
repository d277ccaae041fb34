"""How the API answers, and how it refuses."""

import json
from dataclasses import dataclass
from typing import Any

from starlette.responses import JSONResponse

from amem.errors import AmemError, Conflict, NotFound, Unavailable
from amem.net.errors import FetchError, UrlRefused


class Forbidden(AmemError):
    """The call names something that the API does not reach."""


_STATUSES = {Forbidden: 403, UrlRefused: 403, NotFound: 404, Conflict: 409, FetchError: 424, Unavailable: 503}


@dataclass(frozen=True)
class ErrorBody:
    """What went wrong, and what to do next."""

    error: str
    advice: str


class JsonReply(JSONResponse):
    def render(self, content: Any) -> bytes:
        # A file name need not be valid UTF-8.
        return json.dumps(content, ensure_ascii=False).encode("utf-8", "replace")


def refusal(status: int, cause: str, advice: str, headers: dict[str, str] | None = None) -> JsonReply:
    return JsonReply({"error": cause, "advice": advice}, status, headers)


def status_of(error: AmemError) -> int:
    return next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 400)


def returns(model: Any) -> dict[int | str, dict[str, Any]]:
    """For `responses=`: describes the answer in OpenAPI without validating it a second time."""
    return {200: {"model": model, "description": "Done."}}


REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorBody, "description": description}
    for status, description in {
        400: "amem refused, and says why.",
        401: "The token is missing or wrong.",
        403: "A foreign Host or Origin, a path outside the vault and the content folders, or a local address.",
        404: "What was named does not exist.",
        409: "What was named has changed since it was shown.",
        413: "The body is too large.",
        422: "A parameter is missing or malformed.",
        424: "A web page could not be fetched.",
        503: "The vault or a lock is out of reach for now.",
    }.items()
}
