"""What a run of `conduct` came to, and that in words."""

from dataclasses import dataclass, field
from pathlib import Path

from amem.topics.ledger import ReplacedRun, Started
from amem.topics.plan import Pair, Shallow, Skipped, Stage, Trim


@dataclass(frozen=True)
class Failure:
    spawn: str
    stage: Stage
    question: str
    profile: str
    code: str
    reason: str
    next_step: str


@dataclass
class Halt:
    profile: str
    code: str
    reason: str
    recovery: str
    reported_by: list[Started] = field(default_factory=list)
    unfinished: list[Pair] = field(default_factory=list)


@dataclass(frozen=True)
class RefusedFile:
    spawn: str
    reason: str


@dataclass
class Conducted:
    slug: str
    path: Path
    run: str
    depth: int
    concurrency: int
    status: str = "researching"
    reopened_from: str | None = None
    round_count: int = 0
    finding_count: int = 0
    written: list[Path] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)  # the stems of new findings that found nothing
    halts: list[Halt] = field(default_factory=list)
    replaced_run: ReplacedRun | None = None
    failures: list[Failure] = field(default_factory=list)
    unexpected: list[str] = field(default_factory=list)
    refused: list[RefusedFile] = field(default_factory=list)
    shallow: list[Shallow] = field(default_factory=list)
    trims: list[Trim] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unanswered: list[Pair] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    next_step: str = ""


def _name(spawn: str) -> str:
    return spawn.replace(":", " ")


def _section(heading: str, lines: list[str]) -> list[str]:
    return [heading, *(f"- {line}" for line in lines)] if lines else []


def replaced_run_text(replaced: ReplacedRun, slug: str) -> str:
    def line(entry: Started) -> str:
        return _name(entry.spawn) + (f": {entry.question} ({entry.profile})" if entry.question else "")

    def mark(entry: Started) -> str:
        if entry.question is None:
            return " (quarantined; no outline pair asks it now)"
        return " (quarantined)" if entry.spawn in (path.stem for path in replaced.quarantine) else ""

    lines = [
        f"run {replaced.run} did not end; if it is still going, it stops at its next batch,"
        " and what it writes from now on may show as unexpected",
        *_section(f"written by run {replaced.run}; kept:", [line(entry) for entry in replaced.valid]),
        *_section("written but invalid; offered again:", [line(entry) + mark(entry) for entry in replaced.invalid]),
        *_section("not written; offered again:", [line(entry) for entry in replaced.unwritten]),
        *_section("for a question the outline no longer asks; left in place:", [line(one) for one in replaced.unasked]),
        *_section("still to quarantine from an earlier start:", replaced.owed),
    ]
    if replaced.invalid or replaced.unwritten:
        lines.append(
            "this run re-researched each spawn marked offered again, and Failures lists any it did not finish;"
            f" if a run does not end, re-run `amem topic conduct {slug}`"
        )
    return "\n".join(lines)


def _halt_lines(halt: Halt) -> list[str]:
    return [
        f"conduct halted: {halt.reason}",
        *_section("spawns that reported it:", [f"{_name(one.spawn)}: {one.question}" for one in halt.reported_by]),
        *_section(f"{halt.profile} pairs left unfinished:", [f"{one.stem}: {one.question}" for one in halt.unfinished]),
        halt.recovery,
    ]


def _failure_line(failure: Failure) -> str:
    name = _name(failure.spawn) + (" (composer)" if failure.stage == "compose" else "")
    return f"{name}: {failure.question}\n  {failure.reason}\n  next: {failure.next_step}"


def _unexpected_line(spawn: str) -> str:
    what, rests = (_name(spawn), "the composed finding") if ":" in spawn else (f"the finding of {spawn}", "it")
    return f"something wrote {what} without being asked, or changed it; inspect it before relying on {rests}"


def shallow_lines(shallow: list[Shallow], depth: int) -> list[str]:
    lines = [
        f"{one.stem} was composed at depth {one.depth} and not re-deepened; rename findings/{one.stem}.md"
        f" to findings/.{one.stem}.md.invalid to research it at depth {depth}"
        for one in shallow
    ]
    return _section("Shallow findings:", lines)


def trim_lines(trims: list[Trim]) -> list[str]:
    lines = [
        f"level note {one.stem}.levels/{one.lineage} records {one.recorded} follow-ups, over its cap of {one.cap};"
        f" trimmed {one.recorded - one.cap}"
        for one in trims
    ]
    return _section("Trims:", lines)


def skipped_lines(skipped: list[Skipped]) -> list[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for pair in skipped:
        groups.setdefault((pair.reason, pair.next_step), []).append(f"{pair.question} ({pair.profile})")
    return [
        line
        for (reason, step), pairs in groups.items()
        for line in [*_section(f"Skipped, since {reason}:", pairs), f"next: {step}"]
    ]


def summary_text(result: Conducted) -> str:
    refused = [
        f"found {_name(one.spawn)} refused: {one.reason}; quarantined and re-researched" for one in result.refused
    ]
    sections = [
        *map(_halt_lines, result.halts),
        [replaced_run_text(result.replaced_run, result.slug)] if result.replaced_run else [],
        _section("Failures:", [_failure_line(failure) for failure in result.failures]),
        _section("Unexpected notes:", [_unexpected_line(spawn) for spawn in result.unexpected]),
        _section("Refused and re-researched:", refused),
        shallow_lines(result.shallow, result.depth),
        trim_lines(result.trims),
        skipped_lines(result.skipped),
        _section("Nothing was found for these; reword them in the outline to try again:", result.empty),
        _section("Warnings:", result.warnings),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)
