"""Approve, dismiss, remove, undo and restore."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from amem.errors import Conflict, NotFound
from amem.skills.drafts.adopt import adopt
from amem.skills.drafts.approve import InstallRefused, dismiss_job, install_version, is_taken, project_folder
from amem.skills.drafts.pairing import find_status, status_named
from amem.skills.drafts.status import load_statuses, status_of
from amem.skills.drafts.sync import changing_skills
from amem.skills.find.clusters import cluster_named
from amem.skills.find.naming import name_job
from amem.skills.install.budget import over_budget
from amem.skills.install.changes import (
    Earlier,
    FolderChange,
    changes_for,
    forget_history,
    kept_versions,
    make_changes,
    previous_versions,
)
from amem.skills.install.installed import ListedSkill, load_installs
from amem.skills.jobs import Dismissals, Job, save_job
from amem.skills.provenance import notes_with_ids, sources_of
from amem.skills.results import Changed, Compiled
from amem.vault.vault import Vault


def approve(vault: Vault, slug: str, hash: str, *, project_dir: Path | None = None) -> Compiled:
    """Install the draft whose text and references have this hash."""
    project = project_folder(project_dir)
    with changing_skills(vault):
        adopt(vault, [project])
        status = find_status(vault, slug)
        slug, wanted = status.job.slug, hash.strip().lower()
        look = f"Read it with `amem skills show {slug}`, then approve the hash shown there."
        if not status.drafts:
            raise NotFound(f"`{slug}` has no draft.", "`amem compile-skill --draft` makes one.")
        draft = next((draft for draft in status.drafts if draft.version.hash == wanted), None)
        if draft is None:
            raise Conflict(f"That approval is stale: the draft of `{slug}` does not have that hash now.", look)
        return install_version(vault, status, draft.version, project)


def dismiss(vault: Vault, slug: str) -> Changed:
    """A draft, a waiting update, or a cluster or single note that has no draft."""
    with changing_skills(vault):
        if status := status_named(vault, slug):
            return dismiss_job(vault, status)
        if cluster := cluster_named(vault, slug):
            return _dismiss_notes(vault, cluster.slug, cluster.note_ids)
        with suppress(NotFound):
            entry = vault.find(slug)
            return _dismiss_notes(vault, name_job([entry]).slug, [entry.id])
        raise NotFound(f"No draft, cluster or note is called `{slug}`.", "`amem skills list` shows the suggestions.")


def _dismiss_notes(vault: Vault, slug: str, note_ids: list[str]) -> Changed:
    dismissals = Dismissals(vault)
    name = next(iter(dismissals.covering(note_ids)), None)
    name = name or dismissals.add(slug, sources_of(notes_with_ids(vault, note_ids)))
    return Changed("dismissed", name, [], f"Dismissed {name}. `amem skills undo {name}` brings it back.")


def remove(
    vault: Vault, slug: str, *, project_dir: Path | None = None, forget: bool = False, keep_draft: bool = False
) -> Changed:
    """Uninstall it everywhere, or from one project. With `forget`, its earlier versions are erased too."""
    project = project_folder(project_dir)
    with changing_skills(vault):
        adopt(vault, [project])
        status = find_status(vault, slug)
        job = status.job
        installs = [install for install in status.installs if project in (None, install.project)]
        if status.installs and not installs:
            places = ", ".join(str(install.folder) for install in status.installs)
            raise NotFound(f"`{job.slug}` is not installed in {project}.", f"It is in {places}.")
        if not installs and not (forget and previous_versions(vault, job.slug)):
            raise NotFound(f"`{job.slug}` is not installed.", f"`amem skills dismiss {job.slug}` drops its draft.")
        is_everywhere = len(installs) == len(status.installs)
        if is_everywhere:
            # First, so that a removal which the next run has to finish leaves no draft behind.
            job.requested = job.requested and keep_draft
            save_job(vault, job)
        make_changes(
            vault, [change for i in installs for change in changes_for(job.slug, i.folder, i.project, {}, [], i)]
        )
        if is_everywhere:
            job.project, job.installed, job.refused = None, "", ""
            save_job(vault, job)
        if forget:
            forget_history(vault, job.slug)
    # Only now is it known what is left: versions with the text of a private note are not kept.
    can_undo = bool(previous_versions(vault, job.slug))
    after = f"`amem skills undo {job.slug}` brings it back." if can_undo else "Its history is erased."
    if (left := load_statuses(vault).get(job.slug)) and left.state == "draft" and left.offered:
        after += f" Its draft stays among the suggestions until `amem skills dismiss {job.slug}`."
    return Changed("removed", job.slug, [str(install.path) for install in installs], f"Removed {job.slug}. {after}")


def undo(vault: Vault, slug: str) -> Changed:
    """Take back a dismissal or, failing that, the last update or removal."""
    with changing_skills(vault):
        dismissals = Dismissals(vault)
        if names := _dismissals_named(vault, dismissals, slug):
            _lift(vault, names)
            return Changed("restored", names[0], [], f"{names[0]} is no longer dismissed.")
        status = find_status(vault, slug)
        job = status.job
        if status.state == "dismissed" or (status.offered and job.skipped == status.offered.version.hash):
            job.skipped = ""
            save_job(vault, job)
            _lift(vault, dismissals.covering([source.id for source in job.sources]))
            subject = f"The update of {job.slug}" if status.installs else job.slug
            return Changed("restored", job.slug, [], f"{subject} is no longer dismissed.")
        if not (earlier := previous_versions(vault, job.slug)):
            raise NotFound(f"`{job.slug}` has no previous version.", f"`amem skills remove {job.slug}` uninstalls it.")
        paths = _restore(vault, job, earlier, is_undo=True)
    return Changed("restored", job.slug, paths, f"Restored the previous version of {job.slug}.")


def restore(vault: Vault, slug: str, hash: str) -> Changed:
    """Install an earlier version again. Unlike an undo, this keeps the one that it replaces."""
    with changing_skills(vault):
        job = find_status(vault, slug).job
        kept = [old for old in kept_versions(vault, job.slug) if old.version.hash == hash]
        if not kept:
            raise NotFound(f"No version of `{job.slug}` with that hash is kept.", "Look at its history again.")
        paths = _restore(vault, job, [old for old in kept if old.batch == kept[0].batch], is_undo=False)
        _lift(vault, Dismissals(vault).covering([source.id for source in job.sources]))
    return Changed("restored", job.slug, paths, f"Restored that version of {job.slug}.")


def _lift(vault: Vault, dismissals: list[str]) -> None:
    """A draft that the user had asked for is asked for again, since no cluster may bring it back."""
    waiting = [status.job for status in load_statuses(vault).values() if status.is_set_aside]
    Dismissals(vault).lift(dismissals)
    for job in waiting:
        if not Dismissals(vault).covering([source.id for source in job.sources]):
            save_job(vault, replace(job, requested=True, set_aside=False))


def _dismissals_named(vault: Vault, dismissals: Dismissals, reference: str) -> list[str]:
    """By the name it is kept under, or by whatever `dismiss` takes."""
    if (name := reference.strip().lower()) in dismissals.sources:
        return [name]
    if status_named(vault, reference):
        return []
    if cluster := cluster_named(vault, reference):
        return dismissals.covering(cluster.note_ids)
    with suppress(NotFound):
        return dismissals.covering([vault.find(reference).id])
    return []


def _restore(vault: Vault, job: Job, earlier: list[Earlier], *, is_undo: bool) -> list[str]:
    installs = status_of(vault, job).installs
    places = [old for old in earlier if not old.project or Path(old.project).is_dir()]
    if not places:
        raise NotFound(f"The project {earlier[0].project} has gone.", "Put it back, or compile the skill again.")
    changes: list[FolderChange] = []
    for old in places:
        version = old.version
        current = next((install for install in installs if install.folder.parent == old.folder.parent), None)
        if current and current.edited and is_undo:
            raise Conflict(f"{current.path} was edited, so it is kept.", "Move it away, then undo.")
        if (current is None or current.folder != old.folder) and is_taken(vault, old.folder):
            raise Conflict(f"{old.folder} holds another skill now, which is kept.", "Move it away, then undo.")
        new = ListedSkill(old.folder, version.description, by_amem=True)
        if not installs and (cause := over_budget(vault, load_installs(vault), old.project, new)):
            raise InstallRefused(cause, "Run `amem skills review`, remove what you do not use, and try again.")
        undone = old.batch if is_undo else None
        changes += changes_for(job.slug, old.folder, old.project, old.files, old.sources, current, undone)
        job.name, job.installed = old.folder.name, version.hash
    make_changes(vault, changes)
    save_job(vault, job)
    return [str(old.folder / "SKILL.md") for old in places]
