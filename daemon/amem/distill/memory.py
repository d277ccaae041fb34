"""What amem remembers of each research.md in state.db: decisions, a model's verdicts, and what it was made from."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from amem.distill.files import stored_path
from amem.home.database import transaction
from amem.vault.vault import Vault


class Run(NamedTuple):
    output: Path
    contents: list[Path]
    research: Path
    quoted: list[Path]


class Memory:
    def __init__(self, vault: Vault, output: Path) -> None:
        self._vault = vault
        self._db = vault.state
        self._output = stored_path(vault, output)

    def _pairs(self, query: str) -> dict[str, bool]:
        return {key: bool(value) for key, value in self._db.execute(query, (self._output,)).fetchall()}

    def decisions(self) -> dict[str, bool]:
        return self._pairs("select source, included from distill_decisions where output = ? order by source")

    def decide(self, decisions: dict[str, bool | None]) -> None:
        """None forgets a decision."""
        with transaction(self._db):
            for source, included in decisions.items():
                self._db.execute(
                    "delete from distill_decisions where output = ? and source = ?", (self._output, source)
                )
                if included is not None:
                    self._db.execute("insert into distill_decisions values (?, ?, ?)", (self._output, source, included))

    def verdicts(self) -> dict[str, bool]:
        return self._pairs("select question, used from distill_verdicts where output = ?")

    def keep_verdicts(self, verdicts: dict[str, bool]) -> None:
        if verdicts != self.verdicts():
            with transaction(self._db):
                self._db.execute("delete from distill_verdicts where output = ?", (self._output,))
                rows = [(self._output, *verdict) for verdict in verdicts.items()]
                self._db.executemany("insert into distill_verdicts values (?, ?, ?)", rows)

    def keep_run(self, contents: Sequence[Path], research: Path, quoted: Sequence[Path]) -> None:
        listed = [json.dumps([stored_path(self._vault, path) for path in paths]) for paths in (contents, quoted)]
        row = (self._output, listed[0], stored_path(self._vault, research), listed[1])
        known = self._db.execute("select * from distill_runs where output = ?", (self._output,)).fetchone()
        if known is None or tuple(known) != row:
            self._db.execute("insert or replace into distill_runs values (?, ?, ?, ?)", row)

    def quoted(self) -> list[Path]:
        rows = self._db.execute("select quoted from distill_runs where output = ?", (self._output,)).fetchall()
        return [self._vault.root / path for (listed,) in rows for path in json.loads(listed)]

    def forget_run(self) -> None:
        self._db.execute("delete from distill_runs where output = ?", (self._output,))


def past_runs(vault: Vault) -> dict[Path, Run]:
    def paths(listed: str) -> list[Path]:
        return [vault.root / path for path in json.loads(listed)]

    return {
        vault.root / output: Run(vault.root / output, paths(contents), vault.root / research, paths(quoted))
        for output, contents, research, quoted in vault.state.execute("select * from distill_runs").fetchall()
    }
