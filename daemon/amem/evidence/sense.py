"""Two ways in which a claim can keep most words of its evidence and still say something else."""

import re

from amem.evidence.choices import read_choice
from amem.evidence.clauses import differing_values, names_in, read_clauses, same_matter
from amem.text.passages import split_sentences
from amem.text.vague_words import GENERIC
from amem.text.words import terms
from vault_schema.markdown import plain_text

_SUBJECT = re.compile(r"[A-Z]\w+(?= (?:is|was|has|had|will|decided|chose|said|uses|runs)\b)")
_LINE_START = re.compile(r"\n\s*+(?=\n|[-*+#>`]|\d+[.)] )[-*+#>\s]*+")
_LONGEST_SENTENCE = 1000


def unknown_name(claim: str, passages: str) -> str | None:
    """A proper name of the claim's that the passages lack. They may spell it as part of a word, as in `mysqld`."""
    text = re.sub(r"`[^`]*`", "code", plain_text(claim))
    subject = _SUBJECT.match(text)
    names = [*names_in(text), *([subject[0]] if subject else [])]
    if not names:
        return None
    held, lower = GENERIC.union(terms(passages)), passages.lower()
    return next((name for name in names if name.lower() not in lower and not held.issuperset(terms(name))), None)


def is_opposed(claim: str, evidence: list[str]) -> bool:
    """Whether the sentences that are most like the claim all deny it, or give another value."""
    claim = plain_text(claim)
    own = {term for term in terms(claim) if not term.isdigit()}
    sentences = [one for text in evidence for part in _LINE_START.split(text) for one in split_sentences(part)]
    shared = {one: len(own.intersection(terms(one))) for one in sentences if len(one) <= _LONGEST_SENTENCE}
    most = max(shared.values(), default=0)
    return most > 0 and all(_opposes(claim, plain_text(one)) for one in shared if shared[one] == most)


def _opposes(claim: str, quote: str) -> bool:
    said, quoted = read_choice(claim), read_choice(quote)
    if said.chosen and said.chosen <= quoted.given_up | quoted.passed_over:
        return True
    matters = [
        (mine, theirs)
        for mine in read_clauses(claim)
        for theirs in read_clauses(quote)
        if same_matter(mine, theirs, theirs.terms, mine.terms)
    ]
    return bool(matters) and all(a.denied != b.denied or differing_values(a, b) for a, b in matters)
