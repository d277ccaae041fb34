"""Checks the citations of a pack, a pour, a research.md or a topic's findings."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from amem.errors import AmemError, NotFound
from amem.evidence.verify import check_claim
from amem.synthesis.aggregate.scope import cited_file
from amem.synthesis.factcheck.citations import CitationChecker, CitationStatus, CitationVerdict, CitedText
from amem.synthesis.factcheck.pours import check_pour
from amem.text.document import Citation, Document
from amem.text.words import counted, terms
from amem.vault.access import given_path, open_document
from amem.vault.vault import Vault
from vault_schema import pack
from vault_schema.pour import is_pour
from vault_schema.properties import split_document
from vault_schema.research_md import RETOLD_TERMS, Excerpt, find_excerpt, is_research_file, parse_research, readable
from vault_schema.topic_dossier import QUOTES_LINK, parse_quotes

Kind = Literal["pack", "pour", "research", "topic"]


@dataclass(frozen=True)
class Factcheck:
    path: Path
    kind: Kind
    ok: bool  # nothing has changed or gone
    counts: dict[CitationStatus, int]
    citations: list[CitationVerdict]


class _Listing(NamedTuple):
    """One citation in the checked file."""

    source: Path
    name: str  # of the source, as the citation has it
    cited: CitedText
    file: str
    line: int


def factcheck_file(
    vault: Vault,
    target: str | Path,
    *,
    typed_by_user: bool = False,
    find_research: Callable[[Vault, Path], Path | None] | None = None,
) -> Factcheck:
    """`target` is a file, or a pack's folder. `find_research` knows a research folder that the file only names."""
    file = _named_file(vault, target, typed_by_user)
    text = open_document(vault, file, str(target)).text
    checker = CitationChecker(vault, typed_by_user)
    kind: Kind
    if is_research_file(text):
        kind, verdicts = "research", _checked(checker, list(_research(vault, file, text, find_research)))
    elif split_document(text).properties.get("type") == "topic-research":
        kind, verdicts = "topic", _checked(checker, list(_topic(vault, file, text)))
    elif pack.parse_citations(text) or text.startswith(("# Findings: ", "# Brief: ")):
        kind, verdicts = "pack", _checked(checker, list(_pack(vault, file, text)))
    elif is_pour(text):
        kind, verdicts = "pour", [replace(one, file=file.name) for one in check_pour(vault, checker, text)]
    else:
        raise AmemError(
            f"{target} is no pack, pour, research.md or topic finding: it holds no citation that amem knows.",
            "Name such a file, or a skill.",
        )
    counts = {status: sum(one.status == status for one in verdicts) for status in get_args(CitationStatus)}
    return Factcheck(file, kind, not counts["changed"] and not counts["gone"], counts, verdicts)


def factcheck_text(checked: Factcheck) -> str:
    lines = []
    for one in checked.citations:
        if one.status != "intact":
            where = f" -> {one.now}" if one.now and one.now not in one.citation else ""
            lines.append(
                f"{one.status:8}{one.file}:{one.line}  {one.citation}{where}"
                + (f": {one.detail}" if one.detail else "")
            )
            lines += [f"        was: {one.quote}", f"        now: {one.current}"] if one.current else []
    counts = ", ".join(f"{count} {status}" for status, count in checked.counts.items())
    return "\n".join([*lines, f"{checked.path}: {counted(len(checked.citations), 'citation')}: {counts}."])


def _named_file(vault: Vault, target: str | Path, typed_by_user: bool) -> Path:
    file = given_path(vault, target, typed_by_user=typed_by_user)
    if not os.path.exists(file):
        file = vault.root / target
    if not os.path.exists(file):
        try:
            file = vault.root / vault.find(str(target)).path
        except NotFound:
            raise NotFound(f"`{target}` is no file and no skill.", "Check the path or the name.") from None
    if file.is_dir():
        names = (pack.FINDINGS, "research.md", "synthesis.md")
        file = next((file / name for name in names if (file / name).is_file()), file / pack.FINDINGS)
    elif file.name in (pack.SOURCES, pack.LOG):
        file = file.with_name(pack.FINDINGS)
    return file if typed_by_user else given_path(vault, file, typed_by_user=False)


def _checked(checker: CitationChecker, listings: list[_Listing]) -> list[CitationVerdict]:
    by_source: dict[Path, list[_Listing]] = defaultdict(list)
    for listing in listings:
        by_source[listing.source].append(listing)
    verdicts = {
        source: iter(checker.verdicts(source, own[0].name, [listing.cited for listing in own], by_source))
        for source, own in by_source.items()
    }
    return [replace(next(verdicts[one.source]), file=one.file, line=one.line) for one in listings]


def _pack(vault: Vault, file: Path, text: str) -> Iterator[_Listing]:
    """A line of brief.md is checked through the evidence of its claim in findings.md."""
    findings = file.with_name(file.name.replace("brief", "findings", 1))
    behind = {}
    if findings != file and findings.is_file():
        claims = pack.parse_findings(open_document(vault, findings, findings.name).text).claims
        behind = {
            (_as_in_brief(claim.text), claim.evidence[0].path): claim.evidence for claim in claims if claim.evidence
        }
    for written in pack.parse_citations(text):
        said = _as_in_brief(f'"{written.text}"' if written.exact else written.text)
        alone = replace(written, text=said) if findings != file and not written.exact else written
        for item in behind.get((said, written.path), [alone]):
            wanted = CitedText(item.place, pack.spellings(item.text), (item.first_line, item.last_line), item.code)
            yield _Listing(_pack_source(vault, item.path, file.parent), item.path, wanted, file.name, written.line)


def _as_in_brief(text: str) -> str:
    return pack.BRIEF_MARKS.sub("", text)


def _pack_source(vault: Vault, path: str, folder: Path) -> Path:
    """Packs that amem did not write name their sources from the pack or from a folder above it."""
    file = cited_file(vault, path, folder)
    others = (base / path for base in (folder, folder.parent, folder.parent.parent))
    return file if os.path.lexists(file) else next((other for other in others if os.path.lexists(other)), file)


def _research(
    vault: Vault, file: Path, text: str, find_research: Callable[[Vault, Path], Path | None] | None
) -> Iterator[_Listing]:
    listed = parse_research(text)
    folder = (vault.root if listed.in_vault else file.parent) / listed.research
    if not os.path.isdir(folder) and find_research:
        folder = find_research(vault, file) or folder
    for source in listed.sources:
        for excerpt in source.excerpts:
            lines = excerpt.first_line, excerpt.last_line
            finder = None if excerpt.kind == "quote" else partial(_excerpt_place, excerpt)
            finder = partial(_retold_place, excerpt, source.title) if excerpt.is_retold else finder
            wanted = CitedText(str(Citation(excerpt.path, *lines)), [excerpt.text], lines, finder=finder)
            yield _Listing(_inside(folder, excerpt.path), excerpt.path, wanted, file.name, excerpt.line)
        for layer in () if source.excerpts else source.layers[:1]:
            yield _Listing(_inside(folder, layer), layer, CitedText(layer, []), file.name, source.line)


def _excerpt_place(excerpt: Excerpt, source: Document) -> Citation | None:
    lines = find_excerpt(excerpt, source.text)
    return Citation(source.path, *lines) if lines else None


def _retold_place(excerpt: Excerpt, title: str, source: Document) -> Citation | None:
    """The cited lines, while they pass the checks that the claim once did. Else a paragraph with most of its words."""
    own = set(terms(excerpt.text))

    def bears_out(first: int, last: int, fewest_terms: float) -> bool:
        text = readable(source.excerpt(first, last))
        is_alike = len(own.intersection(terms(text))) >= fewest_terms
        return is_alike and check_claim(excerpt.text, [text], source.text, title) is None

    if bears_out(excerpt.first_line, excerpt.last_line, RETOLD_TERMS):
        return Citation(source.path, excerpt.first_line, excerpt.last_line)
    places = (Citation(source.path, block.first_line, block.last_line) for block in source.blocks)
    return next((place for place in places if bears_out(*place[1:], len(own) / 2)), None)


def _topic(vault: Vault, file: Path, text: str) -> Iterator[_Listing]:
    folder = next((parent for parent in file.parents[:4] if (parent / "manifest.md").is_file()), file.parent)
    if file.name.startswith("synthesis.") and (link := QUOTES_LINK.search(text)):
        yield from _topic(vault, file.with_name(link[1]), open_document(vault, file.with_name(link[1]), link[1]).text)
    checked = Document(file.name, text)
    for quote in parse_quotes(split_document(text).body):
        lines = quote.first_line, quote.last_line
        label = str(Citation(quote.path, *lines))
        wanted = CitedText(label, pack.spellings(quote.text or quote.code), lines, quote.code if quote.text else "")
        written = checked.locate(quote.text or quote.code)
        source = _inside(folder if quote.path.startswith(".sources/") else vault.root, quote.path)
        yield _Listing(source, quote.path, wanted, file.name, written.first_line if written else 0)


def _inside(folder: Path, path: str) -> Path:
    """For a path that leads out of the folder, a file that cannot exist."""
    file = Path(os.path.normpath(folder / path))
    return file if file.is_relative_to(os.path.normpath(folder)) else folder / "\0"
