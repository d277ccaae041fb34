"""A PDF's text as Markdown, page by page."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from amem.capture.material import SCAN_WARNING, Loss, LossKind, NoContent, Omission, Page, loss_nouns
from amem.capture.pdf_check import differences
from amem.capture.pdf_cover import printed_date, title_and_authors
from amem.capture.pdf_layout import (
    BULLET,
    captions,
    has_columns,
    is_order_in_doubt,
    is_wrapped,
    laid_out,
    listings,
    needs_layout,
    right_margins,
    statements,
    with_inline_code,
)
from amem.capture.pdf_letters import UNREAD
from amem.capture.pdf_lines import PdfLine
from amem.capture.pdf_sheets import Sheet, read_sheets
from amem.capture.pdf_tables import find_tables, has_guessed_rows, has_loose_cells, has_loose_header, is_sound, is_terse
from amem.home.worker import WorkerFailed, worker
from amem.settings.config import CaptureSettings
from amem.text.escaping import code_block, escaped, visible
from vault_schema.text import squeeze

_TITLE_CHARS = 120
_HEADING_SIZE = 1.15
_PAGE_LABEL = re.compile(r"(?:page |- )?\d{1,4}(?: -| ?(?:/|of) ?\d{1,4})?|\S+://\S+ \d+/\d+", re.I)
_SUBSECTION = re.compile(r"\d+(?:\.\d+)+\.? [A-Z]")
_WORD = re.compile(r"\w+(?:-\w+)*")
_HALVES = re.compile(r"\b(\w++)-\n(\w+)")
_BROKEN_ADDRESS = re.compile(
    r"\W?(?:https?:|www\.)\S*(?<=[/._=?:]) (?!https?:)[a-z\d/~](?:\S*?[/=._-]\w|(?<=\. [a-z]))\S*"
)
_BROKEN_PATH_OR_OPTION = re.compile(r"\S*[\w=.]/ (?!https?:)[\w-]+(?:[/_]|\.\w(?!\.\w))|\W?-- [a-z][\w-]*=")
_OPTION_OR_PAIR = re.compile(r"(?<![\w-])--\w[\w-]*|\b\w+/\w+")
# In camel case, unlike `Content-Type`.
_BROKEN_NAME = re.compile(r"(?![A-Z][a-z]+ )[^-]*[a-z:_.] [A-Z]")
_MARGIN_PAGES = 3
_QUOTED_CHARS = 60
_MOST_UNREAD = 0.1  # of a document, or of a full page if it is shorter
_PAGE_CHARS = 2000
_HEADS_QUOTED = 8
_QUOTES = 3  # on a page
_LEADER = re.compile(r" ?(?:[.·] ?){5,}+(?= *+[\dixv][\dixv, -]*+$)")


def read_pdf(data: bytes, name: str, settings: CaptureSettings | None = None, *, warns: bool = False) -> Page:
    """Each page is a `## Page N` section, numbered as a viewer does. With `warns`, it opens with what it lacks."""
    stated, sheets = _read(data, name, settings or CaptureSettings())
    pages = [sheet.lines for sheet in sheets]
    lines = [line for page in pages for line in page]
    if not lines:
        raise NoContent(f"{name} has no text; it may be a scan.", "Run it through OCR, such as ocrmypdf, first.")
    letters = "".join(line.text for line in lines)
    if letters.count(UNREAD) > _MOST_UNREAD * max(len(letters), _PAGE_CHARS):
        raise NoContent(f"{name} has fonts that do not name their letters.", "Run `ocrmypdf --force-ocr` on it first.")
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += 0 if line.is_code else len(line.text)
    # A document set wholly in a typewriter font is not all code.
    links = {link for sheet in sheets for link in sheet.links}
    writer = _Writer(lines, links, _HEADING_SIZE * sizes.most_common(1)[0][0], mark_code=sizes.total() > 0)
    sections, lost, omitted = [], [], []
    for number, (sheet, page) in enumerate(zip(sheets, _without_margins(pages, writer.heading_size), strict=True), 1):
        text, kinds = writer.page(with_inline_code(page, writer.margins), sheet)
        kinds += ["order"] if is_order_in_doubt(page) else []
        kept = set(page)
        omitted += (heads := [squeeze(line.text) for line in sheet.lines if line not in kept])
        found = _losses(sheet, "\n".join([text, *map(escaped, heads)]), kinds)
        if blocks := list(filter(None, [_warning(found) if warns else "", text])):
            sections.append("\n\n".join([f"## Page {number}", *blocks]))
        lost += [Loss(kind, f"page {number}") for kind in dict.fromkeys(loss.kind for loss in found)]
    title, authors = title_and_authors(stated, list(filter(None, pages)))
    return Page(
        title=title,
        markdown="\n\n".join(sections),
        authors=authors,
        published=printed_date(stated, next(filter(None, pages))),
        description=stated.get("Subject", ""),
        lost=tuple(lost),
        left_out=(_running_heads(omitted),) if omitted else (),
        guessed=tuple(sorted(dict.fromkeys(writer.guessed), key=lambda word: "-" not in word)),
    )


def _running_heads(lines: list[str]) -> Omission:
    """Of those that differ only in a number, the first is quoted."""
    examples: dict[str, str] = {}
    for line in lines:
        examples.setdefault(re.sub(r"\d+", "", line), line)
    return Omission("margins", sum(len(line.split()) for line in lines), 0, tuple(examples.values())[:_HEADS_QUOTED])


def _losses(sheet: Sheet, text: str, doubts: list[LossKind]) -> list[Loss]:
    """`what` is empty, or the words of the original that the note does not hold as they were drawn."""
    if "scan" in sheet.lost:
        # The letters are a program's guess, so a comparison with them would prove nothing.
        return [Loss("scan", "")]
    kinds = sheet.lost + doubts
    found = [Loss(kind, "") for kind in kinds]
    for loss in differences(sheet.drawn, text):
        if loss.kind == "formula":
            found.append(Loss("formula", ""))
        # Scraps are a figure's labels or a formula's parts, if the page has one.
        elif loss.kind != "image" or {"image", "formula"}.isdisjoint(kinds):
            found.append(Loss("order" if loss.kind == "order" else "passage", loss.what))
    return found


def _warning(found: list[Loss]) -> str:
    """Whoever reads the note later has not seen the notices."""
    if any(loss.kind == "scan" for loss in found):
        return f"> [!warning] {SCAN_WARNING}"
    nouns = ", ".join(loss_nouns(found))
    legible = [loss.what for loss in found if loss.what and UNREAD not in loss.what]
    quotes = [f"“{escaped(words[:_QUOTED_CHARS])}”" for words in legible[:_QUOTES]]
    places = f"\n> See the original at {', '.join(quotes)}." if quotes else ""
    return nouns and f"> [!warning] Not kept whole on this page: {nouns}{places}"


def _read(data: bytes, name: str, settings: CaptureSettings) -> tuple[dict[str, str], list[Sheet]]:
    """PDFium is native code that allows one thread, so a damaged file must not meet it in this process."""
    try:
        with worker(read_sheets, data, name, settings) as items:
            stated, *sheets = items
    except WorkerFailed as error:
        cause = error.cause if name in error.cause else f"{name} cannot be read as a PDF. {error.cause}"
        raise NoContent(cause, error.advice or "Download or export it again.") from None
    return {key: squeeze(visible(value)) for key, value in stated.items()}, sheets


def _without_margins(pages: list[list[PdfLine]], heading_size: float) -> list[list[PdfLine]]:
    """Without page numbers and running heads: a top or bottom line that differs between pages only in their number."""
    edges = []
    for number, lines in enumerate(pages, 1):
        heights = [line.baseline for line in lines]
        ends = (min(heights), max(heights)) if len(lines) > 1 else ()
        outer = (line for line in lines if line.baseline in ends and line.size < heading_size and not line.is_code)
        edges.append({line: _shapes(line, number) for line in outer})
    counts = Counter(shape for edge in edges for shape in set().union(*edge.values()))
    most = max(2, len(pages) // 2 + 1)
    # Each chapter has its own running head, which the rising number gives away.
    margins = {shape for shape, count in counts.items() if count >= (min(most, _MARGIN_PAGES) if shape[2] else most)}
    return [
        [line for line in lines if margins.isdisjoint(edge.get(line, ()))]
        for lines, edge in zip(pages, edges, strict=True)
    ]


def _shapes(line: PdfLine, page: int) -> set[tuple[str, int, str]]:
    """What a running head keeps from page to page: its words, its height, and its number less the page's."""
    text, height = squeeze(line.text), round(line.baseline / 4)
    if _PAGE_LABEL.fullmatch(text):
        return {("", height, "label")}
    shapes = {(text, height, "")} if len(text.split()) > 2 else set()
    for number in re.finditer(r"^[0-9]{1,4}\b|\b[0-9]{1,4}$", text):
        if len(line.cells) > 1 or int(number[0]) == page:
            shapes.add((text[: number.start()] + text[number.end() :], height, str(int(number[0]) - page)))
    return shapes


def _cut(lines: list[PdfLine], starts: list[int]) -> list[list[PdfLine]]:
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)])]


class _Writer:
    def __init__(self, lines: list[PdfLine], links: set[str], heading_size: float, *, mark_code: bool) -> None:
        self.heading_size, self._mark_code, self.margins = heading_size, mark_code, right_margins(lines)
        self._words: Counter[str] = Counter()
        for before, line in pairwise(["", *(line.text.lower() for line in lines)]):
            # The halves of a broken word are no evidence of how it is spelled.
            self._words.update(_WORD.findall(line)[before.endswith("-") : -1 if line.endswith("-") else None])
        texts = [line.text.lower() for line in lines]
        halves = [found for pair in pairwise(texts) if (found := _HALVES.search("\n".join(pair)))]
        plain, hyphenated = (sum(sign.join(one.groups()) in self._words for one in halves) for sign in ("", "-"))
        # Word processors and browsers break a word only at a hyphen of its own.
        self._breaks_words, self._links = plain > 0 or hyphenated < 2, " ".join(links)
        self._parts = {part for word in self._words for part in word.split("-")}
        self._stems = {part[:end] for part in self._parts for end in range(5, 16)}
        self._whole_names = {name for line in lines for name in re.findall(r"\b\w+_\b(?!$)", line.text)}
        self._unbroken = {found for line in lines for found in _OPTION_OR_PAIR.findall(line.text)}
        self.guessed: list[str] = []
        self._ending_in_code = {line.text for line in lines if line.ends_in_code}

    def page(self, lines: list[PdfLine], sheet: Sheet) -> tuple[str, list[LossKind]]:
        """The Markdown, and what it may not hold whole."""
        if sum(_LEADER.search(line.text) is not None for line in lines) > 2:
            # A table of contents, or an index.
            return "  \n".join(escaped(_LEADER.sub(" … ", squeeze(line.text))) for line in lines), []
        blocks: list[str] = []
        doubts: list[LossKind] = ["table"] if has_loose_cells(lines) else []
        for run, rows in find_tables(lines):
            if rows and is_sound(run, rows):
                cells = [[escaped(self._joined(cell)).replace("|", "\\|") for cell in row] for row in rows]
                cells.insert(1, ["---"] * len(rows[0]))
                blocks.append("\n".join(f"| {' | '.join(row)} |" for row in cells))
                doubts += ["table"] if has_loose_header(lines, run[0]) or has_guessed_rows(rows) else []
            else:
                is_grid = rows and (len(rows[0]) > 2 or is_terse(rows))
                blocks += [code_block(laid_out(run))] if is_grid else self._blocks(run, doubts)
                doubts += ["table"] if has_columns(run) or (rows and is_terse(rows)) else []
        set_apart = "".join("".join(block.split()) for block in blocks if block.startswith(("```", "|")))
        if sum("".join(line.text.split()) not in set_apart for line in statements(lines)) > 3:
            doubts.append("code")
        if any(caption["table"] for caption in captions(lines)):
            is_missed = "layout" in doubts or not any(block.startswith("|") for block in blocks)
            doubts += ["table"] if is_missed else []
        # A diagram's labels stand as cells do, and its page is named already.
        elif "image" in sheet.lost:
            doubts = [doubt for doubt in doubts if doubt not in ("table", "layout")]
        return "\n\n".join(blocks), doubts

    def _blocks(self, lines: list[PdfLine], doubts: list[LossKind]) -> Iterator[str]:
        """Adds to `doubts`."""

        def style(line: PdfLine) -> tuple[bool, float]:
            is_code = (line.is_code and self._mark_code) or line in listed
            return is_code, line.size if line.size >= self.heading_size and not is_code else 0

        wrapped = {line for at, line in enumerate(lines) if at and is_wrapped(lines, at, self.margins)}
        listed = set(listings(lines, wrapped, self.heading_size))
        for (is_code, is_large), group in groupby(lines, style):
            run = list(group)
            heading = self._joined([line.text for line in run]) if is_large else ""
            if is_code:
                yield code_block(laid_out(run))
            # Bold rather than a heading, so that a search result shows `Page N` as its heading.
            elif is_large and len(heading) <= _TITLE_CHARS and not heading.endswith((".", ",", ":", "。")):
                starts = [at for at, line in enumerate(run) if not at or _SUBSECTION.match(line.text)]
                yield from (f"**{escaped(text)}**" for text in self._texts(_cut(run, starts)))
            else:
                paragraphs = _cut(run, [at for at, line in enumerate(run) if not at or line not in wrapped])
                yield from (escaped(BULLET.sub("- ", text)) for text in self._texts(paragraphs))
                doubts += ["layout"] if needs_layout(paragraphs) else []

    def _texts(self, paragraphs: list[list[PdfLine]]) -> list[str]:
        return [self._joined([line.text for line in paragraph]) for paragraph in paragraphs]

    def _joined(self, lines: list[str]) -> str:
        parts = lines[:1]
        for before, line in pairwise(lines):
            last = before.rpartition(" ")[2]
            if (linked := self._as_linked(last, line.partition(" ")[0])) is not None:
                parts[-1] = parts[-1].removesuffix(last) + linked
            elif re.search(r"[^\s-]-$", last) and not line.startswith(("and ", "or ", "und ", "oder ")):
                if self._is_one_word(last[:-1], line, is_code=before in self._ending_in_code):
                    parts[-1] = parts[-1][:-1]
            elif not self._is_one_name(last, line.partition(" ")[0]):
                parts.append(" ")
            parts.append(line)
        return squeeze("".join(parts))

    def _as_linked(self, before: str, after: str) -> str | None:
        """`before` as it runs into `after`, if the document links to the address that they spell."""
        rest = after.rstrip(".,;:)]>”’\"'")
        heads = (before, before.removesuffix("-")) if rest and re.search(r"[/:.]", before) else ()
        return next((head for head in heads if head.lstrip("([<“‘\"'") + rest in self._links), None)

    def _is_one_name(self, before: str, after: str) -> bool:
        """An address, path, option or name may be broken after a sign. Its shape or its other uses give it away."""
        if _BROKEN_ADDRESS.fullmatch(f"{before} {after}") or _BROKEN_PATH_OR_OPTION.match(f"{before} {after}"):
            return True
        across = (one[0] for one in _OPTION_OR_PAIR.finditer(before + after) if one.start() < len(before) < one.end())
        if before.endswith(("--", "/")) and not self._unbroken.isdisjoint(across):
            return True
        # A name that ends in an underscore, as `size_` may, is also found amid lines.
        name = re.search(r"\b[^\W_]\w*_$", before)
        return name is not None and after[:1].isalnum() and name[0] not in self._whole_names

    def _is_one_word(self, before: str, after: str, *, is_code: bool) -> bool:
        """The rest of the document tells whether a hyphen at a line's end is the typesetter's."""
        first, second = before.lstrip("([“‘„«»\"'"), next(iter(_WORD.findall(after)), "")
        if not first:  # the dash of an option
            return False
        last_part = first.rpartition("/")[2] or first
        plain, hyphenated = (self._words[f"{last_part}{sign}{second}".lower()] for sign in ("", "-"))
        if plain or hyphenated:
            return plain > hyphenated
        if first.endswith("/") or (is_code and _BROKEN_NAME.fullmatch(f"{first} {after[:1]}")):
            return True
        # Typesetters break no flag, path, number or word that has a hyphen already.
        is_one_case = after[:1].islower() or (first + second).isupper()
        is_breakable = is_one_case and (first + second).isalpha() and min(len(first), len(second)) > 1
        is_compound = len(first) > 2 and {first.lower(), second.lower()} <= self._parts
        is_breakable &= self._breaks_words
        is_one = is_breakable and (not is_compound or (first + second)[: len(first) + 3].lower() in self._stems)
        if self._breaks_words and is_one_case and (first[-1] + second).isalpha():
            # The doubtful ones come first: a word of the text may be a compound's first half.
            at = 0 if len(first) > 3 and first.lower() in self._parts else len(self.guessed)
            self.guessed.insert(at, first + "-" * (not is_one) + second)
        return is_one
