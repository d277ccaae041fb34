"""`amem distill`: from drafts and their research to research.md and a report."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from amem.distill import reasons
from amem.distill.attribute import Question, attribute_kind, drop_outdated_verdicts, read_verdicts, task_file
from amem.distill.cache import LastResult
from amem.distill.corpus import Corpus, ResearchSource
from amem.distill.drafts import Span, read_spans
from amem.distill.excerpts import module_opening, take_excerpts
from amem.distill.judge import Case, drawn_on, judge
from amem.distill.matching import SpanMatcher
from amem.distill.pointers import Pointers
from amem.distill.projects import TURN, Target, project_id, requested_targets
from amem.distill.render import FORMAT_VERSION, SourceBlock, render
from amem.distill.report import LeftOut, Match, Modules, NothingToDistill, Report, Used
from amem.distill.research import INDEX_NAME, Research, as_document
from amem.distill.state import PastRun, keep_decisions, keep_run, read_decisions, stored_path
from amem.errors import AmemError, NotFound, Problem
from amem.home.events import emit
from amem.home.files import bytes_if_present
from amem.tasks.standing import StandingTasks
from amem.text.words import words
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
_QUESTION_CHARS = 1500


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
    """Write research.md for the drafts in `contents`. `include`, `exclude` and `forget` name sources."""
    targets = requested_targets(vault, contents, research, per_draft)
    if len(targets) > 1 and (include or exclude):
        raise AmemError("Each of these drafts has its own list of sources.", "Name the one draft that you mean.")
    with vault.home.turn(TURN):
        corpus = open_corpus(targets[0].open_research(vault), targets[0])
        decisions = _decisions(corpus, include, exclude, forget)
        for target in targets if decisions else ():
            keep_decisions(vault, target.output, decisions)
        reports, questions = _distill_all(corpus, targets, overwrite)
    may_ask = use_model and vault.config.distill.use_model and vault.config.model.provider != "none"
    if questions and may_ask and not vault.stale:
        # The lock is released meanwhile, so that a slow model holds up no other process.
        tasks = StandingTasks(vault, [attribute_kind(lambda _: questions)], lambda _: Outcome(), TURN)
        problems = tasks.run_model(unattended=False).problems
        with vault.home.turn(TURN):
            corpus = open_corpus(targets[0].open_research(vault), targets[0])
            written = {report.path for report in reports if report.changed}
            reports, _ = _distill_all(corpus, targets, overwrite)
        reports = [replace(report, changed=report.changed or report.path in written) for report in reports]
        reports[0].problems.extend(problems)
    return replace(reports[0], others=reports[1:])


def _distill_all(corpus: Corpus, targets: list[Target], overwrite: bool) -> tuple[list[Report], list[Question]]:
    reports: list[Report] = []
    questions: list[Question] = []
    for target in targets:
        try:
            report, its_questions = distill_target(corpus, target, overwrite=overwrite)
        except NothingToDistill:
            if not reports and target is targets[-1]:
                raise
        else:
            reports.append(report)
            questions += its_questions
    return reports, questions


def _decisions(
    corpus: Corpus, include: Sequence[str], exclude: Sequence[str], forget: Sequence[str]
) -> dict[str, bool | None]:
    decisions: dict[str, bool | None] = {}
    for names, decision in ((forget, None), (include, True), (exclude, False)):
        for source in (named_source(corpus, name) for name in names):
            if decisions.get(source.id) not in (None, decision):
                raise AmemError(f"“{source.record.title}” is both included and excluded.", "Choose one.")
            decisions[source.id] = decision
    return decisions


def named_source(corpus: Corpus, name: str) -> ResearchSource:
    sources, wanted = corpus.sources.values(), " ".join(words(name))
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
        raise NotFound(f"No source in {corpus.research.root} is called “{name}”.", advice)
    return matches[0]


def open_corpus(research: Research, target: Target) -> Corpus:
    was_indexed = f"{research.root.name}/{INDEX_NAME}`".encode() in (bytes_if_present(target.output) or b"")
    if research.kind == "notes" and was_indexed:
        advice = f"Put it back, or delete {target.output} to use the folder as plain notes."
        raise NotFound(f"{research.root / INDEX_NAME} has gone.", advice)
    return Corpus(research)


def target_result(corpus: Corpus, target: Target, *, write: bool) -> LastResult:
    """As `distill_target`, in the form that the cache keeps."""
    vault = corpus.research.vault
    # Read first, so that the next pass sees a save or an answer that comes meanwhile.
    inputs = target.drafts_hash(vault) + corpus.fingerprint
    verdicts = read_verdicts(vault, stored_path(vault, target.output))
    try:
        report, questions = distill_target(corpus, target, write=write)
    except NothingToDistill:
        report, questions = None, []
    if write and report:
        verdicts = {question.key: verdicts[question.key] for question in questions if question.key in verdicts}
    output = target.output_hash() if write else ""
    return LastResult(inputs, corpus.originals, output, plain_data(report), questions, verdicts)


def distill_target(
    corpus: Corpus, target: Target, *, write: bool = True, overwrite: bool = False
) -> tuple[Report, list[Question]]:
    """The report, and a question on each source that the rules leave borderline, whether or not it has a verdict."""
    vault = corpus.research.vault
    names, spans, problems = _read_drafts(vault, target)
    matcher = SpanMatcher(corpus)
    cases = judge(matcher, [matcher.read(span) for span in spans])
    _apply_decisions(corpus, cases, read_decisions(vault, target.output))
    questions = _apply_verdicts(corpus, target, cases)
    listed = [cases[number] for number in corpus.sources if number in cases]
    used = sorted((case for case in listed if case.is_used), key=lambda case: -case.source.record.score)
    pointers = Pointers(corpus)
    built = [_build(corpus, case, pointers) for case in used]
    blocks = [block for block, _ in built]
    corpus.save_memos()
    text = render(_location(corpus.research, target), list(names.values()), len(corpus.sources), blocks)
    borderline = sorted((case for case in listed if case.status == "borderline"), key=lambda case: -case.closeness)
    explicit = sum(case.status == "explicit" for case in used)
    report = Report(
        path=target.output,
        research=corpus.research.root,
        content=list(names.values()),
        total=len(corpus.sources),
        tokens=len(text) // 4,
        used=[_used(case, block) for case, block in zip(used, blocks, strict=True)],
        borderline=[_left_out(case, reasons.borderline_reason(corpus, case)) for case in borderline],
        excluded=[
            _left_out(case, "Excluded by you." if case.decided_by == "user" else "The model found no use of it.")
            for case in listed
            if case.decided_by != "rules" and not case.is_used
        ],
        explicit=explicit,
        traceable=len(used) - explicit,
        modules=[modules for _, modules in built if modules and modules.total],
        misquotes=[misquote for case in listed for misquote in reasons.misquotes(corpus, case)],
        problems=[*corpus.problems, *problems],
    )
    if not write:
        return report, questions
    drop_outdated_verdicts(vault, stored_path(vault, target.output), {question.key for question in questions})
    keep_run(
        vault, PastRun(target.output, list(target.drafts), target.research, [*names, *_quoted_files(corpus, blocks)])
    )
    written = write_generated(vault, target.output, text, STAMP_KIND, FORMAT_VERSION, overwrite=overwrite)
    if written.changed:
        counts = {"used": len(used), "total": report.total, "borderline": len(borderline)}
        emit(vault.state, "research_written", path=str(written.path), project=project_id(target.output), **counts)
    return replace(report, path=written.path, changed=written.changed, kept=written.kept), questions


def _read_drafts(vault: Vault, target: Target) -> tuple[dict[Path, str], list[Span], list[Problem]]:
    names, spans, errors, size = {}, [], {}, 0
    for path in target.drafts:
        try:
            text = open_document(vault, path).text
        except Withheld:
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
    return names, spans, [Problem(str(path), str(error)) for path, error in errors.items()]


def _apply_decisions(corpus: Corpus, cases: dict[int, Case], decisions: dict[str, bool]) -> None:
    for number, source in corpus.sources.items() if decisions else ():
        if (included := decisions.get(source.id)) is not None:
            case = cases.setdefault(number, Case(source))
            if not (included and case.is_used):
                case.status, case.decided_by = "traceable" if included else "unused", "user"


def _apply_verdicts(corpus: Corpus, target: Target, cases: dict[int, Case]) -> list[Question]:
    vault = corpus.research.vault
    verdicts, questions = read_verdicts(vault, stored_path(vault, target.output)), []
    for case in sorted(cases.values(), key=lambda case: -case.closeness):
        if case.status == "borderline" and case.borrowings:
            questions.append(question := _question(corpus, target, case))
            if (is_used := verdicts.get(question.key)) is not None:
                case.status, case.decided_by = "traceable" if is_used else "unused", "model"
    return questions


def _question(corpus: Corpus, target: Target, case: Case) -> Question:
    """The closest passages of the draft and of the source, each with a little of its context."""
    vault, source = corpus.research.vault, case.source
    span, hit = case.borrowings[0].matched.span, case.borrowings[0].hit
    positions = [position for position, _ in hit.passages]
    passages = corpus.passages(source.number, hit.layer)[max(0, min(positions) - 1) : max(positions) + 3]
    sentences = span.sentences[max(0, hit.first - 1) : hit.last + 2]
    draft = next(path for path in target.drafts if _draft_name(path, target) == span.file)
    return Question(
        output=stored_path(vault, target.output),
        title=source.record.title[:200],
        source=" ".join(passage.text for passage in passages)[:_QUESTION_CHARS],
        draft=" ".join(line.text for line in sentences)[:_QUESTION_CHARS],
        files=[task_file(vault, file) for file in (draft, *_source_files(corpus, source))],
    )


def _draft_name(path: Path, target: Target) -> str:
    return os.fsencode(os.path.relpath(path, target.output.parent)).decode(errors="replace")


def _build(corpus: Corpus, case: Case, pointers: Pointers) -> tuple[SourceBlock, Modules | None]:
    borrowings = drawn_on(case)
    excerpts = take_excerpts(corpus, case, borrowings)
    if case.source.record.origin != "github":
        reason = reasons.used_reason(corpus, case, borrowings)
        return SourceBlock(case.source, reason, excerpts, pointers.wiki(case, borrowings), reasons.citation(case)), None
    found, modules = pointers.modules(case, borrowings, excerpts)
    specs = {pointer.module: pointer.reason for pointer in found if pointer.module is not None}
    contracts = {excerpt.module: excerpt for excerpt in excerpts}
    in_order = (contracts.get(layer) or module_opening(corpus, case, layer) for layer in specs)
    excerpts = [*(excerpt for excerpt in excerpts if excerpt.module not in specs), *filter(None, in_order)]
    triggers = [f"{name} ({trigger})" for name, trigger in zip(modules.used, specs.values(), strict=True)]
    reason = reasons.used_reason(corpus, case, borrowings, triggers)
    return SourceBlock(case.source, reason, excerpts, found, reasons.citation(case)), modules


def _used(case: Case, block: SourceBlock) -> Used:
    source = case.source
    match: Match = "explicit" if case.status == "explicit" else "traceable"
    return Used(source.record.title, match, block.reason, source.id, source.record.origin, case.decided_by)


def _left_out(case: Case, reason: str) -> LeftOut:
    return LeftOut(case.source.record.title, reason, case.source.id)


def _source_files(corpus: Corpus, source: ResearchSource) -> list[Path]:
    """Its layers, and the note in the vault that it was copied from."""
    research, original = corpus.research, source.record.text("original_path").removesuffix(".md")
    layers = [research.root / layer.path for layer in source.layers if layer.path]
    return layers + [research.vault.root / path for path in corpus.originals if path.removesuffix(".md") == original]


def _quoted_files(corpus: Corpus, blocks: list[SourceBlock]) -> list[Path]:
    files = [file for block in blocks for file in _source_files(corpus, block.source)]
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


def _is_far(root: Path, folder: Path) -> bool:
    """True if the relative path between them would reveal this machine's layout or its user's name."""
    shared = Path(os.path.commonpath([root, folder]))
    enters_home = root.is_relative_to(Path.home()) and not folder.is_relative_to(Path.home())
    return enters_home or shared == shared.parent or len(folder.relative_to(shared).parts) > _MOST_STEPS_UP
