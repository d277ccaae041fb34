"""`amem factcheck SKILL`: for each step, whether its sources still exist and still hold its code."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from amem.errors import AmemError, NotFound
from amem.home.files import read_text
from amem.home.paths import expanded
from amem.skills.drafts.adopt import adopt
from amem.skills.drafts.cited_lines import locate_passage, recorded_passage
from amem.skills.drafts.grade import your_lines
from amem.skills.drafts.pairing import status_named
from amem.skills.drafts.status import JobStatus, match_status
from amem.skills.drafts.sync import DRAFTS_LOCK
from amem.skills.gate.grounds import Grounds
from amem.skills.gate.sources import clean_notes
from amem.skills.jobs import OUTLINE
from amem.skills.linked_files import text_if_present
from amem.skills.provenance import SourceNote, any_withheld, linked_note
from amem.skills.version import SKILL_FILE, Version
from amem.skills.write.markup import OUTLINE_NOTICE
from amem.text.secrets import redact
from amem.vault.access import is_withheld
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.note import is_private
from vault_schema.skill import CitedLines, SkillDocument, SkillStep, escape_arguments, parse_skill
from vault_schema.stamp import read_stamp
from vault_schema.text import squeeze

NoteStatus = Literal["ok", "moved", "changed", "gone", "private"]
UrlStatus = Literal["alive", "dead", "unknown"]
_URL_SECONDS = 10
_DEAD_STATUSES = (404, 410)


@dataclass(frozen=True)
class CitationAudit:
    path: str  # where the note is today, or where it was
    status: NoteStatus
    lines: tuple[int, int] | None


@dataclass(frozen=True)
class StepAudit:
    number: int
    title: str
    # `changed`: its code is still in the notes, but a cited passage has changed or gone.
    status: Literal["ok", "changed", "unsupported", "gone", "uncited", "yours"]
    citations: list[CitationAudit]
    reasons: list[str]


@dataclass(frozen=True)
class SourceAudit:
    path: str
    status: NoteStatus
    url: str | None
    url_status: UrlStatus | None = None  # None: not asked for
    url_detail: str = ""


@dataclass(frozen=True)
class Audit:
    name: str
    path: str
    ok: bool
    steps: list[StepAudit]
    sources: list[SourceAudit]
    checked: str = "commands, code and cited lines; not what the sentences mean"


def find_skill(vault: Vault, reference: str) -> bool:
    return _locate(vault, reference) is not None


def audit_skill(vault: Vault, reference: str, *, check_urls: bool = False) -> Audit:
    """A name means the installed skill or, if there is none, the draft. Nothing in the vault is changed."""
    if (located := _locate(vault, reference)) is None:
        raise NotFound(f"No skill or draft is called `{reference}`.", "`amem skills list` shows them.")
    path, recorded, status = located
    text = read_text(path)
    if is_private(text):
        raise AmemError(f"{path} is marked private.", "Take the marker out to have it checked.")
    document = parse_skill(redact(text))
    yours = your_lines(status, Version.of(text, {})) if status else []
    for draft in status.drafts if status else ():
        yours += your_lines(status, draft.version) if status and draft.path == path else []
    is_outline = OUTLINE_NOTICE in text or bool(status and status.job.writer == OUTLINE)
    auditor = _Auditor(vault, document, recorded, yours, is_outline=is_outline)
    steps = [auditor.step(step) for step in document.steps]
    sources = [auditor.source(source.target, source.url, check_urls) for source in document.sources]
    are_there = all(source.status in ("ok", "moved") and source.url_status != "dead" for source in sources)
    ok = bool(steps) and are_there and all(step.status in ("ok", "yours") for step in steps)
    return Audit(document.name, str(path), ok, steps, sources)


def _locate(vault: Vault, reference: str) -> tuple[Path, list[SourceNote], JobStatus | None] | None:
    try:
        given = expanded(reference)
        file = (given / SKILL_FILE if given.is_dir() else given).resolve()
    except (OSError, ValueError, RuntimeError):
        return None
    if not (status := match_status(vault, reference)):
        with vault.home.turn(DRAFTS_LOCK):
            adopt(vault)
        status = status_named(vault, reference)
    if status:
        places = [(install.path, install.sources, status) for install in status.installs]
        places += [(draft.path, status.job.sources, status) for draft in status.drafts]
        named = (place for place in places if place[0].resolve() in (file, (vault.root / reference).resolve()))
        return next(named, next(iter(places), None))
    stamp = read_stamp(text_if_present(file) or "")
    return (file, [], None) if stamp and stamp.kind in ("skill", "draft") else None


class _Auditor:
    def __init__(
        self, vault: Vault, document: SkillDocument, recorded: list[SourceNote], yours: list[str], *, is_outline: bool
    ) -> None:
        self._vault = vault
        self._document = document
        self._recorded = recorded
        targets = {cited.target for step in document.steps for cited in step.citations}
        targets |= {source.target for source in document.sources}
        self._entries = {target: linked_note(vault, target, recorded) for target in targets}
        notes = clean_notes(vault, filter(None, self._entries.values()))
        self._notes = {note.path: note for note in notes}
        self._yours = yours
        self._is_outline = is_outline

    def source(self, target: str, url: str, check_url: bool) -> SourceAudit:
        path, status = self._whereabouts(target)
        audit = SourceAudit(path, status, url if url and status != "private" else None)
        if not (check_url and audit.url):
            return audit
        url_status, detail = _liveness(self._vault, url)
        return replace(audit, url_status=url_status, url_detail=detail)

    def step(self, step: SkillStep) -> StepAudit:
        citations = [self._citation(cited) for cited in step.citations]
        has_private = any(citation.status == "private" for citation in citations)
        title = "" if has_private else step.title
        is_yours = any(squeeze(escape_arguments(line)) in self._yours for line in step.text.split("\n"))
        if not citations:
            return StepAudit(step.number, title, "yours" if is_yours else "uncited", citations, [])
        if not any(citation.path in self._notes for citation in citations):
            return StepAudit(step.number, title, "gone", citations, [])
        is_intact = all(citation.status in ("ok", "moved") for citation in citations)
        grounds = Grounds(list(self._notes.values()), self._yours)
        if reasons := grounds.failures(step.text, self._document.inputs, prose=not (self._is_outline and is_intact)):
            return StepAudit(step.number, title, "unsupported", citations, [] if has_private else reasons)
        return StepAudit(step.number, title, ("yours" if is_yours else "ok") if is_intact else "changed", citations, [])

    def _citation(self, cited: CitedLines) -> CitationAudit:
        path, status = self._whereabouts(cited.target)
        lines = (cited.first_line, cited.last_line) if cited.first_line else None
        if path not in self._notes or not (passage := recorded_passage(self._record(cited.target), cited)):
            return CitationAudit(path, status, lines)
        now = locate_passage(self._notes[path].source.lines, passage)
        if now is None:
            return CitationAudit(path, "changed", lines)
        return CitationAudit(path, status if now == lines else "moved", now)

    def _record(self, target: str) -> SourceNote | None:
        return next((source for source in self._recorded if source.path.removesuffix(".md") == target), None)

    def _whereabouts(self, target: str) -> tuple[str, NoteStatus]:
        entry: Entry | None = self._entries[target]
        if entry:
            return entry.path, "ok" if self._vault.index.resolve(target) == entry.path else "moved"
        record = self._record(target)
        is_hidden = any_withheld(self._vault, [record]) if record else is_withheld(self._vault, target)
        return f"{target}.md", "private" if is_hidden else "gone"


def _liveness(vault: Vault, url: str) -> tuple[UrlStatus, str]:
    """Only the server's own word makes a page dead: this machine may be offline, or be taken for a robot."""
    from amem.net.errors import BadStatus, FetchError
    from amem.net.fetch import fetch

    try:
        reply = fetch(url, replace(vault.config.network, timeout_seconds=_URL_SECONDS))
    except BadStatus as error:
        return "dead" if error.status in _DEAD_STATUSES else "unknown", f"HTTP {error.status}"
    except FetchError as error:
        return "unknown", error.cause
    return "alive", "" if reply.url == url else f"now at {redact(reply.url)}"


_STEP_WORDS = {
    "ok": "its code and citations are in the notes",
    "changed": "a cited passage has changed; read it again",
    "unsupported": "some of it is not in the notes",
    "gone": "its sources are gone",
    "uncited": "names no source",
    "yours": "it has lines of yours, which need no source",
}


def audit_text(audit: Audit) -> str:
    lines = [f"{audit.name}: {audit.path}"]
    for step in audit.steps:
        lines.append(f"{step.number}. {step.title or '(from a private note)'}: {_STEP_WORDS[step.status]}")
        for cited in (cited for cited in step.citations if cited.status != "ok"):
            place = f":L{cited.lines[0]}-{cited.lines[1]}" if cited.lines else ""
            lines.append(f"     {cited.status}: {cited.path}{place}")
        lines += (f"     {reason}" for reason in step.reasons)
    lines.append("Sources:")
    for source in audit.sources:
        lines.append(f"  {source.status}: {source.path}")
        if source.url_status:
            lines.append(
                f"     {source.url_status}: {source.url} {source.url_detail and f'({source.url_detail})'}".rstrip()
            )
    holding = sum(step.status in ("ok", "yours") for step in audit.steps)
    lines.append(f"{holding} of {len(audit.steps)} steps passed. Checked: {audit.checked}.")
    return "\n".join(lines)
