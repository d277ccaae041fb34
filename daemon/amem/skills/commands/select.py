"""The notes that someone means by a cluster, a skill, a tag, a folder or a list of notes."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from amem.errors import AmemError, NotFound
from amem.home.paths import expanded
from amem.skills.drafts.pairing import member_notes, pair_with_clusters, status_named
from amem.skills.drafts.status import JobStatus, load_statuses
from amem.skills.find.clusters import cluster_named
from amem.skills.find.records import Cluster
from amem.skills.find.sync import CLUSTERS
from amem.skills.provenance import notes_with_ids
from amem.vault.index import Entry
from amem.vault.rules import BOARD_KINDS
from amem.vault.vault import Vault

MAX_NOTES = 100


@dataclass(frozen=True)
class Selection:
    entries: list[Entry]
    cluster: Cluster | None = None  # if it was named, rather than its notes
    slug: str | None = None  # if a draft or skill was named


def select_notes(vault: Vault, targets: Sequence[str]) -> Selection:
    if not targets or not all(target.strip() for target in targets):
        raise AmemError("There is nothing to compile.", "Name a cluster, a #tag, a folder or notes.")
    if len(targets) == 1 and (named := _named_job(vault, targets[0].strip())):
        return named
    entries = {entry.path: entry for target in targets for entry in _notes(vault, target.strip())}
    refuse_boards(entries.values())
    if len(entries) > MAX_NOTES:
        raise AmemError(
            f"That is {len(entries):,} notes, and a skill is made from {MAX_NOTES} at most.",
            "`amem clusters` shows which of them describe one job.",
        )
    return Selection([entries[path] for path in sorted(entries)])


def refuse_boards(entries: Iterable[Entry]) -> None:
    for entry in entries:
        if entry.kind in BOARD_KINDS:
            raise AmemError(f"{entry.path} is a {entry.kind}, and a skill is made from notes.", "Name other notes.")


def _named_job(vault: Vault, target: str) -> Selection | None:
    if target.startswith(("#", "tag:", "[[")) or target.endswith("/") or vault.index.by_path(target):
        return None
    CLUSTERS.catch_up(vault)
    status, cluster = status_named(vault, target), cluster_named(vault, target)
    # A cluster's id means all its notes, also those that were left out of its skill.
    if status and not (cluster and cluster.id == target):
        if entries := _present_notes(vault, status):
            return Selection(entries, slug=status.job.slug)
        if not cluster:
            cause = f"The notes of `{status.job.slug}` have all been deleted or made private."
            raise NotFound(cause, "Bring them back, or name other notes.")
    return Selection(notes_with_ids(vault, cluster.note_ids), cluster) if cluster else None


def _present_notes(vault: Vault, status: JobStatus) -> list[Entry]:
    paired = pair_with_clusters(vault, list(load_statuses(vault).values()))
    return member_notes(vault, status.job, paired.get(status.job.slug))


def _notes(vault: Vault, target: str) -> list[Entry]:
    if target.startswith(("#", "tag:")):
        return _countable(vault.index.with_tag(target.removeprefix("tag:")), f"No note has the tag `{target}`.")
    if in_folder := _in_folder(vault, target):
        return _countable(in_folder, f"`{target}` holds only daily notes, templates or amem's own output.")
    try:
        return [vault.find(target)]
    except NotFound as error:
        if tagged := vault.index.with_tag(target):
            return _countable(tagged, f"Only daily notes and templates have the tag `{target}`.")
        if vault.index.resolve(target):
            raise
        cause = f"No cluster, folder, tag or note is called `{target}`."
        raise NotFound(cause, "`amem clusters --all` lists clusters, and `amem recall` finds notes.") from error


def _in_folder(vault: Vault, target: str) -> list[Entry]:
    if target.strip("/") and (entries := vault.index.in_folder(target)):
        return entries
    with suppress(OSError, ValueError, RuntimeError):
        path = expanded(target)
        if path.is_dir() and (folder := vault.relative(path)) is not None:
            return vault.index.in_folder(folder)
    return []


def _countable(entries: list[Entry], cause: str) -> list[Entry]:
    if notes := [entry for entry in entries if entry.kind == "note"]:
        return notes
    raise NotFound(cause, "Name other notes.")
