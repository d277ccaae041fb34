"""Keeps the drafts and Suggestions.md up to date. With nothing changed, it only compares a token."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from amem import __version__
from amem.errors import Unavailable
from amem.home.events import emit
from amem.home.home import claude_path
from amem.home.state import back_up_state, scrub_state
from amem.skills.find.clusters import best_how_tos, cluster_of, list_clusters, update_clusters
from amem.skills.find.cover import COVER_TASKS
from amem.skills.find.judge import JUDGE_TASKS
from amem.skills.results import MOST_RUNNERS_UP
from amem.vault.generated import Outcome
from amem.vault.reconcile import reconcile
from amem.vault.rules import DRAFTS_FOLDER
from amem.vault.vault import READER_WAIT_SECONDS, Vault

TURN = "skills"
_MOST_PASSES = 3
_STATE_QUERIES = (
    "select * from skill_jobs",
    "select * from skill_dismissals",
    "select * from skill_installs",
    "select id from skill_changes",
    "select number from task_answers where subject != ''",
    "select id, sources from skill_history",
)
_NOTE_ID = re.compile(r'"([0-9a-f-]{36})"')


def refresh_skills(vault: Vault, *, thorough: bool) -> Outcome:
    outcome = Outcome()
    with vault.home.turn(TURN):
        clusters = update_clusters(vault, thorough=thorough)
        is_new_cache = not _settled(vault).execute("select 1 from settled").fetchone()
        if is_new_cache:
            _forget_news(vault)
        # Tokens are taken before a pass, so that a box ticked meanwhile is seen. A pass that wrote is run again.
        for _ in range(_MOST_PASSES):
            own, note_ids = _own_token(vault)
            settled = tuple(
                _settled(vault).execute("select own, clusters, shown from settled").fetchone() or ("", "", "")
            )
            if settled[:2] == (own, clusters):
                break
            shown = _clusters_token(vault, note_ids)
            if (settled[0], settled[2]) != (own, shown):
                from amem.skills.refresh import run_pass

                run_pass(vault, outcome)
            if outcome.problems:
                break
            _settled(vault).execute("replace into settled values (1, ?, ?, ?)", (own, clusters, shown))
        if is_new_cache:
            _scrub(vault)
    if outcome.written or outcome.removed:
        emit(vault.state, "skills_changed")
    outcome.written = list(dict.fromkeys(outcome.written))
    return outcome


def catch_up_drafts(vault: Vault) -> None:
    """For a command that reads drafts. It calls no model, and says `stale` rather than wait for another process."""
    try:
        with vault.home.turn(TURN, READER_WAIT_SECONDS):
            if not vault.stale:
                refresh_skills(vault, thorough=False)
    except (Unavailable, OSError):
        vault.stale = True


@contextmanager
def changing_skills(vault: Vault) -> Iterator[None]:
    """For a command that changes them: it starts from the notes as they are, and leaves Suggestions.md true."""
    from amem.skills.install import finish_changes

    with vault.home.turn(TURN):
        if vault.stale:
            reconcile(vault)
            vault.stale = False
        finish_changes(vault)
        refresh_skills(vault, thorough=False)
        try:
            yield
        finally:
            refresh_skills(vault, thorough=False)
        # The user's decision is too rare and too dear to wait for the hourly backup.
        back_up_state(vault.home, vault.state, force=True)


def _forget_news(vault: Vault) -> None:
    """The cache is emptied whenever a note turns private, and an event may have its title."""
    vault.state.execute("delete from events where kind in ('suggestion', 'update_waiting')")


def _scrub(vault: Vault) -> None:
    """The backup may still have a name that amem forgot before its note turned private."""
    scrub_state(vault.home, vault.state)
    _settled(vault).execute("insert or ignore into settled values (1, '', '', '')")


def _settled(vault: Vault) -> sqlite3.Connection:
    return vault.cache_db("drafts", 2, "create table settled (id integer primary key, own, clusters, shown)")


def _own_token(vault: Vault) -> tuple[str, list[str]]:
    """A hash of the records, the files and the notes behind them, and the ids of those notes."""
    records = ascii([[tuple(row) for row in vault.state.execute(query).fetchall()] for query in _STATE_QUERIES])
    note_ids = sorted(set(_NOTE_ID.findall(records)))
    query = "select id, path, hash from notes where id in (select value from json_each(?)) order by id"
    notes = [tuple(row) for row in vault.index.db.execute(query, (json.dumps(note_ids),)).fetchall()]
    files = [(str(path), _signature(path)) for path in _watched_files(vault)]
    return _hash(__version__, vault.config, records, notes, files), note_ids


def _clusters_token(vault: Vault, note_ids: list[str]) -> str:
    """A hash of all that a pass asks about clusters. Most saves change none of it."""
    most = MOST_RUNNERS_UP + len(note_ids)
    holding = [cluster_of(vault, note_id) for note_id in note_ids]
    clusters = [*list_clusters(vault, "qualifying"), *list_clusters(vault, "near", most), *filter(None, holding)]
    return _hash(
        [replace(cluster, score=0) for cluster in (*clusters, *list_clusters(vault, "covered"))],
        [replace(how_to, score=0) for how_to in best_how_tos(vault, most)],
        [next(kind.open_tasks(vault), None) is None for kind in (JUDGE_TASKS, COVER_TASKS)],
    )


def _hash(*values: object) -> str:
    return sha256(ascii(values).encode()).hexdigest()


def _watched_files(vault: Vault) -> Iterator[Path]:
    output = vault.home.output
    yield from sorted(output.glob("Suggestions*.md"))
    installed = [Path(row[0]) for row in vault.state.execute("select folder from skill_installs").fetchall()]
    for folder in (output / DRAFTS_FOLDER, *(folder / "references" for folder in installed)):
        yield from sorted(Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    yield from (folder / "SKILL.md" for folder in (*installed, *sorted((claude_path() / "skills").glob("*"))))


def _signature(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
