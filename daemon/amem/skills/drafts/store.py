"""One draft for each job: made, kept in step with its notes, and withdrawn."""

import sqlite3
from collections.abc import Sequence

from amem import __version__
from amem.errors import Problem, explain
from amem.skills.drafts.compose import adopt_writing, answers_behind, compose, names
from amem.skills.drafts.files import as_generated, remove_draft, remove_references, write_draft
from amem.skills.drafts.grade import grade_version
from amem.skills.drafts.pairing import member_notes, pair_with_clusters
from amem.skills.drafts.status import JobStatus, load_statuses, status_of
from amem.skills.find.clusters import list_clusters
from amem.skills.find.records import Cluster
from amem.skills.install.changes import previous_versions
from amem.skills.jobs import Dismissals, Job, draft_path, forget_job, rename_job, save_job, unused_slug
from amem.skills.provenance import SourceNote, any_withheld, cites_withheld, notes_with_ids, sources_of
from amem.skills.version import Version
from amem.skills.write.written import kept_writing
from amem.vault.generated import Outcome, new_version_path
from amem.vault.hashing import digest
from amem.vault.index import Entry
from amem.vault.vault import Vault


def move_job(vault: Vault, status: JobStatus, wanted: str, named_from: list[SourceNote], outcome: Outcome) -> None:
    """Give another slug to a job whose drafts are unedited. They go, and the next pass writes the new one."""
    job = status.job
    # Recorded first, or after a crash the missing draft would count as deleted by the user.
    job.inputs = job.composed = job.refusal = job.refused = ""
    save_job(vault, job)
    for draft in status.drafts:
        remove_draft(vault, draft.path, outcome)
    job.named_from = named_from
    rename_job(vault, job, unused_slug(vault, wanted))


class DraftStore:
    """One pass over the drafts. Hold the `skills` turn."""

    def __init__(self, vault: Vault, outcome: Outcome) -> None:
        self._vault = vault
        self._outcome = outcome

    def keep_all(self) -> None:
        vault = self._vault
        statuses = load_statuses(vault)
        for status in statuses.values():
            job = status.job
            # Deleting a draft takes back the request for it.
            if job.inputs and not status.drafts:
                job.requested = False
            if not (job.requested or status.installs or status.is_set_aside):
                job.chosen, job.passed_over = [], []
        paired = pair_with_clusters(vault, list(statuses.values()))
        asked_for = {slug for slug, status in statuses.items() if status.installs or status.job.requested}
        best = self._best_clusters({paired[slug].id for slug in asked_for if slug in paired})
        for slug, status in statuses.items():
            cluster = paired.get(slug)
            status.job.cluster = cluster.id if cluster else None
            is_wanted = slug in asked_for or (cluster is not None and best.pop(cluster.id, None) is not None)
            self._keep_or_report(status, cluster, is_wanted)
        for cluster in best.values():
            job = Job(unused_slug(vault, cluster.slug), [], cluster.id)
            job.named_from = sources_of(notes_with_ids(vault, cluster.note_ids))
            self._keep_or_report(status_of(vault, job), cluster, is_wanted=True)

    def _best_clusters(self, settled: set[str]) -> dict[str, Cluster]:
        dismissals = Dismissals(self._vault)
        clusters = list_clusters(self._vault, "qualifying")
        open_ones = [c for c in clusters if c.id not in settled and not dismissals.covering(c.note_ids)]
        return {cluster.id: cluster for cluster in open_ones[: self._vault.config.skills.max_drafts]}

    def _keep_or_report(self, status: JobStatus, cluster: Cluster | None, is_wanted: bool) -> None:
        try:
            self._keep(status, cluster, is_wanted)
        except sqlite3.Error:
            raise
        except Exception as error:
            # One odd note must not cost the other drafts. An unexpected error's text may quote it, so it is left out.
            cause = explain(error) or f"could not be drafted ({type(error).__name__}); please report this"
            path = draft_path(self._vault, status.job.slug).relative_to(self._vault.root)
            self._outcome.problems.append(Problem(path.as_posix(), str(cause)))

    def _keep(self, status: JobStatus, cluster: Cluster | None, is_wanted: bool) -> None:
        vault, job, main = self._vault, status.job, status.main
        entries = member_notes(vault, job, cluster)
        has_lost_privacy = any_withheld(vault, job.sources)
        if has_lost_privacy or (main and main.text_edited and cites_withheld(vault, main.version.text, job.sources)):
            job.generated = {}
            if main and main.text_edited:
                remove_references(vault, main.path, self._outcome)
        # With an edited reference or a property of the owner's, it outlasts its cluster.
        is_adopted = main is not None and (main.edited or main.is_annotated) and not main.text_edited
        if entries and (is_wanted or is_adopted):
            self._refresh(status, entries, cluster)
        elif main and (job.requested or is_adopted) and not self._holds_private_text(status):
            save_job(vault, job)
        else:
            self._withdraw(status)

    def _holds_private_text(self, status: JobStatus) -> bool:
        texts = [draft.version.text for draft in status.drafts]
        return any_withheld(self._vault, status.job.sources) or any(cites_withheld(self._vault, t) for t in texts)

    def _withdraw(self, status: JobStatus) -> None:
        vault, job = self._vault, status.job
        path = draft_path(vault, job.slug)
        for file in (new_version_path(path), path):
            remove_draft(vault, file, self._outcome)
        job.inputs = job.announced = job.composed = ""
        job.beside, job.omissions = False, []
        # An edited draft stays, and is merged with the next text if its job comes back.
        job.generated = job.generated if path.exists() else {}
        can_return = status.is_set_aside and not any_withheld(vault, job.sources)
        if status.installs or job.copies or can_return or path.exists() or previous_versions(vault, job.slug):
            save_job(vault, job)
        else:
            forget_job(vault, job.slug)

    def _refresh(self, status: JobStatus, entries: list[Entry], cluster: Cluster | None) -> None:
        job, main = status.job, status.main
        adopt_writing(self._vault, status)
        if not self._is_current(status, entries, cluster):
            self.store(status, entries, cluster)
            return
        if main and not main.edited and not job.generated:
            job.generated = as_generated(main)
        save_job(self._vault, job)

    def store(self, status: JobStatus, entries: list[Entry], cluster: Cluster | None) -> Version:
        """Compose the job's draft anew. The record comes first, so that a crash leaves no draft without its job."""
        vault, job = self._vault, status.job
        version = compose(vault, status, entries, cluster)
        job.sources, job.inputs = sources_of(entries), ""
        job.answers = answers_behind(kept_writing(vault, job.slug, entries))
        save_job(vault, job)
        if vault.generates:
            grade = grade_version(vault, status, version, is_generated=True)
            write_draft(vault, job, version, [] if grade.passes else grade.reasons, self._outcome)
            job.inputs, job.wording = _inputs(vault, entries), digest(names(vault, job, entries, cluster))
            save_job(vault, job)
        return version

    def _is_current(self, status: JobStatus, entries: list[Entry], cluster: Cluster | None) -> bool:
        vault, job, main = self._vault, status.job, status.main
        if main is None or job.inputs != _inputs(vault, entries):
            return False
        if job.answers != answers_behind(kept_writing(vault, job.slug, entries)):
            return False
        if main.text_edited:
            return True
        # A better name improves a draft, but is no reason to offer an update.
        is_renamed = not status.installs and job.wording != digest(names(vault, job, entries, cluster))
        return (
            main.stamp is not None
            and main.stamp.hash == job.stamp
            and ("approve" in main.stamp.keys) == vault.config.skills.approve_in_vault
            and set(job.references) <= set(main.version.references)
            and not (job.beside or is_renamed)
        )


def _inputs(vault: Vault, entries: Sequence[Entry]) -> str:
    return digest([__version__, sorted((entry.path, entry.hash) for entry in entries), *vault.home.false_alarms])
