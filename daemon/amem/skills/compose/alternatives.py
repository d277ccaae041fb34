"""Where notes differ on a step: which differences are worth showing, and when each way applies."""

import re

from amem.evidence.words import terms, words
from amem.skills.compose.imperatives import base_verb
from amem.skills.compose.outline import Action
from amem.skills.compose.plan import Plan, PlannedStep
from amem.skills.compose.snippets import INSTALLERS, command_key
from amem.skills.compose.stages import Stage, note_title

_PLATFORM = re.compile(r"(?i)\b(?:macOS|Mac|Linux|Windows|Ubuntu|Debian|CentOS|Fedora|Alpine|WSL)\b")
_MOST_ACTIONS = 3
_MOST_LINES = 6
_LONG_NOTE_STEPS = 8


def other_ways(plan: Plan, step: PlannedStep) -> list[Stage]:
    """At most one per note. Half of a step is no alternative, and one long set-up cannot be mixed with another."""
    ways = [step.main]
    for stage in step.stages[1:] if len(step.main.actions) <= _MOST_ACTIONS else ():
        path = stage.note.path
        is_entangled = len(plan.stages[path]) > _LONG_NOTE_STEPS or len(plan.left_over(path)) > 1
        is_entangled = is_entangled or sum(stage in other.stages for other in plan.steps) > 1
        is_brief = len(stage.actions) <= _MOST_ACTIONS and all(
            action.code_lines <= _MOST_LINES for action in stage.actions
        )
        is_part = stage.keys < step.main.keys and step.main.code_lines > _MOST_LINES
        if is_part or not is_brief or (stage.has_code and is_entangled) or any(way.note is stage.note for way in ways):
            continue
        shown = [action for way in ways for action in way.actions]
        if any(_differs(plan, action, shown, step.main) for action in stage.actions):
            ways.append(stage)
    return ways[1:]


def _differs(plan: Plan, action: Action, shown: list[Action], main: Stage) -> bool:
    if not action.snippet:
        known = {number for other in shown for number in _numbers(other)}
        return not main.has_code and bool(known) and bool(_numbers(action) - known)
    if not action.commands:
        return main.code_lines <= _MOST_LINES and all(action.terms - other.terms for other in shown)
    shapes = [_shape(plan, other, command.text) for other in shown for command in other.commands]
    relevant = main.keys & action.keys or action.keys
    own = (_shape(plan, action, command.text) for command in action.commands if command_key(command) in relevant)
    return any(
        not any(flags == known_flags and (rest <= known or known <= rest) for known_flags, known in shapes)
        for flags, rest in own
    )


def _numbers(action: Action) -> set[str]:
    return set(re.findall(r"\d+", " ".join(action.lead)))


def _shape(plan: Plan, action: Action, command: str) -> tuple[list[str], set[str]]:
    """A command's flags and words, without its inputs and numbers."""
    text = re.sub(
        r"[\"']\S{0,80}@\S{0,80}[\"']|<[^<>]+>|\s#.*|\bsudo\b|ctl\b",
        "",
        plan.substitutions.code(action.note.path, command),
    )
    flags = re.findall(r"(?<!\S)-(?!y\b)[\w-]+", text)
    return sorted(flags), {word for word in words(re.sub(r"(?<!\S)-[\w-]+", "", text)) if not word[0].isdigit()}


def when_it_applies(stage: Stage, main: Stage) -> str:
    """What follows "Or,": a platform, a tool, a purpose or, failing those, the note's title."""
    first = stage.actions[0]
    platform = _PLATFORM.search(" ".join([stage.heading, *first.lead, stage.note.title]))
    if platform and platform[0].lower() not in " ".join([main.note.title, *main.actions[0].lead]).lower():
        return f"on {platform[0]}"
    own_tools = {command.program for action in main.actions for command in action.commands}
    if tools := sorted(INSTALLERS.intersection(command.program for command in first.commands) - own_tools):
        return f"with `{tools[0]}`"
    if not stage.purpose and stage.keys == main.keys and stage.flags - main.flags:
        return with_flags(stage.flags - main.flags)
    if not set(terms(stage.title)) <= set(terms(main.title)):
        if base_verb(stage.title.partition(" ")[0].lower()):
            return f"to {stage.title[0].lower()}{stage.title[1:]}"
        if stage.purpose:
            return stage.title
    return f"as in “{note_title(stage.note)}”"


def with_flags(flags: set[str]) -> str:
    return "with " + " and ".join(f"`{flag}`" for flag in sorted(flags)[:2])


def is_one_version(step: PlannedStep) -> bool:
    """Whether the step shows a file that the other notes write quite differently."""
    main = step.main
    is_file = main.code_lines > 8 and not main.programs and len(main.actions) == 1
    return is_file and any(len(other.terms & main.terms) < 0.3 * len(other.terms | main.terms) for other in step.stages)


def is_particular(plan: Plan, step: PlannedStep, steps: list[PlannedStep]) -> bool:
    """Whether one note's step stands out in a procedure that the notes otherwise share."""
    main = step.main
    shared = sum(other.support > 1 for other in steps)
    if step.support > 1 or main.purpose or shared < 2 or shared * 2 < len(steps):
        return False
    elsewhere = " ".join(reading.note.text for reading in plan.merged if reading.note is not main.note)
    named = {word for key in main.keys for word in key.split()} - {"install", "file"}
    if named and all(word in elsewhere for word in named):
        return False
    if main.note is not plan.readings[0].note:
        return main.has_code or main.actions[0].ordered
    return main.has_code and shared >= 3 and max(other.support for other in steps) > 2
