"""The citations of a pour, read back from its Markdown."""

import re
from dataclasses import dataclass, replace

from vault_schema.pack import PLACE, read_fenced, unwrap_quote
from vault_schema.properties import split_document

HEADING = "# Pour: "
EVIDENCE_HEADING = "## Evidence"
# With no passage above them; with some; and as earlier versions wrote the first.
NAMED = ("These notes speak of it:", "See also:", "These notes have no sentence that stands alone:")
OMISSION = " … "
_CITATION = re.compile(
    r"`[^`\n]{1,500}+`|\[Entry (?P<id>[0-9a-f][0-9a-f-]{7,35})(?:, structurally related)?\]"
    r'(?:\([^()\s]*+(?: "[^"\n]*+")?\))?'
)
_LEAD = re.compile(r"[\s).,;]*+(?:[-*+] |\d{1,2}\. )?(?:\*\*.{1,2000}?\*\* ?)?")
_EVIDENCE = re.compile(rf"[-*+] (?P<text>.+) — \[Entry (?P<id>[0-9a-f-]{{8,36}})\] {PLACE}")
_LONGEST_LINE = 20_000


@dataclass(frozen=True)
class PourCitation:
    entry: str
    text: str  # Markdown; empty where the entry is only named
    line: int
    path: str = ""  # a saved pour lists the place of each quote
    first_line: int = 0
    last_line: int = 0
    code: str = ""  # the block that follows it


@dataclass(frozen=True)
class PourFile:
    extractive: bool  # every cited text is the note's own
    inline: list[PourCitation]
    evidence: list[PourCitation]


def is_pour(text: str) -> bool:
    return split_document(text).body.lstrip().startswith(HEADING) or any(
        found["id"] for found in _CITATION.finditer(text)
    )


def parse_pour(text: str) -> PourFile:
    inline: list[PourCitation] = []
    evidence = []
    in_evidence = False
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        if block := read_fenced(line, lines):
            if inline and inline[-1].line >= number - 2:
                inline[-1] = replace(inline[-1], code=block[0])
        elif line.startswith("## "):
            in_evidence = line.strip() == EVIDENCE_HEADING
        elif in_evidence and len(line) < _LONGEST_LINE and (found := _EVIDENCE.fullmatch(line.strip())):
            place = int(found["first"]), int(found["last"] or found["first"])
            evidence.append(PourCitation(found["id"], unwrap_quote(found["text"])[0], number, found["path"], *place))
        else:
            inline += _inline(line, number)
    return PourFile(re.search(r"^Writer: extractive\b", text, re.M) is not None, inline, evidence)


def _inline(line: str, number: int) -> list[PourCitation]:
    """What each citation follows, without a bold label. Citations side by side share their text."""
    cited, start, text = [], 0, ""
    for found in _CITATION.finditer(line):
        if not found["id"]:
            continue
        before = line[start : found.start()]
        if before.strip():
            lead = _LEAD.match(before)
            only_named = before.endswith("(linked to ") or line.startswith(NAMED)
            text = "" if only_named else before[lead.end() if lead else 0 :].strip()
        cited.append(PourCitation(found["id"], text, number))
        start = found.end()
    return cited
