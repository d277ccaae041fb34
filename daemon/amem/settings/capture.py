from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True)
class CaptureSettings:
    """The `capture:` section of config.yaml."""

    folder: str = "Clippings"
    """The folder in the vault for captured notes. Key frames go into `attachments` under it."""
    tags: tuple[str, ...] = ("clippings",)
    """The tags that every capture gets."""
    related_notes: int = 5
    """The most related notes that a capture links to."""
    max_file_megabytes: float = 100
    """The largest PDF, page or text file that is read from disk."""
    max_pdf_pages: int = 2000
    """A longer PDF is refused."""
    max_seconds: float = 900
    """The most time for reading one PDF or video."""
    caption_languages: tuple[str, ...] = ()
    """The captions to prefer, such as `en` or `fr`. Without one, the video's own language."""
    key_frames: int = 12
    """The most frames that are kept of a video. With 0, no video is downloaded."""
    max_video_megabytes: float = 300
    """A larger video is not downloaded, and its note gets no frames."""

    def __post_init__(self) -> None:
        folder = PurePosixPath(self.folder)
        if folder.is_absolute() or any(part.startswith(".") for part in folder.parts):
            raise ValueError(f"`folder` must be a visible folder inside the vault, not `{self.folder}`")
