"""What was read from a URL or a file, before it becomes a note."""

from dataclasses import dataclass, field
from typing import Literal

from amem.capture.page import Page
from vault_schema.captions import Cue

Kind = Literal["page", "pdf", "video", "text"]


@dataclass(frozen=True, slots=True)
class Material:
    kind: Kind
    page: Page  # of a video, without its Markdown: that needs the names of the frames
    cues: list[Cue] = field(default_factory=list)
    frames: list[tuple[float, bytes]] = field(default_factory=list)  # seconds, JPEG
    seconds: float = 0
    notices: list[str] = field(default_factory=list)
