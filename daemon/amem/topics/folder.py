"""One topic's folder: finding it, reading its documents, and the manifest, which every verb writes last."""

import os
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from amem.errors import AmemError, Conflict, NotFound
from amem.home.files import bytes_if_present, file_signature, read_bytes, replace_if_unchanged
from amem.home.paths import real_path
from amem.vault.access import Withheld, is_file_withheld, open_document
from amem.vault.generated import Written, write_generated
from amem.vault.vault import Vault
from vault_schema.markdown import parse_blocks, plain_text
from vault_schema.text import FormatError, decode, squeeze
from vault_schema.topic import (
    SCHEMA_VERSION,
    STATES,
    TopicDocument,
    parse_document,
    render_topic_document,
    set_properties,
    subject_slug,
    violations,
)
from vault_schema.topic_outline import FocusArea, Outline, parse_focus_area, parse_outline

STAMP = "topic"
CLOSED = ("synthesised", "complete")
FINDING_NAME = re.compile(r"(\d{2,6})-.*\.md")
_STATUS_LINE = re.compile(r"^\*\*Status:\*\* .*$", re.M)
NEXT_VERB = {"briefed": "outline", "outlined": "conduct", "researching": "synthesise", "synthesised": "finalise"}


@dataclass(frozen=True)
class FindingFile:
    """A finding or level note on disk."""

    path: Path
    document: TopicDocument
    faults: list[str]
    withheld: bool  # private or excluded: it counts, and its text is not used

    @property
    def question(self) -> str:
        return self.document.text("question")

    @property
    def profile(self) -> str:
        return self.document.text("source_profile").lower()


@dataclass(frozen=True)
class Brief:
    subject: str
    profiles: list[str]
    questions: list[FocusArea]
    sections: dict[str, str]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def topics_folder(vault: Vault) -> Path:
    return vault.root / vault.config.topics.folder


def slugs(vault: Vault) -> list[str]:
    found = topics_folder(vault).glob("*/manifest.md")
    return sorted(path.parent.name for path in found if not path.parent.name.startswith("."))


def require_writable(vault: Vault) -> None:
    if not vault.config.generate:
        cause = "This home only indexes (`generate: false`), so it writes no topic."
        raise AmemError(cause, "Run this on the machine that generates.")


def status_line(slug: str, status: str, documents: list[str]) -> str:
    links = ", ".join(f"[{name}](./{name}.md)" for name in documents)
    step = f" Next: `amem topic {NEXT_VERB[status]} {slug}`." if status in NEXT_VERB else ""
    return f"**Status:** {status}. Read the {links}.{step}"


def require_valid(text: str, kind: str, path: Path) -> None:
    if faults := violations(parse_document(text), kind):
        raise AmemError(
            f"{path} is not a valid {kind}: {'; '.join(faults)}.", "Correct that and run the command again."
        )


def quarantine(path: Path) -> Path:
    """Renames the file to a hidden name beside it that nothing else has."""
    number, marker = 1, path.with_name(f".{path.name}.invalid")
    while os.path.lexists(marker):
        number += 1
        marker = path.with_name(f".{path.name}.{number}.invalid")
    return path.rename(marker)


class Topic:
    def __init__(self, vault: Vault, reference: str) -> None:
        """`reference` is a slug, the set's folder or a document in it."""
        self.vault = vault
        self.root = _resolve(vault, reference)
        self.slug = self.root.name
        self.findings_folder = self.root / "findings"
        self.question_files = (self.root / "brief.md", self.root / "outline.md")
        self._read: dict[Path, tuple[tuple[int, ...], FindingFile]] = {}

    def text_of(self, name: str) -> str:
        path = self.root / name
        try:
            return open_document(self.vault, path).text
        except Withheld:
            cause = f"{path} is private or excluded, so amem does not use it."
            raise AmemError(cause, "Lift that to go on with this topic.") from None

    def manifest(self) -> TopicDocument:
        path, text = self.root / "manifest.md", self.text_of("manifest.md")
        document = parse_document(text)
        if (document.number("schema_version") or 0) > SCHEMA_VERSION:
            raise AmemError(f"{path} is of a newer format than this amem knows.", "Upgrade amem.")
        require_valid(text, "manifest", path)
        return document

    @property
    def status(self) -> str:
        return self.manifest().text("status").lower()

    def require(self, verb: str, *accepted: str) -> str:
        """The current status, if `verb` may start from it."""
        require_writable(self.vault)
        status = self.status
        if status not in accepted:
            states = f"{', '.join(accepted[:-1])} or {accepted[-1]}"
            behind = STATES.index(status) < STATES.index(accepted[0])
            step = f"Run `amem topic {NEXT_VERB[status] if behind else 'conduct'} {self.slug}` first"
            raise Conflict(
                f"`{verb}` needs a set that is {states}; {self.slug} is {status}.",
                f"{step}{'.' if behind else ' to reopen it.'}",
            )
        return status

    @cached_property
    def brief(self) -> Brief:
        """As its owner left it: only what amem needs has to be there."""
        document = parse_document(self.text_of("brief.md"))
        if document.error:
            where = f"{self.root / 'brief.md'}:{document.error.line}"
            raise AmemError(f"{where}: {document.error.message}.", "Correct this line.")
        profiles = re.findall(r"[\w-]+", " ".join(document.texts("source_profiles")).lower()) or ["web"]
        blocks = parse_blocks(document.sections.get("questions", "").replace("\xa0", " "))
        lines = [block.text for block in blocks if block.kind == "item"]
        lines += (
            line
            for block in blocks
            if block.kind == "paragraph"
            for line in block.text.split("\n")
            if line.endswith(("?", "？"))
        )
        opening = next((block.text for block in parse_blocks(document.sections.get("subject", ""))), "")
        subject = parse_focus_area(plain_text(opening)).question or document.text("title").removeprefix("Brief: ")
        questions = [area for line in lines if not line.startswith("~~") and (area := parse_focus_area(line)).question]
        return Brief(squeeze(subject) or self.slug, list(dict.fromkeys(profiles)), questions, document.sections)

    def outline_text(self) -> str:
        return self.text_of("outline.md") if (self.root / "outline.md").exists() else ""

    def outline(self) -> Outline:
        return parse_outline(self.outline_text())

    def read(self, path: Path, kind: str) -> FindingFile | None:
        """Parsed once for as long as the file stays the same, since a run plans again after every answer."""
        if (signature := file_signature(path)) is None:
            return None
        if self._read.get(path, ((),))[0] != signature:
            try:
                text = decode(read_bytes(path))
                document = parse_document(text)
                found = FindingFile(path, document, violations(document, kind), is_file_withheld(self.vault, path))
            except FormatError as error:
                found = FindingFile(path, parse_document(""), [f"it {error.message}"], False)
            self._read[path] = signature, found
        return self._read[path][1]

    def findings(self) -> list[FindingFile]:
        """The visible `<nn>-*.md` files directly in findings/, valid or not."""
        paths = sorted(path for path in self.findings_folder.glob("*.md") if FINDING_NAME.fullmatch(path.name))
        return [found for path in paths if path.is_file() and (found := self.read(path, "finding"))]

    def counts(self) -> dict[str, int]:
        findings = self.findings()
        rounds = max((found.document.number("round") or 0 for found in findings), default=0)
        return {"round_count": rounds, "finding_count": len(findings)}

    def render(self, kind: str, name: str, title: str, own: dict[str, Any], sections: dict[str, str]) -> str:
        return render_topic_document(
            kind, name, title, own, sections, author=self.vault.config.topics.author, now=now()
        )

    def write(self, path: Path, text: str, kind: str) -> Written:
        require_valid(text, kind, path)
        return write_generated(self.vault, path, text, STAMP, SCHEMA_VERSION)

    def replace(self, name: str, before: str, after: str) -> None:
        """Changes a document that its owner also edits. Raises Conflict unless it still says `before`."""
        path = self.root / name
        data = bytes_if_present(path)
        if decode(data or b"") != before:
            raise Conflict(f"{path} changed while amem was working on it, and was kept.", "Run the command again.")
        if after != before:
            # A link stays a link, and Windows line ends stay too.
            replace_if_unchanged(path.resolve(), after.replace("\n", "\r\n") if b"\r" in (data or b"") else after, data)

    def touched(self, text: str) -> str:
        return set_properties(text, {"last_updated": now(), "last_updated_by": self.vault.config.topics.author})

    def update_manifest(self, **changes: Any) -> None:
        before = self.text_of("manifest.md")
        known = parse_document(before)
        after = set_properties(before, {key: value for key, value in changes.items() if known.text(key) != str(value)})
        documents = [name for name in ("synthesis", "outline", "brief") if (self.root / f"{name}.md").exists()]
        line = status_line(self.slug, parse_document(after).text("status").lower(), documents)
        after = _STATUS_LINE.sub(lambda _: line, after, count=1)
        if after != before:
            require_valid(after := self.touched(after), "manifest", self.root / "manifest.md")
            self.replace("manifest.md", before, after)


def _resolve(vault: Vault, reference: str) -> Path:
    folder, known = topics_folder(vault), slugs(vault)
    names = [reference]
    try:
        for base in (folder, vault.root, Path.cwd()):
            path = real_path(reference, base)
            if path.is_relative_to(folder.resolve()):
                names += path.relative_to(folder.resolve()).parts[:1]
    except (OSError, ValueError, RuntimeError):
        pass
    for name in [*names, subject_slug(reference)]:
        if name in known:
            return folder / name
    advice = f"The topics are: {', '.join(known)}." if known else 'Run `amem topic brief "SUBJECT"` to start one.'
    raise NotFound(f"{folder} holds no topic `{reference}`.", advice)
