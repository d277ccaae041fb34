"""The owner's word on which notes belong to a job, and what it is called. It outranks the rule and the judge."""

import json
from collections.abc import Collection
from typing import NamedTuple

from amem.vault.vault import Vault


class Correction(NamedTuple):
    name: str  # empty unless the owner gave one
    note_ids: list[str]
    dropped: list[str]


def read_corrections(vault: Vault) -> dict[int, Correction]:
    rows = vault.state.execute("select * from job_corrections order by number").fetchall()
    return {number: Correction(name, json.loads(notes), json.loads(out)) for number, name, notes, out in rows}


def record_correction(vault: Vault, note_ids: Collection[str], dropped: Collection[str] = (), name: str = "") -> None:
    """It takes these notes from any earlier correction. Call it inside a transaction."""
    for number, earlier in read_corrections(vault).items():
        if left := [note for note in earlier.note_ids if note not in note_ids and note not in dropped]:
            vault.state.execute("update job_corrections set notes = ? where number = ?", (json.dumps(left), number))
        else:
            vault.state.execute("delete from job_corrections where number = ?", (number,))
    row = (name, json.dumps(sorted(note_ids)), json.dumps(sorted(set(dropped).difference(note_ids))))
    vault.state.execute("insert into job_corrections values (null, ?, ?, ?)", row)
