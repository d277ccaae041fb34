"""What was read from a URL or a file, before it becomes a note."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from amem.errors import AmemError
from vault_schema.captions import Cue

CaptureKind = Literal["page", "pdf", "video", "text"]
LossKind = Literal["code", "formula", "table", "image", "embed", "passage", "order", "layout", "scan"]
Place = Literal["above", "amid", "below", "margins"]
LOSS_NOUNS: dict[LossKind, str] = {
    "code": "Code",
    "formula": "Formulas",
    "table": "Tables",
    "image": "Images",
    "embed": "Embedded media",
    "passage": "Text",
    "order": "Reading order",
    "layout": "Indentation or alignment",
    "scan": "Scanned pages",
}
SCAN_WARNING = "A scan, read by OCR: any letter, number or sign may be wrong, and pictures are lost"


class NoContent(AmemError):
    """There is nothing worth a note: an empty page, a login wall or a video without captions."""


@dataclass(frozen=True, slots=True)
class Loss:
    """Something in the original that the note lacks, or holds only as loose text."""

    kind: LossKind
    what: str  # its first words, its address or its page


def loss_nouns(lost: Collection[Loss]) -> list[str]:
    return [noun.lower() for kind, noun in LOSS_NOUNS.items() if any(loss.kind == kind for loss in lost)]


@dataclass(frozen=True, slots=True)
class Omission:
    """All else that the original has in one place and the note lacks. It was taken for no part of the text."""

    place: Place  # seen from a page's article, or a PDF's margins
    words: int
    pictures: int
    excerpts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Page:
    title: str  # plain text, like every field but `markdown`
    markdown: str  # without the title
    url: str = ""  # the canonical link if it is plausible, else where the page was found
    authors: tuple[str, ...] = ()
    published: str = ""  # YYYY-MM-DD
    description: str = ""
    site: str = ""
    lost: tuple[Loss, ...] = ()
    left_out: tuple[Omission, ...] = ()
    guessed: tuple[str, ...] = ()  # words of a PDF that a line's end broke, and that it spells nowhere else


@dataclass(frozen=True, slots=True)
class Material:
    kind: CaptureKind
    page: Page  # a video's has no Markdown yet, since that needs the frames' file names
    cues: list[Cue] = field(default_factory=list)
    frames: list[tuple[float, bytes]] = field(default_factory=list)  # seconds, JPEG
    seconds: float = 0
    notices: list[str] = field(default_factory=list)
