"""HTML as a title, metadata and clean Markdown."""

import re
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any
from urllib.parse import urljoin, urlsplit

from amem.capture.material import NoContent, Page
from amem.capture.walls import wants_password, why_no_content
from amem.errors import AmemError
from amem.text.escaping import visible
from amem.text.words import words
from vault_schema.dates import find_date
from vault_schema.text import decode, squeeze

MAX_ELEMENTS = 100_000
_SAVE_IT = "Open it in your browser, save the page, and capture that file."
# Browsers read on after the end of the body, and the parser would not.
_NEEDLESS_TAGS = re.compile(r"^\s*+<\?xml[^>]{0,200}>|</(?:body|html)>", re.I)
_SAVED_FROM = re.compile(r"<!--\s*+(?:saved from url=\(\d+\)|Page saved with SingleFile\s++url: )(https?://\S+)")
_TITLE_SEPARATOR = re.compile(r" (?:[|·•»–—-]|::?) |(?<=[^\x00-\x7f])[_|]|[_|](?=[^\x00-\x7f])")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|t?ember|ober)?"
_NAME_WORD = (
    rf"(?!(?:On|In|Posted|Published|Updated|[A-Z][a-z]+day,? {_MONTH}|{_MONTH}\.? \d+)\b)[A-ZÀ-Þ][\w.'’-]*+(?!:)"
)
_NO_NAME = re.compile(rf"://|\bAUTHORS?\b|{_MONTH} \d|^(?:[A-Za-z]?|{_MONTH})$")
_PORTRAIT = "(//h1)[last()]/following::*[position() < 9][self::img][not(ancestor::figure)]"
_IS_LATER_SECTION = "self::h1[preceding-sibling::p[preceding-sibling::h1]][following-sibling::h1]"
_POSTED_BY = "starts-with(normalize-space(), 'Posted by ')"
_BYLINE = re.compile(
    r"(?:^(?i:by|von|par|por|authors? ?:)|(?i:posted|written|published|\d{4},?) by) "
    rf"({_NAME_WORD}(?: (?:and |& |van |von |de )?{_NAME_WORD}){{0,5}}+)(?! [a-z]+ [a-z])"
)


def decode_page(data: bytes, charset: str = "") -> str:
    """A web page, or other text from the web, given its HTTP charset. Raises FormatError for binary data."""
    from w3lib.encoding import html_to_unicode

    # A page that was saved or converted often keeps its old label, and other encodings are hardly ever valid UTF-8.
    if not data.isascii() and data.decode("utf-8", "ignore").encode() == data:
        charset = "utf-8"
    _, text = html_to_unicode(f"text/html; charset={charset}", data)
    return decode(text.encode("utf-8", "replace"))


def read_page(html: str, url: str = "", *, name: str = "", whole: bool = False) -> Page:
    """Its article, or the `whole` of it. Raises NoContent for an empty page or a wall. `name` is for messages."""
    from amem.capture.article import find_article, read_metadata, restore_content, whole_page
    from amem.capture.losses import find_losses
    from amem.capture.markup import to_markdown

    name = name or url.partition("?")[0] or "The page"
    document = _parsed(html, name)
    url = url or next(iter(_SAVED_FROM.findall(html[:2000])), "")
    address = _own_address(document, url)
    metadata = read_metadata(document)
    has_login = wants_password(document)
    notice = " ".join(element.text_content() for element in document.iter("noscript"))
    base = _joined(url or address, document.xpath("string(//base/@href)"))
    titles = [document.xpath("string(//meta[@property='og:title']/@content)"), document.findtext("head/title")]
    stated, site = list(filter(None, map(_line, titles))), _line(metadata.sitename)
    authors, published = _authors(document, metadata.author or "", site), _published(document, metadata.date or "")
    restore_content(document)
    named = [one for one in document.iter("h1", "h2") if _is_headline(_line(one.text_content()), stated, site)]
    named = [one for one in named if _line(one.text_content()) in stated or not one.xpath(_IS_LATER_SECTION)]
    headlines = [one for one in named if one.tag == "h1"] if named else _clear_headline(document, site)
    article = whole_page(document) if whole else find_article(document, headlines)
    title = _take_title(article, stated, site, headlines)
    markdown = "" if article is None else to_markdown(article, base)
    if cause := why_no_content(title, markdown, has_login, notice):
        raise NoContent(f"{name} {cause}.", _SAVE_IT)
    lost, left_out = find_losses(_parsed(html, name), title, markdown)
    return Page(
        title=title or _line(metadata.title) or address,
        markdown=markdown,
        url=address,
        authors=authors,
        published=published,
        description=_line(metadata.description),
        site=site,
        lost=lost,
        left_out=left_out,
    )


def _line(text: str | None) -> str:
    return squeeze(visible(text or ""))[:1000]


def _without_run_on(names: str, document: Any) -> str:
    """trafilatura runs a name into the date or the biography that follows it in another element."""
    first = names.partition(";")[0].casefold()
    texts = [_line(text) for text in document.xpath("//text()|//meta/@content")] if len(first.split()) > 2 else []
    if any(first in text.casefold().replace(".", "") for text in texts):
        return names
    starts = (re.sub("(?i)^(?:written )?by ", "", text) for text in texts)
    return max((text for text in starts if len(text) > 3 and first.startswith(text.casefold())), key=len, default=names)


def _people(names: list[str]) -> list[str]:
    """After a full name, a single word is a degree, a town or a paper, as in `Ada Example, MD, Leeds`."""
    return [*takewhile(lambda name: " " in name.strip(), names)] if " " in names[0] else names


def _authors(document: Any, extracted: str, site: str) -> tuple[str, ...]:
    """trafilatura passes over a name of one word, a paper's list of authors, and a byline without a telling class."""
    stated = "//meta[translate(@name, 'ACDRT', 'acdrt') = '{}']/@*[name() = 'content' or name() = 'value']"
    near_title = "(//h1)[position() < 3]/following::*[position() < 25][string-length() < 200]|(//p[{}])[1]"
    marked = "(//a[@rel='author']|//*[@itemprop='author']//*[@itemprop='name']|//*[contains(@class, 'p-author')])[1]"
    lines = (_line(" ".join(element.itertext())) for element in document.xpath(near_title.format(_POSTED_BY)))
    beside_portrait = document.xpath(f"{_PORTRAIT}/following::text()[normalize-space()][1]")
    is_site = extracted.casefold() == site.casefold()
    for names in (
        document.xpath(stated.format("citation_author")),
        document.xpath(stated.format("dc.creator")),
        [] if is_site else _people(_without_run_on(extracted, document).split(";")),
        document.xpath(stated.format("author")),
        [element.text_content() for element in document.xpath(marked)],
        next(
            (re.split(r" and | & |(?<=[a-z]{3})\.", found[1]) for line in lines if (found := _BYLINE.search(line))), []
        ),
        [name for name in map(_line, beside_portrait) if re.fullmatch(f"{_NAME_WORD} {_NAME_WORD}", name)],
        [site] if is_site else [],
    ):
        spellings: dict[str, str] = {}
        for name in (name.removeprefix("By ") for name in map(_line, names) if not _NO_NAME.search(name)):
            spellings.setdefault(name.casefold(), name)
        if spellings:
            return tuple(spellings.values())
    return ()


def _published(document: Any, extracted: str) -> str:
    """trafilatura may take the day of an update, or read 10/04 the wrong way round."""
    stated = document.xpath("//meta[(@property|@name) = 'article:published_time']/@*")
    swapped = f"{extracted[:4]}-{extracted[8:]}-{extracted[5:7]}"
    times = [time[:10] for time in document.xpath("//time/@datetime")]
    # It reads a version such as 3.2.25 as a day too.
    if (day := find_date(extracted)) and extracted not in times:
        extracted = "" if f" {day.day}.{day.month}.{day:%y} " in f"{document.findtext('head/title')} " else extracted
    texts = (*stated, swapped if swapped in times and extracted not in times else extracted)
    return min((day.isoformat() for day in map(find_date, texts) if day), default="")


def _parsed(text: str, name: str) -> Any:
    import lxml.etree
    import lxml.html

    if text.count("<") > 2 * MAX_ELEMENTS:
        raise AmemError(f"{name} has more than {MAX_ELEMENTS:,} elements.", "Capture a part of it.")
    source = visible(_NEEDLESS_TAGS.sub("", text)).encode("utf-8", "replace")
    try:
        document = lxml.html.document_fromstring(source, parser=lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.ParserError:
        raise NoContent(f"{name} is empty.", _SAVE_IT) from None
    # A page may leave out its `body` tag, and the parser then keeps HTML5's elements in the head.
    if strays := document.xpath("head/*[self::article or self::main or self::section or self::header]"):
        body = next(document.iter("body"), None)
        (lxml.etree.SubElement(document, "body") if body is None else body)[:0] = strays
    return document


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


def _is_headline(heading: str, stated: list[str], site: str) -> bool:
    """The title for search engines is often worded anew, but shares words with the headline."""
    # A short last piece of a title is the site's name.
    pieces = (_TITLE_SEPARATOR.split(title) for title in stated)
    named = " ".join(f"{parts[0]} {max(parts, key=len)}" for parts in pieces)
    own, known = set(words(heading.casefold())), set(words(named.casefold()))
    shared = own & known
    is_telling = bool(own) and (shared in (own, known) or len("".join(shared)) > len("the"))
    return is_telling and heading.casefold() != site.casefold() and 3 * len(shared) >= min(len(own), len(known))


def _clear_headline(document: Any, site: str) -> list[Any]:
    """The first `h1` of the main part, if every other one stands in a section under it."""
    headings = document.xpath("(//main|//article|//*[@role='main'])//h1[normalize-space()][not(.//a|ancestor::a)]")
    depths = [len(heading.xpath("ancestor::section")) for heading in headings]
    is_clear = all(depth > depths[0] for depth in depths[1:])
    return [one for one in headings[:1] if is_clear and _line(one.text_content()).casefold() != site.casefold()]


def _take_title(article: Any, stated: list[str], site: str, headlines: list[Any]) -> str:
    """The title without the site's name. A heading that repeats it is taken out of the article."""
    headings = [] if article is None else list(islice(article.iter("h1", "h2"), 2))
    shown = {heading: _line(heading.text_content()).strip(" #¶") for heading in (*headings, *headlines)}
    parts = {part.casefold() for title in stated for part in (title, *_TITLE_SEPARATOR.split(title))}
    # If the title names both headings, take the second: the first is the site's name.
    named = [one for one in (*headings[::-1], *headlines[::-1]) if shown[one].casefold() in parts - {site.casefold()}]
    named = named if named[1:] else [one for one in named if _is_headline(shown[one], stated, site)]
    leading = [heading for heading in headings if heading in headlines]
    if found := named or leading:
        if found[0] in headings:
            found[0].drop_tree()
        return shown[found[0]]
    title = stated[0] if stated else ""
    pieces = _TITLE_SEPARATOR.split(title)
    return " - ".join(piece for piece in pieces if piece != site) if site in pieces and len(pieces) > 1 else title
