"""Hashes of the passages that a skill cites, so that an audit can tell later whether a note still says the same."""

from collections.abc import Sequence

from amem.skills.gate.sources import clean_notes
from amem.skills.provenance import SourceNote, line_checksum, linked_note, sources_of
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.skill import CitedLines, parse_skill
from vault_schema.text import squeeze


def with_passages(vault: Vault, text: str, entries: Sequence[Entry]) -> list[SourceNote]:
    lines = {note.path: note.source.lines for note in clean_notes(vault, entries)}
    found: dict[str, dict[str, str]] = {path: {} for path in lines}
    for cited in (cited for step in parse_skill(text).steps for cited in step.citations if cited.first_line):
        if (entry := linked_note(vault, cited.target)) and entry.path in lines:
            passage = lines[entry.path][cited.first_line - 1 : cited.last_line]
            found[entry.path][_range(cited)] = " ".join(checksum for _, checksum in _checksums(passage))
    return [source._replace(passages=found[source.path]) for source in sources_of(entries)]


def recorded_passage(source: SourceNote | None, cited: CitedLines) -> str:
    """Empty if none was recorded."""
    return (source.passages or {}).get(_range(cited), "") if source else ""


def locate_passage(lines: Sequence[str], passage: str) -> tuple[int, int] | None:
    """Its first and last line today. Blank lines and spacing make no difference."""
    numbered = _checksums(lines)
    wanted = passage.split()
    for start, (first, checksum) in enumerate(numbered):
        if checksum == wanted[0] and [found for _, found in numbered[start : start + len(wanted)]] == wanted:
            return first, numbered[start + len(wanted) - 1][0]
    return None


def _checksums(lines: Sequence[str]) -> list[tuple[int, str]]:
    return [(number, line_checksum(line)) for number, line in enumerate(lines, 1) if squeeze(line)]


def _range(cited: CitedLines) -> str:
    return f"{cited.first_line}-{cited.last_line}"
