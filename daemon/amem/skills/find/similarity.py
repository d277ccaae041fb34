"""Whether notes describe the same job, and not just the same tool."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations, pairwise

from amem.skills.find.programs import WITH_SUBCOMMANDS
from amem.skills.find.titles import job_terms, verb_terms
from amem.skills.find.vectors import LENGTH, Vector

WITHOUT_COMMON_TITLE = 0.7
WITHOUT_COMMON_PROGRAM = 0.75
# What a group must have in common, in times the least similarity, by whether it agrees on (a subject, a deed).
GROUND_NEEDED = {(True, True): 1.2, (True, False): 2.0, (False, True): 3.0, (False, False): 3.8}
# Two notes agree by chance more often than three.
PAIR_GROUND = 1.8
# Likeness in pairs makes up for missing common ground, but for no more than this share of what is needed.
MADE_UP = 0.65
_PAIRED_NOTES = 8
_CENTRAL = 0.12 * LENGTH  # a command that weighs less is incidental to its note


def cosine(a: Vector, b: Vector) -> int:
    first, second = a.weights, b.weights
    return sum([first[term] * second[term] for term in first.keys() & second.keys()])


def same_job(a: Vector, b: Vector) -> int:
    """The cosine without the word that the notes share most: notes on one tool share its name and little else."""
    first, second = a.weights, b.weights
    shared = {term: first[term] * second[term] for term in first.keys() & second.keys()}
    if len(shared) < 2:
        return 0
    rest: float = _without_the_most_shared(shared, a.only_word, b.only_word)
    if a.title.keys().isdisjoint(b.title):
        rest *= WITHOUT_COMMON_TITLE
    if a.programs and b.programs and a.programs.isdisjoint(b.programs):
        rest *= WITHOUT_COMMON_PROGRAM
    return int(rest)


def may_be_one_job(a: Vector, b: Vector, likeness: int, least: float) -> bool:
    """Whether to consider two notes together. Those that only share some words would chain the whole vault into one."""
    if likeness < least:
        return False
    if likeness >= least * GROUND_NEEDED[False, False] or not a.title.keys().isdisjoint(b.title):
        return True
    return likeness >= 1.5 * least and (
        not a.tools.isdisjoint(b.tools) or any(term[0] == "$" for term in a.weights.keys() & b.weights.keys())
    )


def common_ground(group: Sequence[Vector]) -> int:
    """As `same_job`, for what nearly all of a group share: a chain of pairs that are each alike has none."""
    size, spare = len(group), len(group) // 4
    holders: Counter[str] = Counter()
    for vector in group:
        holders.update(vector.weights.keys())
    parts = {}
    for term, count in holders.items():
        if count >= size - spare:
            weights = sorted([vector.weights.get(term, 0) for vector in group])
            parts[term] = weights[spare] * weights[size // 2] * count // size
    # A verb that heads every note, beside one other word, is the job itself and no tool.
    titles = set.intersection(*({*vector.title, *vector.tools} for vector in group))
    deeds = titles & verb_terms() if len(titles) > 1 else ()
    return _without_the_most_shared(parts, *deeds, *(vector.only_word for vector in group))


def is_one_job(group: Sequence[Vector], likeness: float, least: float, vault_notes: int) -> bool:
    """`likeness` is that of the group's two halves. The less the notes agree on, the more alike they must be."""
    has_subject, has_deed = agreement(group)
    needed = least * GROUND_NEEDED[has_subject, has_deed] * (PAIR_GROUND if len(group) == 2 else 1)
    if likeness * GROUND_NEEDED[True, True] < needed:
        return False
    if not has_deed and (name := _two_word_name(group)):
        group = [vector._replace(weights={t: w for t, w in vector.weights.items() if t != name}) for vector in group]
    ground = common_ground(group)
    if ground >= needed or ground < needed * (1 - MADE_UP):
        return ground >= needed
    pairs = [same_job(a, b) for a, b in combinations(group[:_PAIRED_NOTES], 2)]
    # The more notes there are, the more trios are alike in pairs by chance.
    trust = min(0.5, max(0.2, 120 / max(vault_notes, 1)))
    return ground + trust * (sum(pairs) / len(pairs) - ground) >= needed


def _two_word_name(group: Sequence[Vector]) -> str:
    """The second word of a name such as `Visual Studio`, if that is all that the titles share."""
    first, *others = (list(vector.title) for vector in group)
    shared = [term for term in first if all(term in title for title in others)]
    if len(shared) != 2 or not all((shared[0], shared[1]) in pairwise(title) for title in [first, *others]):
        return ""
    return shared[1] if shared[1].isascii() else ""


def agreement(group: Sequence[Vector]) -> tuple[bool, bool]:
    """A job is something done to something: whether most titles name one subject, and most notes one deed."""
    most = math.ceil(len(group) * 0.65)
    titles = Counter(term for vector in group for term in vector.title)
    named = {term for term, count in titles.items() if count >= most}
    tools = {term for term, n in Counter(term for vector in group for term in vector.tools).items() if n >= most}
    run = Counter(term for vector in group for term, w in vector.weights.items() if term[0] == "$" and w >= _CENTRAL)
    actions = [term[1:] for term, count in run.items() if count >= most]
    tools |= named & _tool_names()
    verbs = named & verb_terms() - tools
    # A program is the subject of setting it up. In any other job it is the tool.
    programs = {word for action in actions if " " not in action for word in _words(action)} - verbs
    programs -= {word for action in actions if action.startswith("install ") for word in _words(action)}
    has_subject = bool(verbs and (tools or named & programs)) or any(
        sum(term in vector.weights for vector in group) >= len(group) * 0.8
        and max(vector.title.get(term, 0) for vector in group) <= 2 * titles[term] + 1
        for term in named - programs - tools - (set() if actions else verbs)
    )
    return has_subject, bool(verbs) or any(not _words(action) <= programs & (named | tools) for action in actions)


@cache
def _tool_names() -> frozenset[str]:
    return frozenset(job_terms(" ".join(name for name in WITH_SUBCOMMANDS if name.isalpha()))) - verb_terms()


@lru_cache(maxsize=2000)
def _words(action: str) -> frozenset[str]:
    return frozenset(job_terms(action))


def _without_the_most_shared(parts: dict[str, int], *spared: str) -> int:
    """Half of it stays if it is among the `spared`."""
    most, word, programs = 0, "", []
    for term, part in parts.items():
        if term[0] == "$":
            programs.append(term)
        elif part >= most and (part > most or term > word):
            most, word = part, term
    if word in spared:
        most //= 2
    for program in programs:
        # Running the program of that name is the same evidence again.
        if " " not in program and _words(program) == {word}:
            most += parts[program]
    return sum(parts.values()) - most
