"""The draft's misquotes, and the quotations that it credits to a source that lacks them."""

import re
from collections.abc import Iterator
from itertools import accumulate

from amem.distill.corpus import Corpus, ResearchSource
from amem.distill.judge import Case
from amem.distill.matching import MatchedSpan, sentences_of
from amem.distill.quotations import Mismatch, SourceWording, differing_words, follows_credit, is_no_slip, span_text
from amem.distill.reasons import source_place
from amem.distill.report import Discrepancy, DiscrepancyKind
from amem.text.document import Citation
from amem.text.passages import is_lead_in
from amem.text.words import has_cjk, is_same_language, words
from vault_schema.research_md import readable

_DASH = re.compile(r"[*_\s]*(?:[—–―]|--?\s)")
_CREDIT_FOLLOWS = re.compile(r".?[\s.,*_]*(?:[—–―(\[]|--|$|(?:[\w.]+ ){0,3}(?:sa(?:ys|id)|writes|wrote)\b)")
_FEWEST_CREDITED_WORDS = 7
_MUCH_CJK = 0.2


def check_quotations(corpus: Corpus, matched_spans: list[MatchedSpan], cases: dict[int, Case]) -> list[Discrepancy]:
    found = []
    for position, matched in enumerate(matched_spans):
        for mismatch in matched.mismatches:
            place = matched.span.place(_sentence_at(matched, mismatch.start), _sentence_at(matched, mismatch.end - 1))
            quoted = span_text(sentences_of(matched.span))[mismatch.start : mismatch.end]
            if wording := mismatch.wording:
                case = cases[wording.source]
                # A source that the user has ruled out is none to hold the draft against.
                counts = (matched, wording) in case.misstated and (case.is_used or case.decided_by == "rules")
                # Only a span that resembles the source can have its words.
                alike = (one.span for one in matched_spans if any(hit.source == wording.source for hit in one.hits))
                if counts and not is_no_slip(quoted, wording.text, (span_text(sentences_of(one)) for one in alike)):
                    changes = differing_words(quoted, wording.text)
                    found.append(differing("misquote", corpus, place, quoted, wording, changes))
            elif source := _credited(corpus, matched_spans, position, mismatch, cases):
                found.append(Discrepancy("unsourced", source.record.title, place, quoted, "", "", []))
    return found


def differing(
    kind: DiscrepancyKind,
    corpus: Corpus,
    place: str,
    quoted: str,
    wording: SourceWording,
    changes: list[tuple[str, str]],
) -> Discrepancy:
    source = corpus.sources[wording.source]
    where = source_place(corpus, source, wording.layer, wording.first_passage, wording.last_passage)
    return Discrepancy(kind, source.record.title, place, quoted.strip(), where, wording.text, changes)


def is_shown_with(one: Discrepancy, other: Discrepancy) -> bool:
    """A wrong figure or a contradiction inside a misquote needs no entry of its own."""
    inner, outer = Citation.parse(one.draft), Citation.parse(other.draft)
    if not (other.kind == "misquote" and other.changes and inner and outer and inner.path == outer.path):
        return False
    is_within = outer.first_line <= inner.first_line and inner.last_line <= outer.last_line
    return is_within and all(ours in other.quoted for ours, _ in one.changes)


def _starts(matched: MatchedSpan) -> list[int]:
    return [0, *accumulate(len(sentence.text) + 1 for sentence in sentences_of(matched.span))]


def _sentence_at(matched: MatchedSpan, offset: int) -> int:
    return sum(start <= offset for start in _starts(matched)[1:-1])


def _credited(
    corpus: Corpus, matched_spans: list[MatchedSpan], position: int, quotation: Mismatch, cases: dict[int, Case]
) -> ResearchSource | None:
    """The source that the draft gives for a quotation, if amem has its full text, and in the same language."""
    matched = matched_spans[position]
    quoted = words(span_text(sentences_of(matched.span))[quotation.start : quotation.end])
    if len(quoted) < _FEWEST_CREDITED_WORDS:
        return None
    numbers = []
    for other, at in _credit_sentences(matched_spans, position, quotation):
        for mention in other.mentions:
            offset = _starts(other)[at] + mention.start
            is_quoted = other is matched and mention.end and quotation.start <= offset < quotation.end
            if mention.sentence == at and mention.sure and not is_quoted:
                numbers.append(mention.source)
        numbers += (number for number, case in cases.items() for one in case.markers if one[:2] == (other, at))
    for source in (corpus.sources[number] for number in numbers if cases[number].is_used):
        for layer in (at for at, one in enumerate(source.layers) if one.role == "full"):
            theirs = [word for passage in corpus.passages(source.number, layer) for word in words(passage.text)]
            is_title = " ".join(quoted) in " ".join(words(source.record.title))
            if not is_title and not _may_be_translated(quoted, theirs, matched_spans):
                return source
    return None


def _may_be_translated(quoted: list[str], theirs: list[str], matched_spans: list[MatchedSpan]) -> bool:
    """A few words may share none with a short source, so the whole draft shows the language too."""
    drafted = [word for matched in matched_spans for one in matched.span.sentences for word in words(one.text)]
    if _cjk_share(quoted) == 0 and _cjk_share(theirs) < _MUCH_CJK < _cjk_share(drafted):
        return False  # Its writer would have translated it into the draft's own script.
    is_like_draft = is_same_language(quoted, drafted) and is_same_language(theirs, drafted)
    return not (is_like_draft or is_same_language(quoted, theirs))


def _cjk_share(text: list[str]) -> float:
    return sum(map(has_cjk, text)) / max(1, len(text))


def _credit_sentences(
    matched_spans: list[MatchedSpan], position: int, quotation: Mismatch
) -> Iterator[tuple[MatchedSpan, int]]:
    """Where a draft says whose words these are: in the same sentence, a lead-in, a callout's title or after a dash."""
    matched = matched_spans[position]
    text = span_text(sentences_of(matched.span))
    before, after = text[: quotation.start], text[quotation.end :]
    first, last = _sentence_at(matched, quotation.start), _sentence_at(matched, quotation.end)
    stands_alone = not words(before)
    is_credited_after = _CREDIT_FOLLOWS.match(after) and after.strip('"”. ')
    if follows_credit(before) or is_credited_after:
        yield from ((matched, at) for at in sorted({first, last}))
    for at, sentence in enumerate(matched.span.sentences[last + 1 : last + 2], last + 1):
        if _DASH.match(sentence.text) or sentence.text.startswith(("(", "[")):
            yield matched, at
    if stands_alone and matched.span.kind == "quote":
        for other in matched_spans[max(0, position - 1) : position]:
            lead_in = other.span.sentences[-1].text
            if is_lead_in(readable(lead_in).rstrip("*_ ")) or other.span.sentences[0].text.startswith("[!"):
                yield other, len(other.span.sentences) - 1
        for other in matched_spans[position + 1 : position + 2]:
            if _DASH.match(other.span.sentences[0].text):
                yield other, 0
