"""Lists and reads the sources and wiki pages in a folder of research.

A source has up to three files, its layers: a page that retells it, highlights, and the full text. A repository has a
further layer for each module spec.
"""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from amem.distill.cache import MAX_LAYERS
from amem.distill.research import INDEX_NAME, Research, as_document, inside, visible_text
from amem.errors import AmemError, NotFound, Problem
from amem.home.files import read_text
from amem.text.comments import may_have_comment
from amem.text.index_notes import is_index_note
from amem.vault.access import Withheld, is_file_withheld
from amem.vault.hashing import digest
from amem.vault.rules import is_note_name
from amem.vault.scan import path_signature
from vault_schema.note import parse_note
from vault_schema.properties import find_property
from vault_schema.research_index import SourceRecord, parse_index, record_from_note
from vault_schema.research_topic import topic_sources
from vault_schema.text import FormatError
from vault_schema.yaml_text import as_list

Role = Literal["page", "highlights", "full", "module", "summary"]
LAYER_ROLES: dict[str, Role] = {"uri_source_page": "page", "uri_highlights": "highlights", "uri_full": "full"}
_NOT_TEXT = (".pdf", ".epub", ".docx", ".mp3", ".mp4", ".png", ".jpg")
_PAGE = re.compile(r"wiki/(?:concepts|entities|comparisons|questions|sources)/[^/]+\.md", re.I)
_PATH_PARTS = 3


class LayerText(NamedTuple):
    role: Role
    path: str
    text: str
    lines: Sequence[tuple[int, int]] = ()  # only these belong to the source


@dataclass
class LoadedSource:
    record: SourceRecord
    layers: list[LayerText] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # the fields that name a file which could not be read
    problems: list[Problem] = field(default_factory=list)


class Listing(NamedTuple):
    key: str
    signature: str  # changes when the source does
    place: str  # in index.yaml; it shifts whenever an earlier entry grows
    files: dict[str, int | str]  # those that it is read from, with their signatures
    load: Callable[[], LoadedSource | None]  # None: private, excluded or no source


class Catalog:
    def __init__(self, research: Research) -> None:
        self._research = research
        self._vault = research.vault
        self.problems: list[Problem] = []
        self.originals: list[str] = []
        read = {"index": self._indexed, "topic": self._topic, "notes": self._notes}[research.kind]
        self.listings = list(read())

    def _indexed(self) -> Iterator[Listing]:
        path = self._research.root / INDEX_NAME
        try:
            index = parse_index(read_text(path))
        except FormatError as error:
            advice = "Correct it or save it again. The last research.md stays as it is."
            raise AmemError(f"{path}:{error.line}: {error.message}.", advice) from None
        self.problems += (Problem(str(path), warning.message, warning.line) for warning in index.warnings)
        seen: set[str] = set()
        for record in index.sources:
            key = record.text("original_path") or record.title
            key = f"{key}\n{record.title}" if key in seen else key
            if key not in seen:
                seen.add(key)
                named = [(name, record.text(name), ()) for name in LAYER_ROLES]
                yield self._listing(key, record, named + [("", module, ()) for module in self._modules(record)])

    def _modules(self, record: SourceRecord) -> list[str]:
        """The specs beside a repository's ARCHITECTURE.md."""
        main = self._local_path(record.text("uri_full"))
        folder, name = posixpath.split(main)
        if record.origin != "github" or not folder or (name.lower() != "architecture.md" and "repos/" not in folder):
            return []
        beside = (path for path in self._research.files if path.startswith(folder) and is_note_name(path))
        return [path for path in beside if posixpath.dirname(path) == folder and path != main]

    def _topic(self) -> Iterator[Listing]:
        texts = {}
        for path in self._research.files:
            if posixpath.dirname(path) == "findings" and is_note_name(path):
                try:
                    texts[path] = self._read(path)
                except AmemError as error:
                    self.problems.append(Problem(str(self._research.root / path), error.cause))
        sources, faults = topic_sources({path: text for path, text in texts.items() if text})
        self.problems += (Problem(str(self._research.root / path), fault.message) for path, fault in faults.items())
        for source in sources:
            record, full = source.record, source.record.text("uri_full")
            named = [("uri_source_page", path, lines) for path, lines in source.findings.items() if path != full]
            named.append(("uri_full", full, source.findings.get(full, [])))
            yield self._listing(record.text("original_path"), record, named)

    def _listing(
        self, key: str, record: SourceRecord, named: Sequence[tuple[str, str, Sequence[tuple[int, int]]]]
    ) -> Listing:
        files = [(name, self._local_path(path), lines) for name, path, lines in named if path][: MAX_LAYERS - 1]
        original = self._vault_original(record)
        self.originals += original
        signatures = self._research.signatures(path for _, path, _ in files)
        signatures |= {f"{self._vault.root}/{path}": path_signature(self._vault.root / path) for path in original}

        def load() -> LoadedSource | None:
            if any(is_file_withheld(self._vault, self._vault.root / path) for path in original):
                return None
            loaded = LoadedSource(record)
            return loaded if all(self._add_layer(loaded, *file) for file in files) else None

        return Listing(key, digest([ascii(record.fields), files, signatures]), record.place, signatures, load)

    def _add_layer(self, loaded: LoadedSource, name: str, path: str, lines: Sequence[tuple[int, int]]) -> bool:
        """False if the file is private, which makes its whole source private."""
        try:
            text = "" if path.lower().endswith(_NOT_TEXT) else self._read(path)
        except AmemError as error:
            text = ""
            if not isinstance(error, NotFound):
                loaded.problems.append(Problem(str(self._research.root / path), str(error)))
        if text is None:
            return not name
        if not text.strip():
            loaded.missing += filter(None, [name])
        elif all(layer.path != path for layer in loaded.layers):
            loaded.layers.append(LayerText(LAYER_ROLES.get(name, "module"), path, text, lines))
        return True

    def _read(self, path: str) -> str | None:
        """None if the file is private or excluded."""
        try:
            return self._research.open(path).text
        except Withheld:
            return None

    def _local_path(self, written: str) -> str:
        """Some tools write the author's whole vault path before a file's path in the research directory."""
        path = posixpath.normpath(written.replace("\\", "/")) if written else ""
        if path not in self._research.files:
            shorter = f"/{path}".rpartition(f"/{self._research.root.name}/")[2]
            return shorter if shorter in self._research.files else path
        return path

    def _vault_original(self, record: SourceRecord) -> list[str]:
        path = record.text("original_path")
        if not path or "://" in path:
            return []
        file = inside(self._vault.root, path if is_note_name(path) else f"{path}.md")
        return [file.relative_to(self._vault.root).as_posix()] if file else []

    def _notes(self) -> Iterator[Listing]:
        for path, signature in self._research.files.items():
            if path.isprintable():
                yield Listing(path, str(signature), "", self._research.signatures([path]), partial(self._note, path))

    def _note(self, path: str) -> LoadedSource | None:
        folder = self._research.vault_folder
        original = posixpath.join(self._research.root.name if folder is None else folder, path)
        if folder is not None:
            entry = self._vault.index.by_path(original)
            text = self._vault.index.text(entry.key) if entry else None
        else:
            try:
                text = self._read(path)
            except AmemError as error:
                record = SourceRecord({"title": path, "uri_full": path, "original_path": original}, f"{path}:L1")
                return LoadedSource(record, [], ["uri_full"], [Problem(str(self._research.root / path), str(error))])
        if (
            text is None
            or self._vault.rules.kind(note := parse_note(path, text)) in (None, "template")
            or is_index_note(note.stem, note.tags, note.body)
        ):
            return None
        if may_have_comment(text):
            note = parse_note(path, visible_text(as_document(path, text)))
        return LoadedSource(record_from_note(note, original), [LayerText("full", path, text)])


class WikiPage(NamedTuple):
    path: str
    names: list[str]
    links: list[str]  # each as `link_key` gives it


def link_key(target: str) -> str:
    """The end of a path, since links may start with the author's vault path and may leave out `.md`."""
    return "/".join(target.lower().removesuffix(".md").split("/")[-_PATH_PARTS:])


def links_to(links: list[str], path: str) -> bool:
    key = link_key(path)
    return any(f"/{key}".endswith(f"/{link}") or link.endswith(f"/{key}") for link in links)


def wiki_paths(research: Research) -> list[str]:
    return [
        path for path in research.files if research.kind == "index" and _PAGE.fullmatch(path) and path.isprintable()
    ]


def read_wiki(research: Research) -> list[WikiPage]:
    pages = []
    for path in wiki_paths(research):
        try:
            note = parse_note(path, visible_text(research.open(path).redacted))
        except AmemError:
            continue
        names = [*as_list(find_property(note.properties, "name")), note.title, note.stem, *note.aliases]
        targets = [*(link.target for link in note.links), *as_list(find_property(note.properties, "sources"))]
        links = {link_key(re.sub(r"^(?:\.+/)+", "", target.strip("[]"))) for target in targets}
        pages.append(WikiPage(path, list(dict.fromkeys(names)), sorted(links)))
    return pages
