"""All that clustering and the checks need to know of one note."""

import json
import re
from collections import Counter
from collections.abc import Container
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from amem.skills.find.boilerplate import without_boilerplate
from amem.skills.find.gaps import Gap, find_gaps
from amem.skills.find.imperatives import names_a_job
from amem.skills.find.sources import Sources, read_sources
from amem.skills.find.steps import Step, content_blocks, count_steps, find_steps, is_procedure
from amem.skills.find.techniques import BELOW_WORDS, COMMAND_CHARS, code_names, command_terms
from amem.skills.find.titles import is_log, job_terms, job_title, title_terms
from amem.vault.index import Entry
from vault_schema.markdown import Block, parse_blocks
from vault_schema.yaml_text import as_list

MAX_CHARS = 100_000
_ACCOUNT_CHARS = 300
_SNIPPET_CHARS = 2000
_PITHY_CHARS = 400
_SAYS_NOTHING = frozenset({"clippings", "clipping", "inbox", "howto", "how-to", "til", "note", "notes", "readwise"})
_to_json = json.JSONEncoder(check_circular=False).encode


class Facts(NamedTuple):
    is_how_to: bool
    is_practical: bool  # a how-to, or an account of doing a job with too few steps to follow
    steps: int
    commands: int  # of the steps, those that are commands or snippets
    is_marked: bool  # `amem: recurring`
    names_job: bool
    chars: int
    gaps: list[Gap]
    sources: Sources

    def to_json(self) -> str:
        return _to_json(self._asdict())

    @classmethod
    def from_json(cls, text: str) -> "Facts":
        facts = cls(**json.loads(text))
        return facts._replace(gaps=[Gap(*gap) for gap in facts.gaps], sources=Sources(*facts.sources))


class Wording(NamedTuple):
    """A term is a word's stem, or one of `techniques`. A link counts by its words."""

    counts: dict[str, int]
    title: list[str]


def is_marked(entry: Entry) -> bool:
    texts = (text for key, value in entry.properties.items() if key.lower() == "amem" for text in as_list(value))
    return any("recurring" in re.split(r"[,\s]+", text.lower()) for text in texts)


def read_profile(
    entry: Entry, body: str, first_line: int, prints: bytes, boilerplate: Container[int]
) -> tuple[Facts, Wording]:
    """`prints` are the `line_prints` of the body's first MAX_CHARS."""
    body, marked = body[:MAX_CHARS], is_marked(entry)
    sources = read_sources(entry, body)
    stock_headings: set[int] = set()
    if boilerplate and not marked:
        body, stock_headings = without_boilerplate(body, prints, boilerplate)
    title = job_title(entry, body)
    blocks = content_blocks(parse_blocks(body, first_line), title)
    blocks = [block for block in blocks if block.first_line - first_line not in stock_headings]
    steps = find_steps(blocks, title)
    prose = [block for block in blocks if block.kind != "code"]
    chars = sum(len(block.text) for block in prose)
    commands = sum(step.kind in ("command", "snippet") for step in steps)
    may_count, names_job = marked or not is_log(entry, title), names_a_job(title)
    is_how_to = may_count and is_procedure(steps, title, chars)
    is_account = commands > 0 or (names_job and title.count(" ") > 1 and chars > _ACCOUNT_CHARS)
    facts = Facts(
        is_how_to=is_how_to,
        is_practical=is_how_to or (may_count and is_account),
        steps=count_steps(steps),
        commands=commands,
        is_marked=marked,
        names_job=names_job,
        chars=chars,
        gaps=find_gaps(blocks, steps, bool(entry.url), names_job),
        sources=sources,
    )
    return facts, _wording(entry, title, prose, steps)


def _wording(entry: Entry, title: str, prose: list[Block], steps: list[Step]) -> Wording:
    text = " ".join(block.text for block in prose if block.kind != "html")
    commands = [step.command for step in steps if step.command]
    once = [
        *(block.text for block in prose if block.kind == "heading"),
        *(command.text[:COMMAND_CHARS] for command in commands),
        *(tag for tag in entry.tags if tag not in _SAYS_NOTHING),
    ]
    counts = Counter(_terms(" ".join([text, *once])))
    # Code repeats its words, so each snippet says them once.
    for step in steps:
        if step.kind == "snippet":
            terms = dict.fromkeys(_terms(step.text[:_SNIPPET_CHARS]))
            # The names in a long listing came with it, and are not what the note is about.
            counts.update(terms.keys() if len(step.text) <= _PITHY_CHARS else filter(BELOW_WORDS.__le__, terms))
    counts.update(chain.from_iterable(map(command_terms, commands)))
    in_title = title_terms(entry, title)
    counts.update(in_title)
    return Wording(counts, in_title)


def _terms(text: str) -> "chain[str]":
    return chain.from_iterable(map(token_terms, text.split()))


@lru_cache(maxsize=100_000)
def token_terms(token: str) -> tuple[str, ...]:
    """Addresses, numbers and single letters say nothing of a job."""
    if "](" in token:
        shown, _, rest = token.partition("](")
        token = f"{shown} {rest.partition(')')[2]}"
    if "://" in token:
        token = token.partition("://")[0].removesuffix("https").removesuffix("http")
    return (*job_terms(token[:500]), *code_names(token[:500]))
