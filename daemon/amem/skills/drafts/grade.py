"""The gate, asked about one version of a job's skill, with what is known of who wrote and reviewed it."""

import json
import sqlite3
from dataclasses import asdict

from amem import __version__
from amem.skills.drafts.edits import own_lines
from amem.skills.drafts.files import Draft
from amem.skills.drafts.status import JobStatus
from amem.skills.gate.grade import Authorship, grade_skill
from amem.skills.gate.sources import clean_notes
from amem.skills.install.installed import Install
from amem.skills.jobs import DRAFT, OUTLINE
from amem.skills.provenance import cited_notes, line_checksum, notes_with_ids
from amem.skills.results import Grade
from amem.skills.version import Version
from amem.skills.write.markup import OUTLINE_NOTICE
from amem.skills.write.written import kept_writing
from amem.vault.hashing import digest
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.text import squeeze

_KEPT_GRADES = 200


def notes_behind(vault: Vault, status: JobStatus, version: Version) -> list[Entry]:
    """The notes that its footer names, since an edited text may be older than the job's membership."""
    cited = list(cited_notes(vault, version.text, status.job.sources).values())
    ids = [entry.id for entry in cited if entry]
    if not cited or not all(cited):
        ids += [source.id for source in status.job.sources]
    return notes_with_ids(vault, ids)


def grade_version(vault: Vault, status: JobStatus, version: Version, *, is_generated: bool = False) -> Grade:
    """`is_generated` says that amem has only just composed it."""
    entries, threshold = notes_behind(vault, status, version), vault.config.skills.threshold
    authorship = _authorship(vault, status, version, is_generated)
    key = digest([__version__, version.hash, [(e.path, e.hash) for e in entries], repr(authorship), threshold])
    db = _grades(vault)
    if row := db.execute("select mark from grades where key = ?", (key,)).fetchone():
        return Grade(**json.loads(row[0]))
    result = grade_skill(version.text, version.references, clean_notes(vault, entries), authorship, threshold)
    newest = db.execute("insert or replace into grades values (?, ?)", (key, json.dumps(asdict(result)))).lastrowid
    db.execute("delete from grades where rowid <= ?", ((newest or 0) - _KEPT_GRADES,))
    return result


def your_lines(status: JobStatus, version: Version) -> list[str]:
    """Of an edited draft, those that amem did not write; of any text, those that were approved as the owner's."""
    job, texts = status.job, {DRAFT: version.text, **version.references}
    lines = [line for text in texts.values() for line in text.split("\n") if line_checksum(line) in job.yours]
    if job.generated and any(held.edited and held.version == version for held in status.drafts):
        lines += (line for name, text in texts.items() for line in own_lines(job.generated.get(name, ""), text))
    return list(dict.fromkeys(map(squeeze, lines)))


def _authorship(vault: Vault, status: JobStatus, version: Version, is_generated: bool) -> Authorship:
    job = status.job
    yours = () if is_generated else tuple(your_lines(status, version))
    holders: list[Draft | Install] = [] if is_generated else [*status.drafts, *status.installs]
    is_edited = bool(yours) or any(held.edited and held.version == version for held in holders)
    members = notes_with_ids(vault, (source.id for source in job.sources))
    written = kept_writing(vault, job.slug, members)
    is_outline = OUTLINE_NOTICE in version.text or (job.writer == OUTLINE and written is None)
    # An installed text may be older than the one that was reviewed.
    is_latest = is_generated or any(draft.version.reads_like(version) for draft in status.drafts)
    if written is None or is_outline or not is_latest:
        return Authorship(is_outline, is_edited, yours)
    return Authorship(
        False, is_edited, yours, written.review, is_behind=written.is_behind(members), doubts=written.doubts
    )


def forget_grades(vault: Vault) -> None:
    _grades(vault).execute("delete from grades")


def _grades(vault: Vault) -> sqlite3.Connection:
    return vault.cache_db("grades", 2, "create table grades (key text primary key, mark text not null)")
