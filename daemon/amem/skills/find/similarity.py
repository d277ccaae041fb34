"""Whether notes describe the same job, and not just the same tool."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, combinations, pairwise
from operator import itemgetter, mul
from typing import NamedTuple

from amem.skills.find.techniques import ACTION, BELOW_WORDS, DETAIL, INSTALL
from amem.skills.find.titles import job_terms, tool_terms, verb_terms
from amem.skills.find.vectors import Vector

WITHOUT_COMMON_TITLE = 0.7
WITHOUT_COMMON_PROGRAM = 0.75
# What a group must have in common, in times the least similarity, by whether it agrees on (a subject, a deed).
GROUND_NEEDED = {(True, True): 1.2, (True, False): 2.0, (False, True): 3.0, (False, False): 3.8}
GROUND_OF_ONE_WAY = 2.0
# Two notes agree by chance more often than three.
PAIR_GROUND = 1.8
# Likeness in pairs makes up for missing common ground, but for no more than this share of what is needed.
MADE_UP = 0.65
MOST_ACROSS_SCRIPTS = 1.5
_WAY_LIKENESS = 1.5
_FEW_NOTES = 200
_PAIRED_NOTES = 8


class Agreement(NamedTuple):
    subject: bool
    deed: bool
    way: bool


def cosine(a: Vector, b: Vector) -> int:
    first, second = a.weights, b.weights
    return sum([first[term] * second[term] for term in first.keys() & second.keys()])


def same_job(a: Vector, b: Vector) -> int:
    """The cosine without the word that the notes share most: notes on one tool share its name and little else."""
    first, second = a.weights, b.weights
    terms = first.keys() & second.keys()
    # Installing one package is not installing another, however alike the steps.
    if len(terms) < 2 or (a.installs and b.installs and a.installs.isdisjoint(b.installs)):
        return 0
    pick = itemgetter(*terms)
    parts = list(map(mul, pick(first), pick(second)))
    most, word = max(zip(parts, terms, strict=True))
    # The usual case is worth its own line: a first pass comes here twenty times for each note.
    if word > BELOW_WORDS and len(a.title) != 1 != len(b.title) and a.programs.isdisjoint(b.programs):
        rest: float = sum(parts) - most
    else:
        rest = _without_the_most_shared(dict(zip(terms, parts, strict=True)), a.only_word, b.only_word)
    if a.latin != b.latin:
        rest *= _across_scripts([a, b])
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
    if not a.programs.isdisjoint(b.programs):
        return likeness >= 1.2 * least
    return likeness >= 1.5 * least and (
        not a.tools.isdisjoint(b.tools) or min(a.weights.keys() & b.weights.keys()) < BELOW_WORDS
    )


def common_ground(group: Sequence[Vector]) -> int:
    """As `same_job`, for what nearly all of a group share: a chain of pairs that are each alike has none."""
    size, spare = len(group), len(group) // 4
    holders = Counter(chain.from_iterable(vector.weights for vector in group))
    parts = {}
    for term, count in holders.items():
        if count >= size - spare:
            weights = sorted([vector.weights.get(term, 0) for vector in group])
            parts[term] = weights[spare] * weights[size // 2] * count // size
    # A verb that heads every note, beside one other word, is the job itself and no tool.
    titles = set.intersection(*({*vector.title, *vector.tools} for vector in group))
    deeds = titles & verb_terms() if len(titles) > 1 else ()
    ground = _without_the_most_shared(parts, *deeds, *(vector.only_word for vector in group))
    return int(ground * _across_scripts(group))


def _across_scripts(group: Sequence[Vector]) -> float:
    """Makes up for the words that a note in Chinese could never share with one in English."""
    lengths = [vector.latin for vector in group]
    return min(MOST_ACROSS_SCRIPTS, (max(lengths) + 1) / (min(lengths) + 1))


def is_one_job(group: Sequence[Vector], likeness: float, least: float, vault_notes: int) -> bool:
    """`likeness` is that of the group's two halves. The less the notes agree on, the more alike they must be."""
    if likeness < least * (PAIR_GROUND if len(group) == 2 else 1):
        return False
    # The more notes there are, the more trios are alike in pairs, or run one command, by chance.
    crowding = 1 - min(1, _FEW_NOTES / max(vault_notes, 1)) ** 2
    has_subject, has_deed, has_way = agreement(group)
    needed = min(GROUND_NEEDED[has_subject, has_deed], GROUND_OF_ONE_WAY + crowding if has_way else math.inf)
    needed *= least * (PAIR_GROUND if len(group) == 2 else 1)
    if likeness * (_WAY_LIKENESS if has_way else GROUND_NEEDED[True, True]) < needed:
        return False
    if not has_deed and (name := _two_word_name(group)):
        group = [vector._replace(weights={t: w for t, w in vector.weights.items() if t != name}) for vector in group]
    ground = common_ground(group)
    if ground >= needed or ground < needed * (1 - MADE_UP):
        return ground >= needed
    pairs = sorted(same_job(a, b) for a, b in combinations(group[:_PAIRED_NOTES], 2))
    # One close pair does not make up for a third note that is like neither.
    pairs = [min(pair, 2 * pairs[len(pairs) // 2]) for pair in pairs]
    trust = max(0.05, 0.5 * (1 - crowding))
    return ground + trust * (sum(pairs) / len(pairs) - ground) >= needed


def _two_word_name(group: Sequence[Vector]) -> str:
    """The second word of a name such as `Visual Studio`, if that is all that the titles share."""
    first, *others = (list(vector.title) for vector in group)
    shared = [term for term in first if all(term in title for title in others)]
    if len(shared) != 2 or not all((shared[0], shared[1]) in pairwise(title) for title in [first, *others]):
        return ""
    return shared[1] if shared[1].isascii() else ""


def agreement(group: Sequence[Vector]) -> Agreement:
    """A job is something done to something: whether most titles name one subject, and most notes one deed."""
    most = math.ceil(len(group) * 0.65)
    titles = Counter(term for vector in group for term in vector.title)
    named = {term for term, count in titles.items() if count >= most}
    tools = {term for term, n in Counter(term for vector in group for term in vector.tools).items() if n >= most}
    central = [vector.central for vector in group]
    techniques = [term for term, count in Counter(chain.from_iterable(central)).items() if count >= most]
    actions = [term[1:] for term in techniques if term[0] == ACTION]
    tools |= named & tool_terms()
    verbs = named & verb_terms() - tools
    # A program is the subject of setting it up. In any other job it is the tool.
    programs = {word for action in actions if " " not in action for word in _words(action)} - verbs
    programs -= {word for action in actions if action.startswith("install ") for word in _words(action)}
    has_subject = bool(verbs and (tools or named & programs)) or any(
        sum(term in vector.weights for vector in group) >= len(group) * 0.8
        and max(vector.title.get(term, 0) for vector in group) <= 2 * titles[term] + 1
        for term in named - programs - tools - (set() if actions else verbs)
    )
    # A tool that heads every note is the subject if the titles also say alike what of it is meant.
    has_subject |= len(named - tools) > 1 and any(titles[term] == len(group) for term in tools)
    has_deed = bool(verbs) or any(not _words(action) <= programs & (named | tools) for action in actions)
    has_subject = has_subject and (has_deed or not _differ_in_subcommands(central))
    return Agreement(has_subject, has_deed, _is_one_way(group, techniques))


def _is_one_way(group: Sequence[Vector], techniques: list[str]) -> bool:
    """Notes that all use the same two commands, flag or function are on one job, whatever their titles call it."""
    shared = [term for term in techniques if sum(term in vector.weights for vector in group) >= len(group) * 0.8]
    return len(shared) > 1 or any(term[0] == DETAIL for term in shared)


def _differ_in_subcommands(central: list[list[str]]) -> bool:
    """`git stash` here and `git blame` there are two jobs, though both notes speak of commits."""
    runs = [[t for t in terms if t[0] == ACTION and " " in t and not t.startswith(INSTALL)] for terms in central]
    programs = [program for run in runs for program in {action.partition(" ")[0] for action in run}]
    return len(set(programs)) < len(programs) and len(set().union(*runs)) == sum(map(len, runs))


@lru_cache(maxsize=2000)
def _words(action: str) -> frozenset[str]:
    return frozenset(job_terms(action))


def _without_the_most_shared(parts: dict[str, int], *spared: str) -> int:
    """Half of it stays if it is among the `spared`."""
    most, word, programs = 0, "", []
    for term, part in parts.items():
        if term[0] == ACTION:
            programs.append(term)
        elif part >= most and term[0] != DETAIL and (part > most or term > word):
            most, word = part, term
    if word in spared:
        most //= 2
    for program in programs:
        # Running the program of that name is the same evidence again.
        if " " not in program and _words(program) == {word}:
            most += parts[program]
    return sum(parts.values()) - most
