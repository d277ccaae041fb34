"""Documentation puts its warnings in blocks such as `<Warning>`, which Markdown takes for HTML."""

import re
from functools import cached_property

from amem.text.document import Document
from vault_schema.markdown import Block, parse_blocks

# Other HTML may be hidden from a reader, so it stays unread.
_TAG = re.compile(r"</?(?:[A-Z][a-z]\w*+|aside|details|summary)(?: title=\"[^\"\n]*+\")?>")


class _Opened(Document):
    @cached_property
    def blocks(self) -> list[Block]:
        return [inner for block in Document(self.path, self.text).blocks for inner in _inside(block)]

    @cached_property
    def body(self) -> Document:
        return _Opened(self.path, Document(self.path, self.text).body.text)


def opened(note: Document) -> Document:
    """The same note, in which the text of such blocks can be quoted."""
    return _Opened(note.path, note.text) if _TAG.search(note.text) else note


def _inside(block: Block) -> list[Block]:
    if block.kind != "html" or not _TAG.match(block.text.lstrip()):
        return [block]
    return parse_blocks("\n".join(_TAG.sub("", line).strip() for line in block.text.split("\n")), block.first_line)
