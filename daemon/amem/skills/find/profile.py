"""All that finding needs to know of one note. It depends on that note alone."""

import json
import math
import re
from array import array
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from amem.skills.find.cards import card_text
from amem.skills.find.gaps import Gap, find_gaps
from amem.skills.find.kinds import NoteKind, note_kind
from amem.skills.find.naming import note_title
from amem.skills.find.orders import is_order
from amem.skills.find.programs import EVERYDAY
from amem.skills.find.sources import read_sources
from amem.skills.find.steps import Procedure, content_blocks, find_steps
from amem.text.comments import visible_blocks
from amem.text.words import terms
from amem.vault.index import Entry
from vault_schema.note import file_stem
from vault_schema.properties import find_property
from vault_schema.yaml_text import as_list

MAX_CHARS = 100_000
# Leads the term of a program and its subcommand, as in `$git bisect`. It sorts before every word.
COMMAND_MARK = "$"
_COMMAND_CHARS = 200
_COUNT_WEIGHTS = [math.log2(1 + count) for count in range(33)]
_TITLE_WEIGHT = 2.5
_COMMAND_WEIGHT = 1.0
_ADDRESS = re.compile(r"\]\([^()\s]*+\)|https?://\S++")


class Wording(NamedTuple):
    """How much the note says each stem or command, whatever other notes say."""

    terms: str  # one to a line
    amounts: bytes  # a float for each


class StepFacts(NamedTuple):
    kind: NoteKind
    has_steps: bool
    is_how_to: bool
    is_only_source: bool  # it has source code, and no command or configuration
    is_marked: bool  # `amem: recurring`
    steps: int
    commands: int
    chars: int
    gaps: list[Gap]
    pages: list[str]  # the canonical URLs that it says it was made from
    sources: list[str]  # the notes that it says it was made from, as it links to them

    @property
    def may_be_grouped(self) -> bool:
        """By rule, which puts precision first."""
        return self.has_steps and (self.kind == "note" or self.is_marked)

    @classmethod
    def from_json(cls, text: str) -> "StepFacts":
        facts = cls(**json.loads(text))
        return facts._replace(gaps=[Gap(*gap) for gap in facts.gaps])


class Profile(NamedTuple):
    facts: StepFacts
    wording: Wording
    card: str  # empty if no judge need see the note


def read_profiles(notes: Sequence[tuple[Entry, str, int]]) -> list[Profile]:
    """Of (entry, body, its first line). Stage by stage, so that the code stays in the processor's cache."""
    entries, bodies = [entry for entry, _, _ in notes], [body[:MAX_CHARS] for _, body, _ in notes]
    titles = list(map(note_title, entries, bodies))
    blocks = list(map(visible_blocks, bodies, (line for _, _, line in notes)))
    procedures = [Procedure(content, find_steps(content)) for content in list(map(content_blocks, blocks, titles))]
    facts = list(map(_step_facts, entries, titles, bodies, procedures))
    cards = list(map(_card, entries, titles, procedures, facts))
    names = (f"{title} {file_stem(e.path)} {' '.join(e.aliases[:5])}" for title, e in zip(titles, entries, strict=True))
    return list(map(Profile, facts, map(read_wording, names, procedures), cards))


def _step_facts(entry: Entry, title: str, body: str, procedure: Procedure) -> StepFacts:
    marks, (pages, sources) = _marks(entry), read_sources(entry, body)
    is_procedure = "procedure" in marks
    return StepFacts(
        kind="note" if is_procedure else note_kind(entry, title, body, len(procedure.steps)),
        has_steps=is_procedure or procedure.has_steps,
        is_how_to=is_procedure or procedure.is_how_to,
        is_only_source={step.kind for step in procedure.steps} & {"command", "config", "source"} == {"source"},
        is_marked="recurring" in marks,
        steps=procedure.step_count,
        commands=sum(step.kind in ("command", "config", "source") for step in procedure.steps),
        chars=procedure.prose_chars,
        gaps=find_gaps(procedure.blocks, procedure.steps, bool(entry.url), is_order(title)),
        pages=pages,
        sources=sources,
    )


def _card(entry: Entry, title: str, procedure: Procedure, facts: StepFacts) -> str:
    origin = entry.origin.partition("/")[0] or ("summary" if facts.pages or facts.sources else "")
    has_card = facts.is_marked or (facts.kind not in ("log", "skill") and bool(procedure.blocks))
    return card_text(entry, title, procedure, origin) if has_card else ""


def read_wording(title: str, procedure: Procedure) -> Wording:
    """Headings count twice. Source code is left out: its words are its language's, whatever the job."""
    prose = [block.text for block in procedure.blocks if block.kind not in ("code", "html")]
    headings = [block.text for block in procedure.blocks if block.kind == "heading"]
    commands = procedure.commands
    counts = Counter(terms(_ADDRESS.sub(" ", " ".join([title, *prose, *headings]))))
    counts.update(terms(" ".join(command.text[:_COMMAND_CHARS] for command in commands)))
    wording = {
        term: _COUNT_WEIGHTS[count if count < 32 else 32]
        for term, count in counts.items()
        if 1 < len(term) < 30 and not term.isdigit()
    }
    actions = Counter(c.action for c in commands if c.program and c.program not in EVERYDAY)
    wording |= {COMMAND_MARK + action: _COUNT_WEIGHTS[min(n, 32)] + _COMMAND_WEIGHT for action, n in actions.items()}
    wording |= {term: wording[term] + _TITLE_WEIGHT for term in terms(title) if term in wording}
    return Wording("\n".join(wording), array("d", list(wording.values())).tobytes())


def _marks(entry: Entry) -> set[str]:
    return set(re.split(r"[,\s]+", " ".join(as_list(find_property(entry.properties, "amem"))).lower()))
