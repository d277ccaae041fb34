"""Draft files: `<slug>.md` is the SKILL.md text with a few more properties, and `<slug>/` holds its references."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from amem.home.files import bytes_if_present, replace_if_unchanged, write_atomic
from amem.skills.drafts.edits import merge_into
from amem.skills.jobs import DRAFT, OUTLINE, Job, draft_path
from amem.skills.linked_files import (
    is_edited,
    remove_empty_folders,
    remove_note,
    text_if_present,
    with_link_mark,
    without_marks,
    write_note,
)
from amem.skills.version import Version, reference_files
from amem.text.escaping import inline
from amem.text.secrets import redact
from amem.vault.generated import Outcome, new_version_path
from amem.vault.hashing import digest
from amem.vault.vault import Vault
from vault_schema.note import is_private
from vault_schema.properties import find_property, render_document, split_document
from vault_schema.stamp import Stamp, add_stamp, added_properties, read_stamp
from vault_schema.text import decode
from vault_schema.yaml_text import as_bool

BOXES = ("approve", "dismiss")
ORIGIN_PROPERTY, WRITER_PROPERTY, REASONS_PROPERTY = "amem_draft", "amem_writer", "amem_reasons"
_MOST_REASONS = 8
# Plugins put these on every file.
_FILE_TIME = re.compile(r"(?:date[ _-]?)?(?:created|updated|modified)(?:[ _-]?(?:at|date))?", re.I)
_BOX_LINE = re.compile(rf"""^(["']?(?:{"|".join(BOXES)})["']?[ \t]*:).*""", re.I | re.M)


@dataclass(frozen=True)
class Draft:
    path: Path
    version: Version
    properties: dict[str, Any]
    stamp: Stamp | None
    text_edited: bool
    edited: bool  # its text or any of its references
    ticked: frozenset[str] = frozenset()
    is_annotated: bool = False  # the owner gave it a property


def read_draft(path: Path) -> Draft | None:
    text = text_if_present(path)
    if text is None:
        return None
    if is_private(text):
        return Draft(path, Version.of("", {}), {}, None, text_edited=True, edited=True)
    references = [found for found in reference_files(path.with_suffix("")) if not is_private(found[2])]
    text_edited = is_edited(path, text)
    return Draft(
        path,
        Version.of(text, {name: content for name, _, content in references}),
        split_document(text).properties,
        read_stamp(text),
        text_edited,
        edited=text_edited or any(is_edited(file, content) for _, file, content in references),
        ticked=_ticked(text),
        is_annotated=bool(_owners_properties(text)),
    )


def _owners_properties(text: str) -> dict[str, Any]:
    added = added_properties(text)
    return {key: value for key, value in added.items() if value and key not in BOXES and not _FILE_TIME.fullmatch(key)}


def _ticked(text: str) -> frozenset[str]:
    """Only a tick that can be cleared counts, or it would go on approving every later text."""
    now, cleared = (split_document(version).properties for version in (text, _unticked(text)))
    return frozenset(b for b in BOXES if as_bool(find_property(now, b)) and not as_bool(find_property(cleared, b)))


def _unticked(text: str) -> str:
    block = split_document(text).block
    return text.replace(block, _BOX_LINE.sub(r"\1 false", block), 1)


def read_drafts(vault: Vault, slug: str) -> tuple[Draft | None, Draft | None]:
    """The draft, and the new version that waits beside it if it was edited."""
    path = draft_path(vault, slug)
    return read_draft(path), read_draft(new_version_path(path))


def write_draft(vault: Vault, job: Job, version: Version, reasons: Sequence[str], outcome: Outcome) -> None:
    """Write it and note that in `job`. `reasons` are the gate's, for a text that falls short."""
    path = draft_path(vault, job.slug)
    text = _draft_text(vault, job, version, reasons)
    with vault.home.lock():
        current, beside = read_draft(path), new_version_path(path)
        is_kept = current is not None and current.text_edited
        before, base = len(outcome.written), job.generated.get(DRAFT)
        target = next((p for p in (path, beside)[: 1 + is_kept] if merge_into(p, base, text, "draft", outcome)), None)
        is_merged = target is not None
        if not is_merged and (not is_kept or job.beside or version.hash != job.composed):
            target = write_note(vault, path, text, "draft", outcome).path
        if target:
            if len(outcome.written) > before:
                # A box that someone ticked is carried over, but it was ticked for another text.
                untick(vault, target)
            job.beside = target != path
            # The references of an edited draft that cannot be merged stay as they are, to fit its text.
            if is_merged or job.beside or not is_kept:
                _write_references(vault, job, target, version.references, outcome)
            if not job.beside:
                remove_references(vault, beside, outcome)
            job.generated = {DRAFT: text, **version.references}
    stamp = read_stamp(add_stamp(with_link_mark(text), "draft", 1))
    job.stamp, job.composed, job.references = stamp.hash if stamp else "", version.hash, list(version.references)


def as_generated(draft: Draft) -> dict[str, str]:
    """The files of an unedited draft, without the properties that someone added."""
    document = split_document(without_marks(text_if_present(draft.path) or ""))
    own = {key: value for key, value in document.properties.items() if draft.stamp and key in draft.stamp.keys}
    return {DRAFT: render_document(own, document.body.rstrip() + "\n"), **draft.version.references}


def _draft_text(vault: Vault, job: Job, version: Version, reasons: Sequence[str]) -> str:
    document = split_document(version.text)
    properties = {**document.properties, ORIGIN_PROPERTY: "requested" if job.requested else "suggested"}
    if job.writer != OUTLINE:
        properties[WRITER_PROPERTY] = job.writer
    if version.references:
        # So that the draft's stamp changes whenever a reference does.
        properties["amem_references"] = digest(version.references)
    if reasons:
        properties[REASONS_PROPERTY] = [inline(redact(reason).replace("`", "'")) for reason in reasons[:_MOST_REASONS]]
    if vault.config.skills.approve_in_vault:
        properties |= dict.fromkeys(BOXES, False)
    return render_document(properties, document.body)


def _write_references(vault: Vault, job: Job, draft: Path, references: dict[str, str], outcome: Outcome) -> None:
    folder = draft.with_suffix("")
    for name, text in references.items():
        if not merge_into(folder / name, job.generated.get(name), text, "reference", outcome):
            write_note(vault, folder / name, text, "reference", outcome)
    remove_references(vault, draft, outcome, keep=[folder / name for name in references])


def remove_references(vault: Vault, draft: Path, outcome: Outcome, keep: Sequence[Path] = ()) -> None:
    folder = draft.with_suffix("")
    if folder.is_dir() and not folder.is_symlink():
        for path in set(folder.rglob("*.md")) - {*keep, *map(new_version_path, keep)}:
            remove_note(vault, path, outcome)
        remove_empty_folders(folder)


def remove_draft(vault: Vault, path: Path, outcome: Outcome) -> None:
    """Delete one draft file with its references, unless its text was edited."""
    draft = read_draft(path)
    if draft is None or not draft.text_edited:
        if draft and draft.is_annotated:
            _keep_properties(vault, path, outcome)
        remove_references(vault, path, outcome)
        remove_note(vault, path, outcome)


def _keep_properties(vault: Vault, draft: Path, outcome: Outcome) -> None:
    """In a note of their own. It does not name the draft, whose name may have turned private."""
    properties = _owners_properties(text_if_present(draft) or "")
    path = draft.with_name(f"Your properties {digest(properties)[:6]}.md")
    with vault.home.lock():
        if not path.exists():
            write_atomic(path, render_document(properties, "You gave these properties to a draft that has gone.\n"))
            outcome.written.append(path)


def untick(vault: Vault, path: Path) -> None:
    """Clear the boxes, and change nothing else."""
    with vault.home.lock():
        if (data := bytes_if_present(path)) is not None:
            text = decode(data)
            if _ticked(text):
                replace_if_unchanged(path, _unticked(text), data)
