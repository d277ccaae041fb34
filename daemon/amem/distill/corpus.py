"""A folder of research made searchable, in a cache of its own. Only sources that changed are read again."""

import json
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from amem.distill.cache import LAYER_SPAN, NO_SOURCE, SOURCE_SPAN, erase_deleted_text, open_sources, remove_source
from amem.distill.catalog import Catalog, LayerText, Listing, LoadedSource, Role, WikiPage, read_wiki, wiki_paths
from amem.distill.passages import SourcePassage, chunks, read_passages
from amem.distill.research import Research, as_document
from amem.errors import Problem
from amem.home.database import transaction
from amem.home.progress import progress
from amem.text.secrets import redact
from amem.text.words import has_cjk
from amem.vault.hashing import digest
from vault_schema.origin import canonical_url
from vault_schema.research_index import SourceRecord

_NUMBERS = 2**34
_BATCH = 200
_MOST_MEMOS = 50_000
_UNSEEN_CHUNKS = 40
_LEAST_CHANCE = 0.001
_FREE_SURPRISE = 1.0
_CJK_SHARE = 0.6


class Layer(NamedTuple):
    role: Role
    path: str


class ChunkStart(NamedTuple):
    source: int
    layer: int
    passage: int


@dataclass(frozen=True)
class ResearchSource:
    number: int
    record: SourceRecord
    layers: list[Layer]
    missing: list[str]

    @cached_property
    def id(self) -> str:
        return digest([self.record.text("original_path"), self.record.title])[:10]

    @cached_property
    def work(self) -> str:
        """Identifies the article or page itself, so two clippings of it have the same value."""
        return next(map(canonical_url, self.record.urls), str(self.number))


class Corpus:
    def __init__(self, research: Research) -> None:
        self.research = research
        self._db = open_sources(research.vault, research.cache_name)
        self._meta = {name: json.loads(value) for name, value in self._rows("select name, value from meta")}
        if self._meta.get("fingerprint") != research.fingerprint(self._meta.get("originals", ())):
            self._refresh()
        self.fingerprint: str = self._meta["fingerprint"]
        self.originals: list[str] = self._meta["originals"]
        self.problems = [Problem(*problem) for problem in self._meta["problems"]]
        self.wiki = [WikiPage(*page) for page in self._meta["wiki"]]
        self.sources: dict[int, ResearchSource] = {}
        self._load_sources()
        self._passages: dict[int, list[SourcePassage]] = {}
        self._counts: dict[str, int] = {}
        self._weights: dict[str, float] = {}
        self._holders: dict[str, dict[int, int]] = {}
        self._new_memos: dict[str, str] = {}

    def _rows(self, query: str, *values: Any) -> list[Any]:
        return self._db.execute(query, values).fetchall()

    def _load_sources(self) -> None:
        stored = dict(self._rows("select number, data from sources where data is not null"))
        self.chunk_count = 0
        for number, place in self._meta["order"]:
            if number in stored:
                data = json.loads(stored[number])
                record = SourceRecord(data["fields"], place or data["place"])
                self.sources[number] = ResearchSource(
                    number, record, [Layer(*item) for item in data["layers"]], data["missing"]
                )
                self.problems += (Problem(*problem) for problem in data["problems"])
                self.chunk_count += data["chunks"]

    def _refresh(self) -> None:
        catalog = Catalog(self.research)
        fingerprint = self.research.fingerprint(catalog.originals)
        listings = _numbered(catalog.listings)
        has_lost_text = self._read_sources(listings)
        order = [[number, listing.place] for number, listing in listings.items()]
        wiki = read_wiki(self.research)
        has_lost_text |= len(wiki) < len(self._meta.get("wiki", ()))
        with transaction(self._db):
            if order != self._meta.get("order"):
                self._db.execute("delete from memos")
            remove_source(self._db, NO_SOURCE)
            self._add_files(NO_SOURCE, self.research.signatures(wiki_paths(self.research)))
            self._meta = {"fingerprint": fingerprint, "originals": catalog.originals, "order": order, "wiki": wiki}
            self._meta["problems"] = catalog.problems
            rows = [(name, json.dumps(value)) for name, value in self._meta.items()]
            self._db.executemany("insert or replace into meta values (?, ?)", rows)
        if has_lost_text:
            erase_deleted_text(self._db)

    def _read_sources(self, listings: dict[int, Listing]) -> bool:
        """Only those that have changed. True if one has lost a layer, which may have turned private."""
        known = dict(self._rows("select number, signature from sources"))
        wanted = {number: listing.signature for number, listing in listings.items()}
        stale = sorted(number for number in {*known, *wanted} if known.get(number) != wanted.get(number))
        pending = iter(progress(stale, len(stale), "Reading the research", "sources"))
        has_lost_layer = False
        while batch := list(islice(pending, _BATCH)):
            with transaction(self._db):
                self._db.execute("delete from meta")
                self._db.execute("delete from memos")
                layers_before = {number: remove_source(self._db, number) for number in batch if number in known}
                for number in batch:
                    loaded = listings[number].load() if number in listings else None
                    if number in listings:
                        data = self._add(number, loaded) if loaded else None
                        self._db.execute("insert into sources values (?, ?, ?)", (number, wanted[number], data))
                        self._add_files(number, listings[number].files)
                    has_lost_layer |= (len(loaded.layers) if loaded else 0) < layers_before.get(number, 0)
        return has_lost_layer

    def _add_files(self, number: int, files: dict[str, int | str]) -> None:
        rows = [(number, os.fsencode(path), signature) for path, signature in files.items()]
        self._db.executemany("insert into files values (?, ?, ?)", rows)

    def _add(self, number: int, loaded: LoadedSource) -> str:
        layers = loaded.layers or [LayerText("summary", "", loaded.record.text("summary"))]
        count = 0
        for position, layer in enumerate(layers):
            passages = read_passages(
                as_document(layer.path, layer.text), is_page=layer.role == "page", lines=layer.lines
            )
            base = number * SOURCE_SPAN + position * LAYER_SPAN
            rows = [(base + first, terms) for first, terms in chunks(passages)]
            self._db.executemany("insert into chunks (rowid, terms) values (?, ?)", rows)
            self._db.execute("insert into layers values (?, ?)", (base, json.dumps(passages)))
            count += len(rows)
        data = {
            "fields": _redacted(loaded.record.fields),
            "place": loaded.record.place,
            "layers": [(layer.role, layer.path) for layer in layers],
            "missing": loaded.missing,
            "problems": loaded.problems,
            "chunks": count,
        }
        return json.dumps(data)

    @cached_property
    def _note_ids(self) -> dict[str, str]:
        rows = self.research.vault.index.db.execute("select path, id from notes") if self.research.is_indexed else ()
        return {row["path"]: row["id"] for row in rows}

    def lasting_key(self, source: ResearchSource) -> str:
        """What decisions and answers are kept under. Unlike `id`, it survives the rename of a note."""
        if note_id := self._note_ids.get(source.record.text("original_path")):
            return note_id
        return digest(source.work)[:10] if self.research.kind == "notes" and source.record.urls else source.id

    def passages(self, source: int, layer: int) -> list[SourcePassage]:
        base = source * SOURCE_SPAN + layer * LAYER_SPAN
        if base not in self._passages:
            stored = self._rows("select passages from layers where id = ?", base)[0][0]
            self._passages[base] = [SourcePassage(*passage) for passage in json.loads(stored)]
        return self._passages[base]

    def count(self, term: str) -> int:
        """How many chunks hold the term."""
        if term not in self._counts:
            self._counts[term] = sum(row[0] for row in self._rows("select doc from vocabulary where term = ?", term))
        return self._counts[term]

    def weight(self, term: str) -> float:
        """How rare the term is in this research, as a surprise in nats."""
        if term not in self._weights:
            chance = self.count(term) / (self.chunk_count + _UNSEEN_CHUNKS)
            surprise = max(0.0, -math.log(max(chance, _LEAST_CHANCE)) - _FREE_SURPRISE)
            self._weights[term] = surprise * (_CJK_SHARE if has_cjk(term) else 1)
        return self._weights[term]

    def search(self, phrases: Iterable[Sequence[str]], limit: int, source: int | None = None) -> list[ChunkStart]:
        """The chunks that best match any of the phrases, each a row of terms."""
        query = " OR ".join(dict.fromkeys(map(_phrase, phrases)))
        if not query:
            return []
        bounds = "" if source is None else f"and rowid between {source * SOURCE_SPAN} and {(source + 1) * SOURCE_SPAN}"
        select = f"select rowid from chunks where chunks match ? {bounds} order by bm25(chunks), rowid limit ?"
        return [
            ChunkStart(row // SOURCE_SPAN, row % SOURCE_SPAN // LAYER_SPAN, row % LAYER_SPAN)
            for (row,) in self._rows(select, query, limit)
        ]

    def _holders_of(self, phrase: Sequence[str]) -> dict[int, int]:
        query = _phrase(phrase)
        if query not in self._holders:
            select = f"select rowid / {SOURCE_SPAN}, count(*) from chunks where chunks match ? group by 1"
            self._holders[query] = dict(self._rows(select, query))
        return self._holders[query]

    def others_with(self, phrase: Sequence[str], source: int) -> int:
        """How many other works have the phrase."""
        return len({self.sources[number].work for number in self._holders_of(phrase)} - {self.sources[source].work})

    def memo(self, key: str, compute: Callable[[], Any]) -> Any:
        """`compute()` as JSON data, kept until a source changes. It must hold no text of a draft."""
        if key not in self._new_memos:
            if rows := self._rows("select value from memos where key = ?", key):
                return json.loads(rows[0][0])
            self._new_memos[key] = json.dumps(compute())
        return json.loads(self._new_memos[key])

    def save_memos(self) -> None:
        if self._new_memos:
            with transaction(self._db):
                if self._rows("select count(*) from memos")[0][0] > _MOST_MEMOS:
                    self._db.execute("delete from memos")
                self._db.executemany("insert or replace into memos values (?, ?)", self._new_memos.items())
            self._new_memos.clear()


def _phrase(terms: Sequence[str]) -> str:
    return '"' + " ".join(terms).replace('"', "") + '"'


def _numbered(listings: list[Listing]) -> dict[int, Listing]:
    numbered: dict[int, Listing] = {}
    for listing in listings:
        number = int(digest(listing.key), 16) % _NUMBERS
        while number in numbered:
            number += 1
        numbered[number] = listing
    return numbered


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    return [_redacted(item) for item in value] if isinstance(value, list) else redact(value)
