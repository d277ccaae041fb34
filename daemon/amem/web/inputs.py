"""What callers may send. Unlike the CLI, the API reaches only the vault and the content folders."""

from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

from amem.errors import NotFound
from amem.vault.access import is_in_reach
from amem.vault.vault import Vault
from amem.web.replies import Forbidden

_NO_NUL = r"^[^\x00]*$"
Name = Annotated[str, StringConstraints(min_length=1, max_length=1000, pattern=_NO_NUL)]
Words = Annotated[str, StringConstraints(min_length=1, max_length=4000, pattern=_NO_NUL)]


class Body(BaseModel):
    """A misspelt field is refused, since ignoring it could do what the caller did not mean."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


def note_reference(vault: Vault, reference: str) -> str:
    """A note's path, name or id. It is only ever looked up in the index."""
    path = PurePosixPath(reference.replace("\\", "/"))
    if ".." in path.parts or reference.startswith("~/"):
        raise _outside(reference)
    if not path.is_absolute():
        return reference
    try:
        inside = vault.relative(Path(path))
    except (OSError, RuntimeError):
        inside = None
    if not inside:
        raise _outside(reference)
    return inside


def content_path(vault: Vault, given: str) -> Path:
    """A file or folder on disk: relative to the vault, or absolute. Symbolic links count as where they lead."""
    try:
        path = (vault.root / given).resolve()
        if not is_in_reach(vault, path):
            raise _outside(given)
        path.stat()
    except (OSError, RuntimeError):
        raise NotFound(f"`{given}` does not exist in the vault.", "Check the path.") from None
    return path


def _outside(given: str) -> Forbidden:
    return Forbidden(f"`{given}` is outside the vault.", "Give a path inside it, or use the command line.")
