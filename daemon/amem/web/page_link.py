"""Asks the running daemon for a link to its review page."""

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from amem.errors import Unavailable
from amem.home.home import Home
from amem.web.address import read_address, read_token

_TIMEOUT_SECONDS = 60


def page_link(home: Home) -> str:
    """The link works only once, so it is safe to print or to pass on a command line."""
    address = read_address(home)
    if address is None and not home.config.http.enabled:
        raise Unavailable("The review page is switched off.", f"Set `http.enabled: true` in {home.config_file}.")
    if address is None:
        raise Unavailable("amem is not running, and the review page needs it.", "Start it with `amem run`.")
    # http.client never goes through a proxy.
    with closing(HTTPConnection(address.url.removeprefix("http://"), timeout=_TIMEOUT_SECONDS)) as connection:
        try:
            connection.request("POST", "/v1/tickets", headers={"Authorization": f"Bearer {read_token(home)}"})
            response = connection.getresponse()
            answer = json.load(response)
        except (OSError, HTTPException, ValueError) as error:
            raise Unavailable(f"The daemon at {address.url} does not answer: {error}.", "Restart `amem run`.") from None
    if response.status != 200:
        raise Unavailable(f"The daemon at {address.url} refused: {answer['error']}", "Restart `amem run`.")
    return answer["url"]
