"""Why a fetch gave nothing."""

from amem.errors import Unavailable


class FetchError(Unavailable):
    """The URL gave no usable reply."""


class UrlRefused(FetchError):
    """amem would not ask: the URL is malformed, is not http(s), or leads to a local or private address."""


class OverLimit(FetchError):
    """The reply was too large, too slow, or redirected too often."""


class TooSlow(OverLimit):
    """The time limit ran out."""


class Unreachable(FetchError):
    """The name is unknown, or the connection failed or broke off."""


class NetworkSetupError(Unreachable):
    """A proxy or a certificate stands in the way. Asking again will not help, but the advice will."""


class BadStatus(FetchError):
    """The server answered with an error."""

    def __init__(self, cause: str, advice: str, status: int) -> None:
        super().__init__(cause, advice)
        self.status = status


def private_address(host: str) -> UrlRefused:
    return UrlRefused(
        f"{host} is a local or private address, which a link, a redirect or an agent may not lead to.",
        "If you trust it, list it under `network.allow_private_hosts` in config.yaml.",
    )


TRUST_PROXY = "If your proxy looks names up itself and may be trusted to, set `network.trust_proxy` in config.yaml."
