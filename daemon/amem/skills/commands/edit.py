"""Saves the owner's edit of a draft, as if they had made it in the file."""

from pathlib import Path

from amem.errors import AmemError, Conflict, NotFound
from amem.home.files import replace_if_unchanged
from amem.skills.drafts.files import Draft, read_draft
from amem.skills.drafts.pairing import find_status
from amem.skills.drafts.sync import changing_skills
from amem.skills.linked_files import marks_of, without_marks
from amem.skills.results import Changed
from amem.skills.version import SKILL_FILE
from amem.vault.vault import Vault
from vault_schema.properties import render_document, split_document
from vault_schema.text import decode


def edit_draft(vault: Vault, slug: str, hash: str, file: str, text: str) -> Changed:
    """`text` takes the place of SKILL.md or of a reference, in the draft that has this hash."""
    with changing_skills(vault), vault.home.lock():
        status = find_status(vault, slug)
        draft = next((draft for draft in status.drafts if draft.version.hash == hash), None)
        if draft is None:
            raise _changed_meanwhile(slug)
        path = _path_of(draft, file)
        before = path.read_bytes()
        if read_draft(draft.path) != draft:
            raise _changed_meanwhile(slug)
        text = without_marks(text.replace("\r\n", "\n"))
        text = _with_drafts_properties(draft, text) if file == SKILL_FILE else text
        # The old stamp stays: it marks the file as edited, and says which text the next merge starts from.
        replace_if_unchanged(path, f"{text.rstrip()}\n{marks_of(decode(before))}", before)
    return Changed("corrected", status.job.slug, [str(path)], f"Saved your edit of {status.job.slug}.")


def _changed_meanwhile(slug: str) -> Conflict:
    return Conflict(f"The draft of `{slug}` has changed, so your edit was not saved.", "Make it in the new version.")


def _path_of(draft: Draft, file: str) -> Path:
    if file != SKILL_FILE and file not in draft.version.references:
        raise NotFound(f"The draft has no file `{file}`.", f"Name {SKILL_FILE} or one of its references.")
    path = draft.path if file == SKILL_FILE else draft.path.with_suffix("") / file
    if path.is_symlink():
        raise AmemError(f"{path} is a symbolic link, which amem does not write.", "Edit the file that it leads to.")
    return path


def _with_drafts_properties(draft: Draft, text: str) -> str:
    document = split_document(text)
    if document.error:
        raise AmemError(f"{SKILL_FILE}:{document.error.line}: {document.error}.", "Mend that line and save again.")
    shown = split_document(draft.version.text).properties
    hidden = {key: value for key, value in draft.properties.items() if key not in shown}
    return render_document(document.properties | hidden, document.body)
