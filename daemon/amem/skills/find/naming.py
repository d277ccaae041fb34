"""A job's name and slug when no judge has given them: the title that speaks best for its notes."""

import re
from collections import Counter
from collections.abc import Sequence

from amem.skills.find.orders import is_order
from amem.skills.find.records import JobName
from amem.text.secrets import find_secrets
from amem.text.stop_words import STOP_WORDS
from amem.text.words import terms, tokens
from amem.vault.index import Entry
from vault_schema.folding import fold
from vault_schema.note import file_stem
from vault_schema.origin import without_conflict_suffix
from vault_schema.skill import name_fault

MAX_NAME_CHARS = 100
SLUG_CHARS = 50  # of the 64 allowed, so that an ending can tell namesakes apart
SLUG_WORDS = 7
_DATE_PREFIX = re.compile(r"^\d{4}-?\d\d-?\d\d\d{0,6}[ _-]+(?=\S)")
_NO_NAME = re.compile(
    r"(?:untitled|new note|note|readme|index|description|overview|introduction|summary|未命名)?[\W\d_]*", re.I
)
_HEADING = re.compile(r"^#{1,3} +(.{3,200})", re.M)
_SITE = re.compile(r" [|·•] [^|]*$")
_HOW_TO = re.compile(r"^how (?:to|i|do i) ", re.I)
_MEANINGFUL = frozenset({"up", "out", "off", "down", "back", "without", "no", "not"})


def note_title(entry: Entry, body: str = "") -> str:
    """Without a date before it or a site's name after it. An untitled note goes by its first heading or its folder."""
    title = _DATE_PREFIX.sub("", without_conflict_suffix(entry.title))
    if _NO_NAME.fullmatch(title):
        title = file_stem(entry.path)
    if _NO_NAME.fullmatch(title):
        heading = _HEADING.search(body, 0, 500)
        title = heading[1] if heading else entry.path.rpartition("/")[0].rpartition("/")[2] or title
    if " " not in title and title.count("-") + title.count("_") > 1 and not find_secrets(title):
        title = title.replace("-" if "-" in title else "_", " ")
    return (_SITE.sub("", title) if entry.url else title).strip()


def name_job(entries: Sequence[Entry]) -> JobName:
    """The slug is valid, but may be another skill's."""
    titles = [_HOW_TO.sub("", _without_secrets(note_title(entry))).replace("`", "").strip() for entry in entries]
    holders = Counter(term for title in titles for term in set(terms(title)))

    def merit(title: str) -> float:
        own = set(terms(title))
        shared = sum(holders[term] - 1 for term in own)
        return (shared + 0.5) / (len(own) + 2) * (1.2 if is_order(title) else 1) if own else 0

    name = max(sorted(titles, reverse=True), key=merit)[:MAX_NAME_CHARS] or "Untitled job"
    if is_order(name):
        name = name[0].upper() + name[1:]
    # The user's own Latin words for the job tell more than a transliteration.
    aliases = (_without_secrets(alias) for entry in entries for alias in entry.aliases if not name.isascii())
    return JobName(name, slug_of(next((alias for alias in aliases if alias.isascii() and " " in alias), name)))


def slug_of(name: str) -> str:
    """Lower-case ASCII words with hyphens. Other scripts go by their sound, unless two Latin words stand among them."""
    words = tokens(re.sub(r"(?<=\w)['’](?=[st]\b)", "", name))
    words = [word for word in words if word in _MEANINGFUL or fold(word) not in STOP_WORDS] or words
    if not all(map(str.isascii, words)):
        from anyascii import anyascii

        latin = [word for word in words if ord(max(word)) < 0x250]
        words = re.findall("[a-z0-9]+", anyascii(" ".join(latin if len(latin) > 1 else words)).lower().replace("'", ""))
    words = list(dict.fromkeys(words))[:SLUG_WORDS]
    while len(words) > 1 and (len("-".join(words)) > SLUG_CHARS or words[-1] == "without"):
        words.pop()
    slug = "-".join(words)[:SLUG_CHARS] or "untitled-job"
    return f"{slug}-job" if name_fault(slug) or not slug.strip("0123456789-") else slug


def _without_secrets(text: str) -> str:
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + text[secret.end :]
    return text
