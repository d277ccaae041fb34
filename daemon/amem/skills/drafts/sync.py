"""Drafts and Suggestions.md as a product. With nothing changed, an update only compares hashes of its inputs."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from amem import __version__
from amem.errors import Unavailable
from amem.home.events import emit
from amem.home.files import file_signature
from amem.home.home import claude_path
from amem.home.state import back_up_state
from amem.skills.find.clusters import best_how_tos, cluster_of, list_clusters
from amem.skills.find.cover import COVER_TASKS
from amem.skills.find.judge import JUDGE_TASKS
from amem.skills.find.sync import CLUSTERS, clusters_token
from amem.skills.results import MOST_RUNNERS_UP
from amem.tasks.answering import forget_shown_tasks
from amem.vault.access import PrivateNotes
from amem.vault.generated import Outcome
from amem.vault.other_homes import take_over
from amem.vault.products import Changes, Product
from amem.vault.reconcile import reconcile
from amem.vault.rules import DRAFTS_FOLDER
from amem.vault.vault import READER_WAIT_SECONDS, Vault

DRAFTS_LOCK = "skills"
_STATE_QUERIES = (
    "select * from skill_jobs",
    "select * from skill_dismissals",
    "select * from skill_installs",
    "select id from skill_changes",
    "select number from task_answers where kind in ('write', 'review')",
    "select id, sources from skill_history",
)
_NOTE_ID = re.compile(r'"([0-9a-f-]{36})"')


class _Inputs(NamedTuple):
    """Hashes of what the drafts were last made from."""

    jobs: str = ""  # the settings, the jobs' records, their files and their notes
    clusters: str = ""  # changes with nearly every save
    shown: str = ""  # the part of the clusters that drafts and Suggestions.md show; it is slower to work out


def update(vault: Vault, changes: Changes) -> Outcome:
    outcome = Outcome()
    with vault.home.turn(DRAFTS_LOCK):
        # Files are looked at first, so that an edit made during the rewrite is seen by the next pass.
        cursor, files, last = vault.index.cursor(), _signatures(vault), _last_inputs(vault)
        jobs, note_ids = _jobs_hash(vault, files)
        if (jobs, clusters_token(vault)) == (last.jobs, last.clusters):
            return outcome
        now = _Inputs(jobs, clusters_token(vault), _shown_hash(vault, note_ids))
        if (now.jobs, now.shown) != (last.jobs, last.shown):
            from amem.skills.drafts.rewrite import rewrite_drafts

            rewrite_drafts(vault, outcome)
            kept = {path: signature for path, signature in files.items() if path not in outcome.removed}
            jobs, note_ids = _jobs_hash(vault, kept | outcome.signatures)
            now = _Inputs(jobs, now.clusters, _shown_hash(vault, note_ids))
        is_final = not outcome.problems and (vault.index.cursor(), clusters_token(vault)) == (cursor, now.clusters)
        _inputs_db(vault).execute("replace into inputs values (1, ?, ?, ?)", now if is_final else _Inputs())
    if outcome.written or outcome.removed:
        emit(vault.state, "skills_changed")
    outcome.written = list(dict.fromkeys(outcome.written))
    return outcome


def forget(vault: Vault, notes: PrivateNotes) -> Outcome:
    """A grade, an event or a shown task may hold a note's words. `update` then renames and withdraws drafts."""
    from amem.skills.drafts.grade import forget_grades
    from amem.skills.install.changes import purge_private_history

    with vault.home.turn(DRAFTS_LOCK):
        purge_private_history(vault)
        forget_grades(vault)
        forget_shown_tasks(vault, notes)
        vault.state.execute("delete from events where kind in ('suggestion', 'update_waiting')")
        _inputs_db(vault).execute("delete from inputs")
    return Outcome()


def is_affected(vault: Vault, changes: Changes) -> bool:
    last = _last_inputs(vault)
    return (_jobs_hash(vault, _signatures(vault))[0], clusters_token(vault)) != (last.jobs, last.clusters)


DRAFTS = Product("drafts", forget, update, is_affected)


def refresh_skills(vault: Vault) -> Outcome:
    """The part of a pass that a command on skills needs."""
    with vault.home.turn(DRAFTS_LOCK):
        CLUSTERS.catch_up(vault)
        return DRAFTS.catch_up(vault)


def catch_up_drafts(vault: Vault) -> None:
    """For a command that reads drafts. It calls no model, and says `stale` rather than wait for another process."""
    try:
        with vault.home.turn(DRAFTS_LOCK, READER_WAIT_SECONDS):
            if not vault.stale:
                refresh_skills(vault)
    except (Unavailable, OSError):
        vault.stale = True


@contextmanager
def changing_skills(vault: Vault) -> Iterator[None]:
    """For a command that changes them: it starts from the notes as they are, and leaves Suggestions.md true."""
    from amem.skills.install.changes import finish_changes

    with vault.home.turn(DRAFTS_LOCK):
        if vault.stale:
            reconcile(vault)
            vault.stale = False
        finish_changes(vault)
        take_over(vault.home)
        refresh_skills(vault)
        try:
            yield
        finally:
            refresh_skills(vault)
        # The user's decision is too rare and too dear to wait for the hourly backup.
        back_up_state(vault.home, vault.state, force=True)


def _inputs_db(vault: Vault) -> sqlite3.Connection:
    return vault.cache_db("drafts", 3, "create table inputs (id integer primary key, jobs, clusters, shown)")


def _last_inputs(vault: Vault) -> _Inputs:
    return _Inputs(*(_inputs_db(vault).execute("select jobs, clusters, shown from inputs").fetchone() or ()))


def _signatures(vault: Vault) -> dict[Path, object]:
    return {path: signature for path in _watched_files(vault) if (signature := file_signature(path))}


def _jobs_hash(vault: Vault, files: dict[Path, object]) -> tuple[str, list[str]]:
    """Also the ids of the jobs' notes."""
    records = ascii([[tuple(row) for row in vault.state.execute(query).fetchall()] for query in _STATE_QUERIES])
    note_ids = sorted(set(_NOTE_ID.findall(records)))
    query = "select id, path, hash from notes where id in (select value from json_each(?)) order by id"
    notes = [tuple(row) for row in vault.index.db.execute(query, (json.dumps(note_ids),)).fetchall()]
    return _hash(__version__, vault.config, vault.generates, records, notes, sorted(files.items())), note_ids


def _shown_hash(vault: Vault, note_ids: list[str]) -> str:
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
