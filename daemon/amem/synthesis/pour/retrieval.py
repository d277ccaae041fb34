"""The passes of a pour: curated, broad, follow-up, tag and gap. Seven searches at most, and none is logged."""

import math
import re
from collections import Counter

from amem.search.filters import Filters, Sieve
from amem.search.lexicon import Lexicon, expression
from amem.search.query import read_query
from amem.search.recall import recall
from amem.search.results import GraphExpansion, Hit
from amem.synthesis.pour.relevance import FoundNote, shared_names
from amem.synthesis.pour.results import Search, Step
from amem.synthesis.reading.ranking import TopicTerms
from amem.synthesis.reading.sources import note_source
from amem.synthesis.reading.statements import read_statements
from amem.text.words import stem, terms
from amem.vault.vault import Vault
from vault_schema.links import wikilink_target

_FOLLOW_UPS = _TAG_SEARCHES = 2
_RELATED_PER_SEARCH = 3
# A pack is made of the notes' sentences, so citing one would be amem quoting itself.
_KINDS = ("note", "daily")
_REFERENCE = re.compile(r"\[\[([^\[\]\n]{1,200}+)\]\]|\b([A-Z]{2,10}-\d{1,6})\b")
_UMBRELLA_SHARE = 0.1


class Retrieval:
    def __init__(self, vault: Vault, text: str, project: str, graph: bool) -> None:
        self._vault, self._project, self._graph = vault, project, graph
        self._lexicon = Lexicon(vault.index)
        self._rarest = math.log(1 + self._lexicon.total / 1.5)
        self._found: dict[str, FoundNote] = {}
        self._expansion = [0, 0]
        self.text = text
        self.topic = self.weigh(text)
        self.searches: list[Search] = []
        self.tag_topics: list[str] | None = None
        self.missing: list[str] = []  # words of the topic that no note holds
        self.notices: list[str] = []

    @property
    def found(self) -> list[FoundNote]:
        return list(self._found.values())

    @property
    def core(self) -> list[FoundNote]:
        return [one for one in self._found.values() if one.is_core]

    @property
    def expansion(self) -> GraphExpansion | None:
        return GraphExpansion(*self._expansion) if self._graph else None

    def weigh(self, text: str) -> TopicTerms:
        """Corrects a word that no note holds only for swapped letters, so `revolution` is not read as `resolution`."""
        weights = {}
        for term in read_query(self._lexicon, text).terms:
            doubtful = term.typed and sorted(term.typed) != sorted(term.text)
            weights[stem(term.typed) if doubtful else term.form] = max(term.rarity, self._rarest if doubtful else 0)
        return TopicTerms.weighed(weights)

    def run(self) -> "Retrieval":
        self._search("curated", self.text, 10, types=("curated",))
        self._search("broad", self.text, 20)
        first = self.core
        if not first or len(self._found) < 2:
            return self
        for concept in self._concepts(first)[:_FOLLOW_UPS]:
            self._search("follow-up", concept, 10)
        if any(one.source.entry.tags for one in first):
            self.tag_topics = self._tag_topics(first)
            for concept in self.tag_topics[:_TAG_SEARCHES]:
                self._search("tag", concept, 10)
        if reference := self._reference(first):
            self._search("gap", reference, 10)
        return self

    def refine(self, text: str) -> list[FoundNote]:
        """The notes on a sub-topic, those that touch the main topic first."""
        found = self._search("refinement", f"{text} {self.text}", 10, topic=self.weigh(text))
        return sorted(found, key=lambda one: -self.topic.coverage(one.source.vocabulary))

    def _search(
        self, step: Step, query: str, limit: int, types: tuple[str, ...] = (), topic: TopicTerms | None = None
    ) -> list[FoundNote]:
        filters = Filters(project=self._project, types=types, kinds=_KINDS)
        recalled = recall(self._vault, query, limit=limit, filters=filters, graph=self._graph, log=False)
        self.notices += [notice for notice in recalled.notices if notice not in self.notices]
        if step == "broad":
            self.missing = list(recalled.missing)
            for typed, near in recalled.corrections.items():
                if stem(typed) in self.topic.terms:
                    self.missing.append(typed)
                    self.notices.append(f"No note has `{typed}`. Did you mean `{near}`?")
                else:
                    self.notices.append(f"No note has `{typed}`, so it was read as `{near}`.")
        kept: dict[str, FoundNote] = {}
        related = 0
        for hit in sorted(recalled.results, key=lambda hit: hit.depth):
            one = self._read(hit, step, topic or self.topic)
            if one is None:
                continue
            if one.is_neighbour:
                wanted = (parent := kept.get(hit.parent_id or "")) is not None and not parent.concept
            elif not (wanted := one.is_on_topic) and step in ("follow-up", "tag", "gap"):
                one = FoundNote(one.source, one.statements, hit, step, self.weigh(query), query)
                wanted = one.dwells and one.is_on_topic and related < _RELATED_PER_SEARCH
                related += wanted
            if wanted:
                kept[hit.id] = one
        self._expansion[0] += sum(not one.is_neighbour for one in kept.values())
        self._expansion[1] += len(kept)
        self.searches.append(Search(step, query, len(kept.keys() - self._found.keys())))
        for one in kept.values():
            self._keep(one)
        return list(kept.values())

    def _read(self, hit: Hit, step: Step, topic: TopicTerms) -> FoundNote | None:
        if known := self._found.get(hit.id):
            return FoundNote(known.source, known.statements, hit, step, topic, score=hit.score)
        if (entry := self._vault.index.by_id(hit.id)) is None:
            return None
        source = note_source(self._vault, entry, hit.short_id)
        return FoundNote(source, read_statements(source, topic.terms), hit, step, topic, score=hit.score)

    def _keep(self, one: FoundNote) -> None:
        """Each entry once, with its best score. Having matched a search counts for more than being linked."""
        known = self._found.setdefault(one.hit.id, one)
        one.score = known.score = max(known.score, one.hit.score)
        if known.is_neighbour and not one.is_neighbour and one.step != "refinement":
            self._found[one.hit.id] = one

    def _holders(self, phrase: str) -> int:
        """How many notes hold the phrase. Packs do not count, or saving a pour would change the next one."""
        query = (
            "select count(*) from fulltext join notes on key = fulltext.rowid where fulltext match ? and kind != 'pack'"
        )
        return self._vault.index.db.execute(query, (expression(phrase),)).fetchone()[0]

    def _is_new(self, query: str) -> bool:
        own = set(terms(query))
        return bool(own - self.topic.terms) and all(own != set(terms(search.query)) for search in self.searches)

    def _concepts(self, first: list[FoundNote]) -> list[str]:
        """Names that go with the topic: several of its notes use them, and few other notes do."""
        counts = shared_names([one for one in first if one.dwells] or first)
        concepts: dict[frozenset[str], str] = {}
        shares = {name: count / max(self._holders(name), 1) for name, count in counts.most_common(40)}
        for name in sorted(shares, key=lambda name: -shares[name] * counts[name]):
            leads_on = _UMBRELLA_SHARE <= shares[name] < 1
            if leads_on and (counts[name] > 1 or len(first) < 5) and self._is_new(name):
                concepts.setdefault(frozenset(terms(name)), name)
        return list(concepts.values())

    def _tag_topics(self, first: list[FoundNote]) -> list[str]:
        """The commonest tags in the namespaces of the first notes' tags; where tags are flat, the ones they share."""
        own = Counter(tag for one in first for tag in one.source.entry.tags)
        namespaces = {tag.partition("/")[0] for tag in own if "/" in tag} - {"project", "projects", "status", "type"}
        rows = self._vault.index.db.execute("select tag, count(*) from tags group by tag order by 2 desc, 1").fetchall()
        tags = [
            tag
            for tag, count in rows
            if (tag.partition("/")[0] in namespaces if "/" in tag else own[tag] > 1 and own[tag] > 0.3 * count)
            and tag not in ("clippings", "readwise")
        ]
        if self._project:
            tags = [tag for tag in tags[:200] if self._is_used_in_project(tag)]
        leaves = (re.sub(r"[-_]", " ", tag.rpartition("/")[2]) for tag in tags[:200])
        return [leaf for leaf in dict.fromkeys(leaves) if self._is_new(leaf)]

    def _is_used_in_project(self, tag: str) -> bool:
        keys = [row[0] for row in self._vault.index.db.execute("select key from tags where tag = ?", (tag,)).fetchall()]
        return any(Sieve(self._vault, Filters(project=self._project)).entries(keys))

    def _reference(self, first: list[FoundNote]) -> str | None:
        """The note, decision record or ticket that the first notes name most, and that no search has found."""
        held = {one.source.path for one in self._found.values()}
        counts: Counter[str] = Counter()
        for one in first:
            for link, code in _REFERENCE.findall(" ".join(statement.passage.text for statement in one.relevant)):
                path = self._vault.index.resolve(wikilink_target(link), one.source.path) if link else None
                entry = self._vault.index.by_path(path) if path and path not in held else None
                if entry or (code and self._holders(code) > 1):
                    counts[entry.title if entry else code] += 1
        return next((name for name, _ in counts.most_common() if self._is_new(name)), None)
