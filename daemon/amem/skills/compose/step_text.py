"""One step as Markdown: each command with the sentences that explain it, then the other ways and the sources."""

import re
from dataclasses import dataclass
from posixpath import basename

from amem.evidence.stop_words import STOP_WORDS
from amem.evidence.words import has_cjk, terms, words
from amem.skills.compose import cues
from amem.skills.compose.alternatives import is_one_version, other_ways, when_it_applies, with_flags
from amem.skills.compose.hazards import warning
from amem.skills.compose.imperatives import is_imperative
from amem.skills.compose.markup import citation, fence, inputs_section, is_active, safe
from amem.skills.compose.outline import Action
from amem.skills.compose.plan import Plan, PlannedStep
from amem.skills.compose.snippets import Snippet
from amem.skills.compose.sources import SourceNote
from amem.skills.compose.stages import Stage, note_title
from amem.skills.compose.wording import (
    COLONS,
    as_title,
    capitalised,
    closed,
    is_filler,
    is_vague,
    joined,
    without_title,
)
from vault_schema.skill import skill_name

_MOST_POINTS = 12
_MOST_WARNINGS = 2
_SHORT_SCRIPT_LINES = 15
# A step that would repeat this many of a note's words in a row gives up its lesser remarks.
_PASTED_WORDS = 60


@dataclass(frozen=True, slots=True)
class Detail:
    """How much goes into the text."""

    remarks: int  # per action; warnings may go past it
    alternatives: int  # per step
    code_lines: int | None  # longer code goes to references/; None in a reference file
    asides: bool = True
    cites_all: bool = False  # also the notes that only agree


class StepWriter:
    """Remembers what it has said, so that a skill says nothing twice."""

    def __init__(self, plan: Plan, detail: Detail) -> None:
        self.plan = plan
        self.detail = detail
        self.references: dict[str, str] = {}
        self.shown: set[Action] = set()
        self._said: list[set[str]] = []
        self._titles: set[str] = set()
        self._warned: set[str] = set()  # in this step
        self._words_left = _PASTED_WORDS

    def prose(self, note: SourceNote, text: str) -> str:
        return safe(self.plan.substitutions.prose(note.path, text))

    def is_new(self, text: str) -> bool:
        own = set(terms(text))
        return not any(len(own & said) >= 0.8 * len(own) for said in self._said)

    def say(self, text: str) -> bool:
        """False if it has been said."""
        is_new = self.is_new(text)
        self._said.append(set(terms(text)))
        return is_new

    def title(self, step: PlannedStep) -> str:
        main = step.main
        first = main.actions[0]
        same = (stage for stage in step.stages if main.keys and (stage.keys, stage.flags) == (main.keys, main.flags))
        borrowed = (s.title for s in same if not s.purpose and has_cjk(s.title) == has_cjk(main.note.title))
        title = main.title or next(filter(None, borrowed), "")
        lead = first.lead[0].rstrip(" .:。：") if first.lead and not re.search("://|this:$", first.lead[0]) else ""
        length = len(words(lead))
        if title and lead.startswith(title) and length <= (10 if first.snippet else 14) and not lead.endswith("this"):
            title = lead
        elif not title or title in self._titles:
            is_short = length <= (20 if not first.snippet else 16 if has_cjk(lead) else 7) and not is_filler(lead)
            fallbacks = (
                lead * (is_short and not is_vague(lead)),
                _run_title(first),
                title,
                as_title(first.section.heading),
                note_title(main.note),
            )
            title = next(
                (text for text in fallbacks if text and text not in self._titles), title or _last_resort(first)
            )
        self._titles.add(title)
        return title

    def step(self, step: PlannedStep, title: str) -> list[str]:
        main, ways = step.main, other_ways(self.plan, step)
        self._warned.clear()
        blocks = self._actions(main.actions, title)
        used = [main, *ways[: self.detail.alternatives]]
        for stage in step.stages[1:]:
            if stage not in ways and (opinion := self._second_opinion(stage, main)):
                blocks += opinion
                used.append(stage)
        if is_one_version(step):
            blocks.append(f"This is the version from “{safe(note_title(main.note))}”; adapt it.")
        for stage in ways[: self.detail.alternatives]:
            blocks += self._alternative(stage, main)
        cited = (stage for stage in step.stages if self.detail.cites_all or stage in used)
        return [*blocks, citation(action for stage in cited for action in stage.actions)]

    def _alternative(self, stage: Stage, main: Stage) -> list[str]:
        if not stage.has_code:
            return [f"In “{safe(note_title(stage.note))}”: {' '.join(self._actions(stage.actions, ''))}"]
        label = when_it_applies(stage, main)
        first, *rest = self._actions(stage.actions, label)
        opening = f"**Or, {self.prose(stage.note, label)}:**"
        return [opening, first, *rest] if first.startswith(("```", "**")) else [f"{opening} {first}", *rest]

    def _second_opinion(self, stage: Stage, main: Stage) -> list[str]:
        """Of a note that does the same, only what it warns of, and what to expect if nothing else says so."""
        known = set().union(*map(self._lines, main.actions))
        self.shown.update(action for action in stage.actions if self._lines(action) <= known)
        if len(stage.actions) > 2 or stage.code_lines > 3 or len(self.plan.left_over(stage.note.path)) > 2:
            return []
        self.shown.update(stage.actions)
        action = stage.actions[-1]
        said = [
            text for text in [*action.lead[1:] * (not action.snippet), *action.remarks] if not text.endswith(COLONS)
        ]
        wanted = [text for text in said if _urgency(text) < 2 and not cues.EFFECT.match(text)]
        if not main.actions[-1].remarks and stage.keys == main.keys and self.detail.remarks:
            wanted += [text for text in said[:1] if cues.EFFECT.match(text)]
        texts = [closed(text, ".") for text in wanted[:_MOST_WARNINGS] if self.say(text)]
        return [self.prose(action.note, joined(texts))] if texts else []

    def _lines(self, action: Action) -> set[str]:
        code = self.plan.substitutions.code(action.note.path, action.snippet.text) if action.snippet else ""
        return {line.strip() for line in code.split("\n")}

    def _actions(self, actions: list[Action], title: str) -> list[str]:
        self.shown.update(actions)
        self._words_left = _PASTED_WORDS - sum(len(words(text)) for action in actions for text in action.lead)
        blocks = []
        for position, action in enumerate(actions):
            blocks += self._action(action, self._lead(action, title, actions[:position]))
        return [block for block in blocks if block]

    def _lead(self, action: Action, title: str, earlier: list[Action]) -> list[str]:
        lead = [without_title(text, title) for text in action.lead]
        if lead and _adds_nothing(lead[0], title, action):
            lead.pop(0)
        if not self.detail.remarks and action.snippet:
            lead[1:] = [text for text in lead[1:] if is_imperative(text) or _urgency(text) < 2]
            # An alternative's label already says what it is for.
            if title.startswith("to ") and not earlier:
                lead = [text for text in lead if is_imperative(text) or _urgency(text) < 2]
        self._said += (set(terms(text)) for text in action.lead)
        file = action.snippet.file if action.snippet else ""
        named = " ".join([title, *lead, *(command.text for other in earlier for command in other.commands)])
        if file and basename(file) not in named:
            return [*lead, f"In `{file}`:"]
        if not lead and earlier and action.snippet:
            flags = action.flags - earlier[-1].flags if action.keys == earlier[-1].keys else set()
            return [f"{text}:" for text in [action.gist or (capitalised(with_flags(flags)) if flags else "")] if text]
        return lead

    def _action(self, action: Action, lead: list[str]) -> list[str]:
        def paragraph(sentences: list[str]) -> str:
            return self.prose(action.note, joined(sentences))

        remarks = self._remarks(action)
        # A list belongs to the sentence that opens it, and goes or stays with it.
        opener = next((text for text in action.remarks if text.endswith(COLONS)), "")
        points = action.points[:_MOST_POINTS] if not opener or opener in remarks else []
        listed = "\n".join(f"- {self.prose(action.note, point)}" for point in points)
        before = [closed(text, ".") for text in lead]
        after = [closed(text, ".") for text in remarks if not text.endswith(COLONS)] + [opener] * bool(
            opener and points
        )
        introduces = action.snippet or (points and not opener)
        if lead and introduces and (lead[-1].endswith(COLONS) or is_imperative(lead[-1])):
            before[-1] = closed(lead[-1], ":")
        if action.snippet:
            return [paragraph(before), *self._code(action, action.snippet), paragraph(after), listed]
        caution = warning("\n".join(command.text for command in action.commands))
        if introduces:
            return [paragraph(before), listed, paragraph(after), caution]
        return [paragraph([*before, *after]), listed, caution]

    def _remarks(self, action: Action) -> list[str]:
        wanted: list[str] = []
        for text in sorted(filter(self.is_new, action.remarks), key=_urgency):
            length = len(words(" ".join([text, *action.points]) if text.endswith(COLONS) else text))
            fits = len(wanted) < self.detail.remarks and (length <= self._words_left or self.detail.code_lines is None)
            is_rule = _urgency(text) == 1 and not wanted and self.detail.asides and length <= self._words_left
            if fits or is_rule or (_urgency(text) == 0 and len(wanted) < _MOST_WARNINGS):
                wanted.append(text)
                self._words_left -= length
        kept: list[str] = []
        for position, text in enumerate(action.remarks):
            # "This" means the sentence before it.
            is_adrift = position and cues.EFFECT.match(text) and action.remarks[position - 1] not in kept
            if text in wanted and not is_adrift and self.say(text):
                kept.append(text)
        return kept

    def _code(self, action: Action, snippet: Snippet) -> list[str]:
        code = self.plan.substitutions.code(action.note.path, snippet.text)
        caution = "" if (caution := warning(code)) in self._warned else caution
        self._warned.add(caution)
        block, limit = fence(code, snippet.language), self.detail.code_lines
        if limit is None:
            return [caution, block]
        is_mangled = is_active(code)
        if not is_mangled and snippet.line_count <= max(limit, _SHORT_SCRIPT_LINES if snippet.commands else 0):
            return [caution, block]
        name = snippet.file or note_title(action.note)
        path = self.add_reference(basename(name), name, ["## Text", caution, block, citation([action])])
        pointer = f"Use the {'commands' if snippet.commands else 'text'} in [{path}]({path})."
        agreed = [] if is_mangled or snippet.commands else self._agreed_lines(action, code)[: limit // 2]
        if len(agreed) < 2:
            return [caution, pointer]
        return [
            caution,
            f"{pointer} Other notes also have these lines of it:",
            fence("\n".join(agreed), snippet.language),
        ]

    def _agreed_lines(self, action: Action, code: str) -> list[str]:
        others = (other for reading in self.plan.merged if reading.note is not action.note for other in reading.actions)
        known = {line.partition(" #")[0].strip() for other in others for line in self._lines(other)}
        lines = [
            line for line in dict.fromkeys(map(str.strip, code.split("\n"))) if re.search(r"\w(?: ?= ?|: )\S", line)
        ]
        agreed = [line for line in lines if line in known]
        return agreed if len(agreed) < len(lines) else []

    def add_reference(self, name: str, title: str, blocks: list[str]) -> str:
        stem = "-".join([word for word in skill_name(name).split("-") if word not in STOP_WORDS][:5]) or "note"
        paths = (f"references/{stem}{f'-{number}' * (number > 1)}.md" for number in range(1, len(self.references) + 2))
        path = next(path for path in paths if path not in self.references)
        text = "\n\n".join(filter(None, blocks))
        inputs = inputs_section(self.plan.substitutions.used_in(text), text)
        self.references[path] = "\n\n".join([f"# {safe(title)}", *inputs, text]) + "\n"
        return path


def _adds_nothing(sentence: str, title: str, action: Action) -> bool:
    """Whether the title and the code say all that the sentence does."""
    if not action.snippet:
        return bool(title) and set(terms(sentence)) <= set(terms(title))
    if action.points:
        return False
    rest = re.sub(rf" (?:using|with|by running) `{re.escape(action.snippet.text)}`:?$", "", sentence)
    return is_filler(rest, title) or (rest != sentence and bool(title) and is_vague(rest))


def _last_resort(action: Action) -> str:
    """A title for a step that neither its note nor its commands name."""
    language = action.snippet.language if action.snippet else ""
    if language in ("", "text"):
        return "Enter the text" if language else "Follow this advice"
    return f"Run the {language.upper()} query" if language == "sql" else f"Use the {language} code"


def _urgency(text: str) -> int:
    return 0 if cues.WARNING.search(text) else 1 if cues.RULE.search(text) or cues.OUTCOME.search(text) else 2


def _run_title(action: Action) -> str:
    commands = [command for command in action.commands if command.program]
    if not commands:
        return ""
    named = next((command for command in reversed(commands) if command.program not in ("cd", "ls")), commands[0])
    is_short = len(commands) == 1 and len(named.text) <= 30 and not re.search(r"[`\n#<]", named.text)
    return f"Run `{named.text if is_short else named.action}`"
