"""The installed skills, the removed ones, and the earlier versions of each."""

from dataclasses import dataclass
from datetime import datetime

from amem.skills.commands.audit import Audit, audit_skill
from amem.skills.drafts.approve import obstacle_to
from amem.skills.drafts.pairing import find_status
from amem.skills.drafts.status import JobStatus, load_statuses, revision_of
from amem.skills.drafts.sync import catch_up_drafts
from amem.skills.install.budget import budget, is_reviewed, record_review
from amem.skills.install.changes import kept_versions, previous_versions
from amem.skills.install.installed import Install, load_installs
from amem.skills.install.usage import Usage
from amem.skills.provenance import any_withheld, notes_with_ids
from amem.skills.results import InstalledSkill, InstalledSkills, RemovedSkill
from amem.skills.version import safe_difference
from amem.text.secrets import redact
from amem.vault.vault import Vault


@dataclass(frozen=True)
class EarlierVersion:
    hash: str
    replaced: str  # ISO time
    diff: str  # what going back to it would change; empty if either text is from a note that is private now


@dataclass(frozen=True)
class History:
    versions: list[EarlierVersion]  # newest first, without the one in use
    audit: Audit | None  # of the one in use; None if there is none, or it holds private text


def list_installed(vault: Vault) -> InstalledSkills:
    catch_up_drafts(vault)
    usage = Usage(vault)
    statuses = list(load_statuses(vault).values())
    skills = [_installed_skill(vault, s, install, usage) for s in statuses for install in s.installs]
    skills.sort(key=lambda skill: (skill.uses is None, skill.uses or 0, skill.last_used or "", skill.installed))
    installs = [install for status in statuses for install in status.installs]
    room = budget(vault, installs)
    is_full = room.skills >= room.max_skills or room.description_chars >= room.max_description_chars
    needs_review = not is_reviewed(vault, installs) and (is_full or any(_waits_for_room(vault, s) for s in statuses))
    removed = [found for status in statuses if (found := _removed_skill(vault, status))]
    return InstalledSkills(skills, room, usage.counted_by, needs_review, removed)


def review(vault: Vault) -> InstalledSkills:
    """The installed skills, as a person is about to see them. That lets one more skill past a full budget."""
    seen = list_installed(vault)
    record_review(vault, load_installs(vault))
    return seen


def skill_history(vault: Vault, slug: str) -> History:
    catch_up_drafts(vault)
    status = find_status(vault, slug)
    current = next(iter(status.installs), None)
    is_shown = current is not None and not any_withheld(vault, current.sources)
    versions: dict[str, EarlierVersion] = {}
    for old in kept_versions(vault, status.job.slug):
        if old.version.hash not in versions and not (current and current.version == old.version):
            can_compare = is_shown and not any_withheld(vault, old.sources)
            diff = safe_difference(current.version, old.version, "earlier") if current and can_compare else ""
            versions[old.version.hash] = EarlierVersion(old.version.hash, _iso(old.batch / 1e9), diff)
    return History(list(versions.values()), audit_skill(vault, status.job.slug) if is_shown else None)


def _waits_for_room(vault: Vault, status: JobStatus) -> bool:
    if status.state not in ("draft", "refused") or not status.offered:
        return False
    obstacle = obstacle_to(vault, status, status.offered.version)
    return obstacle is not None and obstacle.kind == "budget"


def _installed_skill(vault: Vault, status: JobStatus, install: Install, usage: Usage) -> InstalledSkill:
    changed = install.path.stat().st_mtime
    uses, last_used = usage.of(install.folder.name, install.project, changed)
    is_private = any_withheld(vault, install.sources)
    return InstalledSkill(
        slug=install.slug,
        name=install.folder.name,
        description="" if is_private else redact(install.version.description),
        path=str(install.path),
        project=install.project,
        notes=[entry.path for entry in notes_with_ids(vault, (source.id for source in install.sources))],
        installed=_iso(changed),
        edited=install.edited,
        update_waiting=status.state == "update_waiting",
        can_undo=bool(previous_versions(vault, install.slug)),
        uses=uses,
        last_used=_iso(last_used) if last_used else None,
        update_dismissed=bool(status.offered and status.offered.version.hash == status.job.skipped),
        holds_private_text=is_private,
        revision=revision_of(vault, status),
    )


def _removed_skill(vault: Vault, status: JobStatus) -> RemovedSkill | None:
    if status.installs or not (earlier := previous_versions(vault, status.job.slug)):
        return None
    last = earlier[0]
    description = "" if any_withheld(vault, last.sources) else redact(last.version.description)
    return RemovedSkill(
        status.job.slug, description, _iso(last.batch / 1e9), last.version.hash, revision_of(vault, status)
    )


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")
