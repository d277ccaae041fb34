"""What is known of each source: from a research directory's index.yaml, or from a note's own properties."""

import math
import re
from dataclasses import dataclass
from typing import Any

from vault_schema.links import property_tags
from vault_schema.markdown import plain_text
from vault_schema.note import Note
from vault_schema.origin import canonical_url, source_url
from vault_schema.properties import find_property
from vault_schema.text import FormatError, squeeze
from vault_schema.yaml_text import as_list, as_text, load_typed_yaml

INDEX_NAME = "index.yaml"
MAX_SOURCES = 20_000
DEFAULT_SCORE = 0.5
_SCORE_WORDS = {"seed": 1.0, "high": 0.8, "medium": 0.5, "low": 0.2}
_LIST_FIELDS = ("tags", "authors", "github_files", "wiki_refs", "assets")
_SCHEME_ORIGINS = {"github": "github", "readwise": "readwise", "nlm": "notebooklm", "youtube": "youtube", "pdf": "pdf"}
_ITEM = re.compile(r"^([ \t]*)-(?: |$)", re.M)
_BULLET_PROPERTY = re.compile(r"^[-*] (Author|Full Title|Summary|Category|Document Tags):+ *(.+)", re.M)
_BYLINE = re.compile(
    r"^[-*_> ]{0,4}(?:(?i:authors?|written by|by|autor|auteur|作者)[*_]{0,2} ?[:：][*_]{0,2} *"
    r"|By (?=[A-Z\[]\S* [A-Z]))(.+)",
    re.M,
)
_AFTER_NAME = re.compile(r" ?[(（|·]| [-–—] |,? (?:on|in|at) |, (?=\w+ \d)")
_MOST_BYLINE_WORDS = 12
_VIDEO = re.compile(r"(?:youtube(?:-nocookie)?\.com/(?:watch\?v=|embed/|shorts/|live/|v/)|youtube://)([\w-]{11})")
_REPOSITORY = re.compile(r"github\.com/[\w.-]+/[\w.-]+")


@dataclass(frozen=True)
class SourceRecord:
    fields: dict[str, Any]  # by index.yaml's names, as written
    place: str  # where they stand, as `index.yaml:L12`

    def text(self, key: str) -> str:
        return as_text(self.fields.get(key))

    def texts(self, key: str) -> list[str]:
        """A list, also where it was written as one string."""
        value = self.fields.get(key)
        if isinstance(value, str) and key in _LIST_FIELDS:
            return _split_authors(value) if key == "authors" else as_list(re.split(r"[,;\n]", value))
        return as_list(value)

    @property
    def title(self) -> str:
        fallbacks = (self.text(key) for key in ("title", "original_path", "source_url", "uri_full", "uri_highlights"))
        return squeeze(next(filter(None, fallbacks), f"Untitled source at {self.place}"))

    @property
    def origin(self) -> str:
        scheme = self.text("original_path").partition("://")[0].lower()
        implied = _SCHEME_ORIGINS.get(scheme) or ("github" if self.text("github_repo_url") else "")
        return self.text("origin").lower() or implied or ("web" if self.urls else "obsidian")

    @property
    def is_on_repository(self) -> bool:
        """A repository, or a clipping of its front page."""
        return self.origin == "github" or any(_REPOSITORY.fullmatch(canonical_url(url)) for url in self.urls)

    @property
    def score(self) -> float:
        written = self.text("relevance_score").lower()
        try:
            score = float(written.rstrip("% ").replace(",", ".")) / (100 if written.endswith("%") else 1)
        except ValueError:
            return _SCORE_WORDS.get(written, DEFAULT_SCORE)
        return score if math.isfinite(score) else DEFAULT_SCORE

    @property
    def urls(self) -> list[str]:
        written = (self.text(key) for key in ("github_repo_url", "youtube_url", "source_url", "original_path"))
        urls = [url for url in written if url.lower().startswith(("http://", "https://"))]
        if (path := self.text("original_path")).startswith("github://"):
            urls.append("https://github.com/" + path.removeprefix("github://").partition("@")[0])
        return urls

    @property
    def video_id(self) -> str:
        found = map(video_id, [self.text("original_path"), *self.urls])
        return self.text("youtube_video_id") or next(filter(None, found), "")


def video_id(url: str) -> str:
    found = _VIDEO.search(url) or _VIDEO.search(canonical_url(url))
    return found[1] if found else ""


def _split_authors(written: str) -> list[str]:
    names = as_list(re.split(r";|\n| and | & ", written))
    # `Wood, David` is one person; `Ann Lee, Bo Wu` are two.
    return [
        part.strip()
        for name in names
        for part in (name.split(",") if all(" " in piece.strip() for piece in name.split(",")) else [name])
    ]


@dataclass(frozen=True)
class ResearchIndex:
    sources: list[SourceRecord]
    warnings: list[FormatError]


def parse_index(text: str) -> ResearchIndex:
    """Raises FormatError, with the line, for a file that is broken or was only partly written."""
    data = load_typed_yaml(text)
    last_line = text.rstrip("\n").count("\n") + 1
    top = _plain_keys(data) if isinstance(data, dict) else {}
    items = top.get("sources")
    if not isinstance(items, list):
        if "sources" in top and not as_list(items) and as_text(top.get("total_sources")) == "0":
            return ResearchIndex([], [])
        raise FormatError("has no list under `sources:`, so it may be half-saved", last_line)
    if len(items) > MAX_SOURCES:
        raise FormatError(f"lists more than {MAX_SOURCES:,} sources", last_line)
    sources, warnings = [], []
    for item, line in zip(items, _item_lines(text, len(items)), strict=True):
        if isinstance(item, dict):
            sources.append(SourceRecord(_plain_keys(item), f"{INDEX_NAME}:L{line}"))
        else:
            warnings.append(FormatError("this source is not `name: value` pairs, so it is skipped", line))
    promised = as_text(top.get("total_sources"))
    if promised.isdecimal() and len(promised) < 9 and int(promised) > len(items):
        shortfall = f"lists {len(items)} sources where `total_sources` says {promised}"
        if _ends_abruptly(items):
            raise FormatError(f"{shortfall}, and ends inside one, so it is half-saved", last_line)
        warnings.append(FormatError(shortfall, last_line))
    return ResearchIndex(sources, warnings)


def _plain_keys(values: dict[str, Any]) -> dict[str, Any]:
    return {re.sub(r"[\s-]+", "_", str(key).strip().lower()): value for key, value in values.items()}


def _item_lines(text: str, count: int) -> list[int]:
    key = re.search(r"^[\"']?sources\b", text, re.M | re.I)
    position = key.start() if key else 0
    line = first = text.count("\n", 0, position) + 1
    dashes = list(_ITEM.finditer(text, position))
    lines = []
    for dash in dashes:
        if dash[1] == dashes[0][1]:
            line += text.count("\n", position, dash.start())
            position = dash.start()
            lines.append(line)
    return lines[:count] if len(lines) >= count else [first] * count


def _ends_abruptly(items: list[Any]) -> bool:
    if not items or not isinstance(items[-1], dict):
        return True
    earlier = [set(item) for item in items[:-1] if isinstance(item, dict)]
    usual = set.intersection(*earlier) if earlier else {"title", "summary"}
    return not usual <= set(items[-1])


def record_from_note(note: Note, original_path: str) -> SourceRecord:
    """For a Web Clipper page, a Readwise export, a capture or any other note."""
    bullets = {key: plain_text(value) for key, value in _BULLET_PROPERTY.findall(note.body[:3000])}
    properties = {**bullets, **note.properties}

    def first(*names: str) -> str:
        return next(iter(as_list(find_property(properties, *names))), "")

    url = source_url(note.properties, note.body)
    authors = find_property(properties, "authors", "author", "creator", "by") or _byline(note.body)
    names = _split_authors(authors) if isinstance(authors, str) else as_list(authors)
    origin, extra = _origin(url, is_readwise="Full Title" in bullets, channel=first("youtube_channel", "channel"))
    fields = {
        "uri_full": note.path,
        "original_path": original_path,
        "origin": origin,
        "title": first("full title") or note.title,
        "authors": [plain_text(name).lstrip("@") for name in names],
        "published_date": first("published_date", "published", "published_at", "date published", "year"),
        "publication": plain_text(first("publication", "site", "publisher", "journal")),
        "source_url": url,
        "relevance_score": first("relevance_score", "relevance"),
        "summary": first("summary", "description", "abstract"),
        "tags": property_tags(find_property(properties, "tags")) or note.tags,
        "aliases": note.aliases,
        "citekey": first("citekey", "citation key") or (note.stem[1:] if note.stem.startswith("@") else ""),
        "doi": first("doi"),
        **extra,
    }
    return SourceRecord({key: value for key, value in fields.items() if value}, f"{note.path}:L1")


def _byline(body: str) -> str:
    """The names in a line such as `**Author:** Ann Lee (@ann), editor` near the top."""
    found = _BYLINE.search(body[:1500])
    names = _AFTER_NAME.split(plain_text(found[1]))[0].strip("*_ .") if found else ""
    return names if len(names.split()) <= _MOST_BYLINE_WORDS else ""


def _origin(url: str, *, is_readwise: bool, channel: str) -> tuple[str, dict[str, str]]:
    if video := video_id(url):
        return "youtube", {"youtube_video_id": video, "youtube_url": url, "youtube_channel": plain_text(channel)}
    if is_readwise:
        return "readwise", {}
    return ("pdf" if url.lower().endswith(".pdf") else "web" if url else "obsidian"), {}
