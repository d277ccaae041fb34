"""The run ledger: what a `conduct` has started, so that the next one can say what became of it."""

import json
import re
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from amem.errors import Conflict
from amem.home.files import bytes_if_present, write_atomic
from amem.text.secrets import redact
from amem.topics.folder import Topic, now
from amem.topics.plan import ResearchJob, spawn_path
from vault_schema.topic import question_key
from vault_schema.topic_outline import Outline

LEDGER = ".conduct-run.json"
VERSION = 1
_SPAWN = re.compile(r"\d{2,6}-[a-z0-9-]{1,100}(?::[0-9-]{1,60})?")


class Superseded(Conflict):
    """Another `conduct` has taken the set over."""


@dataclass(frozen=True)
class Started:
    spawn: str
    question: str | None  # None if no pair of the outline asks it now
    profile: str


@dataclass
class ReplacedRun:
    """A run that did not end."""

    run: str
    valid: list[Started] = field(default_factory=list)
    invalid: list[Started] = field(default_factory=list)
    unwritten: list[Started] = field(default_factory=list)
    unasked: list[Started] = field(default_factory=list)
    quarantine: list[Path] = field(default_factory=list)
    owed: list[str] = field(default_factory=list)


@dataclass
class _Record:
    run: str
    spawned: dict[str, list[str]] = field(default_factory=dict)  # the job's question, its profile, the pair's question
    quarantine: list[str] = field(default_factory=list)
    version: int = VERSION


def _read(path: Path) -> _Record | None:
    """Raises ValueError for a corrupt ledger."""
    if (data := bytes_if_present(path)) is None:
        return None
    try:
        record = _Record(**json.loads(data))
        is_sound = (
            re.fullmatch(r"[\w-]{1,60}", record.run)
            and all(map(_SPAWN.fullmatch, [*record.spawned, *record.quarantine]))
            and all(
                len(entry) == 3 and all(isinstance(text, str) for text in entry) for entry in record.spawned.values()
            )
        )
    except (TypeError, AttributeError, RecursionError):
        is_sound = False
    if not is_sound:
        raise ValueError
    return record


def unfinished_run(topic: Topic) -> str | None:
    try:
        record = _read(topic.root / LEDGER)
    except ValueError:
        return None
    return record.run if record else None


class Ledger:
    """Making one starts a run. Hold the home's lock for that, and for every method."""

    def __init__(self, topic: Topic, outline: Outline, warnings: list[str]) -> None:
        self._path = topic.root / LEDGER
        self.run = f"{re.sub(r'[-:]', '', now()[:19])}-{secrets.token_hex(3)}"
        try:
            earlier = _read(self._path)
        except ValueError:
            earlier = None
            warnings.append(f"the run ledger {LEDGER} was corrupt and has been replaced; what is on disk still counts")
        self.replaced = _report(topic, outline, earlier) if earlier else None
        owed = [path.stem for path in self.replaced.quarantine] if self.replaced else []
        self._record = _Record(self.run, quarantine=owed)
        self._save()

    def _save(self) -> None:
        write_atomic(self._path, json.dumps(asdict(self._record), ensure_ascii=False, indent=1))

    def require_current(self) -> None:
        try:
            record = _read(self._path)
        except ValueError:
            record = None
        if record is None or record.run != self.run:
            cause = (
                f"Run {self.run} was superseded: another `conduct` has started on this set, or its ledger was removed."
            )
            raise Superseded(cause, "What it had written is kept. Let the other run finish, or run `conduct` again.")

    def record(self, jobs: list[ResearchJob]) -> None:
        self.require_current()
        for job in jobs:
            self._record.spawned[job.spawn] = [job.question, job.profile, job.pair_question]
        self._save()

    def end(self) -> None:
        self.require_current()
        self._path.unlink()


def _report(topic: Topic, outline: Outline, earlier: _Record) -> ReplacedRun:
    report = ReplacedRun(earlier.run)
    asked = {(question_key(area.question), profile) for area in outline.areas for profile in area.profiles or ("web",)}
    for spawn, (question, profile, pair_question) in sorted(earlier.spawned.items()):
        is_note = ":" in spawn
        found = topic.read(spawn_path(topic, spawn), "level-note" if is_note else "finding")
        is_asked = (question_key(pair_question), profile) in asked
        entry = Started(spawn, redact(question) if is_asked else None, profile)
        if found and found.faults and (is_asked or not is_note):
            report.invalid.append(entry)
            if not is_note:
                report.quarantine.append(found.path)
        elif found:
            (report.valid if is_asked else report.unasked).append(entry)
        elif is_asked:
            report.unwritten.append(entry)
    for stem in earlier.quarantine:
        found = topic.read(spawn_path(topic, stem), "finding")
        if found and found.faults and found.path not in report.quarantine:
            report.owed.append(stem)
            report.quarantine.append(found.path)
    return report
