"""A PDF's title and authors, from its metadata or its first page."""

import re
from itertools import pairwise, takewhile

from amem.capture.pdf_lines import PdfLine
from amem.text.words import words
from vault_schema.dates import find_date
from vault_schema.text import squeeze

_NO_TITLE = re.compile(
    r"[\W\d]*|(?:doi|arxiv):.*|untitled|unknown|about:blank|microsoft word - .*|.*\.(?:docx?|pdf|tex|dvi|indd|html?)",
    re.I,
)
_TITLE_CHARS = 240
_FRONT_PAGES = 3
_COVER_LINES = 8
_NOTE_MARK = re.compile(r"(?: ?[*∗†]|(?<=[a-z]{3})\^1)$")
_NAME = re.compile(r"(?:[A-ZÀ-Þ][\w.'’-]* (?:v[ao]n |de[rn]? )*){1,3}[A-ZÀ-Þ][\w'’-]+")
_BETWEEN_NAMES = re.compile(r"(?i)\^(?:\(.*?\)|\w+)|[<(]?\S+@\S+|[,;&*∗†‡]|\band\b|^by\b")
# Not at the comma of `Example, Ada`.
_BETWEEN_STATED_NAMES = r";|,? and |,(?= *[^\s,.]+ [^\s,.]+ *(?:,|$))|,(?: and)?$"
_NO_PERSON = re.compile(
    r"[A-Z]{4,} [A-Z][a-z]|(?i:univ|institut|\blab|\binc\b|corp"
    r"|project|team|group|found|manual|guide|edition|report|refer)"
)


def title_and_authors(stated: dict[str, str], pages: list[list[PdfLine]]) -> tuple[str, tuple[str, ...]]:
    """Metadata is often left over from a template, so it yields to a cover that says otherwise."""
    front = words(" ".join(line.text for page in pages[:_FRONT_PAGES] for line in page))
    phrases = {*pairwise(front), *front}

    def is_shown(text: str) -> bool:
        own = list(pairwise(words(text))) or words(text)
        return 2 * sum(phrase in phrases for phrase in own) >= len(own) > 0

    largest = _largest_text(pages[0])
    shown = largest or pages[0][: 1 + pages[0][0].text.endswith(":")]
    title, author = stated.get("Title", ""), stated.get("Author", "")
    names = _names_in(pages[0][pages[0].index(shown[-1]) + 1 :][:_COVER_LINES], pages)
    is_foreign = bool(largest) and not is_shown(title) and not _NO_TITLE.fullmatch(title)
    is_partial = any(author.title() in (name.title(), *name.title().split()) for name in names)
    if (is_shown(author) and not is_partial) or not (names or is_foreign):
        names = list(filter(None, map(str.strip, re.split(_BETWEEN_STATED_NAMES, author))))
    if is_foreign or _NO_TITLE.fullmatch(title):
        title = _NOTE_MARK.sub("", squeeze(" ".join(line.text for line in shown)))
    return title, tuple(names)


def printed_date(stated: dict[str, str], cover: list[PdfLine]) -> str:
    """The file's date is only the day of an export, unless the cover prints that day too."""
    created = find_date(stated.get("CreationDate", ""))
    return created.isoformat() if created and any(find_date(line.text) == created for line in cover) else ""


def _largest_text(lines: list[PdfLine]) -> list[PdfLine]:
    """Empty unless it is set apart as a title is."""
    worded = [line for line in lines if line.is_upright and any(map(str.isalnum, line.text))] or lines
    first = max(worded, key=lambda line: line.size)
    # A badge or a stamp beside the title does not end it.
    under = (line for line in worded[worded.index(first) :] if line.left < first.right or line.size == first.size)
    largest = list(takewhile(lambda line: line.size == first.size, under))
    return largest if len(largest) < len(worded) and sum(len(line.text) for line in largest) <= _TITLE_CHARS else []


def _names_in(lines: list[PdfLine], pages: list[list[PdfLine]]) -> list[str]:
    """From the first lines that hold only names. A word that the text also writes small is no surname."""
    written = {word for page in pages for line in page if "@" not in line.text for word in line.text.split()}
    authors: list[str] = []
    for line in lines:
        names = [name for cell in line.cells for name in map(squeeze, _BETWEEN_NAMES.split(cell.text)) if name]
        are_names = all(_NAME.fullmatch(name) and not _NO_PERSON.search(name) for name in names)
        if are_names and not any(name.lower().split()[-1] in written for name in names[:1]):
            authors += names
        elif authors:
            break
    return authors
