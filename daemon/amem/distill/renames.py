"""What is stored on a research.md follows its files when they are renamed or moved."""

from collections.abc import Collection, Iterable
from pathlib import Path

from amem.distill.state import OUTPUT_NAME, PastRun, Project, keep_run, move_run, past_runs, read_mark
from amem.vault.generated import remove_generated
from amem.vault.vault import Vault


def follow_renames(vault: Vault, candidates: Collection[Path] = ()) -> None:
    """`candidates` are outputs that may be a known research.md in a new place."""
    for old, new in renamed_runs(vault, candidates):
        if new.output != old.output:
            move_run(vault, old.output, new.output)
            remove_generated(vault, old.output)
        keep_run(vault, new)


def renamed_runs(vault: Vault, candidates: Collection[Path] = ()) -> list[tuple[PastRun, PastRun]]:
    runs = past_runs(vault)
    pairs = ((run, _followed(vault, run, candidates, runs)) for run in runs.values())
    return [(old, new) for old, new in pairs if old != new]


def _followed(vault: Vault, run: PastRun, candidates: Collection[Path], taken: Collection[Path]) -> PastRun:
    moved = _moved_notes(vault, run)
    output = _new_output(run, moved, candidates)
    output = run.output if output is None or output in taken else output
    if output == run.output and not moved:
        return run

    def now(path: Path) -> Path:
        """For a folder too: where a file that was in it has gone."""
        if path in moved or path.exists():
            return moved.get(path, path)
        for old, new in [(run.output, output), *moved.items()]:
            if old != new and old.is_relative_to(path) and (folder := _same_height(path, old, new)):
                return folder
        is_inside = path.is_relative_to(run.output.parent)
        return output.parent / path.relative_to(run.output.parent) if is_inside else path

    def followed(project: Project) -> Project:
        contents = tuple(map(now, project.contents))
        folder = contents[0].parent if len(contents) == 1 and contents[0].is_file() else now(project.folder)
        return Project(folder, now(run.research), project.per_draft, contents)

    # A draft that has left a project's folder is no draft of that research.md any more.
    drafts = [now(draft) if now(draft).is_relative_to(output.parent) else draft for draft in run.drafts]
    return run._replace(
        output=output,
        drafts=drafts,
        research=now(run.research),
        quoted=list(map(now, run.quoted)),
        project=run.project and followed(run.project),
        stopped=run.stopped and followed(run.stopped),
    )


def _moved_notes(vault: Vault, run: PastRun) -> dict[Path, Path]:
    """A note keeps its id when it moves, and its last path when it then turns private."""
    moved = {}
    for path, note_id in run.ids.items():
        row = vault.state.execute("select path from note_ids where id = ?", (note_id,)).fetchone()
        if row and row[0] != path and not (vault.root / path).exists():
            moved[vault.root / path] = vault.root / row[0]
    return moved


def _new_output(run: PastRun, moved: dict[Path, Path], candidates: Iterable[Path]) -> Path | None:
    folder, is_own = run.output.parent, run.output.name != OUTPUT_NAME
    if any(draft.exists() for draft in run.drafts):
        return None
    for old in (draft for draft in run.drafts if draft in moved and draft.is_relative_to(folder)):
        if new_folder := _same_height(folder, old, moved[old]):
            output = new_folder / (f"{moved[old].stem}.{OUTPUT_NAME}" if is_own else OUTPUT_NAME)
            is_named = any(project and project.contents == (old,) for project in (run.project, run.stopped))
            if not folder.exists() or is_named or (is_own and new_folder == folder):
                return output
            candidates = [output, *candidates]
    if run.output.exists() or not run.mark:
        return None
    # Outside the vault a file has no id, but research.md is known by its stamp.
    siblings = [] if folder.exists() else sorted(folder.parent.glob("*/"))
    places = [*candidates, *(sibling / run.output.name for sibling in siblings)]
    return next((place for place in places if read_mark(place) == run.mark), None)


def _same_height(folder: Path, old: Path, new: Path) -> Path | None:
    """The folder that is as far above `new` as `folder` is above `old`."""
    height = len(old.relative_to(folder).parts) - 1
    return new.parents[height] if 0 <= height < len(new.parents) else None
