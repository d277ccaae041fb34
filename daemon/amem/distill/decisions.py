"""The user's choice to include or exclude a source, kept under keys that outlast a rename."""

from collections.abc import Sequence

from amem.distill.corpus import Corpus, ResearchSource
from amem.errors import AmemError, NotFound
from amem.text.words import words
from amem.vault.hashing import digest

_TEXT_KEY = "text:"


def requested_decisions(
    corpus: Corpus, include: Sequence[str], exclude: Sequence[str], forget: Sequence[str]
) -> dict[str, bool | None]:
    decisions: dict[str, bool | None] = {}
    for names, decision in ((forget, None), (include, True), (exclude, False)):
        for source in (named_source(corpus, name) for name in names):
            if decisions.get(corpus.lasting_key(source)) not in (None, decision):
                raise AmemError(f"“{source.record.title}” is both included and excluded.", "Choose one.")
            decisions |= decision_on(corpus, source, decision)
    return decisions


def decision_on(corpus: Corpus, source: ResearchSource, included: bool | None) -> dict[str, bool | None]:
    """It replaces one that an earlier version kept under the source's id."""
    decision = {source.id: None, corpus.lasting_key(source): included}
    return decision | {_text_key(corpus, source): included} if _is_known_by_name(corpus, source) else decision


def decided_sources(corpus: Corpus, decisions: dict[str, bool]) -> dict[int, bool]:
    """Whether the user included each source that they have decided on, by its number."""
    keys = {number: (corpus.lasting_key(one), one.id) for number, one in corpus.sources.items() if decisions}
    decided = {number: decisions[key] for number, pair in keys.items() for key in reversed(pair) if key in decisions}
    # Reading every source is slow, so it waits until a decision has lost its file.
    if len(decided) < sum(not key.startswith(_TEXT_KEY) for key in decisions):
        for number, source in corpus.sources.items():
            if _is_known_by_name(corpus, source) and (key := _text_key(corpus, source)) in decisions:
                decided.setdefault(number, decisions[key])
    return decided


def _is_known_by_name(corpus: Corpus, source: ResearchSource) -> bool:
    """A note outside the vault has no id. Without a URL either, only its text shows what it was renamed to."""
    return corpus.research.kind == "notes" and corpus.lasting_key(source) == source.id


def _text_key(corpus: Corpus, source: ResearchSource) -> str:
    return _TEXT_KEY + digest([passage.text for passage in corpus.passages(source.number, 0)] or source.id)[:16]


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
