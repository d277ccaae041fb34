"""Credentials in text, found offline by their value, their name or their place. A finding never holds the value."""

import hashlib
import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from amem.text.randomness import is_hex, is_jumbled, is_no_name, is_random, is_stand_in
from vault_schema.text import LineMap

# A provider's prefix gives a token its name for `vault get`, and marks it even inside a URL or as hexadecimal digits.
_PROVIDERS = {
    "ANTHROPIC_API_KEY": "sk-ant-",
    "OPENROUTER_API_KEY": "sk-or-",
    "OPENAI_API_KEY": "sk-",
    "STRIPE_SECRET_KEY": "[sr]k_(?:live|test)_",
    "GITHUB_TOKEN": "gh[pousr]_|github_pat_",
    "GITLAB_TOKEN": "gl(?:pat|dt|rt|ptt)-",
    "AWS_ACCESS_KEY_ID": r"A[KS]IA(?=[A-Z0-9]{16}\b)",
    "GOOGLE_API_KEY": "AIza",
    "HF_TOKEN": "hf_",
    "SLACK_TOKEN": "xox[abceoprs]-|xapp-",
    "SLACK_WEBHOOK_URL": r"https://hooks\.slack\.com/",
    "DISCORD_WEBHOOK_URL": r"https://discord(?:app)?\.com/api/webhooks/",
    "TELEGRAM_BOT_TOKEN": r"\d{8,12}:AA",
    "NPM_TOKEN": "npm_",
    "PYPI_TOKEN": "pypi-Ag",
    "JWT": r"eyJ[\w-]{10,}+\.eyJ",
    "API_KEY": r"(?:rubygems_|do[por]_v1_|shp(?:at|ss|ca)_|sbp_|dapi|key-)(?=[0-9a-f]{32})|AGE-SECRET-KEY-1",
}
_PREFIXED = (
    r"(?a)(?:(?<![A-Za-z0-9-])|(?<=/bot))(?:"
    + "|".join(f"(?P<{key}>{prefix})" for key, prefix in _PROVIDERS.items())
    + r")(?:[\w+/=-]|\.(?=\w{8})){16,}+"
)
# Long words are found in a copy of the text that has an `x` for each character that a word may hold.
_WORD_MASK = bytes(ord("x" if 32 < code < 127 and chr(code) not in "\"'`<>,?|" else " ") for code in range(256))
_SHORTEST_WORD = b"x" * 12
_LONGEST_LITERAL = 400
_LITERAL = r"(?:(?<![\w-])-[A-Za-z](?=[\w!@#$%^&*~.+/-]{12}))?(?P<value>[\w!@#$%^&*~.+/-]{12,}+={0,2}(?!\w))"
# In a query, the last plain name belongs to the next pair. A password may hold `&` too, so a query must be evident.
_NEXT_NAME = r"&[a-z]{2,}(?:_[a-z]+)*(?==)"
_QUERY = r"%[0-9A-F]{2}&|[\w/][#&][a-z_]+=[^&]*&[a-z_]+="
_START_ON_LINE_ABOVE = r"(?<==)([\w%+/-]+)\\\n\Z"
# What stands before a literal that is plainly a hash, an id or a public key, and what such a literal looks like.
_BEFORE_AN_ID = (
    r"(?:(?:(?<![A-Za-z])(?i:[a-z]?u?u?ids?|rev|ref|etag|nonce|name|slug|ssh-\w+|v|ts|pub)|I[dD]s?|Name"
    r"|(?i:sha-?\d+|md5|hash|checksum|digest|integrity|fingerprint|thumbprint|commit|version|cursor|base64|nistp\d+"
    r"|public[\w -]{0,8}|pub[_-]?key|site[_-]?key|verification|(?:page|next)_?token|certificate[\w-]{0,16}))"
    r"[\"'`*\]]{0,2}[ \t]*+(?:[:=,(]|=>)?[ \t]*+(?:\[\s*+)?[\"'`]?|\[\[|\]\(|[\^#]|\\)\Z"
)
_AN_ID = (
    r"(?i:sha\d+|md5)-|\$\w{1,8}\$|AAAA[BCE]|[\^#@]|pk_|(?i:0[0-9a-z]{25})$|Qm\w{44}$|.*%[0-9A-Fa-f]{2}.*%[0-9A-Fa-f]{2}"
    r"|.*\.[a-z][a-z0-9]{0,4}(?:/|$)|~?\.{0,2}/[a-z]+/|(?:req|msg|toolu|call|cus|price|prod|sub|user|org|file|run)[_-]"
)
_REST_OF_A_NAME = r"[^\n\[\]]{1,200}?(?:\]\]|\.md\Z)"
# A signed link to one picture opens that picture and nothing else.
_PICTURE_QUERY = r"\.(?:png|jpe?g|gif|webp|svg|mp4)\?[^\s)\"]{0,300}\Z"
_VALUE = r"""(?:"(?P<double>[^"\n]{1,500}+)"|'(?P<single>[^'\n]{1,500}+)'|(?P<value>[^\s"'`，。；）]{1,8000}+))"""
_COMMAND_CHARS = 320
_SAME_COMMAND = r"(?:[^\n|;&`]|(?<=\\)\n){0,200}?"
# Places that hold a password, however plain: (key, words of which the text must hold one, what stands before it).
_PLACES = (
    ("PASSWORD", "curl wget", rf"\b(?:curl|wget)\b{_SAME_COMMAND} (?:-[uU] ?|--user[ =])[\"']?[^\s:]++:"),
    ("MYSQL_PASSWORD", "mysql mariadb", rf"\b(?:mysql|mariadb)[\w-]{{0,10}}(?= ){_SAME_COMMAND} -p"),
    ("SSH_PASSWORD", "sshpass", r"\bsshpass +-p ?"),
    ("REDIS_PASSWORD", "redis-cli", rf"\bredis-cli\b{_SAME_COMMAND} (?:-a|AUTH) "),
    ("REDIS_PASSWORD", "requirepass", r"(?m)^[ \t]{0,20}requirepass +"),
    ("PASSWORD", "login", rf"\b(?:docker|podman|az|oc|registry) login\b{_SAME_COMMAND} -p[ =]?"),
    ("MONGO_PASSWORD", "mongo", rf"\bmongo(?:sh|dump|restore|export|import)?(?= ){_SAME_COMMAND} -p "),
    ("PASSWORD", "sqlcmd zip ipmitool", rf"\b(?:sqlcmd|zip|unzip|ipmitool)(?= ){_SAME_COMMAND} -P "),
    ("PASSWORD", "ldap", rf"\bldap[a-z]++{_SAME_COMMAND} -w "),
    ("PASSWORD", "smb rpcclient", rf"\b(?:smb[a-z]++|rpcclient){_SAME_COMMAND} -U ?[\"']?[^\s%]++%"),
    ("PASSWORD", "htpasswd", r"\bhtpasswd(?: -\w++)*? -\w*b\w*+(?: -\w++)*+ [^\s|>]++ (?:[^\s|>]++ (?![|>#]))?"),
    ("PASSWORD", "-securestring", r"(?i)ConvertTo-SecureString (?:-\w++ )*+(?=[\"'])"),
    ("PASSWORD", "pass:", r" -pass(?:in|out|word)? +pass:"),
    ("PASSWORD", "chpasswd", r"\becho [\"']?[\w.-]++:(?=\S{1,200} *+\| *+(?:sudo )?chpasswd)"),
    ("PASSWORD", "-stdin", r"\becho (?=[^\n|]{1,200}+\|[^\n|]{0,100}?(?:passwd --stdin|--password-stdin))"),
    ("DB_PASSWORD", "identified", r"(?i)\bidentified (?:with \w++ )?by (?=[\"'])"),
    ("PASSWORD", "machine", r"\bmachine \S++\s++login \S++\s++password "),
)
_URL_LOGIN = r"://(?:(?P<user>[^\s:/@\"'`]{0,100}+):)?(?P<value>[^\s/\"'`]{1,200})@(?=[\w\[<$])"
_PASSWORD_WORDS = (
    "pass(?:word|wd|phrase|wort)|psk|kennwort|wachtwoord|lösenord|mot de passe|contraseña|senha|hasło|пароль|şifre"
    "|密码|密碼|口令|パスワード|비밀번호|암호"
)
_NAME_WORDS = f"{_PASSWORD_WORDS}|pass|pwd|secret|token|key|auth|bearer|credential|session|si[dg](?==)|webhook|密钥"
_PASSWORD_NAME = rf"(?i:{_PASSWORD_WORDS}|(?<![a-z])pass|(?<=[_;-])pwd)(?![a-z])|(?<=[a-z])P(?:ass|wd)(?![a-z])"
_TOKEN_NAME = (
    r"(?i:secret|token|(?<![a-z])auth|authorization|bearer|credentials?|session(?:id)?$|^sig$|webhook|密钥"
    r"|(?:api|access|account|auth|app|master|license|signing|encryption|private|shared|[_-])key)(?![a-z])"
)
# Too plain for a token elsewhere, but enough in a header that logs in. Manuals write `token123` and `base64string`.
_SHORT_TOKEN = r"(?ai)(?!base64|[a-z]*123)(?=\d*+[a-z])(?=(?:[a-z]*+\d){2})[a-z\d]{8,}"
_LOGIN_HEADER = r"(?i)\b(?:cookie:[^\n\"'`]*=|(?:authorization|api-key|auth-token):[ \t]*+(?:\w++ )?)\Z"
# Such a name says something about a credential, and does not hold it.
_OTHER_NAME = (
    r"(?i)public|publishable|page_?token|next_?token|csrf|(?:gpg|cache|primary|sort|site|recv)[_-]key|existing"
    r"|(?:name|file|path|dir|ids?|ref|arn|type|length|size|policy|url|uri|field|label|hash|stdin|count|limit)$"
)
_NAME_END = re.compile(r"[^\W\u3040-\u9fff\uac00-\ud7af]{0,30}+(?:[-.][A-Za-z0-9_]{1,30}+){0,3}+")
_NAME_START = re.compile(r"[A-Za-z0-9_.-]{0,60}\Z")
# From a name to its value: a pair of attributes or of lines, a sign, a table's cell, a tag, a verb or a space.
_JOINT = (
    r"""(?P<setting>["']?\s{1,40}+value[ \t]*+[:=][ \t]*+|["'], ?(?=["'])|>(?=[^\s<]++</))"""
    r"""|["'`*\]]{0,2}+[ \t]{0,20}+(?P<sign>=>|:=|[:=：|])(?:\*\*)?"""
    r"""(?:[ \t]{0,20}+(?:Basic |Token |Bearer )?|"""
    r"""(?P<below>(?<!=)[ \t]*+\n\s{0,20}+(?:```\w*+\s++)?(?=[^\s:=]{1,200}+=?=?[ \t]*+(?:\n|\Z))))(?=\S)`?"""
    r"""|(?P<verb> is:? `?| ?[是为は] ?`?)| ++(?!-)`?"""
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?P<body>(?:[\s>]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,200}+|\.{3}"
    r"|[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=[\s>]{0,40}+(?:\\n|=\S{4}\s++)?-----END))++)"
    r"(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
)
_CODE = re.compile(r"[A-Za-z_][\w.:]*+[(\[]|[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)++$|[A-Z]++(?:_[A-Z0-9]++)++$|\w++://")


class Secret(NamedTuple):
    start: int
    end: int
    line: int
    key: str  # a name for it, as in `vault get KEY`


_Span = tuple[int, int, str]
_compiled = cache(re.compile)
_cleared: set[str] = set()


def fingerprint(value: str) -> str:
    """What is kept of a false alarm, in place of its value."""
    return hashlib.sha256(f"amem false alarm {value}".encode("utf-8", "replace")).hexdigest()[:16]


def set_cleared(fingerprints: Collection[str]) -> None:
    """The owner's false alarms. They hold for the whole process, which serves one home."""
    if _cleared != set(fingerprints):
        _cleared.clear()
        _cleared.update(fingerprints)


def find_secrets(text: str, first_line: int = 1) -> list[Secret]:
    """In order and without overlaps. Placeholders, variables and the owner's false alarms are not secrets."""
    found = find_suspects(text, first_line)
    return [secret for secret in found if fingerprint(text[secret.start : secret.end]) not in _cleared]


def find_suspects(text: str, first_line: int = 1) -> list[Secret]:
    # `İ` is the one letter whose lower case is longer.
    lower = text.replace("İ", "i").lower()
    # Of two findings at one place, the longer wins, then the one with the better name.
    words = list(_long_words(text))
    spans = [*_private_keys(text), *_prefixed(text, words), *_placed(text, lower), *_named(text, lower)]
    spans += _random_literals(text, words)
    if not spans:
        return []
    lines = LineMap(text, first_line)
    found: list[Secret] = []
    for start, end, key in sorted(spans, key=lambda span: (span[0], -span[1])):
        if _compiled(_PICTURE_QUERY).search(text, max(0, start - 310), start):
            continue
        if found and start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        else:
            found.append(Secret(start, end, lines.line(start), key))
    return found


def has_secret(text: str) -> bool:
    return bool(find_secrets(text))


def redact(text: str) -> str:
    """The text with `$(vault get KEY)` in place of each secret. Line numbers stay true."""
    pieces, position = [], 0
    for secret in find_secrets(text):
        pieces += [text[position : secret.start], vault_reference(secret.key)]
        pieces.append("\n" * text.count("\n", secret.start, secret.end))
        position = secret.end
    return "".join(pieces) + text[position:]


def vault_reference(key: str) -> str:
    return f"$(vault get {key})"


def _private_keys(text: str) -> Iterator[_Span]:
    for found in _compiled(_PRIVATE_KEY).finditer(text) if "PRIVATE KEY" in text else ():
        if _compiled(r"[A-Za-z0-9+/]{32}").search(found["body"]):
            yield found.start(), found.start() + len(found[0].rstrip()), "PRIVATE_KEY"


def _long_words(text: str) -> Iterator[tuple[int, int]]:
    """Those with a capital or a digit among their letters. Most text has few, so it meets no slow pattern."""
    mask, end = text.encode("ascii", "replace").translate(_WORD_MASK) + b" ", 0
    is_mixed = _compiled(r"[0-9][A-Za-z]|[A-Za-z][A-Z]").search
    while (start := mask.find(_SHORTEST_WORD, end)) >= 0:
        end = mask.find(b" ", start)
        if is_mixed(text, start, end):
            yield start, end


def _prefixed(text: str, words: list[tuple[int, int]]) -> Iterator[_Span]:
    for start, end in words:
        for found in _compiled(_PREFIXED).finditer(text, start, end):
            key = found.lastgroup or ""
            if not is_stand_in(found[0]) and (
                key == "AWS_ACCESS_KEY_ID" or is_no_name(text[found.end(key) : found.end()])
            ):
                yield *found.span(), key


def _random_literals(text: str, words: list[tuple[int, int]]) -> Iterator[_Span]:
    """Wherever they stand, but for addresses, whose random parts name a page, and for lines of encoded data."""
    for start, end in words:
        word = text[start:end]
        is_address = "://" in word or text[start - 1 : start] == "?" or _compiled(_REST_OF_A_NAME).match(text, start)
        if is_address or _is_data(text, start, end):
            continue
        for found in _compiled(_LITERAL).finditer(text, start, end):
            value, at = found["value"].rstrip(".").strip("*"), found.start("value")
            at += found["value"].index(value)
            if len(value) > _LONGEST_LITERAL or not is_random(value) or _compiled(_AN_ID).match(value):
                continue
            if not (is_stand_in(value) or _compiled(_BEFORE_AN_ID).search(text, max(0, at - 40), at)):
                name = _compiled(_NEXT_NAME).search(text, at, found.end() + 1)
                is_query = _compiled(_QUERY).search(text, max(start, at - 40), min(end, found.end() + 200))
                yield at, name.start() if name and is_query else at + len(value), "SECRET"
                if above := _compiled(_START_ON_LINE_ABOVE).search(text, max(0, at - 200), at):
                    yield *above.span(1), "SECRET"


def _is_data(text: str, start: int, end: int) -> bool:
    """Whether the word fills its line, next to a line of base64, as in a certificate or a drawing."""
    before, after = text[max(0, start - 100) : start], text[end : end + 100]
    is_line = before.rstrip(" \t>")[-1:] in ("", "\n") and after[:1] in ("", "\n")
    neighbours = (before.rstrip(" \t\n>")[-56:], after.lstrip(" \t\n>")[:56])
    return is_line and any(_compiled(r"[A-Za-z0-9+/]{56}").match(neighbour) for neighbour in neighbours)


def _placed(text: str, lower: str) -> Iterator[_Span]:
    text = text.replace("\t", " ")
    # Each place is a command or a setting, so it has a space; a file's name often has none.
    for key, words, place in _PLACES if " " in text else ():
        for word in words.split():
            if (first := lower.find(word)) < 0:
                continue
            near = (max(0, first - _COMMAND_CHARS), lower.rfind(word) + 3 * _COMMAND_CHARS)
            for found in _compiled(place + _VALUE).finditer(text, *near):
                if found.lastgroup and not is_stand_in(found[found.lastgroup]):
                    yield *found.span(found.lastgroup), key
    for found in _compiled(_URL_LOGIN).finditer(text) if "@" in text else ():
        if not is_stand_in(found["value"]) and (found["user"] is not None or is_no_name(found["value"])):
            yield *found.span("value"), "PASSWORD"


def _named(text: str, lower: str) -> Iterator[_Span]:
    """Assignments, flags, properties, cells and sentences that call a value a password, token or key."""
    position = 0
    for word in _compiled(_NAME_WORDS).finditer(lower):
        word_start, word_end = word.span()
        if word_start < position:
            continue
        position = _NAME_END.match(text, word_end).end()  # type: ignore[union-attr]
        joint = _compiled(_JOINT).match(text, position)
        found = joint and _compiled(_VALUE).match(text, joint.end())
        # Most of these words stand in prose, before another word.
        if not joint or not found or (joint[0] == " " and found[0].isalpha() and text[word_start - 1] not in "-_"):
            continue
        start = _NAME_START.search(text, max(0, word_start - 60), word_start).start()  # type: ignore[union-attr]
        name, lead = text[start:position], text[max(0, start - 4) : start]
        first, last = found.span(found.lastgroup or 0)
        if found.lastgroup == "value":
            ends = r"[&)]" if lead.endswith(("?", "&")) else r";(?=\w+=)|</|\|$"
            ends = _NEXT_NAME if re.search(r"[\w/]#$", lead) else ends
            last = first + len(re.split(ends, found[0], maxsplit=1)[0].rstrip(",;.)}\\"))
        value = text[first:last]
        kind = _kind_of_value(name, lead, joint, value, is_quoted=found.lastgroup != "value")
        if not kind and _compiled(_SHORT_TOKEN).fullmatch(value) and not is_stand_in(text[first : last + 3]):
            kind = "API_KEY" if _compiled(_LOGIN_HEADER).search(text, max(0, first - 1000), first) else None
        # A long value is judged once, not again for each name inside it.
        position = last if kind or len(value) > _LONGEST_LITERAL else position
        if kind:
            key = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_") if name.isascii() and " " not in name else ""
            yield first, last, key or kind


def _kind_of_value(name: str, lead: str, joint: re.Match[str], value: str, *, is_quoted: bool) -> str | None:
    """In a flag, a variable or a string, any literal is a password. In prose and code, a plain word is only a word."""
    is_password = _compiled(_PASSWORD_NAME).search(f";{name}" if lead.endswith(";") else name)
    if not (is_password or _compiled(_TOKEN_NAME).search(name)) or _compiled(_OTHER_NAME).search(name):
        return None
    is_code = not is_quoted and (_CODE.match(value) or value.startswith(("=", "--")))
    if is_stand_in(value) or (is_code and not is_jumbled(value)) or "://" in value:
        return None
    if not is_password:
        return "API_KEY" if is_no_name(value) and not (is_hex(value) and "session" in name.lower()) else None
    is_flag = name.startswith("-") or lead == "ENV "
    is_variable = joint["sign"] == "=" and name.isupper()
    is_string = is_quoted and (joint["sign"] not in (None, "|") or name == "PASSWORD")
    is_pair = joint["setting"] and ("," not in joint[0] or "(" in lead)
    if not joint["below"] and (is_flag or is_variable or is_string or is_pair):
        return "PASSWORD"
    is_verb = name.lower() == "pass" and not joint["sign"]
    is_mixed = re.match(r"(?![\[(^*])(?:.*\d|.*\w[!@#$%^&*+]\w|.*\w[!@#$%]$|(?:[a-z]+-){3})", value)
    return "PASSWORD" if len(value) >= 6 and (is_mixed or is_jumbled(value)) and not is_verb else None
