"""Which of the notes' steps a text has, however it words them."""

from collections import Counter

from amem.evidence.words import terms, words
from amem.skills.compose.outline import Action
from amem.skills.compose.plan import Plan
from amem.skills.compose.snippets import INSTALLERS, command_key
from amem.skills.compose.sources import SourceNote, find_note
from amem.skills.find.commands import inline_commands, read_code
from amem.skills.find.programs import EVERYDAY, KNOWN
from amem.skills.find.steps import content_blocks, find_steps
from vault_schema.markdown import parse_blocks
from vault_schema.skill import SkillDocument, without_citations

_ENOUGH = 0.6
_FEWEST_COUNTED = 4
_TELLING = KNOWN - EVERYDAY - INSTALLERS


def missing_steps(plan: Plan, markdown: str) -> list[tuple[str, int]]:
    """(title, how many notes have it) for each step of the plan that the text lacks."""
    keys: set[str] = set()
    passages: list[set[str]] = []
    heading = ""
    flat = without_citations(markdown)
    for block in parse_blocks(without_citations(markdown)):
        commands = read_code(block).commands if block.kind == "code" else inline_commands(block.text)
        heading = block.text if block.kind == "heading" else heading
        if block.kind != "heading":
            keys.update(map(command_key, commands))
        passages.append(set(terms(block.text if block.kind == "code" else f"{heading} {block.text}")))

    def is_there(action: Action) -> bool:
        substitute = plan.substitutions.code
        if action.commands and (action.keys & keys or substitute(action.note.path, action.commands[-1].text) in flat):
            return True
        text = substitute(action.note.path, action.snippet.text if action.snippet else action.lead[0])
        wanted = set(terms(text))
        return any(len(wanted & passage) >= (0.9 if action.commands else _ENOUGH) * len(wanted) for passage in passages)

    return [
        (
            step.main.title or next(iter(sorted(step.main.keys)), "") or " ".join(step.main.actions[0].lead)[:60],
            step.support,
        )
        for step in plan.steps
        if not any(2 * sum(map(is_there, stage.actions)) >= len(stage.actions) for stage in step.stages)
    ]


def stray_steps(plan: Plan, document: SkillDocument) -> list[int]:
    """The numbers of steps taken only from passages that belong to another note's procedure."""
    if len(plan.steps) < 2:
        return []
    placed = [action for step in (*plan.steps, *plan.asides) for stage in step.stages for action in stage.actions]

    def is_foreign(target: str, first: int, last: int) -> bool:
        note = find_note(plan.notes, target)
        if not note or not first or note.path not in plan.stages or note is plan.readings[0].note:
            return False
        return not any(a.note is note and a.first_line <= last and first <= a.last_line for a in placed)

    return [step.number for step in document.steps if step.citations and all(is_foreign(*c) for c in step.citations)]


def share_kept(note: SourceNote, documents: list[SkillDocument], markdown: str) -> float:
    """How much of what the note says to do is cited or quoted. The steps are counted without the composer's reading."""
    steps = find_steps(content_blocks(note.blocks, note.title))
    if len(steps) < _FEWEST_COUNTED:
        return 1.0
    citations = (cited for document in documents for step in document.steps for cited in step.citations)
    spans = [(first, last) for target, first, last in citations if find_note([note], target)]
    said = set(terms(without_citations(markdown)))
    kept = (
        said.issuperset(terms(step.text))
        or any(not first or (first <= step.last_line and step.first_line <= last) for first, last in spans)
        for step in steps
    )
    return sum(kept) / len(steps)


def lost_commands(notes: list[SourceNote], markdown: str) -> list[str]:
    """What most of the notes run and the text never names."""
    ran = ({step.command.action for step in find_steps(note.blocks) if step.command} for note in notes)
    counts = Counter(action for actions in ran for action in sorted(actions) if action.partition(" ")[0] in _TELLING)
    said = set(words(without_citations(markdown)))
    usual = (action for action, count in counts.items() if count > 1 and count * 2 > len(notes))
    return [action for action in usual if not said.issuperset(words(action)[-1:])]
