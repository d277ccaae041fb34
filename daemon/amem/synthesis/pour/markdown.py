"""A pour as Markdown."""

import re
from dataclasses import replace
from itertools import groupby
from textwrap import shorten

from amem.synthesis.pour.results import Contradiction, PourClaim, Poured, PouredEntry, PourQuote, Refinement, Sections
from amem.text.escaping import inline, table_cell, wikilink
from amem.text.words import counted
from vault_schema.fences import fenced
from vault_schema.pack import escape_path, link_target, render_place
from vault_schema.pour import EVIDENCE_HEADING, HEADING, NAMED
from vault_schema.text import squeeze

WRITERS = {
    "extractive": "Writer: extractive. No model was used: the passages are the sources' own, picked by their words.",
    "model": "Writer: model. amem checked the quotes, figures and code behind each claim, but not its meaning.",
    "agent": "Writer: agent. amem checked the quotes, figures and code behind each claim, but not its meaning.",
}
_BARE_CITATION = re.compile(r"\[Entry (\w+)\]$")
_NOT_IN_A_TOOLTIP = re.compile(r"[^\w,'-]")
_OPENING_CHARS = 90


class Renderer:
    def __init__(self, poured: Poured, *, sources: bool = False, title: str = "", on_command_line: bool = True) -> None:
        self._poured = poured
        self._title = title or poured.topic
        self._option = "add `--sources`" if on_command_line else "set `sources`"
        self._tables = sources
        self._entries = {entry.short_id: entry for entry in poured.entries}
        self._short_ids = {entry.id: entry.short_id for entry in poured.entries}

    def document(self, *, evidence: bool = False, closed: bool = True) -> str:
        """`evidence` appends each quote with its lines. `closed` ends with the count of what was cited."""
        poured = self._poured
        parts = [HEADING + inline(self._title)]
        if poured.status != "synthesis":
            return "\n\n".join([*parts, *self._fallback()])
        parts += [self._retrieval(), *self._sections(poured.sections, "##")]
        if poured.single_author:
            parts.append("Note: the entries credit at most one author, so this may reflect a single perspective.")
        parts += ["## Sources", self._table(poured.sections.cited()) if self._tables else self._sources_line()]
        parts.append(WRITERS[poured.writer])
        parts += map(self.refinement, poured.refinements)
        if evidence:
            parts += [EVIDENCE_HEADING, self._evidence()]
        return "\n\n".join([*parts, self.closing()] if closed else parts)

    def refinement(self, refinement: Refinement) -> str:
        parts = [f"## Refinement: {inline(refinement.topic)}"]
        cited = refinement.sections.cited()
        if not cited:
            return f"{parts[0]}\n\nNothing found beyond what is already cited."
        parts += [part for part in self._sections(refinement.sections, "###") if part != "### Summary"]
        return "\n\n".join([*parts, "### Additional Sources", self._table(cited)] if self._tables else parts)

    def closing(self) -> str:
        own, refinements = self._poured.sections, self._poured.refinements
        count = 1 + sum(map(bool, (own.steps, own.timeline, own.decisions, own.contradictions, own.gaps)))
        count += sum(bool(refinement.sections.cited()) for refinement in refinements)
        return f"Synthesis complete. {_entries(len(self._cited()))} cited across {counted(count, 'section')}."

    def _cited(self) -> list[PouredEntry]:
        """Without those that are only named."""
        every = (self._poured.sections, *(refinement.sections for refinement in self._poured.refinements))
        return [self._entries[short_id] for short_id in {key for sections in every for key in sections.quoted()}]

    def _fallback(self) -> list[str]:
        tip = "Tip: Use `amem capture` to capture more knowledge about this topic."
        if not self._poured.entries:
            return ["Nothing found: no note covers this topic.", tip]
        entry = self._poured.entries[0]
        facts = (
            f"[{entry.type}]",
            entry.author or "no author",
            entry.date or "no date",
            f"similarity {entry.similarity:.0%}",
        )
        return [
            f"**{bare_label(entry.title)}** {self._citation(entry.short_id)} {inline(' · '.join(facts))}",
            inline(entry.path),
            "\n".join(f"> {inline(line)}".rstrip() for line in entry.content.split("\n")),
            "Only 1 entry found for this topic. Showing results directly instead of synthesizing.",
            tip,
        ]

    def _retrieval(self) -> str:
        poured = self._poured
        searches = [search for search in poured.searches if search.step != "refinement"]
        count = sum(entry.found_by != "refinement" for entry in poured.entries)
        line = f"Retrieved {count} unique entries across {len(searches)} search passes"
        if grown := poured.graph_expansion:
            line += f" (graph expansion: {grown.seed_count} seed → {grown.expanded_count} after 1-hop neighbours)"
        if not poured.tag_topics:
            return f"{line}."
        topics = counted(len(poured.tag_topics), "related topic")
        return f"{line}.\nTag expansion: discovered {topics} from tag vocabulary."

    def _sections(self, sections: Sections, level: str) -> list[str]:
        paragraphs = ["\n".join(map(self._summary_claim, paragraph)) for paragraph in sections.summary]
        if sections.also:
            named = (f"{bare_label(claim.label)} {self._citation(claim.quotes[0].entry)}" for claim in sections.also)
            paragraphs.append(f"{NAMED[bool(paragraphs)]} {'; '.join(named)}.")
        bodies = {
            "Summary": "\n\n".join(paragraphs),
            "Steps": self._steps(sections.steps),
            "Timeline": "\n".join(f"- {self._claim(claim)}" for claim in sections.timeline),
            "Key Decisions": "\n".join(f"- {self._claim(claim)}" for claim in sections.decisions),
            "Contradictions": "\n".join(map(self._contradiction, sections.contradictions)),
            "Knowledge Gaps": "\n".join(f"- {_BARE_CITATION.sub(self._linked, gap)}" for gap in sections.gaps),
        }
        return [part for heading, body in bodies.items() if body for part in (f"{level} {heading}", body)]

    def _steps(self, steps: list[PourClaim]) -> str:
        parts = []
        for stage, own in groupby(enumerate(steps, 1), lambda pair: pair[1].section):
            parts += [stage and f"### {inline(stage)}", "\n".join(f"{at}. {self._claim(step)}" for at, step in own)]
        return "\n\n".join(filter(None, parts))

    def _summary_claim(self, claim: PourClaim) -> str:
        """An item of the reading list has a label: its note's title, which becomes a link."""
        if not claim.label:
            return self._claim(claim)
        title = wikilink(claim.quotes[0].path, claim.label).replace("*", "&#42;")
        byline = claim.author and f"by {bare_label(claim.author)}"
        # A passage may have been added to its note long after this day.
        day = claim.date and f"{'clipped' if claim.clipped else 'note dated'} {claim.date}"
        section = claim.section and f"under “{bare_label(claim.section)}”"
        weight = "in passing" if claim.in_passing else ""
        return self._claim(claim, ", ".join(filter(None, (title, byline, day, weight, section))))

    def _claim(self, claim: PourClaim, label: str = "") -> str:
        label = label or bare_label(claim.label).rstrip(".:")
        lead = f"**{label}{':' if claim.text else ''}**" if label else ""
        citations = map(self._citation, dict.fromkeys(quote.entry for quote in claim.quotes))
        line = " ".join(filter(None, (lead, inline(claim.text), *citations)))
        return f"{line}\n{fenced(claim.code, claim.language)}" if claim.code else line

    def _citation(self, short_id: str) -> str:
        if parent := self._parent(self._entries[short_id]):
            return f"[Entry {short_id}, structurally related]{self._target(short_id)} (linked to [Entry {parent}])"
        return f"[Entry {short_id}]{self._target(short_id)}"

    def _target(self, short_id: str) -> str:
        """An id tells a reader nothing, so the note's title is the link's tooltip."""
        entry = self._entries[short_id]
        title = squeeze(_NOT_IN_A_TOOLTIP.sub(" ", entry.title))
        return f'({link_target(entry.path)} "{_opening(title, _OPENING_CHARS)}")'

    def _linked(self, found: re.Match[str]) -> str:
        return found[0] + self._target(found[1])

    def _parent(self, entry: PouredEntry) -> str | None:
        return self._short_ids.get(entry.parent_id or "")

    def _contradiction(self, contradiction: Contradiction) -> str:
        verdict = " The later entry may supersede the earlier." if contradiction.superseded_by else ""
        sides = (f"\n  - {self._claim(side)}" for side in contradiction.sides)
        return f"- {inline(contradiction.description).rstrip('.')}.{verdict}{''.join(sides)}"

    def _sources_line(self) -> str:
        cited = self._cited()
        linked = sum(entry.provenance == "graph" for entry in cited)
        split = (
            f" — {len(cited) - linked} search, {linked} structurally-related" if self._poured.graph_expansion else ""
        )
        return f"Sources: {_entries(len(cited))} cited inline{split} ({self._option} for the full table)."

    def _table(self, short_ids: list[str]) -> str:
        graph = self._poured.graph_expansion is not None
        columns = ["#", "Short ID", "Type", "Author", "Date", "Preview", "Similarity"]
        columns += ["Provenance", "Note"] if graph else ["Note"]
        rows = [columns, ["---"] * len(columns)]
        for number, entry in enumerate((self._entries[short_id] for short_id in short_ids), 1):
            way = f"graph (via {parent})" if (parent := self._parent(entry)) else "search"
            facts = (f"[{entry.type}]", entry.author or "", entry.date or "", entry.preview, f"{entry.similarity:.0%}")
            place = (way, entry.path) if graph else (entry.path,)
            rows.append([str(number), entry.short_id, *map(table_cell, (*facts, *place))])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _evidence(self) -> str:
        every = (self._poured.sections, *(refinement.sections for refinement in self._poured.refinements))
        is_written = self._poured.writer != "extractive"
        listed: list[str] = []
        for sections in every:
            disputes = [
                PourClaim(one.description, [quote for side in one.sides for quote in side.quotes])
                for one in sections.contradictions
            ]
            for claim in (*replace(sections, contradictions=[]).claims(), *disputes):
                step = f"Step {sections.steps.index(claim) + 1}: " if claim in sections.steps else ""
                lines = dict.fromkeys(_evidence_line(quote) for quote in claim.quotes if quote.text)
                heading = f"\n**{step}{bare_label(_opening(claim.text, _OPENING_CHARS))}**"
                listed += [heading, *lines] if is_written else [line for line in lines if line not in listed]
        # List the path of every note used, so that amem stops indexing this file if one turns private.
        named = {key for sections in every for key in sections.quoted()}
        others = (entry for entry in self._poured.entries if entry.short_id not in named)
        mentioned = " ".join(self._poured.sections.gaps)
        rest = [
            f"\n- [Entry {one.short_id}] ({escape_path(one.path)})"
            for one in others
            if one.cited or one.short_id in mentioned
        ]
        return "\n".join(listed).strip() + "".join(rest)


def _evidence_line(quote: PourQuote) -> str:
    text = f'"{quote.text}"' if quote.exact else inline(quote.text)
    return f"- {text} — [Entry {quote.entry}] {render_place(quote.path, *quote.lines)}"


def _opening(text: str, most: int) -> str:
    """Cut between words, if it has any spaces."""
    text = text.replace("`", "").removeprefix("# ")
    return text if len(text) <= most else f"{shorten(text, most, placeholder='') or text[:most]}…"


def bare_label(label: str) -> str:
    """Escapes a title, so that it cannot close the bold text around it or look like a citation."""
    return inline(label).replace("*", "&#42;").replace("[Entry", "&#91;Entry")


def _entries(count: int) -> str:
    return f"{count} {'entry' if count == 1 else 'entries'}"
