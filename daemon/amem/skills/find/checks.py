"""The three checks. A reason names notes and lines, never their text."""

from collections.abc import Iterable, Mapping, Sequence

from amem.settings.config import ClusterSettings
from amem.skills.find.gaps import Gap
from amem.skills.find.lookups import Lookups
from amem.skills.find.origins import Member, Origins
from amem.skills.find.profile import StepFacts
from amem.skills.find.records import Check
from amem.text.secrets import redact
from amem.text.words import counted

_NAMED = 3
_SAY_SO = "or say that it recurs with `--recurring` or the property `amem: recurring`"
_GAPS = {
    "bare": "{place} holds little more than a link or a picture: write or clip the steps into it",
    "cut": "{place} breaks off before the end of its page: clip the whole page",
    "page": "{place} sends the reader to a page or video for the steps: copy them into the note",
    "picture": "{place} shows a step only in a picture: write it out",
    "note": "{place} leaves steps to a linked note that is missing or private: write that note, or copy them in",
}
_KINDS = {"daily": "a daily note", "template": "a template", "pack": "written by amem"}


def procedural(members: Sequence[Member], *, is_wanted: bool = False) -> Check:
    """Where the owner wants the skill, any steps will do, however little of a note they are."""
    how_tos = [member for member in members if member.facts.is_how_to or (is_wanted and member.facts.has_steps)]
    others = [member for member in members if member not in how_tos]
    lacking = f"{_paths(others)} {'has' if len(others) == 1 else 'have'} no steps or commands to follow"
    if not _are_enough(len(how_tos), len(others)):
        return Check(
            False,
            f"{lacking} (to-dos, logs and template text do not count). Add numbered steps or the commands that you "
            "run, or say that it is a procedure with `--procedure` or the property `amem: procedure`.",
        )
    steps, commands = sum(m.facts.steps for m in how_tos), sum(m.facts.commands for m in how_tos)
    found = f"{counted(steps, 'step')} in {counted(len(how_tos), 'note')}"
    found += f", with {counted(commands, 'command')} or snippet{'s' if commands > 1 else ''}." if commands else "."
    return Check(True, f"{found} {lacking}." if others else found)


def recurring(
    members: Sequence[Member],
    origins: Origins,
    lookups: Mapping[str, Lookups],
    settings: ClusterSettings,
    said_so: bool = False,
) -> Check:
    """`origins` are those of the members that count as captures of the job."""
    captures = len(origins.groups)
    if captures >= settings.captures:
        return Check(True, f"{counted(captures, 'independent capture')} of this job.")
    if said_so:
        return Check(True, "You said that it recurs.")
    if marked := [member for member in members if member.facts.is_marked]:
        return Check(True, f"You marked {_paths(marked)} with `amem: recurring`.")
    queries = shared_lookups([member for member in members if member.entry.kind != "pack"], lookups)
    if queries >= settings.queries:
        return Check(True, f"Among the top hits of {queries} distinct recall queries.")
    captured = {member for group in origins.groups for member in group}
    why = [f"{copy.note.entry.path} {copy.relation} {copy.other.entry.path}" for copy in origins.copies]
    why += [
        f"{member.entry.path} is {_KINDS.get(member.entry.kind, 'about another job')}"
        for member in members
        if member not in captured
    ]
    firsts = [group[0] for group in origins.groups]
    found = f"Only {counted(captures, 'independent capture')} ({_paths(firsts)})" if captures else "No capture"
    found += f" of the {settings.captures} needed" + (f": {redact('; '.join(why[:_NAMED]))}." if why else ".")
    asked = f" It came up in {queries} of the {settings.queries} recall queries that would also do." if queries else ""
    more = settings.captures - captures
    where = "another source" if more == 1 else "other sources"
    return Check(False, f"{found}{asked} Save {counted(more, 'more note')} on this job from {where}, {_SAY_SO}.")


def shared_lookups(members: Sequence[Member], lookups: Mapping[str, Lookups]) -> int:
    """The number of distinct queries that at least half of the notes came up in."""
    counts = sorted(lookups.get(member.entry.id, Lookups()).among_top for member in members)
    return counts[len(counts) // 2] if counts else 0


def self_contained(members: Sequence[Member]) -> Check:
    gaps = {member: gap for member in members if (gap := deciding_gap(member.facts, _open_gaps(member)))}
    if not gaps:
        return Check(True, "Nothing is left to a page, picture or missing note.")
    faults = [
        _GAPS[gap.kind].format(place=redact(m.entry.path) + ("" if gap.kind == "bare" else f":{gap.line}"))
        for m, gap in gaps.items()
    ]
    listed = ". ".join(faults[:_NAMED]) + (f". So do {len(faults) - _NAMED} more." if len(faults) > _NAMED else ".")
    sound = sum(member.facts.has_steps and member not in gaps for member in members)
    if _are_enough(sound, len(gaps)):
        return Check(True, f"{sound} notes hold their own steps. {listed}")
    return Check(False, listed)


def deciding_gap(facts: StepFacts, gaps: Sequence[Gap]) -> Gap | None:
    """One pointer among many steps of its own does not make a note depend on a page."""
    own = facts.steps + facts.commands - len(gaps)
    fatal = next((gap for gap in gaps if gap.kind in ("bare", "cut")), None)
    return fatal or (gaps[0] if gaps and facts.steps and own < 3 * len(gaps) else None)


def how_to_score(facts: StepFacts) -> float:
    """From 0 to 1, a note's merit as a skill on its own: several steps, real commands and little else to read."""
    if not facts.is_how_to or facts.kind != "note" or max(facts.steps, facts.commands) < 2:
        return 0
    if deciding_gap(facts, facts.gaps):
        return 0
    size = min(1, facts.steps / 6) * min(1, 25 / max(facts.steps, 1))
    density = min(1, 400 * facts.steps / max(facts.chars, 1))
    is_own = not (facts.pages or facts.sources)
    return round(0.35 * size + 0.3 * min(1, facts.commands / 5) + 0.2 * density + 0.15 * is_own, 4)


def _open_gaps(member: Member) -> list[Gap]:
    def is_open(gap: Gap) -> bool:
        path = member.index.resolve(gap.target, member.entry.path) if gap.kind == "note" else None
        return path is None or member.index.by_path(path) is None

    return list(filter(is_open, member.facts.gaps))


def _are_enough(good: int, bad: int) -> bool:
    return good > bad or good >= 3


def _paths(members: Iterable[Member]) -> str:
    paths = [redact(member.entry.path) for member in members]
    if len(paths) > _NAMED:
        return f"{', '.join(paths[:_NAMED])} and {len(paths) - _NAMED} more"
    return " and ".join([", ".join(paths[:-1]), paths[-1]] if len(paths) > 1 else paths)
