"""SKILL.md: its properties, steps, inputs and provenance footer, and the forms that Claude Code acts on."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import unquote

from vault_schema.links import wikilink_target
from vault_schema.markdown import Block, code_spans, parse_blocks
from vault_schema.origin import find_urls
from vault_schema.properties import render_document, split_document
from vault_schema.stamp import without_stamp
from vault_schema.text import FormatError, squeeze
from vault_schema.yaml_text import as_text

MAX_NAME_CHARS = 64
MAX_DESCRIPTION_CHARS = 1024
MAX_BODY_LINES = 500
# The Agent Skills properties without `allowed-tools`: none of these grants or runs anything.
ALLOWED_PROPERTIES = frozenset({"name", "description", "license", "compatibility", "metadata"})
INPUTS, STEPS, SOURCES = "Inputs", "Steps", "Sources"
CITATION_LABEL = "Source:"
_RESERVED_NAMES = frozenset({"synced"})
# A skill of one of these names would take the place of Claude Code's own skill or command, or of amem's.
BUNDLED_NAMES = frozenset(
    """
    add-dir agents amem amem-notes auto-mode-setup autocompact batch branch claude-api clear code-review color compact
    config context cost dataviz debug deep-research diff doctor effort exit export fast feedback
    fewer-permission-prompts focus goal heapdump help hooks init insights install-github-app keybindings
    keybindings-help list-agents login logout loop mcp memory model output-style permissions plan plugin
    plugin-authoring recap release-notes reload-plugins reload-skills rename resume review rewind run
    run-skill-generator sandbox schedule security-review simplify skills status statusline tasks team-onboarding
    terminal-setup theme update-config usage verify workflow-authoring
    """.split()
)
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_STEP_HEADING = re.compile(r"(?:Step )?(\d{1,4})[.:)] +(.*)", re.I | re.S)
_CITATION_LINE = re.compile(r"^[ \t]*+(?:[-*] )?[*_]{0,2}Sources?[*_]{0,2}:.*", re.M)
_LINK = re.compile(
    r"(?:\[\[(?P<wiki>[^\[\]\n]++)\]\]|\[[^\[\]\n]*+\]\((?!\w+:)(?P<file>[^()\s]+?)\.md\))"
    r"(?P<ranges>(?:,? L\d{1,9}(?:-L?\d{1,9})?)*+)",
)
_FOOTER_ENTRY = re.compile(rf"^[-*+] +{_LINK.pattern}(?:[ :–—-]++<?https?://\S++)?")
_RANGE = re.compile(r"L(\d+)(?:-L?(\d+))?")
_ARGUMENT = r"\$(?=\d|ARGUMENTS)"
_ON_LOAD = {
    "would run a command when the skill loads": re.compile(r"(?<!\S)!`|(?:```|~~~)[ \t]*+!"),
    "would be replaced by the skill's arguments": re.compile(rf"(?<!\\){_ARGUMENT}|\\\\{_ARGUMENT}"),
    "would be replaced by a Claude Code variable": re.compile(r"\$\{CLAUDE_"),
}
_READS_FILE = "would read a file into the conversation when the skill loads, by a word that starts with @"
_MENTION = re.compile(r"(?<!\S)@([\w~/.\"][^\s(]*+)(\(?)")
_PACKAGE_LINE = re.compile(r"\b(?:npm|npx|pnpm|yarn|bunx?)\b")
_PACKAGE = re.compile(r"[a-z][a-z0-9-]*+/[a-z][a-z0-9-]*+(?:@[\w.^~-]++)?")
_FILE_WORD = re.compile(r"(?i)file$|^(?:readme|licen[cs]e|changelog|secrets?|credentials?)$")


class CitedLines(NamedTuple):
    target: str  # the note, as a link names it
    first_line: int  # 0 where the citation gives no lines
    last_line: int


class Provenance(NamedTuple):
    target: str
    url: str  # the original page, or empty


@dataclass(frozen=True, slots=True)
class SkillStep:
    number: int
    title: str
    text: str  # the whole step as Markdown, with `\$1` read as `$1`
    citations: list[CitedLines]


@dataclass(frozen=True, slots=True)
class SkillDocument:
    name: str
    description: str
    properties: dict[str, Any]
    title: str
    body: str  # with `\$1` read as `$1`, and without amem's stamp
    steps: list[SkillStep]
    inputs: dict[str, list[str]]  # each placeholder, and what stood in its place in the notes
    sources: list[Provenance]
    instructions: str  # the body without the footer's heading and links
    error: FormatError | None


def render_skill(name: str, description: str, body: str, metadata: Mapping[str, str] | None = None) -> str:
    """`body` is plain Markdown; what Claude Code would take for an argument is escaped here."""
    properties: dict[str, Any] = {"name": name, "description": squeeze(description)}
    if metadata:
        properties["metadata"] = dict(metadata)
    return render_document(properties, f"\n{escape_arguments(body).strip()}\n")


def parse_skill(text: str, *, is_reference: bool = False) -> SkillDocument:
    """Never raises. Steps are numbered headings or, failing those, the items of numbered lists.

    Claude Code reads a reference file as it is, so nothing in one is escaped.
    """
    document = split_document(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    body = without_stamp(document.body)
    body = body if is_reference else unescape_arguments(body)
    lines = body.split("\n")
    blocks = parse_blocks(body)
    footer_first, footer_last = _section(blocks, SOURCES, len(lines))
    outside_footer = [block for block in blocks if not footer_first <= block.first_line <= footer_last]
    remarks = (_FOOTER_ENTRY.sub("", line).rstrip() for line in lines[footer_first:footer_last])
    return SkillDocument(
        name=as_text(document.properties.get("name")),
        description=squeeze(as_text(document.properties.get("description"))),
        properties=document.properties,
        title=next((squeeze(block.text) for block in blocks if block.level == 1), ""),
        body=body,
        steps=_steps(outside_footer, lines),
        inputs=_inputs(outside_footer),
        sources=[source for line in lines[footer_first:footer_last] if (source := _provenance(line))],
        instructions="\n".join([*lines[: footer_first - 1], *filter(None, remarks), *lines[footer_last:]]),
        error=document.error,
    )


def _section(blocks: list[Block], title: str, line_count: int) -> tuple[int, int]:
    """The lines of the last section with this heading; an empty range past the end if there is none."""
    headings = [block for block in blocks if block.kind == "heading" and not block.depth and not block.quoted]
    for position, heading in reversed(list(enumerate(headings))):
        if heading.level > 1 and heading.text.strip().lower() == title.lower():
            later = (other.first_line - 1 for other in headings[position + 1 :] if other.level <= heading.level)
            return heading.first_line, next(later, line_count)
    return line_count + 1, line_count


def _steps(blocks: list[Block], lines: list[str]) -> list[SkillStep]:
    headings = [block for block in blocks if block.level > 1 and _STEP_HEADING.match(block.text)]
    starts = headings or [b for b in blocks if b.kind == "item" and b.ordered and b.depth == 1]
    positions = {id(block): position for position, block in enumerate(blocks)}
    steps: list[SkillStep] = []
    for start, stop in pairwise([*(positions[id(block)] for block in starts), len(blocks)]):
        first = last = blocks[start]
        for block in blocks[start + 1 : stop]:
            if block.kind == "heading" and (not headings or block.level <= first.level):
                break
            last = block
        text = "\n".join(lines[first.first_line - 1 : last.last_line])
        numbered = _STEP_HEADING.match(first.text) if headings else None
        number, title = (int(numbered[1]), numbered[2]) if numbered else (len(steps) + 1, first.text.split("\n")[0])
        steps.append(SkillStep(number, squeeze(title), text, read_citations(text)))
    return steps


def read_citations(text: str) -> list[CitedLines]:
    """The links on `Source:` lines, each with its ranges of lines."""
    cited = []
    for line in _CITATION_LINE.findall(text):
        for link in _LINK.finditer(line):
            for first, last in _RANGE.findall(link["ranges"]) or [("0", "")]:
                cited.append(CitedLines(_target(link), int(first), int(last or first)))
    return list(dict.fromkeys(cited))


def with_citations(text: str, rewrite: Callable[[CitedLines], str | None]) -> str:
    """`rewrite` gives a citation's new text, or None to leave its link as it is."""

    def link(found: re.Match[str]) -> str:
        ranges = _RANGE.findall(found["ranges"]) or [("0", "")]
        new = [rewrite(CitedLines(_target(found), int(first), int(last or first))) for first, last in ranges]
        return ", ".join(filter(None, new)) if all(new) else found[0]

    return _CITATION_LINE.sub(lambda line: _LINK.sub(link, line[0]), text)


def without_citations(text: str) -> str:
    """Whatever else stands on a `Source:` line stays, to be checked like any other text."""

    def rest(line: re.Match[str]) -> str:
        return _LINK.sub("", line[0].partition(":")[2]).strip(" ,*_") if _LINK.search(line[0]) else line[0]

    return _CITATION_LINE.sub(rest, text)


def _target(link: re.Match[str]) -> str:
    return wikilink_target(link["wiki"]) if link["wiki"] else unquote(link["file"])


def _provenance(line: str) -> Provenance | None:
    link = _LINK.search(line)
    return Provenance(_target(link), next(iter(find_urls(line[link.end() :])), "")) if link else None


def _inputs(blocks: list[Block]) -> dict[str, list[str]]:
    """List items that start with a placeholder, under whatever heading, since that may be in any language."""
    inputs: dict[str, list[str]] = {}
    for block in blocks:
        if block.kind == "item" and re.match(r"`<[^<>`]+>`", block.text):
            name, *values = code_spans(block.text)
            inputs.setdefault(name, []).extend(values)
    return inputs


def escape_arguments(text: str) -> str:
    return re.sub(_ARGUMENT, r"\\$", text)


def unescape_arguments(text: str) -> str:
    return re.sub(rf"(?<!\\)\\{_ARGUMENT}", "$", text)


def load_faults(text: str) -> list[tuple[int, str]]:
    """(line, what would happen) for each place where Claude Code acts on the text instead of showing it."""
    lines = list(enumerate(text.split("\n"), 1))
    found = [
        (number, effect)
        for effect, pattern in _ON_LOAD.items()
        if pattern.search(text)
        for number, line in lines
        if pattern.search(line)
    ]
    return sorted([*found, *((number, _READS_FILE) for number, line in lines if "@" in line and _names_a_file(line))])


def _names_a_file(line: str) -> bool:
    """Claude Code reads any `@path` that exists. An annotation, an npm package or an address is taken for none."""
    start, has_packages = len(line) - len(line.lstrip(" \t*")), _PACKAGE_LINE.search(line)
    for mention in _MENTION.finditer(line):
        word, is_called = mention.groups()
        is_annotation = is_called or (mention.start() == start and word.isidentifier() and not _FILE_WORD.search(word))
        is_package = has_packages and _PACKAGE.fullmatch(word.rstrip("`.,;)"))
        if not (is_annotation or is_package or word.replace(".", "").isdigit()):
            return True
    return False


def runs_on_load(text: str) -> bool:
    return any(effect.startswith("would run") for _, effect in load_faults(text))


def skill_name(text: str) -> str:
    """A valid name made of the text's Latin letters and digits; empty if it has none."""
    letters = unicodedata.normalize("NFKD", text.casefold().translate(str.maketrans("łøđı", "lodi", "'’")))
    name = ""
    for word in re.findall(r"[a-z0-9]+", re.sub(r"[\u0300-\u036f]", "", letters)):
        if name and len(name) + 1 + len(word) > MAX_NAME_CHARS:
            break
        name = f"{name}-{word}" if name else word[:MAX_NAME_CHARS]
    return f"{name}-skill" if name in _RESERVED_NAMES else name


def name_fault(name: str) -> str | None:
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME_CHARS:
        return f"the name must be 1 to {MAX_NAME_CHARS} lower-case letters and digits, with single hyphens between"
    return f"Claude Code reserves the name `{name}`" if name in _RESERVED_NAMES else None


def description_fault(description: str) -> str | None:
    if not 1 <= len(description) <= MAX_DESCRIPTION_CHARS:
        return f"the description must be 1 to {MAX_DESCRIPTION_CHARS:,} characters"
    return "the description cannot hold `<`, `>` or `---`" if re.search("[<>]|---", description) else None
