"""What a model or an agent is given to write from, and how a model is asked."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from amem.evidence.claims import FAITHFULNESS
from amem.model import ModelError, Rejected
from amem.tasks.configured_model import ConfiguredModel
from amem.tasks.task import TEXT_SCHEMA, TaskKind, fitting, json_size, list_schema, object_schema
from amem.text.document import Document
from amem.text.escaping import visible
from amem.text.secrets import redact
from amem.text.words import words
from amem.topics.claims import CheckedClaims, as_markdown, check_claims, question_fault, question_faults
from amem.topics.texts import SourceText
from vault_schema.markdown import plain_text
from vault_schema.topic_citations import Reference
from vault_schema.topic_claims import TopicQuote

TIERS = (
    "A tier ranks where a source was published, not whether it is right: 1 is official or peer-reviewed,"
    " 2 is established secondary, and 3 is all else, including official sites that amem does not know."
)
_CLAIM_RULES = (
    "Write each claim as a few plain sentences of your own, in the language of the question, and back it with up to"
    " four quotes: whole sentences or code, never a bare heading, copied exactly from the source with its Markdown,"
    " each with its source's id. A claim must be clear without its quotes. Quote around links and HTML. Say where"
    f" sources disagree, and if one is retracted or withdrawn. {FAITHFULNESS}"
)
_FOLLOW_UP_RULES = (
    "Add at most `cap` follow-up questions that the evidence raises and leaves open, none of them among"
    " `known_questions`: each one line of at most 300 characters that stands on its own, with no URL."
)
_SHOWN_DETAILS = ("authors", "published", "note_date", "url")
_LEAST_WORDS = 5
_GAP = "\n[…]\n"
_ANSWER = (
    "Answer `question` only with what you can quote, in at most 8 claims, the most direct answer first. If no source"
    " answers it, give no claims: amem then records that there is no direct answer."
)
_QUOTES = list_schema(object_schema(source=TEXT_SCHEMA, quote=TEXT_SCHEMA))
_CLAIMS = list_schema(object_schema(text=TEXT_SCHEMA, quotes=_QUOTES))
EVIDENCE_BYTES = 38_000

# From search results.
RESEARCH_TASK = TaskKind(
    "topic_research",
    f"{_ANSWER} {_CLAIM_RULES} {_FOLLOW_UP_RULES}",
    object_schema(claims=_CLAIMS, follow_ups=list_schema(TEXT_SCHEMA)),
)
# From the quotes of earlier level notes or findings.
COMPOSE_TASK = TaskKind("topic_compose", f"{_ANSWER} {_CLAIM_RULES}", object_schema(claims=_CLAIMS))
OVERVIEW_TASK = TaskKind(
    "topic_overview",
    "Sum up what the evidence says on `subject` in at most 4 claims, for a reader who will read no further."
    f" {_CLAIM_RULES}",
    object_schema(claims=_CLAIMS),
)
# An agent writes a dossier at once. A model, whose window may be small, composes each question and then the overview.
SYNTHESIS_INSTRUCTIONS = (
    "Write one current answer on the subject, as an article for someone who has read none of the sources. amem puts a"
    " link after each claim and keeps the quotes in a file beside it. `overview` is two to four claims that answer the"
    " brief for a reader who will read no further. `claims` are the paragraphs of the article, in the order of its"
    " argument, each with its section as `heading`. Explain each term, and say who each person is, where it first"
    " comes up. Compare options in a table: one claim for each row, with the same `columns`, such as"
    " `Option | Suits | Costs`, and the row's cells in `text`, also with `|` between them. `open_questions` are up to"
    f" four that matter to the brief and that no source answers. Do not tell of the research itself. {_CLAIM_RULES}"
)


@dataclass(frozen=True)
class EvidenceText:
    id: str  # what a quote names as its source
    title: str
    url: str
    tier: str
    details: dict[str, str]  # its authors, date and address, where known, and the path of a note
    text: str  # `[…]` marks what was left out


def tier_legend(references: Iterable[Reference]) -> str:
    return f"\n\n{TIERS}" if any(reference.tier_text for reference in references) else ""


def numbered(texts: Iterable[SourceText]) -> dict[str, SourceText]:
    return {f"S{number}": text for number, text in enumerate({text.path: text for text in texts}.values(), 1)}


def present(
    sources: dict[str, SourceText], quotes: Sequence[TopicQuote], room: int, *, whole: bool
) -> list[EvidenceText]:
    """About `room` bytes of evidence, and twice as much of each of the first sources. `quotes` come best first.

    With `whole`, a writer sees the paragraphs around the quotes, or the full text if it fits.
    """
    evidence = []
    shares = [2 if whole and 3 * position < len(sources) else 1 for position in range(len(sources))]
    for position, (name, text) in enumerate(sources.items()):
        reference = text.reference
        details = {key: value for key, value in reference.details.items() if key in _SHOWN_DETAILS}
        details |= {"note": text.path} if reference.is_note else {}
        empty = EvidenceText(name, reference.plain_title, reference.url, reference.tier_text or "none", details, "")
        share = room * shares[position] // sum(shares[position:]) - json_size(asdict(empty))
        own = [quote for quote in quotes if quote.path == text.path]
        quoted = _GAP.join(fitting(dict.fromkeys(map(as_markdown, own)), share))
        if body := (_paragraphs(text.document, own, share) if whole else "") or quoted:
            evidence.append(replace(empty, text=redact(body)))
            room -= json_size(asdict(evidence[-1]))
    return evidence


def _paragraphs(document: Document, quotes: Sequence[TopicQuote], room: int) -> str:
    """In their order, as many as fit: each quote's block with the two beside it, and then the text from its start."""
    blocks = [block for block in document.blocks if block.kind != "html" and words(plain_text(block.text))]
    lines = [line if not line.startswith("![") or plain_text(line) else "" for line in _shown_lines(document)]
    texts = ["\n".join(lines[block.first_line - 1 : block.last_line]).strip() for block in blocks]
    starts = [block.first_line for block in blocks]
    shown: set[int] = set()

    def add(at: int) -> bool:
        nonlocal room
        if (cost := 0 if at in shown else json_size(texts[at] + _GAP)) > room:
            return False
        shown.add(at)
        room -= cost
        return True

    for at in (bisect_right(starts, quote.first_line) - 1 for quote in quotes):
        if at >= 0 and add(at):
            for beside in (at + 1, at - 1):
                if 0 <= beside < len(blocks) and len(words(blocks[beside].text)) >= _LEAST_WORDS:
                    add(beside)
    for at in range(len(blocks)):
        if not add(at):
            break
    return "".join(("\n\n" if at - 1 in shown or not at else _GAP) + texts[at] for at in sorted(shown)).strip()


def _shown_lines(document: Document) -> list[str]:
    """Without comments, and without the lines that hold a secret, since neither could be quoted."""
    lines = zip(document.visible_lines(), document.lines, document.redacted.lines, strict=False)
    return [visible(shown) if line == clean else _GAP.strip() for shown, line, clean in lines]


def ask_for_claims(
    model: ConfiguredModel,
    kind: TaskKind,
    facts: dict[str, Any],
    texts: Iterable[SourceText],
    quotes: Sequence[TopicQuote],
    files: Iterable[Path],
    warnings: list[str],
) -> CheckedClaims | None:
    """The claims that hold. None if the model fails or every claim does; `warnings` gets what went wrong.

    `files` are the topic's own documents that the facts and quotes come from.
    """
    room = min(model.input_bytes, EVIDENCE_BYTES) - json_size(facts) - 50
    # In a small window, a few sources at a useful length beat a scrap of each.
    shown = dict(list(numbered(texts).items())[: max(room // 900, 1)])
    material = {
        **facts,
        "evidence": [asdict(item) for item in present(shown, quotes, room, whole=kind is RESEARCH_TASK)],
    }
    note_ids = [*map(str, files), *(text.note_id for text in shown.values() if text.note_id)]

    def faults(reply: Any) -> list[str]:
        return check_claims(reply["claims"], shown).faults + question_faults(reply.get("follow_ups", []), "follow-up")

    tiers = tier_legend(text.reference for text in shown.values())
    try:
        reply = model.ask(replace(kind, instructions=kind.instructions + tiers), material, note_ids, faults)
    except ModelError as error:
        if not (isinstance(error, Rejected) and check_claims(error.reply["claims"], shown).passages):
            warnings.append(f"the model's text was not used: {error}")
            return None
        reply = error.reply
    checked = check_claims(reply["claims"], shown)
    checked.follow_ups = [question.strip() for question in reply.get("follow_ups", []) if not question_fault(question)]
    warnings += (f"the model's {fault}; it was left out" for fault in checked.faults)
    return checked
