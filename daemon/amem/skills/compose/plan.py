"""One procedure from several: steps aligned across the notes and put in the order that most of them use."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations, islice

from amem.evidence.words import has_cjk, terms
from amem.skills.compose import cues
from amem.skills.compose.outline import Action, Reading
from amem.skills.compose.placeholders import Substitutions
from amem.skills.compose.reading import read_note
from amem.skills.compose.sources import SourceNote
from amem.skills.compose.stages import VAGUE_VERBS, Stage, likeness, stages_of
from amem.skills.compose.wording import COLONS, advice_title
from amem.skills.find.programs import EVERYDAY

MAX_NOTES = 12
ALIKE = 0.5
_PLAINLY_ALIKE = 0.7
_ENOUGH_SENT = 0.5
_MOST_BORROWED = 3
_MOST_STEPS = 14
# Where no note says which of two steps comes first, their verbs do.
_PHASES = (
    "install download clone preheat prepare enable",
    "create init start generate set-up set find check list identify",
    "write configure edit add dump backup back-up export",
    "",
    "skip show build test review",
    "deploy publish push restart reload restore kill stop serve submit",
    "verify confirm scale monitor",
    "reset clean remove delete uninstall undo",
)
_PHASE = {verb: phase for phase, verbs in enumerate(_PHASES) for verb in verbs.split()}


@dataclass(eq=False)
class PlannedStep:
    stages: list[Stage]  # the one to show, then those of other notes that do the same

    @property
    def main(self) -> Stage:
        return self.stages[0]

    @property
    def support(self) -> int:
        return len({stage.note.path for stage in self.stages})


@dataclass(eq=False)
class Plan:
    notes: list[SourceNote]
    readings: list[Reading]  # the most typical first
    stages: dict[str, list[Stage]]  # by path
    substitutions: Substitutions
    topic: set[str]
    merged: list[Reading] = field(default_factory=list)  # those that describe the same procedure
    steps: list[PlannedStep] = field(default_factory=list)
    asides: list[PlannedStep] = field(default_factory=list)  # checks, troubleshooting and undoing

    def left_over(self, path: str) -> list[Stage]:
        """The note's steps that found no place in the procedure."""
        placed = {id(stage) for step in (*self.steps, *self.asides) for stage in step.stages}
        return [stage for stage in self.stages[path] if id(stage) not in placed]


def make_plan(notes: list[SourceNote], lead: SourceNote | None = None) -> Plan:
    """Where the notes describe several procedures, the one that `lead` describes is the skill's."""
    topic = _topic(notes)
    chosen = _one_per_page(notes)
    chosen = sorted(chosen, key=lambda note: -len(topic.intersection(terms(note.title))))[:MAX_NOTES]
    readings = [read_note(note) for note in chosen]
    stages = {reading.note.path: _on_topic(stages_of(reading), reading.note, topic) for reading in readings}
    if not any(stage.role == "step" for own in stages.values() for stage in own):
        for stage in (stage for own in stages.values() for stage in own):
            stage.role = "step"
    steps = {path: [stage for stage in own if stage.role == "step"] for path, own in stages.items()}
    readings.sort(
        key=lambda reading: (-_typicality(reading.note, steps, topic) - _preparedness(reading), reading.note.path)
    )
    if lead and steps.get(lead.path) and _is_another_job(steps[lead.path], steps[readings[0].note.path]):
        readings.sort(key=lambda reading: reading.note is not lead)
    plan = Plan(notes, readings, stages, Substitutions(readings), topic)
    backbone = steps[readings[0].note.path] if readings else []
    plan.merged = readings[:1] + [
        reading
        for reading in readings[1:]
        if _belongs(steps[reading.note.path], backbone) and not _parts_ways(stages[reading.note.path], backbone)
    ]
    merged = [steps[reading.note.path] for reading in plan.merged]
    plan.steps = _in_order(_selected(_align(merged), merged), merged)
    plan.steps += _missing_call(plan.steps, merged)
    for step in plan.steps:
        _clearest_first(step)
        _fullest_first(step, plan.steps)
        plan.substitutions.add_paths(step.stages)
    if len(plan.steps) == 1:
        plan.steps += _follow_up(plan.steps[0])
    for role in ("check", "trouble", "undo"):
        for aside in _align([[s for s in stages[r.note.path] if s.role == role] for r in plan.merged])[:4]:
            repeated = (
                step for step in plan.steps if (step.main.keys, step.main.flags) == (aside.main.keys, aside.main.flags)
            )
            if role == "check" and aside.main.keys and (same := next(repeated, None)):
                same.stages += aside.stages
            else:
                plan.asides.append(aside)
    return plan


def note_named(notes: list[SourceNote], name: str | None) -> SourceNote | None:
    """The note from whose title a skill's name was made, if there is one."""
    wanted = set(terms(name or ""))
    fits = [(len(wanted.intersection(terms(note.title))), note) for note in notes]
    fits.sort(key=lambda fit: -fit[0])
    is_clear = len(fits) > 1 and fits[0][0] > fits[1][0] and fits[0][0] >= 0.7 * len(wanted)
    return fits[0][1] if is_clear else None


def _one_per_page(notes: list[SourceNote]) -> list[SourceNote]:
    """Copies have no second vote."""
    bodies = {note.text.split("\n", note.body_line - 1)[-1].strip(): note for note in reversed(notes)}
    return [note for note in notes if any(note is kept for kept in bodies.values())]


def _topic(notes: list[SourceNote]) -> set[str]:
    counts = Counter(term for note in notes for term in set(terms(note.title)) - VAGUE_VERBS)
    return {term for term, count in counts.items() if count >= 2 and count * 2 >= len(notes)}


def _on_topic(stages: list[Stage], note: SourceNote, topic: set[str]) -> list[Stage]:
    """Of a cheat sheet on a wider subject, only the sections about this job."""
    if not topic or topic & set(terms(note.title)) or not all(stage.heading for stage in stages):
        return stages
    matching = [stage for stage in stages if topic & set(terms(stage.heading))]
    return matching if 0 < len(matching) * 2 < len(stages) and not stages[0].actions[0].section.is_numbered else stages


def _typicality(note: SourceNote, steps: dict[str, list[Stage]], topic: set[str]) -> float:
    """How much of the note the others confirm, and how well it explains itself."""
    own = steps[note.path]
    if not own:
        return -10.0
    others = [stages for path, stages in steps.items() if path != note.path and stages]
    votes = [sum(any(likeness(stage, other) >= ALIKE for other in stages) for stages in others) for stage in own]
    confirmed = [vote for vote in votes if vote]
    known = {term for stages in others for stage in stages for term in stage.terms}
    familiar = sum(len(stage.terms & known) >= 0.4 * len(stage.terms) for stage in own)
    actions = [action for stage in own for action in stage.actions]
    explained = sum(1 if action.lead else 0.5 * bool(action.section.heading) for action in actions) / len(actions)
    title = set(terms(note.title))
    same_script = sum(has_cjk(stages[0].note.title) == has_cjk(note.title) for stages in others) / len(others or [0])
    return (
        (len(confirmed) + sum(confirmed) / len(others or [0]) + min(familiar, 6) / 2 + min(len(own), 3) / 3) * explained
        + 2.5 * len(confirmed) / len(own)
        + len(title & topic) / max(1, len(title))
        + same_script
        + 0.1 * any(action.remarks for action in actions)
    )


def _preparedness(reading: Reading) -> float:
    """A recipe's steps go with its amounts, so the note that gives them leads."""
    return 0.5 * bool(reading.needs) + min(
        3.0, 0.7 * sum(bool(cues.QUANTITY.match(need.text)) for need in reading.needs)
    )


def _belongs(own: list[Stage], backbone: list[Stage]) -> bool:
    """Whether a note's steps may be mixed with the most typical note's. Sharing a subject is not enough."""
    if not own:
        return True
    matched = sum(any(likeness(stage, other) >= ALIKE for other in backbone) for stage in own)
    if matched * 2 >= min(len(own), len(backbone)) and (matched > 1 or min(len(own), len(backbone)) <= 2):
        return True
    both = (*own, *backbone)
    shares_program = any(stage.programs & other.programs for stage in own for other in backbone)
    if len(both) <= (4 if shares_program else 3) and all(stage.programs for stage in both):
        return True
    if _is_checklist(own) and _is_checklist(backbone):
        return True
    tools = {" ".join(key.split()[:2]) for stage in backbone for key in stage.keys if key.split()[0] not in EVERYDAY}
    code = " ".join(command.text for action in own[0].actions for command in action.commands)
    return len(own) == 1 and any(tool in code for tool in tools)


def _parts_ways(own: list[Stage], backbone: list[Stage]) -> bool:
    """Whether two notes agree only on a sentence and then go on with different tools."""
    mine, theirs = ({program for stage in stages for program in stage.programs} for stages in (own, backbone))
    matched = [stage for stage in own if any(likeness(stage, other) >= ALIKE for other in backbone)]
    return bool(mine and theirs) and mine.isdisjoint(theirs) and len(matched) == 1 and not matched[0].has_code


def _missing_call(steps: list[PlannedStep], notes: list[list[Stage]]) -> list[PlannedStep]:
    """For steps that only show code, such as a query, another note's command that sends code like it."""
    if not steps or any(step.main.keys or not step.main.has_code for step in steps):
        return []
    shown = set(terms("\n".join(a.snippet.text for step in steps for a in step.main.actions if a.snippet)))
    unused = (stage for own in notes[1:] for stage in own if not any(stage in step.stages for step in steps))
    calls = (stage for stage in unused if stage.programs and len(stage.terms & shown) >= _ENOUGH_SENT * len(shown))
    return [PlannedStep([stage]) for stage in islice(calls, 1)]


def _is_another_job(own: list[Stage], backbone: list[Stage]) -> bool:
    """Two programs may look alike and do different things; their titles tell."""
    if not _belongs(own, backbone):
        return True
    title = set(terms(own[0].note.title))
    is_source_code = all(stage.has_code and not stage.keys for stage in own)
    other = backbone[0].note.title
    agreed = len(title.intersection(terms(other))) / max(1, len(title))
    if is_source_code:
        return agreed < 0.6
    is_whole = len(own) > 1 and len(own) * 2 >= len(backbone) and has_cjk(other) == has_cjk(own[0].note.title)
    return is_whole and agreed < 0.5 and not own[0].keys <= {key for stage in backbone for key in stage.keys}


def _is_checklist(stages: list[Stage]) -> bool:
    return all(stage.actions[0].listed and not stage.actions[0].ordered and not stage.has_code for stage in stages)


def _align(notes: list[list[Stage]]) -> list[PlannedStep]:
    steps: list[PlannedStep] = []
    for stages in notes:
        scored = [
            (max(likeness(stage, member) for member in step.stages), position, number)
            for position, stage in enumerate(stages)
            for number, step in enumerate(steps)
        ]
        placed: dict[int, set[str]] = {}
        filled: set[int] = set()
        for score, position, number in sorted(scored, key=lambda entry: (-entry[0], *entry[1:])):
            stage, step = stages[position], steps[number]
            shared = stage.keys & step.main.keys
            # One block may hold two of another note's steps, and the other way round.
            if score >= ALIKE and (
                shared - placed.get(position, set()) or (position not in placed and number not in filled)
            ):
                step.stages.append(stage)
                placed.setdefault(position, set()).update(shared)
                filled.add(number)
        steps += (PlannedStep([stage]) for position, stage in enumerate(stages) if position not in placed)
    return steps


def _selected(aligned: list[PlannedStep], notes: list[list[Stage]]) -> list[PlannedStep]:
    """The most typical note's steps, those that others share, and those that add to the same job."""
    if not aligned:
        return []
    kept = [step for step in aligned if step.main in notes[0] or step.support > 1]
    shared = {id(stage) for step in kept for stage in step.stages}
    programs = Counter(program for own in notes for program in {p for stage in own for p in stage.programs})
    common = {program for program, count in programs.items() if count > 1 and program not in EVERYDAY}
    is_long = len(notes[0]) > 8 and any(stage.has_code for stage in notes[0])
    borrowed = 0
    for step in aligned:
        if step in kept or is_long:
            continue
        stage = step.main
        own = next(own for own in notes if stage in own)
        agreement = sum(id(other) in shared for other in own) / len(own)
        is_brief = stage.code_lines <= 6 and bool(stage.title or stage.keys or stage.actions[0].listed)
        if _is_checklist(own) and _is_checklist(notes[0]):
            kept.append(step)
        elif len(kept) >= _MOST_STEPS or not _fits(stage, own, notes[0], common):
            continue
        elif len(own) <= 2 and (stage.purpose or is_brief):
            kept.append(step)
        elif is_brief and borrowed < _MOST_BORROWED and agreement >= (0.5 if stage.programs & common else 0.6):
            kept.append(step)
            borrowed += 1
    return kept


def _fits(stage: Stage, own: list[Stage], backbone: list[Stage], common: set[str]) -> bool:
    """Whether one note's step can stand among another's: it uses their tools, or its note plainly does their job."""
    if not stage.has_code or (stage.purpose and len(own) == 1):
        return True
    tools = {program for other in backbone for program in other.programs} - EVERYDAY
    installed = {key.removeprefix("install ") for key in stage.keys}
    if installed & tools or (stage.programs & tools and stage.programs - EVERYDAY <= common):
        return True
    same = sum(any(likeness(mine, other) >= _PLAINLY_ALIKE for mine in own) for other in backbone)
    return same >= 2 or same == len(backbone)


def _clearest_first(step: PlannedStep) -> None:
    """Where notes give the same one-line command, show the one that explains it in the words of the others."""

    def clarity(stage: Stage) -> float:
        said = set(terms(" ".join(stage.actions[0].lead)))
        known = {term for other in step.stages if other is not stage for term in terms(other.note.text[:3000])}
        return len(said & known) - len(said - known) + 0.5 * (stage is step.main)

    same = [s for s in step.stages if s.code_lines == 1 and s.keys == step.main.keys and s.flags == step.main.flags]
    if len(same) > 1 and step.main in same and step.main.purpose:
        best = max(same, key=clarity)
        step.stages.sort(key=lambda stage: stage is not best)


def _fullest_first(step: PlannedStep, steps: list[PlannedStep]) -> None:
    """If most notes run more in this step than the most typical one does, show theirs."""
    elsewhere = {key for other in steps if other is not step for key in other.main.keys}
    fuller = [s for s in step.stages if step.main.keys < s.keys and not s.keys & elsewhere and len(s.actions) == 1]
    if step.main.keys and len(fuller) * 2 > len(step.stages) and len({frozenset(s.keys) for s in fuller}) == 1:
        step.stages.sort(key=lambda stage: stage is not fuller[0])


def _follow_up(step: PlannedStep) -> list[PlannedStep]:
    """After a lone step, advice such as "you may also want to restart it" is the next one."""
    for action in (action for stage in step.stages for action in stage.actions):
        for text in action.remarks:
            if not text.endswith(COLONS) and (title := advice_title(text)):
                action.remarks.remove(text)
                advice = Action(action.note, action.section, action.first_line, action.last_line, [text])
                return [PlannedStep([Stage([advice], "step", title)])]
    return []


def _in_order(steps: list[PlannedStep], notes: list[list[Stage]]) -> list[PlannedStep]:
    """Each note votes on the order of every two steps that it has; the most typical note breaks ties."""
    votes: Counter[tuple[int, int]] = Counter()
    for rank, stages in enumerate(notes):
        had = list(dict.fromkeys(n for stage in stages for n, step in enumerate(steps) if stage in step.stages))
        for pair in combinations(had, 2):
            votes[pair] += 10 + (rank == 0)
    has_code = any(step.main.keys or step.main.has_code for step in steps)
    places = {id(stage): position / len(stages) for stages in notes for position, stage in enumerate(stages)}
    lateness = [_phase(step) if has_code else places[id(step.main)] for step in steps]
    waiting = list(range(len(steps)))
    ordered = []
    while waiting:
        chosen = min(
            waiting,
            key=lambda n: (sum(votes[other, n] > votes[n, other] for other in waiting), lateness[n], n),
        )
        waiting.remove(chosen)
        ordered.append(steps[chosen])
    return ordered


def _phase(step: PlannedStep) -> int:
    verbs = [*(key.split()[-1] for key in sorted(step.main.keys)), step.main.verb]
    return next((_PHASE[verb] for verb in verbs if verb in _PHASE), _PHASES.index(""))
