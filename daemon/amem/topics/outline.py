"""`outline`: write, append or revise a round of focus areas, around whatever the user has done to the file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from amem.errors import AmemError
from amem.evidence.claims import Unverified
from amem.model import ModelError
from amem.tasks.configured_model import ConfiguredModel, configured_model
from amem.tasks.task import TEXT_SCHEMA, TaskKind, list_schema, object_schema
from amem.text.escaping import inline
from amem.text.secrets import has_secret, redact
from amem.topics.brief import PROFILE_USES
from amem.topics.claims import question_fault
from amem.topics.folder import CLOSED, Topic, require_valid
from amem.topics.knobs import Knob, resolve_knob
from amem.topics.sync import withdraw_private_quotes
from amem.vault.vault import Vault
from vault_schema.properties import split_document
from vault_schema.topic import STATES, question_key
from vault_schema.topic_outline import (
    FocusArea,
    change_round,
    parse_focus_area,
    parse_outline,
    proposed_comment,
    question_digest,
    render_item,
    set_proposed,
)

OUTLINE_TASK = TaskKind(
    "topic_outline",
    "Plan one round of research on the brief. Give at most `room` focus areas, and fewer for a narrow subject: each one"
    " question that stands on its own, on one line of at most 300 characters with no URL, and with the `profiles` that"
    " suit it. Cover the brief's own questions first, keep to its scope, and repeat nothing in `already_asked`.",
    object_schema(focus_areas=list_schema(object_schema(question=TEXT_SCHEMA, profiles=list_schema(TEXT_SCHEMA)))),
)
_INTRODUCTION = (
    "Each item is researched once for each profile that it names. Add, reword or delete items as you like;"
    " amem ticks those that have all their findings."
)


@dataclass(frozen=True)
class Proposal:
    question: str
    profiles: list[str]


@dataclass(frozen=True)
class Outlined:
    slug: str
    path: Path
    status: str
    outcome: Literal["wrote", "appended", "revised"]
    round: int
    focus_areas: list[Proposal]  # the whole round as it now stands
    dropped: list[str]  # earlier proposals that the user had not touched
    reopened_from: str | None
    warnings: list[str]
    next_step: str


class Round:
    """The round that `outline` would write now."""

    def __init__(self, topic: Topic, breadth: int) -> None:
        self.topic = topic
        self.text = topic.outline_text()
        self.outline = outline = parse_outline(self.text)
        self.findings = [found for found in topic.findings() if not found.faults]
        highest = max(outline.rounds, default=0)
        conducted = {found.document.number("round") or 0 for found in self.findings}
        self.number = highest if highest and highest not in conducted else max([highest, *conducted]) + 1
        own = [area for area in outline.areas if area.round == self.number]
        self.replaceable = [area for area in own if area.signature in outline.proposed and not area.annotated]
        self.kept = len(own) - len(self.replaceable)
        self.room = max(breadth - self.kept, 0)
        self.asked = [area.question for area in outline.areas if area not in self.replaceable]
        present = {question_digest(area.question) for area in outline.areas}
        self.dismissed = {signature.partition(":")[0] for signature in outline.proposed} - present

    def is_new(self, question: str) -> bool:
        return question_key(question) not in map(question_key, self.asked)

    def is_wanted(self, question: str) -> bool:
        return self.is_new(question) and question_digest(question) not in self.dismissed

    def open_threads(self) -> list[FocusArea]:
        """Each finding's first follow-up, then each one's second. Each keeps the profile of its finding."""
        raised = [
            (position, FocusArea(question, (found.profile,)))
            for found in self.findings
            if not found.withheld and found.profile in self.topic.brief.profiles
            for position, question in enumerate(found.document.texts("follow_ups"))
            if self.is_wanted(question) and not question_fault(question)
        ]
        return [area for _, area in sorted(raised, key=lambda pair: pair[0])]

    def material(self) -> dict[str, Any]:
        """What a model or an agent plans from."""
        brief = self.topic.brief
        return {
            "brief": {name: redact(text)[:1500] for name, text in brief.sections.items() if text},
            "profiles": {name: PROFILE_USES[name] for name in brief.profiles if name in PROFILE_USES},
            "room": self.room,
            "already_asked": [redact(question) for question in self.asked],
            "open_threads": [area.question for area in self.open_threads() if area.profiles != ("vault",)][:12],
        }

    def faults(self, proposals: Sequence[Proposal]) -> list[str]:
        allowed = self.topic.brief.profiles
        faults = []
        if len(proposals) > self.room:
            faults.append(f"there are {len(proposals)} focus areas, and room for {self.room}")
        for number, proposal in enumerate(proposals, 1):
            if fault := question_fault(proposal.question):
                faults.append(f"focus area {number} {fault}")
            elif (
                not proposal.profiles
                or not set(proposal.profiles) <= set(allowed)
                or parse_focus_area(proposal.question).profiles
            ):
                faults.append(f"focus area {number} must take its `profiles` from {', '.join(allowed)}")
        return faults


def outline(
    vault: Vault,
    slug: str,
    *,
    breadth: Knob = None,
    questions: Sequence[str] = (),
    proposals: Sequence[Proposal] | None = None,
) -> Outlined:
    """`questions` are the user's own, and come first. `proposals` are an agent's, in place of amem's or the model's."""
    topic = Topic(vault, slug)
    status = topic.require("outline", *STATES)
    warnings: list[str] = []
    ceiling = resolve_knob(vault, "breadth", breadth, warnings)
    warnings += map(str, withdraw_private_quotes(vault).problems)
    pending = Round(topic, ceiling)
    own = [area for text in questions if (area := parse_focus_area(text)).question and pending.is_new(area.question)]
    if any(has_secret(area.question) for area in own):
        raise AmemError("A question holds a secret, and its words go to search services.", "Take it out.")
    if proposals is None:
        offered = _candidates(pending, configured_model(vault), warnings, has_own=bool(own))
    elif faults := pending.faults(proposals):
        raise Unverified(faults)
    else:
        offered = [FocusArea(proposal.question.strip(), tuple(proposal.profiles)) for proposal in proposals]
        unwanted = [area.question for area in offered if not pending.is_wanted(area.question)]
        warnings += (f"left out, since the outline has it or its owner took it out: {text}" for text in unwanted)
    wanted: dict[str, FocusArea] = {}
    for area in [*own, *(area for area in offered if pending.is_wanted(area.question))]:
        wanted.setdefault(
            question_key(area.question), replace(area, profiles=area.profiles or tuple(topic.brief.profiles))
        )
    chosen, over = list(wanted.values())[: pending.room], list(wanted.values())[pending.room :]
    if pending.kept > ceiling:
        warnings.append(
            f"Round {pending.number} has {pending.kept} items of yours, over the breadth of {ceiling}; all are kept"
        )
    if over:
        warnings.append(
            f"over the breadth of {ceiling}, and left for a later round: {'; '.join(area.question for area in over)}"
        )
    text, dropped = _revised(pending, chosen, {question_key(area.question) for area in own})
    landing = "outlined" if status == "briefed" else "researching" if status in CLOSED else status
    with vault.home.lock():
        topic.replace("outline.md", pending.text, text)
        topic.update_manifest(status=landing)
    areas = [area for area in parse_outline(text).areas if area.round == pending.number]
    step = f"run `amem topic conduct {topic.slug}`"
    if status in CLOSED:
        step += f", then `amem topic synthesise {topic.slug}`"
    return Outlined(
        topic.slug,
        topic.root / "outline.md",
        landing,
        "revised" if pending.number in pending.outline.rounds else "appended" if pending.number > 1 else "wrote",
        pending.number,
        [Proposal(redact(area.question), list(area.profiles or ["web"])) for area in areas],
        dropped,
        status if status in CLOSED else None,
        warnings,
        step if areas else f"add questions to the round, by hand or with --question, then {step}",
    )


def _candidates(
    pending: Round, model: ConfiguredModel | None, warnings: list[str], *, has_own: bool
) -> list[FocusArea]:
    brief = pending.topic.brief
    if model and pending.room:
        try:
            return _from_model(pending, model)
        except ModelError as error:
            warnings.append(f"the model's outline was not used: {error}")
    questions = [area for area in brief.questions if pending.is_wanted(area.question)]
    if any(has_secret(area.question) for area in questions):
        warnings.append("a question in the brief holds a secret, and was left out")
    if questions or has_own:
        return [area for area in questions if not has_secret(area.question)]
    if not pending.asked and not brief.questions and not has_secret(brief.subject):
        return [FocusArea(brief.subject)]
    return [] if pending.kept and not pending.replaceable else pending.open_threads()[: pending.room]


def _from_model(pending: Round, model: ConfiguredModel) -> list[FocusArea]:
    def read(reply: Any) -> list[Proposal]:
        return [Proposal(item["question"].strip(), item["profiles"]) for item in reply["focus_areas"]]

    def check(reply: Any) -> list[str]:
        return pending.faults(read(reply)) if reply["focus_areas"] or pending.asked else ["it has no focus area"]

    files = (*pending.topic.question_files, *(found.path for found in pending.findings if not found.withheld))
    reply = model.ask(OUTLINE_TASK, pending.material(), map(str, files), check)
    return [FocusArea(proposal.question, tuple(proposal.profiles)) for proposal in read(reply)]


def _revised(pending: Round, chosen: list[FocusArea], users_own: set[str]) -> tuple[str, list[str]]:
    """The outline's new text, and the questions that it no longer has."""
    topic = pending.topic
    # Spell each question as it will be read back, so that amem recognises its own lines later.
    chosen = [replace(area, question=parse_focus_area(inline(area.question)).question) for area in chosen]
    signatures = {area.signature for area in chosen}
    drop = [area for area in pending.replaceable if area.signature not in signatures]
    present = {area.signature for area in pending.replaceable}
    add = [render_item(inline(area.question), area.profiles) for area in chosen if area.signature not in present]
    proposed = (pending.outline.proposed - present) | {
        area.signature for area in chosen if question_key(area.question) not in users_own
    }
    text = pending.text
    if not split_document(text.lstrip("\n")).block:
        sections = {"Focus Areas": f"{_INTRODUCTION}\n\n{proposed_comment(())}"}
        head = topic.render("outline", "outline", f"Outline: {inline(redact(topic.brief.subject))}", {}, sections)
        require_valid(head, "outline", topic.root / "outline.md")
        # A file that the user began by hand goes on below the heading, and its lines move with it.
        drop = [replace(area, line=area.line + head.count("\n") + 1) for area in drop]
        text = f"{head}\n{text}" if text.strip() else head
    text = set_proposed(change_round(text, pending.number, drop, add), proposed)
    if text != pending.text and not split_document(text).error:
        text = topic.touched(text)
    kept_questions = {question_key(area.question) for area in chosen}
    return text, [area.question for area in drop if question_key(area.question) not in kept_questions]
