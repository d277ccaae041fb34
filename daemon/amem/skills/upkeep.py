"""Keeps the drafts and Suggestions.md up to date. With nothing changed, it only compares a token."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from amem import __version__
from amem.errors import Unavailable
from amem.home.events import emit
from amem.home.home import claude_path
from amem.search.log import log_marker
from amem.skills.find.clusters import update_clusters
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
    "select id from skill_history",
)


def refresh_skills(vault: Vault, *, thorough: bool, unattended: bool) -> Outcome:
    outcome = Outcome()
    with vault.home.turn(TURN):
        clusters = update_clusters(vault, thorough=thorough)
        # The token is taken before a pass, so that a box ticked meanwhile is seen. A pass that wrote is run again.
        for _ in range(_MOST_PASSES):
            token = _token(vault, clusters)
            if _settled(vault).execute("select 1 from settled where token = ?", (token,)).fetchone():
                break
            from amem.skills.refresh import run_pass

            run_pass(vault, outcome, unattended=unattended)
            if outcome.problems:
                break
            _settled(vault).execute("insert or replace into settled values (1, ?)", (token,))
    if outcome.written or outcome.removed:
        emit(vault.state, "skills_changed")
    outcome.written = list(dict.fromkeys(outcome.written))
    return outcome


def catch_up_drafts(vault: Vault) -> None:
    """For a command that reads drafts. It calls no model, and says `stale` rather than wait for another process."""
    try:
        with vault.home.turn(TURN, READER_WAIT_SECONDS):
            if not vault.stale:
                refresh_skills(vault, thorough=False, unattended=True)
    except (Unavailable, OSError):
        vault.stale = True


@contextmanager
def changing_skills(vault: Vault) -> Iterator[None]:
    """For a command that changes them: it starts from the notes as they are, and leaves Suggestions.md true."""
    with vault.home.turn(TURN):
        if vault.stale:
            reconcile(vault)
            vault.stale = False
        refresh_skills(vault, thorough=False, unattended=True)
        try:
            yield
        finally:
            refresh_skills(vault, thorough=False, unattended=True)


def _settled(vault: Vault) -> sqlite3.Connection:
    return vault.cache_db("drafts", 1, "create table settled (id integer primary key, token text not null)")


def _token(vault: Vault, clusters: str) -> str:
    rows = [[tuple(row) for row in vault.state.execute(query).fetchall()] for query in _STATE_QUERIES]
    files = [(str(path), _signature(path)) for path in _watched_files(vault)]
    everything = (__version__, vault.config, clusters, vault.index.cursor(), log_marker(vault), rows, files)
    return sha256(ascii(everything).encode()).hexdigest()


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
