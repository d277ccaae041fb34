"""When a note turns private, the topic documents that quote it are withdrawn."""

from pathlib import Path

from amem.errors import AmemError, Problem
from amem.home.files import read_text
from amem.vault.generated import Outcome, write_generated
from amem.vault.products import Product
from amem.vault.reconcile import catch_up_index
from amem.vault.vault import Vault
from vault_schema.stamp import is_unedited
from vault_schema.text import FormatError

# The index withholds a document that names such a note's path. After a rename, only its links lead there.
_AFFECTED = """
select path from files where withheld = 'pack' and path >= ?1 and path < ?2
union select notes.path from notes
join links on links.source = notes.key join files on files.key = links.destination
where notes.kind = 'pack' and notes.path >= ?1 and notes.path < ?2 and files.withheld = 'note'
"""
_WITHDRAWN = "Withdrawn: this quoted a note that has since become private or excluded.\n"


def withdraw_private_quotes(vault: Vault) -> Outcome:
    """Quarantines them and reopens their sets. With nothing to do, this is one query."""
    outcome = Outcome()
    folder = Path(vault.config.topics.folder).as_posix()
    rows = vault.index.db.execute(_AFFECTED, (f"{folder}/", f"{folder}0")).fetchall() if vault.generates else []
    for slug in sorted({path[len(folder) + 1 :].partition("/")[0] for (path,) in rows}):
        with vault.home.lock():
            _withdraw(vault, slug, outcome)
    if outcome.removed:
        vault.index.set_meta("purge_due", 1)
        vault.index.raise_privacy_revision()
        catch_up_index(vault)
    return outcome


# A topic set changes only when its owner runs a round, so it has no update.
TOPIC_QUOTES = Product("topic quotes", lambda vault, notes: withdraw_private_quotes(vault))


def _withdraw(vault: Vault, slug: str, outcome: Outcome) -> None:
    from amem.topics.folder import STAMP, Topic, quarantine, topics_folder
    from amem.topics.plan import record_progress
    from vault_schema.topic import SCHEMA_VERSION, parse_document, render_properties
    from vault_schema.topic_citations import parse_references

    root = topics_folder(vault) / slug
    withheld = {path for (path,) in vault.index.db.execute("select path from files where withheld = 'note'").fetchall()}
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
            notice = (render_properties(kept) if kept else "") + _WITHDRAWN
            write_generated(vault, marker, notice, STAMP, SCHEMA_VERSION, overwrite=True)
        if marker != path:
            outcome.removed.append(path)
            left = "" if is_unedited(text) else f" (you had edited it, so {marker.name} still holds the quotes)"
            message = f"quoted a note that is now private, and was withdrawn{left}; run `amem topic conduct {slug}`"
            outcome.problems.append(Problem(path.relative_to(vault.root).as_posix(), message))
    if len(outcome.removed) > before:
        try:
            record_progress(
                Topic(vault, slug), 1, **({} if (root / "synthesis.md").exists() else {"primary": "brief.md"})
            )
        except AmemError as error:
            outcome.problems.append(Problem(root.relative_to(vault.root).as_posix(), str(error)))
