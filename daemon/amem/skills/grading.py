"""The gate, asked about one version of a job's skill beside the skills it would compete with."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict

from amem import __version__
from amem.search.log import logged_queries
from amem.skills.gate import grade_skill
from amem.skills.installed import listed_skills
from amem.skills.provenance import cited_notes, notes_with_ids
from amem.skills.results import Mark
from amem.skills.standing import Standing
from amem.skills.version import Version
from amem.vault.hashing import digest
from amem.vault.index import Entry
from amem.vault.vault import Vault

_PARTS = ("structure", "grounding", "completeness", "triggering", "rubric")
_KEPT_GRADES = 200


def notes_behind(vault: Vault, standing: Standing, version: Version) -> list[Entry]:
    """The notes that its footer names, since an edited text may be older than the job's membership."""
    cited = list(cited_notes(vault, version.text, standing.job.sources).values())
    ids = [entry.id for entry in cited if entry]
    if not cited or not all(cited):
        ids += [source.id for source in standing.job.sources]
    return notes_with_ids(vault, ids)


def mark(
    vault: Vault,
    standing: Standing,
    version: Version,
    projects: Sequence[str | None] = (),
    *,
    with_model: bool = False,
) -> Mark:
    entries = notes_behind(vault, standing, version)
    own = {version.name, *(install.folder.name for install in standing.installs)}
    listed = listed_skills(projects or standing.projects)
    rivals = {skill.folder.name: skill.description for skill in listed if skill.folder.name not in own}
    threshold = vault.config.skills.threshold
    notes = [(entry.path, entry.hash) for entry in entries]
    key = digest([__version__, version.hash, notes, rivals, threshold, queries_behind(vault, entries)])
    if not with_model and (row := _grades(vault).execute("select mark from grades where key = ?", (key,)).fetchone()):
        return Mark(**json.loads(row[0]))
    grade = grade_skill(vault, version.text, entries, version.references, rivals, with_model=with_model)
    parts = {part: round(value, 2) for part in _PARTS if (value := getattr(grade, part)) is not None}
    result = Mark(round(grade.score, 2), grade.passes(threshold), parts, list(grade.reasons))
    if not with_model:
        db = _grades(vault)
        newest = db.execute("insert or replace into grades values (?, ?)", (key, json.dumps(asdict(result)))).lastrowid
        db.execute("delete from grades where rowid <= ?", ((newest or 0) - _KEPT_GRADES,))
    return result


def queries_behind(vault: Vault, entries: Sequence[Entry]) -> str:
    """A hash of the searches that found these notes, whose words go into a description and its grade."""
    ids = {entry.id for entry in entries}
    return digest(sorted({logged.query for logged in logged_queries(vault) if ids.intersection(logged.note_ids)}))


def _grades(vault: Vault) -> sqlite3.Connection:
    return vault.cache_db("grades", 1, "create table grades (key text primary key, mark text not null)")
