"""HTML as a title, metadata and clean Markdown."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import urljoin, urlsplit

from amem.errors import AmemError
from amem.evidence.inert import visible
from amem.evidence.words import words
from vault_schema.dates import find_date
from vault_schema.markdown import parse_blocks, plain_text
from vault_schema.text import FormatError, decode, squeeze

MAX_ELEMENTS = 100_000
_FEWEST_WORDS = 12
# A page that says more than this is an article, even if it also asks for a login.
_WALL_WORDS = 150
_SAVE_IT = "Open it in your browser, save the page, and capture that file."
_CHARSET = re.compile(rb"""charset\s{0,9}=\s{0,9}["']?([\w:.-]{2,40})""", re.I)
_XML_DECLARATION = re.compile(r"^\s*+<\?xml[^>]{0,200}>")
_SAVED_FROM = re.compile(r"<!--\s*+(?:saved from url=\(\d+\)|Page saved with SingleFile\s++url: )(https?://\S+)")
_WALLS = {
    "asks for a login or a subscription": re.compile(
        r"(?:sign|log) ?in(?: or [a-z ]{1,20})? to (?:continue|view|read|see|access|keep|your account)"
        r"|(?:must|need to) (?:be )?(?:sign|log)(?:g?ed)? ?in"
        r"|(?:subscribe|register|sign up) to (?:continue|read|keep|unlock)"
        r"|(?:subscribers|members)[ -]only|for (?:paid |paying )?(?:subscribers|members)|already a subscriber"
        r"|login required|^(?:please )?(?:sign|log) ?in$|connectez-vous|bitte (?:melden sie sich an|anmelden)"
        r"|请先?登录|登录后(?:查看|继续|阅读)|로그인이 필요",
        re.I | re.M,
    ),
    "shows its text only to a browser": re.compile(
        r"enable javascript|javascript is (?:required|disabled)|requires javascript|checking your browser"
        r"|verify(?:ing)? (?:that )?you are (?:a )?human|are you a robot|^just a moment|^access denied",
        re.I | re.M,
    ),
    "says that the page does not exist": re.compile(r"\A(?:404\b|(?:page )?not found$)", re.I | re.M),
}
_TITLE_SEPARATOR = re.compile(r" [|·•»–—-] ")


class NoContent(AmemError):
    """There is nothing worth a note: an empty page, a login wall or a video without captions."""


@dataclass(frozen=True, slots=True)
class Page:
    title: str  # plain text, as is all but `markdown`
    markdown: str  # without the title
    url: str = ""  # the page's own address for itself where that is plausible, else where it was found
    authors: tuple[str, ...] = ()
    published: str = ""  # YYYY-MM-DD
    description: str = ""
    site: str = ""


def read_page(html: str | bytes, url: str = "", charset: str = "", *, name: str = "") -> Page:
    """Raises NoContent for an empty page or a wall. `name` stands for the page in messages."""
    from amem.capture.article import find_article, read_metadata
    from amem.capture.markup import to_markdown

    name = name or url.partition("?")[0] or "The page"
    text = html if isinstance(html, str) else _decoded(html, charset, name)
    document = _parsed(text, name)
    url = url or next(iter(_SAVED_FROM.findall(text[:2000])), "")
    address = _own_address(document, url)
    metadata = read_metadata(document)
    wants_password = bool(document.xpath("//input[translate(@type, 'PASWORD', 'pasword') = 'password']"))
    notice = " ".join(element.text_content() for element in document.iter("noscript"))
    base = _joined(url or address, document.xpath("string(//base/@href)"))
    stated = [document.xpath("string(//meta[@property='og:title']/@content)"), document.findtext("head/title")]
    article = find_article(document)
    title = _take_title(article, list(filter(None, map(_line, stated))), _line(metadata.sitename))
    markdown = "" if article is None else to_markdown(article, base)
    _require_content(name, title, markdown, wants_password, notice)
    published = find_date(metadata.date or "")
    return Page(
        title=title or _line(metadata.title) or address,
        markdown=markdown,
        url=address,
        authors=tuple(filter(None, map(_line, (metadata.author or "").split(";")))),
        published=published.isoformat() if published else "",
        description=_line(metadata.description),
        site=_line(metadata.sitename),
    )


def _line(text: str | None) -> str:
    return squeeze(visible(text or ""))[:1000]


def _decoded(data: bytes, charset: str, name: str) -> str:
    """Text that is valid UTF-8 is UTF-8, whatever it declares: editors convert a file and leave the label."""
    declared = _CHARSET.search(data[:4096])
    label = charset or (declared[1].decode() if declared else "")
    with suppress(LookupError, UnicodeError):
        encoding = codecs.lookup(label).name
        is_wide = b"\0" in data[:4096] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if not is_wide and not _is_utf8(data) and not encoding.startswith(("utf", "ascii", "iso8859-1")):
            data = data.decode("gb18030" if encoding.startswith("gb") else encoding, "replace").encode()
    try:
        return decode(data)
    except FormatError as error:
        raise NoContent(f"{name} {error.message}.", "Give a web page, a PDF, a text or a video.") from None


def _is_utf8(data: bytes) -> bool:
    return data.decode("utf-8", "ignore").encode() == data


def _parsed(text: str, name: str) -> Any:
    import lxml.etree
    import lxml.html

    if text.count("<") > 2 * MAX_ELEMENTS:
        raise AmemError(f"{name} has more than {MAX_ELEMENTS:,} elements.", "Capture a part of it.")
    source = visible(_XML_DECLARATION.sub("", text)).encode("utf-8", "replace")
    try:
        return lxml.html.document_fromstring(source, parser=lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.ParserError:
        raise NoContent(f"{name} is empty.", _SAVE_IT) from None


def _joined(base: str, address: str) -> str:
    try:
        return urljoin(base, address.strip())
    except ValueError:
        return base


def _own_address(document: Any, url: str) -> str:
    """The canonical link, unless it names another site, the home page, or the first of several pages."""
    claimed = document.xpath("//link[@rel='canonical']/@href|//meta[@property='og:url']/@content")
    with suppress(ValueError):
        own, found = urlsplit(_joined(url, claimed[0]) if claimed else url), urlsplit(url)
        same_site = not url or own.netloc.removeprefix("www.") == found.netloc.removeprefix("www.")
        same_page = not re.search(r"(?:^|&)(?:p|page|id)=", found.query) and not found.fragment.startswith(("/", "!"))
        if own.scheme in ("http", "https") and own.path.strip("/") and same_site and same_page:
            return own.geturl()
    return url


def _take_title(article: Any, stated: list[str], site: str) -> str:
    """The title without the site's name. A heading that repeats it is taken out of the article."""
    headings = [] if article is None else list(islice(article.iter("h1", "h2"), 2))
    shown = {heading: _line(heading.text_content()).strip(" #¶") for heading in headings}
    parts = {part.casefold() for title in stated for part in (title, *_TITLE_SEPARATOR.split(title))} - {
        site.casefold()
    }
    # Of two headings that the title names, the first is the site's.
    named = [heading for heading in reversed(headings) if shown[heading].casefold() in parts]
    leading = [heading for heading in headings[:1] if heading.tag == "h1" and shown[heading] not in ("", site)]
    if heading_found := named or leading:
        heading_found[0].drop_tree()
        return shown[heading_found[0]]
    title = stated[0] if stated else ""
    pieces = _TITLE_SEPARATOR.split(title)
    return " - ".join(piece for piece in pieces if piece != site) if site in pieces and len(pieces) > 1 else title


def _require_content(name: str, title: str, markdown: str, wants_password: bool, notice: str) -> None:
    blocks = parse_blocks(markdown[:20_000])
    said = "\n".join([title, *(plain_text(block.text) for block in blocks)])
    count = len(words(said)) - len(words(title))
    if count >= _WALL_WORDS or any(block.kind == "code" for block in blocks):
        return
    has_steps = sum(block.kind == "item" and block.ordered for block in blocks) > 2
    said += f"\n{notice}" if count < _FEWEST_WORDS else ""
    causes = [] if has_steps else [cause for cause, wording in _WALLS.items() if wording.search(said)]
    if wants_password and not has_steps and count < _WALL_WORDS // 2:
        causes.insert(0, "asks for a login")
    if causes or count < _FEWEST_WORDS:
        raise NoContent(f"{name} {causes[0] if causes else 'has no text worth a note'}.", _SAVE_IT)
