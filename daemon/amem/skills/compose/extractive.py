"""The built-in writer: offline and deterministic."""

from collections import Counter

from amem.evidence.inert import visible
from amem.evidence.words import words
from amem.skills.compose.describe import describe, name_for, skill_title
from amem.skills.compose.layout import FULLEST_FIRST, Layout
from amem.skills.compose.plan import Plan
from amem.skills.compose.results import Placeholder, Skill, Step, StepSource, Writer
from amem.skills.compose.sources import SourceNote, find_note, is_safe_label
from vault_schema.skill import MAX_BODY_LINES, SkillDocument, parse_skill, render_skill

# All of a skill is loaded on every use, so it is held to about half of its notes, unless they are short.
_SHARE_OF_SOURCES = 0.57
_FEWEST_WORDS = 478
_MOST_WORDS = 2500


def write_skill(plan: Plan, name: str | None, title: str | None, requests: list[str]) -> Skill:
    title = visible(title) if title and is_safe_label(visible(title)) else skill_title(plan)
    name = name or name_for(title, plan)
    source_words = sum(len(words(note.text)) for note in plan.notes)
    budget = min(_MOST_WORDS, max(_FEWEST_WORDS, source_words * _SHARE_OF_SOURCES))
    for detail in FULLEST_FIRST:
        layout = Layout(plan, detail)
        body = layout.body(title)
        # Before a warning or an alternative goes, the description gives up its list of steps.
        description = describe(title, plan, layout.step_titles if detail.remarks else layout.step_titles[:1], requests)
        if len(words(f"{name} {description} {body}")) <= budget and body.count("\n") < MAX_BODY_LINES - 10:
            break
    return assemble(plan.notes, render_skill(name, description, body), layout.writer.references, "extractive")


def assemble(notes: list[SourceNote], text: str, references: dict[str, str], writer: Writer) -> Skill:
    """The steps and inputs are read back from the text, so the two cannot disagree."""
    document = parse_skill(text)
    return Skill(
        name=document.name,
        title=document.title,
        description=document.description,
        text=text,
        references=references,
        steps=traced_steps(document, notes),
        placeholders=[Placeholder(name, values) for name, values in document.inputs.items()],
        secrets=[secret for note in notes for secret in note.secrets],
        left_out=[problem for note in notes for problem in note.left_out],
        writer=writer,
    )


def traced_steps(document: SkillDocument, notes: list[SourceNote]) -> list[Step]:
    steps = []
    for step in document.steps:
        sources = []
        for target, first, last in step.citations:
            if note := find_note(notes, target):
                first, last = (first, last) if first else (note.body_line, len(note.source.lines))
                sources.append(StepSource(note.entry.id, note.path, first, last, note.source.passage(first, last)))
        steps.append(Step(step.number, step.title, sources))
    return steps


def most_cited(document: SkillDocument, notes: list[SourceNote]) -> SourceNote | None:
    """The note that the text mainly follows."""
    counts = Counter(step.citations[0].target for step in document.steps if step.citations)
    return next((find_note(notes, target) for target, _ in counts.most_common(1)), None)
