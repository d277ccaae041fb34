"""How often Claude Code used each skill, from the hook's records and from its transcripts."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from amem.home.database import transaction
from amem.home.home import claude_path
from amem.skills.install.hook import has_hook, use_row
from amem.vault.vault import Vault

_TYPED = re.compile(r"(?:<command-message>[^<]*+</command-message>\s*+)?<command-name>([^<]++)</command-name>")
_MAX_LINE_BYTES = 8 * 1024 * 1024


class Usage:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._has_hook = has_hook(vault.home)
        self._last_session = _read_transcripts(vault) if vault.config.skills.read_transcripts else {}
        self.counted_by = ["hook"] if self._has_hook else []
        if self._last_session:
            self.counted_by.append("transcripts")

    def of(self, name: str, project: str | None, installed_at: float) -> tuple[int | None, float | None]:
        """The count and the last use. No use is 0 only if something would have seen one; otherwise it is unknown."""
        query = "select count(*), max(at) from skill_uses where name = ?"
        uses, last = self._vault.state.execute(query, (name,)).fetchone()
        # Claude Code names a transcript's folder after the folder that it ran in.
        prefix = re.sub(r"[^A-Za-z0-9]", "-", project or "")
        had_chance = any(at >= installed_at for folder, at in self._last_session.items() if folder.startswith(prefix))
        return (uses, last) if uses or self._has_hook or had_chance else (None, None)


def _read_transcripts(vault: Vault) -> dict[str, float]:
    """Record the uses in what is new in them. Returns the time of each project's last session."""
    progress = vault.cache_db("transcripts", 1, "create table read (path blob primary key, inode, position)")
    done = {path: (inode, position) for path, inode, position in progress.execute("select * from read").fetchall()}
    root = claude_path() / "projects"
    last_session: dict[str, float] = {}
    for path in root.rglob("*.jsonl"):
        try:
            status = path.stat()
            inode, position = done.get(bytes(path), (0, 0))
            position = position if inode == status.st_ino and position <= status.st_size else 0
            if position < status.st_size and path.is_file():
                rows, position = _uses_from(path, position, status.st_mtime)
                with transaction(vault.state) as state:
                    state.executemany("insert or ignore into skill_uses values (?, ?, ?)", rows)
                progress.execute("replace into read values (?, ?, ?)", (bytes(path), status.st_ino, position))
        except OSError:
            continue
        project = path.relative_to(root).parts[0]
        last_session[project] = max(last_session.get(project, 0), status.st_mtime)
    return last_session


def _uses_from(path: Path, position: int, modified: float) -> tuple[list[tuple[str, str, float]], int]:
    rows: list[tuple[str, str, float]] = []
    with path.open("rb") as file:
        file.seek(position)
        while line := file.readline(_MAX_LINE_BYTES):
            if b'"Skill"' in line or b"<command-name>" in line:
                try:
                    found = _uses_in(
                        json.loads(line.decode("utf-8-sig", "replace")), modified, f"{path.stem}:{position}"
                    )
                    rows += [row for row in found if row]
                except (ValueError, AttributeError, TypeError, RecursionError):
                    pass  # the format is not documented, and a line may be cut short
            # A last line without its end may still be growing, so it is read again next time.
            if line.endswith(b"\n") or len(line) == _MAX_LINE_BYTES:
                position += len(line)
    return rows, position


def _uses_in(record: dict[str, object], modified: float, place: str) -> Iterator[tuple[str, str, float] | None]:
    message, stamp = record.get("message"), record.get("timestamp")
    content = message.get("content") if isinstance(message, dict) else None
    at = datetime.fromisoformat(stamp).timestamp() if isinstance(stamp, str) else modified
    if record.get("type") == "assistant" and isinstance(content, list):
        for block in content:
            if block.get("type") == "tool_use" and block.get("name") == "Skill":
                yield use_row(block.get("input", {}).get("skill"), block.get("id") or place, at)
    elif record.get("type") == "user" and isinstance(content, str) and (typed := _TYPED.match(content)):
        yield use_row(typed[1], record.get("promptId") or record.get("uuid") or place, at)
