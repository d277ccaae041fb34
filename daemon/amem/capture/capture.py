"""Capture: a URL or a file becomes one note, which from then on is the user's."""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from amem.capture import from_disk, from_web, note
from amem.capture.material import LOSS_NOUNS, SCAN_WARNING, CaptureKind, Loss, Material, Omission
from amem.capture.related import related_notes
from amem.errors import AmemError, Conflict
from amem.home.files import MAX_FILE_BYTES, read_text, replace_if_unchanged
from amem.home.lock import Busy
from amem.text.escaping import inert
from amem.text.secrets import find_secrets, redact
from amem.text.words import counted
from amem.vault.reconcile import reconcile, require_vault
from amem.vault.rules import is_note_name
from amem.vault.vault import READER_WAIT_SECONDS, Vault
from amem.vault.views import obsidian_uri
from vault_schema.links import fold_path
from vault_schema.note import file_stem
from vault_schema.origin import canonical_url, source_url
from vault_schema.properties import split_document

_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]{1,20}://", re.I)
_BARE_ADDRESS = re.compile(r"www\.[\w.-]+(?:/.*)?|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}/.*", re.I)
_LOSSES_NAMED = 12


@dataclass(frozen=True, slots=True)
class Captured:
    status: Literal["captured", "exists"]
    path: str
    file: Path
    id: str | None  # None for a note that amem does not index
    title: str
    kind: CaptureKind | None  # None for a note that was there already
    source: str
    link: str
    related: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    lost: list[Loss] = field(default_factory=list)  # also told in `notices`
    left_out: list[Omission] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    published: str = ""


@dataclass(frozen=True, slots=True)
class _Identity:
    """What identifies a page or file, so that it is not captured twice."""

    source: str  # as it is written into the note
    origins: tuple[str, ...] = ()
    fingerprint: str = ""


def capture(
    vault: Vault,
    target: str,
    *,
    typed_by_user: bool,
    title: str = "",
    tags: Iterable[str] = (),
    subtitles: Path | None = None,
    video: bool | None = None,
    whole: bool = False,
) -> Captured:
    """Unless `typed_by_user`, a URL may not lead to a private address, nor a path out of the vault.

    `video` says whether to treat a page as a video; None leaves it to the address. `whole` keeps all
    the text of a page, not only its article.
    """
    target, typed = target.strip(), typed_by_user
    if typed and _BARE_ADDRESS.fullmatch(target) and not Path(target.partition("/")[0]).exists():
        target = f"https://{target}"
    cues = from_disk.read_subtitles(from_disk.locate(vault, str(subtitles), typed=typed)) if subtitles else None
    if _URL.match(target):
        url = from_web.clean_url(target)
        identity = _Identity(url, (canonical_url(url),))
        if known := _indexed_copy(vault, identity):
            return known
        material = from_web.read_url(target, vault.config, typed=typed, video=video, cues=cues, whole=whole)
    else:
        path = from_disk.locate(vault, target, typed=typed)
        if is_note_name(path.name) and path.is_relative_to(vault.root):
            return _existing(vault, vault.find(str(path)).path)
        identity = _Identity(path.name, (), from_disk.fingerprint(path))
        if known := _indexed_copy(vault, identity):
            return known
        material = from_disk.read_file(vault, path, typed=typed, video=video, cues=cues, whole=whole)
    if material.page.url:
        url = from_web.clean_url(material.page.url)
        identity = _Identity(url, (*identity.origins, canonical_url(url)), identity.fingerprint)
    title = note.plain_line(title) or note.plain_line(material.page.title) or "Untitled"
    known = _indexed_copy(vault, identity) or _private_copy(vault, identity, None if typed else title)
    return known or _save(vault, material, identity, title, tags)


def _indexed_copy(vault: Vault, identity: _Identity) -> Captured | None:
    """Any note that names the page as its source counts, such as one from Web Clipper or Readwise."""
    index = vault.index
    entries = [entry for origin in identity.origins for entry in index.entries("origin = ? and origin != ''", origin)]
    if identity.fingerprint:
        entries += index.entries("instr(properties, ?)", identity.fingerprint)
    return next((_existing(vault, entry.path) for entry in entries if entry.kind == "note"), None)


def _private_copy(vault: Vault, identity: _Identity, title: str | None) -> Captured | None:
    """Given a `title`, only notes of that name are checked, so an agent cannot probe private notes by URL."""
    for (path,) in vault.index.db.execute("select path from files where withheld = 'note' order by path").fetchall():
        is_named = title is None or fold_path(file_stem(path)) == fold_path(note.file_stem_for(title))
        if is_named and not vault.rules.is_excluded(path) and _is_copy(vault.root / path, identity):
            return _existing(vault, path)
    return None


def _is_copy(file: Path, identity: _Identity) -> bool:
    try:
        document = split_document(read_text(file))
    except (AmemError, OSError):
        return False
    same_file = bool(identity.fingerprint) and identity.fingerprint in document.block
    return same_file or canonical_url(source_url(document.properties, document.body)) in identity.origins


def _save(vault: Vault, material: Material, identity: _Identity, title: str, tags: Iterable[str]) -> Captured:
    settings = vault.config.capture
    folder, stem = "".join(f"{part}/" for part in PurePosixPath(settings.folder).parts), note.file_stem_for(title)
    frames = note.frame_paths(folder, stem, material)
    written = note.render_body(material, frames, identity.source if material.page.url else "")
    body = redact(written)
    lost = [Loss(loss.kind, note.plain_line(loss.what)) for loss in material.page.lost]
    left_out = [replace(one, excerpts=tuple(map(note.plain_line, one.excerpts))) for one in material.page.left_out]
    notices = [*material.notices, *_loss_notices(lost)]
    if guessed := [note.plain_line(word) for word in material.page.guessed]:
        examples = ", ".join(guessed[:_LOSSES_NAMED]) + " and others" * (len(guessed) > _LOSSES_NAMED)
        notices.append(
            f"Guessed whether {counted(len(guessed), 'word')} broken at a line's end had a hyphen: {examples}."
        )
    if body != written:
        notices.append(f"Replaced {counted(len(find_secrets(written)), 'secret')} in the text by `$(vault get KEY)`.")
    related = related_notes(vault, title, body, vault.config.capture.related_notes)
    text = note.render_note(
        material, title, body, identity.source, identity.fingerprint, (*settings.tags, *tags), related
    )
    if len(text.encode()) > MAX_FILE_BYTES:
        raise AmemError(f"The note would be larger than {MAX_FILE_BYTES // 2**20} MB.", "Capture a part of it.")
    require_vault(vault)
    with vault.home.lock():
        path, is_copy = _free_path(vault, folder, stem, identity)
        if is_copy:
            return _existing(vault, path)
        # The note comes last, so that it never shows a frame that is missing.
        for frame, (_, jpeg) in zip(frames, material.frames, strict=True):
            with suppress(Conflict):
                replace_if_unchanged(vault.root / frame, jpeg, None)
        replace_if_unchanged(vault.root / path, inert(text), None)
    with suppress(Busy):
        reconcile(vault, [path, *frames], wait=READER_WAIT_SECONDS)
    note_id = entry.id if (entry := vault.index.by_path(path)) else None
    authors = list(map(note.plain_line, material.page.authors))
    file, source, link = vault.root / path, redact(identity.source), obsidian_uri(vault, path)
    return Captured(
        "captured",
        path,
        file,
        note_id,
        title,
        material.kind,
        source,
        link,
        related,
        frames,
        notices,
        lost,
        left_out,
        authors,
        material.page.published,
    )


def _loss_notices(lost: list[Loss]) -> Iterator[str]:
    for kind, noun in LOSS_NOUNS.items():
        if found := [loss.what for loss in lost if loss.kind == kind]:
            if len(found) > 1 and all(re.fullmatch(r"page \d+", what) for what in found):
                found = [f"pages {', '.join(what.removeprefix('page ') for what in found)}"]
            more = f"; and {len(found) - _LOSSES_NAMED} more" if len(found) > _LOSSES_NAMED else ""
            what = SCAN_WARNING if kind == "scan" else f"{noun} lost or not kept whole"
            yield f"{what}, so see the original: {'; '.join(found[:_LOSSES_NAMED])}{more}."


def _free_path(vault: Vault, folder: str, stem: str, identity: _Identity) -> tuple[str, bool]:
    """(path, False) for a name that is free in any letter case, or (path, True) for an unindexed copy."""
    directory = vault.root / folder
    taken = {fold_path(file.name): file.name for file in directory.iterdir()} if directory.is_dir() else {}
    for number in itertools.count(1):
        name = f"{stem} {number}.md" if number > 1 else f"{stem}.md"
        if (existing := taken.get(fold_path(name))) is None:
            break
        if _is_copy(directory / existing, identity):
            return folder + existing, True
    return folder + name, False


def _existing(vault: Vault, path: str) -> Captured:
    entry = vault.index.by_path(path)
    note_id, title, source = (entry.id, entry.title, redact(entry.url)) if entry else (None, file_stem(path), "")
    return Captured("exists", path, vault.root / path, note_id, title, None, source, obsidian_uri(vault, path))
