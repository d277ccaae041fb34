"""An aggregation from start to end, by any of the three writers."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from amem.errors import AmemError
from amem.model import ModelError
from amem.synthesis.aggregate import reports, writers
from amem.synthesis.aggregate.extractive import Loop
from amem.synthesis.aggregate.findings import PackFinding, in_reading_order, written_claim
from amem.synthesis.aggregate.merge import merge, read_pack
from amem.synthesis.aggregate.other_packs import OtherPacks, add_to_index
from amem.synthesis.aggregate.results import DEFAULT_BUDGET, Pack, PackEvidence, PackSource, SourceEvidence, Stop
from amem.synthesis.aggregate.scope import read_scope
from amem.synthesis.aggregate.subtopics import OTHER, common_subject, derive_subtopics, subtopic_of
from amem.synthesis.aggregate.tools import Environment
from amem.synthesis.pour.markdown import WRITERS
from amem.synthesis.pour.results import Writer
from amem.synthesis.reading.ranking import TopicTerms, rank_excerpts
from amem.synthesis.reading.relations import Disagreement, Relations
from amem.synthesis.reading.statements import Statement
from amem.tasks.answers import purge_private_answers
from amem.tasks.configured_model import configured_model
from amem.text.escaping import inline
from amem.text.secrets import redact
from amem.text.words import counted
from amem.vault.access import given_path
from amem.vault.generated import write_generated
from amem.vault.vault import Vault
from vault_schema import pack as files
from vault_schema.pack import Findings, Withdrawn, render_findings, spellings
from vault_schema.text import squeeze

MAX_BUDGET = 500
_MAX_TOPIC_CHARS = 200
_PASSAGES_PER_SOURCE = 10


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
            return run.write(run.by_agent(findings), "agent", "agent")
        if use_model and (steered := run.by_model()):
            return run.write(*steered, "model")
        return run.write(*run.extractively(), "extractive")


def aggregate_evidence(vault: Vault, names: Sequence[str], out: str | Path, *, topic: str = "") -> PackEvidence:
    """Writes nothing. `out` is needed because the sources of a pack that is there keep their ids."""
    run = _Aggregation(vault, names, out, topic, DEFAULT_BUDGET, typed_by_user=False)
    marked = [side for conflict in run.relations.conflicts for side in (conflict.earlier, conflict.later)]
    evidence = []
    for source, statements in run.environment.statements.items():
        first = [one for one in statements if one in marked or run.relations.is_decision(one)]
        best = list(dict.fromkeys([*(one.excerpt for one in first), *rank_excerpts(statements, run.subject)]))
        passages = sorted(best[:_PASSAGES_PER_SOURCE], key=lambda one: one.span.start)
        headings = list(dict.fromkeys(one.passage.heading for one in statements if one.passage.heading))[:30]
        facts = source.key, source.path, source.title, source.date, len(source.document.lines)
        evidence.append(SourceEvidence(*facts, headings, [one.one_line or one.text for one in passages]))
    subtopics = [subtopic.name for subtopic in run.subtopics]
    kind, scope = writers.FINDINGS_TASK, run.scope
    return PackEvidence(run.topic, kind.instructions, kind.schema, subtopics, evidence, scope.problems, scope.notices)


class _Aggregation:
    def __init__(
        self, vault: Vault, names: Sequence[str], out: str | Path, topic: str, budget: int, typed_by_user: bool
    ) -> None:
        self._vault = vault
        self._folder = given_path(vault, out, typed_by_user=typed_by_user)
        if self._folder.exists() and not self._folder.is_dir():
            raise AmemError(f"{out} is a file, and a pack is a folder.", "Give the folder to write it into.")
        topic = squeeze(redact(topic.encode("utf-8", "replace").decode()))
        if len(topic) > _MAX_TOPIC_CHARS:
            raise AmemError(f"The topic is longer than {_MAX_TOPIC_CHARS} characters.", "Shorten it.")
        self._old, known = read_pack(self._folder)
        self.scope = read_scope(vault, names, self._folder, known, typed_by_user)
        self._narrow = bool(topic)
        self._remarks: list[str] = []  # for the log, so without paths of this machine
        sources = self.scope.sources
        shared = common_subject(sources)
        self.topic = topic or spellings(self._old.topic)[-1] or shared or self._folder_name()
        self.subject = TopicTerms.of(self.topic)
        self.environment = Environment(sources, OtherPacks(vault, self._folder), budget)
        everything = [one for statements in self.environment.statements.values() for one in statements]
        self.relations = Relations(everything, self.subject.terms)
        self.subtopics = derive_subtopics(self.environment.skimmed, self.subject.terms | TopicTerms.of(shared).terms)

    def _folder_name(self) -> str:
        """The name of the sources' folder if they share one, else of the pack's."""
        folders = {Path(source.path).parent.name for source in self.scope.sources}
        return (len(folders) == 1 and folders.pop().strip(".")) or self._folder.resolve().name

    def extractively(self) -> tuple[list[PackFinding], Stop]:
        loop = Loop(self.environment, self.relations, self.subject, self.subtopics, self._narrow)
        stop = loop.run()
        return loop.findings, stop

    def by_agent(self, items: Sequence[Mapping[str, Any]]) -> list[PackFinding]:
        findings = writers.by_agent(self.environment, self.topic, items)
        result = self.environment.cross_pack_check(" | ".join(sorted(self.subject.terms)) or self.topic)
        self.environment.log(result, "dedup_check", 0)
        return findings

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
        findings, withdrawn = merge(self._old, new, self.environment.statements, self.scope)
        conflicts = self._conflicts(findings)
        names = [subtopic.name for subtopic in self.subtopics] if writer == "extractive" else []
        names = [name for name in dict.fromkeys([*names, *(one.subtopic for one in findings)]) if name != OTHER]
        findings = in_reading_order(findings, {name: at for at, name in enumerate([*names, OTHER])})
        if all(finding.subtopic == OTHER for finding in findings):
            for finding in findings:
                finding.subtopic = self.topic
        overlaps = [self.environment.others.holding(finding) for finding in findings]
        claims = [written_claim(finding, conflicts, packs) for finding, packs in zip(findings, overlaps, strict=True)]
        pack = self._described(claims, withdrawn, stop, writer)
        pack = replace(pack, overlaps=sorted({name for packs in overlaps for name in packs}))
        pack = replace(pack, subtopics=list(dict.fromkeys(finding.subtopic for finding in findings)))
        preface = WRITERS[writer]
        if writer == "extractive" and any(finding.own_words for finding in findings):
            preface = "Writer: extractive, with claims that another writer put in an earlier run."
        worth = dict(zip(claims, self._worth(findings), strict=True))
        contents = {
            files.SOURCES: reports.sources_table(self.scope, self._vault.rules.day_first),
            files.FINDINGS: render_findings(Findings(inline(self.topic), claims, withdrawn), preface),
            files.BRIEF: reports.brief(self.topic, claims, worth, self.scope.sources, writer),
        }
        count = len(self.scope.sources) + len(self.scope.missing)
        checks = reports.checklist(
            pack, contents[files.BRIEF], contents[files.FINDINGS], contents[files.SOURCES], count
        )
        pack = replace(pack, checks=checks, complete=all(check.ok for check in checks))
        remarks = [*self._remarks, *(f"{row.id} ({row.path}) can no longer be read." for row in self.scope.missing)]
        return self._save(pack, contents | {files.LOG: reports.log(pack, remarks)})

    def _conflicts(self, findings: list[PackFinding]) -> list[Disagreement]:
        """The disagreements that involve a finding. Adds a finding for the other side, so that both are cited."""

        def is_cited(side: Statement) -> bool:
            return any(side.overlaps(one) for finding in findings for one in finding.evidence)

        conflicts = [one for one in self.relations.conflicts if is_cited(one.earlier) or is_cited(one.later)]
        for side in (side for conflict in conflicts for side in (conflict.earlier, conflict.later)):
            if not is_cited(side):
                findings.append(PackFinding([side], subtopic_of(side, self.subtopics)))
        for conflict in conflicts:
            sides = [one for one in findings if one.shares_evidence(PackFinding([conflict.earlier, conflict.later]))]
            for one in sides:
                one.subtopic = next((side.subtopic for side in (one, *sides) if side.subtopic != OTHER), OTHER)
        return conflicts

    def _worth(self, findings: list[PackFinding]) -> list[float]:
        ranked = {
            passage: worth
            for statements in self.environment.statements.values()
            for passage, worth in rank_excerpts(statements, self.subject).items()
        }
        return [
            max(
                ranked.get(one.excerpt, 1) + self.relations.is_decision(one) / 2 + bool(one.code) / 2
                for one in finding.evidence
            )
            for finding in findings
        ]

    def _described(self, claims: list[files.PackClaim], withdrawn: list[Withdrawn], stop: Stop, writer: Writer) -> Pack:
        cited = Counter(key for claim in claims for key in claim.sources)
        levels = Counter(claim.confidence for claim in claims)
        outdated = sum(claim.is_superseded for claim in claims)
        return Pack(
            path=self._folder,
            topic=self.topic,
            writer=writer,
            complete=False,
            checks=[],
            sources=[PackSource(one.key, one.path, one.title, cited[one.key]) for one in self.scope.sources],
            low_yield=[one.key for one in self.scope.sources if not cited[one.key]],
            subtopics=[],
            claims=len(claims),
            confidence={level: levels[level] for level in ("high", "medium", "low")},
            contradicted=sum(claim.status == "contradicted" for claim in claims),
            superseded=outdated + len(withdrawn),
            overlaps=[],
            budget=self.environment.budget,
            calls=self.environment.calls,
            stopped=stop,
            files=[],
            written=[],
            index=self._folder,
            problems=self.scope.problems,
            notices=self.scope.notices,
        )

    def _save(self, pack: Pack, contents: dict[str, str]) -> Pack:
        vault, folder = self._vault, self._folder
        with vault.home.lock():
            saved = {
                name: write_generated(vault, folder / name, text, "pack-log" if name == files.LOG else "pack")
                for name, text in contents.items()
            }
        kept = [
            f"{folder / name} was edited or is not amem's, so it is kept; the new version is {one.path.name}."
            for name, one in saved.items()
            if one.path.name != name
        ]
        pack = replace(
            pack,
            files=[saved[name].path for name in files.FILES],
            written=[one.path for one in saved.values() if one.changed],
            index=add_to_index(vault, folder, pack.topic, pack.claims, len(pack.sources)),
            notices=pack.notices + kept,
        )
        return replace(
            pack, report=reports.report(pack, f"amem factcheck {shlex.quote(str(saved[files.FINDINGS].path))}")
        )
