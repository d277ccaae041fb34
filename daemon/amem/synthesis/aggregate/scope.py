"""Which files an aggregation reads, and the id that each has in its pack."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from amem.errors import AmemError, NotFound, Problem
from amem.synthesis.reading.sources import CitedSource, file_source
from amem.text.copies import first_copies
from amem.vault.access import Withheld, given_path, is_in_reach
from amem.vault.vault import Vault
from vault_schema.pack import FILES, SourceRow

FEWEST_SOURCES = 3
ADVISED_SOURCES = 30
MAX_SOURCES = 1000
MAX_SOURCE_BYTES = 2 * 2**20
_TEXT_SUFFIXES = (".md", ".markdown", ".txt")


@dataclass
class Scope:
    sources: list[CitedSource] = field(default_factory=list)
    missing: list[SourceRow] = field(default_factory=list)  # sources of the pack that cannot be read any more
    withheld: set[str] = field(default_factory=set)  # ids of those that have turned private
    problems: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def cited_path(vault: Vault, file: Path, pack: Path) -> str:
    """From the vault; for a file outside it, from the pack, with a leading dot. Never a path of this machine."""
    if inside := vault.relative(file):
        return inside
    path = Path(os.path.relpath(file.resolve(), pack.resolve())).as_posix()
    return path if path.startswith("../") else f"./{path}"


def cited_file(vault: Vault, path: str, pack: Path) -> Path:
    return Path(os.path.normpath((pack.resolve() if path.startswith(("./", "../")) else vault.root) / path))


def read_scope(vault: Vault, names: Sequence[str], pack: Path, known: list[SourceRow], typed_by_user: bool) -> Scope:
    """The pack's sources keep their ids and are read again; new ones are numbered on from them."""
    scope = Scope()
    rows = {row.path: row for row in known}
    files = {path: cited_file(vault, path, pack) for path in rows}
    for name in names:
        for file in _files(vault, name, typed_by_user):
            if not (file.parent.resolve() == pack.resolve() and file.name.replace(".new.", ".") in FILES):
                files.setdefault(cited_path(vault, file, pack), file)
            if len(files) > MAX_SOURCES:
                raise AmemError(f"There are more than {MAX_SOURCES:,} sources.", "Narrow them to one sub-topic.")
    number = max((int(row.id[1:]) for row in known), default=0)
    for path, file in files.items():
        row = rows.get(path)
        try:
            scope.sources.append(_source(vault, file, path, row.id if row else f"S{number + 1}", typed_by_user))
            number += row is None
        except AmemError as error:
            reason = error.cause.removeprefix(f"{file} ").removeprefix(f"{path} ").rstrip(".")
            scope.problems.append(Problem(path, f"{reason}, so it is left out"))
            if row:
                scope.missing.append(row)
                if isinstance(error, Withheld):
                    scope.withheld.add(row.id)
    _check_count(scope)
    # A page may have been clipped twice, from different addresses.
    for source, at in zip(scope.sources, first_copies(one.document.body.text for one in scope.sources), strict=True):
        source.original = None if at is None else scope.sources[at]
    return scope


def _check_count(scope: Scope) -> None:
    count = len(scope.sources)
    # A pack that has lost sources must still be brought up to date.
    if count < FEWEST_SOURCES and not scope.missing:
        left_out = "".join(f" {problem}." for problem in scope.problems[:5])
        raise AmemError(
            f"An aggregation needs at least {FEWEST_SOURCES} sources, and there {'is' if count == 1 else 'are'}"
            f" {count}.{left_out}",
            "Collect more, or summarise them by hand.",
        )
    if count > ADVISED_SOURCES:
        scope.notices.append(
            f"{count} sources are more than the {ADVISED_SOURCES} that a budget usually covers."
            " Narrow them by sub-topic, or aggregate them in batches."
        )


def _source(vault: Vault, file: Path, path: str, key: str, typed_by_user: bool) -> CitedSource:
    if not typed_by_user and not is_in_reach(vault, file):
        raise AmemError("lies outside the vault and the content folders")
    if not path.isprintable() or (file.is_file() and file.stat().st_size > MAX_SOURCE_BYTES):
        raise AmemError("is larger than 2 MB" if path.isprintable() else "has a name that cannot be cited")
    source = file_source(vault, file, path, key)
    if source.entry.kind in ("pack", "template") and source.entry.properties.get("kind") != "finding":
        raise AmemError("is a template" if source.entry.kind == "template" else "is amem's own output")
    return source


def _files(vault: Vault, name: str, typed_by_user: bool) -> Iterator[Path]:
    if name.startswith(("tag:", "#")) and (tagged := vault.index.with_tag(name.removeprefix("tag:"))):
        return (vault.root / entry.path for entry in tagged)
    for path in (given_path(vault, name, typed_by_user=typed_by_user), vault.root / name):
        if os.path.exists(path):
            return _texts_in(path) if path.is_dir() else iter([path])
    if any(mark in name for mark in "*?["):
        for root in (Path.cwd(), vault.root) if typed_by_user else (vault.root,):
            matches = [
                root / match for match in sorted(glob.glob(os.path.expanduser(name), root_dir=root, recursive=True))
            ]
            if texts := [
                match for match in matches if match.is_file() and (typed_by_user or is_in_reach(vault, match))
            ]:
                return iter(texts)
    try:
        return iter([vault.root / vault.find(name).path])
    except NotFound as error:
        if "is not among" in error.cause:
            raise
        raise NotFound(f"`{name}` matches no file, folder, note or tag.", "Check the path.") from None


def _texts_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        texts = (name for name in sorted(names) if name.lower().endswith(_TEXT_SUFFIXES) and not name.startswith("."))
        yield from (Path(parent, name) for name in texts)
