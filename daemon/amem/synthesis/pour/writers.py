"""A synthesis in the words of a model or an agent: what they are given, and what is kept of what they write."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from amem.evidence.claims import Unverified
from amem.model import ModelError, Rejected
from amem.synthesis.pour.digest import Digest, dated_claim, quote_of, side_of_conflict
from amem.synthesis.pour.results import Contradiction, EvidenceEntry, PourClaim, Sections
from amem.synthesis.reading.key_passages import excerpts
from amem.synthesis.reading.statements import Statement
from amem.synthesis.written import EVIDENCE, RULES, ClaimReader, SourceFinder, check_shape, text_fault
from amem.tasks.configured_model import ConfiguredModel
from amem.tasks.task import MATERIAL_BYTES, TEXT_SCHEMA, TaskKind, json_size, list_schema, object_schema
from amem.text.escaping import inline
from amem.text.secrets import has_secret
from amem.vault.plain import plain_data
from vault_schema.origin import find_urls

_INSTRUCTIONS = (
    "Write a synthesis of what these notes say on the topic, for their owner. `summary` is two or three paragraphs of"
    " connected prose, each a list of one-sentence claims: the answer first, then how the notes add to or qualify each"
    " other. Pass over entries that are beside the point, and use those whose provenance is `graph` only as context."
    " If the question is how to do something, keep `summary` to one paragraph and give the procedure as `steps`, in"
    " order: each an action with its command or setting, its cost and its catch, in up to three sentences."
    " Alternatives are one step, which says when to choose each. Group more"
    " than six steps under a few short names, in `stage`; otherwise leave that empty."
    " `timeline` holds the events that show how the matter developed, each with its `date`"
    " (YYYY, YYYY-MM or YYYY-MM-DD), which is in its quote or is the entry's own; the day on which a page was clipped"
    " is no event."
    " `decisions` holds what the owner or their team decided, by whom and why. `contradictions` holds one sentence for"
    " each conflict of fact, quoting both sides; say which may supersede the other, if one does. Views that differ"
    " belong in the summary. `gaps`"
    " holds up to six sentences on what these entries leave unanswered, and what to capture next. Leave a list empty"
    f" if the notes have nothing for it. {RULES}"
)
_CLAIM = object_schema(text=TEXT_SCHEMA, evidence=EVIDENCE)
_SCHEMA = object_schema(
    summary=list_schema(object_schema(claims=list_schema(_CLAIM, fewest=1, most=10)), fewest=1, most=3),
    steps=list_schema(object_schema(stage=TEXT_SCHEMA, text=TEXT_SCHEMA, evidence=EVIDENCE), most=30),
    timeline=list_schema(object_schema(date=TEXT_SCHEMA, text=TEXT_SCHEMA, evidence=EVIDENCE), most=20),
    decisions=list_schema(_CLAIM, most=20),
    contradictions=list_schema(_CLAIM, most=20),
    gaps=list_schema(TEXT_SCHEMA, most=6),
)
POUR_TASK = TaskKind("pour", _INSTRUCTIONS, _SCHEMA)
_MOST_BYTES = MATERIAL_BYTES - 4000  # an agent gets amem's own draft as well
_LEAST_BYTES_PER_ENTRY = 1500
_DATE = re.compile(r"(\d{4})(?:-\d\d(?:-0?(\d\d?))?)?")


def evidence_entries(digest: Digest, most_bytes: int = _MOST_BYTES) -> list[EvidenceEntry]:
    """The best entries, each at a useful length. The first get twice the share of the rest."""
    room = min(most_bytes, _MOST_BYTES)
    most = max(room // _LEAST_BYTES_PER_ENTRY, 2)
    ranked = sorted(digest.notes, key=lambda one: not one.is_core)
    notes = [one for one in ranked if not (one.is_asked_for and one.step == "follow-up")][:most]
    notes += [one for one in ranked if one.is_asked_for and one not in notes][: most // 2]
    shares = [
        2 if one.is_core and one.dwells and (one.is_asked_for or at < len(notes) / 2) else 1
        for at, one in enumerate(notes)
    ]
    entries = []
    for at, one in enumerate(notes):
        source = one.source
        facts = source.title, source.facts.author, source.date_label, one.hit.provenance
        entry = EvidenceEntry(source.key, source.path, *facts, [])
        share = room * shares[at] // sum(shares[at:]) - json_size(plain_data(entry))
        entry.passages.extend(excerpts(source, one.topic, share, digest.marked(one)))
        if entry.passages:
            entries.append(entry)
            room -= json_size(plain_data(entry))
    return entries


def _verify(digest: Digest, written: Mapping[str, Any], find: SourceFinder | None = None) -> tuple[Sections, list[str]]:
    reader = ClaimReader((one.source for one in digest.notes), find)

    def sound(place: str, items: list[Any], disputed: bool = False) -> list[tuple[str, list[Statement]]]:
        claims = (reader.read(f"{place}[{at}]", item, disputed=disputed) for at, item in enumerate(items))
        return [(claim.text, reader.statements(claim)) for claim in claims if claim]

    def prose(place: str, items: list[Any]) -> list[PourClaim]:
        return [PourClaim(text, list(map(quote_of, evidence))) for text, evidence in sound(place, items)]

    paragraphs = [prose(f"summary[{at}].claims", part["claims"]) for at, part in enumerate(written["summary"])]
    sections = Sections(summary=list(filter(None, paragraphs)))
    for at, item in enumerate(written["steps"]):
        if not _is_plain(item["stage"]):
            reader.faults.append(f"steps[{at}]: its stage must be a few plain words")
        elif claim := reader.read(f"steps[{at}]", item):
            quotes = list(map(quote_of, reader.statements(claim)))
            sections.steps.append(PourClaim(claim.text, quotes, section=item["stage"]))
    for at, item in enumerate(written["timeline"]):
        if claim := reader.read(f"timeline[{at}]", item):
            if event := _event(item["date"], claim.text, reader.statements(claim)):
                sections.timeline.append(event)
            else:
                reader.faults.append(f"timeline[{at}]: its date is neither in its quotes nor that of its entry")
    sections.timeline.sort(key=lambda claim: claim.date or "")
    decisions = (dated_claim(*claim) for claim in sound("decisions", written["decisions"]))
    # The claim says who decided. A note's author may only be the one whom it sums up.
    sections.decisions.extend(replace(claim, label=claim.date or "") for claim in decisions)
    disputes = sound("contradictions", written["contradictions"], True)
    sections.contradictions.extend(_contradiction(*claim) for claim in disputes)
    for at, gap in enumerate(written["gaps"]):
        if not _is_plain(gap):
            reader.faults.append(f"gaps[{at}]: it must be one plain sentence, with no citation or URL")
        else:
            sections.gaps.append(inline(gap))
    return sections, reader.faults


def _is_plain(text: str) -> bool:
    """For a writer's words that no quote backs."""
    return not (text_fault(text) or has_secret(text) or find_urls(text))


def _event(date: str, text: str, evidence: list[Statement]) -> PourClaim | None:
    """None unless the date is a source's own, or its year and day are in the quotes."""
    found = _DATE.fullmatch(date.removesuffix(" (clipped)"))
    if found is None:
        return None
    quotes = list(map(quote_of, evidence))
    numbers = re.findall(r"[1-9]\d*", " ".join(f"{one.passage.heading} {one.text}" for one in evidence))
    if all(part in numbers for part in found.groups() if part):
        return PourClaim(text, quotes, found[0], found[0])
    source = next((one.source for one in evidence if (one.source.date or "").startswith(found[0])), None)
    return PourClaim(text, quotes, source.date_label or "", source.date) if source else None


def _contradiction(text: str, evidence: list[Statement]) -> Contradiction:
    """Which side holds is the writer's to say: a later draft does not overrule a manual."""
    evidence = sorted(evidence, key=lambda one: one.source.date or "~")
    return Contradiction("other", text, list(map(side_of_conflict, evidence)), None)


def _completed(written: Sections, extractive: Sections) -> Sections:
    """Adds the gaps and contradictions that amem can show and the writer left out. Decisions are the writer's pick."""

    def places(*claims: PourClaim) -> set[tuple[str, int]]:
        return {(quote.entry, quote.lines[0]) for claim in claims for quote in claim.quotes}

    disputed = [places(*one.sides) for one in written.contradictions]
    unseen = [one for one in extractive.contradictions if not any(places(*one.sides) <= seen for seen in disputed)]
    decisions = sorted(written.decisions, key=lambda claim: claim.date or "~")
    contradictions = [*written.contradictions, *unseen]
    gaps = [*written.gaps, *extractive.gaps]
    return replace(written, decisions=decisions, contradictions=contradictions, gaps=gaps)


def by_agent(digest: Digest, extractive: Sections, synthesis: Mapping[str, Any], find: SourceFinder) -> Sections:
    written = {"steps": [], "timeline": [], "decisions": [], "contradictions": [], "gaps": [], **synthesis}
    if isinstance(steps := written["steps"], list):
        written["steps"] = [{"stage": "", **step} if isinstance(step, Mapping) else step for step in steps]
    check_shape(written, POUR_TASK.schema)
    sections, faults = _verify(digest, written, find)
    if faults:
        raise Unverified(faults)
    return _completed(sections, extractive)


def by_model(
    model: ConfiguredModel, topic: str, digest: Digest, extractive: Sections, notices: list[str]
) -> Sections | None:
    """None if the model wrote no summary that passes. `notices` gets what went wrong."""
    material = {
        "topic": topic,
        "entries": plain_data(evidence_entries(digest, model.input_bytes - json_size(topic) - 40)),
    }
    note_ids = [one.hit.id for one in digest.notes]
    try:
        written = model.ask(POUR_TASK, material, note_ids, lambda reply: _verify(digest, reply)[1])
    except Rejected as rejected:
        written = rejected.reply
    except ModelError as error:
        notices.append(f"The model failed, so the extractive writer took over. {error}")
        return None
    sections, faults = _verify(digest, written)
    notices += [f"Dropped a claim of the model's: {fault}." for fault in faults]
    if not sections.summary:
        notices.append("No claim of the model's summary passed verification, so the extractive writer took over.")
        return None
    return _completed(sections, extractive)
