"""Whether a literal was made by a machine or a person, and whether it stands in for a value."""

import re

# A word, a run of capitals or a number: `getHTTP2Server` has four.
_CHUNK = re.compile(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|[0-9]++")
_WORD = re.compile(r"(?=.*[aeiouy])(?!.*(?:[^\Waeiouy]{5}|q[^ul]|[jvwxz][jqvxz]))[A-Za-z][a-z]{2,}", re.I)
_HEX = re.compile(r"(?:0x)?[0-9a-f]++(?:-[0-9a-f]++)*+", re.I)
_LONG_PIECE = re.compile(r"[^\s._-]{12}")
_FEWEST_CHARS = 12
_FEWEST_CHARS_OF_ONE_CASE = 20
# In random letters and digits a chunk starts at every second character, and in names at every fifth.
_FEWEST_TURNS_PER_CHAR = 0.28
_FEWEST_TURNS = 4
_MOST_WORDS = 0.6
_MOST_WORDS_WITHOUT_DIGITS = 0.4
_MASKED = re.compile(r"(?i:x{5})|EXAMPLE|(?i:abcdefg|1234567890abc)")
_REFERENCE = re.compile(
    r"\$\w+$|\$\w+[:/.\[]|%\w+%$|%[({]|%[sdv]$|[<\[{(].*[>\]})]$|[<\[{(][^\d]*$|.*#\{|@[a-z./]+$"
    r"|~?\.{0,2}/[a-z.][\w.-]*+(?:/|$)|[A-Z]:\\"
)
_STAND_IN = re.compile(
    r"x{3}|your|example|sample|dummy|fake|redacted|placeholder|change[_-]?(?:me|it|this)|replace|insert|enter[_ -]"
    r"|[_ -]here$|^todo|password | password|^[a-z_-]+[_-](?:password|secret|token)$"
    r"|[\u3040-\u9fff\uac00-\ud7af]",
    re.I,
)
_STAND_IN_WORDS = re.compile(
    r"(?:my|the|a(?:dmin|pi|ccess|uth|pp)?|some|new|old|db|user|root|test|super|very|strong|secure|top|client|real"
    r"|pass(?:word|wd|phrase)?|pwd?|secret|token|key|value|foo|bar|baz|postgres|mysql|guest|none|null|nil|true|false"
    r"|yes|no|on|off|string|str|required|optional|empty|hidden|prompt|[\W_])++\d?",
    re.I,
)


def is_random(literal: str) -> bool:
    """Enough to suspect it with no name beside it. Hexadecimal digits are not: hashes and ids are written so."""
    # Names of models and parts, such as `ATmega32U4-MU`, are as jumbled as a key, but come in short pieces.
    if len(literal) < _FEWEST_CHARS_OF_ONE_CASE and not _LONG_PIECE.search(literal):
        return False
    if literal.islower() or literal.isupper():
        runs = re.findall(f"[A-Za-z0-9]{{{_FEWEST_CHARS_OF_ONE_CASE},}}+", literal)
        return any(len(re.findall(r"\d[A-Za-z]", run)) >= 3 and not is_hex(run) for run in runs)
    if not re.search(r"[^\s._-]{10}", literal) or is_hex(literal):
        return False
    if re.search(r"\d", literal):
        return is_jumbled(literal)
    return len(literal) >= 16 and is_jumbled(literal, _MOST_WORDS_WITHOUT_DIGITS)


def is_jumbled(literal: str, most_words: float = _MOST_WORDS) -> bool:
    """It keeps turning between capitals, small letters and digits, and little of it reads as words."""
    chunks = _CHUNK.findall(literal)
    size = sum(map(len, chunks))
    turns = len(chunks) - len(re.findall("[A-Za-z0-9]++", literal))
    if turns < max(_FEWEST_TURNS, size * _FEWEST_TURNS_PER_CHAR):
        return False
    return sum(len(chunk) for chunk in chunks if chunk[-1].islower() and _WORD.match(chunk)) < size * most_words


def is_hex(literal: str) -> bool:
    return _HEX.fullmatch(literal) is not None


def is_no_name(literal: str) -> bool:
    """Less than random, but enough beside the word `token`. `app-postgres15-login` and `oauth2.json` are names."""
    if len(literal) < _FEWEST_CHARS or " " in literal:
        return False
    if is_random(literal) or (is_hex(literal) and not literal.isdigit()):
        return True
    parts = re.split(r"[-_./: ]", literal)
    is_mixed = any(len(part) >= 8 and len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", part)) >= 3 for part in parts)
    return is_mixed or bool(re.search(r"[A-Za-z]\d{4}|\w[!@#$%^&*]\w*\d", literal) and len(parts) == 1)


def is_stand_in(literal: str) -> bool:
    """A placeholder, a variable or a path. A random value may hold `fake`, or start with `$`, by chance."""
    if len(literal) < 4 or len(set(literal[-16:])) < 3 or (len(literal) > 16 and _MASKED.search(literal)):
        return True
    if re.search(r"\$[{(]|\{\{|\.\.\.|…|\*\*\*|•••", literal):
        return True
    if is_jumbled(literal) or (literal.isalnum() and len(re.findall(r"\d[A-Za-z]", literal)) >= 3):
        return False
    return bool(_REFERENCE.match(literal) or _STAND_IN.search(literal) or _STAND_IN_WORDS.fullmatch(literal))
