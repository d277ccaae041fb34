"""One version of a skill, wherever it lies: its SKILL.md, its references, and the hash that an approval names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import unified_diff
from functools import cached_property
from pathlib import Path
from typing import Self

from amem.skills.linked_files import text_if_present, without_marks
from amem.text.secrets import redact
from amem.vault.hashing import digest
from vault_schema.properties import render_document, split_document
from vault_schema.skill import ALLOWED_PROPERTIES
from vault_schema.stamp import add_stamp, read_stamp
from vault_schema.text import squeeze
from vault_schema.yaml_text import as_text

SKILL_FILE = "SKILL.md"
REFERENCES = "references"
_CITED_LINES = re.compile(r"(?<=\]\])(?: L\d+(?:-\d+)?)+")
# Claude Code acts on these. They stay in the text, so that the gate refuses them rather than amem dropping them unseen.
_ACTIVE_PROPERTY = re.compile(
    "agent|allowed-tools|argument-hint|arguments|background|context|disable-model-invocation|disallowed-tools"
    "|effort|hooks|model|paths|shell|user-invocable|when-to-use"
)


@dataclass(frozen=True)
class Version:
    text: str
    references: dict[str, str]

    @classmethod
    def of(cls, text: str, references: Mapping[str, str]) -> Self:
        """Without stamps, and without the properties that belong to a draft or to Obsidian."""
        document = split_document(text := _unstamped(text))
        if not document.error:
            kept = {key: value for key, value in document.properties.items() if _is_skill_property(key)}
            text = render_document(kept, document.body)
        return cls(text, {name: _unstamped(references[name]) for name in sorted(references)})

    @classmethod
    def of_files(cls, files: Mapping[str, str]) -> Self:
        return cls.of(files[SKILL_FILE], {name: text for name, text in files.items() if name != SKILL_FILE})

    @cached_property
    def hash(self) -> str:
        return digest([self.text, self.references])

    @cached_property
    def name(self) -> str:
        return as_text(split_document(self.text).properties.get("name"))

    @cached_property
    def description(self) -> str:
        return squeeze(as_text(split_document(self.text).properties.get("description")))

    def reads_like(self, other: "Version") -> bool:
        """True if they differ at most in what a linter changes, and in the line numbers that they cite."""
        if self == other:
            return True
        ours, theirs = (
            {name: read_stamp(add_stamp(_CITED_LINES.sub("", text), "skill", 1)) for name, text in v.files().items()}
            for v in (self, other)
        )
        return ours == theirs

    def files(self) -> dict[str, str]:
        """As they are installed."""
        references = {name: add_stamp(text, "reference", 1) for name, text in self.references.items()}
        return {SKILL_FILE: add_stamp(self.text, "skill", 1), **references}


def safe_difference(installed: Version, other: Version, label: str = "draft") -> str:
    """With secrets redacted."""
    old, new = ({SKILL_FILE: version.text, **version.references} for version in (installed, other))
    lines: list[str] = []
    for name in {**old, **new}:
        before, after = (redact(files.get(name, "")).splitlines() for files in (old, new))
        lines += unified_diff(before, after, f"installed/{name}", f"{label}/{name}", lineterm="")
    return "\n".join(lines)


def reference_files(folder: Path) -> Iterator[tuple[str, Path, str]]:
    """(name, path, text) of each Markdown file in the folder's references, new versions aside."""
    root = folder / REFERENCES
    for path in sorted(root.rglob("*.md")) if root.is_dir() and not root.is_symlink() else []:
        is_plain = not (path.is_symlink() or path.name.startswith(".") or path.name.endswith(".new.md"))
        if is_plain and (text := text_if_present(path)):
            yield path.relative_to(folder).as_posix(), path, text


def _unstamped(text: str) -> str:
    return without_marks(text).rstrip() + "\n"


def _is_skill_property(key: str) -> bool:
    return key in ALLOWED_PROPERTIES or bool(_ACTIVE_PROPERTY.fullmatch(key.lower().replace("_", "-")))
