"""Captions as timestamped paragraphs, with each key frame where it appears."""

import re
from collections.abc import Collection, Iterable, Sequence

from amem.text.escaping import escaped
from vault_schema.captions import Cue

_PARAGRAPH_SECONDS = 20
_LONGEST_PARAGRAPH_SECONDS = 45
_PAUSE_SECONDS = 2.5
_SENTENCE_ENDS = tuple(".!?。！？")


def timestamp(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes:02}:{second:02}"


def preferred_language(offered: Collection[str], wanted: Iterable[str]) -> str:
    """`de` also takes `de-AT`, `deu` and `ger`. With no match, the first one offered."""
    for tag in wanted:
        exact = [name for name in offered if name.lower() == tag.lower()]
        if matches := exact or [name for name in offered if _language(name) == _language(tag)]:
            return matches[0]
    return next(iter(offered))


def _language(tag: str) -> str:
    from langcodes import Language

    code = re.split(r"[-_.]", tag.lower())[0]
    try:
        return Language.get(code).prefer_macrolanguage().language or code
    except ValueError:  # no tag, but perhaps a name such as `English`
        return code[:2]


def render_transcript(cues: Sequence[Cue], pictures: Sequence[tuple[float, str]] = (), url: str = "") -> str:
    """`pictures` are (seconds, Markdown), in order. With a `url`, each timestamp links to its moment."""
    waiting = list(pictures)
    blocks = ["## Transcript"]
    paragraph: list[Cue] = []
    for cue in cues:
        # A picture goes before the first cue that is mostly spoken while it shows.
        due = [markdown for seconds, markdown in waiting if seconds <= (cue.start + cue.end) / 2]
        if paragraph and (due or _starts_paragraph(paragraph, cue)):
            blocks.append(_paragraph(paragraph, url))
            paragraph = []
        blocks += due
        del waiting[: len(due)]
        paragraph.append(cue)
    return "\n\n".join([*blocks, _paragraph(paragraph, url), *(markdown for _, markdown in waiting)])


def _starts_paragraph(paragraph: list[Cue], cue: Cue) -> bool:
    length = cue.start - paragraph[0].start
    return (
        cue.start - paragraph[-1].end >= _PAUSE_SECONDS
        or length >= _LONGEST_PARAGRAPH_SECONDS
        or (length >= _PARAGRAPH_SECONDS and paragraph[-1].text.endswith(_SENTENCE_ENDS))
    )


def _paragraph(cues: list[Cue], url: str) -> str:
    start = cues[0].start
    moment = f"&t={int(start)}s" if "youtube.com/watch?" in url else f"#t={int(start)}"
    address = (url.partition("#")[0] + moment).replace("(", "%28").replace(")", "%29").replace(" ", "%20")
    label = f"[{timestamp(start)}]({address})" if url else f"**{timestamp(start)}**"
    return f"{label} {escaped(' '.join(cue.text for cue in cues))}"
