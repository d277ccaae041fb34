"""All that finding needs to know of one note. It depends on that note alone."""

import json
import math
import re
from collections import Counter
from typing import NamedTuple

from amem.skills.find.cards import card_text
from amem.skills.find.gaps import Gap, find_gaps
from amem.skills.find.kinds import NoteKind, note_kind
from amem.skills.find.naming import note_title
from amem.skills.find.orders import is_order
from amem.skills.find.programs import EVERYDAY
from amem.skills.find.sources import read_sources
from amem.skills.find.steps import Procedure, read_procedure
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


Wording = dict[str, float]  # how much the note says each stem or command, whatever other notes say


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


def read_profile(entry: Entry, body: str, first_line: int) -> Profile:
    body = body[:MAX_CHARS]
    title, marks = note_title(entry, body), _marks(entry)
    procedure = read_procedure(body, first_line, title)
    pages, sources = read_sources(entry, body)
    is_procedure = "procedure" in marks
    facts = StepFacts(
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
    origin = entry.origin.partition("/")[0] or ("summary" if pages or sources else "")
    has_card = facts.is_marked or (facts.kind not in ("log", "skill") and bool(procedure.blocks))
    wording = read_wording(f"{title} {file_stem(entry.path)} {' '.join(entry.aliases[:5])}", procedure)
    return Profile(facts, wording, card_text(entry, title, procedure, origin) if has_card else "")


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
    return wording | {term: wording[term] + _TITLE_WEIGHT for term in terms(title) if term in wording}


def _marks(entry: Entry) -> set[str]:
    return set(re.split(r"[,\s]+", " ".join(as_list(find_property(entry.properties, "amem"))).lower()))
