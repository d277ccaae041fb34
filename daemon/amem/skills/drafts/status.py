"""Where each job stands, from its record and from what is on disk."""

from collections.abc import Iterable
from dataclasses import dataclass

from amem.home.paths import real_path
from amem.skills.drafts.files import Draft, read_drafts
from amem.skills.install.changes import earlier_hashes
from amem.skills.install.installed import Install, load_installs
from amem.skills.jobs import Dismissals, Job, load_jobs
from amem.skills.results import State, Waiting
from amem.vault.hashing import digest
from amem.vault.rules import SUGGESTIONS_FILE
from amem.vault.vault import Vault


@dataclass(frozen=True)
class JobStatus:
    job: Job
    main: Draft | None
    newer: Draft | None  # `<slug>.new.md`
    offered: Draft | None  # the one that waits for approval, or is installed
    installs: list[Install]
    state: State

    @property
    def drafts(self) -> list[Draft]:
        return [draft for draft in (self.main, self.newer) if draft]

    @property
    def is_wanted(self) -> bool:
        """More than a suggestion: the user has installed it, asked for it or edited it."""
        return bool(self.installs or self.job.requested or (self.main and self.main.edited))

    @property
    def is_set_aside(self) -> bool:
        return self.job.set_aside and self.state == "dismissed"

    @property
    def refusal(self) -> str | None:
        return self.job.refusal if any(self.job.refused == draft.version.hash for draft in self.drafts) else None

    @property
    def projects(self) -> list[str | None]:
        """Where an approval installs it."""
        return [install.project for install in self.installs] or [self.job.project]


def load_statuses(vault: Vault) -> dict[str, JobStatus]:
    installs, dismissals = load_installs(vault), Dismissals(vault)
    return {
        slug: _status(vault, job, [install for install in installs if install.slug == slug], dismissals)
        for slug, job in load_jobs(vault).items()
    }


def status_of(vault: Vault, job: Job) -> JobStatus:
    installs = [install for install in load_installs(vault) if install.slug == job.slug]
    return _status(vault, job, installs, Dismissals(vault))


def _status(vault: Vault, job: Job, installs: list[Install], dismissals: Dismissals) -> JobStatus:
    main, newer = read_drafts(vault, job.slug)
    live = {install.version.hash for install in installs}
    offered = main or newer
    # Once the user's own text has been installed, the next thing to approve is the new version beside it.
    if main and newer and (newer.version.hash in live or main.version.hash in live | earlier_hashes(vault, job.slug)):
        offered = newer
    state: State
    if installs:
        state = "update_waiting" if offered and _is_news(vault, job, offered, installs) else "installed"
    elif not job.requested and dismissals.covering([source.id for source in job.sources]):
        state = "dismissed"
    else:
        state = "refused" if offered and job.refused == offered.version.hash else "draft"
    return JobStatus(job, main, newer, offered, installs, state)


def _is_news(vault: Vault, job: Job, draft: Draft, installs: list[Install]) -> bool:
    if draft.text_edited and draft.version.hash in earlier_hashes(vault, job.slug):
        return False
    # Editing an installed skill is no reason to offer the text that it was installed from.
    return draft.version.hash != job.skipped and not all(
        draft.version.hash == job.installed if install.edited else draft.version.reads_like(install.version)
        for install in installs
    )


def revision_of(vault: Vault, status: JobStatus) -> str:
    """Changes with anything that an action on the job depends on."""
    texts = [held.version.hash for held in status.drafts], [(i.folder, i.version.hash) for i in status.installs]
    state = "draft" if status.state == "refused" else status.state
    earlier = sorted(earlier_hashes(vault, status.job.slug))
    return digest([state, texts, earlier, sorted(source.id for source in status.job.sources)])


def notes_revision(state: State, note_ids: Iterable[str]) -> str:
    """Of a cluster or a dismissal that has no job."""
    return digest([state, sorted(note_ids)])


def match_status(vault: Vault, reference: str) -> JobStatus | None:
    """By slug, skill name, cluster id, or the path of a draft or of an installed skill."""
    statuses = load_statuses(vault)
    wanted = reference.strip()
    if wanted.lower() in statuses:
        return statuses[wanted.lower()]
    try:
        places = {real_path(wanted), real_path(vault.root / wanted)}
    except (OSError, ValueError, RuntimeError):
        places = set()
    for status in statuses.values():
        names = {status.job.name, status.job.cluster, *(install.folder.name for install in status.installs)}
        names.update(draft.version.name for draft in status.drafts)
        paths = [draft.path for draft in status.drafts]
        paths += [path for install in status.installs for path in (install.folder, install.path)]
        if wanted and (wanted.lower() in names or places & {path.resolve() for path in paths}):
            return status
    return None


def waiting(vault: Vault) -> Waiting:
    statuses = load_statuses(vault)

    def slugs(state: str) -> list[str]:
        return [slug for slug, status in statuses.items() if status.offered and status.state == state]

    file = vault.home.output / SUGGESTIONS_FILE
    installed = sum(bool(status.installs) for status in statuses.values())
    return Waiting(
        slugs("draft"), slugs("update_waiting"), slugs("refused"), installed, str(file) if file.exists() else None
    )
