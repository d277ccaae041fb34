"""A skill's grade, from its text and its notes alone: whoever wrote or edited it, the same rules apply."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from amem.evidence.secrets import redact
from amem.evidence.words import terms
from amem.skills.compose.claims import Findings, Grounds
from amem.skills.compose.coverage import lost_commands, missing_steps, share_kept, stray_steps
from amem.skills.compose.describe import user_requests
from amem.skills.compose.extractive import most_cited
from amem.skills.compose.faults import MAX_SKILL_CHARS, hard_faults
from amem.skills.compose.hazards import hazards
from amem.skills.compose.plan import Plan, make_plan
from amem.skills.compose.sources import find_note, load_sources
from amem.skills.compose.stages import note_title
from amem.skills.gate.rubric import rubric_grade
from amem.skills.gate.triggering import UNRELATED_REQUESTS, Chooser
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.markdown import parse_blocks
from vault_schema.skill import MAX_BODY_LINES, SkillDocument, parse_skill, without_citations

_MOST_LISTED = 6
_MOST_OWN_TITLES = 4
_ENOUGH_KEPT = 0.6
_Part = tuple[float, list[str]]


@dataclass(frozen=True, slots=True)
class Grade:
    score: float
    structure: float
    grounding: float
    completeness: float
    triggering: float
    rubric: float | None
    reasons: list[str]  # the faults, then what cost points
    faults: list[str]  # no threshold lets these through

    def passes(self, threshold: float) -> bool:
        return not self.faults and self.score >= threshold


def grade_skill(
    vault: Vault,
    text: str,
    entries: Iterable[Entry],
    references: Mapping[str, str] | None = None,
    rivals: Mapping[str, str] | None = None,
    *,
    with_model: bool = False,
) -> Grade:
    """`rivals` are the other installed skills' descriptions, by name.

    The score is halfway between the mean of the parts and the worst of them, so one failed part fails the skill.
    """
    if len(text) > MAX_SKILL_CHARS:
        fault = f"SKILL.md is longer than {MAX_SKILL_CHARS:,} characters"
        return Grade(0.0, 0.0, 0.0, 0.0, 0.0, None, [f"Refused: {fault}."], [fault])
    references = references or {}
    document = parse_skill(text)
    notes = load_sources(vault, entries)
    plan = make_plan(notes, most_cited(document, notes))
    faults = [redact(fault) for fault in hard_faults(text, document, references)]
    parts = {
        "Structure": _structure(document, plan, references),
        "Grounding": _grounding(document, plan, references),
        "Completeness": _completeness(document, plan, references),
        "Triggering": _triggering(document, plan, rivals or {}, user_requests(vault, plan.notes)),
    }
    structure, grounding, completeness, triggering = marks = [round(mark, 2) for mark, _ in parts.values()]
    reasons = [f"Refused: {fault}." for fault in faults]
    for part, (_, found) in parts.items():
        reasons += (redact(f"{part}: {reason}.") for reason in found[:_MOST_LISTED])
        reasons += [f"{part}: and {len(found) - _MOST_LISTED} more."] * (len(found) > _MOST_LISTED)
    rubric, opinions = rubric_grade(vault, text) if with_model and not faults else (None, [])
    score = _combined(marks) if rubric is None else min(_combined(marks), _combined([*marks, rubric]))
    rubric = None if rubric is None else round(rubric, 2)
    return Grade(
        0.0 if faults else score, structure, grounding, completeness, triggering, rubric, reasons + opinions, faults
    )


def _combined(marks: list[float]) -> float:
    return round((sum(marks) / len(marks) + min(marks)) / 2, 2)


def _structure(document: SkillDocument, plan: Plan, references: Mapping[str, str]) -> _Part:
    steps = document.steps
    listed = {note.path for source in document.sources if (note := find_note(plan.notes, source.target))}
    unlisted = [note.path for note in plan.notes if note.path not in listed]
    uncited = [str(step.number) for step in steps if not any(find_note(plan.notes, c.target) for c in step.citations)]
    absent = sorted(set(re.findall(r"\]\((references/[^()\s]+)\)", document.body)) - set(references))
    risky = any(hazards(block.text) for block in parse_blocks(document.instructions) if block.kind == "code")
    costs = [
        (1.0, not steps, "there are no numbered steps"),
        (0.6, not document.sources, "there is no `## Sources` footer that links to the notes"),
        (0.6, bool(document.sources and not listed), "the notes that the footer links to have gone or moved"),
        (0.1, bool(listed and unlisted), f"the footer does not link to {', '.join(unlisted[:3])}"),
        (0.5 * len(uncited) / max(1, len(steps)), bool(uncited), f"step {', '.join(uncited)} names no source note"),
        (0.1, [step.number for step in steps] != list(range(1, len(steps) + 1)), "the step numbers have gaps"),
        (0.1, not document.title, "there is no title"),
        (0.6, bool(absent), f"it links to {', '.join(absent)}, which is missing"),
        (0.6, document.body.count("\n") > MAX_BODY_LINES, f"the body is over {MAX_BODY_LINES} lines; use references/"),
        (0.3, risky and "warning" not in document.body.lower(), "a destructive command has no warning"),
    ]
    return max(0.0, 1 - sum(cost for cost, found, _ in costs if found)), [why for _, found, why in costs if found]


def _grounding(document: SkillDocument, plan: Plan, references: Mapping[str, str]) -> _Part:
    grounds, findings = Grounds(plan.notes), Findings()
    grounds.check(document, findings)
    for path, content in references.items():
        grounds.check(parse_skill(content, is_reference=True), findings, path)
    mark = 0.4 * (1 - len(findings.failures) / findings.checked) if findings.failures else 1.0
    known = set(terms(" ".join(f"{note.title} {note.text}" for note in plan.notes)))
    strange = []
    for step in document.steps:
        own = set(terms(without_citations(step.text.partition(" ")[2])))
        if len(own) >= 4 and len(own & known) < 0.3 * len(own):
            strange.append(f"step {step.number} says what none of the notes says")
    return mark * (1 - len(strange) / max(1, len(document.steps))), findings.failures + strange


def _completeness(document: SkillDocument, plan: Plan, references: Mapping[str, str]) -> _Part:
    """A step that several notes share counts twice."""
    if not plan.steps:
        return 0.0, ["the notes hold no steps"]
    # A reference file counts for the step that links to it, not as a copy of steps that were cut.
    linked = [content for path, content in references.items() if any(path in step.text for step in document.steps)]
    missing = missing_steps(plan, "\n\n".join([document.instructions, *linked]))
    kept = 1 - sum(min(support, 2) for _, support in missing) / sum(min(step.support, 2) for step in plan.steps)
    # The plan is the composer's own, so the notes' commands are also counted without it.
    everything = "\n".join([document.instructions, *references.values()])
    lost = lost_commands(plan.notes, everything)
    reasons = [f"the step “{title}” is missing" for title, _ in missing]
    reasons += (f"most of the notes run `{action}`, and the skill does not" for action in lost)
    main = plan.readings[0].note
    pages = [document, *(parse_skill(content, is_reference=True) for content in references.values())]
    share = share_kept(main, pages, everything)
    reasons += [f"it keeps {share:.0%} of the steps of {main.path}"] * (share < _ENOUGH_KEPT)
    unity, doubts = _unity(document, plan)
    return min(kept**2, 0.7 ** len(lost), (share / _ENOUGH_KEPT) ** 2) * unity, reasons + doubts


def _unity(document: SkillDocument, plan: Plan) -> _Part:
    """Whether the steps are one procedure that the notes have in common."""
    stray = stray_steps(plan, document)
    reasons = [f"step {number} belongs to another note's procedure" for number in stray]
    is_alone = len(plan.readings) > 1 and not any(plan.stages[reading.note.path] for reading in plan.merged[1:])
    reasons += [f"no other note shares the procedure of {plan.readings[0].note.path}"] * is_alone
    return 0.65 ** len(stray) * (0.75 if is_alone else 1), reasons


def _triggering(document: SkillDocument, plan: Plan, rivals: Mapping[str, str], searches: list[str]) -> _Part:
    name = "\0"
    chooser = Chooser(
        {**{key: text for key, text in rivals.items() if key != document.name}, name: document.description}
    )
    titles = [note_title(reading.note) for reading in plan.readings[:_MOST_OWN_TITLES]]
    own = [request for request in dict.fromkeys([*titles, *searches]) if terms(request)]
    reasons = []
    for request in own:
        if (picked := chooser.pick(request)) != name:
            outcome = f"picks `{picked}` instead" if picked else "does not single out this description"
            reasons.append(f"the request “{request}” {outcome}")
    mark = 1 - len(reasons) / len(own) if own else 1.0
    subject = set(terms(" ".join(note.text for note in plan.notes)))
    unrelated = [request for request in UNRELATED_REQUESTS if len(subject.intersection(terms(request))) < 2]
    stolen = [request for request in unrelated if chooser.pick(request) == name]
    reasons += (f"the unrelated request “{request}” picks it" for request in stolen)
    mark *= max(0.0, 1 - 0.3 * len(stolen))
    if re.search(
        r"(?i)\b(?:any|every|all) (?:\w+ )?(?:task|request|question)s?\b|\banything\b|\balways use",
        document.description,
    ) and not any(re.search(r"(?i)\b(?:any|every|all|anything|always)\b", title) for title in titles):
        mark, reasons = mark * 0.4, [*reasons, "the description claims requests of every kind"]
    if not re.search(
        r"(?i)\bwhen|\buse (?:it |this )?(?:for|to|if)\b|时|時|用于|\b(?:quand|lorsqu|wenn|cuando|gdy)|때",
        document.description,
    ):
        mark, reasons = mark * 0.8, [*reasons, "the description does not say when to use the skill"]
    return mark, reasons
