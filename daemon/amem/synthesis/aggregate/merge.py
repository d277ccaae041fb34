"""A new run's findings, joined with those of the pack that is already there."""

from collections.abc import Collection, Sequence
from pathlib import Path

from amem.errors import AmemError, NotFound
from amem.evidence.claims import Backing, Claim, find_backing, verify_claim
from amem.home.files import read_text
from amem.synthesis.aggregate.findings import (
    CODE_BELOW,
    IN_BRIEF,
    LEVELS,
    LOWERED,
    OTHER,
    PackFinding,
    extract,
    remarks_among,
)
from amem.synthesis.aggregate.scope import Scope
from amem.synthesis.reading.statements import Statement, as_statement
from amem.synthesis.written import text_fault
from amem.text.copies import common_share
from amem.text.words import terms
from amem.vault.generated import new_version_path
from vault_schema.note import is_private
from vault_schema.pack import (
    FINDINGS,
    SOURCES,
    Findings,
    PackClaim,
    PackQuote,
    SourceRow,
    Withdrawn,
    parse_findings,
    parse_sources,
    spellings,
)
from vault_schema.pour import OMISSION

_ALIKE = 0.5


def read_pack(pack: Path) -> tuple[Findings, list[SourceRow]]:
    """What is there, or nothing. A source that only the findings name, as after a crash, still keeps its id."""
    text = _text(pack / FINDINGS)
    if is_private(text):
        raise AmemError(f"{pack / FINDINGS} is private, so amem cannot merge into it.", "Choose another folder.")
    findings = parse_findings(text)
    listed = parse_sources(_text(new_version_path(pack / SOURCES)) or _text(pack / SOURCES))
    cited = [SourceRow(item.source, item.path) for claim in findings.claims for item in claim.evidence]
    cited += [SourceRow(*source) for claim in findings.withdrawn for source in claim.sources]
    rows: dict[str, SourceRow] = {}
    for row in (*listed, *cited):
        if all(row.path != other.path for other in rows.values()):
            rows.setdefault(row.id, row)
    return findings, sorted(rows.values(), key=lambda row: int(row.id[1:]))


def _text(file: Path) -> str:
    try:
        return read_text(file)
    except NotFound:
        return ""


def merge(
    old: Findings, new: list[PackFinding], scope: Scope, reread: Collection[str]
) -> tuple[list[PackFinding], list[Withdrawn]]:
    """Old claims keep their sources, unless their writer puts them again from the `reread` ones alone, which corrects
    them. One that no source bears out any more is withdrawn; a private one is erased."""
    merged = list(new)
    withdrawn = [claim for claim in old.withdrawn if scope.withheld.isdisjoint(source for source, _ in claim.sources)]
    for claim in old.claims:
        kept = _as_it_stands(claim, scope)
        if kept and any(finding.own_words for finding in new):
            kept.in_brief = False  # a new writer chooses anew
        twin = next((finding for finding in new if kept and _is_twin(finding, kept)), None)
        if kept and twin:
            if not (kept.own_words and all(one.source.key in reread for one in twin.evidence)):
                twin.evidence += [one for one in kept.evidence if not twin.shares_evidence(PackFinding([one]))]
            twin.remarks += kept.remarks
            if kept.own_words and not twin.own_words:
                twin.own_words, twin.subtopic, twin.doubted = kept.own_words, kept.subtopic, kept.doubted
                twin.in_brief, twin.ceiling = kept.in_brief, kept.ceiling
        elif kept:
            merged.append(kept)
        elif claim.evidence and scope.withheld.isdisjoint(claim.sources):
            withdrawn.append(Withdrawn(claim.text, tuple({item.source: item.path for item in claim.evidence}.items())))
    current = {finding.text for finding in merged}
    return merged, [claim for claim in dict.fromkeys(withdrawn) if current.isdisjoint(spellings(claim.text))]


def _is_twin(new: PackFinding, old: PackFinding) -> bool:
    if new.own_words and old.own_words:
        same_evidence = all(any(one.overlaps(other) for other in new.evidence) for one in old.evidence)
        is_reworded = new.shares_evidence(old) and common_share(*(set(terms(one.text)) for one in (new, old))) > _ALIKE
        return new.disputed == old.disputed and (new.text == old.text or same_evidence or is_reworded)
    # A bare quote adds nothing to a dispute that has it.
    return (new.disputed == old.disputed or not old.own_words) and new.shares_evidence(old)


def _as_it_stands(claim: PackClaim, scope: Scope) -> PackFinding | None:
    found = {item: _found_again(item, scope) for item in claim.evidence}
    evidence = list(dict.fromkeys(filter(None, found.values())))
    if not evidence or any(item.code and one is None for item, one in found.items() if len(claim.sources) == 1):
        return None
    text = spellings(claim.text)[-1]
    extractive = extract(evidence) in spellings(claim.text) or OMISSION in text or text.endswith(CODE_BELOW)
    complete = len(evidence) == len(claim.evidence)
    keeps_words = (
        not extractive and (complete or scope.withheld.isdisjoint(claim.sources)) and _is_backed(text, evidence)
    )
    by_amem = any(note.startswith(("Superseded by", "May supersede", "Contradicts S")) for note in claim.notes)
    return PackFinding(
        evidence,
        spellings(claim.subtopic)[-1] or OTHER,
        own_words=text if keeps_words else "",
        disputed=keeps_words and claim.status == "contradicted" and complete and len(evidence) > 1 and not by_amem,
        doubted=keeps_words and claim.status == "uncertain",
        in_brief=keeps_words and IN_BRIEF in claim.notes,
        ceiling=claim.confidence if LOWERED in claim.notes and claim.confidence in LEVELS else "high",
        remarks=remarks_among(claim.notes),
    )


def _is_backed(text: str, evidence: Sequence[Statement]) -> bool:
    quotes = [(one.source, one.passage.text) for one in evidence]
    lines = [one.passage.first_line for one in evidence]
    return not text_fault(text) and isinstance(verify_claim(text, quotes, lines), Claim)


def _found_again(item: PackQuote, scope: Scope) -> Statement | None:
    """Looks in the quote's own source. If that file is gone it may have been renamed, so looks in all the others."""
    own = [source for source in scope.sources if source.key == item.source]
    for source in own or scope.sources:
        for text in spellings(item.text):
            found = find_backing(source, text, item.first_line)
            if isinstance(found, Backing) and (not item.code or source.document.locate(item.code)):
                statement = as_statement(found)
                if item.code and statement.code is None:
                    statement.code = next((one for one in source.document.blocks if item.code in one.text), None)
                return statement
    return None
