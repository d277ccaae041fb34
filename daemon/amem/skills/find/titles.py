"""A note's title as the name of a job."""

import re
from functools import cache

from amem.evidence.words import has_cjk, stem, terms
from amem.skills.find import verbs
from amem.vault.index import Entry
from vault_schema.note import file_stem
from vault_schema.origin import without_conflict_suffix

_DATE_PREFIX = re.compile(r"\d{4}-?\d\d-?\d\d\d{0,6}[ _-]+(?=\S)")
_NO_NAME = re.compile(r"(?:untitled|new note|note|未命名|无标题)?[\W\d_]*", re.I)
_HEADING = re.compile(r"^#{1,3} +(.{3,200})", re.M)
_SITE = re.compile(
    r" [|·•] [^|]*$|(?<=.{15}) [-–—] (?:[A-Z][\w.']* ?){1,3}$|[-_] ?\w{0,12}(?:博客|博客园|知乎|掘金|简书)$"
)
_MOSTLY_NOUNS = frozenset(
    """
    block book cache call comment commit email file format host label link list log loop name package page plan point
    process profile proxy query read record report request stream tag type view
    """.split()
)
CHINESE_PARTICLE = re.compile("[的了和与把将在是]")
CHINESE_VERB = re.compile("|".join(verbs.CHINESE))


def job_title(entry: Entry, body: str = "") -> str:
    """Without a date before it or a site's name after it. An untitled note goes by its first heading."""
    title = without_conflict_suffix(entry.title)
    if _NO_NAME.fullmatch(title) and (heading := _HEADING.search(body, 0, 500)):
        title = heading[1]
    if date := _DATE_PREFIX.match(title):
        title = title[date.end() :]
    if " " not in title and title.count("-") + title.count("_") > 1:
        title = title.replace("-" if "-" in title else "_", " ")
    return (_SITE.sub("", title) if entry.url else title).strip()


def title_terms(entry: Entry, title: str) -> list[str]:
    """Of the title, the file name and the aliases."""
    text = " ".join([title, without_conflict_suffix(file_stem(entry.path)), *entry.aliases[:5]])
    if entry.url and entry.title != title:
        text = " ".join([title, *entry.aliases[:5]])
    return sorted(set(job_terms(text)))


def job_terms(text: str) -> list[str]:
    """Chinese verbs stand in English, so that languages meet and no pair of characters straddles a verb."""
    if has_cjk(text):
        text = CHINESE_PARTICLE.sub(" ", CHINESE_VERB.sub(lambda verb: f" {verbs.CHINESE[verb[0]]} ", text))
    return [term for term in terms(text) if 1 < len(term) < 30 and not term.isdigit()]


@cache
def verb_terms() -> frozenset[str]:
    """The words that say in a title what is done."""
    return frozenset(map(stem, verbs.ENGLISH - _MOSTLY_NOUNS)).union(terms(" ".join(verbs.OTHER_LANGUAGES)))
