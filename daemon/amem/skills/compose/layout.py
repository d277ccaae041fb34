"""The plan as Markdown: a body short enough to load, and reference files for the rest."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from posixpath import basename

from amem.evidence.inert import inline, wikilink
from amem.evidence.words import terms, words
from amem.skills.compose import cues
from amem.skills.compose.hazards import warning
from amem.skills.compose.plan import Plan, PlannedStep
from amem.skills.compose.reading import Action, Reading, Remark
from amem.skills.compose.results import Placeholder
from amem.skills.compose.snippets import INSTALLERS, Snippet
from amem.skills.compose.sources import SourceNote
from amem.skills.compose.stages import Stage, note_title
from amem.skills.compose.wording import closed, is_filler
from vault_schema.skill import CITATION_LABEL, INPUTS, SOURCES, STEPS, escape_arguments, load_faults, skill_name

_ASIDES = {"check": "Check that it worked", "trouble": "If something goes wrong", "undo": "To undo it"}
_PLATFORM = re.compile(r"(?i)\b(?:macOS|Mac|Linux|Windows|Ubuntu|Debian|CentOS|Fedora|Arch|Alpine|WSL)\b")
_MOST_NEEDS = 20


@dataclass(frozen=True, slots=True)
class Detail:
    """How much goes into the body."""

    remarks: int  # per action; warnings may go past it
    alternatives: int  # per step
    code_lines: int  # a longer file or script goes to references/
    asides: bool = True


FULLEST_FIRST = (
    Detail(remarks=3, alternatives=4, code_lines=60),
    Detail(remarks=2, alternatives=4, code_lines=60),
    Detail(remarks=1, alternatives=3, code_lines=60),
    Detail(remarks=0, alternatives=3, code_lines=45),
    Detail(remarks=0, alternatives=3, code_lines=25),
    Detail(remarks=0, alternatives=2, code_lines=12, asides=False),
    Detail(remarks=0, alternatives=0, code_lines=6, asides=False),
)
_EVERYTHING = Detail(remarks=4, alternatives=0, code_lines=100_000)


def safe(text: str) -> str:
    """Prose that neither Obsidian nor Claude Code acts on."""
    shown = inline(text)
    if load_faults(escape_arguments(shown)):
        shown = re.sub(r"[!@$]", lambda found: f"&#{ord(found[0])};", shown)
    return shown


def fence(code: str, language: str) -> str:
    marks = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    return f"{marks}{language}\n{code}\n{marks}"


def inputs_section(placeholders: list[Placeholder], text: str) -> list[str]:
    lines = [
        f"- `{placeholder.name}`"
        + (f", such as {' or '.join(f'`{v}`' for v in placeholder.values)}" * bool(placeholder.values))
        for placeholder in placeholders
    ]
    keys = dict.fromkeys(re.findall(r"\$\(vault get (\w+)\)", text))
    lines += (f"- `$(vault get {key})`: a secret. Fetch it with that command, or ask the user." for key in keys)
    return [f"## {INPUTS}", "\n".join(lines)] if lines else []


def footer(notes: list[SourceNote]) -> str:
    lines = (f"- {wikilink(note.path)}" + (f" <{note.url}>" if note.url else "") for note in notes)
    return f"## {SOURCES}\n\n" + "\n".join(lines)


def citation(spans: Iterable[tuple[SourceNote, int, int]]) -> str:
    ranges: dict[str, list[tuple[int, int]]] = {}
    for note, first, last in spans:
        known = ranges.setdefault(note.path, [])
        if known and known[-1][0] <= first <= known[-1][1] + 12:
            known[-1] = (known[-1][0], max(last, known[-1][1]))
        elif (first, last) not in known:
            known.append((first, last))
    cited = (
        " ".join([wikilink(path), *(f"L{first}" + (f"-{last}" if last > first else "") for first, last in known)])
        for path, known in ranges.items()
    )
    return f"{CITATION_LABEL} {', '.join(cited)}"


class Layout:
    def __init__(self, plan: Plan, detail: Detail) -> None:
        self.plan = plan
        self.detail = detail
        self.references: dict[str, str] = {}
        self.step_titles: list[str] = []
        self._said: list[set[str]] = []
        self._shown: set[int] = set()

    def body(self, title: str) -> str:
        plan = self.plan
        parts = [*self._preparations(plan.readings), f"## {STEPS}", *self._steps(self._at_least_two(plan.steps))]
        parts += self._asides([step for step in plan.asides if self.detail.asides or step.main.role == "check"])
        parts += self._variants()
        text = "\n\n".join(parts)
        inputs = inputs_section(plan.substitutions.used_in(text), text)
        return "\n\n".join([f"# {safe(title)}", *inputs, text, footer(plan.notes)])

    def _at_least_two(self, steps: list[PlannedStep]) -> list[PlannedStep]:
        """A lone step that ends in advice is two: the command, then what to do about its result."""
        if len(steps) != 1:
            return steps
        actions = [action for stage in steps[0].stages for action in stage.actions]
        remarks = [(action, text) for action in actions for text in action.remarks]
        advice = next(((a, text) for a, text in remarks if re.search(r"\byou (?:may|might|should|can)\b", text)), None)
        if not (chosen := advice or next(iter(remarks), None)):
            return steps
        action, text = chosen
        self._said.append(set(terms(text)))
        follow_up = Action(action.note, action.section, action.first_line, action.last_line, [text])
        return [*steps, PlannedStep([Stage([follow_up], "check", "Follow up" if advice else "Check the result")])]

    def _preparations(self, readings: list[Reading]) -> list[str]:
        """What the first note that says so needs; lists of needs from different recipes do not add up."""
        needing = next((reading for reading in readings if reading.needs), None)
        needs = needing.needs if needing else []
        if not any(cues.QUANTITY.match(need.text) for need in needs):
            needs = [need for reading in readings for need in reading.needs if not cues.QUANTITY.match(need.text)]
        remarks = [*needs[:_MOST_NEEDS], *[caution for reading in readings for caution in reading.cautions][:5]]
        remarks = [remark for remark in remarks if self._is_new(remark.text)]
        if not remarks:
            return []
        lines = "\n".join(f"- {self._prose(remark.note, remark.text)}" for remark in remarks)
        return ["## Before you start", lines, citation(_spans(remarks))]

    def _steps(self, steps: list[PlannedStep]) -> list[str]:
        stages = [step.main for step in steps]
        as_list = not any(stage.has_code or len(stage.actions) > 1 for stage in stages)
        shared = sum(step.support > 1 for step in steps)
        parts = []
        for number, step in enumerate(steps, 1):
            title = self._title(step)
            self.step_titles.append(title if step.main.title else "")
            blocks = self._step(step, "" if as_list else title)
            if step.support == 1 and shared >= 3 and shared * 2 > len(steps) and len(self.plan.readings) > 2:
                blocks.insert(len(blocks) - 1, "Only one of the notes does this; skip it if it does not apply.")
            if as_list:
                indent = " " * len(f"{number}. ")
                parts.append(f"{number}. " + re.sub(r"\n(?=.)", f"\n{indent}", "\n\n".join(blocks)))
            else:
                parts += [f"### {number}. {self._prose(step.main.note, title)}", *blocks]
        return parts

    def _title(self, step: PlannedStep) -> str:
        main = step.main
        borrowed = (stage.title for stage in step.stages if stage.keys == main.keys and not stage.is_whole_point)
        title = main.title or next(filter(None, borrowed), "")
        if title and title not in self.step_titles:
            return title
        first = main.actions[0]
        if commands := [command for command in first.commands if command.program]:
            named = next(
                (command for command in reversed(commands) if command.program not in ("cd", "ls")), commands[0]
            )
            is_short = len(named.text) <= 30 and not re.search(r"[`\n#<]", named.text)
            return f"Run `{named.text if is_short else named.action}`"
        if first.lead and len(words(first.lead[0])) <= 20:
            return first.lead[0].rstrip(".:。：")
        return title or first.section.heading or note_title(main.note)

    def _step(self, step: PlannedStep, title: str) -> list[str]:
        main = step.main
        blocks = [block for action in main.actions for block in self._action(action, title)]
        shown = list(main.actions)
        alternatives = 0
        for stage in step.stages[1:]:
            different = [action for action in stage.actions if self._adds(action, shown, step)]
            if different and alternatives < self.detail.alternatives:
                alternatives += 1
                blocks += self._alternative(stage, different[:2], main)
                shown += different[:2]
            elif not different and len(stage.actions) == 1 and stage.code_lines <= 3:
                blocks += self._second_opinion(stage.actions[0], shown)
        if any(self._is_other_version(stage, main) for stage in step.stages[1:]):
            blocks.append(f"This is the version from “{safe(note_title(main.note))}”; adapt it.")
        spans = (
            (action.note, action.first_line, action.last_line) for stage in step.stages for action in stage.actions
        )
        return [*blocks, citation(spans)]

    def _is_other_version(self, stage: Stage, main: Stage) -> bool:
        is_file = main.code_lines > 8 and not main.programs and len(main.actions) == 1
        return is_file and len(stage.terms & main.terms) < 0.3 * len(stage.terms | main.terms)

    def _adds(self, action: Action, shown: list[Action], step: PlannedStep) -> bool:
        """Whether the action is another way to do the step, short enough to stand beside the first."""
        if not action.snippet:
            amounts = set(re.findall(r"\d+", " ".join(action.lead)))
            known = {number for other in shown for number in re.findall(r"\d+", " ".join(other.lead))}
            return not step.main.has_code and bool(known) and bool(amounts - known)
        if action.snippet.line_count > 6 or len(step.main.actions) > 3:
            return False
        if not action.commands:
            return all(action.terms - other.terms for other in shown) and step.main.code_lines <= 6
        known_shapes = [self._shape(other, command.text) for other in shown for command in other.commands]
        related = [command for command in action.commands if len(action.keys) == 1 or not action.keys & step.main.keys]
        shapes = (self._shape(action, command.text) for command in related)
        return any(
            not any(flags == other_flags and (rest <= other or other <= rest) for other_flags, other in known_shapes)
            for flags, rest in shapes
        )

    def _shape(self, action: Action, command: str) -> tuple[list[str], set[str]]:
        text = re.sub(r"<[^<>]+>|\s#.*|\bsudo\b|ctl\b", "", self.plan.substitutions.code(action.note.path, command))
        flags = re.findall(r"(?<!\S)-(?!y\b)[\w-]+", text)
        return sorted(flags), {word for word in words(re.sub(r"(?<!\S)-[\w-]+", "", text)) if not word.isdigit()}

    def _alternative(self, stage: Stage, actions: list[Action], main: Stage) -> list[str]:
        first = actions[0]
        if not first.snippet:
            self._shown.add(id(first))
            return [f"In “{safe(note_title(stage.note))}”: {self._prose(stage.note, ' '.join(first.lead))}"]
        platform = _PLATFORM.search(f"{stage.heading} {' '.join(first.lead)} {stage.note.title}")
        tool = next((command.program for command in first.commands if command.program in INSTALLERS), "")
        if platform and platform[0].lower() not in f"{main.note.title} {main.actions[0].lead}".lower():
            label = f"on {platform[0]}"
        elif tool and all(command.program != tool for action in main.actions for command in action.commands):
            label = f"with `{tool}`"
        elif stage.title and not set(terms(stage.title)) <= set(terms(main.title)):
            label = _as_purpose(stage.title)
        else:
            label = f"as in “{note_title(stage.note)}”"
        blocks = [block for action in actions for block in self._action(action, label)]
        opening = f"**Or, {self._prose(stage.note, label)}:**"
        return [opening, *blocks] if blocks[0].startswith(("```", "**")) else [f"{opening} {blocks[0]}", *blocks[1:]]

    def _second_opinion(self, action: Action, shown: list[Action]) -> list[str]:
        """Of a note that does the same, only what it warns of."""
        self._shown.add(id(action))
        said = [*(action.lead[1:] if not action.snippet else action.lead[:-1]), *action.remarks]
        warnings = [
            text for text in said if (cues.WARNING.search(text) or cues.RULE.match(text)) and self._is_new(text)
        ]
        texts = [
            closed(text, ".") for text in warnings if not text.endswith((":", "：")) and not cues.EFFECT.match(text)
        ]
        return [self._prose(action.note, " ".join(texts[:2]))] if texts else []

    def _action(self, action: Action, title: str) -> list[str]:
        self._shown.add(id(action))
        titled = set(terms(title))
        lead = list(action.lead)
        if (
            lead
            and title
            and not action.points
            and titled.issuperset(terms(lead[0]))
            or (lead and is_filler(lead[0]) and action.snippet)
        ):
            lead.pop(0)
        self._said += (set(terms(text)) for text in action.lead)
        remarks = self._remarks(action)
        points = [f"- {self._prose(action.note, point)}" for point in action.points[:12]]
        if action.remarks and action.points and not (remarks and remarks[-1].endswith((":", "："))):
            points = points if not any(text.endswith((":", "：")) for text in action.remarks) else []
        remarks = [text for text in remarks if not text.endswith((":", "：")) or (points and text is remarks[-1])]
        before = [closed(text, ".") for text in lead]
        if before and (action.snippet or (points and not remarks)):
            before[-1] = closed(lead[-1], ":")
        after = [text if text.endswith((":", "：")) else closed(text, ".") for text in remarks]
        if not action.snippet:
            text = self._prose(action.note, " ".join([*before, *after]))
            blocks = [text, warning("\n".join(command.text for command in action.commands))]
        else:
            code = self._code(action, action.snippet)
            blocks = [self._prose(action.note, " ".join(before)), *code, self._prose(action.note, " ".join(after))]
        return [block for block in (*blocks, "\n".join(points)) if block]

    def _remarks(self, action: Action) -> list[str]:
        def urgency(text: str) -> int:
            return 0 if cues.WARNING.search(text) else 1 if cues.RULE.search(text) or cues.OUTCOME.search(text) else 2

        fresh = [text for text in action.remarks if self._is_new(text, remember=False)]
        warnings = sum(urgency(text) == 0 for text in fresh)
        wanted = sorted(fresh, key=urgency)[: max(self.detail.remarks, min(warnings, 2))]
        kept: list[str] = []
        for position, text in enumerate(action.remarks):
            # "This" means the sentence before it.
            is_adrift = position and cues.EFFECT.match(text) and action.remarks[position - 1] not in kept
            if text in wanted and not is_adrift and self._is_new(text):
                kept.append(text)
        return kept

    def _is_new(self, text: str, *, remember: bool = True) -> bool:
        own = set(terms(text))
        if any(len(own & said) >= 0.8 * len(own) for said in self._said):
            return False
        if remember:
            self._said.append(own)
        return True

    def _code(self, action: Action, snippet: Snippet) -> list[str]:
        code = self.plan.substitutions.code(action.note.path, snippet.text)
        caution = warning(code)
        is_mangled = self.detail is not _EVERYTHING and load_faults(escape_arguments(code))
        limit = self.detail.code_lines if not snippet.commands else max(self.detail.code_lines, 15)
        if not is_mangled and snippet.line_count <= limit:
            return [fence(code, snippet.language), caution]
        name = basename(snippet.file) or f"{action.note.title} {action.first_line}"
        path = self._add_reference(
            name, snippet.file or note_title(action.note), fence(code, snippet.language), [action]
        )
        return [f"Use the {'commands' if snippet.commands else 'text'} in [{path}]({path}).", caution]

    def _add_reference(self, name: str, title: str, text: str, actions: list[Action]) -> str:
        stem = skill_name(name)[:40].strip("-") or "note"
        paths = (f"references/{stem}{f'-{number}' if number > 1 else ''}.md" for number in range(1, 10_000))
        path = next(path for path in paths if path not in self.references)
        cited = [citation((action.note, action.first_line, action.last_line) for action in actions)] if actions else []
        inputs = inputs_section(self.plan.substitutions.used_in(text), text)
        self.references[path] = (
            "\n\n".join([f"# {safe(title)}", *inputs, *(["## Text"] if cited and inputs else []), text, *cited]) + "\n"
        )
        return path

    def _asides(self, steps: list[PlannedStep]) -> list[str]:
        parts = []
        for role, heading in _ASIDES.items():
            chosen = [step for step in steps if step.main.role == role]
            parts += [f"## {heading}"] if chosen else []
            for step in chosen:
                fault = step.main.heading
                if role == "trouble" and fault and len(words(fault)) > 2:
                    parts.append(f"### {self._prose(step.main.note, fault)}")
                parts += self._step(step, "")
        return parts

    def _variants(self) -> list[str]:
        """Each note of which the body leaves out something to run, in full."""
        lines = []
        for reading in self.plan.readings:
            stages = self.plan.stages[reading.note.path]
            hidden = [action for stage in stages for action in stage.actions if id(action) not in self._shown]
            left_over = self.plan.left_over(reading.note.path)
            if len(left_over) < 2 and sum(action.snippet.line_count for action in hidden if action.snippet) < 3:
                continue
            page = Layout(self.plan, _EVERYTHING)
            parts = [*page._preparations([reading]), f"## {STEPS}"]
            parts += page._steps([PlannedStep([stage]) for stage in stages if stage.role == "step"])
            parts += page._asides([PlannedStep([stage]) for stage in stages if stage.role != "step"])
            title = note_title(reading.note)
            path = self._add_reference(title, title, "\n\n".join(parts), [])
            lines.append(f"- [{safe(re.sub(r'[][]', ' ', title))}]({path})")
        return ["## Variants", "Read one if it is closer to the case at hand.", "\n".join(lines)] if lines else []

    def _prose(self, note: SourceNote, text: str) -> str:
        return safe(self.plan.substitutions.prose(note.path, text))


def _spans(remarks: list[Remark]) -> Iterable[tuple[SourceNote, int, int]]:
    return ((remark.note, remark.line, remark.line) for remark in remarks)


def _as_purpose(title: str) -> str:
    from amem.skills.find.imperatives import base_verb

    return f"to {title[0].lower()}{title[1:]}" if base_verb(title.split(" ")[0].lower()) else title
