"""Reading users' files, and writing ours whole or not at all."""

import hashlib
import json
import os
import stat
from pathlib import Path
from typing import Any

from amem.errors import AmemError, Conflict, NotFound, NotText
from vault_schema.text import EncodingError, FormatError, decode

MAX_FILE_BYTES = 16 * 1024 * 1024
TEMPORARY_SUFFIX = ".amem-tmp"
EVICTED_SUFFIX = ".icloud"


def read_bytes(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Raises OSError, or FormatError for a file that is too large or is no regular file."""
    # Without O_NONBLOCK, opening a named pipe would wait for ever.
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_CLOEXEC)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise FormatError("is not a regular file")
        if status.st_size > limit:
            raise FormatError(f"is larger than the limit of {limit // 2**20} MB")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    finally:
        os.close(descriptor)


def read_text(path: Path) -> str:
    """A user's file as text. Raises an AmemError that names the file."""
    try:
        return decode(read_bytes(path))
    except (FileNotFoundError, NotADirectoryError):
        if is_evicted(path):
            raise AmemError(f"{path} is only in iCloud.", "Download it.") from None
        raise NotFound(f"{path} does not exist.", "Check the path.") from None
    except EncodingError as error:
        raise NotText(f"{path} {error.message}.") from None
    except FormatError as error:
        raise AmemError(f"{path} {error.message}.", "Give a text file, or split a large one.") from None
    except OSError as error:
        raise AmemError(f"{path} cannot be read: {error.strerror}.", "Check its permissions.") from None


def bytes_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def is_evicted(path: Path | str) -> bool:
    """Whether iCloud has left a placeholder, as it does for a file that it has taken off the disk."""
    folder, name = os.path.split(path)
    return os.path.lexists(os.path.join(folder, f".{name}{EVICTED_SUFFIX}"))


def load_record(path: Path) -> dict[str, Any]:
    """A small JSON file in the home. One that is missing or damaged is empty."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def save_record(path: Path, record: dict[str, Any]) -> None:
    write_atomic(path, json.dumps(record, indent=1) + "\n", mode=0o600)


def write_atomic(path: Path, content: str | bytes, *, mode: int = 0o666) -> None:
    """Replace `path` in one step. Hold the home's lock, or be the only writer of this path."""
    _write_beside(path, content, mode).replace(path)


def replace_if_unchanged(path: Path, content: str | bytes, seen: bytes | None, *, mode: int = 0o666) -> None:
    """As write_atomic, but raises Conflict if the file no longer holds `seen` (None: it must not exist)."""
    temporary = _write_beside(path, content, mode)
    if bytes_if_present(path) != seen:
        temporary.unlink()
        raise Conflict(f"{path} changed while amem was writing it, and was kept.", "Try again.")
    temporary.replace(path)


def _write_beside(path: Path, content: str | bytes, mode: int) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    # One fixed name per target, so that the next write clears what a killed process left.
    temporary = path.with_name(f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]}{TEMPORARY_SUFFIX}")
    temporary.unlink(missing_ok=True)
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        if os.path.lexists(temporary):
            temporary.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None
    return temporary


def file_signature(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file does. None if it is not there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
