"""An aggregation from start to end, by any of the three writers."""

import math
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from amem.errors import AmemError
from amem.model import ModelError
from amem.synthesis.aggregate import reports, writers
from amem.synthesis.aggregate.extractive import extract_findings
from amem.synthesis.aggregate.findings import LEGEND, LEVELS, OTHER, PackFinding, written_claim
from amem.synthesis.aggregate.leads import leads_notice
from amem.synthesis.aggregate.merge import merge, read_pack
from amem.synthesis.aggregate.other_packs import OtherPacks, add_to_index
from amem.synthesis.aggregate.results import DEFAULT_BUDGET, Pack, PackEvidence, PackSource, SourceEvidence, Stop
from amem.synthesis.aggregate.scope import read_scope
from amem.synthesis.aggregate.tools import Environment, Result
from amem.synthesis.pour.markdown import WRITERS
from amem.synthesis.pour.results import Writer
from amem.synthesis.reading.key_passages import excerpts
from amem.synthesis.reading.relations import Disagreement, disagreements
from amem.synthesis.reading.statements import Statement
from amem.synthesis.reading.topic_terms import TopicTerms
from amem.tasks.answers import purge_private_answers
from amem.tasks.configured_model import configured_model
from amem.tasks.task import MATERIAL_BYTES, json_size
from amem.text.escaping import inline
from amem.text.secrets import redact
from amem.text.words import counted
from amem.vault.access import given_path
from amem.vault.generated import write_generated
from amem.vault.plain import plain_data
from amem.vault.vault import Vault
from vault_schema import pack as files
from vault_schema.pack import Findings, render_findings, spellings
from vault_schema.text import squeeze

MAX_BUDGET = 500
_MAX_TOPIC_CHARS = 200
_MOST_HEADINGS = 150  # of all sources together


def aggregate(
    vault: Vault,
    names: Sequence[str],
    out: str | Path,
    *,
    topic: str = "",
    budget: int = DEFAULT_BUDGET,
    findings: Sequence[Mapping[str, Any]] | None = None,
    use_model: bool = True,
    typed_by_user: bool = False,
) -> Pack:
    """`findings` are an agent's, to the schema of `aggregate_evidence`; it raises Unverified if one fails."""
    if not 1 <= budget <= MAX_BUDGET:
        raise AmemError(f"A budget of {budget} calls is not possible.", f"Give one from 1 to {MAX_BUDGET}.")
    with vault.home.turn("aggregate"):
        # No event tells that a source outside the vault has turned private.
        purge_private_answers(vault)
        run = _Aggregation(vault, names, out, topic, budget, typed_by_user)
        if findings is not None:
            written = writers.by_agent(run.environment, findings)
            pack = run.write(written, "agent", "agent")
            leads = leads_notice(vault, [one.text for one in written], {source.path for source in pack.sources})
            pack.notices += filter(None, [leads])
            return pack
        if use_model and (steered := run.by_model()):
            return run.write(*steered, "model")
        return run.write(*run.extractively(), "extractive")


def aggregate_evidence(vault: Vault, names: Sequence[str], out: str | Path, *, topic: str = "") -> PackEvidence:
    """Writes nothing. `out` is needed because the sources of a pack that is there keep their ids."""
    run = _Aggregation(vault, names, out, topic, DEFAULT_BUDGET, typed_by_user=False)
    scope, room = run.scope, MATERIAL_BYTES
    found = run.extractively()[0]
    evidence = []
    # The shortest first, so that the long ones get the room that is left.
    for at, source in enumerate(sorted(scope.sources, key=lambda source: len(source.document.text))):
        headings = [f"L{one.first_line} {one.heading[:60]}" for one in source.passages if one.kind == "heading"]
        step = math.ceil(len(headings) * len(scope.sources) / _MOST_HEADINGS) or 1
        facts = source.key, source.path, source.title, source.date_label, len(source.document.lines)
        shown = SourceEvidence(*facts, headings[::step], [])
        marked = [one for finding in found for one in finding.evidence if one.source is source]
        share = room // (len(scope.sources) - at) - json_size(plain_data(shown))
        shown.passages.extend(excerpts(source, run.subject, share, marked))
        room -= json_size(plain_data(shown))
        evidence.append(shown)
    evidence.sort(key=lambda shown: int(shown.source[1:]))
    kind = writers.FINDINGS_TASK
    return PackEvidence(
        run.topic, kind.instructions, kind.schema, run.subtopics, evidence, scope.problems, scope.notices
    )


class _Aggregation:
    def __init__(
        self, vault: Vault, names: Sequence[str], out: str | Path, topic: str, budget: int, typed_by_user: bool
    ) -> None:
        self._vault, self._typed_by_user = vault, typed_by_user
        self._folder = given_path(vault, out, typed_by_user=typed_by_user)
        if self._folder.exists() and not self._folder.is_dir():
            raise AmemError(f"{out} is a file, and a pack is a folder.", "Give the folder to write it into.")
        topic = squeeze(redact(topic.encode("utf-8", "replace").decode()))
        if len(topic) > _MAX_TOPIC_CHARS:
            raise AmemError(f"The topic is longer than {_MAX_TOPIC_CHARS} characters.", "Shorten it.")
        self._old, self._known = read_pack(self._folder)
        self.scope = read_scope(vault, names, self._folder, self._known, typed_by_user)
        self._narrow = bool(topic)
        self._remarks: list[str] = []  # for the log, so without paths of this machine
        self.topic = topic or spellings(self._old.topic)[-1] or self._folder_name()
        self.subject = TopicTerms.of(self.topic)
        self.environment = Environment(self.scope.sources, OtherPacks(vault, self._folder), budget)
        everything = [one for statements in self.environment.statements.values() for one in statements]
        self._disagreements = disagreements(everything)
        self.subtopics = list(dict.fromkeys(spellings(claim.subtopic)[-1] for claim in self._old.claims))

    def _folder_name(self) -> str:
        """The name of the sources' folder if they share one, else of the pack's."""
        folders = {Path(source.path).parent.name for source in self.scope.sources}
        return (len(folders) == 1 and folders.pop().strip(".")) or self._folder.resolve().name

    def extractively(self) -> tuple[list[PackFinding], Stop]:
        return extract_findings(self.environment, self._disagreements, self.subject if self._narrow else None)

    def by_model(self) -> tuple[list[PackFinding], Stop] | None:
        model = configured_model(self._vault)
        if model is None or not self.scope.sources:
            return None
        steering = writers.Steering(model, self.environment, self.topic)
        try:
            stop = steering.run()
            failure = "" if steering.findings else "None of its findings passed verification."
        except ModelError as error:
            failure = str(error)
        self.scope.notices += [
            f"Dropped a claim of the model's: {reason}." for reason in dict.fromkeys(steering.dropped)
        ]
        if steering.dropped:
            self._remarks.append(f"Dropped {counted(len(steering.dropped), 'claim')} that failed verification.")
        if not failure:
            return steering.findings, stop
        self.scope.notices.append(f"The model failed, so the extractive writer took over. {failure}")
        made = counted(len(self.environment.calls), "tool call")
        self._remarks.append(f"The model failed after {made}. The extractive writer began again with the full budget.")
        self.environment.start()
        return None

    def write(self, new: list[PackFinding], stop: Stop, writer: Writer) -> Pack:
        reread = [row.id for row in self._known if writer == "agent"]
        findings, withdrawn = merge(self._old, new, self.scope, reread)
        conflicts = self._conflicts(findings)
        names = list(dict.fromkeys(one.subtopic for one in findings))
        findings.sort(key=lambda one: (one.subtopic == OTHER, names.index(one.subtopic)))
        if all(finding.subtopic == OTHER for finding in findings):
            for finding in findings:
                finding.subtopic = self.topic
        overlaps = [self.environment.others.holding(finding) for finding in findings]
        claims = [written_claim(finding, conflicts, packs) for finding, packs in zip(findings, overlaps, strict=True)]
        others = sorted({name for packs in overlaps for name in packs})
        if writer != "model":
            self.environment.log(Result("cross_pack_check", "every claim", packs=others), "dedup_check", 0)
        preface = WRITERS[writer]
        if writer == "extractive" and any(finding.own_words for finding in findings):
            preface = "Writer: extractive, with claims that another writer put in an earlier run."
        preface += f"\n\n{LEGEND}\n\n" + "\n".join(f"- {reports.source_link(source)}" for source in self.scope.sources)
        contents = {
            files.SOURCES: reports.sources_table(self.scope, self._vault.rules.day_first),
            files.FINDINGS: render_findings(Findings(inline(self.topic), claims, withdrawn), preface),
            files.BRIEF: reports.brief(self.topic, claims, self.scope.sources, writer),
        }
        cited = Counter(key for claim in claims for key in claim.sources)
        pack = Pack(
            path=self._folder,
            topic=self.topic,
            writer=writer,
            sources=[PackSource(one.key, one.path, one.title, cited[one.key]) for one in self.scope.sources],
            low_yield=[one.key for one in self.scope.sources if not cited[one.key]],
            subtopics=list(dict.fromkeys(finding.subtopic for finding in findings)),
            claims=len(claims),
            confidence={level: sum(one.confidence == level for one in claims) for level in LEVELS},
            contradicted=sum(claim.status == "contradicted" for claim in claims),
            superseded=sum(claim.is_superseded for claim in claims) + len(withdrawn),
            overlaps=others,
            budget=self.environment.budget,
            calls=self.environment.calls,
            stopped=stop,
            problems=self.scope.problems,
            notices=self.scope.notices,
        )
        pack.checks = reports.checklist(pack, contents, len(self.scope.sources) + len(self.scope.missing))
        pack.complete = bool(claims) and not reports.failures(pack.checks)
        remarks = [*self._remarks, *(f"{row.id} ({row.path}) can no longer be read." for row in self.scope.missing)]
        _save(self._vault, pack, contents | {files.LOG: reports.log(pack, remarks)})
        saved = str(pack.files[files.FILES.index(files.FINDINGS)])
        check = (
            f"amem sync && amem factcheck {shlex.quote(saved)}" if self._typed_by_user else f"amem_factcheck on {saved}"
        )
        pack.report = reports.report(pack, check)
        return pack

    def _conflicts(self, findings: list[PackFinding]) -> list[Disagreement]:
        """The disagreements that involve a finding. Adds a finding for the other side, so that both are cited."""

        def is_cited(side: Statement) -> bool:
            return any(side.overlaps(one) for finding in findings for one in finding.evidence)

        conflicts = [one for one in self._disagreements if is_cited(one.earlier) or is_cited(one.later)]
        for side in (side for conflict in conflicts for side in (conflict.earlier, conflict.later)):
            if not is_cited(side):
                findings.append(PackFinding([side], OTHER))
        for conflict in conflicts:
            sides = [one for one in findings if one.shares_evidence(PackFinding([conflict.earlier, conflict.later]))]
            for one in sides:
                one.subtopic = next((side.subtopic for side in (one, *sides) if side.subtopic != OTHER), OTHER)
        return conflicts


def _save(vault: Vault, pack: Pack, contents: dict[str, str]) -> None:
    with vault.home.lock():
        saved = {
            name: write_generated(vault, pack.path / name, text, "pack-log" if name == files.LOG else "pack")
            for name, text in contents.items()
        }
    pack.notices += (
        f"{pack.path / name} was edited or is not amem's, so it is kept; the new version is {one.path.name}."
        for name, one in saved.items()
        if one.path.name != name
    )
    pack.files = [saved[name].path for name in files.FILES]
    pack.written = [one.path for one in saved.values() if one.changed]
    pack.index = add_to_index(vault, pack.path, pack.topic, pack.claims, len(pack.sources))
