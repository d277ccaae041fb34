"""What a model is asked about a source, and what its answer adds to research.md."""

import hashlib
import json
import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from amem.distill.attribute import Finding
from amem.distill.corpus import Corpus, ResearchSource
from amem.distill.excerpts import Chosen, Wanted
from amem.distill.judge import Case, drawn_on, tied_spans
from amem.distill.matching import MatchedSpan
from amem.distill.passages import SourcePassage
from amem.distill.reasons import source_place
from amem.distill.report import Discrepancy
from amem.tasks.task import fitting, material_bytes
from amem.text.words import is_same_language, token_terms, words
from amem.vault.hashing import digest
from vault_schema.research_md import readable
from vault_schema.text import squeeze

_BORDERLINE_CHARS = 1500
# The bytes shown of each text: where the rules know which paragraphs matter, and where they do not.
_NARROW, _WIDE = 3000, 11_000
# A draft that has grown by this factor is asked about again.
_GROWTH = 1.3


class ShownTexts(NamedTuple):
    key: str  # an answer holds for as long as this stays
    source: str
    draft: str
    spans: list[MatchedSpan]


def on_borderline(corpus: Corpus, case: Case) -> ShownTexts:
    """The closest passages of the draft and of the source, each with a little of its context."""
    matched, hit = case.borrowings[0].matched, case.borrowings[0].hit
    positions = [position for position, _ in hit.passages]
    passages = corpus.passages(case.source.number, hit.layer)[max(0, min(positions) - 1) : max(positions) + 3]
    source = " ".join(passage.text for passage in passages)[:_BORDERLINE_CHARS]
    draft = " ".join(line.text for line in matched.span.sentences[max(0, hit.first - 1) : hit.last + 2])
    draft = draft[:_BORDERLINE_CHARS]
    # state.db holds verdicts under this key, so it must keep its value.
    shown = {"source_title": case.source.record.title[:200], "source": source, "draft": draft}
    return ShownTexts(hashlib.sha256(json.dumps([shown]).encode()).hexdigest()[:24], source, draft, [matched])


def on_used(corpus: Corpus, case: Case, matched_spans: list[MatchedSpan]) -> ShownTexts | None:
    """The paragraphs that use the source. Where the rules find none, as across languages, much of both texts."""
    prose = [matched for matched in matched_spans if matched.span.kind in ("prose", "quote")]
    paragraphs = [squeeze(" ".join(one.text for one in block)) for _, _, block in _blocks(corpus, case.source)]
    paragraphs = list(dict.fromkeys(paragraphs))
    if not prose or not paragraphs:
        return None
    tied = [_text(matched) for matched in tied_spans(case, drawn_on(case)) if matched.span.kind in ("prose", "quote")]
    whole = list(map(_text, prose))
    is_narrow = tied and is_same_language(words(" ".join(tied)), words(" ".join(paragraphs)))
    room = min(_NARROW if is_narrow else _WIDE, material_bytes(corpus.research.vault) // 2 - 200)
    wanted = tied if is_narrow else [*tied, *_closest_first(corpus, whole, paragraphs)]
    shown = _within(room, wanted, whole)
    source = _within(room, _closest_first(corpus, paragraphs, shown), paragraphs)
    size = 0 if is_narrow else int(math.log(sum(map(len, whole)), _GROWTH))
    spans = [matched for matched, text in zip(prose, whole, strict=True) if text in shown]
    key = digest([sorted(tied), size, paragraphs])
    return ShownTexts(key, "\n".join(source), "\n".join(shown), spans) if shown and source else None


def _text(matched: MatchedSpan, first: int = 0) -> str:
    """From that sentence on. Chinese and Japanese put no space between sentences."""
    return re.sub(r"(?<=[。！？]) ", "", " ".join(sentence.text for sentence in matched.span.sentences[first:]))


def _blocks(corpus: Corpus, source: ResearchSource) -> Iterator[tuple[int, int, list[SourcePassage]]]:
    """(layer, first passage, passages) of each paragraph in the source's own words."""
    own = [at for at, layer in enumerate(source.layers) if layer.role not in ("page", "summary")]
    for layer in own or [0]:
        numbered = enumerate(corpus.passages(source.number, layer))
        for _, group in groupby(numbered, lambda pair: (pair[1].block, pair[1].kind == "row" and pair[0])):
            positions, passages = zip(*group, strict=True)
            if passages[0].kind not in ("code", "metadata"):
                yield layer, positions[0], list(passages)


def _closest_first(corpus: Corpus, texts: list[str], others: list[str]) -> list[str]:
    known = set(token_terms(" ".join(others)))

    def closeness(text: str) -> float:
        terms = set(token_terms(text))
        return sum(map(corpus.weight, sorted(terms & known))) / math.sqrt(len(terms) + 1)

    return sorted(texts, key=closeness, reverse=True)


def _within(room: int, wanted: list[str], in_order: list[str]) -> list[str]:
    kept = set(fitting((text for text in dict.fromkeys(wanted) if len(text.encode()) < room / 2), room))
    return [text for text in in_order if text in kept]


def apply_findings(
    corpus: Corpus, source: ResearchSource, findings: Sequence[Finding], matched_spans: list[MatchedSpan]
) -> tuple[list[Wanted], list[Discrepancy]]:
    """A finding counts for as long as the draft and the source both have its words."""
    chosen, contradictions = [], []
    for finding in findings:
        matched = next((one for one in matched_spans if finding.draft_words in _text(one)), None)
        place = _locate(corpus, source, finding.source_words)
        if matched is None or place is None:
            continue
        layer, first, last = place
        passages = corpus.passages(source.number, layer)[first : last + 1]
        whole = squeeze(" ".join(passage.text for passage in passages))
        if finding.kind == "contradiction":
            at = max(at for at in range(len(matched.span.sentences)) if finding.draft_words in _text(matched, at))
            said, where = readable(finding.draft_words), source_place(corpus, source, layer, first, last)
            title = source.record.title
            contradictions.append(Discrepancy("contradiction", title, matched.span.place(at), said, where, whole, []))
        else:
            shown = finding.statement or whole
            is_retold = shown not in (whole, *(squeeze(passage.text) for passage in passages))
            chosen.append(Wanted(finding.kind, layer, first, chosen=Chosen(shown, passages[-1].last_line, is_retold)))
    return chosen, contradictions


def _locate(corpus: Corpus, source: ResearchSource, wanted: str) -> tuple[int, int, int] | None:
    """(layer, first passage, last passage) of the words."""
    for layer, position, block in _blocks(corpus, source):
        texts = [squeeze(passage.text) for passage in block]
        if wanted in " ".join(texts):
            last = next(at for at in range(len(texts)) if wanted in " ".join(texts[: at + 1]))
            first = next(at for at in range(last, -1, -1) if wanted in " ".join(texts[at : last + 1]))
            return layer, position + first, position + last
    return None
