"""What `amem skills list`, `show` and `diff` answer, for every caller."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from amem.errors import AmemError, NotFound
from amem.home.lock import Busy
from amem.skills.drafts.approve import Obstacle, obstacle_to
from amem.skills.drafts.board import build_board
from amem.skills.drafts.grade import grade_version, notes_behind, your_lines
from amem.skills.drafts.pairing import find_status, pair_with_clusters
from amem.skills.drafts.status import JobStatus, load_statuses
from amem.skills.drafts.sync import DRAFTS_LOCK, catch_up_drafts
from amem.skills.find.report import ClusterReport, cluster_report
from amem.skills.gate.sources import clean_notes, find_note
from amem.skills.install.installed import Install
from amem.skills.jobs import load_jobs, save_job
from amem.skills.provenance import any_withheld, cites_withheld
from amem.skills.results import Board, Grade, State
from amem.skills.version import Version, safe_difference
from amem.skills.write.results import StepSource, TracedStep
from amem.text.secrets import redact
from amem.vault.index import Entry
from amem.vault.vault import READER_WAIT_SECONDS, Vault
from vault_schema.skill import parse_skill

_WITHHELD_DIFF = "The installed skill holds text from a note that is private now, so it is not shown."


@dataclass(frozen=True)
class Detail:
    slug: str
    state: State
    path: str  # the draft or, if there is none, the installed SKILL.md
    hash: str
    text: str  # SKILL.md as it would be installed
    references: dict[str, str]
    notes: list[str]
    steps: list[TracedStep]
    grade: Grade
    diff: str  # from the installed skill; empty if there is none, or they are the same
    installed: list[str]
    edited: bool
    refusal: str | None
    omissions: list[str]  # lines of its notes that were left out or redacted, and why
    yours: list[str]  # the lines that the owner wrote, which need no source
    obstacle: Obstacle | None  # what would stop its approval now, whatever its grade


def board(vault: Vault) -> Board:
    catch_up_drafts(vault)
    return build_board(vault)


def draft_paths(vault: Vault) -> dict[str, Path]:
    catch_up_drafts(vault)
    statuses = load_statuses(vault)
    paired = pair_with_clusters(vault, list(statuses.values()))
    return {cluster.id: main.path for slug, cluster in paired.items() if (main := statuses[slug].main)}


def skill_detail(vault: Vault, slug: str, *, installed: bool = False) -> Detail:
    """The text that waits for approval or, with `installed`, the one in use."""
    catch_up_drafts(vault)
    status = find_status(vault, slug)
    job = status.job
    shown = next(iter(status.installs), None) if installed or not status.offered else status.offered
    if shown is None:
        raise NotFound(f"`{job.slug}` is not installed{'' if installed else ' and has no draft'}.", "Compile it.")
    version = shown.version
    is_private = isinstance(shown, Install) and any_withheld(vault, shown.sources)
    if is_private or cites_withheld(vault, version.text, job.sources):
        raise AmemError(
            f"{shown.path} holds text from a note that is private or excluded now, so amem does not show it.",
            "Open the file yourself. Delete the draft, or update or remove the skill, to be rid of that text.",
        )
    entries = notes_behind(vault, status, version)
    return Detail(
        slug=job.slug,
        state=status.state,
        path=str(shown.path),
        hash=version.hash,
        text=redact(version.text),
        references={name: redact(text) for name, text in version.references.items()},
        notes=[entry.path for entry in entries],
        steps=_traced_steps(vault, redact(version.text), entries),
        grade=grade_version(vault, status, version),
        diff=_diff(vault, status, version),
        installed=[str(install.path) for install in status.installs],
        edited=shown.edited,
        refusal=status.refusal,
        omissions=job.omissions,
        yours=list(map(redact, your_lines(status, version))),
        obstacle=None if status.state == "installed" else obstacle_to(vault, status, version),
    )


def _traced_steps(vault: Vault, text: str, entries: list[Entry]) -> list[TracedStep]:
    """Each with the lines that it cites, as they are today."""
    notes, steps = clean_notes(vault, entries), []
    for step in parse_skill(text).steps:
        sources = []
        for target, first, last in step.citations:
            if note := find_note(notes, target):
                first, last = (first, last) if first else (note.body_line, len(note.source.lines))
                sources.append(StepSource(note.entry.id, note.path, first, last, note.source.excerpt(first, last)))
        steps.append(TracedStep(step.number, step.title, sources))
    return steps


def _diff(vault: Vault, status: JobStatus, version: Version) -> str:
    install = next((install for install in status.installs if install.version != version), None)
    if install is None:
        return ""
    if any_withheld(vault, install.sources):
        return _WITHHELD_DIFF
    return safe_difference(install.version, version)


def remember_shown(vault: Vault, detail: Detail) -> None:
    """So that `amem skills approve` without a hash means this text."""
    with suppress(Busy), vault.home.turn(DRAFTS_LOCK, READER_WAIT_SECONDS):
        if job := load_jobs(vault).get(detail.slug):
            job.shown = detail.hash
            save_job(vault, job)


def last_shown(vault: Vault, slug: str) -> str:
    catch_up_drafts(vault)
    job = find_status(vault, slug).job
    if not job.shown:
        advice = f"Read it with `amem skills show {job.slug}` first, or pass the `--hash` from Suggestions.md."
        raise AmemError(f"An approval names the text that was shown, and `{job.slug}` has not been shown.", advice)
    return job.shown


def cluster_overview(vault: Vault, everything: bool = False, limit: int | None = None) -> ClusterReport:
    """Brings the drafts up to date first. With `everything`, also the clusters that do not qualify."""
    return cluster_report(vault, draft_paths(vault), everything=everything, limit=limit)
