"""The two answers to a draft, from whichever caller: install it, or dismiss it. Hold the `skills` turn."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from amem.errors import AmemError
from amem.home.paths import real_path
from amem.skills.drafts.cited_lines import with_passages
from amem.skills.drafts.files import Draft, untick
from amem.skills.drafts.grade import grade_version, notes_behind, your_lines
from amem.skills.drafts.status import JobStatus, load_statuses, status_of
from amem.skills.gate.grade import UNBACKED
from amem.skills.install.budget import over_budget, small_window_warning, spend_review
from amem.skills.install.changes import FolderChange, changes_for, make_changes
from amem.skills.install.installed import Install, ListedSkill, load_installs, skills_root
from amem.skills.jobs import Dismissals, load_jobs, save_job
from amem.skills.provenance import cites_withheld, line_checksum
from amem.skills.results import Changed, Compiled, CompileStatus, Grade
from amem.skills.version import SKILL_FILE, Version
from amem.vault.generated import write_generated
from amem.vault.vault import Vault
from vault_schema.skill import name_fault
from vault_schema.stamp import is_unedited


@dataclass(frozen=True)
class Obstacle:
    kind: Literal["project", "edited", "name", "budget"]
    cause: str
    advice: str


class InstallRefused(AmemError):
    """A skill was not installed. The cause and advice go into the vault too, so they name no path on this machine."""

    def __init__(self, cause: str, advice: str, grade: Grade | None = None) -> None:
        super().__init__(cause, advice)
        self.grade = grade
        self.reasons = grade.reasons if grade and not grade.passes else []
        self.slug: str | None = None
        self.draft: Draft | None = None

    def as_result(self) -> Compiled:
        """The skill stays a draft or, in a home that writes none, is rejected."""
        path, text_hash = (str(self.draft.path), self.draft.version.hash) if self.draft else (None, None)
        return Compiled(
            "draft" if self.draft else "rejected",
            self.slug,
            path,
            self.grade.score if self.grade else 0,
            self.reasons or [self.cause],
            text_hash,
            refusal=self.cause,
            next_step=self.advice,
            checked=self.grade.checked if self.grade else "",
        )


def project_folder(project_dir: Path | None) -> str | None:
    if project_dir is None:
        return None
    folder = real_path(project_dir)
    if not folder.is_dir():
        raise AmemError(f"{project_dir} is not a folder.", "Give the root of the project that is to have the skill.")
    return str(folder)


def install_version(vault: Vault, status: JobStatus, version: Version, project: str | None = None) -> Compiled:
    """Install exactly this text if it passes the gate and the budget. A refusal is remembered with the job."""
    job = status.job
    try:
        result = _install(vault, status, version, [project] if project else status.projects)
    except InstallRefused as refusal:
        refusal.slug = job.slug
        refusal.draft = next((draft for draft in status.drafts if draft.version == version), None)
        job.refused, job.refusal = version.hash, str(refusal)
        save_job(vault, job)
        raise
    job.name, job.installed, job.project = version.name, version.hash, project or job.project
    job.refused = job.refusal = job.skipped = ""
    job.yours = sorted({*job.yours, *map(line_checksum, your_lines(status, version))})
    save_job(vault, job)
    dismissals = Dismissals(vault)
    dismissals.lift(dismissals.covering([source.id for source in job.sources]))
    return result


def _install(vault: Vault, status: JobStatus, version: Version, projects: list[str | None]) -> Compiled:
    job = status.job
    if cites_withheld(vault, version.text, job.sources):
        raise InstallRefused(
            "The draft cites a note that is private or excluded now.", "Delete the draft to get a new one."
        )
    grade = grade_version(vault, status, version)
    if not grade.passes or name_fault(version.name):
        cause = f"The gate refused it: {grade.checked}. It scores {grade.score:.2f}"
        cause += f" and needs {vault.config.skills.threshold:.2f}." if grade.score > UNBACKED else "."
        raise InstallRefused(cause, "Fix what it names in the draft or the notes, then try again.", grade)
    entries = notes_behind(vault, status, version)
    sources = with_passages(vault, version.text, entries)
    changes: list[FolderChange] = []
    for project in projects:
        folder, current = skills_root(project) / version.name, _install_in(status, project)
        if current and version.hash == (job.installed if current.edited else current.version.hash):
            continue
        if obstacle := _obstacle(vault, status, version, project):
            if current and obstacle.kind == "edited" and not is_unedited(current.files[SKILL_FILE]):
                write_generated(vault, current.path, version.text, "skill")
            raise InstallRefused(obstacle.cause, obstacle.advice, grade)
        changes += changes_for(job.slug, folder, project, version.files(), sources, current)
    roots = [skills_root(project) for project in projects]
    warnings = [
        f"{root} is new: restart any open Claude Code session to see the skill." for root in roots if not root.is_dir()
    ]
    if skills_root(None) not in roots and (skills_root(None) / version.name / SKILL_FILE).exists():
        warnings.append(f"Your personal skill `{version.name}` takes precedence over the project's.")
    warnings += [f"It is also in {root / version.name}." for root in roots[1:]]
    make_changes(vault, changes)
    done: CompileStatus = (
        "updated" if any(change.before for change in changes) else "installed" if changes else "unchanged"
    )
    if done == "installed":
        spend_review(vault)
        warnings += filter(None, [small_window_warning(vault, projects[0])])
    path, notes = str(roots[0] / version.name / SKILL_FILE), [entry.path for entry in entries]
    return Compiled(
        done,
        job.slug,
        path,
        grade.score,
        grade.reasons,
        version.hash,
        notes,
        warnings=warnings,
        checked=grade.checked,
    )


def obstacle_to(vault: Vault, status: JobStatus, version: Version) -> Obstacle | None:
    found = (_obstacle(vault, status, version, project) for project in status.projects)
    return next(filter(None, found), None)


def _obstacle(vault: Vault, status: JobStatus, version: Version, project: str | None) -> Obstacle | None:
    folder, current = skills_root(project) / version.name, _install_in(status, project)
    if project and not Path(project).is_dir():
        return Obstacle("project", "Its project folder has gone.", "Say where it is now with `--project-dir`.")
    if current and current.edited:
        return Obstacle(
            "edited",
            f"The installed skill `{current.folder.name}` was edited, so it is kept.",
            f"`amem skills diff {current.slug}` compares them. To replace it, run `amem skills remove {current.slug}`"
            " and approve again; `undo` can bring your version back.",
        )
    if (current is None or current.folder != folder) and is_taken(vault, folder):
        return Obstacle(
            "name",
            f"A skill called `{version.name}` is already there, and amem did not make it from these notes.",
            "It is kept. Change `name` in the draft, or compile with `--name`.",
        )
    new = ListedSkill(folder, version.description, by_amem=True)
    if not status.installs and (cause := over_budget(vault, load_installs(vault), project, new)):
        return Obstacle("budget", cause, "Run `amem skills review`, remove what you do not use, and try again.")
    return None


def _install_in(status: JobStatus, project: str | None) -> Install | None:
    return next((install for install in status.installs if install.folder.parent == skills_root(project)), None)


def is_taken(vault: Vault, folder: Path) -> bool:
    """True if anything is there but what was left of amem's own skill after its SKILL.md was deleted."""
    if not folder.is_dir():
        return folder.exists() or folder.is_symlink()
    skill_file = folder / SKILL_FILE
    query = "select 1 from skill_installs where folder = ?1 union select 1 from skill_history where folder = ?1"
    was_ours = vault.state.execute(query, (str(folder),)).fetchone()
    return skill_file.exists() or skill_file.is_symlink() or (not was_ours and any(folder.iterdir()))


def dismiss_job(vault: Vault, status: JobStatus) -> Changed:
    job = status.job
    if status.installs:
        if status.state != "update_waiting" or not status.offered:
            raise InstallRefused(
                f"`{job.slug}` is installed, and no update waits.", f"`amem skills remove {job.slug}` uninstalls it."
            )
        job.skipped = status.offered.version.hash
        save_job(vault, job)
        message = f"Dismissed this update of {job.slug}. The installed skill stays; a later change is offered anew."
        return Changed("dismissed", job.slug, [], message)
    job.set_aside, job.requested = job.requested or status.is_set_aside, False
    save_job(vault, job)
    dismissals = Dismissals(vault)
    name = next(iter(dismissals.covering([source.id for source in job.sources])), None)
    name = name or dismissals.add(job.slug, job.sources)
    kept = (
        " Its draft stays, since you edited it."
        if status.main and (status.main.edited or status.main.is_annotated)
        else ""
    )
    return Changed("dismissed", name, [], f"Dismissed {name}.{kept} `amem skills undo {name}` brings it back.")


def act_on_ticks(vault: Vault) -> dict[str, str]:
    """Returns why each tick that was refused was, by slug. Call it before any draft is rewritten."""
    refusals: dict[str, str] = {}
    if not vault.config.skills.approve_in_vault:
        return refusals
    for slug, status in load_statuses(vault).items():
        for draft in status.drafts:
            if not draft.ticked:
                continue
            try:
                _answer(vault, status_of(vault, load_jobs(vault)[slug]), draft)
            except InstallRefused as refusal:
                refusals[slug] = str(refusal)
            except (AmemError, OSError) as error:
                cause = "Claude Code's skill folder" if isinstance(error, OSError) else "It"
                refusals[slug] = f"{cause} could not be written. `amem skills approve {slug}` says why."
            untick(vault, draft.path)
    return refusals


def _answer(vault: Vault, status: JobStatus, draft: Draft) -> None:
    job = status.job
    if len(draft.ticked) > 1:
        raise InstallRefused("Both `approve` and `dismiss` were ticked.", "Tick one.")
    if "dismiss" in draft.ticked:
        dismiss_job(vault, status)
    elif job.stamp and not draft.text_edited and draft.stamp and draft.stamp.hash != job.stamp:
        raise InstallRefused("The tick was on an older copy of the draft.", "Read the present text and tick again.")
    else:
        install_version(vault, status, draft.version)
