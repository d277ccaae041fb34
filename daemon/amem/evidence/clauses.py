"""A sentence as clauses: what each is about, the values it gives, and whether it affirms or denies."""

import re
from dataclasses import dataclass
from functools import lru_cache

from amem.evidence.values import VALUE, Value, read_value
from amem.text.vague_words import LINKING
from amem.text.words import is_unspaced, stem, terms

_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|never|no longer|no(?= [a-z])(?! time| doubt| matter| more than)|cannot|pas|nicht"
    r"|nie)\b|(?<=\w)n['’]t\b|[不没未]",
    re.I,
)
_BREAK = re.compile(
    r"[;；，]| [—–-] |,? (?:because|due to|so that|given that)\b|,? (?:since|after|following|as of) (?=the\b"
    r"|an?\b|we\b)"
    r"|, (?:(?:so|but|and|as|since|while|although|though)\b|(?=which\b))| (?:but|and) (?=(?:the|we|it|our)\b)"
    r"| to (?=(?:reduce|avoid|save|cut|keep|improve|prevent|make|match|allow|give|stop)\b)",
    re.I,
)
_PREAMBLE = re.compile(
    r"(?:(?:[\w-]+ ){0,2}[\w-]+: |(?:according to|as of|after|following|in fact|actually|however"
    r"|from now)\b[^,]{0,60}, "
    r"|(?:[\w-]+ ){1,3}(?:said|says|noted|confirmed|thinks|found|learned|mentioned|turns out|showed|shows) (?:that )?"
    r"(?=the |our |we |(?-i:[A-Z])))(?=\D)",
    re.I,
)
_PLAIN_LABEL = re.compile(
    r"(?:decision|decided|agreed|update|note|correction|reminder|result|outcome|important):", re.I
)
_FORMER_VALUE = re.compile(
    r"\b(?:(?:up |down )?from \0(?= to \0)|(?:up from|down from|instead of|rather than|, not) \0)"
)
_TOKEN = re.compile(r"\0|[^\W_]+(?:[_.+#-]+[^\W_]+)*[+#]*|[,:()]")
_BOUNDS = {"least": "≥", "above": "≥", "more": "≥", "most": "≤", "below": "≤", "less": "≤", "before": "≤"}
_NARROWS = frozenset(
    {"for", "in", "on", "per", "when", "while", "with", "without", "under", "during", "at", "of", "by", "from", "until"}
)
_OPPOSITES = {
    stem(denied): stem(affirmed)
    for denied, affirmed in map(
        str.split,
        (
            *("disabled enabled", "unsupported supported", "unsafe safe", "optional required", "forbidden permitted"),
            *("unavailable available", "incompatible compatible", "impossible possible", "unencrypted encrypted"),
            *("unnecessary necessary", "unreliable reliable", "unstable stable", "insecure secure"),
        ),
    )
}
_NAME = re.compile(r"(?<![\w'’])(?:[A-Z][\w+#]+|[a-z]+[A-Z]\w*)|`([^`]{1,60}+)`")


@dataclass(frozen=True)
class Clause:
    order: tuple[str, ...]  # its terms, without values and linking words
    terms: frozenset[str]
    binding: frozenset[str]  # terms that say which thing is meant: the subject, names, modifiers, conditions
    names: frozenset[str]
    values: tuple[Value, ...]
    labels: int  # how many of the first values only say which thing is meant, as in `Sprint 12 ends on Friday`
    denied: bool
    has_subject: bool = True  # not so in `…, which costs $5`


def names_in(text: str, *, first_word: bool = False) -> list[str]:
    """Proper names and code, as written. A plain capital at the start of a sentence shows nothing."""
    return [
        found[1] or found[0]
        for found in _NAME.finditer(text)
        if first_word or not found[0].istitle() or re.search(r"[\w,`)] \(?$", text[: found.start()][-3:])
    ]


@lru_cache(maxsize=4096)
def read_clauses(sentence: str) -> tuple[Clause, ...]:
    preamble = _PREAMBLE.match(sentence)
    # `Staging: the timeout is 30 s` is about staging; `Update: …` is not about an update.
    if preamble and (not preamble[0].endswith(": ") or _PLAIN_LABEL.match(sentence)):
        sentence = sentence[preamble.end() :]
    names = frozenset(term for name in names_in(VALUE.sub("", sentence)) for term in terms(name))
    return tuple(clause for text in _BREAK.split(sentence) if (clause := _clause(text, names)).terms)


def _clause(text: str, names: frozenset[str]) -> Clause:
    values = [read_value(found) for found in VALUE.finditer(text)]
    masked = VALUE.sub("\0", text.replace("\0", ""))
    for former in reversed(list(_FORMER_VALUE.finditer(masked))):
        del values[masked.count("\0", 0, former.start())]
        masked = masked[: former.start()] + masked[former.end() :]
    masked, denials = _NEGATION.subn("", re.sub(r"(?i)\b(?:can|won)(?=['’]t)", "don", masked))
    order: list[str] = []
    binding: set[str] = set()
    narrowing = adjacent = past_subject = False
    labels = 0
    written = _TOKEN.findall(masked)
    for position, token in enumerate(written):
        word = token.lower()
        found = [_BOUNDS[word]] if word in _BOUNDS else [term for term in terms(token) if term not in LINKING]
        if token == "\0":
            labels += not past_subject and not (order and is_unspaced(order[-1])) and position + 1 < len(written)
        elif not found:
            narrowing = word in _NARROWS or (narrowing and word in ("the", "a", "an", "our", "all", "each"))
            past_subject = past_subject or (bool(position) and word not in _NARROWS)
        elif order and word.endswith(("s", "ed")) and token.islower():
            past_subject = True
        denials += sum(term in _OPPOSITES for term in found)
        found = [_OPPOSITES.get(term, term) for term in found]
        if found and (adjacent or narrowing or not order or len(found) > 1 or word in _BOUNDS):
            binding.update(found, order[-1:] if adjacent else ())
        order += found
        adjacent = bool(found)
    own = frozenset(order)
    has_subject = not re.match(r"(?i)\s*(?:which|it|they|this|that|these|those)\b", text)
    denied = bool(denials % 2)
    return Clause(tuple(order), own, own & (binding | names), own & names, tuple(values), labels, denied, has_subject)


def same_matter(one: Clause, other: Clause, around_one: frozenset[str], around_other: frozenset[str]) -> bool:
    """Whether two clauses speak of one thing. A word that only one has may be understood from around the other."""
    common = one.terms & other.terms
    only_one, only_other = one.terms - common, other.terms - common
    if not common or len(only_one) + len(only_other) > len(common) or (only_one and only_other and len(common) < 3):
        return False
    if only_one & one.binding and only_other & other.binding:
        return False
    if (only_one & one.binding) - around_other or (only_other & other.binding) - around_one:
        return False
    shared = common & (one.names | other.names)
    return _in_order(one, shared) == _in_order(other, shared)


def _in_order(clause: Clause, wanted: frozenset[str]) -> list[str]:
    return list(dict.fromkeys(term for term in clause.order if term in wanted))


def differing_values(one: Clause, other: Clause) -> list[tuple[int, Value, Value]]:
    """Values in the same place that disagree, each with its position in the first clause."""
    differences = []
    for measure in dict.fromkeys(value.measure for value in one.values):
        mine = [(position, value) for position, value in enumerate(one.values) if value.measure == measure]
        theirs = [value for value in other.values if value.measure == measure]
        if len(mine) == len(theirs):
            differences += [(at, a, b) for (at, a), b in zip(mine, theirs, strict=True) if not a.agrees_with(b)]
    return differences
