"""Findings in the words of a model, which also steers the loop, or of an agent."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from amem.evidence.claims import Unverified
from amem.model import Rejected
from amem.synthesis.aggregate.findings import LEVELS, OTHER, PackFinding
from amem.synthesis.aggregate.results import Stop
from amem.synthesis.aggregate.tools import NOTES_PER_SUBTOPIC, WHOLE_FILE_LINES, Environment, Result, is_short
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.written import EVIDENCE, MAX_CLAIMS, RULES, ClaimReader, check_shape, source_named
from amem.tasks.configured_model import ConfiguredModel
from amem.tasks.task import NUMBER_SCHEMA, TEXT_SCHEMA, TaskKind, fitting, json_size, list_schema, object_schema
from amem.text.secrets import has_secret
from amem.text.words import terms
from vault_schema.text import squeeze

_STATUS = {"type": "string", "enum": ["supported", "contradicted", "uncertain"]}
_FINDING = object_schema(text=TEXT_SCHEMA, subtopic=TEXT_SCHEMA, status=_STATUS, evidence=EVIDENCE)
_FINDING_RULES = (
    "A finding is one specific claim of one sentence: a fact, a figure, a method or a judgement, and no description of"
    " a source. Where several sources say the same, make one finding that quotes each; it will count as confirmed,"
    " so never join different statements in one. Where they state facts that cannot both be true, make one whose"
    " status is `contradicted`, quoting both sides. Opinions that differ are no contradiction: give each view a"
    f" finding that says whose it is. Use `uncertain` for what a source only guesses or advertises. {RULES}"
)
# An agent reads the sources itself and hands in all its findings at once.
FINDINGS_TASK = TaskKind(
    "aggregate",
    "Write the findings of these sources on the topic, in three to six subtopics that you name with a short phrase."
    " Give each subtopic at least three findings, the main one first, and as many more as a reader needs, from every"
    " source that bears on the topic. The first subtopic says what the subject is and what the sources come to. What"
    " the notes' owner built, uses, decided or gave up comes next, as it stands today, and outweighs others' advice on"
    " the same tool. The pack is handed to people and agents who have not seen the notes, so write `the owner`, never"
    " `you`. The passages are a skim: read the main sources to their end, and quote any part of their text. Where a"
    " later source outdates a claim, give the later state, and say as of when."
    " The brief, which is all that most read, is the findings that you mark `in_brief`, in your order: ten or so, of"
    " about 240 words together. Write those last, for a reader who sees nothing else and must act: what the subject is,"
    " the main conclusion, what to do or how to start, the owner's experience, the gravest warnings, and the figures"
    " that decide. It is about the subject, not about the notes: give the right figure, not that a note has a wrong"
    " one. Prefer the owner's main case and the basics to a stranger's mishap. Shorten a point by leaving out detail,"
    " never its purpose, its condition, its source's doubt or a step without which it fails. What a note only assumes,"
    " plans or leaves unticked is not settled. Write plain sentences, one matter to a point. Reread its passage once it"
    " is written, and drop the point if it does not fit whole. Each says who or what a name is, or does without it."
    " Name each subtopic so that its points in the brief fit. If the pack exists, your marks replace its brief. amem"
    " rates two independent sources `high` and one `medium`; lower that with `confidence` where one only relays"
    " another, or they are automatic summaries or hearsay."
    f" {_FINDING_RULES}",
    list_schema(
        object_schema(**_FINDING["properties"], in_brief={"type": "boolean"}, confidence={"enum": list(LEVELS)}),
        fewest=1,
        most=MAX_CLAIMS,
    ),
)
_DEFAULTS = {"subtopic": OTHER, "status": "supported", "in_brief": False, "confidence": "high"}
_TOOLS = ("inspect_file", "inspect_section", "search_sources", "cross_pack_check")
_CALL = object_schema(
    tool={"type": "string", "enum": list(_TOOLS)},
    source=TEXT_SCHEMA,
    first_line=NUMBER_SCHEMA,
    pattern=TEXT_SCHEMA,
)
_CALL_RULES = (
    f"`next` is your next tool call. inspect_file reads a `source` of up to {WHOLE_FILE_LINES} lines; inspect_section"
    " reads a `source` from `first_line`; search_sources finds the words of `pattern` in all sources; cross_pack_check"
    " tells which other packs already have claims with those words. Give unused fields an empty string or 0."
    f" Visit every source, cross-check claims, and aim at {NOTES_PER_SUBTOPIC} findings for each subtopic."
)
_PLAN_TASK = TaskKind(
    "aggregate_plan",
    f"You are aggregating sources on a topic. Name its subtopics, each with a short phrase. {_CALL_RULES}",
    object_schema(subtopics=list_schema(TEXT_SCHEMA, fewest=1, most=7), next=_CALL),
)
_STEP_TASK = TaskKind(
    "aggregate_step",
    f"You are aggregating sources on a topic. Note the new findings in `result`. {_FINDING_RULES} {_CALL_RULES}",
    object_schema(findings=list_schema(_FINDING, most=8), next=_CALL),
)
_MOST_BYTES = 24_000
_MAX_NAME_CHARS = 100


def _is_name(name: str) -> bool:
    return 0 < len(name) <= _MAX_NAME_CHARS and name.isprintable() and "://" not in name and not has_secret(name)


class _FindingReader(ClaimReader):
    def findings(self, items: Sequence[Mapping[str, Any]]) -> list[PackFinding]:
        findings = []
        for at, item in enumerate(items):
            disputed, doubted = item["status"] == "contradicted", item["status"] == "uncertain"
            if claim := self.read(f"findings[{at}]", item, disputed=disputed):
                name = squeeze(item["subtopic"])
                subtopic = name if _is_name(name) else OTHER
                chosen = item.get("in_brief", False), item.get("confidence", "high")
                findings.append(PackFinding(self.statements(claim), subtopic, claim.text, disputed, doubted, *chosen))
        return findings


def by_agent(environment: Environment, items: Sequence[Mapping[str, Any]]) -> list[PackFinding]:
    filled = [{**_DEFAULTS, **item} if isinstance(item, Mapping) else item for item in items]
    check_shape(filled, FINDINGS_TASK.schema)
    reader = _FindingReader(environment.statements)
    findings = reader.findings(filled)
    if faults := reader.faults or list(_hidden_disputes(findings)):
        raise Unverified(faults)
    return findings


def _hidden_disputes(findings: list[PackFinding]) -> Iterator[str]:
    """The brief's reader would take one side of a dispute for settled."""
    disputes = {at: one for at, one in enumerate(findings) if one.disputed and not one.in_brief}
    for at, point in enumerate(findings):
        for other in disputes if point.in_brief and not point.disputed else ():
            if point.shares_evidence(disputes[other]):
                yield (
                    f"findings[{at}] is in the brief, but rests on a passage that findings[{other}] disputes:"
                    " say so in it and make it `contradicted`, mark both, or leave that quote out"
                )


class Steering:
    """The model chooses each call and notes what it returns. amem runs the calls and applies the stopping rules."""

    def __init__(self, model: ConfiguredModel, environment: Environment, topic: str) -> None:
        self._model, self._environment, self._topic = model, environment, topic
        self._room = min(model.input_bytes, _MOST_BYTES) - 300
        self.subtopics: list[str] = []
        self.findings: list[PackFinding] = []
        self.dropped: list[str] = []

    def run(self) -> Stop:
        """Raises ModelError if the model fails."""
        environment = self._environment
        material = {"topic": self._topic, "sources": self._source_map(self._room)}
        plan = self._ask(_PLAN_TASK, material, self._call_faults)
        names = (squeeze(name) for name in plan["subtopics"])
        self.subtopics = list(dict.fromkeys(filter(_is_name, names))) or [OTHER]
        call = plan["next"]
        while True:
            result = self._run(call)
            material = self._state(result)
            before = self._count_notes()
            try:
                step = self._ask(_STEP_TASK, material, self._step_faults)
                self._note(step["findings"])
            finally:
                environment.log(result, "the model's choice", self._count_notes() - before)
            if stop := environment.stop(self.subtopics, [finding for finding in self.findings if finding.is_firm]):
                return stop
            call = step["next"]

    def _count_notes(self) -> int:
        """A note is one piece of evidence for a claim."""
        return sum(len(finding.evidence) for finding in self.findings)

    def _ask(self, kind: TaskKind, material: Any, faults: Callable[[Any], list[str]]) -> Any:
        note_ids = [source.entry.id for source in self._environment.statements]
        try:
            return self._model.ask(kind, material, note_ids, faults)
        except Rejected as rejected:
            return rejected.reply

    def _step_faults(self, step: Any) -> list[str]:
        reader = _FindingReader(self._environment.statements)
        reader.findings(step["findings"])
        return [*reader.faults, *self._call_faults(step)]

    def _call_faults(self, reply: Any) -> list[str]:
        call = reply["next"]
        if call["tool"].startswith("inspect"):
            return [] if self._source(call) else [f"`{call['source'][:40]}` is not one of the sources"]
        return [] if terms(call["pattern"]) else ["`pattern` holds no word to look for"]

    def _source(self, call: Mapping[str, Any]) -> CitedSource | None:
        return source_named(call["source"], self._environment.statements)

    def _run(self, call: Mapping[str, Any]) -> Result:
        environment = self._environment
        if self._call_faults({"next": call}):
            return Result(call["tool"], "", error="refused: no such source, or no pattern")
        if source := self._source(call) if call["tool"].startswith("inspect") else None:
            if call["tool"] == "inspect_file" and is_short(source):
                return environment.inspect_file(source)
            return environment.inspect_section(source, int(call["first_line"]))
        search = environment.search_sources if call["tool"] == "search_sources" else environment.cross_pack_check
        return search(squeeze(call["pattern"])[:100])

    def _note(self, items: Sequence[Mapping[str, Any]]) -> None:
        reader = _FindingReader(self._environment.statements)
        for finding in reader.findings(items):
            finding.subtopic = next(
                (name for name in self.subtopics if name.lower() == finding.subtopic.lower()), finding.subtopic
            )
            known = next((one for one in self.findings if one.text == finding.text or _is_repeat(one, finding)), None)
            if known:
                known.evidence += [one for one in finding.evidence if not any(map(one.overlaps, known.evidence))]
            else:
                self.findings.append(finding)
        self.dropped += reader.faults

    def _source_map(self, room: int) -> list[dict[str, Any]]:
        skimmed = self._environment.skimmed
        share = room // len(skimmed) - 60
        rows = []
        for source, statements in skimmed.items():
            headings = dict.fromkeys(
                one.passage.heading for one in statements if one.passage.heading not in ("", source.title)
            )
            covers = " | ".join([source.title, source.date or "", *headings, *(one.text for one in statements[:2])])
            covers = covers.encode()[: max(min(share, 600), 0)].decode("utf-8", "ignore")
            rows.append({"source": source.key, "lines": len(source.document.lines), "covers": covers})
        return rows

    def _state(self, result: Result) -> dict[str, Any]:
        environment = self._environment
        calls = [f"{call.tool}({call.arguments})" for call in environment.calls]
        noted = [
            {"subtopic": one.subtopic, "source": one.evidence[0].source.key, "quote": one.evidence[0].text}
            for one in self.findings
        ]
        shown = [
            {"source": one.source.key, "line": one.passage.first_line, "text": one.one_line or one.text}
            for one in result.statements
        ]
        state = {
            "topic": self._topic,
            "subtopics": self.subtopics,
            "sources": self._source_map(self._room // 5),
            "calls": fitting([f"{result.tool}({result.arguments})", *reversed(calls)], self._room // 12)[::-1],
            "calls_left": environment.budget - len(environment.calls) - 1,
            "noted": fitting(noted[::-1], self._room // 5)[::-1],
        }
        room = self._room - json_size(state)
        return state | {"result": fitting(shown or [result.error or {"packs": result.packs}], room)}


def _is_repeat(known: PackFinding, new: PackFinding) -> bool:
    return known.disputed == new.disputed and all(any(map(one.overlaps, new.evidence)) for one in known.evidence)
