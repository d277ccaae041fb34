"""A pack's findings.md and sources.tsv. Every text in these records is Markdown, escaped by whoever made it."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import quote, unquote

from vault_schema.fences import fenced

BRIEF, FINDINGS, SOURCES, LOG = FILES = ("brief.md", "findings.md", "sources.tsv", "_aggregation_log.md")
PLACE = r"\((?P<path>.{1,1000}?):L(?P<first>\d{1,9})(?:-L?(?P<last>\d{1,9}))?\)"
# What a brief adds to a claim, or a claim to its sentence.
BRIEF_MARKS = re.compile(r"^\*\*[^*]{1,400}:\*\* | \(code (?:below|in findings\.md)\)$")
NOTE_SEPARATOR = " · "
_CITED = re.compile(rf"[-*+] +(?P<text>.+) (?:—|–|--?) (?P<source>S\d{{1,6}}) {PLACE}(?:; S\d.++)?")
# A brief names a source by its id, and lists the links at its end. Earlier versions linked each citation.
_IN_BRIEF = re.compile(
    r"[-*+] +(?P<text>.+?) — \[?(?P<source>S\d{1,6}):L(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?"
    r"(?:[-,;:SL\d ]*+|[^]]*+\]\((?P<path>[^()\s]++)\).*)"
)
_LISTED = re.compile(r"^\d+\. (S\d{1,6}) \[.*\]\(([^()\s]++)\)\r?$", re.M)
_UNSAFE_IN_LINK = re.compile(r"[^\w/.,+@~-]")
_FIELD = re.compile(r"\**(status|confidence|notes|was in)\**:\** *(.*)", re.I)
_WAS_IN = re.compile(r"(S\d{1,6}) \((.+?)\)(?=; S\d|$)")
_FENCE = re.compile(r"([ \t]*+)(`{3,}+)([\w+#-]*+)")
_LONGEST_LINE = 5000
_UNSAFE_IN_PATH = re.compile(
    r"[<`\x00-\x1f\x7f-\xa0\u200b-\u200f\u2028-\u202e]|(?<=\[)\[|(?<=\])\(|%(?=%)|(?<!\S)#|&(?=#|\w+;)|(?<= ) |:(?=L\d)"
)


@dataclass(frozen=True)
class PackQuote:
    text: str
    exact: bool  # as the source has it, and so in quote marks; otherwise as it reads, without link syntax
    source: str
    path: str
    first_line: int
    last_line: int
    code: str = ""  # the block that the text introduces
    language: str = ""
    line: int = 0  # where it stands in the pack's file

    @property
    def place(self) -> str:
        return f"{self.source} {render_place(self.path, self.first_line, self.last_line)}"


@dataclass(frozen=True)
class PackClaim:
    text: str
    subtopic: str
    status: str = "supported"
    confidence: str = "medium"
    evidence: tuple[PackQuote, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def sources(self) -> list[str]:
        return sorted({item.source for item in self.evidence}, key=lambda source: int(source[1:]))

    @property
    def is_superseded(self) -> bool:
        return any(note.startswith("Superseded by") for note in self.notes)


@dataclass(frozen=True)
class Withdrawn:
    """A claim of an earlier run that its sources no longer bear out. It cites no lines."""

    text: str
    sources: tuple[tuple[str, str], ...] = ()  # id and path


@dataclass(frozen=True)
class Findings:
    topic: str
    claims: list[PackClaim]
    withdrawn: list[Withdrawn]


class SourceRow(NamedTuple):
    id: str
    path: str
    type: str = ""
    captured_at: str = ""
    url_or_origin: str = ""


def escape_path(path: str) -> str:
    return _UNSAFE_IN_PATH.sub(lambda found: f"&#{ord(found[0])};", path)


def unescape_path(path: str) -> str:
    return re.sub(r"&#(\d{1,4});", lambda found: chr(int(found[1])), path)


def link_target(path: str) -> str:
    return _UNSAFE_IN_LINK.sub(lambda found: quote(found[0], safe=""), path)


def render_place(path: str, first_line: int, last_line: int) -> str:
    return f"({escape_path(path)}:L{first_line}" + (f"-{last_line})" if last_line > first_line else ")")


def unwrap_quote(text: str) -> tuple[str, bool]:
    """The text without its quote marks, and whether it had them."""
    quoted = len(text) > 2 and text[0] in '"“' and text[-1] in '"”'
    return (text[1:-1], True) if quoted else (text, False)


def spellings(text: str) -> list[str]:
    """What a cited text may be in its source: as it stands, as code, or with amem's escapes undone."""
    if code := re.fullmatch(r"(`+) ?((?:(?!\1).)+?) ?\1", text):
        return [text, code[2]]
    return list(dict.fromkeys([text, html.unescape(re.sub(r"^\\(?=[#>*+=~$-])", "", text))]))


def read_fenced(line: str, following: Iterator[tuple[int, str]]) -> tuple[str, str] | None:
    """The code and language of the block that `line` opens, if it opens one. Its lines are taken from `following`."""
    if not (fence := _FENCE.fullmatch(line.rstrip())):
        return None
    inner = takewhile(lambda text: text.strip() != fence[2], (text for _, text in following))
    return "\n".join(text.removeprefix(fence[1]) for text in inner), fence[3]


def render_findings(findings: Findings, preface: str) -> str:
    parts = [f"# Findings: {findings.topic}", preface]
    for subtopic in dict.fromkeys(claim.subtopic for claim in findings.claims):
        parts.append(f"# Subtopic: {subtopic}")
        parts += [_render_claim(claim) for claim in findings.claims if claim.subtopic == subtopic]
    if findings.withdrawn:
        parts += ["# Superseded", "Earlier runs found these claims. Their sources no longer say so, or are gone."]
    for claim in findings.withdrawn:
        places = "; ".join(f"{source} ({escape_path(path)})" for source, path in claim.sources)
        parts.append(f"## Superseded: {claim.text}\nWas in: {places}")
    return "\n\n".join(parts) + "\n"


def _render_claim(claim: PackClaim) -> str:
    lines = [f"## Claim: {claim.text}", f"Status: {claim.status}", f"Confidence: {claim.confidence}"]
    lines += [f"Sources: {', '.join(claim.sources)}", "Evidence:"]
    for item in claim.evidence:
        lines.append(f'- "{item.text}" — {item.place}' if item.exact else f"- {item.text} — {item.place}")
        if item.code:
            lines += [f"  {line}".rstrip() for line in fenced(item.code, item.language).split("\n")]
    # Without the blank line, a renderer would take the notes for part of the last quote.
    return "\n".join([*lines, "", f"Notes: {NOTE_SEPARATOR.join(claim.notes)}"] if claim.notes else lines)


def parse_findings(text: str) -> Findings:
    """Lenient, since people edit packs and agents write them. What it does not know it passes over."""
    topic = subtopic = ""
    blocks: list[PackClaim | Withdrawn] = []
    for part in _parts(text):
        last = blocks[-1] if blocks else None
        if isinstance(part, PackQuote):
            if isinstance(last, PackClaim):
                blocks[-1] = replace(last, evidence=(*last.evidence, part))
        elif found := re.match(r"(#{1,4}) +(?:(claim|superseded|findings|subtopic): *)?(.+)", part, re.I):
            label = (found[2] or "").lower()
            if label == "findings":
                topic = found[3]
            elif label in ("claim", "superseded"):
                blocks.append(PackClaim(found[3], subtopic) if label == "claim" else Withdrawn(found[3]))
            else:
                subtopic = found[3]
        elif last and (found := _FIELD.match(part)):
            blocks[-1] = _with_field(last, found[1].lower(), found[2])
    claims = [block for block in blocks if isinstance(block, PackClaim)]
    return Findings(topic, claims, [block for block in blocks if isinstance(block, Withdrawn)])


def _with_field(block: PackClaim | Withdrawn, name: str, value: str) -> PackClaim | Withdrawn:
    if isinstance(block, Withdrawn):
        places = tuple((source, unescape_path(path)) for source, path in _WAS_IN.findall(value))
        return replace(block, sources=places) if name == "was in" else block
    if name == "notes":
        return replace(block, notes=tuple(value.split(NOTE_SEPARATOR)))
    if name == "status":
        return replace(block, status=value.lower())
    return replace(block, confidence=value.lower()) if name == "confidence" else block


def parse_citations(text: str) -> list[PackQuote]:
    """Every line of a pack's file that cites a source."""
    return [part for part in _parts(text) if isinstance(part, PackQuote)]


def _parts(text: str) -> list[str | PackQuote]:
    """Each line, or the evidence that it is. Fenced code joins the evidence above it."""
    parts: list[str | PackQuote] = []
    links = dict(_LISTED.findall(text))
    lines = enumerate(text.split("\n"), 1)
    for number, written in lines:
        line = written.strip()[:_LONGEST_LINE]
        if block := read_fenced(written, lines):
            if parts and isinstance(parts[-1], PackQuote):
                parts[-1] = replace(parts[-1], code=block[0], language=block[1])
        elif found := _IN_BRIEF.fullmatch(line) or (line.endswith(")") and _CITED.fullmatch(line)):
            first, last = int(found["first"]), int(found["last"] or found["first"])
            target = found["path"] or links.get(found["source"]) or found["source"]
            path = (unquote if found.re is _IN_BRIEF else unescape_path)(target)
            parts.append(PackQuote(*unwrap_quote(found["text"]), found["source"], path, first, last, line=number))
        elif line:
            parts.append(line)
    return parts


def render_sources(rows: Iterable[SourceRow]) -> str:
    """The cells must hold no tab or line end."""
    return "".join("\t".join(row) + "\n" for row in (SourceRow._fields, *rows))


def parse_sources(text: str) -> list[SourceRow]:
    """Also as a spreadsheet saves it again: with quoted cells, and without empty ones at the end."""
    rows = []
    for line in text.split("\n"):
        cells = [_plain_cell(cell.strip()) for cell in line.split("\t")[: len(SourceRow._fields)]]
        if len(cells) > 1 and cells[1] and re.fullmatch(r"[Ss]\d{1,6}", cells[0]):
            rows.append(SourceRow(cells[0].upper(), unescape_path(cells[1]), *cells[2:]))
    return rows


def _plain_cell(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        cell = cell[1:-1].replace('""', '"')
    return re.sub(r"^'(?=[=+@\"-])", "", cell)
