"""The rows of a report: each source and each discrepancy, as the draft's writer is shown it."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from amem.distill.corpus import Corpus, ResearchSource
from amem.distill.judge import Case
from amem.distill.reasons import borderline_reason, source_place
from amem.distill.report import Borderline, Discrepancy, LeftOut, Match, Standing, Used
from amem.text.words import placed_tokens
from vault_schema.research_md import readable

_SHOWN_CHARS = 600
_PROSE = ("prose", "quote", "retold")
# research.md names a layer by the tag that holds its path. A report has no such tags.
_PLAIN_WORDS = {"uri_source_page": "its source page", "uri_highlights": "its highlights", "uri_full": "its full text"}
_LAYER = re.compile(rf"\b({'|'.join(_PLAIN_WORDS)})\b(?: is (null|missing on disk))?")
_STATES = {"null": " (none listed)", "missing on disk": " (missing on disk)", None: ""}


def used(case: Case, reason: str, decided: dict[int, bool]) -> Used:
    source = case.source
    match: Match = "explicit" if case.status == "explicit" else "traceable"
    standing: Standing = "included" if source.number in decided else "used"
    reason = _LAYER.sub(lambda found: _PLAIN_WORDS[found[1]] + _STATES[found[2]], reason)
    record, file = source.record, fullest_file(source)
    return Used(record.title, match, reason, source.id, record.origin, case.decided_by, standing, file)


def excluded(case: Case) -> LeftOut:
    if case.decided_by == "user":
        return left_out(case.source, "Excluded by you.", "excluded")
    return left_out(case.source, "The model found no use of it.", "unused")


def left_out(source: ResearchSource, reason: str, standing: Standing) -> LeftOut:
    return LeftOut(source.record.title, reason, source.id, standing, fullest_file(source))


def borderline(corpus: Corpus, case: Case) -> Borderline:
    """Where the draft only hints at the source, no passage of it is closest, so its opening is shown."""
    source = case.source
    if case.borrowings:
        span, hit = case.borrowings[0].matched.span, case.borrowings[0].hit
        first, last, layer, positions = hit.first, hit.last, hit.layer, [position for position, _ in hit.passages]
    else:
        span, first = case.hinted[0].matched.span, case.hinted[0].mention.sentence
        last, layer = first, 0
        positions = [at for at, passage in enumerate(corpus.passages(source.number, 0)) if passage.kind in _PROSE][:1]
    passages = corpus.passages(source.number, layer)
    return Borderline(
        **vars(left_out(source, borderline_reason(corpus, case), "borderline")),
        draft=span.place(first, last),
        quoted=_shortened(" ".join(readable(sentence.text) for sentence in span.sentences[first : last + 1])),
        source=source_place(corpus, source, layer, min(positions), max(positions)) if positions else "",
        wording=_shortened("\n".join(_with_gaps({at: passages[at].text for at in sorted(positions)}))),
    )


def _with_gaps(texts: dict[int, str]) -> list[str]:
    return [text if at == min(texts) or at - 1 in texts else f"… {text}" for at, text in texts.items()]


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…"


def fullest_file(source: ResearchSource) -> str:
    return next((layer.path for layer in reversed(source.layers) if layer.path and layer.role != "module"), "")


def with_marks(one: Discrepancy) -> Discrepancy:
    return replace(
        one,
        quoted_marks=_marks(one.quoted, one.wording, [ours for ours, _ in one.changes]),
        wording_marks=_marks(one.wording, one.quoted, [theirs for _, theirs in one.changes]),
    )


def _marks(text: str, other: str, changes: list[str]) -> list[tuple[int, int]]:
    """A changed word may stand in the text twice; the one meant is the one that `other` lacks."""
    tokens = placed_tokens(text)
    matcher = SequenceMatcher(None, [one.word for one in tokens], [one.word for one in placed_tokens(other)], False)
    shared = {at for block in matcher.get_matching_blocks() for at in range(block.a, block.a + block.size)}
    starts = [token.start for at, token in enumerate(tokens) if at not in shared]
    marks, end = [], 0
    for words in filter(None, changes):
        start = next((at for at in starts if at >= end and text.startswith(words, at)), text.find(words, end))
        if start >= 0:
            end = start + len(words)
            marks.append((start, end))
    return marks
