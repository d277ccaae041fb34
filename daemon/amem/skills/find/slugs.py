"""A name as a valid Agent Skills name."""

import re

from amem.evidence.stop_words import STOP_WORDS
from amem.evidence.words import fold, has_cjk
from amem.skills.find import verbs
from amem.skills.find.titles import CHINESE_PARTICLE, CHINESE_VERB

SLUG_CHARS = 50  # of the 64 allowed, so that an ending can tell namesakes apart
SLUG_WORDS = 7
LINKING = frozenset(
    "about across after against as at before between by for from in inside into of on over through to using via when "
    "while with within without".split()
)
_MEANINGFUL = frozenset({"up", "out", "off", "down", "back", "without", "no", "not"})
_SPARE = frozenset("new specific certain custom simple easy quick quickly free different multiple".split())
_CHINESE_NOUN = re.compile("|".join(verbs.CHINESE_NOUNS))
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
_KANA = re.compile(r"[\u3040-\u30ff]")
_JAPANESE_GRAMMAR = re.compile(r"[\u3040-\u309f]+")
# Claude Code keeps this name for itself.
_RESERVED = frozenset({"synced"})


def is_content(word: str) -> bool:
    return word not in STOP_WORDS and word not in LINKING


def slug_of(name: str) -> str:
    """Lower-case ASCII words with hyphens. Other scripts go by their sound, Chinese first by its English words."""
    if has_cjk(name):
        name = _spaced(name)
    tokens = re.findall(r"\w+", re.sub(r"(?<=\w)['’](?=[st]\b)", "", name.lower()))
    text = " ".join([token for token in tokens if fold(token) in _MEANINGFUL or is_content(fold(token))] or tokens)
    if not text.isascii():
        from anyascii import anyascii

        text = anyascii(text).lower().replace("'", "")
    words = [word.replace("_", "-") for word in dict.fromkeys(re.findall(r"[a-z0-9]+(?:_[a-z0-9]+)*", text))]
    if len(words) > 4:
        words = [word for word in words if word not in _SPARE]
    while len(words) > 1 and (len(words) > SLUG_WORDS or len("-".join(words)) > SLUG_CHARS or words[-1] == "without"):
        words.pop()
    slug = "-".join(words)[:SLUG_CHARS].rstrip("-") or "untitled-job"
    return f"{slug}-job" if slug in _RESERVED or not slug.strip("0123456789-") else slug


def _spaced(name: str) -> str:
    if _KANA.search(name):
        name = _JAPANESE_GRAMMAR.sub(" ", name)
    deeds = [verbs.CHINESE[verb] for verb in CHINESE_VERB.findall(name) if verb != "使用"][:2]
    rest = CHINESE_VERB.sub(" ", name)
    nouns = [verbs.CHINESE_NOUNS[noun] for noun in _CHINESE_NOUN.findall(rest)]
    rest = " ".join([*nouns, _CHINESE_NOUN.sub(" ", rest)])
    is_telling = len(deeds) + len(re.findall(r"[A-Za-z]{2,}", rest)) >= 2
    rest = _UNSPACED.sub(" " if is_telling else _in_pairs, CHINESE_PARTICLE.sub(" ", rest))
    return " ".join([*deeds, rest])


def _in_pairs(run: re.Match[str]) -> str:
    return f" {' '.join(re.findall('..?.?$|..', run[0]))} "
