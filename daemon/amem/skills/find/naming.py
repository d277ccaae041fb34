"""A job's name, from the title that speaks best for its notes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from amem.evidence.words import has_cjk
from amem.skills.find.imperatives import base_verb, names_a_job
from amem.skills.find.member import Member
from amem.skills.find.picked import read_members
from amem.skills.find.records import JobName
from amem.skills.find.slugs import LINKING, is_content, slug_of
from amem.skills.find.titles import job_terms, job_title, without_secrets
from amem.skills.find.vectors import plain_terms
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.note import file_stem

MAX_NAME_CHARS = 100
_CANDIDATES = 6
_BRIEF_WORDS = 8
_TOOL_CHARS = 20
_SUPPORTED = 0.45
_NARROWING = frozenset({"all", "only", "just", "multiple", "specific", "single", "every"})
_LEAD = re.compile(r"(?:(?:til|guide|tutorial|recipe|howto): *)?(?:how (?:to|i|do i) |如何|怎么|怎样)?", re.I)
_ASIDE = re.compile(r" ?[(（][^()（）]+[)）]| [-–—] .*|[?!？！.。]+$")
_ARTICLES = frozenset({"a", "an", "the", "my", "your"})
# Without what follows these, the name would say something else or nothing.
_NEEDED_LINKS = frozenset({"without", "of", "into"})
_HAS_MEANS = re.compile(r" (?:with|without|using|via) ")
_NAME_IN_TEXT = re.compile(r"(?<=[a-z,] )([A-Z][a-z]+)\b")
_VOWEL_SOUND = re.compile(r"[aeioAEIO]|u[^snt]|un[^i]|[FHLMNRSX][A-Z]")


class _Draft(NamedTuple):
    merit: float
    text: str


def name_job(vault: Vault, entries: Sequence[Entry]) -> JobName:
    """For notes that are no cluster. The slug is valid, but may be another skill's."""
    members = read_members(vault, entries)
    return job_name([member for member in members if member.facts.is_how_to] or members)


def job_name(members: Sequence[Member]) -> JobName:
    """`members` has one note of each origin, the most typical first."""
    drafts = [_draft(member, members) for member in members[:_CANDIDATES]]
    name = max(drafts, key=lambda draft: draft.merit).text
    tool = _common_tool(members, name)
    if tool and base_verb(name.partition(" ")[0].lower()) and not _HAS_MEANS.search(name):
        name = f"{name} with {tool}"
    name = name if len(name) <= MAX_NAME_CHARS else name[:MAX_NAME_CHARS].rpartition(" ")[0] or name[:MAX_NAME_CHARS]
    if name.isascii():
        return JobName(name, slug_of(name))
    # The user's own Latin words for the job tell more than a transliteration.
    aliases = (without_secrets(alias) for member in members for alias in member.entry.aliases)
    alias = next((text for text in aliases if text.isascii() and len(job_terms(text)) > 1), "")
    return JobName(name, slug_of(alias or (f"{name} {tool}" if has_cjk(name) else name)))


def _draft(member: Member, members: Sequence[Member]) -> _Draft:
    """The note's title as an order, and how well it speaks for the other notes."""
    others = [other for other in members if other is not member]

    def support(term: str) -> float:
        votes = (
            1 if term in other.vector.title or term in other.vector.tools else 0.6 * (term in other.vector.weights)
            for other in others
        )
        return sum(votes) / len(others) if others else 1

    words = whole = _title_words(member)
    verb = base_verb(words[0].lower()) if member.facts.is_how_to else ""
    if verb:
        words = _without_own_details(_as_imperative(words), support if len(others) > 1 else lambda _: 1)
    elif member.facts.is_how_to and f"${' '.join(words)}" in member.vector.weights:
        words, verb = ["use", *words], "use"
    text = " ".join(words)
    terms = set(job_terms(text)) - plain_terms()
    supports = {term: support(term) for term in sorted(terms)}
    merit = sum(share * member.vector.weights.get(term, 0) ** 0.5 for term, share in supports.items())
    merit *= (sum(supports.values()) / (len(terms) + 0.5)) ** 1.5
    if deeds := set(job_terms(verb)) - plain_terms():
        merit *= 0.5 + 1.5 * max(map(support, deeds))
    elif verb == "use" and "to" in words[:-1]:
        # `Use X to set the dates` is about setting dates, and the other notes may not be.
        purpose = job_terms(words[words.index("to") + 1])
        merit *= 1 if any(term in other.vector.title for term in purpose for other in others) else 0.6
    elif not verb and not names_a_job(text):
        merit *= 0.6 if len(words) > 1 or has_cjk(text) else 0.2
    # A title that fits as it stands stays the name when a note joins. One with `all` or `only` is a special case.
    merit *= 1.1 if len(words) >= len(whole) else 1
    merit *= 0.92 ** max(0, len(words) - _BRIEF_WORDS)
    if 2 * sum(has_cjk(other.entry.title) == has_cjk(text) for other in members) < len(members):
        merit *= 0.5
    merit *= 1 if _NARROWING.isdisjoint(words) else 0.5
    return _Draft(merit, text if words[0] in member.vector.programs and not verb else text[0].upper() + text[1:])


def _title_words(member: Member) -> list[str]:
    title = job_title(member.entry, member.body, to_show=True)
    title = title[_LEAD.match(title).end() :].replace("`", "")  # type: ignore[union-attr]
    if title == file_stem(member.entry.path) and title.isascii() and title not in member.vector.programs:
        title = title if " " in title else title.replace("-", " ")
    words = _ASIDE.sub("", title).split() or title.split() or ["Untitled", "job"]
    if len(words) < 3 or not title.isascii() or any(w.islower() and w.isalpha() and is_content(w) for w in words):
        return words
    # In a title with every word capitalised, the names are those that the text capitalises too.
    text = member.body[:5000].replace(member.entry.title, "")
    names = {word for word in _NAME_IN_TEXT.findall(text) if text.count(f" {word}") > text.count(f" {word.lower()} ")}
    return [word.lower() if word.istitle() and word not in names else word for word in words]


def _as_imperative(words: list[str]) -> list[str]:
    """`Building and deploying a site` gives `build and deploy a site`."""
    return [
        base_verb(word.lower()) or word
        if position == 0 or ("and" in words[:position][-2:] and word.islower())
        else word
        for position, word in enumerate(words)
    ]


def _without_own_details(words: list[str], support: Callable[[str], float]) -> list[str]:
    """`deploy a blog app to Fly for my club` gives `deploy an app to Fly`, if no other note has a blog or a club."""

    def is_own(word: str) -> bool:
        terms = set(job_terms(word)) - plain_terms()
        return bool(terms) and max(map(support, terms)) < _SUPPORTED

    starts = [position for position, word in enumerate(words) if position > 1 and word in LINKING]
    head, *phrases = (words[start:end] for start, end in pairwise([0, *starts, len(words)]))
    means = next((phrase for phrase in phrases if phrase[0] in ("with", "using")), [""])[1:]
    while len(means) > 1 and is_own(means[-1]):
        means.pop()
    if means and means[0] not in ("a", "an") and min(map(support, job_terms(" ".join(means))), default=0) > 0.5:
        if is_own(head[0]):
            return ["use", *means]
        if support(next(iter(job_terms(head[0])), "")) > 0.5 and all(is_own(w) for w in head[1:] if job_terms(w)):
            return [head[0], "with", *means]
    article = next((position for position, word in enumerate(head) if word in _ARTICLES), None)
    if article is not None and len(head) <= article + 4 and not is_own(head[-1]) and "and" not in head[article:]:
        rest = [word for word in head[article + 1 :] if not is_own(word)]
        if rest and head[article] in ("a", "an") and rest[0] != head[article + 1]:
            head[article] = "an" if _VOWEL_SOUND.match(rest[0]) else "a"
        head[article + 1 :] = rest
    in_own_purpose = False
    for phrase in phrases:
        if in_own_purpose and phrase[0] not in ("with", "using"):
            continue
        telling = [word for word in phrase[1:] if set(job_terms(word)) - plain_terms()]
        if phrase[0] in _NEEDED_LINKS or not telling or _is_shared(phrase, [is_own(word) for word in telling]):
            head += phrase
        else:
            # What follows `to remove secrets` belongs to it.
            in_own_purpose = phrase[0] == "to" and bool(base_verb(phrase[1]))
    return head


def _is_shared(phrase: list[str], own: list[bool]) -> bool:
    """A purpose is the note's own if all but its verb is; another phrase, if most of it is."""
    if phrase[0] == "to" and base_verb(phrase[1]) and len(own) > 1:
        return not all(own[1:])
    return 2 * sum(own) <= len(own)


def _common_tool(members: Sequence[Member], name: str) -> str:
    """The program that most of the notes do the job with, unless the name tells it already."""
    named = set(job_terms(name))
    used = Counter(term for member in members for term in member.vector.weights if term[0] == "$")
    actions = [term[1:].removeprefix("install ") for term, count in used.most_common() if count >= len(members) * 0.65]
    if len(members) == 1 or not actions or len(named) > 4:
        return ""
    programs = [action.partition(" ")[0] for action in actions]
    said = [word for word in name.lower().split() if len(word) > 2 and not base_verb(word)]
    parts = [part for action in actions for part in action.split()]
    is_told = any(word in part for part in parts for word in said) or len(programs[0]) < 3
    return "" if is_told or len(actions[0]) > _TOOL_CHARS else actions[0]
