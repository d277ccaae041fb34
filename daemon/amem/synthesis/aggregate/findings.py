"""A finding of an aggregation, and the claim that it becomes in findings.md."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from amem.evidence.verify import check_quote, has_code
from amem.synthesis.reading.relations import Disagreement
from amem.synthesis.reading.sources import confirm_each_other
from amem.synthesis.reading.statements import Statement
from amem.text import wording
from amem.text.escaping import inline
from vault_schema.fences import safe_label
from vault_schema.pack import PackClaim, PackQuote
from vault_schema.pour import OMISSION

OTHER = "Other findings"
CODE_BELOW = " (code below)"
_COPIES = "The sources are copies of one text."
_DERIVED = "The sources draw on one text."
IN_BRIEF = "In the brief."
LOWERED = "The writer lowered the confidence."
LEVELS = ("high", "medium", "low")
LEGEND = (
    "Confidence says how widely a claim is attested: high by two independent sources or more; medium by one, even an"
    " official one, or by several that repeat it; low if it is hedged, outdated, disputed or weakly sourced."
)
_FIXED_NOTES = frozenset({_COPIES, _DERIVED, IN_BRIEF, LOWERED})
_OWN_NOTE = re.compile(r"From |Superseded by S|May supersede S|(?:S\d+ c|C)ontradicts S|Also in the pack ")


@dataclass(eq=False)
class PackFinding:
    evidence: list[Statement]
    subtopic: str = ""
    own_words: str = ""  # of a model or an agent; empty for a claim in its source's words
    disputed: bool = False  # its writer says that its sources disagree
    doubted: bool = False
    in_brief: bool = False
    ceiling: str = "high"  # of its confidence
    remarks: list[str] = field(default_factory=list)  # Markdown that a person added

    @property
    def text(self) -> str:
        return self.own_words or extract(self.evidence)

    @property
    def is_firm(self) -> bool:
        return not self.doubted and not all(wording.HEDGE.search(one.text) for one in self.evidence)

    def shares_evidence(self, other: "PackFinding") -> bool:
        return any(mine.overlaps(theirs) for mine in self.evidence for theirs in other.evidence)


def extract(evidence: Sequence[Statement]) -> str:
    """What the first source says. The others only confirm it."""
    own = (one for one in evidence if one.source is evidence[0].source)
    return OMISSION.join(one.text.rstrip(":：") + CODE_BELOW if one.code else one.unlabelled for one in own)


def remarks_among(notes: Iterable[str]) -> list[str]:
    return [note for note in notes if note and note not in _FIXED_NOTES and not _OWN_NOTE.match(note)]


def written_claim(finding: PackFinding, conflicts: Iterable[Disagreement], overlaps: Iterable[str]) -> PackClaim:
    sources = list(dict.fromkeys(one.source for one in finding.evidence))
    clashes = [note for conflict in conflicts if (note := _clash(finding, conflict))]
    independent = confirm_each_other(sources)
    if clashes or finding.disputed:
        status = "contradicted"
        confidence = "medium" if clashes and all(note.startswith("May supersede") for note in clashes) else "low"
    elif finding.is_firm:
        status, confidence = "supported", "high" if independent else "medium"
    else:
        status, confidence = "uncertain", "low"
    notes = list(dict.fromkeys(clashes))
    if len(sources) == 1 and not finding.own_words:
        notes.append(_context(finding.evidence[0]))
    elif len(sources) > 1 and not independent:
        notes.append(_COPIES if len({source.origin for source in sources}) == 1 else _DERIVED)
    if LEVELS.index(finding.ceiling) > LEVELS.index(confidence):
        confidence = finding.ceiling
        notes.append(LOWERED)
    notes += [IN_BRIEF] if finding.in_brief else []
    notes += [f"Also in the pack {inline(name)}." for name in overlaps]
    evidence = tuple(dict.fromkeys(map(_evidence, finding.evidence)))
    notes = [note.replace(" · ", " - ") for note in notes] + finding.remarks
    return PackClaim(inline(finding.text), inline(finding.subtopic), status, confidence, evidence, tuple(notes))


def _context(statement: Statement) -> str:
    source = statement.source
    heading = statement.passage.heading if statement.passage.heading not in ("", source.title) else ""
    return inline(
        f"From “{source.title}”"
        + (f", under “{heading}”" if heading else "")
        + (f", {source.date_label}." if source.date and source.date not in source.title else ".")
    )


def _clash(finding: PackFinding, conflict: Disagreement) -> str | None:
    earlier, later = (
        any(side.overlaps(one) for one in finding.evidence) for side in (conflict.earlier, conflict.later)
    )
    if not earlier and not later:
        return None
    if earlier and later:
        return inline(f"{conflict.later.source.key} contradicts {conflict.earlier.source.key}. {conflict.description}.")
    other = conflict.later if earlier else conflict.earlier
    verb = "Contradicts" if not conflict.supersedes else "Superseded by" if earlier else "May supersede"
    when = f" ({other.source.date})" if other.source.date else ""
    return inline(f"{verb} {other.source.key}{when}: “{other.text}” {conflict.description}.")


def _evidence(statement: Statement) -> PackQuote:
    document, place, code = statement.source.document, statement.citation, statement.code
    exact = statement.is_exact and check_quote(document, statement.passage.text, place) is None
    shown = code.text.strip("\n") if code and has_code(document, code.text) else ""
    return PackQuote(
        text=statement.passage.text if exact else inline(statement.text),
        exact=exact,
        source=statement.source.key,
        path=place.path,
        first_line=place.first_line,
        last_line=place.last_line,
        code=shown,
        language=safe_label(code.language) if code else "",
    )
