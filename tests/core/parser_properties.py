"""What must hold for any input to the parsers that we wrote. The fuzzer and the regression tests share it."""

from contextlib import suppress

from amem.skills.find.steps import content_blocks, find_steps
from amem.text.escaping import inline
from amem.text.passages import sentences
from amem.text.secrets import redact
from vault_schema import captions, pack, pour, research_index, research_md, skill, topic, topic_citations, topic_dossier
from vault_schema.dates import find_date, note_date
from vault_schema.markdown import parse_blocks, plain_text
from vault_schema.note import parse_note
from vault_schema.origin import canonical_url, source_url
from vault_schema.stamp import add_stamp, is_unedited
from vault_schema.text import FormatError, decode
from vault_schema.topic_outline import parse_outline

PARSERS = (
    canonical_url,
    find_date,
    inline,
    pack.parse_citations,
    pack.parse_findings,
    pack.parse_sources,
    parse_outline,
    plain_text,
    pour.parse_pour,
    research_index.parse_index,
    research_md.parse_research,
    skill.parse_skill,
    captions.parse_captions,
    topic.parse_document,
    topic_citations.parse_references,
    topic_dossier.parse_quotes,
)


def check_parsers(data):
    """They raise nothing but FormatError, and every line that they name exists."""
    try:
        text = decode(data)
    except FormatError:
        return
    lines = text.count("\n") + 1
    note = parse_note("n.md", text)
    blocks = parse_blocks(note.body, note.body_line)
    assert all(1 <= link.line <= lines for link in note.links)
    for item in (*blocks, *sentences(blocks), *find_steps(content_blocks(blocks))):
        assert 1 <= item.first_line <= item.last_line <= lines
    # Whatever is indexed must be storable.
    f"{note.title}{note.tags}{''.join(note.aliases)}{source_url(note.properties, note.body)}".encode()
    note_date("n", note.properties)
    assert redact(text).count("\n") == lines - 1
    assert is_unedited(add_stamp(text, "draft", 1))
    for parser in PARSERS:
        with suppress(FormatError):
            parser(text)
