"""What is on disk now: every visible file, with a signature that changes when a note does."""

import os
import stat
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from amem.errors import Problem
from amem.home.files import EVICTED_SUFFIX, is_evicted
from amem.vault.rules import is_indexed_name

# A note with this signature is read again next time.
UNSETTLED = 0
_ATTACHMENT = 1
_MISSING = 2
_MAX_LINKED_FOLDERS = 3
_CLOCK_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_100_000_000
_SECOND_NS = 1_000_000_000


@dataclass
class Scan:
    signatures: dict[str, int] = field(default_factory=dict)
    unlisted: list[str] = field(default_factory=list)  # what could not be examined, and so is not known to be gone
    linked_folders: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def scan(root: Path, scopes: Iterable[str] = ("",)) -> Scan:
    """The files at or under each scope, a path from `root`. The empty scope is everything."""
    scanner = _Scanner(root)
    for scope in scopes:
        if not scope:
            scanner.walk("", ())
        elif not is_hidden(scope):
            scanner.descend(scope)
    return scanner.found


def path_signature(path: Path | str | bytes) -> int:
    """For a file that the index does not hold. One that was written this instant never gives the same value twice."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return _MISSING
    now = time.time_ns()
    signature = _signature(status, now)
    return now if signature == UNSETTLED else signature


def _signature(status: os.stat_result, now: int) -> int:
    # A second write in the same tick of the file system's clock would leave the times as they are.
    changed = status.st_ctime_ns
    tick = _CLOCK_TICK_NS if changed % _SECOND_NS else _COARSE_TICK_NS
    if -60 * _SECOND_NS < now - changed < tick:
        return UNSETTLED
    # The change time catches an edit that keeps size and modification time.
    return hash((status.st_size, status.st_mtime_ns, changed, status.st_ino))


class _Scanner:
    def __init__(self, root: Path) -> None:
        self.found = Scan()
        self._root = root
        self._prefix = f"{root}/"
        self._now = time.time_ns()

    def descend(self, scope: str) -> None:
        """Reach one path by the same rules as a walk from the root."""
        links: tuple[Path, ...] | None = ()
        path = ""
        for name in scope.split("/"):
            # Where letter case is ignored, the old spelling of a renamed file still opens.
            if sys.platform != "linux" and not self._lists(path, name):
                return
            path = f"{path}/{name}" if path else name
            if links is None:
                return
            links = self._examine(path, links, record=path == scope)
        if links is not None:
            self.walk(f"{scope}/", links)

    def walk(self, start: str, start_links: tuple[Path, ...]) -> None:
        pending, signatures = [(start, start_links)], self.found.signatures
        while pending:
            folder, links = pending.pop()
            try:
                with os.scandir(self._prefix + folder) as listing:
                    entries = list(listing)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                self._cannot_examine(folder.rstrip("/"), error)
                continue
            for entry in entries:
                if entry.name[0] == ".":
                    if entry.name.endswith(EVICTED_SUFFIX):
                        self._note_evicted(folder + entry.name[1:].removesuffix(EVICTED_SUFFIX))
                    continue
                path = folder + entry.name
                # Every command pays for this loop, so ordinary files and folders take a short cut.
                try:
                    if path.isascii() and entry.is_file(follow_symlinks=False):
                        signatures[path] = _signature(entry.stat(), self._now) if is_indexed_name(path) else _ATTACHMENT
                        continue
                    if path.isascii() and entry.is_dir(follow_symlinks=False):
                        pending.append((f"{path}/", links))
                        continue
                except OSError:
                    pass
                if (inner := self._examine(path, links)) is not None:
                    pending.append((f"{path}/", inner))

    def _examine(self, path: str, links: tuple[Path, ...], record: bool = True) -> tuple[Path, ...] | None:
        """Records a file. For a folder to enter, returns the targets of the symbolic links that lead to it."""
        if not path.isascii() and (printable := path.encode("utf-8", "replace").decode()) != path:
            self.found.problems.append(Problem(printable, "has a name that is not UTF-8; rename it"))
            return None
        try:
            status = os.lstat(self._prefix + path)
            if stat.S_ISLNK(status.st_mode):
                if (target := self._link_target(path, links)) is None:
                    return None
                status, links = target.stat(), (*links, target)
                if stat.S_ISDIR(status.st_mode):
                    self.found.linked_folders.append(path)
        except (FileNotFoundError, NotADirectoryError):
            if is_evicted(self._prefix + path):
                self._note_evicted(path)
            return None
        except OSError as error:
            self._cannot_examine(path, error)
            return None
        if stat.S_ISDIR(status.st_mode):
            return links
        if record:
            self.found.signatures[path] = _signature(status, self._now) if is_indexed_name(path) else _ATTACHMENT
        return None

    def _link_target(self, path: str, links: tuple[Path, ...]) -> Path | None:
        link = self._root / path
        try:
            target = Path(os.path.realpath(link, strict=True))
        except OSError:
            self.found.problems.append(Problem(path, "is a symbolic link that leads nowhere; mend or remove it"))
            return None
        loops = any(folder.is_relative_to(target) for folder in (self._root, link.parent.resolve(), *links))
        if loops or target.is_relative_to(self._root) or len(links) >= _MAX_LINKED_FOLDERS:
            message = "is a symbolic link that loops or leads back into the vault, so it is skipped"
            self.found.problems.append(Problem(path, message))
            return None
        return target

    def _lists(self, folder: str, name: str) -> bool:
        try:
            return name in os.listdir(self._prefix + folder)
        except OSError:
            return True

    def _note_evicted(self, path: str) -> None:
        if os.path.lexists(self._prefix + path):
            return
        self.found.unlisted.append(path)
        if is_indexed_name(path):
            self.found.problems.append(Problem(path, "is only in iCloud; download it. What was known of it is kept"))

    def _cannot_examine(self, path: str, error: OSError) -> None:
        self.found.unlisted.append(path)
        message = f"cannot be read ({error.strerror}); check its permissions. What was known of it is kept"
        self.found.problems.append(Problem(path or ".", message))
