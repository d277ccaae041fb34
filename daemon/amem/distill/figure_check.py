"""The draft's wrong figures: by a model's answer where there is one, and else by the rules."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from amem.distill.check import differing
from amem.distill.corpus import Corpus
from amem.distill.figure_tasks import DOUBT_BYTES, Slip
from amem.distill.figures import Rival, SourceFigures
from amem.distill.judge import Case
from amem.distill.matching import MatchedSpan, sentences_of
from amem.distill.quotations import SourceWording
from amem.distill.report import Discrepancy
from amem.tasks.task import fitting, json_size
from amem.vault.hashing import digest
from vault_schema.text import squeeze

# A model's reading of each is paid for.
MOST_DOUBTS = 120
_AROUND_FIGURE, _PLACE_CHARS = 160, 70


class _Sentence(NamedTuple):
    file: str
    place: str
    text: str
    beside: list[str]  # its heading and its neighbours
    lead_in: str  # the sentence before it, or its table's header


class Doubtful(NamedTuple):
    """A sentence of a draft beside its sources' passages, each as (where it stands, its words)."""

    key: str
    file: str
    statement: tuple[str, str]
    passages: list[tuple[str, str]]
    wordings: list[SourceWording]
    lead: float


def check_figures(
    corpus: Corpus, matched_spans: list[MatchedSpan], cases: dict[int, Case], slips: dict[str, list[Slip]]
) -> tuple[list[Discrepancy], list[Doubtful]]:
    """The wrong figures, and the sentences that a model should read or has read."""
    near = [number for number in corpus.sources if number in cases and cases[number].status != "unused"]
    cited = {number for number in near if cases[number].status == "explicit"}
    texts = [[sentence.text for sentence in sentences_of(matched.span)] for matched in matched_spans]
    figures = SourceFigures(corpus, near, cited, chain(*texts))
    found, doubts = [], {}
    for sentence in _sentences(matched_spans, texts):
        wrong, rivals = figures.check(sentence.text, sentence.beside)
        if doubt := _doubtful(corpus, sentence, rivals):
            doubts[doubt.key] = doubt
            if doubt.key in slips:
                shown = {digest(text): one for (_, text), one in zip(doubt.passages, doubt.wordings, strict=True)}
                answered = {slip.ours: slip for slip in slips[doubt.key] if slip.passage in shown}
                wrong = [(slip.ours, shown[slip.passage], slip.theirs) for slip in answered.values()]
        for ours, wording, theirs in wrong:
            found.append(differing("figure", corpus, sentence.place, sentence.text, wording, [(ours, theirs)]))
    asked = {one.key for one in sorted(doubts.values(), key=lambda one: -one.lead)[:MOST_DOUBTS]}
    return found, [doubt for key, doubt in doubts.items() if key in asked or key in slips]


def _sentences(matched_spans: list[MatchedSpan], texts: list[list[str]]) -> Iterator[_Sentence]:
    heading = ""
    for position, span in enumerate(matched.span for matched in matched_spans):
        own = texts[position]
        heading = own[0] if span.kind == "heading" else heading
        padded = [texts[max(0, position - 1)][-1], *own, texts[min(position + 1, len(texts) - 1)][0]]
        for at, text in enumerate(own) if span.kind not in ("code", "reference") else ():
            lead_in = own[0] if span.sentences[at].kind == "row" else padded[at]
            yield _Sentence(span.file, span.place(at), text, [heading, padded[at], padded[at + 2]], lead_in)


def _doubtful(corpus: Corpus, sentence: _Sentence, rivals: list[Rival]) -> Doubtful | None:
    statement = _place([sentence.file, sentence.beside[0], sentence.lead_in], sentence.text), squeeze(sentence.text)
    shown = {_passage(corpus, rival): rival.wording for rival in rivals}
    passages = fitting(shown, DOUBT_BYTES - json_size(statement))
    if not passages:
        return None
    key, wordings = digest([sentence.text, passages[0][1]]), [shown[passage] for passage in passages]
    return Doubtful(key, sentence.file, statement, passages, wordings, max(rival.lead for rival in rivals))


def _passage(corpus: Corpus, rival: Rival) -> tuple[str, str]:
    source, layer, at, _, text = rival.wording
    passages, own = corpus.passages(source, layer), corpus.passages(source, layer)[at]
    top = passages[bisect_left(passages, own.section, key=lambda one: one.section)]
    lead_in = bisect_left(passages, own.block, key=lambda one: one.block) if own.kind == "row" else max(0, at - 1)
    heading = top.text if top.kind == "heading" else ""
    place = _place([corpus.sources[source].record.title, heading, passages[lead_in].text], text)
    if len(text) <= 2 * _AROUND_FIGURE:
        return place, squeeze(text)
    start, end = max(0, rival.start - _AROUND_FIGURE), rival.start + _AROUND_FIGURE
    return place, f"{'…' * (start > 0)}{squeeze(text[start:end])}{'…' * (end < len(text))}"


def _place(above: list[str], text: str) -> str:
    parts = dict.fromkeys(squeeze(part) for part in above if part and part != text)
    return " › ".join(part if len(part) <= _PLACE_CHARS else f"{part[:_PLACE_CHARS]}…" for part in parts)
