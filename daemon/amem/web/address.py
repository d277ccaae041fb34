"""The running daemon's URL and token. `amem status` imports this, so keep its imports light."""

import dataclasses
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from amem.home.files import bytes_if_present, write_atomic
from amem.home.home import Home
from amem.home.lock import is_locked

_TOKEN = re.compile(rb"[\w-]{32,256}")


@dataclass(frozen=True)
class Address:
    """The content of http.json. The Obsidian plugin reads it too."""

    url: str
    pid: int
    vault: str
    problem: str | None = None  # why this is not the port that the config asks for


def address_file(home: Home) -> Path:
    return home.path / "http.json"


def token_file(home: Home) -> Path:
    return home.path / "http.token"


def serving_lock(home: Home) -> Path:
    return home.lock_file("http")


def write_address(home: Home, address: Address) -> None:
    write_atomic(address_file(home), json.dumps(dataclasses.asdict(address), indent=2) + "\n", mode=0o600)


def read_address(home: Home) -> Address | None:
    """None unless a daemon serves this home now. The lock decides, since a killed daemon leaves its file behind."""
    try:
        written = json.loads(address_file(home).read_bytes())
        address = Address(written["url"], written["pid"], written["vault"], written.get("problem"))
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return address if is_locked(serving_lock(home)) else None


def read_token(home: Home) -> str | None:
    token = (bytes_if_present(token_file(home)) or b"").strip()
    return token.decode() if _TOKEN.fullmatch(token) else None


def ensure_token(home: Home) -> str:
    """The home's token. One that other users could have read is replaced."""
    import secrets

    token = read_token(home)
    if token is None or os.stat(token_file(home)).st_mode & 0o077:
        token = secrets.token_urlsafe(32)
        write_atomic(token_file(home), token + "\n", mode=0o600)
    return token
