"""One pass of the upkeep, for when something has changed."""

from pathlib import Path

from amem.errors import Conflict, Problem, explain
from amem.home.events import emit
from amem.skills.adoption import adopt
from amem.skills.install import finish_changes, purge_private_history, scrub_state
from amem.skills.jobs import load_jobs, save_job
from amem.skills.keeping import Keeper
from amem.skills.provenance import any_withheld
from amem.skills.ranking import build_board
from amem.skills.results import Board
from amem.skills.standing import standing_of
from amem.skills.suggestions_note import render_suggestions
from amem.skills.ticks import act_on_ticks
from amem.skills.vault_files import write_note
from amem.skills.waiting import SUGGESTIONS_FILE
from amem.vault.generated import Outcome
from amem.vault.reconcile import require_vault
from amem.vault.vault import Vault


def run_pass(vault: Vault, outcome: Outcome, *, unattended: bool) -> None:
    require_vault(vault)
    if vault.config.generate:
        _finish_interrupted_install(vault, outcome)
    adopt(vault)
    purge_private_history(vault)
    if not vault.config.generate:
        return
    has_lost_privacy = any(job.inputs and any_withheld(vault, job.sources) for job in load_jobs(vault).values())
    refusals = act_on_ticks(vault, unattended=unattended)
    Keeper(vault, outcome, unattended=unattended).keep_all()
    _note_refusals(vault, refusals)
    if has_lost_privacy:
        scrub_state(vault)
    board = build_board(vault)
    write_note(vault, vault.home.output / SUGGESTIONS_FILE, render_suggestions(vault, board), "suggestions", outcome)
    _announce(vault, board)


def _finish_interrupted_install(vault: Vault, outcome: Outcome) -> None:
    try:
        finish_changes(vault)
    except (OSError, Conflict) as error:
        outcome.problems.append(Problem("skills", f"An interrupted install was not finished: {explain(error)}"))


def _note_refusals(vault: Vault, refusals: dict[str, str]) -> None:
    """A refused tick is shown until the draft's text next changes, even if this very pass rewrote it."""
    for slug, job in load_jobs(vault).items():
        if slug in refusals and (draft := standing_of(vault, job).offered):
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
        # Events outlive a note's turning private, so the title is the slug in words and nothing from the text.
        title = job.slug.replace("-", " ").capitalize()
        emit(vault.state, kind, slug=job.slug, name=job.name or job.slug, title=title, path=path, hash=suggestion.hash)
        job.announced = news
        save_job(vault, job)
