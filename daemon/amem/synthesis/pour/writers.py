"""A synthesis in the words of a model or an agent: what they are given, and what is kept of what they write."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from amem.model import ModelError, Rejected
from amem.synthesis.pour.digest import Digest, dated_claim, quote_of
from amem.synthesis.pour.results import Contradiction, EvidenceEntry, PourClaim, Sections
from amem.synthesis.reading.statements import Statement
from amem.synthesis.written import EVIDENCE, RULES, ClaimReader, check_shape, unverified
from amem.tasks.configured_model import ConfiguredModel
from amem.tasks.task import TEXT_SCHEMA, TaskKind, json_size, list_schema, object_schema
from amem.vault.plain import plain_data

_INSTRUCTIONS = (
    "Write a synthesis of what these notes say on the topic. `summary` is two or three paragraphs of connected prose,"
    " each a list of one-sentence claims. `decisions` holds what was decided, with the reason if one is given."
    " `contradictions` holds one sentence for each conflict between two sources, quoting both. Leave a list empty if"
    " the notes have nothing for it. Entries whose provenance is `graph` are only linked to a match: use them as"
    f" context. {RULES}"
)
_CLAIM = object_schema(text=TEXT_SCHEMA, evidence=EVIDENCE)
_SCHEMA = object_schema(
    summary=list_schema(object_schema(claims=list_schema(_CLAIM, fewest=1, most=10)), fewest=1, most=3),
    decisions=list_schema(_CLAIM, most=20),
    contradictions=list_schema(_CLAIM, most=20),
)
POUR_TASK = TaskKind("pour", _INSTRUCTIONS, _SCHEMA)
_PASSAGES_PER_ENTRY = 8
_MOST_BYTES = 40_000


def evidence_entries(digest: Digest, most_bytes: int = _MOST_BYTES) -> list[EvidenceEntry]:
    """Every entry's first passage, then every entry's second, and so on, for as long as they fit."""
    ranked = digest.evidence()
    entries: dict[str, EvidenceEntry] = {}
    room = min(most_bytes, _MOST_BYTES)
    for rank in range(_PASSAGES_PER_ENTRY):
        for one, passages in ranked.items():
            source = one.source
            texts = [passage.one_line for passage in passages if passage.one_line]
            if rank >= len(texts):
                continue
            facts = source.title, source.facts.author, source.date, one.hit.provenance
            entry = entries.get(source.key) or EvidenceEntry(source.key, source.path, *facts, [])
            cost = json_size(texts[rank]) + (0 if entry.passages else json_size(plain_data(entry)))
            if cost <= room:
                room -= cost
                entry.passages.append(texts[rank])
                entries[source.key] = entry
    return list(entries.values())


def _verify(digest: Digest, written: Mapping[str, Any]) -> tuple[Sections, list[str]]:
    reader = ClaimReader({one.source: one.statements for one in digest.evidence()})

    def sound(place: str, items: list[Any], disputed: bool = False) -> list[tuple[str, list[Statement]]]:
        claims = (reader.read(f"{place}[{at}]", item, disputed=disputed) for at, item in enumerate(items))
        return [(claim.text, reader.statements(claim)) for claim in claims if claim]

    summary = []
    for at, part in enumerate(written["summary"]):
        if claims := sound(f"summary[{at}].claims", part["claims"]):
            summary.append([PourClaim(text, list(map(quote_of, evidence))) for text, evidence in claims])
    decisions = [dated_claim(*claim, with_author=True) for claim in sound("decisions", written["decisions"])]
    contradictions = [_contradiction(*claim) for claim in sound("contradictions", written["contradictions"], True)]
    return Sections(summary=summary, decisions=decisions, contradictions=contradictions), reader.faults


def _contradiction(text: str, evidence: list[Statement]) -> Contradiction:
    evidence = sorted(evidence, key=lambda one: one.source.date or "~")
    first, last = evidence[0].source, evidence[-1].source
    sides = [dated_claim(one.one_line or one.text, [one], with_author=True) for one in evidence]
    later = last.key if first.date and last.date and first.date < last.date else None
    return Contradiction("other", text, sides, later)


def _completed(digest: Digest, written: Sections, extractive: Sections) -> Sections:
    """Adds amem's timeline and gaps, and the decisions and contradictions that the writer left out."""

    def places(*claims: PourClaim) -> set[tuple[str, int]]:
        return {(quote.entry, quote.lines[0]) for claim in claims for quote in claim.quotes}

    decided = places(*written.decisions)
    decisions = [*written.decisions, *(claim for claim in extractive.decisions if decided.isdisjoint(places(claim)))]
    disputed = [places(*one.sides) for one in written.contradictions]
    unseen = [one for one in extractive.contradictions if not any(places(*one.sides) <= seen for seen in disputed)]
    decisions.sort(key=lambda claim: claim.date or "~")
    contradictions = [*written.contradictions, *unseen]
    return digest.with_the_rest(
        replace(extractive, summary=written.summary, decisions=decisions, contradictions=contradictions)
    )


def by_agent(digest: Digest, extractive: Sections, synthesis: Mapping[str, Any]) -> Sections:
    written = {"decisions": [], "contradictions": [], **synthesis}
    check_shape(written, POUR_TASK.schema)
    sections, faults = _verify(digest, written)
    if faults:
        raise unverified(faults)
    return _completed(digest, sections, extractive)


def by_model(
    model: ConfiguredModel, topic: str, digest: Digest, extractive: Sections, notices: list[str]
) -> Sections | None:
    """None if the model wrote no summary that passes. `notices` gets what went wrong."""
    material = {
        "topic": topic,
        "entries": plain_data(evidence_entries(digest, model.input_bytes - json_size(topic) - 40)),
    }
    note_ids = [one.hit.id for one in digest.evidence()]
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
    return _completed(digest, sections, extractive)
