"""Choosing a reader for a file or a download: by its content first, then by its name."""

import re
from pathlib import PurePosixPath

from amem.capture.material import Material, NoContent, Page
from amem.capture.page import decode_page, read_page
from amem.errors import AmemError
from amem.settings.config import CaptureSettings
from amem.text.escaping import escaped, visible
from vault_schema.captions import parse_captions
from vault_schema.dates import note_date
from vault_schema.fences import safe_label
from vault_schema.note import is_private, parse_note
from vault_schema.origin import source_url
from vault_schema.properties import find_property
from vault_schema.text import EncodingError, decode, squeeze
from vault_schema.yaml_text import as_list, as_text

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ogv", ".flv", ".wmv", ".mpg", ".mpeg")
SUBTITLE_SUFFIXES = (".vtt", ".srt")
_MARKDOWN_SUFFIXES = (".md", ".markdown")
_TEXT_SUFFIXES = (".txt", ".text")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]{0,200}>\s*+)?(?:<!--.{0,2000}?-->\s*+)?<(?:!doctype html|html|head)",
    re.I | re.S,
)
_WHAT_WORKS = "amem captures web pages, PDFs, videos, subtitles, Markdown and plain text."
_FENCE = re.compile(r"^([ \t>]*+(?:[-*+] |\d+\. )?[ \t]*+(?:`{3,}+|~{3,}+)) *+([^`\n]++)$", re.M)


def read_document(
    data: bytes,
    name: str,
    settings: CaptureSettings,
    *,
    url: str = "",
    media_type: str = "",
    charset: str = "",
    whole: bool = False,
) -> Material:
    """`name` is a path or a URL without its query. `media_type` and `charset` are from the HTTP reply."""
    path = PurePosixPath(name)
    suffix = path.suffix.lower()
    if data[:1024].lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and "html" not in media_type):
        from amem.capture.pdf import read_pdf

        return Material("pdf", read_pdf(data, name, settings, warns=True))
    is_html = "html" in media_type or suffix in (".html", ".htm", ".xhtml") or bool(_HTML_START.match(data))
    try:
        decoded = decode_page(data, charset) if is_html or url else decode(data)
    except EncodingError as error:
        if suffix in (*SUBTITLE_SUFFIXES, *_MARKDOWN_SUFFIXES, *_TEXT_SUFFIXES):
            raise NoContent(f"{name} {error.message}.") from None
        raise NoContent(f"{name} is not a kind of file that amem reads.", _WHAT_WORKS) from None
    refuse_private(decoded, name)
    if is_html:
        return Material("page", read_page(decoded, url, name=name, whole=whole))
    if not decoded.strip():
        raise NoContent(f"{name} is empty.", "Check it.")
    if suffix in SUBTITLE_SUFFIXES or decoded.startswith("WEBVTT"):
        if not (cues := parse_captions(decoded)):
            raise NoContent(f"{name} has no captions.", "Give a SubRip (.srt) or WebVTT (.vtt) file.")
        return Material("video", Page(path.stem, ""), cues)
    if suffix in _MARKDOWN_SUFFIXES or media_type == "text/markdown":
        return Material("text", _markdown_page(decoded, path))
    if suffix in _TEXT_SUFFIXES or media_type == "text/plain":
        return Material("text", Page(path.stem, escaped(decoded).strip()))
    raise NoContent(f"{name} is not a kind of file that amem reads.", _WHAT_WORKS)


def refuse_private(text: str, name: str) -> None:
    if is_private(text):
        raise AmemError(f"{name} is marked `amem: private`.", "Remove the marker if amem may read it.")


def _markdown_page(text: str, path: PurePosixPath) -> Page:
    note = parse_note(f"{path.stem}.md", visible(text))
    body = note.body.strip()
    heading, _, rest = body.partition("\n")
    date = note_date("", note.properties)
    return Page(
        title=note.title,
        markdown=_FENCE.sub(_with_safe_label, rest.strip() if squeeze(heading) == f"# {note.title}" else body),
        url=source_url(note.properties, ""),
        authors=tuple(as_list(find_property(note.properties, "author", "authors"))),
        published=date.isoformat() if date else "",
        description=as_text(find_property(note.properties, "description")),
    )


def _with_safe_label(fence: re.Match[str]) -> str:
    """A diagram only draws, and means nothing without its label."""
    return fence[0] if safe_label(fence[2]) or fence[2].strip() == "mermaid" else fence[1]
