"""How many skills, and how much description, Claude Code can hold before it picks worse."""

import json
from collections.abc import Sequence
from pathlib import Path

from amem.home.database import transaction
from amem.skills.install.claude_settings import BUNDLED_CHARS, LISTING_CHARS, SMALL_LISTING_CHARS, listing_chars
from amem.skills.install.installed import Install, ListedSkill, listed_skills
from amem.skills.results import SkillBudget
from amem.vault.vault import Vault

# Claude Code cuts each entry of its listing here.
_LISTED_CHARS = 1536


def budget(vault: Vault, installs: Sequence[Install], project: str | None = None) -> SkillBudget:
    """Skills are counted everywhere; descriptions where a session would see them together."""
    listed = listed_skills([project])
    made = {skill.folder.name for skill in listed if skill.by_amem} | {install.folder.name for install in installs}
    settings = vault.config.skills
    room = (
        max(0, listing_chars() - BUNDLED_CHARS) if settings.description_budget is None else settings.description_budget
    )
    return SkillBudget(len(made), settings.max_installed, sum(map(_listed_chars, listed)), room)


def small_window_warning(vault: Vault, project: str | None) -> str | None:
    chars, room = budget(vault, [], project).description_chars, SMALL_LISTING_CHARS - BUNDLED_CHARS
    if chars <= room or listing_chars() != LISTING_CHARS:
        return None
    return (
        f"Your skills' descriptions take {chars:,} characters. A model with a window of 200,000 tokens is shown about"
        f" {room:,} of them, and only the names of the rest."
    )


def over_budget(vault: Vault, installs: Sequence[Install], project: str | None, new: ListedSkill) -> str | None:
    """Why one more skill needs a review first, or None."""
    if is_reviewed(vault, installs):
        return None
    now = budget(vault, installs, project)
    if now.skills >= now.max_skills:
        return f"The skill budget is full: amem has installed {now.skills} of {now.max_skills}."
    if (chars := now.description_chars + _listed_chars(new)) > now.max_description_chars:
        return f"Skill descriptions would take {chars:,} characters, and the budget is {now.max_description_chars:,}."
    return None


def record_review(vault: Vault, installs: Sequence[Install]) -> None:
    with transaction(vault.state) as state:
        spend_review(vault)
        state.execute("insert into skill_review values (?)", (json.dumps([str(i.folder) for i in installs]),))


def spend_review(vault: Vault) -> None:
    vault.state.execute("delete from skill_review")


def is_reviewed(vault: Vault, installs: Sequence[Install]) -> bool:
    row = vault.state.execute("select folders from skill_review").fetchone()
    return row is not None and {install.folder for install in installs} <= set(map(Path, json.loads(row[0])))


def _listed_chars(skill: ListedSkill) -> int:
    return 0 if skill.is_hidden else len(f"- {skill.folder.name}: {skill.description[:_LISTED_CHARS]}\n")
