"""The `[Entry …]` citations of a pour, whether it was saved with its evidence or just redirected to a file."""

from dataclasses import replace

from amem.evidence.claims import TRAILING_CODE, Backing, Claim, find_backing, verify_claim
from amem.synthesis.factcheck.citations import CitationChecker, CitationVerdict, CitedText
from amem.synthesis.reading.sources import CitedSource, note_source
from amem.text.document import Citation, Document
from amem.text.passages import Passage, split_sentences
from amem.text.words import terms
from amem.vault.access import note_document
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.pack import spellings, unescape_path
from vault_schema.pour import OMISSION, PourCitation, parse_pour
from vault_schema.research_md import readable

_NEAREST_PASSAGES = 3
_SEVERITY = ("gone", "changed", "moved", "intact")


def check_pour(vault: Vault, checker: CitationChecker, text: str) -> list[CitationVerdict]:
    poured = parse_pour(text)
    paths = {cited.entry: unescape_path(cited.path) for cited in poured.evidence}
    verdicts = [replace(_listed(vault, checker, cited), line=cited.line) for cited in poured.evidence]
    for cited in poured.inline:
        # A claim is checked through its quotes, if they are listed and it has not been edited since.
        beside = {other.entry for other in poured.inline if (other.line, other.text) == (cited.line, cited.text)}
        quotes = [readable(spellings(one.text)[-1]) for one in poured.evidence if one.entry in beside]
        said = [readable(part) for part in split_sentences(spellings(cited.text)[-1].replace(OMISSION, " "))]
        listed = cited.entry in paths and (not poured.extractive or all(part in " ".join(quotes) for part in said))
        if cited.code or not listed:
            may_paraphrase = not poured.extractive or len(beside) > 1
            verdicts.append(replace(_inline(vault, checker, cited, beside, may_paraphrase, paths), line=cited.line))
    return sorted(verdicts, key=lambda verdict: verdict.line)


def _entry(vault: Vault, short_id: str, path: str = "") -> Entry | None:
    """By its id, which follows a rename. Another home may know the note only by its path."""
    matches = vault.index.entries("id >= ? and id < ?", short_id, f"{short_id}~")
    return matches[0] if matches else vault.index.by_path(path)


def _wanted(label: str, text: str, lines: tuple[int, int] | None = None) -> CitedText:
    coded = TRAILING_CODE.fullmatch(text)
    whole = CitedText(label, spellings(text) if text else [], lines)
    if coded is None:
        return whole

    def find(source: Document) -> Citation | None:
        near = lines[0] if lines else 1
        apart = (source.locate(coded[2], near) and spellings(coded[1])) or []
        return next((place for one in (*whole.spellings, *apart) if (place := source.find(one, near))), None)

    return replace(whole, finder=find)


def _listed(vault: Vault, checker: CitationChecker, cited: PourCitation) -> CitationVerdict:
    path, lines = unescape_path(cited.path), (cited.first_line, cited.last_line)
    wanted = _wanted(f"[Entry {cited.entry}] {Citation(path, *lines)}", cited.text, lines)
    if entry := _entry(vault, cited.entry, path):
        return checker.verdict(note_document(vault, entry), wanted, renamed=entry.path != path)
    return _no_note(wanted.label)


def _no_note(label: str) -> CitationVerdict:
    return CitationVerdict("gone", label, detail="the note no longer exists, or is now private or excluded")


def _inline(
    vault: Vault,
    checker: CitationChecker,
    cited: PourCitation,
    beside: set[str],
    may_paraphrase: bool,
    paths: dict[str, str],
) -> CitationVerdict:
    label = f"[Entry {cited.entry}]"
    entries = {short_id: _entry(vault, short_id, paths.get(short_id, "")) for short_id in sorted(beside)}
    if (entry := entries[cited.entry]) is None:
        return _no_note(label)
    source = note_document(vault, entry)
    verdicts = [checker.verdict(source, _wanted(label, part)) for part in _parts(cited.text)]
    if cited.code:
        lead_in = _parts(cited.text)[-1] or cited.code
        verdicts.append(checker.verdict(source, CitedText(label, spellings(lead_in), code=cited.code)))
    verdict = min(verdicts, key=lambda one: _SEVERITY.index(one.status))
    if verdict.status != "intact" and may_paraphrase and not cited.code:
        others = (one for one in entries.values() if one and one.id != entry.id)
        sources = [note_source(vault, one, one.id) for one in (entry, *others)]
        verdict = _paraphrase(spellings(cited.text)[-1], sources, label) or verdict
    # Hide the quote if another entry that it cites is gone: the words may come from a note that is now private.
    return verdict if all(entries.values()) else replace(verdict, quote="")


def _parts(text: str) -> list[str]:
    """Each sentence, since those of an excerpt need not stand side by side in the note."""
    return [sentence for part in text.split(OMISSION) for sentence in split_sentences(part)] or [""]


def _paraphrase(text: str, sources: list[CitedSource], label: str) -> CitationVerdict | None:
    """With no quote to compare, the claim is verified against each source's nearest passages. The first is cited."""
    nearest = [_nearest(source, text) for source in sources]
    quotes = [(source, passage.text) for source, own in zip(sources, nearest, strict=True) for passage in own]
    lines = [passage.first_line for own in nearest for passage in own]
    if not nearest[0] or not isinstance(verify_claim(text, quotes, lines), Claim):
        return None
    place = Citation(sources[0].path, nearest[0][0].first_line, nearest[0][0].last_line)
    return CitationVerdict("intact", label, str(place), "not a quote; its numbers and names are in the note", text)


def _nearest(source: CitedSource, text: str) -> list[Passage]:
    """The quotable passages that share the most words with the text."""
    own = set(terms(text))
    shared = {one: len(own.intersection(terms(one.text))) for one in source.passages if one.kind != "heading"}
    best = sorted((one for one in shared if shared[one] > 1), key=lambda one: -shared[one])[:_NEAREST_PASSAGES]
    return [one for one in best if isinstance(find_backing(source, one.text, one.first_line), Backing)]
