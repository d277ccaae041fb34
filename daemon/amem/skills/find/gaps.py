"""Places where a note sends its reader elsewhere for the steps."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from amem.skills.find.steps import Step
from amem.text.passages import split_sentences
from vault_schema.links import wikilink_targets
from vault_schema.markdown import Block, plain_text

# `bare`: the note is only a link. `cut`: the capture ends early. `note` is a gap only while that note is missing.
GapKind = Literal["bare", "cut", "page", "picture", "note"]
MAX_GAPS = 20
_BARE_BYTES = 160
_REMARK_BYTES = 400
_BLOCK_CHARS = 600

_URL = re.compile(r"https?://\S++")
_PAGE_LINK = re.compile(r"\[[^\[\]\n]{1,300}+\]\(https?://[^()\s]*+\)")
_MEDIA = re.compile(r"!\[|<(?:img|iframe|video)\b")
_CUT = re.compile(
    r"\W*+(?:continue reading|read the (?:full|rest|whole)|(?:subscribe|sign (?:in|up)|log in|upgrade) to (?:read|"
    r"continue reading|keep reading|unlock)|this (?:post|story|article) is for|member-only story"
    r"|阅读全文|登录后(?:查看|继续)|lire la suite|weiterlesen|seguir leyendo|czytaj dalej)"
)
_SENDS = re.compile(
    r"(?:^\W*+|[,;:(] ?|\b(?:and|then|just|now|please) )(?:follow|see|watch|read|consult|refer to|check out)\b"
    r"|\bby following\b|\bdo (?:what|as)\b"
    r"|\bas (?:described|shown|explained|documented|demonstrated|listed)\b"
    r"|\b(?:steps|instructions|commands|settings|script|rest|procedure)\b[^.]{0,40}?"
    r" (?:is|are) (?:\w+ )?(?:in|on|at|here)\b"
    r"|\b(?:steps|commands?|settings|values|snippet|config\w*) (?:from|in|at|shown) (?:the |this |\[|https?:|below)"
    r"|\bfrom the (?:original|linked|video|article|post)\b"
    r"|按照|照着|步骤见|参照|参考|参见|详见|请见|如图|见[下上]?图|见原文|见视频|看视频|参照して|참고|참조"
    r"|\b(?:suivez|suivre|voir|siehe|folge|folgen|sigue|siga|consulta|zobacz|postępuj|следуйте|смотри)\b"
)
_PAGE = re.compile(
    r"https?://|\b(?:video|webinar|original (?:page|post|article)|(?:source|linked) (?:page|article|guide)|the article"
    r"|blog post|vendor['’]s|vidéo|wideo)\b|原文|视频|官方文档|官网|動画|영상"
)
_PICTURE = re.compile(
    r"screenshot|!\[|\b(?:the|this) (?:image|picture|gif|photo)s? (?:below|above)|如图|见[下上]?图|截图"
)
_OPTIONAL = re.compile(
    r"\b(?:more|further|see also|background|examples?|context|why|discussion|optional(?:ly)?|alternative(?:ly)?|related"
    r"|siehe auch|voir aussi)\b|更多|延伸"
)
_ESSENTIAL_WORDS = "follow|steps|instructions|commands|the rest|remaining|video|screenshot|original"
_ESSENTIAL_UNSPACED = "按照|照着|步骤|视频|如图"
_ESSENTIAL = re.compile(rf"\b(?:{_ESSENTIAL_WORDS})\b|{_ESSENTIAL_UNSPACED}")
_HINTS = f"{_ESSENTIAL_WORDS}|{_ESSENTIAL_UNSPACED}".split("|")


class Gap(NamedTuple):
    kind: GapKind
    line: int
    target: str = ""  # of a `note`


def find_gaps(blocks: list[Block], steps: list[Step], has_source: bool, names_job: bool) -> list[Gap]:
    step_lines = {step.first_line for step in steps if step.kind == "listed"}
    # A title that promises a job, a link and no step: the remarks around the link do not make it a how-to.
    most_bytes = _REMARK_BYTES if names_job and not steps else _BARE_BYTES
    if len(steps) < 2 and not any(step.command for step in steps) and _is_bare(blocks, has_source, most_bytes):
        return [Gap("bare", blocks[0].first_line if blocks else 1)]
    gaps: list[Gap] = []
    for block in blocks:
        if block.kind in ("paragraph", "item") and len(gaps) < MAX_GAPS:
            gaps += _gaps_in(block, is_step=block.first_line in step_lines)
    return gaps


def _is_bare(blocks: list[Block], has_source: bool, most_bytes: int) -> bool:
    texts = [block.text for block in blocks if block.kind != "heading"]
    if len(texts) > 12 or any(block.kind == "code" for block in blocks):
        return False
    text = " ".join(texts)[:4000]
    points_away = has_source or _URL.search(text) or _MEDIA.search(text)
    return bool(points_away) and len(_URL.sub("", plain_text(_PAGE_LINK.sub("", text))).encode()) < most_bytes


def _gaps_in(block: Block, is_step: bool) -> Iterator[Gap]:
    text = block.text[:_BLOCK_CHARS]
    lower = text.lower()
    if _CUT.match(lower):
        yield Gap("cut", block.first_line)
    # Most paragraphs are told apart here, without being split into sentences.
    elif is_step or any(map(lower.__contains__, _HINTS)):
        for sentence in split_sentences(text.replace("。http", " http")):
            if gap := _gap(sentence, block.first_line, is_step):
                yield gap
                return


def _gap(sentence: str, line: int, is_step: bool) -> Gap | None:
    """The quicker tests come first."""
    lower = sentence.lower()
    if not (is_step or any(map(lower.__contains__, _HINTS))):
        return None
    if "[[" in (without_embeds := sentence.replace("![[", "")):
        gap = next((Gap("note", line, target) for target in wikilink_targets(without_embeds)), None)
    elif _PICTURE.search(lower):
        gap = Gap("picture", line)
    else:
        gap = Gap("page", line) if _PAGE.search(lower) else None
    words = _URL.sub("http", lower)
    is_needed = gap and (is_step or _ESSENTIAL.search(words)) and not _OPTIONAL.search(words)
    return gap if is_needed and _SENDS.search(lower) else None
