"""brief.md, sources.tsv, the log, the checklist and the report."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from amem.evidence.claims import Unverified
from amem.synthesis.aggregate.findings import CODE_BELOW, IN_BRIEF
from amem.synthesis.aggregate.results import Pack, PackCheck, Stop
from amem.synthesis.aggregate.scope import Scope
from amem.synthesis.pour.markdown import WRITERS
from amem.synthesis.pour.results import Writer
from amem.synthesis.reading.sources import CitedSource
from amem.text.escaping import inline, table_cell, tsv_cell
from amem.text.secrets import redact
from amem.text.words import counted
from vault_schema.dates import note_date
from vault_schema.pack import (
    BRIEF,
    FINDINGS,
    SOURCES,
    PackClaim,
    SourceRow,
    escape_path,
    link_target,
    parse_findings,
    parse_sources,
    render_sources,
)
from vault_schema.properties import find_property

BRIEF_WORDS = 400
_STAMP_WORDS = 5
_LINK = re.compile(r"\[(?:[^\[\]\n]|\[[^\[\]\n]*+\])++\]\([^()\s]++\)")
_FILE_CHECKS = 4
_BUDGET_SHARE = 0.3
_SOURCE_SHARE = 0.8
_CAPTURE_KEYS = ("captured_at", "captured", "clipped", "created", "created_at")
_STOPS: dict[Stop, str] = {
    "coverage": "coverage met (at least 3 high-confidence notes for each subtopic)",
    "budget": "budget exhausted",
    "no_new_information": "two consecutive tool calls returned no new information",
    "nothing_left": "no call was left to make",
    "agent": "none; an agent read the sources itself, and amem did not see its calls",
}


def brief(topic: str, claims: Sequence[PackClaim], sources: Sequence[CitedSource], writer: Writer) -> str:
    """The claims that a writer chose. Otherwise the first of each subtopic, then the second, while they fit."""
    head = f"# Brief: {inline(topic)}"
    if not claims:
        return f"{head}\n\nThe sources yielded no claim on this topic. The log has the details.\n"
    subtopics = list(dict.fromkeys(claim.subtopic for claim in claims))
    marked = [claim for claim in claims if IN_BRIEF in claim.notes]
    # The source that a claim rests on counts for more than those that confirm it.
    cited = Counter(key for claim in marked or claims for key in (claim.evidence[0].source, *claim.sources))
    links = {source.key: source_link(source) for source in sources}
    copies = {source.key for source in sources if source.original}
    ranked = sorted(cited, key=lambda key: (key in copies, -cited[key]))

    def rendered(chosen: list[PackClaim]) -> str:
        opening = (
            f"{len(chosen)} of {counted(len(claims), 'claim')} from {counted(len(sources), 'source')}."
            f" {FINDINGS} has them all, with quotes. {WRITERS[writer].partition('. ')[0]}."
        )
        parts = [head, opening]
        for name in subtopics:
            if lines := [_brief_line(claim) for claim in claims if claim.subtopic == name and claim in chosen]:
                parts += [f"## {name}", "\n".join(lines)]
        listed = {*ranked[:3], *(key for claim in chosen for key in claim.sources)}
        order = (f"{at}. {links[key]}" for at, key in enumerate(filter(listed.__contains__, ranked), 1))
        return "\n\n".join([*parts, "## Reading order", "\n".join(order)]) + "\n"

    if writer == "agent" and marked and (excess := _word_count(rendered(marked)) - BRIEF_WORDS) > 0:
        limit = f"with its headings and citations, it may have {BRIEF_WORDS}"
        raise Unverified([f"the brief is {counted(excess, 'word')} too long ({limit}); shorten or unmark findings"])
    chosen: list[PackClaim] = []
    for claim in marked or _by_turns(claims, writer):
        if _word_count(rendered([*chosen, claim])) <= BRIEF_WORDS:
            chosen.append(claim)
    return rendered(chosen)


def source_link(source: CitedSource) -> str:
    """It shows the path, by which amem knows to stop indexing this file if the note turns private."""
    return f"{source.key} [{escape_path(source.path)}]({link_target(source.path)})"


def _word_count(brief_text: str) -> int:
    """A link is one word, or long file names would leave no room for the claims."""
    return len(_LINK.sub("link", brief_text).split()) + _STAMP_WORDS


def _by_turns(claims: Sequence[PackClaim], writer: Writer) -> list[PackClaim]:
    turns: dict[PackClaim, int] = {}
    taken: Counter[str] = Counter()
    for claim in claims:
        # A writer puts the important claims first. With none, those that several sources share are.
        leads = claim.status == "contradicted" or (writer == "extractive" and len(claim.sources) > 1)
        turns[claim] = taken[claim.subtopic] - (2 if leads else 0)
        taken[claim.subtopic] += 1
    return sorted(turns, key=lambda claim: turns[claim])[:200]


def _status_label(claim: PackClaim) -> str:
    if claim.is_superseded:
        return "Superseded"
    if claim.status == "contradicted":
        return "Latest" if claim.confidence == "medium" else "Sources differ"
    return "Uncertain" if claim.status == "uncertain" else ""


def _brief_line(claim: PackClaim) -> str:
    text = claim.text.replace(CODE_BELOW, f" (code in {FINDINGS})")
    places = []
    for key in dict.fromkeys(item.source for item in claim.evidence):
        spans = dict.fromkeys(sorted((one.first_line, one.last_line) for one in claim.evidence if one.source == key))
        places.append(f"{key}:L" + ",".join(f"{first}-{last}" if last > first else str(first) for first, last in spans))
    label = _status_label(claim)
    return f"- {f'**{label}:** ' if label else ''}{text} — {'; '.join(places)}"


def sources_table(scope: Scope, day_first: bool | None) -> str:
    rows = [SourceRow(row.id, row.path, "private" if row.id in scope.withheld else "missing") for row in scope.missing]
    for source in scope.sources:
        entry = source.entry
        captured = {"date": find_property(entry.properties, *_CAPTURE_KEYS) or ""}
        day = str(note_date("", captured, day_first) or source.date or "")
        origin = entry.url or ("vault" if not source.path.startswith(("./", "../")) else "file")
        rows.append(SourceRow(source.key, source.path, redact(source.facts.type), day, redact(origin)))
    rows.sort(key=lambda row: int(row.id[1:]))
    return render_sources(SourceRow(*map(tsv_cell, row._replace(path=escape_path(row.path)))) for row in rows)


def checklist(pack: Pack, contents: Mapping[str, str], source_count: int) -> list[PackCheck]:
    """Checks the rendered files, so that a fault in rendering shows too."""
    claims = parse_findings(contents[FINDINGS]).claims
    words = _word_count(contents[BRIEF])
    bare = sum(not claim.evidence for claim in claims)
    rows = len(parse_sources(contents[SOURCES]))
    used = len({source for claim in claims for source in claim.sources})
    shared = sum(len(claim.sources) > 1 for claim in claims)
    disputed = sum(claim.status == "contradicted" for claim in claims)
    organised = re.search(r"^## (?!Reading order)", contents[BRIEF], re.M) is not None
    logged = re.search(r"^Tool calls: \d+ / .*^Stopping criterion triggered: \w", log(pack), re.M | re.S) is not None
    checks = [
        PackCheck(
            "brief.md is at most 400 words, by subtopic",
            words <= BRIEF_WORDS and (organised or not claims),
            counted(words, "word"),
        ),
        PackCheck("every claim has path:line evidence", not bare, f"{len(claims) - bare} of {len(claims)}"),
        PackCheck("sources.tsv has a row for each source", rows == source_count, f"{rows} of {source_count}"),
        PackCheck("the log has the call count and the stopping reason", logged, counted(len(pack.calls), "call")),
        _share(
            "at least 30% of the budget is used",
            len(pack.calls),
            pack.budget,
            _BUDGET_SHARE,
            "the sources may be thin, or the budget too large",
        ),
        _share(
            "at least 80% of the sources are cited",
            used,
            len(pack.sources),
            _SOURCE_SHARE,
            "check that the others belong to the topic",
        ),
        PackCheck(
            "a claim cites several sources, or a contradiction is logged",
            bool(shared or disputed),
            f"{shared} with several sources, {disputed} contradicted",
        ),
    ]
    return [check for check in checks if pack.writer == "model" or "budget" not in check.name]


def failures(checks: Sequence[PackCheck]) -> list[PackCheck]:
    """The first checks are of the files. The others describe the sources, which may honestly have little in common."""
    return [check for check in checks[:_FILE_CHECKS] if not check.ok]


def _check_line(check: PackCheck, pack: Pack) -> str:
    verdict = "Passed" if check.ok else "FAILED" if check in failures(pack.checks) else "Not met"
    return f"{verdict}: {check.name} ({check.detail})"


def _share(name: str, count: int, total: int, least: float, advice: str) -> PackCheck:
    check = PackCheck(name, count >= least * total - 1e-9, f"{count} of {total}")
    return check if check.ok else replace(check, detail=f"{check.detail}; {advice}")


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(inline, names)) or "none"


def _low_yield(pack: Pack) -> str:
    return _listed([f"{source.id} ({source.path})" for source in pack.sources if source.id in pack.low_yield])


def log(pack: Pack, remarks: Sequence[str] = ()) -> str:
    parts = [
        "# Aggregation Log",
        "\n".join(
            (
                f"Date: {date.today().isoformat()}",
                f"Topic: {inline(pack.topic)}",
                f"Sources: N={len(pack.sources)}",
                f"Skim: {counted(len(pack.sources), 'read')}, outside the budget",
                f"Tool calls: {len(pack.calls)} / budget {pack.budget}",
                f"Cross-pack overlaps: {_listed(pack.overlaps)}",
                f"Subtopics covered: {_listed(pack.subtopics)}",
                f"Skipped sources (no relevant content): {_low_yield(pack)}",
                f"Stopping criterion triggered: {_STOPS[pack.stopped]}",
                f"Writer: {pack.writer}",
            )
        ),
    ]
    if pack.calls:
        rows = ["| # | Call | Purpose | Returned | New notes |", "| --- | --- | --- | --- | --- |"]
        rows += [
            f"| {at} | {call.tool}({table_cell(call.arguments)}) | {call.purpose} | {call.result} | {call.new_notes} |"
            for at, call in enumerate(pack.calls, 1)
        ]
        parts += ["## Calls", "\n".join(rows)]
    if remarks:
        parts += ["## Remarks", "\n".join(f"- {inline(remark)}" for remark in remarks)]
    checks = (f"- {_check_line(check, pack)}" for check in pack.checks)
    return "\n\n".join([*parts, "## Verification", "\n".join(checks)]) + "\n"


def report(pack: Pack, command: str) -> str:
    levels = ", ".join(f"{level}: {count}" for level, count in pack.confidence.items())
    lines = [
        f"Pack written: {pack.path}/" + ("" if pack.written else " (unchanged)"),
        f"Sources processed: {len(pack.sources)}",
        f"Aggregator tool calls: {len(pack.calls)} / budget {pack.budget}"
        + (" (and the agent's own)" if pack.writer == "agent" else ""),
        f"Subtopics: {len(pack.subtopics)}",
        f"Claims extracted: {pack.claims} ({levels})",
    ]
    if pack.superseded:
        lines.append(f"Claims superseded: {pack.superseded}")
    lines += [
        f"Cross-pack overlaps: {_listed(pack.overlaps)}",
        f"Sources with low yield: {_low_yield(pack)}",
        f"Writer: {pack.writer}",
        f"Suggested next: {command}",
    ]
    if not pack.claims:
        return "\n".join([*lines, "Verification: the sources yielded no claim on this topic."])
    unmet = [f"  {_check_line(check, pack)}" for check in pack.checks if not check.ok]
    if not unmet:
        return "\n".join([*lines, f"Verification: all {len(pack.checks)} checks passed."])
    verdict = (
        "the pack is sound, and its sources fall short of these aims." if pack.complete else "the run is incomplete."
    )
    return "\n".join([*lines, f"Verification: {verdict}", *unmet])
