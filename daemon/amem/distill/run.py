"""`amem distill`: from drafts and their research to research.md and a report."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from amem.distill import reasons, rows
from amem.distill.attribute import (
    Question,
    attribute_kind,
    drop_outdated_answers,
    read_findings,
    read_verdicts,
    task_file,
)
from amem.distill.bibliography import check_bibliography_name, write_bibliography
from amem.distill.cache import LastResult, drop_results, keep_result
from amem.distill.check import check_quotations, is_shown_with
from amem.distill.corpus import Corpus, ResearchSource
from amem.distill.decisions import decided_sources, requested_decisions
from amem.distill.drafts import Span, read_spans
from amem.distill.excerpts import SourceExcerpt, module_opening, take_excerpts
from amem.distill.figure_check import Doubtful, check_figures
from amem.distill.figure_tasks import Doubt, drop_outdated_slips, figures_kind, read_slips
from amem.distill.judge import Case, drawn_on, judge, times_used
from amem.distill.matching import SpanMatcher
from amem.distill.pointers import Pointers
from amem.distill.projects import TURN, Target, configured_projects, is_covered, project_id, requested_targets
from amem.distill.questions import ShownTexts, apply_findings, on_borderline, on_used
from amem.distill.render import FORMAT_VERSION, SourceBlock, render
from amem.distill.report import Modules, NothingToDistill, Report
from amem.distill.research import INDEX_NAME, Research, as_document
from amem.distill.state import PastRun, is_edited, keep_decisions, keep_run, read_decisions, read_mark, stored_path
from amem.distill.wiki_pages import linked_pages, sources_behind
from amem.errors import AmemError, NotFound, Problem
from amem.home.events import emit
from amem.home.files import bytes_if_present
from amem.tasks.standing import StandingTasks
from amem.text.escaping import wikilink
from amem.vault.access import Withheld, open_document
from amem.vault.generated import Outcome, write_generated
from amem.vault.plain import plain_data
from amem.vault.rules import OUTPUT_STAMPS
from amem.vault.vault import Vault
from vault_schema.research_md import VAULT_PREFIX, is_research_file
from vault_schema.stamp import read_stamp

STAMP_KIND = "research"
MAX_DRAFT_CHARS = 3_000_000
_MOST_STEPS_UP = 3
# Each is a task that the user pays for.
_MOST_READ_SOURCES = 5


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
    once: bool = False,
    bibliography: Path | None = None,
) -> Report:
    """Write research.md for the drafts in `contents`, and keep it current from now on, unless `once`.

    `include`, `exclude` and `forget` name sources.
    """
    if bibliography:
        check_bibliography_name(bibliography)
    with vault.home.turn(TURN):
        targets = requested_targets(vault, contents, research, per_draft)
        if len(targets) > 1 and (include or exclude):
            raise AmemError("Each of these drafts has its own list of sources.", "Name the one draft that you mean.")
        project = targets[0].project
        is_configured = project is not None and is_covered(project, configured_projects(vault))
        if once or is_configured:
            targets = [replace(target, project=None, is_configured=is_configured) for target in targets]
        corpus = open_corpus(targets[0].open_research(vault), targets[0])
        decisions = requested_decisions(corpus, include, exclude, forget)
        for target in targets if decisions else ():
            keep_decisions(vault, target.output, decisions)
        is_live = is_configured or not once
        reports, results = _distill_all(corpus, targets, overwrite, is_live)
    questions = [one for result in results for one in result.questions]
    doubts = [one for result in results for one in result.doubts]
    may_ask = use_model and vault.config.distill.use_model and vault.config.model.provider != "none"
    if (questions or doubts) and may_ask and not vault.stale:
        # The lock is released meanwhile, so that a slow model holds up no other process.
        kinds = [figures_kind(lambda _: doubts), attribute_kind(lambda _: questions)]
        tasks = StandingTasks(vault, kinds, lambda _: Outcome(), TURN)
        problems = tasks.run_model(unattended=False).problems
        with vault.home.turn(TURN):
            corpus = open_corpus(targets[0].open_research(vault), targets[0])
            written = {report.path for report in reports if report.changed}
            reports, _ = _distill_all(corpus, targets, overwrite, is_live)
        reports = [replace(report, changed=report.changed or report.path in written) for report in reports]
        reports[0].problems.extend(problems)
    if bibliography:
        records = {source.id: source.record for source in corpus.sources.values()}
        used = dict.fromkeys(source.id for report in reports for source in report.used)
        write_bibliography(bibliography, [records[source] for source in used], overwrite=overwrite)
    return replace(reports[0], others=reports[1:])


def _distill_all(
    corpus: Corpus, targets: list[Target], overwrite: bool, is_live: bool
) -> tuple[list[Report], list[LastResult]]:
    vault, reports, results = corpus.research.vault, [], []
    for target in targets:
        result = target_result(corpus, target, write=True, overwrite=overwrite)
        if is_live:
            keep_result(vault, target.output, result)
        else:
            drop_results(vault, [target.output])
        if result.report:
            reports.append(replace(Report.from_data(result.report), live=is_live))
            results.append(result)
    if not reports:
        raise NothingToDistill(targets[-1].drafts[0] if len(targets[-1].drafts) == 1 else targets[-1].output.parent)
    return reports, results


def open_corpus(research: Research, target: Target) -> Corpus:
    was_indexed = f"{research.root.name}/{INDEX_NAME}`".encode() in (bytes_if_present(target.output) or b"")
    if research.kind == "notes" and was_indexed:
        advice = f"Put it back, or delete {target.output} to use the folder as plain notes."
        raise NotFound(f"{research.root / INDEX_NAME} has gone.", advice)
    return Corpus(research)


def target_result(corpus: Corpus, target: Target, *, write: bool, overwrite: bool = False) -> LastResult:
    """As `distill_target`, in the form that the cache keeps."""
    vault, name = corpus.research.vault, stored_path(corpus.research.vault, target.output)
    # Read first, so that the next pass sees a save or an answer that comes meanwhile.
    inputs = target.drafts_hash(vault) + corpus.fingerprint
    verdicts = read_verdicts(vault, name)
    try:
        report, questions, doubts, pages = distill_target(corpus, target, write=write, overwrite=overwrite)
    except NothingToDistill:
        report, questions, doubts, pages = None, [], [], {}
    verdicts = {key: verdicts[key] for key in read_verdicts(vault, name) if key in verdicts}
    output = target.output_hash() if write else ""
    data, listing = plain_data(report), corpus.research.listing
    return LastResult(inputs, corpus.originals, output, data, questions, verdicts, pages, listing, doubts=doubts)


def distill_target(
    corpus: Corpus, target: Target, *, write: bool = True, overwrite: bool = False
) -> tuple[Report, list[Question], list[Doubt], dict[str, list[str]]]:
    """The report, the questions for a model, answered or not, and the sources behind each page that is linked to."""
    vault, name = corpus.research.vault, stored_path(corpus.research.vault, target.output)
    names, spans, problems, withheld = _read_drafts(vault, target)
    lines = ((sentence.text, span.kind == "reference") for span in spans for sentence in span.sentences)
    pages = sources_behind(vault, {page for text, listed in lines for page in linked_pages(text, is_reference=listed)})
    matcher = SpanMatcher(corpus)
    matched_spans = [matcher.through_pages(matcher.read(span), pages) for span in spans]
    cases = judge(matcher, matched_spans)
    decided = decided_sources(corpus, read_decisions(vault, target.output))
    _apply_decisions(corpus, cases, decided)
    questions = _apply_verdicts(corpus, target, cases)
    listed = [cases[number] for number in corpus.sources if number in cases]
    used = sorted((case for case in listed if case.is_used), key=lambda case: -times_used(case))
    for case in [case for case in used if case.decided_by != "model"][:_MOST_READ_SOURCES]:
        if material := on_used(corpus, case, matched_spans):
            questions.append(_question(corpus, target, case, material))
    used.sort(key=lambda case: -case.source.record.score)
    check = check_quotations(corpus, matched_spans, cases)
    figures, doubtful = check_figures(corpus, matched_spans, cases, read_slips(vault, name))
    check += [one for one in figures if not any(is_shown_with(one, other) for other in check)]
    doubts = _doubts(corpus, target, names, doubtful)
    verdicts = read_verdicts(vault, name)
    judged = {question.about for question in questions if question.key in verdicts}
    findings, pointers, built = read_findings(vault, name), Pointers(corpus), []
    for case in used:
        key = corpus.lasting_key(case.source)
        chosen, contradictions = apply_findings(corpus, case.source, findings.get(key, ()), matched_spans)
        unlisted = [one for one in contradictions if all(one.draft != other.draft for other in check)]
        check += [one for one in unlisted if not any(is_shown_with(one, other) for other in check)]
        excerpts = take_excerpts(corpus, case, drawn_on(case), chosen, is_judged=key in judged and key in findings)
        built.append(_build(corpus, case, pointers, excerpts, _link(corpus.research, case.source, target)))
    blocks = [block for block, _ in built]
    corpus.save_memos()
    text = render(_location(corpus.research, target), list(names.values()), len(corpus.sources), blocks, check)
    borderline = sorted((case for case in listed if case.status == "borderline"), key=lambda case: -case.closeness)
    check = [rows.with_marks(one) for one in check]
    explicit = sum(case.status == "explicit" for case in used)
    report = Report(
        path=target.output,
        research=corpus.research.root,
        content=list(names.values()),
        total=len(corpus.sources),
        tokens=len(text) // 4,
        used=[rows.used(case, block.reason, decided) for case, block in zip(used, blocks, strict=True)],
        borderline=[rows.borderline(corpus, case) for case in borderline],
        excluded=[rows.excluded(case) for case in listed if case.decided_by != "rules" and not case.is_used],
        explicit=explicit,
        traceable=len(used) - explicit,
        modules=[modules for _, modules in built if modules and modules.total],
        discrepancies=check,
        misquotes=[one for one in check if one.kind == "misquote"],
        problems=[*corpus.problems, *problems],
        withheld=withheld,
    )
    if not write:
        return replace(report, kept=is_edited(target.output)), questions, doubts, pages
    drop_outdated_answers(vault, name, questions, {corpus.lasting_key(case.source) for case in used})
    drop_outdated_slips(vault, name, doubts)
    # The check may show a figure of a borderline source.
    quoted = [*names, *_quoted_files(corpus, blocks, borderline if check else [])]
    # Kept first too, so that no crash leaves a file that amem does not know of.
    drafts, mark = list(target.drafts), read_mark(target.output)
    run = PastRun(target.output, drafts, target.research, quoted, target.project, mark, {}, target.is_configured)
    keep_run(vault, run)
    written = write_generated(vault, target.output, text, STAMP_KIND, FORMAT_VERSION, overwrite=overwrite)
    if written.changed:
        keep_run(vault, run._replace(mark=read_mark(target.output)))
        counts = {"used": len(used), "total": report.total, "borderline": len(borderline), "discrepancies": len(check)}
        emit(vault.state, "research_written", path=str(written.path), project=project_id(target.output), **counts)
    return replace(report, path=written.path, changed=written.changed, kept=written.kept), questions, doubts, pages


def _read_drafts(vault: Vault, target: Target) -> tuple[dict[Path, str], list[Span], list[Problem], int]:
    """The last value counts the drafts that are private or excluded."""
    names, spans, errors, size, withheld = {}, [], {}, 0, 0
    for path in target.drafts:
        try:
            text = open_document(vault, path).text
        except Withheld:
            withheld += 1
            continue
        except AmemError as error:
            errors[path] = error
            continue
        stamp = read_stamp(text)
        if (stamp and stamp.kind in OUTPUT_STAMPS) or is_research_file(text):
            continue
        if (size := size + len(text)) > MAX_DRAFT_CHARS:
            raise AmemError(
                f"With {path}, the drafts are over {MAX_DRAFT_CHARS:,} characters.", "Distill them in parts."
            )
        names[path] = _draft_name(path, target)
        spans += read_spans(as_document(names[path], text))
    if not names:
        raise next(
            iter(errors.values()),
            NothingToDistill(target.drafts[0] if len(target.drafts) == 1 else target.output.parent),
        )
    return names, spans, [Problem(str(path), str(error)) for path, error in errors.items()], withheld


def _apply_decisions(corpus: Corpus, cases: dict[int, Case], decided: dict[int, bool]) -> None:
    for number, included in decided.items():
        case = cases.setdefault(number, Case(corpus.sources[number]))
        if not (included and case.is_used):
            case.status, case.decided_by = "traceable" if included else "unused", "user"


def _apply_verdicts(corpus: Corpus, target: Target, cases: dict[int, Case]) -> list[Question]:
    vault = corpus.research.vault
    verdicts, questions = read_verdicts(vault, stored_path(vault, target.output)), []
    for case in sorted(cases.values(), key=lambda case: -case.closeness):
        if case.status == "borderline" and case.borrowings:
            questions.append(question := _question(corpus, target, case, on_borderline(corpus, case)))
            if (is_used := verdicts.get(question.key)) is not None:
                case.status, case.decided_by = "traceable" if is_used else "unused", "model"
    return questions


def _question(corpus: Corpus, target: Target, case: Case, material: ShownTexts) -> Question:
    vault, source = corpus.research.vault, case.source
    shown = {matched.span.file for matched in material.spans}
    drafts = [path for path in target.drafts if _draft_name(path, target) in shown]
    files = [task_file(vault, file) for file in (*drafts, *_source_files(corpus, source))]
    output, title = stored_path(vault, target.output), source.record.title[:200]
    return Question(output, material.key, corpus.lasting_key(source), title, material.source, material.draft, files)


def _doubts(corpus: Corpus, target: Target, names: dict[Path, str], doubtful: list[Doubtful]) -> list[Doubt]:
    """Many doubts show the same files, so each is looked up once."""
    vault, doubts = corpus.research.vault, []
    drafted = {one.file for one in doubtful}
    drafts = {name: task_file(vault, path) for path, name in names.items() if name in drafted}
    sources = {
        number: [task_file(vault, file) for file in _source_files(corpus, corpus.sources[number])]
        for number in {wording.source for one in doubtful for wording in one.wordings}
    }
    for one in doubtful:
        numbers = dict.fromkeys(wording.source for wording in one.wordings)
        files = [drafts[one.file], *(file for number in numbers for file in sources[number])]
        doubts.append(Doubt(stored_path(vault, target.output), one.key, one.statement, one.passages, files))
    return doubts


def _draft_name(path: Path, target: Target) -> str:
    return os.fsencode(os.path.relpath(path, target.output.parent)).decode(errors="replace")


def _build(
    corpus: Corpus, case: Case, pointers: Pointers, excerpts: list[SourceExcerpt], link: str
) -> tuple[SourceBlock, Modules | None]:
    borrowings = drawn_on(case)
    if case.source.record.origin != "github":
        reason = reasons.used_reason(corpus, case, borrowings)
        pages = pointers.wiki(case, borrowings)
        return SourceBlock(case.source, reason, excerpts, pages, reasons.citation(case), link), None
    found, modules = pointers.modules(case, borrowings, excerpts)
    specs = {pointer.module: pointer.reason for pointer in found if pointer.module is not None}
    contracts = {excerpt.module: excerpt for excerpt in excerpts}
    in_order = (contracts.get(layer) or module_opening(corpus, case, layer) for layer in specs)
    excerpts = [*(excerpt for excerpt in excerpts if excerpt.module not in specs), *filter(None, in_order)]
    triggers = [f"{name} ({trigger})" for name, trigger in zip(modules.used, specs.values(), strict=True)]
    reason = reasons.used_reason(corpus, case, borrowings, triggers)
    return SourceBlock(case.source, reason, excerpts, found, reasons.citation(case), link), modules


def _source_files(corpus: Corpus, source: ResearchSource) -> list[Path]:
    """Its layers, and the note in the vault that it was copied from."""
    research, original = corpus.research, source.record.text("original_path").removesuffix(".md")
    layers = [research.root / layer.path for layer in source.layers if layer.path]
    return layers + [research.vault.root / path for path in corpus.originals if path.removesuffix(".md") == original]


def _quoted_files(corpus: Corpus, blocks: list[SourceBlock], others: list[Case]) -> list[Path]:
    sources = [block.source for block in blocks] + [case.source for case in others]
    files = [file for source in sources for file in _source_files(corpus, source)]
    files += (corpus.research.root / pointer.path for block in blocks for pointer in block.pointers)
    return list(dict.fromkeys(files))


def _location(research: Research, target: Target) -> str:
    """Where the research is, as a path that is the same on any machine."""
    vault, folder = research.vault, target.output.parent
    path = os.path.relpath(research.root, folder)
    if research.vault_folder is not None and (research.kind == "notes" or not folder.is_relative_to(vault.root)):
        path = f"{VAULT_PREFIX}{research.vault_folder or '.'}"
    elif research.vault_folder is None and _is_far(research.root, folder):
        path = research.root.name
    return f"{path}/{INDEX_NAME}" if research.kind == "index" else f"{path}/"


def _link(research: Research, source: ResearchSource, target: Target) -> str:
    """To the fullest of its files."""
    if not (path := rows.fullest_file(source)):
        return ""
    file, folder = research.root / path, target.output.parent
    if research.vault_folder is not None and folder.is_relative_to(research.vault.root):
        return wikilink(stored_path(research.vault, file), "Open the note")
    return (
        "" if _is_far(file.parent, folder) else f"[Open the note]({quote(os.fsencode(os.path.relpath(file, folder)))})"
    )


def _is_far(root: Path, folder: Path) -> bool:
    """True if the relative path between them would reveal this machine's layout or its user's name."""
    shared = Path(os.path.commonpath([root, folder]))
    enters_home = root.is_relative_to(Path.home()) and not folder.is_relative_to(Path.home())
    return enters_home or shared == shared.parent or len(folder.relative_to(shared).parts) > _MOST_STEPS_UP
