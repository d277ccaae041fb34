"""A folder of research: which kind it is, where it is, and a cheap look at whether it has changed."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from amem.distill.cache import OUTSIDE_PREFIX
from amem.distill.report import SeveralResearchFolders
from amem.errors import AmemError, NotFound
from amem.home.paths import real_path
from amem.text.document import Document
from amem.vault.access import is_excluded, open_document
from amem.vault.hashing import digest
from amem.vault.rules import is_note_name
from amem.vault.scan import path_signature
from amem.vault.vault import Vault
from vault_schema.properties import split_document

INDEX_NAME = "index.yaml"
RESEARCH_PREFIX = "research-"
DEFAULT_ROOT = "working-dir"
STORED_TEXTS = ".sources"
_NEVER_ENTERED = frozenset({"node_modules", "__pycache__"})
_TOML_HEADER = re.compile(r"\+\+\+\r?\n.*?\n\+\+\+(?=\r?\n|\Z)", re.S)
_MAX_HEADER_CHARS = 10_000
ResearchKind = Literal["index", "topic", "notes"]


@dataclass(frozen=True)
class Research:
    vault: Vault
    root: Path
    kind: ResearchKind
    drafts: frozenset[str]  # those inside a folder of notes, which are no sources

    @cached_property
    def vault_folder(self) -> str | None:
        return self.vault.relative(self.root)

    @property
    def is_indexed(self) -> bool:
        """Its sources are notes of the vault, and are read from the index."""
        return self.kind == "notes" and self.vault_folder is not None

    @property
    def cache_name(self) -> str:
        """Projects that lie inside their research each leave out their own drafts, so each has its own cache."""
        writing = os.path.commonpath([os.path.dirname(draft) for draft in self.drafts]) if self.drafts else None
        prefix = OUTSIDE_PREFIX if self.vault_folder is None else ""
        return f"{prefix}research-{digest(self.root)}-{digest(writing)[:8]}"

    @cached_property
    def files(self) -> dict[str, int | str]:
        """Each file's path from the root, with a value that changes when the file does."""
        if self.is_indexed:
            return self._indexed_notes()
        found: dict[str, int | str] = {}
        for top in (self.root, self.root / STORED_TEXTS) if self.kind == "topic" else (self.root,):
            for folder, _, names in walk(top):
                prefix = "".join(f"{part}/" for part in folder.relative_to(self.root).parts)
                for name in names:
                    if self.kind != "notes" or (is_note_name(name) and prefix + name not in self.drafts):
                        found[prefix + name] = path_signature(f"{folder}/{name}")
        return found

    def _indexed_notes(self) -> dict[str, int | str]:
        prefix = f"{self.vault_folder}/" if self.vault_folder else ""
        query = (
            "select path, hash from notes where kind in ('note', 'daily', 'pack') and path >= ? and path < ?"
            " order by path"
        )
        rows = self.vault.index.db.execute(query, (prefix, f"{prefix}\U0010ffff")).fetchall()
        return {name: text_hash for path, text_hash in rows if (name := path[len(prefix) :]) not in self.drafts}

    @property
    def listing(self) -> str:
        return digest(list(self.files))

    @cached_property
    def _own_fingerprint(self) -> str:
        return digest([self.root, self.kind, self.files, self.vault.rules.fingerprint])

    def fingerprint(self, originals: Iterable[str]) -> str:
        """`originals` are the notes that sources were copied from: a source is private if its original is."""
        return digest([self._own_fingerprint, [path_signature(self.vault.root / path) for path in originals]])

    def signatures(self, paths: Iterable[str]) -> dict[str, int | str]:
        """By each file's whole path; for a note that is read from the index, by its path there."""
        top = self.vault_folder if self.is_indexed else self.root
        whole = {os.path.join(top or "", path): path for path in paths}
        return {file: self.files.get(path) or path_signature(file) for file, path in whole.items()}

    def open(self, path: str) -> Document:
        """Raises Withheld for a private or excluded file, or an AmemError if it cannot be read."""
        file = self.root / path if self.is_indexed else inside(self.root, path)
        if file is None:
            raise AmemError("This path leaves the research directory, so it is not read.", "Copy the file into it.")
        return as_document(path, open_document(self.vault, file).text)


def as_document(path: str, text: str) -> Document:
    """Blanks the settings that Hugo and Zola keep between `+++` lines. In a fetched page, `%%` opens no comment."""
    if header := _TOML_HEADER.match(text[:_MAX_HEADER_CHARS]):
        text = "\n" * header[0].count("\n") + text[header.end() :]
    return Document(path, text, hides_comments=not path.startswith(f"{STORED_TEXTS}/"))


def visible_text(document: Document) -> str:
    """Its properties as they are, and its body without comments."""
    properties = split_document(document.text).body_line - 1
    return "\n".join([*document.lines[:properties], *document.body.visible_lines()[properties:]])


def walk(root: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[tuple[Path, list[str], list[str]]]:
    """(folder, its folders, its files), visible ones only and in name order. Links to folders are not followed."""
    for name, folders, files in os.walk(root):
        folder = Path(name)
        visible = sorted(child for child in folders if child[0] != "." and child not in _NEVER_ENTERED)
        folders[:] = [child for child in visible if not skip(folder / child)]
        yield folder, visible, sorted(file for file in files if file[0] != ".")


def inside(root: Path, written: str) -> Path | None:
    """The file that an index names, unless the name or a symbolic link leads out of `root`."""
    try:
        path = (root / written.replace("\\", "/")).resolve()
    except (OSError, ValueError, RuntimeError):
        return None
    return path if path.is_relative_to(root) else None


def open_research(vault: Vault, root: Path, drafts: Sequence[Path] = ()) -> Research:
    if not root.is_dir():
        raise NotFound(f"The research folder {root} does not exist.", "Check the path, or mount its disk.")
    if is_excluded(vault, root):
        raise AmemError(f"{root} is excluded, so amem does not read it.", "Take it out of `exclude` to use it.")
    if index := index_folder(root):
        return Research(vault, index, "index", frozenset())
    if (root / "manifest.md").is_file() and (root / "brief.md").is_file():
        return Research(vault, root, "topic", frozenset())
    own = (draft.relative_to(root).as_posix() for draft in drafts if draft.is_relative_to(root))
    return Research(vault, root, "notes", frozenset(own))


def index_folder(root: Path) -> Path | None:
    """Where a research directory keeps its index.yaml: at the top, or in `memory/` in an older layout."""
    return next((folder for folder in (root, root / "memory") if os.path.isfile(folder / INDEX_NAME)), None)


def research_directories(folder: Path) -> list[Path]:
    return [path.resolve() for path in sorted(folder.glob(f"{RESEARCH_PREFIX}*")) if index_folder(path)]


def named_research(vault: Vault, written: Path) -> Path:
    """What a person means by `--research`: a folder, its index.yaml, or a folder of research directories."""
    path = real_path(written)
    if not path.exists() and (vault.root / written).exists():
        path = (vault.root / written).resolve()
    if path.is_file() and path.name in (INDEX_NAME, "manifest.md"):
        return path.parent
    if path.is_file():
        raise AmemError(f"{path} is a file.", "Give a research directory or a folder of notes.")
    inner = [] if index_folder(path) or path == vault.root else research_directories(path)
    has_notes = any(note.name.lower() != "readme.md" for note in path.glob("*.md"))
    return choose(inner, None) if inner and not has_notes else path


def find_research(folders: Iterable[Path], remembered: Path | None) -> Path:
    """The research directory in the first of `folders` that has any."""
    searched = list(dict.fromkeys(folders))
    for folder in searched:
        if found := research_directories(folder):
            return choose(found, remembered)
    if remembered:
        return remembered
    raise NotFound(
        f"There is no {RESEARCH_PREFIX}*/{INDEX_NAME} in {' or '.join(map(str, searched))}.",
        "Name a research directory, or any folder of notes, with `--research DIR`.",
    )


def choose(found: list[Path], remembered: Path | None) -> Path:
    if len(found) == 1:
        return found[0]
    if chosen := next((path for path in found if remembered in (path, path / "memory")), None):
        return chosen
    raise SeveralResearchFolders(found)
