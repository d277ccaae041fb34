"""A skill laid out for the review page: its text in order, each step with the passages that it cites."""

from dataclasses import dataclass
from typing import Any

from amem.skills.commands.views import Detail
from amem.skills.write.results import StepSource
from amem.vault.live_graph import LiveGraph, Neighbourhood
from amem.vault.vault import Vault
from amem.web.markup import Node, markup
from vault_schema.skill import escape_arguments, parse_skill, unescape_arguments
from vault_schema.text import squeeze

_MOST_NODES = 100


@dataclass(frozen=True)
class Section:
    content: list[Node]
    sources: list[StepSource] | None  # None if the section is not a step
    yours: list[str]  # the lines of this section that the owner wrote


@dataclass(frozen=True)
class Rendered:
    skill: Detail
    description: str
    properties: dict[str, Any]  # those besides name and description
    sections: list[Section]
    graph: Neighbourhood


def render(vault: Vault, graph: LiveGraph, skill: Detail) -> Rendered:
    document = parse_skill(skill.text)
    notes = [entry for path in skill.notes if (entry := vault.index.by_path(path))]
    return Rendered(
        skill,
        document.description,
        {key: value for key, value in document.properties.items() if key not in ("name", "description")},
        _sections(document.body, [step.text for step in document.steps], skill),
        graph.neighbourhood(vault.index, notes, 1, _MOST_NODES),
    )


def _sections(body: str, step_texts: list[str], skill: Detail) -> list[Section]:
    def section(text: str, sources: list[StepSource] | None = None) -> Section:
        lines = map(squeeze, escape_arguments(text).split("\n"))
        return Section(markup(text), sources, [unescape_arguments(line) for line in lines if line in skill.yours])

    sections = []
    rest = body
    for text, step in zip(step_texts, skill.steps, strict=False):
        before, found, rest = rest.partition(text)
        sections += [section(before), section(found, step.sources)]
    return [found for found in (*sections, section(rest)) if found.content]
