"""`amem factcheck SKILL`: for each step, whether its sources still exist and still say so."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from amem.errors import AmemError, NotFound
from amem.evidence.passages import sentences
from amem.evidence.secrets import redact
from amem.evidence.verify import check_claim
from amem.evidence.words import terms
from amem.home.files import read_text
from amem.skills.adoption import adopt
from amem.skills.compose.claims import Findings, Grounds
from amem.skills.compose.extractive import most_cited, write_skill
from amem.skills.compose.plan import make_plan
from amem.skills.compose.sources import load_sources
from amem.skills.pairing import standing_named
from amem.skills.passages import locate_passage, recorded_passage
from amem.skills.provenance import SourceNote, any_withheld, linked_note
from amem.skills.standing import match_standing
from amem.skills.upkeep import TURN
from amem.skills.vault_files import text_if_present
from amem.skills.version import SKILL_FILE
from amem.vault.index import Entry
from amem.vault.vault import Vault
from amem.vault.withheld import is_withheld
from vault_schema.markdown import parse_blocks
from vault_schema.note import is_private
from vault_schema.skill import Cited, SkillDocument, SkillStep, parse_skill, without_citations
from vault_schema.stamp import read_stamp
from vault_schema.text import squeeze

NoteStatus = Literal["ok", "moved", "changed", "gone", "private"]
UrlStatus = Literal["alive", "dead", "unknown"]
_URL_SECONDS = 10
_SHORT_SENTENCE_TERMS = 3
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
    # `changed`: what is left of its sources still backs it, but a cited passage has changed or gone.
    status: Literal["ok", "changed", "unsupported", "gone", "uncited"]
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


def find_skill(vault: Vault, reference: str) -> bool:
    return _locate(vault, reference) is not None


def audit_skill(vault: Vault, reference: str, *, check_urls: bool = False) -> Audit:
    """A name means the installed skill or, if there is none, the draft. Nothing in the vault is changed."""
    if (located := _locate(vault, reference)) is None:
        raise NotFound(f"No skill or draft is called `{reference}`.", "`amem skills list` shows them.")
    path, recorded = located
    text = read_text(path)
    if is_private(text):
        raise AmemError(f"{path} is marked private.", "Take the marker out to have it checked.")
    document = parse_skill(redact(text))
    auditor = _Auditor(vault, document, recorded)
    steps = [auditor.step(step) for step in document.steps]
    sources = [auditor.source(source.target, source.url, check_urls) for source in document.sources]
    are_there = all(source.status in ("ok", "moved") and source.url_status != "dead" for source in sources)
    ok = bool(steps) and are_there and all(step.status == "ok" for step in steps)
    return Audit(document.name, str(path), ok, steps, sources)


def _locate(vault: Vault, reference: str) -> tuple[Path, list[SourceNote]] | None:
    try:
        given = Path(reference).expanduser()
        file = (given / SKILL_FILE if given.is_dir() else given).resolve()
    except (OSError, ValueError, RuntimeError):
        return None
    if not (standing := match_standing(vault, reference)):
        with vault.home.turn(TURN):
            adopt(vault)
        standing = standing_named(vault, reference)
    if standing:
        places = [(install.path, install.sources) for install in standing.installs]
        places += [(draft.path, standing.job.sources) for draft in standing.drafts]
        named = (place for place in places if place[0].resolve() in (file, (vault.root / reference).resolve()))
        return next(named, next(iter(places), None))
    stamp = read_stamp(text_if_present(file) or "")
    return (file, []) if stamp and stamp.kind in ("skill", "draft") else None


class _Auditor:
    def __init__(self, vault: Vault, document: SkillDocument, recorded: list[SourceNote]) -> None:
        self._vault = vault
        self._document = document
        self._recorded = recorded
        targets = {cited.target for step in document.steps for cited in step.citations}
        targets |= {source.target for source in document.sources}
        self._entries = {target: linked_note(vault, target, recorded) for target in targets}
        notes = load_sources(vault, filter(None, self._entries.values()))
        self._notes = {note.path: note for note in notes}
        # A sentence that amem would write again today needs no other proof, and that covers its own remarks.
        today = write_skill(make_plan(notes, most_cited(document, notes)), None, None, []).text if notes else ""
        self._todays_text = squeeze(parse_skill(today).body)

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
        if not any(citation.path in self._notes for citation in citations):
            return StepAudit(step.number, title, "gone" if citations else "uncited", citations, [])
        is_intact = all(citation.status in ("ok", "moved") for citation in citations)
        is_known = all(recorded_passage(self._record(cited.target), cited) for cited in step.citations)
        paths = {citation.path for citation in citations}
        reasons = self._code_failures(step, paths) + (
            [] if is_intact and is_known else self._prose_failures(step, paths)
        )
        if reasons:
            return StepAudit(step.number, title, "unsupported", citations, [] if has_private else reasons)
        return StepAudit(step.number, title, "ok" if is_intact else "changed", citations, [])

    def _citation(self, cited: Cited) -> CitationAudit:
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

    def _code_failures(self, step: SkillStep, paths: set[str]) -> list[str]:
        findings = Findings()
        grounds = Grounds([note for path, note in self._notes.items() if path in paths])
        grounds.check(replace(self._document, instructions=step.text, sources=[]), findings)
        return findings.failures

    def _prose_failures(self, step: SkillStep, paths: set[str]) -> list[str]:
        evidence = [note.text for path, note in self._notes.items() if path in paths]
        failures = []
        for sentence in sentences(parse_blocks(without_citations(step.text))):
            is_remark = sentence.text in self._todays_text or "references/" in sentence.text
            if is_remark or len(terms(sentence.text)) < _SHORT_SENTENCE_TERMS:
                continue
            if fault := check_claim(sentence.text.replace("`", ""), evidence):
                failures.append(f"“{sentence.text[:100]}”: {fault}")
        return failures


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
    "ok": "still holds",
    "changed": "still backed, but a source has changed",
    "unsupported": "its sources no longer say so",
    "gone": "its sources are gone",
    "uncited": "names no source",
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
    holding = sum(step.status == "ok" for step in audit.steps)
    lines.append(f"{holding} of {len(audit.steps)} steps hold as written.")
    return "\n".join(lines)
