"""Whether a sentence tells its reader to do something, and whether a title names a job."""

import re
from functools import lru_cache

from amem.skills.compose import verbs

_HEAD_CHARS = 240
_MARKUP = re.compile(r"[\W\d_]*+(?:(?:step|étape|schritt|paso|passo|krok|шаг) ?\d++\W*+)?+")
_OPENER = re.compile(
    r"(?:(?:first|firstly|second|third|then|next|now|finally|lastly|afterwards?|also|and|or|so|just|simply|please|always"
    r"|never|don['’]t|do not|optionally|alternatively|instead|carefully|gently|slowly|manually|quickly|let['’]s"
    r"|d['’]abord|ensuite|puis|enfin|zuerst|dann|danach|primero|luego|después|depois|poi|najpierw|następnie|potem"
    r"|сначала|затем|потом)\b[, *_]++){0,3}+"
)
_FIRST_WORDS = re.compile(r"([^\W\d_]++(?:-[^\W\d_]++)?)(\W{0,4}+)([^\W\d_]*+)")
_CLAUSE = re.compile(r"(?:to|if|when|once|after|before|in|on|for|from|with|while|inside|under|using)\b")
_ADVICE = re.compile(
    r"\b(?:you|we)(?:['’]ll| will)? (?:then |also |first |now |just )?"
    r"(?:can|should|must|need to|have to|want to) (?:[a-z]++ly |then |also |now |just )?([a-z-]++)"
)
# After these, the first word was a noun: "Test results are", "Change is", "Use of".
_AFTER_NOUN = frozenset("is are was were has have had of can will may might should means refers does".split())
_LATER_VERB = re.compile(r"\S++ (?!(?:the|a|an|that|what|which|if|it|you|sure|your|all)\b)\w++ (?:is|are|was|were) ")
_NOT_FRENCH_VERBS = frozenset({"chez", "assez", "nez", "rendez-vous"})
_POLITE = re.compile(r"\w{2,}ez(?:-\w+)?|\w{2,}(?:ите|йте|ьте)(?:сь)?|\w{2,}(?:uj|nij|aj)")
_CHINESE = re.compile(
    r"(?:第.{1,2}步\W?|首先|然后|然後|接着|接下来|最后|最後|之后|[先再请請]|需要|可以|直接|手动|[，, ]){0,4}+"
    r"(?:[把将將用在][^，。是]{1,30}?)?"
    rf"(?:{'|'.join(verbs.CHINESE)}|[{verbs.CHINESE_SHORT}])(?![是的了者器]|[^，。]{{0,6}}[是指])"
)
_CHINESE_JOB = re.compile(
    "|".join([*verbs.CHINESE, "如何", "怎么", "怎样", "步骤", "教程", "方法", "手順", "방법", "하기"])
)
_VERB_LAST = re.compile(
    r"(?:ください|下さい|ましょう|を[^。、]{1,12}(?:します|する)|세요|십시오|[을를] [^.]{1,16}(?:합니다|한다|하기))\W*$"
)
_GERMAN_LAST = re.compile(
    r"\b(?:\w{3,}ieren|öffnen|starten|prüfen|erstellen|ausführen|wählen|klicken|speichern|löschen|anlegen|eintragen"
    r"|einrichten|hinzufügen|entfernen|herunterladen|sichern|lassen)\W*$"
)
_HOW_TO = re.compile(
    r"\b(?:how (?:to|i|do i)|steps|checklist|recipe|runbook|playbook|procedure|tutorial|walkthrough|set-?up|comment"
    r"|recette|anleitung|rezept|cómo|receta|jak|przepis|как)\b"
)


@lru_cache(maxsize=20_000)
def base_verb(word: str) -> str:
    """`running` and `run` give `run`; a word that is no known English verb gives nothing."""
    if word in verbs.ENGLISH:
        return word
    root = word[:-3]
    forms = (root, root + "e", root[:-1]) if word.endswith("ing") else ()
    return next((form for form in forms if form in verbs.ENGLISH), "")


def is_imperative(sentence: str) -> bool:
    """True for "Run it", "Then open the file", "To undo it, press Z", "You need to restart it" and their like."""
    if sentence.endswith(("?", "？")):
        return False
    text = sentence[:_HEAD_CHARS].lower()
    text = text[_MARKUP.match(text).end() :]  # type: ignore[union-attr]
    if _starts_with_verb(text):
        return True
    if _CLAUSE.match(text) and any(_starts_with_verb(clause) for clause in text.split(", ")[1:3]):
        return True
    if ("you" in text or "we " in text) and (advice := _ADVICE.search(text)) and advice[1] in verbs.ENGLISH:
        return True
    if text.isascii():
        return text.rstrip(".").endswith(("en", "ern")) and _GERMAN_LAST.search(text) is not None
    end = sentence[-60:]
    return bool(
        any(map(_CHINESE.match, text.split("，")[:2])) or _VERB_LAST.search(end) or _GERMAN_LAST.search(end.lower())
    )


def _starts_with_verb(text: str) -> bool:
    start = _OPENER.match(text).end()  # type: ignore[union-attr]
    found = _FIRST_WORDS.match(text, start)
    if not found:
        return False
    first, gap, second = found.groups()
    if first in verbs.ENGLISH:
        is_label = ":" in gap and bool(second)
        return not is_label and second not in _AFTER_NOUN and not _LATER_VERB.match(text, start)
    return (
        first in verbs.OTHER_LANGUAGES
        or (second == "sie" and first.endswith("n"))
        or (first.endswith(("z", "j", "е", "ь", "-le", "-la", "-les")) and _is_polite_form(first))
    )


def _is_polite_form(word: str) -> bool:
    return word not in _NOT_FRENCH_VERBS and _POLITE.fullmatch(word) is not None


@lru_cache(maxsize=16)
def names_a_job(title: str) -> bool:
    """True for "Resize a disk", "Resizing a disk", "How to resize a disk" and "扩容磁盘"."""
    text = title.lower().replace("_", " ")
    text = text if " " in text else text.replace("-", " ")
    first = [word.strip(":,") for word in text.split()[:2]]
    if first and (base_verb(first[0]) or (first[0].endswith("ly") and base_verb(first[-1]))):
        return _AFTER_NOUN.isdisjoint(text.split()[1:4])
    return bool(_HOW_TO.search(text) or is_imperative(text) or (not text.isascii() and _CHINESE_JOB.search(text)))
