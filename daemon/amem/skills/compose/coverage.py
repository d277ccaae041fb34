"""Which of the notes' steps a text has, however it words them."""

from collections import Counter

from amem.evidence.words import terms, words
from amem.skills.compose.outline import Action
from amem.skills.compose.plan import Plan
from amem.skills.compose.snippets import INSTALLERS, command_key
from amem.skills.compose.sources import SourceNote
from amem.skills.find.commands import inline_commands, read_code
from amem.skills.find.programs import EVERYDAY, KNOWN
from amem.skills.find.steps import find_steps
from vault_schema.markdown import parse_blocks
from vault_schema.skill import without_citations

_ENOUGH = 0.6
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


def lost_commands(notes: list[SourceNote], markdown: str) -> list[str]:
    """What most of the notes run and the text never names."""
    ran = ({step.command.action for step in find_steps(note.blocks) if step.command} for note in notes)
    counts = Counter(action for actions in ran for action in sorted(actions) if action.partition(" ")[0] in _TELLING)
    said = set(words(without_citations(markdown)))
    usual = (action for action, count in counts.items() if count > 1 and count * 2 > len(notes))
    return [action for action in usual if not said.issuperset(words(action)[-1:])]
