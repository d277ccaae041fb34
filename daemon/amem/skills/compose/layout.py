"""The plan as a page: a body short enough to load, and reference files for the rest."""

import re

from amem.evidence.words import words
from amem.skills.compose import cues
from amem.skills.compose.alternatives import is_particular, other_ways
from amem.skills.compose.markup import citation, footer, inputs_section, safe
from amem.skills.compose.outline import Action, Reading
from amem.skills.compose.plan import Plan, PlannedStep
from amem.skills.compose.stages import Stage, note_title
from amem.skills.compose.step_text import Detail, StepWriter
from amem.skills.compose.wording import COLONS
from amem.skills.find.programs import EVERYDAY, KNOWN
from vault_schema.skill import STEPS

FULLEST_FIRST = (
    Detail(remarks=3, alternatives=4, code_lines=90, cites_all=True),
    Detail(remarks=3, alternatives=4, code_lines=90),
    Detail(remarks=2, alternatives=4, code_lines=60),
    Detail(remarks=1, alternatives=4, code_lines=60),
    Detail(remarks=0, alternatives=4, code_lines=45),
    Detail(remarks=0, alternatives=3, code_lines=25),
    Detail(remarks=0, alternatives=2, code_lines=12, asides=False),
    Detail(remarks=0, alternatives=0, code_lines=6, asides=False),
)
_IN_REFERENCES = Detail(remarks=4, alternatives=0, code_lines=None)
_ASIDES = {"check": "Check that it worked", "trouble": "If something goes wrong", "undo": "To undo it"}
_MOST_NEEDS = 24
_MOST_CAUTIONS = 5
_MOST_STEPS = 40
_SHORT_CASE_ACTIONS = 5
_SHORT_CASE_LINES = 12


class Layout:
    def __init__(self, plan: Plan, detail: Detail) -> None:
        self.plan = plan
        self.detail = detail
        self.writer = StepWriter(plan, detail)
        self.step_titles: list[str] = []

    def body(self, title: str) -> str:
        plan = self.plan
        parts = [*self._preparations(plan.merged), f"## {STEPS}", *self._main_steps(plan.steps)]
        parts += self._asides([step for step in plan.asides if self.detail.asides or step.main.role == "check"])
        parts += self._other_cases()
        parts += self._variants()
        text = "\n\n".join(parts)
        inputs = inputs_section(plan.substitutions.used_in(text), text)
        return "\n\n".join([f"# {safe(title)}", *inputs, text, footer(plan.notes)])

    def _preparations(self, readings: list[Reading]) -> list[str]:
        """Prerequisites add up across notes. Ingredients do not: they go with the steps of their own recipe."""
        needs = [need for reading in readings[:1] for need in reading.needs]
        if not any(cues.QUANTITY.match(need.text) for need in needs):
            others = (r.needs for r in readings[1:] if not any(cues.QUANTITY.match(need.text) for need in r.needs))
            for need in needs:
                self.writer.say(need.text)
            needs += (need for more in others for need in more if self.writer.say(need.text))
        cautions = [caution for reading in readings for caution in reading.cautions if self.writer.say(caution.text)]
        remarks = [*needs[:_MOST_NEEDS], *cautions[:_MOST_CAUTIONS]]
        lines = "\n".join(f"- {self.writer.prose(remark.note, remark.text)}" for remark in remarks)
        return ["## Before you start", lines, citation(remarks)] if remarks else []

    def _main_steps(self, steps: list[PlannedStep]) -> list[str]:
        if len(steps) == 1:
            return self._lone_step(steps[0])
        if len(steps) <= _MOST_STEPS:
            return self._steps(steps)
        rest = Layout(self.plan, _IN_REFERENCES)
        parts = rest._steps(steps[_MOST_STEPS - 1 :], first_number=_MOST_STEPS)
        self.writer.shown |= rest.writer.shown
        path = self.writer.add_reference("remaining steps", "The remaining steps", [f"## {STEPS}", *parts])
        first = self._steps(steps[: _MOST_STEPS - 1])
        number = f"### {_MOST_STEPS}." if first[0].startswith("#") else f"{_MOST_STEPS}."
        cited = citation(steps[_MOST_STEPS - 1].main.actions)
        return [*first, f"{number} Go on in [{path}]({path})\n{'' if number[0] == '#' else '    '}{cited}"]

    def _lone_step(self, step: PlannedStep) -> list[str]:
        """It is split into its parts or its ways, or followed by what to do about its result."""
        main = step.main
        ways = other_ways(self.plan, step)
        if len(main.actions) > 1 and not ways:
            opening = PlannedStep([Stage(main.actions[:1], "step", main.heading, main.purpose), *step.stages[1:]])
            return self._steps([opening, *(PlannedStep([Stage([action], "step")]) for action in main.actions[1:])])
        if ways := ways or self._cases():
            usual = PlannedStep([stage for stage in step.stages if stage not in ways])
            split = [usual, *(PlannedStep([way]) for way in ways)]
            return ["These are different ways. Use the one that fits.", *self._steps(split)]
        for action in (action for stage in step.stages for action in stage.actions):
            for text in action.remarks:
                if (cues.OUTCOME.search(text) or cues.EFFECT.match(text)) and not text.endswith(COLONS):
                    self.writer.say(text)
                    result = Action(action.note, action.section, action.first_line, action.last_line, [text])
                    return self._steps([step, PlannedStep([Stage([result], "check", "Check the result")])])
        return self._steps([step])

    def _steps(self, steps: list[PlannedStep], first_number: int = 1) -> list[str]:
        """Steps with code or with headings of their own get headings; a recipe or checklist is a plain list."""
        as_list = not any(step.main.has_code or step.main.actions[0].section.is_numbered for step in steps)
        parts = []
        for number, step in enumerate(steps, first_number):
            title = self.writer.title(step)
            self.step_titles += [title] * bool(step.main.title)
            blocks = self.writer.step(step, "" if as_list else title)
            if self.detail.remarks and is_particular(self.plan, step, steps):
                blocks.insert(len(blocks) - 1, "Only one note does this; check that it applies.")
            if as_list:
                indent = " " * len(f"{number}. ")
                parts.append(f"{number}. " + re.sub(r"\n(?=.)", f"\n{indent}", "\n\n".join(blocks)))
            else:
                parts += [f"### {number}. {self.writer.prose(step.main.note, title)}", *blocks]
        return parts

    def _asides(self, steps: list[PlannedStep]) -> list[str]:
        parts = []
        for role, heading in _ASIDES.items():
            chosen = [step for step in steps if step.main.role == role]
            parts += [f"## {heading}"] * bool(chosen)
            tips = [s.main.actions[0] for s in chosen if s.main.actions[0].listed and not s.main.has_code]
            if len(tips) == len(chosen) > 1:
                lines = (f"- {' '.join(self.writer.step(PlannedStep([s.main]), '')[:-1])}" for s in chosen)
                parts += ["\n".join(lines), citation(tips)]
                continue
            for step in chosen:
                if role == "trouble" and len(words(step.main.heading)) > 2:
                    parts.append(f"### {self.writer.prose(step.main.note, step.main.title)}")
                parts += self.writer.step(step, "")
        return parts

    def _cases(self) -> list[Stage]:
        """Short notes that do the job another way, each whole: mixed in, their steps could do harm."""
        cases = []
        for reading in self.plan.readings:
            actions = [action for stage in self.plan.stages[reading.note.path] for action in stage.actions]
            is_short = len(actions) <= _SHORT_CASE_ACTIONS and sum(a.code_lines for a in actions) <= _SHORT_CASE_LINES
            if actions and is_short and not reading.needs and reading not in self.plan.merged:
                cases.append(Stage(actions, "step", purpose=note_title(reading.note)))
        return cases[: self.detail.alternatives]

    def _other_cases(self) -> list[str]:
        blocks = []
        for case in self._cases():
            if case.actions[0] not in self.writer.shown:
                blocks += [f"### {safe(case.purpose)}", *self.writer.step(PlannedStep([case]), case.purpose)]
        return ["## Other cases", *blocks] if blocks else []

    def _variants(self) -> list[str]:
        """Each note of which the body leaves out something to do, in full."""
        lines = []
        for reading in self.plan.readings:
            stages = self.plan.stages[reading.note.path]
            hidden = [action for stage in stages for action in stage.actions if action not in self.writer.shown]
            if not any(action.snippet for action in hidden) and len(hidden) < 2:
                continue
            page = Layout(self.plan, _IN_REFERENCES)
            parts = [*page._preparations([reading]), f"## {STEPS}"]
            parts += page._steps([PlannedStep([stage]) for stage in stages if stage.role == "step"])
            parts += page._asides([PlannedStep([stage]) for stage in stages if stage.role != "step"])
            title = note_title(reading.note)
            path = self.writer.add_reference(title, title, parts)
            tools = dict.fromkeys(
                c.action for action in hidden for c in action.commands if c.program in KNOWN - EVERYDAY
            )
            uses = ", ".join(f"`{tool}`" for tool in list(tools)[:4])
            lines.append(f"- [{safe(re.sub(r'[][]', ' ', title))}]({path})" + (f": {uses}" if uses else ""))
        return ["## Variants", "Read one if it fits better.", "\n".join(lines)] if lines else []
