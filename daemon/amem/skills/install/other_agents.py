"""Copies of the installed skills in `.agents/skills`, where other agents look. They follow what the owner approved."""

from pathlib import Path

from amem.errors import Problem, explain
from amem.home.files import write_atomic
from amem.skills.install.installed import Install, load_installs
from amem.skills.jobs import load_jobs, save_job
from amem.skills.linked_files import remove_empty_folders, text_if_present
from amem.skills.version import SKILL_FILE, reference_files
from amem.vault.generated import Outcome
from amem.vault.vault import Vault
from vault_schema.skill import unescape_arguments
from vault_schema.stamp import add_stamp, is_unedited, read_stamp

_KIND = "copy"


def copy_for_other_agents(vault: Vault, outcome: Outcome) -> None:
    installs = load_installs(vault) if vault.config.skills.other_agents else []
    for job in load_jobs(vault).values():
        wanted = {_folder(install): _files(install) for install in installs if install.slug == job.slug}
        # Recorded first, so that a crash leaves no copy that nothing would remove.
        job.copies = sorted({*job.copies, *map(str, wanted)})
        save_job(vault, job)
        for folder in map(Path, job.copies):
            try:
                if not _replace(folder, wanted.get(folder, {}), outcome) and folder in wanted:
                    outcome.problems.append(Problem(str(folder), "was edited or is not amem's, so it is kept as it is"))
                elif folder not in wanted:
                    job.copies = [other for other in job.copies if other != str(folder)]
            except OSError as error:
                outcome.problems.append(Problem(str(folder), str(explain(error))))
        save_job(vault, job)


def _folder(install: Install) -> Path:
    return Path(install.project or Path.home(), ".agents", "skills", install.folder.name)


def _files(install: Install) -> dict[str, str]:
    """Other agents would show the backslash of Claude Code's `\\$1`."""
    files = {**install.version.references, SKILL_FILE: unescape_arguments(install.version.text)}
    return {name: add_stamp(text, _KIND, 1) for name, text in files.items()}


def _replace(folder: Path, files: dict[str, str], outcome: Outcome) -> bool:
    """False if something there is not amem's unedited copy."""
    names = {SKILL_FILE, *files, *(name for name, _, text in reference_files(folder) if _is_copy(text))}
    found = {name: text for name in names if (text := text_if_present(folder / name)) is not None}
    if folder.is_symlink() or not all(map(_is_copy, found.values())):
        return False
    for name, text in files.items():
        if found.get(name) != text:
            write_atomic(folder / name, text)
            outcome.written.append(folder / name)
    for name in found.keys() - files.keys():
        (folder / name).unlink()
        outcome.removed.append(folder / name)
    remove_empty_folders(folder)
    return True


def _is_copy(text: str) -> bool:
    return (stamp := read_stamp(text)) is not None and stamp.kind == _KIND and is_unedited(text)
