"""When a note turns private, the topic documents that quote it are withdrawn."""

from pathlib import Path

from amem.errors import AmemError, Problem
from amem.home.files import read_text, write_atomic
from amem.vault.generated import Outcome
from amem.vault.vault import Vault
from vault_schema.note import is_private
from vault_schema.stamp import is_unedited
from vault_schema.text import FormatError

_LINKS_TO_UNREAD_NOTES = """
select distinct notes.path, files.path from notes
join links on links.source = notes.key join files on files.key = links.destination
where notes.path >= ? and notes.path < ? and notes.kind = 'pack' and lower(files.path) like '%.md'
and not exists (select 1 from notes as cited where cited.key = files.key)
"""
_WITHDRAWN = "Withdrawn: this quoted a note that has since become private or excluded.\n"


def withdraw_private_quotes(vault: Vault) -> Outcome:
    """Quarantines them and reopens their sets. With nothing to do, this is one query."""
    outcome = Outcome()
    folder = Path(vault.config.topics.folder).as_posix()
    rows = vault.index.db.execute(_LINKS_TO_UNREAD_NOTES, (f"{folder}/", f"{folder}0")).fetchall()
    withheld = {cited for _, cited in rows if _is_withheld(vault, cited)} if vault.config.generate else set()
    for slug in sorted({path[len(folder) + 1 :].partition("/")[0] for path, cited in rows if cited in withheld}):
        with vault.home.lock():
            _withdraw(vault, slug, withheld, outcome)
    if outcome.removed:
        vault.index.set_meta("purge_due", 1)
        vault.catch_up()
    return outcome


def _is_withheld(vault: Vault, path: str) -> bool:
    try:
        return vault.rules.is_excluded(path) or is_private(read_text(vault.root / path))
    except AmemError:
        return False


def _withdraw(vault: Vault, slug: str, withheld: set[str], outcome: Outcome) -> None:
    from amem.topics.folder import Topic, quarantine, topics_folder
    from amem.topics.settle import settle
    from vault_schema.topic import parse_document, render_properties
    from vault_schema.topic_citations import parse_references

    root = topics_folder(vault) / slug
    before = len(outcome.removed)
    for path in sorted([*root.glob("*synthesis*"), *root.glob("findings/**/*.md*")]):
        try:
            document = parse_document(text := read_text(path))
            references = parse_references(document.sections.get("sources", ""))
        except (AmemError, FormatError):
            continue
        if not any(cited.is_note and vault.index.resolve(cited.note_path) in withheld for cited in references):
            continue
        marker = path if path.name.startswith(".") else quarantine(path)
        if is_unedited(text):
            kept = {key: document.text(key) for key in ("question", "source_profile") if document.kind == "finding"}
            write_atomic(marker, (render_properties(kept) if kept else "") + _WITHDRAWN)
        if marker != path:
            outcome.removed.append(path)
            left = "" if is_unedited(text) else f" (you had edited it, so {marker.name} still holds the quotes)"
            message = f"quoted a note that is now private, and was withdrawn{left}; run `amem topic conduct {slug}`"
            outcome.problems.append(Problem(path.relative_to(vault.root).as_posix(), message))
    if len(outcome.removed) > before:
        try:
            settle(Topic(vault, slug), 1, **({} if (root / "synthesis.md").exists() else {"primary": "brief.md"}))
        except AmemError as error:
            outcome.problems.append(Problem(root.relative_to(vault.root).as_posix(), str(error)))
