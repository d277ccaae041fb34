"""One procedure, composed from several notes and checked against them."""

from collections.abc import Iterable

from amem.skills.compose.describe import user_requests
from amem.skills.compose.extractive import most_cited, traced_steps, write_skill
from amem.skills.compose.plan import Plan, make_plan, note_named
from amem.skills.compose.results import Evidence, Skill, Step, Unverified
from amem.skills.compose.sources import find_note_secrets, load_sources
from amem.skills.compose.writers import evidence_for, improved_by_model, verified_skill
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.skill import parse_skill

__all__ = [
    "Evidence",
    "Skill",
    "Step",
    "Unverified",
    "compose_skill",
    "find_note_secrets",
    "skill_from_writer",
    "trace_steps",
    "writer_evidence",
]


def compose_skill(
    vault: Vault,
    entries: Iterable[Entry],
    *,
    name: str | None = None,
    title: str | None = None,
    unattended: bool = False,
) -> Skill:
    """Always redacted. A configured model may improve the text; what it cannot back up is dropped and reported."""
    plan = _plan(vault, entries, title or name)
    draft = write_skill(plan, name, title, user_requests(vault, plan.notes))
    return improved_by_model(vault, plan, draft, unattended)


def writer_evidence(vault: Vault, entries: Iterable[Entry], *, title: str | None = None) -> Evidence:
    plan = _plan(vault, entries, title)
    return evidence_for(plan, write_skill(plan, None, title, user_requests(vault, plan.notes)))


def skill_from_writer(
    vault: Vault, entries: Iterable[Entry], body: str, description: str, *, name: str | None = None
) -> Skill:
    """A skill from an agent's text. Raises Unverified, with each claim that the notes do not back."""
    notes = load_sources(vault, entries)
    plan = make_plan(notes, most_cited(parse_skill(body), notes))
    return verified_skill(plan, write_skill(plan, name, None, []), body, description, "agent")


def trace_steps(vault: Vault, text: str, entries: Iterable[Entry]) -> list[Step]:
    """The steps of any SKILL.md, each with the lines that it cites as they are today."""
    return traced_steps(parse_skill(text), load_sources(vault, entries))


def _plan(vault: Vault, entries: Iterable[Entry], name: str | None) -> Plan:
    notes = load_sources(vault, entries)
    return make_plan(notes, note_named(notes, name))
