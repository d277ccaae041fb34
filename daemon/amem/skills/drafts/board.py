"""The suggestions in rank order, with what nearly qualifies and the best single how-tos."""

from dataclasses import replace

from amem.skills.drafts.grade import grade_version
from amem.skills.drafts.pairing import pair_with_clusters
from amem.skills.drafts.status import JobStatus, load_statuses, notes_revision, revision_of
from amem.skills.find.clusters import best_how_tos, cluster_of, list_clusters
from amem.skills.find.records import Cluster, Verdict
from amem.skills.jobs import Dismissals
from amem.skills.provenance import SourceNote, cites_withheld, notes_with_ids
from amem.skills.results import MOST_RUNNERS_UP, Board, Covered, Criterion, Dismissal, NearMiss, SingleHowTo, Suggestion
from amem.skills.write.task_kinds import open_kinds
from amem.text.secrets import redact
from amem.vault.vault import Vault
from vault_schema.skill import parse_skill


def criteria(verdict: Verdict) -> dict[str, Criterion]:
    return {name: Criterion(check.ok, check.reason) for name, check in verdict.checks.items()}


def build_board(vault: Vault) -> Board:
    """From the drafts and clusters as they are; it brings neither up to date."""
    dismissals = Dismissals(vault)
    statuses = [status for status in load_statuses(vault).values() if status.offered or status.installs]
    paired = pair_with_clusters(vault, statuses)
    own = {s.job.slug: _suggestion(vault, s, paired.get(s.job.slug)) for s in statuses}
    slugs = {cluster.id: slug for slug, cluster in paired.items()}
    ranked = [
        own.pop(slugs[cluster.id]) if cluster.id in slugs else _queued(cluster)
        for cluster in list_clusters(vault, "qualifying")
        if cluster.id in slugs or not dismissals.covering(cluster.note_ids)
    ]
    settled = len(slugs) + len(dismissals.sources)
    near = [
        NearMiss(cluster.id, cluster.name, list(cluster.notes), criteria(cluster.verdict))
        for cluster in list_clusters(vault, "near", MOST_RUNNERS_UP + settled)
        if cluster.id not in slugs and not dismissals.covering(cluster.note_ids)
    ]
    used = {source.id for status in statuses for source in status.job.sources}
    used |= {source.id for sources in dismissals.sources.values() for source in sources}
    how_tos = [
        SingleHowTo(found.path, found.title, found.steps, found.why)
        for found in best_how_tos(vault, MOST_RUNNERS_UP + len(used))
        if found.id not in used
    ]
    covered = [
        Covered(cluster.id, cluster.name, list(cluster.notes), cluster.covered_by or "")
        for cluster in list_clusters(vault, "covered")
        if cluster.id not in slugs
    ]
    runners_up = near[:MOST_RUNNERS_UP], how_tos[:MOST_RUNNERS_UP]
    dismissed = [_dismissal(vault, slug, sources) for slug, sources in dismissals.sources.items()]
    return Board([*ranked, *own.values()], *runners_up, list(dismissals.sources), covered, open_kinds(vault), dismissed)


def _dismissal(vault: Vault, slug: str, sources: list[SourceNote]) -> Dismissal:
    note_ids = [source.id for source in sources]
    entries = notes_with_ids(vault, note_ids)
    cluster = cluster_of(vault, entries[0].id) if len(entries) > 1 else None
    title = cluster.name if cluster else redact(entries[0].title) if entries else slug
    return Dismissal(slug, title, [entry.path for entry in entries], notes_revision("dismissed", note_ids))


def _queued(cluster: Cluster) -> Suggestion:
    queued = Suggestion(
        cluster.slug, cluster.name, "queued", cluster.id, list(cluster.notes), criteria(cluster.verdict)
    )
    return _as_judged(replace(queued, revision=notes_revision("queued", cluster.note_ids)), cluster)


def _as_judged(suggestion: Suggestion, cluster: Cluster) -> Suggestion:
    return replace(suggestion, judged=cluster.judged, worth=cluster.worth, why=cluster.why)


def _suggestion(vault: Vault, status: JobStatus, cluster: Cluster | None) -> Suggestion:
    job, draft = status.job, status.offered
    suggestion = Suggestion(
        slug=job.slug,
        title=cluster.name if cluster else job.slug,
        state=status.state,
        cluster=cluster.id if cluster else None,
        notes=[entry.path for entry in notes_with_ids(vault, (source.id for source in job.sources))],
        checks=criteria(cluster.verdict) if cluster else {},
        edited=bool(status.main and status.main.edited),
        requested=job.requested,
        refusal=status.refusal,
        omissions=job.omissions,
        new_version=str(status.newer.path) if status.newer else None,
        revision=revision_of(vault, status),
    )
    if cluster:
        suggestion = _as_judged(suggestion, cluster)
    if draft is None:
        return suggestion
    suggestion = replace(suggestion, draft=str(draft.path), hash=draft.version.hash)
    # An edited draft may still quote a note that has turned private, and nothing of that may travel further.
    if cites_withheld(vault, draft.version.text, job.sources):
        return suggestion
    return replace(
        suggestion,
        title=redact(parse_skill(draft.version.text).title) or suggestion.title,
        description=redact(draft.version.description),
        grade=grade_version(vault, status, draft.version),
    )
