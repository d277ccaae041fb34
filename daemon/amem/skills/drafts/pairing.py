"""Which cluster each job follows, and so which notes and which title it has."""

from collections.abc import Sequence
from difflib import get_close_matches

from amem.errors import NotFound
from amem.skills.drafts.status import JobStatus, load_statuses, match_status
from amem.skills.find.clusters import cluster_named, cluster_of
from amem.skills.find.records import Cluster
from amem.skills.jobs import Dismissals, Job, load_jobs
from amem.skills.provenance import notes_with_ids, overlap, sources_of
from amem.vault.index import Entry
from amem.vault.vault import Vault


def pair_with_clusters(vault: Vault, statuses: Sequence[JobStatus]) -> dict[str, Cluster]:
    """The cluster of each job that has one, by slug. No two jobs get the same: one that the user cares for wins."""
    claims = []
    for status in statuses:
        job = status.job
        for cluster in _clusters_near(vault, job):
            closeness = overlap(vault, job.sources, sources_of(notes_with_ids(vault, cluster.note_ids)))
            is_declined = len(set(job.passed_over) & set(cluster.note_ids)) * 2 > len(cluster.note_ids)
            if cluster.id == job.cluster or (closeness and not is_declined):
                rank = (bool(status.installs), status.is_wanted, cluster.id == job.cluster, closeness)
                claims.append((rank, job.slug, cluster))
    paired: dict[str, Cluster] = {}
    for _, slug, cluster in sorted(claims, key=lambda claim: claim[0], reverse=True):
        if slug not in paired and all(cluster.id != other.id for other in paired.values()):
            paired[slug] = cluster
    return paired


def _clusters_near(vault: Vault, job: Job) -> list[Cluster]:
    found: dict[str, Cluster] = {}
    if job.cluster and (own := cluster_named(vault, job.cluster)):
        found[own.id] = own
    for source in job.sources:
        if not any(source.id in known.note_ids for known in found.values()) and (near := cluster_of(vault, source.id)):
            found[near.id] = near
    return list(found.values())


def member_notes(vault: Vault, job: Job, cluster: Cluster | None) -> list[Entry]:
    following = cluster.note_ids if cluster else [source.id for source in job.sources]
    return notes_with_ids(vault, {*job.chosen, *following} - set(job.passed_over))


def status_named(vault: Vault, reference: str) -> JobStatus | None:
    """By anything that names the job itself, or by its cluster's id, slug or name."""
    if status := match_status(vault, reference):
        return status
    if cluster := cluster_named(vault, reference):
        statuses = load_statuses(vault)
        paired = pair_with_clusters(vault, list(statuses.values()))
        return next((statuses[slug] for slug, found in paired.items() if found.id == cluster.id), None)
    return None


def find_status(vault: Vault, reference: str) -> JobStatus:
    if status := status_named(vault, reference):
        return status
    dismissals, cluster = Dismissals(vault), cluster_named(vault, reference)
    if reference in dismissals.sources or (cluster and dismissals.covering(cluster.note_ids)):
        slug = cluster.slug if cluster else reference
        raise NotFound(f"`{slug}` was dismissed, so it has no draft.", f"`amem skills undo {slug}` brings it back.")
    if cluster and cluster.qualifies:
        advice = f"`amem compile-skill {cluster.slug} --draft` makes one."
        raise NotFound(f"The cluster `{cluster.slug}` has no draft yet.", advice)
    if cluster:
        cause = f"The cluster `{cluster.slug}` does not qualify, so it has no draft."
        raise NotFound(cause, " ".join(cluster.verdict.failures))
    nearest = get_close_matches(reference.lower(), load_jobs(vault), n=1)
    advice = f"Did you mean `{nearest[0]}`?" if nearest else "`amem skills list` shows what there is."
    raise NotFound(f"No draft or skill is called `{reference}`.", advice)
