"""What to show beside one note. It is asked for at each save, so it reads what the last pass left."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from amem.distill.cache import last_result
from amem.distill.projects import project_id
from amem.distill.report import Discrepancy, LeftOut, Report, Used
from amem.distill.state import PastRun, past_runs
from amem.distill.sync import RESEARCH, catch_up_research
from amem.skills.drafts.status import JobStatus, status_of
from amem.skills.drafts.sync import DRAFTS, catch_up_drafts
from amem.skills.jobs import load_jobs
from amem.skills.provenance import cites_withheld
from amem.skills.results import State
from amem.text.document import Citation
from amem.text.secrets import redact
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.skill import parse_skill

_MOST_SIMILAR = 6
_MOST_LINKED = 10
# As distill/reasons.py names the passage that a draft draws on.
_IN_A_SOURCE = re.compile(r":L[\d-]+ (?:is in|is close to|restates) (.+?:L\d+)")


@dataclass(frozen=True)
class NoteLine:
    path: str  # in the vault
    line: int


@dataclass(frozen=True)
class DraftProblem:
    summary: str
    quoted: str
    wording: str
    title: str  # the source's
    draft: NoteLine | None  # None outside the vault
    source: NoteLine | None


@dataclass(frozen=True)
class DraftSource:
    title: str
    draft: NoteLine | None
    source: NoteLine | None


@dataclass(frozen=True)
class DraftProject:
    id: str
    error: str | None = None
    problems: list[DraftProblem] = field(default_factory=list)  # this draft's first
    used: list[DraftSource] = field(default_factory=list)
    borderline: list[DraftSource] = field(default_factory=list)


@dataclass(frozen=True)
class NoteJob:
    slug: str
    title: str
    state: State


@dataclass(frozen=True)
class RelatedNote:
    path: str
    title: str


@dataclass(frozen=True)
class Overview:
    path: str
    project: DraftProject | None = None  # if the note is a draft of a live project; the lists are then empty
    jobs: list[NoteJob] = field(default_factory=list)
    similar: list[RelatedNote] = field(default_factory=list)
    linked: list[RelatedNote] = field(default_factory=list)


def overview(vault: Vault, reference: str, *, fresh: bool = True) -> Overview:
    entry = vault.find(reference)
    if project := _project(vault, entry, fresh):
        return Overview(entry.path, project)
    similar = _similar(vault, entry)
    linked = [other for other in _linked(vault, entry) if other not in similar][:_MOST_LINKED]
    return Overview(entry.path, None, _jobs(vault, entry, fresh), similar, linked)


def _project(vault: Vault, entry: Entry, fresh: bool) -> DraftProject | None:
    if fresh or RESEARCH.must_forget(vault):
        catch_up_research(vault)
    draft = vault.root / entry.path
    live = (run for run in past_runs(vault).values() if run.project or run.is_configured)
    if (run := next((run for run in live if draft in run.drafts), None)) is None:
        return None
    wanted = project_id(run.output)
    if RESEARCH.must_forget(vault):
        vault.stale = True
        return DraftProject(wanted, "amem is checking this draft again, since a note has turned private.")
    if (last := last_result(vault, run.output)) and last.report:
        return _described(vault, run, Report.from_data(last.report), entry)
    from amem.distill.review import list_projects

    # A project that is broken has no report, and only looking at it again tells why.
    for status in list_projects(vault, fresh=False):
        if status.id == wanted and status.report:
            return _described(vault, run, status.report, entry)
        if status.error and draft.is_relative_to(status.folder):
            return DraftProject(status.id, status.error)
    return None


def _described(vault: Vault, run: PastRun, report: Report, entry: Entry) -> DraftProject:
    in_a_draft = re.compile(rf" at ((?:{'|'.join(map(re.escape, report.content))}):L\d+)")

    def problem(one: Discrepancy) -> DraftProblem:
        summary = ": ".join(filter(None, [one.label.rstrip(","), one.difference("“{}”".format)]))
        # A quotation in no source has only the title that it is credited to.
        theirs = one.source or next((f"{used.file}:L1" for used in report.used if used.title == one.title), "")
        places = _line(vault, run.output.parent, one.draft), _line(vault, report.research, theirs)
        return DraftProblem(summary, one.quoted, one.wording, one.title, *places)

    def source(one: Used | LeftOut) -> DraftSource:
        ours, theirs = in_a_draft.search(one.reason), _IN_A_SOURCE.search(one.reason)
        draft = _line(vault, run.output.parent, ours[1]) if ours else None
        passage = _line(vault, report.research, theirs[1]) if theirs else None
        return DraftSource(one.title, draft, passage or _line(vault, report.research, f"{one.file}:L1"))

    problems = sorted(map(problem, report.discrepancies), key=lambda one: not one.draft or one.draft.path != entry.path)
    used, borderline = list(map(source, report.used)), list(map(source, report.borderline))
    return DraftProject(project_id(run.output), None, problems, used, borderline)


def _line(vault: Vault, folder: Path, citation: str) -> NoteLine | None:
    """None unless it is a note that amem reads: Obsidian opens no file that is hidden or outside the vault."""
    cited = Citation.parse(citation)
    if cited and vault.index.by_path(path := os.path.relpath(folder / cited.path, vault.root)):
        return NoteLine(path, cited.first_line)
    return None


def _jobs(vault: Vault, entry: Entry, fresh: bool) -> list[NoteJob]:
    if fresh or DRAFTS.must_forget(vault):
        catch_up_drafts(vault)
    # A job's name may have come from the note that has turned private.
    if DRAFTS.must_forget(vault):
        vault.stale = True
        return []
    jobs = (job for job in load_jobs(vault).values() if any(source.id == entry.id for source in job.sources))
    statuses = [status_of(vault, job) for job in jobs]
    shown = [one for one in statuses if one.installs or (one.offered and one.state != "dismissed")]
    return [NoteJob(status.job.slug, _title(vault, status), status.state) for status in shown]


def _title(vault: Vault, status: JobStatus) -> str:
    text, job = (status.offered or status.installs[0]).version.text, status.job
    return job.slug if cites_withheld(vault, text, job.sources) else redact(parse_skill(text).title) or job.slug


def _similar(vault: Vault, entry: Entry) -> list[RelatedNote]:
    from amem.capture.related import related_notes

    body = "".join(body for _, body, _ in vault.index.bodies([entry.key]))
    # The note finds itself too.
    paths = related_notes(vault, entry.title, body, _MOST_SIMILAR + 1)
    return _others(vault, entry, paths)[:_MOST_SIMILAR]


def _linked(vault: Vault, entry: Entry) -> list[RelatedNote]:
    targets = (link.destination for link in vault.index.links_from(entry) if link.destination)
    return _others(vault, entry, [*targets, *(link.source for link in vault.index.links_to(entry))])


def _others(vault: Vault, entry: Entry, paths: list[str]) -> list[RelatedNote]:
    """A link may lead to a private note, which is not in the index."""
    found = (vault.index.by_path(path) for path in dict.fromkeys(paths) if path != entry.path)
    return [RelatedNote(other.path, other.title) for other in found if other]
