"""Brings every draft and Suggestions.md up to date, once something that they show has changed."""

from pathlib import Path

from amem.errors import Conflict, Problem, explain
from amem.home.events import emit
from amem.home.state import scrub_state
from amem.skills.drafts.adopt import adopt
from amem.skills.drafts.approve import act_on_ticks
from amem.skills.drafts.board import build_board
from amem.skills.drafts.private_names import drop_private_names, forget_stale_news, withheld_records
from amem.skills.drafts.status import load_statuses, status_of
from amem.skills.drafts.store import DraftStore
from amem.skills.drafts.suggestions_note import render_suggestions
from amem.skills.install.changes import finish_changes, previous_versions, purge_private_history
from amem.skills.install.other_agents import copy_for_other_agents
from amem.skills.jobs import forget_job, load_jobs, save_job
from amem.skills.linked_files import write_note
from amem.skills.results import Board
from amem.vault.generated import Outcome
from amem.vault.other_homes import look_for_other_home, note_own_writing
from amem.vault.reconcile import reconcile, require_vault
from amem.vault.rules import SUGGESTIONS_FILE
from amem.vault.vault import Vault


def rewrite_drafts(vault: Vault, outcome: Outcome) -> None:
    require_vault(vault)
    look_for_other_home(vault.home)
    if vault.generates:
        _finish_interrupted_install(vault, outcome)
    adopt(vault)
    withheld = withheld_records(vault)
    refusals = act_on_ticks(vault) if vault.generates else {}
    purge_private_history(vault)
    drop_private_names(vault, outcome)
    if vault.generates:
        DraftStore(vault, outcome).keep_all()
        _note_refusals(vault, refusals)
        board = build_board(vault)
        text = render_suggestions(vault, board)
        write_note(vault, vault.home.output / SUGGESTIONS_FILE, text, "suggestions", outcome)
        note_own_writing(vault.home)
        _announce(vault, board)
    else:
        _forget_withdrawn(vault)
    copy_for_other_agents(vault, outcome)
    forget_stale_news(vault)
    if withheld != withheld_records(vault):
        _scrub_names(vault, outcome)


def _scrub_names(vault: Vault, outcome: Outcome) -> None:
    """The names of removed drafts are also in the index, and would be printed and logged."""
    outcome.removed.clear()
    reconcile(vault, [vault.home.output.relative_to(vault.root).as_posix()])
    for (beside,) in vault.index.db.execute("select beside from new_versions").fetchall():
        if not Path(beside).exists():
            vault.index.db.execute("delete from new_versions where beside = ?", (beside,))
    vault.index.db.execute("pragma wal_checkpoint(truncate)").fetchall()
    scrub_state(vault.home, vault.state)


def _forget_withdrawn(vault: Vault) -> None:
    """In a home that only reads another machine's drafts."""
    for slug, status in load_statuses(vault).items():
        if not (status.drafts or status.installs or status.job.copies or previous_versions(vault, slug)):
            forget_job(vault, slug)


def _finish_interrupted_install(vault: Vault, outcome: Outcome) -> None:
    try:
        finish_changes(vault)
    except (OSError, Conflict) as error:
        outcome.problems.append(Problem("skills", f"An interrupted install was not finished: {explain(error)}"))


def _note_refusals(vault: Vault, refusals: dict[str, str]) -> None:
    """A refused tick is shown until the draft's text next changes, even if this very pass rewrote it."""
    for slug, job in load_jobs(vault).items():
        if slug in refusals and (draft := status_of(vault, job).offered):
            job.refused, job.refusal = draft.version.hash, refusals[slug]
            save_job(vault, job)


def _announce(vault: Vault, board: Board) -> None:
    jobs = load_jobs(vault)
    for suggestion in board.suggestions:
        job = jobs.get(suggestion.slug)
        if job is None or suggestion.draft is None or suggestion.hash is None:
            continue
        if suggestion.state == "update_waiting" and job.announced != (news := f"{job.installed} {job.skipped}"):
            kind = "update_waiting"
        elif suggestion.state == "draft" and not job.announced and not job.requested:
            kind, news = "suggestion", "draft"
        else:
            continue
        path = Path(suggestion.draft).relative_to(vault.root).as_posix()
        names = {"slug": job.slug, "name": job.name or job.slug, "title": suggestion.title}
        emit(vault.state, kind, **names, path=path, hash=suggestion.hash)
        job.announced = news
        save_job(vault, job)
