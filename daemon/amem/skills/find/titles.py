"""A note's title as the name of a job."""

import re
from functools import cache

from amem.evidence.secrets import find_secrets
from amem.evidence.words import has_cjk, terms
from amem.skills.find import verbs
from amem.skills.find.imperatives import names_a_job
from amem.skills.find.programs import PLATFORMS, WITH_SUBCOMMANDS
from amem.vault.index import Entry
from vault_schema.note import file_stem
from vault_schema.origin import without_conflict_suffix

# Only English is stemmed. Cutting words short does much the same for other languages.
TERM_CHARS = 7
_DATE_PREFIX = re.compile(r"\d{4}-?\d\d-?\d\d\d{0,6}[ _-]+(?=\S)")
_NO_NAME = re.compile(r"(?:untitled|new note|note|未命名|无标题)?[\W\d_]*", re.I)
_HEADING = re.compile(r"^#{1,3} +(.{3,200})", re.M)
_FILE_LIKE = re.compile(r"[A-Za-z]++(?:[_-][A-Za-z]++)?")
_STEP = re.compile(r"step \d|table of contents", re.I)
_SITE = re.compile(
    r" [|·•] [^|]*$|(?<=.{15}) [-–—] (?:[A-Z][\w.']*+ ?){1,3}$|[-_] ?\w{0,12}(?:博客|博客园|知乎|掘金|简书)$"
)
_MOSTLY_NOUNS = frozenset(
    """
    block book cache call comment commit email file format host label link list log loop name package page plan point
    process profile proxy query read record report request stream tag test type view
    """.split()
)
_LOG_WORDS = (
    r"daily(?: ?notes?)?|dailies|weekly(?: ?notes?)?|journals?|diary|meetings?(?: notes?)?|stand-?ups?"
    r"|dziennik|tagebuch|日记|日志|周报|日报|会议(?:记录|纪要)?|일기|회의록"
)
_LOG_LABEL = re.compile(rf"[\W\d_]*(?:{_LOG_WORDS})")
_LOG_TITLE = re.compile(rf"(?<![a-z])(?:{_LOG_WORDS}|log|sync|1[:-]1|week|sprint|retro)(?![a-z])")
_SERIAL = re.compile(r"\d{4}[-._]?\d\d[-._]?\d\d|\d\d[-._]\d\d[-._]\d{4}|(?:week|sprint|log|w) ?#?\d+$")
CHINESE_PARTICLE = re.compile("[的了和与把将在是]")
CHINESE_VERB = re.compile("|".join(verbs.CHINESE))
_GLOSSARY = verbs.CHINESE | verbs.CHINESE_NOUNS
_GLOSSED = re.compile("|".join(sorted(_GLOSSARY, key=len, reverse=True)))


def job_title(entry: Entry, body: str, *, to_show: bool = False) -> str:
    """Without a date before it or a site's name after it. An untitled note goes by its first heading."""
    title = without_conflict_suffix(entry.title)
    if _NO_NAME.fullmatch(title) and (heading := _HEADING.search(body, 0, 500)):
        title = heading[1]
    elif _FILE_LIKE.fullmatch(title) and not names_a_job(title) and (opening := _heading_of_job(body)):
        title = opening
    elif title.lower() in ("readme", "index") and "/" in entry.path:
        title = entry.path.split("/")[-2]
    if to_show:
        title = without_secrets(title)
    if date := _DATE_PREFIX.match(title):
        title = title[date.end() :]
    if " " not in title and title.count("-") + title.count("_") > 1:
        title = title.replace("-" if "-" in title else "_", " ")
    return (_SITE.sub("", title) if entry.url else title).strip()


def _heading_of_job(body: str) -> str:
    """The heading that opens a note, if it says more than a file name such as `ssh` does."""
    found = _HEADING.match(body[:500].lstrip())
    text = found[1].strip() if found else ""
    return text if text.count(" ") > 1 and text[0].isalpha() and not _STEP.match(text) else ""


def without_secrets(text: str) -> str:
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + text[secret.end :]
    return text


def is_log(entry: Entry, title: str) -> bool:
    """A meeting's or a day's notes under another name than a date. What they list was done once."""
    if names_a_job(title) and not _LOG_TITLE.match(title.lower()):
        return False
    name = f"{file_stem(entry.path)}\n{entry.title}".lower()
    labels = [*entry.path.lower().split("/")[:-1], *entry.tags, str(entry.properties.get("type", "")).lower()]
    is_dated = any(map(_SERIAL.search, name.split("\n")))
    return is_dated and bool(_LOG_TITLE.search(name) or any(map(_LOG_LABEL.fullmatch, labels)))


def title_terms(entry: Entry, title: str) -> list[str]:
    """Of the title, the file name and the aliases."""
    text = " ".join([title, without_conflict_suffix(file_stem(entry.path)), *entry.aliases[:5]])
    if entry.url and entry.title != title:
        text = " ".join([title, *entry.aliases[:5]])
    return list(dict.fromkeys(job_terms(text)))


def job_terms(text: str) -> list[str]:
    """Chinese verbs and common nouns stand in English, so that languages meet and no pair straddles a word."""
    if has_cjk(text):
        text = CHINESE_PARTICLE.sub(" ", _GLOSSED.sub(lambda word: f" {_GLOSSARY[word[0]]} ", text))
    return [term[:TERM_CHARS] for term in terms(text) if 1 < len(term) < 30 and not term.isdigit()]


@cache
def verb_terms() -> frozenset[str]:
    """The words that say in a title what is done."""
    return frozenset(job_terms(" ".join((verbs.ENGLISH - _MOSTLY_NOUNS) | verbs.OTHER_LANGUAGES)))


@cache
def tool_terms() -> frozenset[str]:
    """The words that name a tool of many uses, however few notes the vault has on it."""
    return frozenset(job_terms(" ".join(filter(str.isalpha, WITH_SUBCOMMANDS | PLATFORMS)))) - verb_terms()
