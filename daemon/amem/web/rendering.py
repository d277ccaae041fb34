"""A skill laid out for the review page: its text in order, each step with the passages that it cites."""

from dataclasses import dataclass
from typing import Any

from amem.skills.commands.views import Detail
from amem.skills.drafts.edits import MergeConflict, find_conflicts
from amem.skills.version import SKILL_FILE
from amem.skills.write.results import StepSource
from amem.vault.live_graph import LiveGraph, Neighbourhood
from amem.vault.vault import Vault
from amem.web.markup import Node, markup
from vault_schema.skill import SkillDocument, escape_arguments, parse_skill, unescape_arguments
from vault_schema.text import squeeze

_MOST_NODES = 100


@dataclass(frozen=True)
class Section:
    content: list[Node]
    sources: list[StepSource] | None  # None if the section is not a step
    yours: list[str]  # the lines of this section that the owner wrote
    lines: tuple[int, int]  # its first and last in the skill's text


@dataclass(frozen=True)
class Rendered:
    skill: Detail
    description: str
    properties: dict[str, Any]  # those besides name and description
    sections: list[Section]
    graph: Neighbourhood
    conflicts: list[MergeConflict]


def render(vault: Vault, graph: LiveGraph, skill: Detail) -> Rendered:
    document = parse_skill(skill.text)
    notes = [entry for path in skill.notes if (entry := vault.index.by_path(path))]
    return Rendered(
        skill,
        document.description,
        {key: value for key, value in document.properties.items() if key not in ("name", "description")},
        _sections(document, skill),
        graph.neighbourhood(vault.index, notes, 1, _MOST_NODES),
        find_conflicts({SKILL_FILE: skill.text, **skill.references}),
    )


def _sections(document: SkillDocument, skill: Detail) -> list[Section]:
    parts: list[tuple[str, list[StepSource] | None]] = []
    rest = document.body
    for step, traced in zip(document.steps, skill.steps, strict=False):
        before, found, rest = rest.partition(step.text)
        parts += [(before, None), (found, traced.sources)]
    sections = []
    line = skill.text.count("\n") - document.body.count("\n") + 1
    for text, sources in (*parts, (rest, None)):
        if content := markup(text):
            first = line + len(text) - len(text.lstrip("\n"))
            lines = map(squeeze, escape_arguments(text).split("\n"))
            yours = [unescape_arguments(own) for own in lines if own in skill.yours]
            sections.append(Section(content, sources, yours, (first, first + text.strip("\n").count("\n"))))
        line += text.count("\n")
    return sections
