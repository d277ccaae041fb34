"""The used sources for a reference manager: as BibTeX, or as CSL JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from amem.errors import AmemError
from amem.home.files import bytes_if_present, write_atomic
from amem.text.escaping import visible
from amem.text.words import words
from vault_schema.research_index import SourceRecord
from vault_schema.text import squeeze

_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"} | {mark: f"\\{mark}" for mark in "&%$#_"}


def check_bibliography_name(file: Path) -> None:
    if file.suffix.lower() not in (".bib", ".json"):
        raise AmemError(f"{file} names no format.", "End it in .bib for BibTeX, or in .json for CSL JSON.")


def write_bibliography(file: Path, records: Sequence[SourceRecord], *, overwrite: bool) -> None:
    items = list(_items(records))
    if file.suffix.lower() == ".json":
        text = json.dumps(items, ensure_ascii=False, indent=2) + "\n"
    else:
        text = "\n".join(map(_bibtex, items))
    if not overwrite and bytes_if_present(file) not in (None, text.encode()):
        raise AmemError(f"{file} exists, and says something else.", "Name another file, or add --overwrite.")
    write_atomic(file, text)


def _items(records: Sequence[SourceRecord]) -> Iterator[dict[str, Any]]:
    taken = Counter[str]()
    for record in records:
        date = _DATE.search(record.text("published_date"))
        authors = [_name(squeeze(visible(author))) for author in record.texts("authors")]
        first = (authors[0].get("family") or authors[0]["literal"]) if authors else record.title
        key = record.text("citekey") or "".join(words(first)[:2]) + (date[1] if date else "")
        key = re.sub(r"[^\w:./-]", "", key) or "source"
        taken[key] += 1
        item = {
            "id": key if taken[key] == 1 else f"{key}-{taken[key]}",
            "type": "article" if record.text("doi") else "webpage" if record.urls else "document",
            "title": visible(record.title),
            "author": authors,
            "issued": date and {"date-parts": [[int(part) for part in date.groups() if part]]},
            "container-title": visible(record.text("publication")),
            "URL": visible(next(iter(record.urls), "")),
            "DOI": visible(record.text("doi")),
        }
        yield {field: value for field, value in item.items() if value}


def _name(author: str) -> dict[str, str]:
    """Two words, or `Family, Given`, are a person. Any other name stays whole."""
    family, comma, given = author.partition(", ")
    if not comma and len(author.split()) == 2:
        given, family = author.split()
    return {"family": family, "given": given} if given else {"literal": author}


def _bibtex(item: dict[str, Any]) -> str:
    def tex(text: str) -> str:
        return squeeze(text).translate(str.maketrans(_TEX))

    names = (
        f"{{{tex(one['literal'])}}}" if "literal" in one else tex(f"{one['family']}, {one['given']}")
        for one in item.get("author", ())
    )
    fields = {
        "title": f"{{{tex(item['title'])}}}",
        "author": " and ".join(names),
        "year": item["issued"]["date-parts"][0][0] if "issued" in item else "",
        "howpublished": tex(item.get("container-title", "")),
        **{name.lower(): re.sub(r"[{}\\\s]", "", item.get(name, "")) for name in ("URL", "DOI")},
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{item['id']},\n{lines}}}\n"
