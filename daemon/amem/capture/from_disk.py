"""Reading a file, if the caller may."""

import hashlib
import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from amem.capture.documents import SUBTITLE_SUFFIXES, VIDEO_SUFFIXES, read_document, refuse_private
from amem.capture.material import Material
from amem.capture.transcript import preferred_language
from amem.errors import AmemError, NotFound
from amem.home.files import read_bytes, read_text
from amem.home.paths import expanded
from amem.vault.vault import Vault
from vault_schema.captions import Cue
from vault_schema.text import FormatError


def locate(vault: Vault, target: str, *, typed: bool) -> Path:
    """The real path of a file that the caller may read. An agent's paths start at the vault and stay inside it."""
    written = unquote(urlsplit(target).path) if target.lower().startswith("file:") else target
    try:
        named = expanded(written).absolute() if typed else vault.root / written
        if typed and not os.path.lexists(named) and os.path.lexists(vault.root / written):
            named = vault.root / written
        path = named.resolve()
    except (OSError, ValueError, RuntimeError):
        raise NotFound("That is neither a URL nor a file's path.", "Check it.") from None
    parts = path.relative_to(vault.root).parts if path.is_relative_to(vault.root) else None
    if not typed and (parts is None or any(part.startswith(".") for part in parts)):
        advice = "Run `amem capture` on it yourself, or move it into the vault."
        raise AmemError(
            f"{target} is not a visible file of the vault, so an agent or a plugin may not read it.", advice
        )
    names = ("/".join(parts or ()), vault.relative(named))
    if any(name and vault.rules.is_excluded(name) for name in names):
        raise AmemError(f"{target} is excluded, so amem does not read it.", "Move it, or change `exclude`.")
    if not path.is_file():
        state = "is not a file" if path.exists() else "does not exist"
        raise NotFound(f"{target} {state}.", "Give a file, or a URL that starts with https:// or http://.")
    return path


def fingerprint(path: Path) -> str:
    """A hash of the content, which identifies the file under any name."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def read_subtitles(path: Path) -> list[Cue]:
    from amem.capture.video import read_cues

    text = read_text(path)
    refuse_private(text, str(path))
    return read_cues(text.encode(), str(path))


def read_file(
    vault: Vault, path: Path, *, typed: bool, video: bool | None, cues: list[Cue] | None, whole: bool
) -> Material:
    settings = vault.config.capture
    if video or path.suffix.lower() in VIDEO_SUFFIXES:
        from amem.capture.video import read_video_file

        if cues is None and (beside := _subtitles_beside(path, settings.caption_languages)):
            cues = read_subtitles(locate(vault, str(beside), typed=typed))
        return read_video_file(path, str(path), path.stem, cues, vault.config)
    try:
        data = read_bytes(path, int(settings.max_file_megabytes * 2**20))
    except FormatError as error:
        raise AmemError(f"{path} {error.message}.", "Raise `capture.max_file_megabytes` in config.yaml.") from None
    return read_document(data, str(path), settings, whole=whole)


def _subtitles_beside(video: Path, languages: tuple[str, ...]) -> Path | None:
    """`talk.srt` or `talk.en.vtt` for `talk.mp4`."""
    found = {
        path.stem[len(video.stem) :].lstrip("."): path
        for path in sorted(video.parent.iterdir(), key=lambda path: (len(path.name), path.name))
        if path.suffix.lower() in SUBTITLE_SUFFIXES and video.stem in (path.stem, path.stem.rpartition(".")[0])
    }
    return found[preferred_language(found, languages)] if found else None
