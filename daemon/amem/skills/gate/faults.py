"""What no skill may hold, whoever wrote it."""

import re
from collections.abc import Mapping

from amem.skills.gate.untrusted import agent_address
from amem.text.escaping import has_invisible
from amem.text.secrets import find_secrets
from vault_schema.skill import (
    ALLOWED_PROPERTIES,
    BUNDLED_NAMES,
    SkillDocument,
    description_fault,
    load_faults,
    name_fault,
)

MAX_SKILL_CHARS = 200_000
_MOST_OF_A_KIND = 20
CONFLICT_START, CONFLICT_END = "<<<<<<< your edit", ">>>>>>> from the notes"
_SECTION = re.compile(r"(?:### )?(\d{1,4})\. |## ")
_REFERENCE_PATH = re.compile(r"references/[A-Za-z0-9][\w.-]{0,99}")


def hard_faults(text: str, document: SkillDocument, references: Mapping[str, str]) -> list[str]:
    """Each names a place and never quotes it."""
    faults = [f"SKILL.md:{document.error.line}: {document.error}"] if document.error else []
    faults += (
        f"SKILL.md has the property `{key[:40]}`; only {', '.join(sorted(ALLOWED_PROPERTIES))} are allowed"
        for key in document.properties
        if key not in ALLOWED_PROPERTIES
    )
    metadata = document.properties.get("metadata") or {}
    if not isinstance(metadata, dict) or not all(isinstance(value, str) for value in metadata.values()):
        faults.append("`metadata` must map names to text")
    faults += filter(None, (name_fault(document.name), description_fault(document.description)))
    if document.name in BUNDLED_NAMES:
        faults.append(f"the name `{document.name}` would take the place of a skill or command of Claude Code")
    faults += (f"{_place('SKILL.md', text, line)} {effect}" for line, effect in load_faults(text)[:_MOST_OF_A_KIND])
    faults += (f"{path!r} is not a file in references/" for path in references if not _REFERENCE_PATH.fullmatch(path))
    for path, content in {"SKILL.md": text.removeprefix("\ufeff"), **references}.items():
        faults += (
            f"{_place(path, content, secret.line)} holds a secret" for secret in find_secrets(content)[:_MOST_OF_A_KIND]
        )
        if (marker := max(content.find(CONFLICT_START), content.find(CONFLICT_END))) >= 0:
            place = _place(path, content, content.count("\n", 0, marker) + 1)
            faults.append(f"{place} has a conflict between your edit and the notes: keep one and delete the markers")
        if has_invisible(content):
            line = next(number for number, line in enumerate(content.split("\n"), 1) if has_invisible(line))
            faults.append(f"{_place(path, content, line)} holds invisible characters")
        if (offset := agent_address(content)) is not None:
            line = content.count("\n", 0, offset) + 1
            faults.append(f"{_place(path, content, line)} tries to redirect the agent")
    # YAML escapes can hide both from a look at the file's own text.
    if not faults and (has_invisible(document.description) or agent_address(document.description) is not None):
        faults.append("the description holds invisible characters or tries to redirect the agent")
    return faults


def _place(path: str, text: str, line: int) -> str:
    """With the step, since a draft has a few more lines than the skill made from it."""
    above = text.split("\n", line)[:line]
    heading = next((found for before in reversed(above) if (found := _SECTION.match(before))), None)
    return f"{path}:{line}" + (f" (step {heading[1]})" if heading and heading[1] else "")
