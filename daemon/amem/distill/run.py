"""`amem distill`: from drafts and their research to research.md and a report."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

from amem.distill import reasons
from amem.distill.drafts import Span, read_spans
from amem.distill.excerpts import module_opening, take_excerpts
from amem.distill.files import read_public
from amem.distill.judge import Case, drawn_on, judge
from amem.distill.library import Library, Source
from amem.distill.memory import Memory
from amem.distill.pointers import Pointers
from amem.distill.projects import Job, project_id, requested_jobs
from amem.distill.reading import Reader
from amem.distill.render import FORMAT_VERSION, Block, render
from amem.distill.report import LeftOut, Match, Modules, NothingToDistill, Report, Used
from amem.distill.research import INDEX_NAME, Research, open_research
from amem.distill.second_opinion import settle_borderline
from amem.distill.tokens import words
from amem.errors import AmemError, NotFound, Problem
from amem.home.events import emit
from amem.home.files import bytes_if_present
from amem.model import Model, open_model
from amem.vault.generated import write_generated
from amem.vault.rules import OUTPUT_STAMPS
from amem.vault.vault import Vault
from vault_schema.research_md import VAULT_PREFIX, is_research_file
from vault_schema.stamp import read_stamp

STAMP_KIND = "research"
MAX_DRAFT_CHARS = 3_000_000
_MOST_STEPS_UP = 3


def distill(
    vault: Vault,
    contents: Sequence[Path],
    research: Path | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    *,
    forget: Sequence[str] = (),
    per_draft: bool = False,
    overwrite: bool = False,
    use_model: bool = True,
) -> Report:
    """Write research.md for the drafts in `contents`. `include`, `exclude` and `forget` name sources, and last."""
    jobs = requested_jobs(vault, contents, research, per_draft)
    if len(jobs) > 1 and (include or exclude):
        raise AmemError("Each of these drafts has its own list of sources.", "Name the one draft that you mean.")
    model = open_model(vault) if use_model and vault.config.distill.use_model else None
    reports, nothing = [], None
    with vault.home.turn("distill"):
        library = open_library(jobs[0], open_research(vault, jobs[0].research, jobs[0].writing))
        for job in jobs:
            if include or exclude or forget:
                decide(library, job, include, exclude, forget)
            try:
                reports.append(run_job(library, job, model, overwrite=overwrite))
            except NothingToDistill as error:
                nothing = error
    if nothing and not reports:
        raise nothing
    return dataclasses.replace(reports[0], others=reports[1:])


def open_library(job: Job, research: Research) -> Library:
    if research.kind == "notes" and f"{research.root.name}/{INDEX_NAME}`".encode() in (
        bytes_if_present(job.output) or b""
    ):
        advice = f"Put it back, or delete {job.output} to use the folder as plain notes."
        raise NotFound(f"{research.root / INDEX_NAME} has gone.", advice)
    return Library(research)


def decide(library: Library, job: Job, include: Sequence[str], exclude: Sequence[str], forget: Sequence[str]) -> None:
    decisions: dict[str, bool | None] = {}
    for names, decision in ((forget, None), (include, True), (exclude, False)):
        for source in (_named_source(library, name) for name in names):
            if decisions.get(source.id) not in (None, decision):
                raise AmemError(f"“{source.record.title}” is both included and excluded.", "Choose one.")
            decisions[source.id] = decision
    Memory(library.research.vault, job.output).decide(decisions)


def _named_source(library: Library, name: str) -> Source:
    sources, wanted = library.sources.values(), " ".join(words(name))
    titles = {source.number: " ".join(words(source.record.title)) for source in sources}
    matches = (
        [one for one in sources if name in (one.id, one.record.title, one.record.text("original_path"))]
        or [one for one in sources if wanted and titles[one.number] == wanted]
        or [one for one in sources if wanted and f" {wanted}" in f" {titles[one.number]}"]
    )
    if len(matches) > 1:
        listed = "; ".join(f"{one.record.title} ({one.id})" for one in matches[:10])
        raise AmemError(f"“{name}” could be any of: {listed}.", "Give the whole title, or the id in brackets.")
    if not matches:
        from difflib import get_close_matches

        nearest = get_close_matches(name, [one.record.title for one in sources], 1, 0.4)
        advice = f"Did you mean “{nearest[0]}”?" if nearest else "Give its title as the report shows it."
        raise NotFound(f"No source in {library.research.root} is called “{name}”.", advice)
    return matches[0]


def run_job(library: Library, job: Job, model: Model | None, *, write: bool = True, overwrite: bool = False) -> Report:
    vault = library.research.vault
    memory = Memory(vault, job.output)
    names, spans, problems = _read_drafts(vault, job)
    reader = Reader(library)
    cases = judge(reader, [reader.read(span) for span in spans])
    _apply_decisions(library, cases, memory.decisions())
    problems += (Problem(str(job.output), fault) for fault in settle_borderline(library, cases.values(), memory, model))
    listed = [cases[number] for number in library.sources if number in cases]
    used = sorted((case for case in listed if case.is_used), key=lambda case: -case.source.record.score)
    pointers = Pointers(library)
    built = [_build(library, case, pointers) for case in used]
    blocks = [block for block, _ in built]
    library.save_memos()
    text = render(_location(library.research, job), list(names.values()), len(library.sources), blocks)
    borderline = sorted((case for case in listed if case.standing == "borderline"), key=lambda case: -case.closeness)
    explicit = sum(case.standing == "explicit" for case in used)
    report = Report(
        path=job.output,
        research=library.research.root,
        content=list(names.values()),
        total=len(library.sources),
        tokens=len(text) // 4,
        used=[_used(case, block) for case, block in zip(used, blocks, strict=True)],
        borderline=[_left_out(case, reasons.borderline_reason(library, case)) for case in borderline],
        excluded=[
            _left_out(case, "Excluded by you." if case.decided_by == "user" else "The model found no use of it.")
            for case in listed
            if case.decided_by != "rules" and not case.is_used
        ],
        explicit=explicit,
        traceable=len(used) - explicit,
        modules=[modules for _, modules in built if modules and modules.total],
        misquotes=[misquote for case in listed for misquote in reasons.misquotes(library, case)],
        problems=[*library.problems, *problems],
    )
    if not write:
        return report
    memory.keep_run(job.drafts, job.research, [*names, *_quoted_files(library, blocks)])
    written = write_generated(vault, job.output, text, STAMP_KIND, FORMAT_VERSION, overwrite=overwrite)
    if written.changed:
        counts = {"used": len(used), "total": report.total, "borderline": len(borderline)}
        emit(vault.state, "research_written", path=str(written.path), project=project_id(job.output), **counts)
    return dataclasses.replace(report, path=written.path, changed=written.changed, kept=written.kept)


def _read_drafts(vault: Vault, job: Job) -> tuple[dict[Path, str], list[Span], list[Problem]]:
    names, spans, errors, size = {}, [], {}, 0
    for path in job.drafts:
        try:
            text = read_public(vault, path)
        except AmemError as error:
            errors[path] = error
            continue
        stamp = read_stamp(text or "")
        if text is None or (stamp and stamp.kind in OUTPUT_STAMPS) or is_research_file(text):
            continue
        if (size := size + len(text)) > MAX_DRAFT_CHARS:
            raise AmemError(
                f"With {path}, the drafts are over {MAX_DRAFT_CHARS:,} characters.", "Distill them in parts."
            )
        names[path] = os.fsencode(os.path.relpath(path, job.output.parent)).decode(errors="replace")
        spans += read_spans(names[path], text)
    if not names:
        raise next(
            iter(errors.values()), NothingToDistill(job.drafts[0] if len(job.drafts) == 1 else job.output.parent)
        )
    return names, spans, [Problem(str(path), str(error)) for path, error in errors.items()]


def _apply_decisions(library: Library, cases: dict[int, Case], decisions: dict[str, bool]) -> None:
    for number, source in library.sources.items() if decisions else ():
        if (included := decisions.get(source.id)) is not None:
            case = cases.setdefault(number, Case(source))
            if not (included and case.is_used):
                case.standing, case.decided_by = "traceable" if included else "unused", "user"


def _build(library: Library, case: Case, pointers: Pointers) -> tuple[Block, Modules | None]:
    leanings = drawn_on(case)
    excerpts = take_excerpts(library, case, leanings)
    if case.source.record.origin != "github":
        reason = reasons.used_reason(library, case, leanings)
        return Block(case.source, reason, excerpts, pointers.wiki(case, leanings), reasons.citation(case)), None
    found, modules = pointers.modules(case, leanings, excerpts)
    specs = {pointer.module: pointer.reason for pointer in found if pointer.module is not None}
    contracts = {excerpt.module: excerpt for excerpt in excerpts}
    in_order = (contracts.get(layer) or module_opening(library, case, layer) for layer in specs)
    excerpts = [*(excerpt for excerpt in excerpts if excerpt.module not in specs), *filter(None, in_order)]
    triggers = [f"{name} ({trigger})" for name, trigger in zip(modules.used, specs.values(), strict=True)]
    reason = reasons.used_reason(library, case, leanings, triggers)
    return Block(case.source, reason, excerpts, found, reasons.citation(case)), modules


def _used(case: Case, block: Block) -> Used:
    source = case.source
    match: Match = "explicit" if case.standing == "explicit" else "traceable"
    return Used(source.record.title, match, block.reason, source.id, source.record.origin, case.decided_by)


def _left_out(case: Case, reason: str) -> LeftOut:
    return LeftOut(case.source.record.title, reason, case.source.id)


def _quoted_files(library: Library, blocks: list[Block]) -> list[Path]:
    research = library.research
    paths = [layer.path for block in blocks for layer in block.source.layers if layer.path]
    paths += (pointer.path for block in blocks for pointer in block.pointers)
    originals = {block.source.record.text("original_path").removesuffix(".md") for block in blocks}
    copied = [research.vault.root / path for path in library.originals if path.removesuffix(".md") in originals]
    return [*(research.root / path for path in dict.fromkeys(paths)), *copied]


def _location(research: Research, job: Job) -> str:
    """Where the research is, in words that hold on any machine."""
    vault, folder = research.vault, job.output.parent
    path = os.path.relpath(research.root, folder)
    if research.vault_folder is not None and (research.kind == "notes" or not folder.is_relative_to(vault.root)):
        path = f"{VAULT_PREFIX}{research.vault_folder or '.'}"
    elif research.vault_folder is None and _is_far(research.root, folder):
        path = research.root.name
    return f"{path}/{INDEX_NAME}" if research.kind == "index" else f"{path}/"


def _is_far(root: Path, folder: Path) -> bool:
    """The way from one to the other would tell of this machine, or of its user's name."""
    shared = Path(os.path.commonpath([root, folder]))
    enters_home = root.is_relative_to(Path.home()) and not folder.is_relative_to(Path.home())
    return enters_home or shared == shared.parent or len(folder.relative_to(shared).parts) > _MOST_STEPS_UP
