"""A revision names the state in which a suggestion or a skill was shown, so that an action meets no other."""

from collections.abc import Iterator
from contextlib import contextmanager

from amem.errors import Conflict
from amem.skills.drafts.pairing import status_named
from amem.skills.drafts.status import notes_revision, revision_of
from amem.skills.drafts.sync import DRAFTS_LOCK, refresh_skills
from amem.skills.find.clusters import cluster_named
from amem.skills.jobs import Dismissals
from amem.vault.vault import Vault


def revisions(vault: Vault, slug: str) -> list[str]:
    """A job, a dismissal and a cluster may all have this slug."""
    found = [revision_of(vault, status)] if (status := status_named(vault, slug)) else []
    dismissals = Dismissals(vault)
    if slug in dismissals.sources:
        found.append(notes_revision("dismissed", (source.id for source in dismissals.sources[slug])))
    if (cluster := cluster_named(vault, slug)) and not (status and status.offered):
        found += [] if dismissals.covering(cluster.note_ids) else [notes_revision("queued", cluster.note_ids)]
    return found


@contextmanager
def at_revision(vault: Vault, slug: str, revision: str | None) -> Iterator[None]:
    """Nothing else changes a skill inside this block. With no revision, any state will do."""
    with vault.home.turn(DRAFTS_LOCK):
        if revision is not None:
            refresh_skills(vault)
            if revision not in revisions(vault, slug):
                raise Conflict(f"`{slug}` has changed since it was shown, so nothing was done.", "Look at it again.")
        yield
