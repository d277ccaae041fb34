"""Which drafts belong together, where their research is, and where their research.md goes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from amem.distill.cache import drop_results
from amem.distill.renames import follow_renames
from amem.distill.research import (
    DEFAULT_ROOT,
    RESEARCH_PREFIX,
    Research,
    find_research,
    index_folder,
    named_research,
    open_research,
    research_directories,
    walk,
)
from amem.distill.state import OUTPUT_NAME, Project, keep_run, past_runs, read_decisions
from amem.errors import AmemError, NotFound
from amem.home.files import file_signature
from amem.home.home import Home
from amem.home.paths import expanded, real_path
from amem.vault.generated import new_version_path
from amem.vault.hashing import digest
from amem.vault.rules import is_note_name
from amem.vault.scan import path_signature
from amem.vault.vault import Vault

TURN = "distill"
MAX_DRAFTS = 2000
_OUTPUT_ENDINGS = (".research.md", ".research.new.md")


@dataclass(frozen=True)
class Target:
    """One research.md to make."""

    output: Path
    drafts: tuple[Path, ...]
    research: Path
    all_drafts: tuple[Path, ...]  # of the whole project, since none of them is a source
    project: Project | None = None  # if `amem distill` keeps it live
    is_configured: bool = False  # a project of the config keeps it current

    def open_research(self, vault: Vault) -> Research:
        return open_research(vault, self.research, self.all_drafts)

    def drafts_hash(self, vault: Vault) -> str:
        """Changes with a draft, and with the user's decisions on the sources."""
        return digest([[(draft, path_signature(draft)) for draft in self.drafts], read_decisions(vault, self.output)])

    def output_hash(self) -> str:
        return digest([file_signature(self.output), file_signature(new_version_path(self.output))])


def project_id(output: Path) -> str:
    return digest([output])[:12]


def paired_projects(home: Home) -> list[Project]:
    def located(setting: str) -> Path:
        return real_path(setting, home.vault)

    settings = home.config.distill
    return [
        Project(located(pairing.content), located(pairing.research), pairing.per_draft or settings.per_draft)
        for pairing in settings.projects
    ]


def remembered_research(vault: Vault, output: Path) -> Path | None:
    """The research that this home last made the file from."""
    run = past_runs(vault).get(output.resolve().with_name(output.name.replace(".new.md", ".md")))
    return run.research if run else None


def content_projects(vault: Vault) -> list[Project]:
    """Those of the config, and those that `amem distill` has made live."""
    configured = configured_projects(vault)
    live = dict.fromkeys(run.project for run in past_runs(vault).values() if run.project)
    return configured + [project for project in live if not is_covered(project, configured)]


def is_covered(project: Project, configured: list[Project]) -> bool:
    """True if a project of the config writes the same files."""
    if project.per_draft:
        return any(other.per_draft and project.folder.is_relative_to(other.folder) for other in configured)
    return any(not other.per_draft and project.folder == other.folder for other in configured)


def watched_folders(vault: Vault) -> list[Path]:
    """Those outside the vault that need a watch of their own. A whole home folder is left to the rescan."""
    folders = set(vault.home.named_folders)
    for run in (run for run in past_runs(vault).values() if run.project):
        folders |= {folder for folder in (run.output.parent, run.research) if not Path.home().is_relative_to(folder)}
    return sorted(one for one in folders if not one.is_relative_to(vault.root) and folders.isdisjoint(one.parents))


def configured_projects(vault: Vault) -> list[Project]:
    projects = {project.folder: project for project in paired_projects(vault.home)}
    for root in vault.home.content_folders:
        for folder, children, _ in walk(root, _is_research):
            if any(name.startswith(RESEARCH_PREFIX) and index_folder(folder / name) for name in children):
                projects.setdefault(folder, Project(folder, None, vault.config.distill.per_draft))
    return sorted(projects.values(), key=lambda project: project.folder)


def project_targets(vault: Vault, project: Project) -> list[Target]:
    if project.contents:
        return _named_targets(vault, project)
    if not project.folder.is_dir():
        raise NotFound(
            f"The content folder {project.folder} does not exist.", "Check `distill.projects` in config.yaml."
        )
    research = project.research and named_research(vault, project.research)
    if not (drafts := _drafts_in(vault, project.folder, research)):
        return []
    research = research or find_research([project.folder], _last_choice(vault, project.folder))
    targets = _targets(project.folder, drafts, drafts, research, project.per_draft)
    return [replace(target, is_configured=True) for target in targets]


def requested_targets(vault: Vault, contents: Sequence[Path], research: Path | None, per_draft: bool) -> list[Target]:
    paths = list(dict.fromkeys(_existing(vault, path) for path in contents or [Path.cwd()]))
    folders = [path if path.is_dir() else path.parent for path in paths]
    folder = next((top for top in folders if all(other.is_relative_to(top) for other in folders)), folders[0])
    follow_renames(vault, [folder / OUTPUT_NAME, *sorted(folder.glob(f"*.{OUTPUT_NAME}"))])
    pairing = _pairing(vault, folder)
    if named := research or (pairing and pairing.research):
        root = named_research(vault, named)
    else:
        parents = [path.parent for path in paths if path.is_dir()]
        root = find_research([folder, *folders, *parents, Path.cwd() / DEFAULT_ROOT], _last_choice(vault, folder))
    if folder.is_relative_to(root) and index_folder(root):
        raise AmemError(
            f"{folder} is inside the research directory, which amem only reads.", "Move the draft out of it."
        )
    if root in paths:
        raise AmemError(
            f"{root} is both the content and the research.", "Name the draft files instead of their folder."
        )
    per_draft = per_draft or (pairing.per_draft if pairing else vault.config.distill.per_draft)
    if not (targets := _named_targets(vault, Project(folder, root, per_draft, tuple(paths)))):
        raise NotFound(f"There is no draft in {', '.join(map(str, paths))}.", "Give Markdown files or their folder.")
    return targets


def _pairing(vault: Vault, folder: Path) -> Project | None:
    pairings = [project for project in paired_projects(vault.home) if folder.is_relative_to(project.folder)]
    return max(pairings, key=lambda project: len(project.folder.parts), default=None)


def _named_targets(vault: Vault, project: Project) -> list[Target]:
    folder, root = project.folder, project.research or project.folder
    present = (path for path in project.contents if path.exists())
    drafts = [draft for path in present for draft in (_drafts_in(vault, path, root) if path.is_dir() else [path])]
    drafts = [
        draft
        for draft in dict.fromkeys(drafts)
        if not is_output_name(draft.name) and not (draft.is_relative_to(root) and not folder.is_relative_to(root))
    ]
    pairing = _pairing(vault, folder)
    writing = _drafts_in(vault, pairing.folder, root) if pairing and pairing.folder != root else []
    targets = _targets(folder, drafts, [*writing, *drafts], root, project.per_draft) if drafts else []
    return [replace(target, project=project) for target in targets]


def stop_projects(vault: Vault, contents: Sequence[Path]) -> list[Path]:
    """Keep the research.md of these drafts current no longer. Returns those files, which stay as they are."""
    paths = {place for path in contents or [Path.cwd()] for place in (real_path(path), real_path(path, vault.root))}
    with vault.home.turn(TURN):
        follow_renames(vault)
        live = [run for run in past_runs(vault).values() if run.project]
        named = {run.project for run in live if run.project and paths & {run.project.folder, run.output, *run.drafts}}
        stopped = [output for project in sorted(named) for output in stop_project(vault, project)]
    if not stopped:
        advice = (
            "A project that config.yaml names under `content` or `distill.projects` ends when you take it out there."
        )
        raise NotFound(
            f"`amem distill` keeps no research.md current for {', '.join(map(str, contents)) or 'this folder'}.", advice
        )
    return stopped


def stop_project(vault: Vault, project: Project) -> list[Path]:
    runs = [run for run in past_runs(vault).values() if run.project == project]
    for run in runs:
        keep_run(vault, run._replace(project=None, stopped=project))
    drop_results(vault, [run.output for run in runs])
    return [run.output for run in runs]


def is_output_name(name: str) -> bool:
    return f".{name.lower()}".endswith(_OUTPUT_ENDINGS)


def _targets(
    folder: Path, drafts: list[Path], writing: Iterable[Path], research: Path, per_draft: bool
) -> list[Target]:
    everything = tuple(sorted(set(writing)))
    if per_draft:
        return [
            Target(draft.with_name(f"{draft.stem}.{OUTPUT_NAME}"), (draft,), research, everything) for draft in drafts
        ]
    return [Target(folder / OUTPUT_NAME, tuple(sorted(drafts)), research, everything)]


def _existing(vault: Vault, written: Path) -> Path:
    for path in (expanded(written), vault.root / written):
        if os.path.exists(path):
            return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    raise NotFound(f"{written} does not exist.", "Give a draft, several drafts or their folder.")


def _last_choice(vault: Vault, folder: Path) -> Path | None:
    runs = past_runs(vault)
    run = runs.get(folder / OUTPUT_NAME) or next((run for run in runs.values() if run.output.parent == folder), None)
    return run.research if run else None


def _is_research(folder: Path) -> bool:
    """True for a research directory, even while its index.yaml is briefly missing."""
    if folder.name == DEFAULT_ROOT:
        return bool(research_directories(folder))
    is_named = folder.name.startswith(RESEARCH_PREFIX)
    return is_named and bool(index_folder(folder) or (folder / "raw").is_dir() or (folder / "wiki").is_dir())


def _drafts_in(vault: Vault, root: Path, research: Path | None) -> list[Path]:
    """The Markdown files at any depth, but none of the research, of amem's own, or of a project further down."""
    others = {research, vault.home.output, *(project.folder for project in paired_projects(vault.home))}

    def skip(folder: Path) -> bool:
        return folder in others or _is_research(folder) or bool(index_folder(folder) or research_directories(folder))

    def found() -> Iterator[Path]:
        for folder, _, names in walk(root, skip):
            yield from (folder / name for name in names if is_note_name(name) and not is_output_name(name))

    drafts = list(found())
    if len(drafts) > MAX_DRAFTS:
        raise AmemError(
            f"{root} holds more than {MAX_DRAFTS:,} Markdown files.", "Give the folder of one piece of writing."
        )
    return drafts
