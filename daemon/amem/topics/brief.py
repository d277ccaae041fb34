"""`brief`: scope a subject and create its set in one step."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from amem.errors import AmemError, Conflict
from amem.home.files import write_atomic
from amem.text.escaping import inline
from amem.text.secrets import has_secret
from amem.topics.folder import now, require_valid, require_writable, status_line, topics_folder
from amem.topics.plan import MAX_QUESTION_CHARS
from amem.vault.vault import Vault
from vault_schema.text import squeeze
from vault_schema.topic import PROFILES, question_key, render_topic_document, subject_slug

PROFILE_USES = {
    "web": "practice, tooling, standards and current events",
    "openalex": "the peer-reviewed literature of every discipline",
    "arxiv": "preprints in physics, mathematics, computer science and neighbouring fields",
    "vault": "your own notes",
}
MAX_SECTION_CHARS = 20_000
_SET = (
    "`brief.md` scopes the subject, and `outline.md` lists the questions of each round: both are yours to edit."
    " `findings/` holds one answer for each question and source profile, and `synthesis.md` draws them together."
)


@dataclass(frozen=True)
class Briefed:
    slug: str
    path: Path
    status: str
    profiles: list[str]
    questions: list[str]
    warnings: list[str]
    next_step: str


def new_folder(vault: Vault, subject: str, slug: str = "") -> Path:
    """The new set's folder. Raises if it cannot be made, so the CLI calls this before its interview."""
    require_writable(vault)
    if not subject.strip() or not (name := subject_slug(slug or subject)):
        raise AmemError("A topic needs a subject with a letter or digit in it.", "Name one, or give --slug as well.")
    folder = topics_folder(vault) / name
    if vault.rules.is_excluded(f"{folder.relative_to(vault.root).as_posix()}/brief.md"):
        raise AmemError(f"{folder} is excluded, so amem could not read it.", "Set `topics.folder` to another folder.")
    if os.path.lexists(folder):
        raise Conflict(f"{folder} already exists.", "Delete it, or choose a different slug with --slug.")
    return folder


def brief(
    vault: Vault,
    subject: str,
    *,
    questions: Sequence[str] = (),
    profiles: Sequence[str] = (),
    motivation: str = "",
    scope: str = "",
    success: str = "",
    slug: str = "",
    parent: str = "",
    relates_to: Sequence[str] = (),
) -> Briefed:
    chosen = list(dict.fromkeys(" ".join(profiles).lower().replace(",", " ").split())) or ["web"]
    if has_secret("\n".join([subject, slug, *questions, *profiles, motivation, scope, success, parent, *relates_to])):
        raise AmemError("The brief holds a secret, and its words go to search services.", "Take it out.")
    if unknown := [name for name in chosen if name not in PROFILES]:
        raise AmemError(f"There is no profile `{unknown[0]}`.", f"Choose from {', '.join(PROFILES)}.")
    if (
        max(map(len, [subject, *questions])) > MAX_QUESTION_CHARS
        or len(motivation + scope + success) > MAX_SECTION_CHARS
    ):
        limits = (
            f"{MAX_QUESTION_CHARS:,} characters for the subject and each question, {MAX_SECTION_CHARS:,} for the rest"
        )
        raise AmemError(f"The brief is too long: the limits are {limits}.", "Shorten it.")
    asked = list({question_key(text): squeeze(text) for text in questions if text.strip()}.values())
    links: dict[str, Any] = {
        "parent": squeeze(parent),
        "relates_to": [squeeze(one) for one in relates_to if one.strip()],
    }
    links = {key: value for key, value in links.items() if value}
    sections = {
        "Subject": inline(subject),
        "Motivation": inline(motivation),
        "Scope": inline(scope),
        "Questions": "\n".join(f"- {inline(question)}" for question in asked),
        "Success Criteria": inline(success),
    }
    with vault.home.lock():
        folder = new_folder(vault, subject, slug)
        state = {"status": "briefed", "slug": folder.name, "round_count": 0, "finding_count": 0, "primary": "brief.md"}
        status = {"Set": _SET, "Status": status_line(folder.name, "briefed", ["brief"])}
        made = {"author": vault.config.topics.author, "now": now()}
        title = inline(subject)
        documents = {
            "brief": render_topic_document(
                "brief", "brief", f"Brief: {title}", {"source_profiles": chosen, **links}, sections, **made
            ),
            "manifest": render_topic_document("manifest", folder.name, title, state | links, status, **made),
        }
        _create(folder, documents)
    step = f"edit {folder / 'brief.md'} if you like, then run `amem topic outline {folder.name}`"
    return Briefed(folder.name, folder, "briefed", chosen, asked, _advice(vault, chosen), step)


def _create(folder: Path, documents: dict[str, str]) -> None:
    building = folder.with_name(f".{folder.name}.tmp")
    shutil.rmtree(building, ignore_errors=True)
    try:
        for kind, text in documents.items():
            require_valid(text, kind, folder / f"{kind}.md")
            write_atomic(building / f"{kind}.md", text)
        building.rename(folder)
    finally:
        shutil.rmtree(building, ignore_errors=True)


def _advice(vault: Vault, profiles: list[str]) -> list[str]:
    settings, advice = vault.config.topics, []
    if "web" in profiles and not settings.web.provider:
        advice.append(
            "no web search is configured, so `web` pairs will be skipped; set `topics.web.provider` in config.yaml,"
            " or add `vault`, `arxiv` or `openalex` to the brief's `source_profiles`"
        )
    if "openalex" in profiles and not settings.openalex.api_key_env:
        advice.append(
            "without a key, OpenAlex allows only a few searches a day; get a free one at openalex.org/settings/api"
            " and name its variable in `topics.openalex.api_key_env`"
        )
    return advice
