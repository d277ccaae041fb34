"""What state.db holds on each research.md: the user's decisions, and what the file was last made from."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from amem.home.database import transaction
from amem.vault.vault import Vault


class PastRun(NamedTuple):
    output: Path
    drafts: list[Path]
    research: Path
    quoted: list[Path]  # every file whose text the output may hold


def stored_path(vault: Vault, path: Path) -> str:
    """Relative to the vault where possible, so that decisions survive a move of the vault."""
    relative = path.relative_to(vault.root) if path.is_relative_to(vault.root) else path
    return os.fsencode(relative).decode(errors="replace")


def read_decisions(vault: Vault, output: Path) -> dict[str, bool]:
    """Whether the user included or excluded a source, by its id."""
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


def past_runs(vault: Vault) -> dict[Path, PastRun]:
    def paths(listed: str) -> list[Path]:
        return [vault.root / path for path in json.loads(listed)]

    return {
        vault.root / output: PastRun(vault.root / output, paths(drafts), vault.root / research, paths(quoted))
        for output, drafts, research, quoted in vault.state.execute("select * from distill_runs").fetchall()
    }


def keep_run(vault: Vault, run: PastRun) -> None:
    def listed(paths: Sequence[Path]) -> str:
        return json.dumps([stored_path(vault, path) for path in paths])

    row = (stored_path(vault, run.output), listed(run.drafts), stored_path(vault, run.research), listed(run.quoted))
    known = vault.state.execute("select * from distill_runs where output = ?", row[:1]).fetchone()
    if known is None or tuple(known) != row:
        vault.state.execute("replace into distill_runs values (?, ?, ?, ?)", row)


def forget_run(vault: Vault, output: Path) -> None:
    vault.state.execute("delete from distill_runs where output = ?", (stored_path(vault, output),))
