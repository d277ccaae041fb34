"""How amem says that something went wrong."""

from typing import NamedTuple


class AmemError(Exception):
    """A refusal or failure for the user to read: what went wrong and where, then what to do next."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause
        self.advice = advice


class NotFound(AmemError):
    """The note, cluster, skill or file that was named does not exist."""


class NotText(AmemError):
    """A file is not UTF-8 text, so nothing can be known of what it says, not even whether it is private."""


class Conflict(AmemError):
    """What was asked for no longer fits what is on disk, such as an approval of a text that has changed."""


class Unavailable(AmemError):
    """Something that amem needs is out of reach for now: the vault, the lock or a service."""


class Problem(NamedTuple):
    """Trouble with one file, which stops nothing else."""

    path: str
    message: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


def explain(error: Exception) -> AmemError | None:
    """The user's version of an expected failure, such as a full disk; None for a bug."""
    import errno
    import sqlite3
    import sys

    if isinstance(error, AmemError):
        return error
    # Before Python 3.13, pathlib reports a loop of symbolic links this way.
    if isinstance(error, RuntimeError) and str(error).startswith("Symlink loop"):
        return AmemError(f"{error}.", "Mend or remove that link.")
    if isinstance(error, ValueError) and "embedded null" in str(error):
        return AmemError("A path cannot hold a NUL character.", "Check the path.")
    if isinstance(error, UnicodeEncodeError) and error.encoding == "ascii" == sys.getfilesystemencoding():
        return AmemError(f"This locale cannot spell {error.object[:100]!a}.", "Set PYTHONUTF8=1, or a UTF-8 locale.")
    if isinstance(error, OSError):
        advice = {
            errno.ENOSPC: "Free some disk space and try again.",
            errno.EDQUOT: "Free some disk space and try again.",
            errno.EROFS: "Make the disk writable, or set `generate: false` in config.yaml.",
            errno.EACCES: "Check its permissions.",
            errno.EPERM: "Check its permissions.",
        }.get(error.errno or 0, "Check the path and try again.")
        where = f"{error.filename}: " if error.filename else ""
        return Unavailable(f"{where}{error.strerror or error}.", advice)
    if isinstance(error, sqlite3.DatabaseError) and not isinstance(
        error, sqlite3.ProgrammingError | sqlite3.IntegrityError
    ):
        advice = "Check that its disk has space and is writable, then run `amem doctor`."
        return Unavailable(f"A database in amem's home cannot be used: {error}.", advice)
    return None
