"""Why a source is in or nearly in, in a sentence or two that point to the draft and to the source."""

from collections.abc import Sequence

from amem.distill.echoes import ENOUGH, NEARLY, TELLING
from amem.distill.judge import Case, Cited, Leaning
from amem.distill.library import Library
from amem.distill.misquotes import span_text
from amem.distill.reading import sentences_of
from amem.distill.report import Misquote
from amem.text.document import Citation
from vault_schema.research_md import LAYER_FIELDS

_SHOWN_WORDS = 14


def used_reason(library: Library, case: Case, leanings: list[Leaning], modules: Sequence[str] = ()) -> str:
    """One sentence of evidence, and at most one of remarks."""
    evidence = ["Included by you"] * (case.decided_by == "user")
    if case.cited:
        cited = case.cited[0]
        more = len({one.place for one in case.cited}) - 1
        others = f" and in {more} more place{'s' * (more > 1)}" if more else ""
        evidence.append(f"Cited by {_naming(case, cited)}{others}{'' if leanings else _record_place(case)}")
    if leanings:
        confirmed = ", as the model confirmed" if case.decided_by == "model" else ""
        evidence.append(f"{_leaning(library, case, leanings[0])}{confirmed}")
    remarks = [f"The quotation at {one.draft} differs from {one.source}" for one in misquotes(library, case)[:1]]
    remarks += [f"Modules: {', '.join(modules)}"] * bool(modules)
    return " ".join(_sentence(clauses) for clauses in (evidence, [*remarks, *_missing(case)]) if clauses)


def _sentence(clauses: list[str]) -> str:
    return "; ".join([clauses[0], *(clause[0].lower() + clause[1:] for clause in clauses[1:])]) + "."


def borderline_reason(library: Library, case: Case) -> str:
    parts = [f"{_leaning(library, case, leaning)}, which may be chance." for leaning in case.leanings[:1]]
    for hint in case.hinted[:1]:
        what = "could be other sources too" if hint.mention.how != "title" else "may be ordinary words"
        if hint.mention.how == "citation number":
            what = "has no reference list, but this source has that place in index.yaml"
        parts.append(f"The {_naming(case, hint)} {what}{'' if parts else _record_place(case)}.")
    return " ".join(parts)


def citation(case: Case) -> str:
    """The one bullet of a source that the draft names, but takes no particular passage from."""
    record = case.source.record
    title = record.title.split()
    maker = ", ".join(record.texts("authors")[:2]) or record.text("publication")
    by = f" ({maker})" if 0 < len(maker.split()) <= 6 else ""
    shown = " ".join(title[:_SHOWN_WORDS]) + "…" * (len(title) > _SHOWN_WORDS)
    return f"{'Cited' if case.cited else 'Included'} as a whole: “{shown}”{by}."


def _record_place(case: Case) -> str:
    return f" (source: {case.source.record.place})"


def _naming(case: Case, cited: Cited) -> str:
    mention, span = cited.mention, cited.reading.span
    shown = mention.detail
    if mention.how == "partial title":
        shown = sentences_of(span)[mention.sentence].text[mention.start : mention.end]
    name = f"{mention.how} “{shown}”" if shown and mention.how != "title" else mention.how
    if span.label.startswith("`"):
        return f"{name} in the {span.label.strip('`')} property at {cited.place}"
    markers = [reading.span.place(at) for reading, at, label in case.markers if label == span.label]
    if markers:
        return f"{name} in reference [{span.label}] at {cited.place}, used at {markers[0]}"
    return f"{name} at {cited.place}"


def source_place(library: Library, case: Case, layer: int, first: int, last: int) -> str:
    if not (path := case.source.layers[layer].path):
        return f"its summary ({case.source.record.place})"
    passages = library.passages(case.source.number, layer)
    return str(Citation(path, passages[first].first_line, passages[last].last_line))


def _leaning(library: Library, case: Case, leaning: Leaning) -> str:
    hit, span = leaning.hit, leaning.reading.span
    if (
        (hit.strength >= NEARLY and hit.echoes[0].kind == "term")
        or hit.strength >= ENOUGH
        or (hit.strength >= TELLING and hit.echoes[0].kind == "figure")
    ):
        echo = hit.echoes[0]
        words = echo.text.split()
        shown = " ".join(words[:_SHOWN_WORDS]) + "…" * (len(words) > _SHOWN_WORDS)
        where = source_place(library, case, hit.layer, echo.passage, echo.passage)
        return f"The {echo.kind} “{shown}” at {span.place(echo.sentence)} is in {where}"
    positions = [position for position, _ in hit.passages]
    where = source_place(library, case, hit.layer, min(positions), max(positions))
    coined = [f"“{echo.text}”" for echo in hit.echoes if echo.kind == "term" and echo.strength >= TELLING]
    if coined:
        return f"The passage at {leaning.place} is close to {where}, and has its term {' and '.join(coined[:2])}"
    return f"The passage at {leaning.place} is close to {where} (both have: {', '.join(hit.shared[:6])})"


def _missing(case: Case) -> list[str]:
    source = case.source
    if source.layers[0].role == "summary":
        states = [f"{key} is {'missing on disk' if key in source.missing else 'null'}" for key in LAYER_FIELDS]
        return [f"No layer could be read: {', '.join(states)}"]
    return [f"Missing on disk: {', '.join(source.missing)}"] if source.missing else []


def misquotes(library: Library, case: Case) -> list[Misquote]:
    return [
        Misquote(
            case.source.record.title,
            reading.span.place(near.sentence),
            span_text(sentences_of(reading.span))[near.start : near.end],
            source_place(library, case, near.layer, near.first_passage, near.last_passage),
            near.wording,
        )
        for reading, near in case.near_quotes
    ]
