"""The reason given for each used or borderline source, with its lines in the draft and in the source."""

from collections.abc import Sequence

from amem.distill.corpus import Corpus, ResearchSource
from amem.distill.judge import Borrowing, Case, PlacedMention
from amem.distill.matching import sentences_of
from amem.distill.repeats import CONCLUSIVE, PROBABLE, SUGGESTIVE
from amem.text.document import Citation
from amem.text.words import counted
from vault_schema.research_md import LAYER_FIELDS

_SHOWN_WORDS = 14


def used_reason(corpus: Corpus, case: Case, borrowings: list[Borrowing], modules: Sequence[str] = ()) -> str:
    """One sentence of evidence, and at most one of remarks."""
    evidence = ["Included by you"] if case.decided_by == "user" else []
    if case.cited:
        cited = case.cited[0]
        more = len({one.place for one in case.cited}) - 1
        others = f" and in {counted(more, 'more place')}" if more else ""
        evidence.append(f"Cited by {_naming(case, cited)}{others}{'' if borrowings else _record_place(case)}")
    if borrowings:
        confirmed = ", as the model confirmed" if case.decided_by == "model" else ""
        evidence.append(f"{_borrowing(corpus, case, borrowings[0])}{confirmed}")
    if not evidence:
        evidence.append(_other_evidence(corpus, case))
    remarks = [f"Modules: {', '.join(modules)}"] if modules else []
    return " ".join(_sentence(clauses) for clauses in (evidence, [*remarks, *_missing(case)]) if clauses)


def _other_evidence(corpus: Corpus, case: Case) -> str:
    for matched, said in case.misstated:
        where = source_place(corpus, case.source, said.layer, said.first_passage, said.last_passage)
        return f"The passage at {matched.span.place()} restates {where}, but differs from it"
    return "A model found that the draft draws on it"


def _sentence(clauses: list[str]) -> str:
    return "; ".join([clauses[0], *(clause[0].lower() + clause[1:] for clause in clauses[1:])]) + "."


def borderline_reason(corpus: Corpus, case: Case) -> str:
    parts = [f"{_borrowing(corpus, case, borrowing)}, which may be chance." for borrowing in case.borrowings[:1]]
    for hint in case.hinted[:1]:
        what = "could be other sources too" if hint.mention.how != "title" else "may be ordinary words"
        if hint.mention.how == "citation number":
            what = "has no reference list, but this source has that place in index.yaml"
        parts.append(f"The {_naming(case, hint)} {what}{'' if parts else _record_place(case)}.")
    return " ".join(parts)


def citation(case: Case) -> str:
    """The one bullet of a source that has no whole statement to show."""
    if not case.cited and case.decided_by != "user":
        return "No whole statement to show; the reason above names the lines that the draft draws on."
    record = case.source.record
    maker = ", ".join(record.texts("authors")[:2]) or record.text("publication")
    by = f" ({maker})" if 0 < len(maker.split()) <= 6 else ""
    return f"{'Cited' if case.cited else 'Included'} as a whole: “{_shortened(record.title)}”{by}."


def _shortened(text: str) -> str:
    words = text.split()
    return " ".join(words[:_SHOWN_WORDS]) + ("…" if len(words) > _SHOWN_WORDS else "")


def _record_place(case: Case) -> str:
    return f" (source: {case.source.record.place})"


def _naming(case: Case, cited: PlacedMention) -> str:
    mention, span = cited.mention, cited.matched.span
    shown = mention.detail
    if mention.how == "partial title":
        shown = sentences_of(span)[mention.sentence].text[mention.start : mention.end]
    name = f"{mention.how} “{shown}”" if shown and mention.how != "title" else mention.how
    if span.label.startswith("`"):
        return f"{name} in the {span.label.strip('`')} property at {cited.place}"
    markers = [matched.span.place(at) for matched, at, label in case.markers if label == span.label]
    if markers:
        return f"{name} in reference [{span.label}] at {cited.place}, used at {markers[0]}"
    return f"{name} at {cited.place}"


def source_place(corpus: Corpus, source: ResearchSource, layer: int, first: int, last: int) -> str:
    if not (path := source.layers[layer].path):
        return f"its summary ({source.record.place})"
    passages = corpus.passages(source.number, layer)
    return str(Citation(path, passages[first].first_line, passages[last].last_line))


def _borrowing(corpus: Corpus, case: Case, borrowing: Borrowing) -> str:
    hit, span = borrowing.hit, borrowing.matched.span
    if (
        (hit.strength >= PROBABLE and hit.repeats[0].kind == "term")
        or hit.strength >= CONCLUSIVE
        or (hit.strength >= SUGGESTIVE and hit.repeats[0].kind == "figure")
    ):
        repeat = hit.repeats[0]
        where = source_place(corpus, case.source, hit.layer, repeat.passage, repeat.passage)
        return f"The {repeat.kind} “{_shortened(repeat.text)}” at {span.place(repeat.sentence)} is in {where}"
    positions = [position for position, _ in hit.passages]
    where = source_place(corpus, case.source, hit.layer, min(positions), max(positions))
    coined = [f"“{repeat.text}”" for repeat in hit.repeats if repeat.kind == "term" and repeat.strength >= SUGGESTIVE]
    if coined:
        return f"The passage at {borrowing.place} is close to {where}, and has its term {' and '.join(coined[:2])}"
    return f"The passage at {borrowing.place} is close to {where} (both have: {', '.join(hit.shared[:6])})"


def _missing(case: Case) -> list[str]:
    source = case.source
    if source.layers[0].role == "summary":
        states = [f"{key} is {'missing on disk' if key in source.missing else 'null'}" for key in LAYER_FIELDS]
        return [f"No layer could be read: {', '.join(states)}"]
    return [f"Missing on disk: {', '.join(source.missing)}"] if source.missing else []
