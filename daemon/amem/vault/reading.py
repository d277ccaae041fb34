"""Files read from disk and made ready for the index.

Each stage runs over a batch of notes before the next starts: its code then stays in the processor's cache.
"""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from amem.home.files import read_bytes
from amem.home.worker import WORTHWHILE_NOTES, WorkerFailed, worker
from amem.vault import fulltext
from amem.vault.identity import claimed_id, sketch_of
from amem.vault.rules import Kind, Rules
from vault_schema.boards import is_canvas_name, is_drawing, parse_canvas, without_drawing_data
from vault_schema.dates import note_date
from vault_schema.links import name_key, property_links
from vault_schema.note import RELATED_PROPERTY, Note, parse_note
from vault_schema.origin import canonical_url, source_url
from vault_schema.properties import find_property
from vault_schema.text import EncodingError, FormatError, decode
from vault_schema.yaml_text import as_text

T = TypeVar("T")

_REPLACED = "\ufffd"
_BATCH_FILES = 200
_BATCH_CHARS = 1_000_000
_READ_AHEAD_BYTES = 65_536
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Content(NamedTuple):
    columns: tuple[str, Kind, str, str, str, str | None, str, str]  # of `notes`, from title to origin
    claimed_id: str | None
    head: str
    body: str
    tags: list[str]
    links: list[tuple[str, str, int, bool]]  # target, name, line, added by amem
    fulltext: tuple[str, ...]
    sketch: bytes


class NoteReading(NamedTuple):
    path: str
    # `withheld`: private, excluded, binary or UTF-16. `skipped`: amem's output, or too large.
    # `unreadable`: keep what was known.
    outcome: Literal["note", "unchanged", "withheld", "withheld pack", "skipped", "unreadable"]
    hash: str = ""
    problem: str | None = None
    problem_line: int | None = None
    content: Content | None = None


class _ChangedFile(NamedTuple):
    path: str
    text: str
    hash: str
    is_damaged: bool  # some bytes are not UTF-8


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:32]


def read_notes(root: Path, rules: Rules, known_hashes: dict[str, str]) -> Iterator[NoteReading]:
    """A reading for each path, in order. Many notes are parsed by a second process while this one stores them."""
    done = 0
    if len(known_hashes) >= WORTHWHILE_NOTES:
        # If the worker fails, this process reads the rest.
        with suppress(WorkerFailed), worker(_read_batches, root, rules, known_hashes) as batches:
            for readings in batches:
                done += len(readings)
                yield from readings
    yield from chain.from_iterable(_read_batches(root, rules, dict(islice(known_hashes.items(), done, None))))


def _read_batches(root: Path, rules: Rules, known_hashes: dict[str, str]) -> Iterator[list[NoteReading]]:
    paths = _read_ahead(root, rules, list(known_hashes))
    found = (_read_file(root, rules, path, known_hashes[path]) for path in paths)
    for batch in batched(found, _BATCH_FILES, _BATCH_CHARS, lambda item: len(getattr(item, "text", ""))):
        files = [item for item in batch if isinstance(item, _ChangedFile)]
        notes = {path: (parse_canvas if is_canvas_name(path) else parse_note)(path, text) for path, text, *_ in files}
        yield [_reading(item, notes[item.path], rules) if isinstance(item, _ChangedFile) else item for item in batch]


def batched(items: Iterable[T], most: int, most_chars: int, chars_of: Callable[[T], int]) -> Iterator[list[T]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += chars_of(item)
        if len(batch) == most or size > most_chars:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read_ahead(root: Path, rules: Rules, paths: list[str]) -> Iterator[str]:
    """The paths in turn, while the kernel is asked to fetch those that follow: a cold disk then works beside us."""
    for start in range(0, len(paths), _BATCH_FILES):
        following = paths[start + _BATCH_FILES : start + 2 * _BATCH_FILES]
        if sys.platform == "linux":
            for path in filterfalse(rules.is_excluded, following):
                with suppress(OSError):
                    descriptor = os.open(f"{root}/{path}", os.O_RDONLY | os.O_NONBLOCK)
                    try:
                        os.posix_fadvise(descriptor, 0, _READ_AHEAD_BYTES, os.POSIX_FADV_WILLNEED)
                    finally:
                        os.close(descriptor)
        yield from paths[start : start + _BATCH_FILES]


def _read_file(root: Path, rules: Rules, path: str, known_hash: str) -> _ChangedFile | NoteReading:
    """A reading, if there is nothing to parse."""
    if rules.is_excluded(path):
        return NoteReading(path, "withheld")
    try:
        text = decode(data := read_bytes(f"{root}/{path}"), "replace")
    except EncodingError as error:
        # It may say `amem: private`.
        return NoteReading(path, "withheld", problem=f"{error.message}. Until then it is treated as private")
    except FormatError as error:
        return NoteReading(path, "skipped", problem=f"{error.message}, so it is not indexed; split, move or exclude it")
    except FileNotFoundError:
        return NoteReading(path, "unreadable")
    except OSError as error:
        problem = f"cannot be read ({error.strerror}); check its permissions, or download it if it is in the cloud"
        return NoteReading(path, "unreadable", problem=problem)
    if (digest := text_hash(text)) == known_hash:
        return NoteReading(path, "unchanged", digest)
    return _ChangedFile(
        path, text, digest, _REPLACED in text and text.count(_REPLACED) > data.count(_REPLACED.encode())
    )


def _reading(file: _ChangedFile, note: Note, rules: Rules) -> NoteReading:
    path, text, digest, is_damaged = file
    if note.private:
        return NoteReading(path, "withheld", digest)
    if (kind := rules.kind(note)) is None:
        return NoteReading(path, "skipped", digest)
    content = _content(without_drawing_data(note) if is_drawing(note) else note, kind, rules)
    if is_damaged:
        line = text.count("\n", 0, text.index(_REPLACED)) + 1
        problem = f"{EncodingError().message}. Until then, amem reads {_REPLACED} for each character that it cannot"
        return NoteReading(path, "note", digest, problem, line, content)
    if note.error is None or kind == "template":
        return NoteReading(path, "note", digest, content=content)
    problem = f"{note.error.message}. The body is indexed all the same; correct this line"
    return NoteReading(path, "note", digest, problem, note.error.line, content)


def _content(note: Note, kind: Kind, rules: Rules) -> Content:
    properties = note.properties
    head = note.text[: len(note.text) - len(note.body)]
    date = note_date(note.stem, properties, rules.day_first) or rules.daily_date(note.path)
    url = source_url(properties, note.body)
    related = properties.get(RELATED_PROPERTY)
    added = {link.target for link in property_links({RELATED_PROPERTY: related}, head)} if related else set()
    return Content(
        columns=(
            note.title,
            kind,
            _to_json(note.tags),
            _to_json(note.aliases),
            _to_json(properties),
            date.isoformat() if date else None,
            url,
            canonical_url(url) if url else "",
        ),
        claimed_id=claimed_id(as_text(find_property(properties, "id"))),
        head=head,
        body=note.body,
        tags=note.tags,
        links=[
            (target, name_key(target), line, line < note.body_line and target in added) for target, line in note.links
        ],
        fulltext=fulltext.columns(note.path, note.title, note.aliases, note.tags, properties, note.body),
        sketch=sketch_of(note.body),
    )
