"""What state.db holds on each research.md: the user's decisions, and what the file was last made from."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from amem.errors import AmemError
from amem.home.database import transaction
from amem.home.files import bytes_if_present
from amem.vault.vault import Vault
from vault_schema.stamp import is_unedited, read_stamp

OUTPUT_NAME = "research.md"


class Project(NamedTuple):
    """Drafts whose research.md amem keeps current."""

    folder: Path
    research: Path | None = None  # None: the research directory in its folder
    per_draft: bool = False
    contents: tuple[Path, ...] = ()  # as `amem distill` was given them; none for a project of the config


class PastRun(NamedTuple):
    output: Path
    drafts: list[Path]
    research: Path
    quoted: list[Path]  # every file whose text the output may hold
    project: Project | None  # if `amem distill` keeps it live
    mark: str  # the hash in its stamp, by which it is known in another place
    ids: dict[str, str]  # of those files that are notes, by their path in the vault
    is_configured: bool = False  # a project of the config made it
    stopped: Project | None = None  # the project that kept it live, which can be resumed


def stored_path(vault: Vault, path: Path) -> str:
    """Relative to the vault where possible, so that decisions survive a move of the vault."""
    relative = path.relative_to(vault.root) if path.is_relative_to(vault.root) else path
    return os.fsencode(relative).decode(errors="replace")


def read_decisions(vault: Vault, output: Path) -> dict[str, bool]:
    """Whether the user included or excluded a source, by its lasting key or, from earlier versions, its id."""
    query = "select source, included from distill_decisions where output = ? order by source"
    rows = vault.state.execute(query, (stored_path(vault, output),)).fetchall()
    return {source: bool(included) for source, included in rows}


def keep_decisions(vault: Vault, output: Path, decisions: dict[str, bool | None]) -> None:
    """None forgets a decision."""
    name = stored_path(vault, output)
    with transaction(vault.state) as state:
        for source, included in decisions.items():
            state.execute("delete from distill_decisions where output = ? and source = ?", (name, source))
            if included is not None:
                state.execute("insert into distill_decisions values (?, ?, ?)", (name, source, included))


def read_mark(output: Path) -> str:
    stamp = read_stamp(_text_of(output))
    return stamp.hash if stamp else ""


def is_edited(output: Path) -> bool:
    return output.exists() and not is_unedited(_text_of(output))


def _text_of(output: Path) -> str:
    try:
        return (bytes_if_present(output) or b"").decode(errors="replace")
    except (OSError, AmemError):
        return ""


def past_runs(vault: Vault) -> dict[Path, PastRun]:
    def paths(listed: list[str]) -> list[Path]:
        return [vault.root / path for path in listed]

    def project(data: dict[str, Any] | None, research: Path) -> Project | None:
        if not data:
            return None
        return Project(vault.root / data["folder"], research, data["per_draft"], tuple(paths(data["contents"])))

    runs = []
    for output, stored, folder, quoted in vault.state.execute("select * from distill_runs").fetchall():
        data, research = json.loads(stored), vault.root / folder
        # Earlier versions stored only the list of drafts.
        data = data if isinstance(data, dict) else {"drafts": data, "live": None, "mark": "", "ids": {}}
        live, stopped = project(data["live"], research), project(data.get("stopped"), research)
        drafts, files = paths(data["drafts"]), paths(json.loads(quoted))
        run = PastRun(vault.root / output, drafts, research, files, live, data["mark"], data["ids"])
        runs.append(run._replace(is_configured=data.get("configured", False), stopped=stopped))
    return {run.output: run for run in runs}


def keep_run(vault: Vault, run: PastRun) -> None:
    """The ids of its notes are looked up anew."""

    def listed(paths: Sequence[Path]) -> list[str]:
        return [stored_path(vault, path) for path in paths]

    def described(project: Project | None) -> dict[str, Any] | None:
        if not project:
            return None
        folder = stored_path(vault, project.folder)
        return {"folder": folder, "per_draft": project.per_draft, "contents": listed(project.contents)}

    query = (
        "select path, id from note_ids where gone is null and path in (select value from json_each(?)) order by path"
    )
    ids = dict(vault.state.execute(query, (json.dumps(listed(run.quoted)),)).fetchall())
    owner = {"live": described(run.project), "stopped": described(run.stopped), "configured": run.is_configured}
    data = json.dumps({"drafts": listed(run.drafts), "mark": run.mark, "ids": ids, **owner})
    row = (stored_path(vault, run.output), data, stored_path(vault, run.research), json.dumps(listed(run.quoted)))
    known = vault.state.execute("select * from distill_runs where output = ?", row[:1]).fetchone()
    if known is None or tuple(known) != row:
        vault.state.execute("replace into distill_runs values (?, ?, ?, ?)", row)


def move_run(vault: Vault, old: Path, new: Path) -> None:
    """With its decisions and its answers."""
    names = stored_path(vault, new), stored_path(vault, old)
    with transaction(vault.state) as state:
        for table in ("distill_runs", "distill_decisions", "distill_verdicts"):
            state.execute(f"update or replace {table} set output = ? where output = ?", names)
        state.execute(
            "update task_answers set subject = ? where kind in ('attribute', 'figures') and subject = ?", names
        )


def forget_run(vault: Vault, output: Path) -> None:
    vault.state.execute("delete from distill_runs where output = ?", (stored_path(vault, output),))
