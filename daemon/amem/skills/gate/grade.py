"""A skill's grade. The score says how far the text has been checked, not how good it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from amem.skills.gate.checks import dropped_warnings, form_faults, shared_actions, unbacked
from amem.skills.gate.faults import MAX_SKILL_CHARS, hard_faults
from amem.skills.gate.hazards import hazards, prose_hazards
from amem.skills.gate.sources import CleanNote
from amem.skills.results import Grade, Writing
from amem.text.secrets import redact
from vault_schema.markdown import parse_blocks
from vault_schema.skill import parse_skill

REFUSED, UNBACKED, FAILED_REVIEW, VERIFIED, REVIEWED = 0.0, 0.4, 0.5, 0.8, 1.0
TRIGGER_FAULT = "The description"
_UNKNOWN = 0.5
_MOST_LISTED = 6


@dataclass(frozen=True)
class Authorship:
    """What is known of how a text came about."""

    is_outline: bool = False
    is_edited: bool = False
    yours: tuple[str, ...] = ()  # the owner's lines
    review: tuple[str, ...] | None = None  # the faults that a review found; None if there was none
    is_behind: bool = False  # its notes have changed since it was written
    doubts: tuple[str, ...] = ()  # its reviewer's


def grade_skill(
    text: str, references: Mapping[str, str], notes: Sequence[CleanNote], authorship: Authorship, threshold: float
) -> Grade:
    """What the owner has edited passes whatever its sources and its review say, unless it has a hard fault."""
    review, is_edited = authorship.review, authorship.is_edited
    document = parse_skill(text[:MAX_SKILL_CHARS])
    everything = "\n".join([document.instructions, *references.values()])
    if len(text) > MAX_SKILL_CHARS:
        faults, form, failures = [f"SKILL.md is longer than {MAX_SKILL_CHARS:,} characters"], [], []
    else:
        faults, form = hard_faults(text, document, references), form_faults(document, references, notes)
        failures = unbacked(document, references, notes, authorship.yours, prose=not authorship.is_outline)
    if is_edited:
        form = [fault for fault in form if "has no `Source:" not in fault]
    actions = shared_actions(notes)
    lost = [action for action in actions if not all(word in everything for word in action.split())]
    advice = [*authorship.doubts, *dropped_warnings(document, everything, notes)]
    advice += (f"most of the notes run `{action}`, and the skill does not" for action in lost)

    is_reviewed = review == () and not authorship.is_behind
    if faults:
        score = REFUSED
    elif is_edited:
        score = VERIFIED
    elif form or failures:
        score = UNBACKED
    else:
        score = FAILED_REVIEW if review else REVIEWED if is_reviewed else VERIFIED
    parts = {
        "structure": float(not form),
        "grounding": float(not failures),
        "completeness": round(1 - len(lost) / max(1, len(actions)), 2),
        "triggering": _UNKNOWN if review is None else float(not any(f.startswith(TRIGGER_FAULT) for f in review)),
    }
    reasons = [
        redact(reason)
        for label, found in (("Refused", faults), ("Form", form), ("Not in the notes", failures))
        for reason in _listed(label, found)
    ]
    if score == VERIFIED < threshold and not is_edited:
        reasons.append("Review: `skills.threshold` asks for one, and this text has not had it.")
    writing: Writing = "outline" if authorship.is_outline else "reviewed" if is_reviewed else "written"
    risks = ((hazards if block.kind == "code" else prose_hazards)(block.text) for block in parse_blocks(everything))
    return Grade(
        score,
        passes=not faults and (is_edited or (score > UNBACKED and score >= threshold)),
        parts=parts,
        reasons=[*reasons, *_listed("Review", review or ()), *map(redact, _listed("Advice", advice))],
        checked=_checked(authorship, is_verified=not (faults or form or failures)),
        writing=writing,
        hazards=list(dict.fromkeys(hazard for found in risks for hazard in found)),
    )


def _checked(authorship: Authorship, *, is_verified: bool) -> str:
    commands = "commands verified" if is_verified else "did not pass verification"
    if authorship.review:
        review = "failed its review"
    elif authorship.is_behind:
        review = "written before its notes changed"
    else:
        review = "not reviewed" if authorship.review is None else "reviewed"
    checked = f"{'outline, ' if authorship.is_outline else ''}{commands}, {review}"
    return f"{checked}; your edits are unchecked" if authorship.is_edited else checked


def _listed(label: str, found: Sequence[str]) -> list[str]:
    more = [f"and {len(found) - _MOST_LISTED} more"] if len(found) > _MOST_LISTED else []
    return [f"{label}: {reason.rstrip('.')}." for reason in (*found[:_MOST_LISTED], *more)]
