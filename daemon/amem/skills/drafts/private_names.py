"""Renames a job or a dismissal whose slug reveals a private note."""

import re
from collections.abc import Sequence
from pathlib import Path

from amem.home.database import transaction
from amem.skills.drafts.pairing import member_notes, pair_with_clusters
from amem.skills.drafts.status import JobStatus, load_statuses
from amem.skills.drafts.store import move_job
from amem.skills.find.naming import name_job, slug_of
from amem.skills.find.records import Cluster
from amem.skills.jobs import Dismissals, load_jobs
from amem.skills.provenance import SourceNote, any_withheld, notes_with_ids, sources_of
from amem.vault.generated import Outcome
from amem.vault.hashing import digest
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.skill import name_fault

_NEUTRAL_SLUG = re.compile(r"private-[0-9a-f]{8}(-\d+)?")
_UNEDITED_HISTORY = "select id, folder from skill_history where slug = ? and not edited"


def withheld_records(vault: Vault) -> list[object]:
    """The records that involve a private note. When they change, their old bytes must be scrubbed."""
    jobs = [job for job in load_jobs(vault).values() if any_withheld(vault, [*job.sources, *job.named_from])]
    return [*jobs, *(slug for slug, notes in Dismissals(vault).sources.items() if any_withheld(vault, notes))]


def drop_private_names(vault: Vault, outcome: Outcome) -> None:
    """Rename such jobs and dismissals. A draft that was edited is the user's file, and keeps its name."""
    if any(_is_in_doubt(vault, job.slug, job.named_from) for job in load_jobs(vault).values()):
        statuses = list(load_statuses(vault).values())
        paired = pair_with_clusters(vault, statuses)
        for status in statuses:
            is_ours = all(vault.generates and not draft.edited for draft in status.drafts)
            if is_ours and _is_in_doubt(vault, status.job.slug, status.job.named_from):
                _rename_job(vault, status, paired.get(status.job.slug), outcome)
    for slug, sources in Dismissals(vault).sources.items():
        if _is_in_doubt(vault, slug, sources):
            entries = notes_with_ids(vault, (source.id for source in sources))
            if not _is_public(vault, slug, entries):
                with transaction(vault.state):
                    Dismissals(vault).lift([slug])
                    Dismissals(vault).add(_public_slug(vault, entries, sources), sources)


def _is_in_doubt(vault: Vault, slug: str, named_from: Sequence[SourceNote]) -> bool:
    """A neutral slug gives way to a real one when its notes are public again."""
    return bool(_NEUTRAL_SLUG.fullmatch(slug)) or any_withheld(vault, named_from)


def _rename_job(vault: Vault, status: JobStatus, cluster: Cluster | None, outcome: Outcome) -> None:
    job, old = status.job, status.job.slug
    entries = member_notes(vault, job, cluster)
    if _is_public(vault, old, entries):
        return
    known = [*(install.folder.name for install in status.installs), *([cluster.slug] if cluster else [])]
    wanted = next((slug for slug in known if not name_fault(slug) and _is_public(vault, slug, entries)), None)
    for row_id, folder in vault.state.execute(_UNEDITED_HISTORY, (old,)).fetchall():
        if Path(folder).name == old:
            vault.state.execute("delete from skill_history where id = ?", (row_id,))
    # An installed skill keeps its folder until the user approves the update, which has the new name.
    job.name = "" if job.name == old else job.name
    move_job(vault, status, wanted or _public_slug(vault, entries, job.sources), sources_of(entries), outcome)


def _is_public(vault: Vault, slug: str, entries: Sequence[Entry]) -> bool:
    """True if these notes could have given it."""
    if _NEUTRAL_SLUG.fullmatch(slug):
        return not entries
    known = " ".join(f"{e.path} {slug_of(e.title)} {' '.join(e.aliases)} {vault.index.text(e.key)}" for e in entries)
    known = f"{known.lower()} {name_job(entries).slug} use" if entries else ""
    return all(word.removesuffix("e") in known for word in re.sub(r"-\d$", "", slug).split("-"))


def _public_slug(vault: Vault, entries: Sequence[Entry], earlier: Sequence[SourceNote]) -> str:
    return name_job(entries).slug if entries else f"private-{digest([note.id for note in earlier])[:8]}"


def forget_stale_news(vault: Vault) -> None:
    """News of a job that has gone is of no use, and holds its slug."""
    state = vault.state
    stale_news = (
        "from events where kind in ('suggestion', 'update_waiting')"
        " and json_extract(data, '$.slug') not in (select slug from skill_jobs)"
    )
    if state.execute(f"select 1 {stale_news}").fetchone():
        state.execute(f"delete {stale_news}")
