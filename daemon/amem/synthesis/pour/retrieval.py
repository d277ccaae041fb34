"""The passes of a pour: curated, broad, follow-up, tag and gap. Seven searches and a writer's own; none is logged."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from amem.errors import AmemError
from amem.search.filters import Filters, Sieve
from amem.search.lexicon import Lexicon
from amem.search.query import read_query
from amem.search.recall import recall
from amem.search.results import GraphExpansion, Recalled
from amem.synthesis.pour.relevance import FoundNote
from amem.synthesis.pour.results import Search, Step
from amem.synthesis.reading.sources import CitedSource, note_source
from amem.synthesis.reading.statements import Statement, read_statements
from amem.synthesis.reading.topic_terms import TopicTerms
from amem.text.words import terms
from amem.vault.vault import Vault
from vault_schema.links import wikilink_target

MAX_FOLLOW_UPS = 3
_TAG_SEARCHES = 2
_RELATED_PER_SEARCH = 3
# A pack is made of the notes' sentences, so citing one would be amem quoting itself.
_KINDS = ("note", "daily")
_REFERENCE = re.compile(r"\[\[([^\[\]\n]{1,200}+)\]\]|\b([A-Z]{2,10}-\d{1,6})\b")


class Retrieval:
    def __init__(self, vault: Vault, text: str, project: str, graph: bool) -> None:
        self._vault, self._project, self._graph = vault, project, graph
        self._found: dict[str, FoundNote] = {}
        self._read: dict[str, tuple[CitedSource, list[Statement]]] = {}
        self._expansion = [0, 0]
        self.text = text
        self.topic = TopicTerms.of(self._respelt(text))
        self.searches: list[Search] = []
        self.tag_topics: list[str] | None = None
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

    def _respelt(self, text: str) -> str:
        """Corrects a word that no note holds only for swapped letters, so `revolution` is not read as `resolution`."""
        for term in read_query(Lexicon(self._vault.index), text).terms:
            if term.typed and sorted(term.typed) == sorted(term.text):
                text = re.sub(re.escape(term.typed), term.text, text, flags=re.I)
        return text

    def run(self, follow_ups: Sequence[str] = ()) -> "Retrieval":
        """`follow_ups` are a writer's own searches, which add to amem's."""
        curated, broad = self._recall(self.text, 10, "curated"), self._broad()
        if sum(one.is_on_topic for one in self._notes(broad, "broad", self.topic)) < 2:
            self.topic = TopicTerms.of(self._respelt(self.text), loosely=True)
        for typed, near in broad.corrections.items():
            outcome = f", so it was read as `{near}`." if sorted(typed) == sorted(near) else f". Did you mean `{near}`?"
            self.notices.append(f"No note has `{typed}`{outcome}")
        self._admit("curated", curated, self.topic)
        self._admit("broad", broad, self.topic)
        if len(self.core) > 1:
            self._follow_leads(self.core)
        for query in follow_ups:
            for one in self._admit("follow-up", self._recall(query, 10), TopicTerms.of(query)):
                self._found[one.hit.id].is_asked_for = True
        return self

    def cited(self, reference: str, quote: str) -> CitedSource | None:
        """A note that a writer found by itself. It becomes an entry, unless it is amem's own or of another project."""
        try:
            entry = self._vault.index.find(reference)
        except AmemError:
            return None
        for one in self._notes(self._recall(f"{entry.title} {quote}", 1, paths=(entry.path,)), "follow-up", self.topic):
            if one.hit.id == entry.id:
                return self._found.setdefault(entry.id, one).source
        return None

    def _follow_leads(self, first: list[FoundNote]) -> None:
        references = self._references(first)
        for query in references[1:MAX_FOLLOW_UPS]:
            self._follow("follow-up", query)
        if any(one.source.entry.tags for one in first):
            self.tag_topics = self._tag_topics(first)[:_TAG_SEARCHES]
            for query in self.tag_topics:
                self._follow("tag", query)
        for query in references[:1]:
            self._follow("gap", query)

    def _broad(self) -> Recalled:
        """With the notes whose title names the topic, since logs that repeat a word can crowd them out."""
        found = self._recall(self.text, 20)
        root = max(self.topic.terms, key=len, default="")[:4]
        entries = self._vault.index.entries("instr(lower(title), ?)", root) if root else []
        titled = {entry.path for entry in entries if self.topic.is_named(entry.title)}
        paths = tuple(titled - {hit.path for hit in found.results})
        known = {hit.id for hit in found.results}
        more = self._recall(self.text, 10, paths=paths).results if paths else []
        return replace(found, results=[*found.results, *(hit for hit in more if hit.id not in known)])

    def refine(self, text: str) -> list[FoundNote]:
        return self._admit("refinement", self._recall(f"{text} {self.text}", 10), TopicTerms.of(text))

    def _follow(self, step: Step, concept: str) -> None:
        self._admit(step, self._recall(concept, 10), self.topic, concept)

    def _recall(self, query: str, limit: int, *types: str, paths: tuple[str, ...] = ()) -> Recalled:
        filters = Filters(project=self._project, types=types, kinds=_KINDS, paths=paths)
        recalled = recall(self._vault, query, limit=limit, filters=filters, graph=self._graph, log=False)
        self.notices += [notice for notice in recalled.notices if notice not in self.notices]
        return recalled

    def _admit(self, step: Step, recalled: Recalled, topic: TopicTerms, concept: str = "") -> list[FoundNote]:
        """Keeps the notes on the topic, their neighbours, and a few whose title names the related `concept`."""
        kept: dict[str, FoundNote] = {}
        for one in self._notes(recalled, step, topic):
            if one.is_neighbour:
                wanted = (parent := kept.get(one.hit.parent_id or "")) is not None and not parent.concept
            elif not (wanted := one.is_on_topic) and concept:
                one = FoundNote(one.source, one.statements, one.hit, step, TopicTerms.of(concept), concept)
                wanted = one.is_about and sum(bool(other.concept) for other in kept.values()) < _RELATED_PER_SEARCH
            if wanted and not any(_is_copy(one, other) for other in (*self.found, *kept.values())):
                kept[one.hit.id] = one
        self._expansion[0] += sum(not one.is_neighbour for one in kept.values())
        self._expansion[1] += len(kept)
        self.searches.append(Search(step, recalled.query, len(kept.keys() - self._found.keys())))
        for one in kept.values():
            self._keep(one)
        return list(kept.values())

    def _notes(self, recalled: Recalled, step: Step, topic: TopicTerms) -> list[FoundNote]:
        hits = sorted(recalled.results, key=lambda hit: hit.depth)
        for hit in hits:
            if hit.id not in self._read and (entry := self._vault.index.by_id(hit.id)):
                source = note_source(self._vault, entry, hit.short_id)
                self._read[hit.id] = source, read_statements(source, topic.terms)
        return [
            FoundNote(*self._read[hit.id], hit, step, topic, score=hit.score) for hit in hits if hit.id in self._read
        ]

    def _keep(self, one: FoundNote) -> None:
        """Each entry once, with its best score. Having matched a search counts for more than being linked."""
        known = self._found.setdefault(one.hit.id, one)
        one.score = known.score = max(known.score, one.hit.score)
        if known.is_neighbour and one.is_core and one.step != "refinement":
            self._found[one.hit.id] = one

    def _is_new(self, query: str) -> bool:
        own = set(terms(query))
        return bool(own - self.topic.terms) and all(own != set(terms(search.query)) for search in self.searches)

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

    def _references(self, first: list[FoundNote]) -> list[str]:
        """The notes, decision records and tickets that the first notes name, the commonest first."""
        held = {one.source.path for one in first}
        counts: Counter[str] = Counter()
        for one in first:
            for link, code in _REFERENCE.findall(" ".join(statement.passage.text for statement in one.direct)):
                path = self._vault.index.resolve(wikilink_target(link), one.source.path) if link else None
                entry = self._vault.index.by_path(path) if path and path not in held else None
                if entry or code:
                    counts[entry.title if entry else code] += 1
        return [name for name, _ in counts.most_common() if self._is_new(name)]


def _is_copy(one: FoundNote, other: FoundNote) -> bool:
    """One page may have been clipped twice, and summed up as well."""
    return one.source is not other.source and (
        one.source.retells(other.source) or other.source.retells(one.source) or one.source.path in other.hit.copies
    )
