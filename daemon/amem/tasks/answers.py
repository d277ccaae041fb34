"""The answers that are kept, in state.db. They cost the user something, so they outlast the cache."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from amem.home.database import transaction
from amem.home.state import scrub_state
from amem.tasks.task import Task
from amem.vault.access import is_file_withheld, is_note_withheld
from amem.vault.vault import Vault

# The kind under which the configured model's replies are kept as it gave them. They have no subject.
REPLY = "reply"
MOST_REPLIES = 1000


@dataclass(frozen=True)
class KeptAnswer:
    number: int  # rises with time
    subject: str
    data: Any
    shown: dict[str, str]  # a hash of what was shown of each note, by its id
    asked: set[str]


def keep_answer(vault: Vault, task: Task, data: Any) -> None:
    """`data` is the kind's own record of the answer. It names notes by id, so that it survives a rename."""
    with vault.home.lock(), transaction(vault.state) as state:
        # JSON may spell half a character, which SQLite cannot store.
        record = json.dumps(data, ensure_ascii=False).encode("utf-8", "replace").decode()
        row = (task.id, task.kind, task.subject, record)
        number = state.execute("insert into task_answers values (null, ?, ?, ?, ?)", row).lastrowid
        rows = [(number, note.id, note.shown, note.asked) for note in task.notes]
        state.executemany("insert or ignore into task_notes values (?, ?, ?, ?)", rows)


def kept_answers(vault: Vault, kind: str, subject: str | None = None) -> list[KeptAnswer]:
    """Oldest first."""
    query = "select number, subject, record from task_answers where kind = ?1 and (?2 is null or subject = ?2)"
    answers = []
    for number, about, data in vault.state.execute(f"{query} order by number", (kind, subject)).fetchall():
        notes = vault.state.execute("select note_id, shown, asked from task_notes where answer = ?", (number,))
        rows = notes.fetchall()
        shown, asked = {row[0]: row[1] for row in rows}, {row[0] for row in rows if row[2]}
        answers.append(KeptAnswer(number, about, json.loads(data), shown, asked))
    return answers


def keep_reply(vault: Vault, task: Task, reply: Any) -> None:
    """Only the latest replies stay, and none whose note turned private while the model was writing it."""
    with vault.home.lock(), transaction(vault.state) as state:
        if any(_is_withheld(vault, note.id) for note in task.notes):
            return
        keep_answer(vault, task, reply)
        query = "select number from task_answers where kind = ? order by number desc limit -1 offset ?"
        forget_answers(vault, [row[0] for row in state.execute(query, (REPLY, MOST_REPLIES)).fetchall()])


def kept_reply(vault: Vault, task: Task) -> Any:
    row = vault.state.execute("select record from task_answers where task = ?", (task.id,)).fetchone()
    return json.loads(row[0]) if row else None


def is_answered(vault: Vault, task_id: str) -> bool:
    return vault.state.execute("select 1 from task_answers where task = ?", (task_id,)).fetchone() is not None


def answers_marker(vault: Vault, *kinds: str) -> str:
    """Changes whenever an answer of these kinds is kept or goes."""
    query = "select count(*), max(number) from task_answers where kind in (select value from json_each(?))"
    return repr(tuple(vault.state.execute(query, (json.dumps(kinds),)).fetchone()))


def forget_answers(vault: Vault, numbers: Iterable[int]) -> None:
    vault.state.executemany("delete from task_answers where number = ?", [(number,) for number in numbers])


def _is_withheld(vault: Vault, note_id: str) -> bool:
    if Path(note_id).is_absolute():
        return is_file_withheld(vault, Path(note_id))
    return is_note_withheld(vault, note_id)


def purge_private_answers(vault: Vault) -> None:
    """An answer may repeat anything that its task showed, so all of it goes when one of those notes turns private."""
    # Earlier versions kept replies here, with no record of their notes.
    shutil.rmtree(vault.home.cache / "model", ignore_errors=True)
    shown = {row[0] for row in vault.state.execute("select distinct note_id from task_notes").fetchall()}
    if shown:
        shown.difference_update(row[0] for row in vault.index.db.execute("select id from notes").fetchall())
    if private := [note_id for note_id in shown if _is_withheld(vault, note_id)]:
        with vault.home.lock():
            vault.state.execute(
                "delete from task_answers where number in"
                " (select answer from task_notes where note_id in (select value from json_each(?)))",
                (json.dumps(private),),
            )
            scrub_state(vault.home, vault.state)
