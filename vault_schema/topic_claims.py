"""The Findings section of a topic document: statements, each above the quotes that bear it out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from vault_schema.fences import fenced, ticks_around
from vault_schema.topic_citations import MAX_LINE_CHARS

_ATTRIBUTION = re.compile(
    r"— \[(?P<title>.{1,700}?)\]\((?P<url>\S+)\) (?P<ticks>`{1,3}) ?(?P<path>.{1,1000}?):L(?P<first>\d{1,9})"
    r"(?:-(?P<last>\d{1,9}))? ?(?P=ticks)(?: \((?P<warning>[a-z; ]++)\))?"
)
_FENCE = re.compile(r"^(`{3,}+)([\w+#-]*+)\n(.*)\n\1\Z", re.M | re.S)


@dataclass(frozen=True)
class TopicQuote:
    text: str  # one line; empty if only code is quoted
    title: str  # of the source, as Markdown
    url: str
    path: str  # of the stored text, from the set's folder; or of a note, from the vault
    first_line: int
    last_line: int
    code: str = ""  # the block that follows the text in the source
    language: str = ""
    warning: str = ""  # `retracted` or `withdrawn`

    @property
    def lines(self) -> str:
        return f"L{self.first_line}" + (f"-{self.last_line}" if self.last_line > self.first_line else "")


@dataclass(frozen=True)
class TopicClaim:
    quotes: tuple[TopicQuote, ...]
    statement: str = ""  # Markdown, in the writer's words; empty for an extract
    heading: str = ""  # Markdown
    columns: str = ""  # if the statement is a row of a table, its header; both have `|` between their cells


def render_passages(passages: Iterable[TopicClaim]) -> str:
    parts, heading = [], ""
    for passage in passages:
        if passage.heading and passage.heading != heading:
            parts.append(f"### {passage.heading}")
        heading = passage.heading
        parts += [passage.statement, *map(_render_quote, passage.quotes)]
    return "\n\n".join(filter(None, parts))


def as_code_span(place: str) -> str:
    ticks = ticks_around(place)
    return f"{ticks} {place} {ticks}" if "`" in place or place.startswith(("=", "$=")) else f"`{place}`"


def _render_quote(quote: TopicQuote) -> str:
    place = as_code_span(f"{quote.path}:{quote.lines}")
    attribution = f"— [{quote.title}]({quote.url}) {place}" + (f" ({quote.warning})" if quote.warning else "")
    parts = (quote.text, quote.code and fenced(quote.code, quote.language), attribution)
    return "\n".join(f"> {line}".rstrip() for line in "\n\n".join(filter(None, parts)).split("\n"))


def parse_passages(section: str) -> list[TopicClaim]:
    """Text that no quote follows, such as a remark of the user's, comes back as a passage without quotes."""
    passages: list[TopicClaim] = []
    heading = ""
    for chunk in re.split(r"\n[ \t]*+\n\s*+|\n(?=### )", re.sub(r"(?m)^(### .*)\n", r"\1\n\n", section.strip())):
        if chunk.startswith("### "):
            heading = chunk[4:].strip()
        elif quote := _parse_quote(chunk):
            if passages and passages[-1].statement and passages[-1].heading == heading:
                passages[-1] = replace(passages[-1], quotes=(*passages[-1].quotes, quote))
            else:
                passages.append(TopicClaim((quote,), heading=heading))
        elif chunk:
            passages.append(TopicClaim((), chunk, heading))
    return passages


def _parse_quote(chunk: str) -> TopicQuote | None:
    if not all(line.startswith(">") for line in chunk.split("\n")):
        return None
    body, _, last = re.sub(r"(?m)^> ?", "", chunk).rpartition("\n")
    found = _ATTRIBUTION.fullmatch(last.strip()) if len(last) <= MAX_LINE_CHARS else None
    if not found or not (body := body.strip()):
        return None
    opening = re.search(r"^```", body, re.M)
    code = _FENCE.match(body, opening.start()) if opening else None
    return TopicQuote(
        text=" ".join(body[: code.start() if code else None].split()),
        title=found["title"],
        url=found["url"],
        path=found["path"],
        first_line=int(found["first"]),
        last_line=int(found["last"] or found["first"]),
        code=code[3] if code else "",
        language=code[2] if code else "",
        warning=found["warning"] or "",
    )
