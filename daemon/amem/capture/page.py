"""HTML as a title, metadata and clean Markdown."""

from dataclasses import dataclass

from amem.errors import AmemError


class NoContent(AmemError):
    """There is nothing worth a note: an empty page, a login wall or a video without captions."""


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    markdown: str
    url: str = ""
    authors: tuple[str, ...] = ()
    published: str = ""  # YYYY-MM-DD
    description: str = ""
    site: str = ""


def read_page(html: str | bytes, url: str = "", charset: str = "") -> Page:
    import trafilatura

    markdown = trafilatura.extract(html, url=url or None, output_format="markdown", include_comments=False)
    if not markdown:
        raise NoContent(f"{url or 'The page'} has no text.", "Save it from your browser and capture the file.")
    metadata = trafilatura.extract_metadata(html)
    return Page(metadata.title or url, markdown, url)
