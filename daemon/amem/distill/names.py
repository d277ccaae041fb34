"""Explicit references by name: titles, authors, repositories, notebooks and channels.

A name is `sure` when it could hardly be anything else. The rest are hints, which count only with more evidence.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from amem.distill.corpus import Corpus, ResearchSource
from amem.distill.mentions import (
    CODE_NOUNS,
    WORK_NOUNS,
    DraftSentence,
    How,
    Mention,
    count_capitals,
    is_beside,
    is_indefinite,
    is_label,
    nicknames,
    stands_alone,
)
from amem.text.words import Token, has_cjk, is_number, placed_tokens, token_terms

_ATTRIBUTES = re.compile(
    r"['’]s\b| et al\b|,? \(?(?:19|20)\d\d|, [A-Z]\.| (?:and|&) [A-Z]| (?:argue|write|wrote|say|said|note|show"
    r"|found|find|call|describe|explain|claim|put|point"
    r"|report|suggest|warn|recommend|observe|propose|make|made)(?:s|d|ed)?\b"
)
_ATTRIBUTED = re.compile(r"\b(?:according to|per|by|see|cf\.?|from|quot(?:e|es|ing)|dr\.?|prof\.?|and|&) $", re.I)
_TITLE_BREAK = re.compile(r": | [-–—|·] |[：｜]| \(|\? ")
_TIMESTAMP = re.compile(r"(?<![\d:])(?:\d{1,2}:)?\d{1,3}:[0-5]\d(?![\d:])(?! ?[ap]\.?m\b)", re.I)
_NOBODY = frozenset({"unknown", "anonymous", "admin", "staff", "team", "me", "various", "editor", "author", "n a"})
_ARTICLES = ("the", "a", "an")
_MADE_UP_CHARS = 8
_MOST_SHARERS = 30
# So many other sources have a name that a draft may know from anywhere.
_FAMOUS = 5


class _Name(NamedTuple):
    how: How
    text: str
    tokens: list[Token]
    sources: list[ResearchSource]  # one for each work that has the name
    is_surname: bool = False


class Names:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._names: dict[tuple[How, bool, tuple[str, ...]], _Name] = {}
        for source in corpus.sources.values():
            self._add(source)
        self._starting: dict[str, list[_Name]] = defaultdict(list)
        self._in_titles: dict[tuple[str, str], list[tuple[_Name, int]]] = defaultdict(list)
        self._titled: dict[str, list[_Name]] = defaultdict(list)  # by each term of the title
        for name in self._names.values():
            for term in {token.term for token in name.tokens} if name.how == "title" else ():
                self._titled[term].append(name)
            self._starting[name.tokens[0].word].append(name)
            for at in range(len(name.tokens) - 1) if name.how == "title" else ():
                if name.tokens[at].term:
                    self._in_titles[name.tokens[at].word, name.tokens[at + 1].word].append((name, at))

    def _add(self, source: ResearchSource) -> None:
        record = source.record

        def add(how: How, text: str, *, is_surname: bool = False) -> None:
            found = placed_tokens(text[:400])
            key = tuple(token.word for token in found)
            if found and " ".join(key) not in _NOBODY:
                name = self._names.setdefault((how, is_surname, key), _Name(how, text, found, [], is_surname))
                if len(name.sources) <= _MOST_SHARERS and all(other.work != source.work for other in name.sources):
                    name.sources.append(source)

        repository = re.match(r"github\.com/([^/]+)/([^/]+)", source.work) if record.is_on_repository else None
        if repository:
            add("repository name", repository[2])
            add("repository name", f"{repository[1]}/{repository[2]}")
        for title in (record.title, *record.texts("aliases")):
            add("repository name" if record.origin == "github" and " " not in title else "title", title)
            parts = _TITLE_BREAK.split(title)
            for part in parts if len(parts) > 1 else ():
                if part.strip() not in (record.text("publication"), *record.texts("authors")):
                    add("partial title", part)
            if title.lower().partition(" ")[0] in _ARTICLES:
                add("title", title.partition(" ")[2])
        for author in record.texts("authors")[:50]:
            family, comma, given = author.partition(", ")
            person = f"{given} {family}" if comma else author
            parts = person.split()
            add("author", person)
            # `The Economist` has no surname, but `An Nguyen` has.
            if 2 <= len(parts) <= 4 and parts[-1][0].isupper() and (len(parts[0]) < 3 or token_terms(parts[0])):
                add("author", parts[-1], is_surname=True)
                add("author", f"{parts[0]} {parts[-1]}")
        add("channel", record.text("youtube_channel"))
        add("notebook title", record.text("nlm_notebook_title"))
        add("publication", record.text("publication"))

    def find(self, sentence: DraftSentence) -> list[Mention]:
        found: list[Mention] = []
        for first, word in enumerate(sentence.words):
            for name in self._starting.get(word, ()):
                end = first + len(name.tokens)
                if sentence.words[first:end] == [token.word for token in name.tokens]:
                    found += self._mentions(
                        name, name.how, sentence, first, end, self._judge(name, sentence, first, end)
                    )
            found += self._partial_titles(sentence, first)
        for first, end in nicknames(sentence) if sentence.kind != "code" else ():
            found += self._by_nickname(sentence, first, end)
        sure = [mention for mention in found if mention.sure]
        # A name inside a longer one, such as `Tokio` in a whole title, belongs to the longer one.
        return [mention for mention in found if not any(_covers(other, mention) for other in sure)]

    def _by_nickname(self, sentence: DraftSentence, first: int, end: int) -> list[Mention]:
        """A word that is in one title only, and is rare or is most of that title."""
        found = sentence.tokens[first:end]
        wanted = {token.term for token in found} - {""}
        names = self._titles_with(wanted) if wanted else []
        if len(names) != 1:
            return []
        share = len(wanted) / _sizes(names[0].tokens)[1]
        is_distinctive = share >= 0.5 or len(wanted) > 1 or not self._is_plain_word(found)
        if not is_distinctive or (share < 1 and self._is_topic(found, names[0].sources[0])):
            return []
        return self._mentions(names[0], "partial title", sentence, first, end, True)

    def _titles_with(self, wanted: set[str]) -> list[_Name]:
        """One for each work."""
        names = min((self._titled.get(term, []) for term in wanted), key=len)
        having = (name for name in names if wanted <= {token.term for token in name.tokens})
        return list({name.sources[0].work: name for name in having}.values())

    def _mentions(
        self, name: _Name, how: How, sentence: DraftSentence, first: int, end: int, sure: bool | None
    ) -> list[Mention]:
        if sure is None or len(name.sources) > _MOST_SHARERS:
            return []
        found = sentence.tokens[first:end]
        if how == "partial title" and _sizes(found)[1] <= 2 and self._is_topic(found, name.sources[0], _FAMOUS):
            sure = False
        place = sentence.position, sentence.tokens[first].start, sentence.tokens[end - 1].end
        return [Mention(one.number, how, sure and len(name.sources) == 1, *place, name.text) for one in name.sources]

    def _judge(self, name: _Name, sentence: DraftSentence, first: int, end: int) -> bool | None:
        """True if this surely is the name, False if it may be, None if it is not."""
        if name.how == "repository name":
            return self._is_repository(name, sentence, first, end)
        if sentence.kind == "code":
            return None
        if name.how in ("title", "partial title", "notebook title"):
            return self._is_title(name, sentence, first, end)
        written = sentence.written(first, end)
        if name.text[0].isupper() and not written[0].isupper():
            return None
        if name.how == "publication":
            return False
        is_name: bool | None
        if has_cjk(written) or (len(name.tokens) > 1 and not name.is_surname):
            is_name = written == name.text or count_capitals(sentence, first, end) > 1 or has_cjk(written) or None
        else:
            is_name = self._is_person(name, sentence, first, end)
        return is_name and not self._is_topic(name.tokens, name.sources[0], _FAMOUS)

    def _is_person(self, name: _Name, sentence: DraftSentence, first: int, end: int) -> bool | None:
        """For a surname, a handle or an organisation of one word."""
        before, after = sentence.text[: sentence.tokens[first].start], sentence.text[sentence.tokens[end - 1].end :]
        cited = bool(_ATTRIBUTES.match(after) or _ATTRIBUTED.search(before[-20:]))
        is_rare = not self._is_plain_word(name.tokens)
        if name.is_surname:
            given = re.search(r"\b([A-Z][a-z]+) $", before[-30:])
            if given and token_terms(given[1]) and not _ATTRIBUTED.search(before[-20:]) and (first > 1 or not cited):
                return None
            if re.match(r" [A-Z][a-z]", after):
                return None
            dated = bool(re.match(r"(?:, [A-Z]\.| et al\.?)?,? \(?(?:19|20)\d\d| et al\b", after))
            is_name = is_rare or dated or (cited and first > 0 and not after.startswith((" and", " &")))
            return is_name if is_name or cited else None
        if not (is_rare or cited or (first > 0 and name.text[0].isupper())):
            return None
        # Other sources speak of a firm such as GitHub too, so a draft that does so need not mean its article.
        return not self._is_topic(name.tokens, name.sources[0])

    def _is_repository(self, name: _Name, sentence: DraftSentence, first: int, end: int) -> bool | None:
        written = sentence.written(first, end)
        around = sentence.text[max(0, sentence.tokens[first].start - 1) : sentence.tokens[end - 1].end + 2]
        if re.search(rf"-{re.escape(written)}|{re.escape(written)}-\w", around):
            return False
        if written.lower() == name.text.lower() and (len(name.tokens) > 1 or self._is_made_up(name)):
            return True
        if sentence.kind == "code":
            return None
        is_named = f"`{written}`" in sentence.raw or is_beside(CODE_NOUNS, sentence, first, end, reach=1)
        return is_named or sentence.kind == "reference" or count_capitals(sentence, first, end) > 1

    def _is_title(self, name: _Name, sentence: DraftSentence, first: int, end: int) -> bool | None:
        found = sentence.tokens[first:end]
        size, content = _sizes(found)
        written = sentence.written(first, end)
        is_capital = not written[0].islower() or name.text[0].islower()
        is_marked = is_capital and tuple(sentence.words[first:end]) in sentence.marked
        is_whole = name.how != "partial title"
        is_work = is_beside(WORK_NOUNS, sentence, first, end, reach=3 if is_marked else 2)
        capitals = count_capitals(sentence, first, end)
        if content <= 2 and not (is_marked or capitals) and is_indefinite(sentence, first):
            is_work = False
        if name.how == "notebook title" and (content >= 4 or (is_capital and "notebooklm" in sentence.words)):
            return True
        if sentence.kind == "reference" and is_capital and (is_marked or stands_alone(sentence, first, end)):
            return is_whole or content >= 2
        if size <= 1:
            if is_whole and is_capital and is_work and (is_marked or capitals):
                return True
            is_coined = not self._is_plain_word(found) and not is_number(found[0].word)
            if is_coined and (is_marked or capitals or written == name.text):
                return is_whole and not self._is_topic(found, name.sources[0])
            return False if is_whole and (is_marked or capitals or is_work) else None
        if not is_work and is_marked and size <= 3 and is_label(sentence, first, end):
            return False if is_whole else None
        if not (is_work or is_whole) and written.islower() and content < 4:
            return None
        if is_marked and (is_whole or content >= 2):
            return True
        if content >= 2 and is_work and (capitals or is_whole):
            return True
        if size >= 5 and content >= 3:
            return True
        is_set_apart = sentence.kind != "heading" and capitals > 1
        if is_set_apart or (size >= 4 and content >= 3 and is_capital):
            return content >= 2 and not self._is_topic(found, name.sources[0])
        return False if is_whole and content else None

    def _partial_titles(self, sentence: DraftSentence, first: int) -> Iterator[Mention]:
        runs = []
        for name, at in self._in_titles.get(tuple(sentence.words[first : first + 2]), ())[:200]:  # type: ignore[arg-type]
            title = [token.word for token in name.tokens]
            size = 2
            while title[at + size : at + size + 1] == sentence.words[first + size : first + size + 1] != []:
                size += 1
            if size < len(title) and sentence.kind != "code":
                runs.append((size, name, at))
        longest = max((size for size, _, _ in runs), default=0)
        best = {name.sources[0].work: (name, at) for size, name, at in reversed(runs) if size == longest}
        for name, at in best.values():
            lead = 0
            while lead < min(first, at) and sentence.words[first - lead - 1] == name.tokens[at - lead - 1].word:
                lead += 1
            if not any(token.term for token in sentence.tokens[first - lead : first]) and lead + longest < len(
                name.tokens
            ):
                sure = self._is_partial_title(name, sentence, first, first + longest, lead)
                yield from self._mentions(
                    name, "partial title", sentence, first, first + longest, sure and len(best) == 1
                )

    def _is_partial_title(self, name: _Name, sentence: DraftSentence, first: int, end: int, lead: int) -> bool | None:
        is_marked = any(
            tuple(sentence.words[start:stop]) in sentence.marked
            for start in range(first - lead, first + 1)
            for stop in (end - 1, end)
        )
        while not sentence.tokens[end - 1].term:
            end -= 1
        found = sentence.tokens[first:end]
        content, share = _sizes(found)[1], _sizes(found)[1] / _sizes(name.tokens)[1]
        is_work = is_beside(WORK_NOUNS, sentence, first - lead, end, reach=3)
        # Quoted in lower case, it is as likely an error message or a saying.
        is_marked &= is_work or content >= 4 or not sentence.written(first - lead, end).islower()
        is_capital = sentence.kind != "heading" and count_capitals(sentence, first, end) >= min(content, 3)
        if _loosely_follows(name.tokens, sentence.tokens[first:]) or (content >= 2 and is_marked and is_work):
            return True
        if content < 2 or (content < 3 and (share < 0.5 or not (is_marked or is_work or is_capital))):
            return None
        if self._is_topic(found, name.sources[0]):
            return is_work and (is_marked or is_capital)
        if content < 3:
            return is_work or (is_marked and is_capital)
        return is_marked or is_work or (is_capital and share >= 0.5) or (content >= 4 and share >= 0.5)

    def _is_topic(self, found: list[Token], source: ResearchSource, others: int = 2) -> bool:
        """True if several other sources have the phrase, so that any draft on the subject might."""
        phrase = [token.term for token in found if token.term]
        return not phrase or self._corpus.others_with(phrase, source.number) >= others

    def _sentences_near(self, phrase: list[str]) -> Iterator[str]:
        for chunk in self._corpus.search([phrase], 8) if any(phrase) else ():
            passages = self._corpus.passages(chunk.source, chunk.layer)[chunk.passage : chunk.passage + 6]
            yield from (passage.text for passage in passages if passage.is_sentence)

    def _is_plain_word(self, found: list[Token]) -> bool:
        """True unless one of the words can only be a name, since no source writes it in lower case."""
        return all(not token.term or self._is_ever_lower_case(token) for token in found)

    def _is_ever_lower_case(self, token: Token) -> bool:
        return has_cjk(token.word) or any(
            other.term == token.term and not text[other.start].isupper()
            for text in self._sentences_near([token.term])
            for other in placed_tokens(text)
        )

    def _is_made_up(self, name: _Name) -> bool:
        """A long word that no other source has, such as `hivewatch`."""
        is_long = len(name.text) >= _MADE_UP_CHARS
        return is_long and not self._corpus.others_with(token_terms(name.text), name.sources[0].number)

    def combine(self, sentence: DraftSentence, found: list[Mention]) -> list[Mention]:
        """Makes a mention sure where the hints in one sentence together single out its source."""
        hints: dict[int, list[Mention]] = defaultdict(list)
        named = {mention.source for mention in found if mention.sure}
        for mention in found:
            if mention.source not in named:
                hints[mention.source].append(mention)
        by_repository = any(mention.sure and mention.how == "repository name" for mention in found)
        support = {number: self._support(sentence, its, by_repository) for number, its in hints.items()}
        settled = []
        for number, its in hints.items():
            shared = {(hint.how, hint.detail) for hint in its}
            rivals = {other.source for other in found if (other.how, other.detail) in shared} - {number}
            if support[number] and not rivals & named and all(support.get(one, 0) < support[number] for one in rivals):
                named_by = min(its, key=lambda hint: hint.how == "publication")
                if named_by.how == "publication":
                    named_by = named_by._replace(how="publication and subject")
                settled.append(named_by._replace(sure=True))
        named |= {mention.source for mention in settled}
        # `Ann Lee's "Title"` is no hint of Ann Lee's other works.
        spent = {(mention.how, mention.detail) for mention in found if mention.source in named}
        kept = (one for one in found if one.sure or one.source in named or (one.how, one.detail) not in spent)
        return [mention for mention in (*settled, *kept) if mention.how != "publication"]

    def _support(self, sentence: DraftSentence, hints: list[Mention], by_repository: bool) -> int:
        record = self._corpus.sources[hints[0].source].record
        kinds = {hint.how.removeprefix("partial ") for hint in hints}
        by_maker = kinds & {"author", "channel"}
        named = kinds & {"title", "repository name", "repository file"}
        support = len(kinds) - 1 if named else 0
        support += max(0, len({hint.detail.split()[-1] for hint in hints if hint.how == "author"}) - 1)
        if by_repository and "repository name" in kinds:
            support += 1
        if record.video_id and (named or by_maker) and _TIMESTAMP.search(sentence.text):
            support += 1
        present = {token.term for token in sentence.tokens} - {""}
        near = " ".join(sentence.text[max(0, hint.start - 25) : hint.end + 40] for hint in hints)
        is_work = sentence.kind == "reference" or not WORK_NOUNS.isdisjoint(
            token_terms(near.replace("write-up", "writeup"))
        )
        if by_maker and (year := re.search(r"(?:19|20)\d\d", record.text("published_date"))):
            is_citation = re.search(rf"[(,.] ?{year[0]}[a-z]?[).;,]", sentence.text)
            if year[0] in present and (is_citation or is_work):
                support += 1
        if kinds - named and is_work:
            own = set(token_terms(" ".join([record.text("publication"), *record.texts("authors")])))
            rare = (present & set(token_terms(record.title))) - WORK_NOUNS - own
            rare = {term for term in rare if self._corpus.weight(term) > 1}
            if len(rare) > 1 or (rare and len(self._titles_with(rare)) == 1):
                support += len(rare) // (1 if by_maker else 2)
        return support


def timestamps(text: str) -> list[int]:
    """Each `12:30` and `1:02:03`, in seconds."""
    stamps = (reversed(stamp.split(":")) for stamp in _TIMESTAMP.findall(text))
    return [sum(int(part) * 60**power for power, part in enumerate(parts)) for parts in stamps]


def _sizes(found: list[Token]) -> tuple[float, float]:
    """Words, and words that are no stop words. Two CJK characters are one word."""
    shares = [0.5 if has_cjk(token.word) else 1 for token in found]
    return sum(shares), sum(share for share, token in zip(shares, found, strict=True) if token.term or share < 1)


def _loosely_follows(title: list[Token], drafted: list[Token]) -> bool:
    """True if the draft has nearly all the words of a long title."""
    wanted = {token.term for token in title if token.term and not has_cjk(token.term)}
    return len(wanted & {token.term for token in drafted[: len(title) + 1]}) >= max(4, 0.8 * len(wanted))


def _covers(longer: Mention, mention: Mention) -> bool:
    inside = longer.start <= mention.start and mention.end <= longer.end
    return inside and (mention.end - mention.start < longer.end - longer.start or not mention.sure)
