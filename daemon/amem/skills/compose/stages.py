"""A note's actions grouped into the steps that its author would count, and how alike two such steps are."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from amem.evidence.words import has_cjk, stem, terms, words
from amem.skills.compose import cues, verbs
from amem.skills.compose.imperatives import base_verb, is_imperative, names_a_job
from amem.skills.compose.outline import Action, Reading, Role, Section
from amem.skills.compose.snippets import EDITORS, command_title, file_names
from amem.skills.compose.sources import SourceNote
from amem.skills.compose.wording import as_title, is_filler, is_vague, title_from_sentence
from amem.skills.find.programs import EVERYDAY

_MOST_SINGLE_STEPS = 9
VAGUE_VERBS = frozenset({"use", "run", "add", "make", "get", "set", "put", "try", "create", "write", "check"})


@dataclass(eq=False)
class Stage:
    actions: list[Action]
    role: Role
    heading: str = ""  # only if the stage is all that stands under it
    purpose: str = ""  # the title of a note that exists to show this one thing
    repeated: frozenset[str] = frozenset()  # its keys that other steps of the note have too

    @property
    def note(self) -> SourceNote:
        return self.actions[0].note

    @cached_property
    def keys(self) -> set[str]:
        return {key for action in self.actions for key in action.keys}

    @cached_property
    def has_code(self) -> bool:
        return any(action.snippet for action in self.actions)

    @cached_property
    def code_lines(self) -> int:
        return sum(action.code_lines for action in self.actions)

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(self.heading)).union(*(action.terms for action in self.actions))

    @cached_property
    def flags(self) -> set[str]:
        return {flag for action in self.actions for flag in action.flags}

    @cached_property
    def programs(self) -> set[str]:
        return {key.split()[0] for key in self.keys if not key.startswith(("file ", "install "))}

    @cached_property
    def title(self) -> str:
        """Empty where the note gives nothing to make one of."""
        first = self.actions[0]
        heading = as_title(self.heading, self.note.text) if not cues.PLAIN_HEADING.match(self.heading) else ""
        if re.fullmatch(r"`?--?[a-z][\w-]*`?", heading):
            return f"Use `{heading.strip('`')}`"
        if file_names(heading) == [re.sub(r"^In |`", "", heading)]:
            return f"{'Edit' if heading.startswith('In ') else 'Write'} `{file_names(heading)[0]}`"
        spoken = next(filter(None, map(title_from_sentence, first.lead)), "") or first.gist
        if is_vague(spoken) and not first.listed:
            spoken = self._instead_of(spoken, heading)
        is_section = len(self.actions) > 1 or first.section.is_numbered or self.role != "step"
        if heading and (is_section or is_imperative(heading)):
            return heading
        if self.purpose and not heading:
            return self.purpose
        if first.snippet and first.snippet.file:
            edits = re.search(
                r"(?i)\b(?:add|append|edit|modify|update|change|set)\b(?! an? )|添加|修改|增加", " ".join(first.lead)
            )
            if not has_cjk(" ".join(first.lead)) or not (heading or spoken):
                return f"{'Edit' if edits else 'Write'} `{first.snippet.file}`"
        return spoken or heading or self.purpose or command_title(first.commands)

    def _instead_of(self, vague: str, heading: str) -> str:
        """For "Add these" and "Check that they work", a title that names something."""
        first = self.actions[0]
        verb = vague.partition(" ")[0]
        if first.commands and cues.CHECK.match(vague):
            return f"Check the result with `{first.commands[-1].action}`"
        starts = {point.partition(" ")[0] for point in first.points}
        if len(starts) == 1 and re.fullmatch("`[^`]+`", start := starts.pop()):
            return f"{verb} the {start} entries"
        if first.snippet or heading:
            return ""
        return note_title(self.note) if first.section.actions == self.actions and not first.section.level else vague

    @cached_property
    def verb(self) -> str:
        """The English verb of what the stage does, if one can be told."""
        for text in (self.title, *self.actions[0].lead):
            if chinese := min((verb for verb in verbs.CHINESE if verb in text[:12]), key=text.find, default=""):
                return verbs.CHINESE[chinese]
            passive = re.search(r"\bbe (\w+?)e?d\b", text)
            for word in (*words(text)[:1], *((passive[1], f"{passive[1]}e") if passive else ())):
                if verb := base_verb(word):
                    return verb
        return ""


def note_title(note: SourceNote) -> str:
    title = note.title if " " in note.title or not note.title.isascii() else note.title.replace("-", " ")
    return as_title(title, "\n".join(block.text for block in note.blocks if block.kind in ("paragraph", "item")))


def stages_of(reading: Reading) -> list[Stage]:
    sections = [section for section in reading.sections if section.actions]
    by_section = len(sections) >= 3 and sum(bool(a.snippet) for a in reading.actions) > _MOST_SINGLE_STEPS
    stages: list[Stage] = []
    for section in sections:
        role: Role = "step" if section.role == "needs" else section.role
        is_list = sum(action.listed for action in section.actions) > 1
        if section.is_numbered or role in ("check", "undo") or (not is_list and (by_section or role == "trouble")):
            groups = [section.actions]
        else:
            groups = _groups(section)
        if role == "trouble" and stages and stages[-1].heading == section.heading:
            stages[-1].actions += section.actions
            continue
        is_named = len(groups) == 1 or (not is_list and not Stage(groups[0], role).title)
        stages += (Stage(list(group), role, section.heading * (is_named and group is groups[0])) for group in groups)
    steps = [stage for stage in stages if stage.role == "step"]
    if len(steps) > 2 and steps[-1].actions[0].lead and cues.CHECK.match(steps[-1].actions[0].lead[0]):
        steps[-1].role = "check"
    uses = Counter(key for stage in steps for key in stage.keys)
    for stage in steps:
        stage.repeated = frozenset(key for key in stage.keys if uses[key] > 1)
    coded = [stage for stage in steps if stage.keys or stage.has_code]
    if 0 < len(coded) <= 2 and (len(steps) == len(coded) or not coded[0].actions[0].gist):
        _give_purpose(coded, note_title(reading.note))
    return stages


def _give_purpose(coded: list[Stage], title: str) -> None:
    if not (names_a_job(title) or base_verb(title.partition(" ")[0].lower())):
        return
    if len(coded) == 1:
        coded[0].purpose = title
    elif two_jobs := re.fullmatch(r"(\w+) and (\w+) (.*)", title):
        coded[0].purpose = f"{two_jobs[1]} {two_jobs[3]}"
    elif not coded[0].actions[0].gist and coded[0].actions[0].commands:
        first_job, _, rest = title.partition(" and ")
        coded[0].purpose = first_job if base_verb(rest.partition(" ")[0]) else title


def _groups(section: Section) -> list[list[Action]]:
    groups: list[list[Action]] = []
    for action in section.actions:
        if groups and _continues(groups[-1], action):
            groups[-1].append(action)
        else:
            groups.append([action])
    return groups


def _continues(group: list[Action], action: Action) -> bool:
    previous = group[-1]
    if action.listed:
        return False
    if previous.listed and previous.ordered:
        return action.first_line <= previous.last_line + 2 and not action.lead
    if action.lead and cues.ALTERNATIVE.match(action.lead[0]):
        return True
    if not previous.snippet and not action.lead and action.first_line <= previous.last_line + 3:
        return True
    if action.keys and action.keys <= previous.keys:
        return True
    if any(command.program in EDITORS for command in previous.commands) and action.snippet and not action.commands:
        return True
    earlier = action.section.actions[: action.section.actions.index(action)]
    new_keys = action.keys.difference(*(other.keys for other in earlier))
    is_order = any(is_imperative(text) and not is_filler(text) for text in action.lead)
    has_name = is_order or Stage([action], "step").title or any(key.split()[0] not in EVERYDAY for key in new_keys)
    return not has_name and action.snippet is not None and len(group) < 4


def likeness(one: Stage, other: Stage) -> float:
    """0 to 1. From 0.5 on, the two do the same thing."""
    shared = len(one.terms & other.terms)
    overlap = shared / max(1, (len(one.terms) * len(other.terms)) ** 0.5)
    common = one.keys & other.keys
    # In a note that runs `sqlite3` again and again, the program does not tell its steps apart.
    is_telling = any(" " in key or (overlap >= 0.15 and key not in one.repeated | other.repeated) for key in common)
    if is_telling or (common and (overlap >= 0.3 or one.flags & other.flags)):
        return 0.6 + 0.2 * len(common) / len(one.keys | other.keys) + 0.2 * overlap
    if any(_is_same_family(a, b) for a in one.keys for b in other.keys):
        return 0.55
    if one.title and set(terms(one.title)) == set(terms(other.title)):
        return 0.6
    same_verb = bool(one.verb) and one.verb == other.verb
    if not one.has_code and not other.has_code:
        contained = shared / max(1, min(len(one.terms), len(other.terms)))
        return min(1.0, (overlap + contained) / 2 + (0.2 if same_verb else 0)) if shared >= 2 else 0.0
    if one.has_code != other.has_code and _named_things(one) & _named_things(other):
        return 0.5
    snippets = [stage.actions[0].snippet for stage in (one, other)]
    if all(snippet and not snippet.commands for snippet in snippets):
        files = {snippet.file for snippet in snippets if snippet}
        return min(1.0, overlap + 0.1) if "" in files else overlap * 0.7
    objects = (_subject(one) & _subject(other)) - {stem(one.verb)}
    is_same_tool = bool(one.programs & other.programs)
    if same_verb and one.verb not in VAGUE_VERBS and objects and not is_same_tool:
        return 0.5
    return overlap * 0.7


def _named_things(stage: Stage) -> set[str]:
    """Names such as `authorized_keys`, by which a sentence and a command show that they mean the same."""
    text = " ".join(text for a in stage.actions for text in (*a.lead, *(command.text for command in a.commands)))
    return set(re.findall(r"(?<![\w-])[a-z]{4,}+_[a-z]{4,}+(?![\w-])|(?<![\w/])\.[a-z]{5,}+\b", text))


def _subject(stage: Stage) -> set[str]:
    return set(terms(stage.title or " ".join(stage.actions[0].lead)))


def _is_same_family(one: str, other: str) -> bool:
    """`pg_dump` and `pg_dumpall`."""
    short, long = sorted((one, other), key=len)
    return len(short) >= 5 and " " not in long and long.startswith(short) and long[len(short) :].isalpha()
