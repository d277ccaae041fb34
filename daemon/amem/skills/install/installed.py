"""What lies in Claude Code's skill folders: amem's skills, and everyone else's."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from amem.home.home import claude_path
from amem.skills.install.claude_settings import plugin_files, plugin_skill_folders
from amem.skills.linked_files import text_if_present
from amem.skills.provenance import SourceNote, load_sources
from amem.skills.version import SKILL_FILE, Version, reference_files
from amem.vault.hashing import digest
from amem.vault.vault import Vault
from vault_schema.properties import split_document
from vault_schema.stamp import is_unedited, read_stamp
from vault_schema.text import squeeze
from vault_schema.yaml_text import as_bool, as_text

SKILL_FORMAT = 1


@dataclass(frozen=True)
class Install:
    """A skill that amem wrote from this vault."""

    slug: str
    folder: Path
    project: str | None
    sources: list[SourceNote]
    files: dict[str, str]  # amem's files as they are on disk; others in the folder are never touched
    version: Version
    edited: bool

    @property
    def path(self) -> Path:
        return self.folder / SKILL_FILE


@dataclass(frozen=True)
class ListedSkill:
    """Any skill, as Claude Code lists it to the model."""

    folder: Path
    description: str
    by_amem: bool
    is_guide: bool = False
    is_hidden: bool = False  # only the user can call it, so it takes no room in the listing

    @property
    def hash(self) -> str:
        return digest([self.folder.name, self.description])


def skills_root(project: str | None) -> Path:
    return Path(project, ".claude", "skills") if project else claude_path() / "skills"


def skill_folders(project: str | None) -> list[Path]:
    try:
        return sorted(skills_root(project).iterdir())
    except OSError:
        return []


def listed_skills(projects: Iterable[str | None] = ()) -> list[ListedSkill]:
    """The user's skills, their plugins' and those of the projects."""
    listed = []
    own = (folder for project in (None, *projects) for folder in skill_folders(project))
    for folder in dict.fromkeys([*own, *plugin_skill_folders()]):
        if text := text_if_present(folder / SKILL_FILE):
            properties = split_document(text).properties
            said = " ".join(as_text(properties.get(key)) for key in ("description", "when_to_use"))
            by_amem, is_guide = _is_stamped(text, "skill"), _is_stamped(text, "guide")
            is_hidden = bool(as_bool(properties.get("disable-model-invocation")))
            listed.append(ListedSkill(folder, squeeze(said), by_amem, is_guide, is_hidden))
    return listed


def job_skills() -> list[ListedSkill]:
    """The user's skills that may do a job: all but those that connect Claude Code to amem."""
    return [skill for skill in listed_skills() if not skill.is_guide]


def skills_marker() -> str:
    """Changes whenever one of the user's skills does."""
    signatures = []
    for file in (*(folder / SKILL_FILE for folder in skill_folders(None)), *plugin_files()):
        with suppress(OSError):
            signatures.append((str(file), file.stat().st_ctime_ns))
    return digest(signatures)


def read_install(slug: str, folder: Path, project: str | None, sources: list[SourceNote]) -> Install | None:
    text = text_if_present(folder / SKILL_FILE)
    if not text or not _is_stamped(text, "skill"):
        return None
    references = {name: content for name, _, content in reference_files(folder) if _is_stamped(content, "reference")}
    files = {SKILL_FILE: text, **references}
    edited = (folder / SKILL_FILE).is_symlink() or not all(map(_is_as_written, files.values()))
    return Install(slug, folder, project, sources, files, Version.of_files(files), edited)


def load_installs(vault: Vault) -> list[Install]:
    """The disk has the last word: a skill that was deleted or replaced by hand is not among them."""
    rows = vault.state.execute("select slug, folder, project, sources from skill_installs order by folder").fetchall()
    found = (read_install(slug, Path(folder), project, load_sources(notes)) for slug, folder, project, notes in rows)
    return [install for install in found if install and install.folder.parent == skills_root(install.project)]


def _is_stamped(text: str, kind: str) -> bool:
    stamp = read_stamp(text)
    return stamp is not None and stamp.kind == kind


def _is_as_written(text: str) -> bool:
    # In a skill, unlike a note, an added property such as `allowed-tools` is a real edit.
    stamp = read_stamp(text)
    return (
        stamp is not None
        and stamp.version <= SKILL_FORMAT
        and set(split_document(text).properties) <= set(stamp.keys)
        and is_unedited(text)
    )
