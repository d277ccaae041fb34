"""Credentials in text, found offline by their shape or their place. A finding never holds the value."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from vault_schema.text import LineMap

# (name for `vault get`, literals of which the text must hold one, shape). The literals keep most text off the regexes.
_TOKENS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    ("ANTHROPIC_API_KEY", ("sk-ant-",), r"sk-ant-[\w-]{20,}+"),
    ("OPENROUTER_API_KEY", ("sk-or-",), r"sk-or-v1-\w{32,}+"),
    ("OPENAI_API_KEY", ("sk-",), r"sk-(?:(?:proj|svcacct|admin|None)-[\w-]{20,}+|[A-Za-z0-9]{20}[\w-]*+)"),
    ("STRIPE_SECRET_KEY", ("k_live_", "k_test_"), r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+"),
    ("WEBHOOK_SECRET", ("whsec_",), r"whsec_[A-Za-z0-9+/=]{24,}+"),
    ("GITHUB_TOKEN", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{30,}+"),
    ("GITHUB_TOKEN", ("github_pat_",), r"github_pat_\w{30,}+"),
    ("GITLAB_TOKEN", ("glpat-", "gldt-", "glrt-", "glptt-"), r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}+(?:\.\w++){0,2}"),
    ("AWS_ACCESS_KEY_ID", ("AKIA", "ASIA"), r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("ALIYUN_ACCESS_KEY_ID", ("LTAI",), r"LTAI[A-Za-z0-9]{12,20}\b"),
    ("TENCENT_SECRET_ID", ("AKID",), r"AKID[A-Za-z0-9]{32}\b"),
    ("GOOGLE_API_KEY", ("AIza",), r"AIza[\w-]{30,}+"),
    ("GOOGLE_CLIENT_SECRET", ("GOCSPX-",), r"GOCSPX-[\w-]{20,}+"),
    ("GOOGLE_ACCESS_TOKEN", ("ya29.",), r"ya29\.[\w.-]{30,}+"),
    ("HF_TOKEN", ("hf_",), r"hf_[A-Za-z0-9]{30,}+"),
    ("SLACK_TOKEN", ("xox", "xapp-"), r"(?:xox[abceoprs]|xapp)-[\w-]{16,}+"),
    ("SLACK_WEBHOOK_URL", ("hooks.slack.com",), r"https://hooks\.slack\.com/\w++/[\w/]{30,}+"),
    ("DISCORD_WEBHOOK_URL", ("/api/webhooks/",), r"https://discord(?:app)?\.com/api/webhooks/\d++/[\w-]{40,}+"),
    ("TELEGRAM_BOT_TOKEN", (":AA",), r"(?:bot)?(?P<value>\d{8,12}:AA[\w-]{30,}+)"),
    ("NPM_TOKEN", ("npm_",), r"npm_[A-Za-z0-9]{36,}+"),
    ("PYPI_TOKEN", ("pypi-Ag",), r"pypi-Ag[\w-]{40,}+"),
    ("RUBYGEMS_API_KEY", ("rubygems_",), r"rubygems_[a-f0-9]{48}"),
    ("DOCKER_TOKEN", ("dckr_",), r"dckr_[po]at_[\w-]{20,}+"),
    ("SENDGRID_API_KEY", ("SG.",), r"SG\.[\w-]{16,}+\.[\w-]{30,}+"),
    ("DIGITALOCEAN_TOKEN", ("_v1_",), r"do[por]_v1_[a-f0-9]{40,}+"),
    ("FLY_API_TOKEN", ("fm2_", "fo1_"), r"(?:fm2|fo1)_[\w+/=,-]{40,}+"),
    ("SHOPIFY_TOKEN", ("shpat_", "shpss_", "shpca_"), r"shp(?:at|ss|ca)_[a-fA-F0-9]{32}"),
    ("TAILSCALE_KEY", ("tskey-",), r"tskey-[\w-]{20,}+"),
    ("VAULT_TOKEN", ("hvs.", "hvb."), r"hv[sb]\.[\w-]{24,}+"),
    ("AGE_SECRET_KEY", ("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+"),
    ("GROQ_API_KEY", ("gsk_",), r"gsk_[A-Za-z0-9]{40,}+"),
    ("XAI_API_KEY", ("xai-",), r"xai-[A-Za-z0-9]{40,}+"),
    ("PERPLEXITY_API_KEY", ("pplx-",), r"pplx-[A-Za-z0-9]{40,}+"),
    ("REPLICATE_API_TOKEN", ("r8_",), r"r8_[A-Za-z0-9]{35,}+"),
    ("NOTION_TOKEN", ("ntn_", "secret_"), r"(?:ntn|secret)_[A-Za-z0-9]{40,}+"),
    ("LINEAR_API_KEY", ("lin_api_",), r"lin_api_[A-Za-z0-9]{32,}+"),
    ("SUPABASE_KEY", ("sbp_", "sb_secret_"), r"(?:sbp|sb_secret)_[\w-]{30,}+"),
    ("GRAFANA_TOKEN", ("glsa_", "glc_"), r"gl(?:sa|c)_[\w+/=]{32,}+"),
    ("SENTRY_TOKEN", ("sntry",), r"sntry[su]_[\w+/=]{40,}+"),
    ("ATLASSIAN_TOKEN", ("ATATT",), r"ATATT[\w=-]{40,}+"),
    ("DATABRICKS_TOKEN", ("dapi",), r"dapi[a-f0-9]{32}\b"),
    ("JWT", ("eyJ",), r"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{16,}+"),
)
_VALUE = r"""(?:"(?P<double>[^"\n]{1,500}+)"|'(?P<single>[^'\n]{1,500}+)'|(?P<value>[^\s"'`，。；）]{1,2000}+))"""
_SAME_COMMAND = r"(?:[^\n|;&`]|(?<=\\)\n){0,200}?"
# Places that hold a password, whatever it looks like. The literals are looked for in lower case.
_PASSWORDS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    ("PASSWORD", ("://",), r"://[^\s:/@\"'`]{0,100}+:(?P<value>[^\s/\"'`]{1,200})@(?=[\w\[<$])"),
    ("PASSWORD", ("curl", "wget"), rf"\b(?:curl|wget)\b{_SAME_COMMAND} (?:-[uU] ?|--user[ =])[\"']?[^\s:]++:{_VALUE}"),
    ("MYSQL_PASSWORD", ("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[\w-]{{0,10}}(?= ){_SAME_COMMAND} -p{_VALUE}"),
    ("SSH_PASSWORD", ("sshpass",), rf"\bsshpass +-p ?{_VALUE}"),
    ("REDIS_PASSWORD", ("redis-cli",), rf"\bredis-cli\b{_SAME_COMMAND} -a {_VALUE}"),
    ("REDIS_PASSWORD", ("requirepass",), rf"(?m)^[ \t]{{0,20}}requirepass +{_VALUE}"),
    ("PASSWORD", (" login ",), rf"\b(?:docker|podman|az|oc|registry) login\b{_SAME_COMMAND} -p[ =]?{_VALUE}"),
    ("MONGO_PASSWORD", ("mongo",), rf"\bmongo(?:sh|dump|restore|export|import)?(?= ){_SAME_COMMAND} -p {_VALUE}"),
    ("PASSWORD", ("pass:",), rf" -pass(?:in|out|word)? +pass:{_VALUE}"),
    ("PASSWORD", ("chpasswd",), r"\becho [\"']?[\w.-]++:(?P<value>[^\s\"'|]{1,200}+)[\"']? *+\| *+(?:sudo )?chpasswd"),
    ("PASSWORD", ("--stdin", "-stdin"), rf"\becho {_VALUE} *+\|[^\n|]{{0,100}}?(?:passwd --stdin|--password-stdin)"),
    ("DB_PASSWORD", ("identified",), rf"(?i)\bidentified (?:with \w++ )?by (?=[\"']){_VALUE}"),
    ("DB_PASSWORD", ("password '",), rf"(?i)\b(?:user|role)\b[^\n]{{0,100}}? password (?='){_VALUE}"),
    ("PASSWORD", ("machine ",), rf"\bmachine \S++\s++login \S++\s++password {_VALUE}"),
    ("PASSWORD", ("<password>",), r"(?i)<password>(?P<value>[^<\s]{1,200}+)</password>"),
)
_CREDENTIAL_WORD = re.compile("pass|pwd|secret|token|key|密码|口令|密钥|비밀번호")
_PASSWORD_NAME = r"pass(?:word|wd|phrase)|(?<![a-z])pass|(?<=_)pwd|mot de passe|passwort|密码|口令|비밀번호"
_TOKEN_NAME = r"secret|token|(?:api|access|secret|private|account|auth|app|master|license|signing|encryption)[_ -]?key"
_NAMED = (
    rf"(?i)(?:(?P<password>{_PASSWORD_NAME})|{_TOKEN_NAME}|(?<=_)key(?:_base)?|密钥)"
    r"(?P<joint>[\"'`*\]]{0,2}+[ \t]{0,20}+(?:=>|:=|[:=：])(?:\*\*)?[ \t]{0,20}+`?| is `?|[是为] ?`?| (?!-))"
    r"(?=\S)"
)
_LONG_VALUE_CHARS = 300
_NAME_START = re.compile(r"[A-Za-z0-9_.-]{0,60}\Z")
_AUTHORIZATION = r"(?i)\b(?:bearer|authorization[\"']?: [\"']?(?:basic|token)) +(?P<value>[\w+/=.~-]{12,}+)"
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?P<body>(?:[\s>]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,200}+|\.{3}"
    r"|[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=[\s>]{0,40}+(?:\\n|=\S{4}\s++)?-----END))++)"
    r"(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
)
_FAKE_TOKEN = re.compile(r"(?i:example|x{6}|your|redacted|placeholder|replace|changeme)|\.\.\.")
_STAND_IN = re.compile(
    r"^[<$%{\[(@~/\\]|^\.{1,2}/|\$[{(]|\{\{|\.\.\.|…|\*\*\*|•••|x{3}|your|example|sample|dummy|fake|redacted"
    r"|placeholder"
    r"|change[_-]?(?:me|it|this)|replace|insert|enter[_ -]|[_ -]here$|^todo|^[a-z_-]+[_-](?:password|secret|token)$"
    r"|[\u3400-\u9fff\uac00-\ud7af]",
    re.I,
)
_STAND_IN_WORDS = re.compile(
    r"(?:my|the|a|some|new|old|db|user|admin|root|test|super|very|strong|secure|top|api|access|auth|app|client|real"
    r"|pass(?:word|wd|phrase)?|pwd?|secret|token|key|value|foo|bar|baz|postgres|mysql|guest|none|null|nil|true|false"
    r"|yes|no|on|off|string|str|required|optional|empty|hidden|prompt|[\W_])++\d?",
    re.I,
)
_CODE = re.compile(r"[A-Za-z_][\w.:]*+[(\[]|[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)++$|[A-Z]++(?:_[A-Z0-9]++)++$|\w++://")


class Secret(NamedTuple):
    start: int
    end: int
    line: int
    key: str  # a name for it, as in `vault get KEY`


_Span = tuple[int, int, str]
_compiled = cache(re.compile)


def find_secrets(text: str, first_line: int = 1) -> list[Secret]:
    """In order and without overlaps. Documentation placeholders and references to variables are not secrets."""
    lower = text.lower()
    # Of two findings at one place, the longer wins, then the one whose shape names its provider.
    spans = [*_private_keys(text), *_tokens(text), *_passwords(text, lower), *_named_values(text, lower)]
    if not spans:
        return []
    lines = LineMap(text, first_line)
    found: list[Secret] = []
    for start, end, key in sorted(spans, key=lambda span: (span[0], -span[1])):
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


def _tokens(text: str) -> Iterator[_Span]:
    for key, literals, shape in _TOKENS:
        for literal in literals:
            if literal in text:
                for found in _compiled(rf"(?a)(?<![A-Za-z0-9-]){shape}").finditer(text):
                    if not _FAKE_TOKEN.search(found[0]) and len(set(found[0][-16:])) > 2:
                        yield *found.span(found.lastgroup or 0), key
                break


def _passwords(text: str, lower: str) -> Iterator[_Span]:
    for key, literals, shape in _PASSWORDS:
        if any(literal in lower for literal in literals):
            for found in _compiled(shape).finditer(text):
                if found.lastgroup and not _is_stand_in(found[found.lastgroup]):
                    yield *found.span(found.lastgroup), key
    for found in _compiled(_AUTHORIZATION).finditer(text) if "bearer" in lower or "authorization" in lower else ():
        if _is_random(found["value"].rstrip(".")):
            yield *found.span("value"), "API_TOKEN"


def _named_values(text: str, lower: str) -> Iterator[_Span]:
    """Assignments, flags, properties and sentences that call a value a password, token or key."""
    position = 0
    for found in _credential_names(text, lower):
        if found.start() < position or not (match := _compiled(_VALUE).match(text, found.end())):
            continue
        before = text[max(0, found.start() - 60) : found.start()]
        prefix = _NAME_START.search(before)
        name = (prefix[0] if prefix else "") + text[found.start() : found.start("joint")]
        quoted, joint = match.lastgroup != "value", found["joint"]
        start, end = match.span(match.lastgroup or 0)
        if not quoted:
            in_query = before.removesuffix(prefix[0] if prefix else "").endswith(("?", "&"))
            end = start + len(
                re.split(r"[&)]" if in_query else r";(?=\w+=)", match[0], maxsplit=1)[0].rstrip(",;.)}\\")
            )
        value = text[start:end]
        # A long value is judged once, not again for each name inside it.
        position = end if len(value) > _LONG_VALUE_CHARS else position
        is_flag = name.startswith("-")
        if joint == " " and not (is_flag or before.removesuffix(prefix[0] if prefix else "").endswith("ENV ")):
            continue
        if re.search(r"(?i)public|publishable|page_?token|next_?token|csrf|(?:gpg|cache|primary|sort)_key", name):
            continue
        is_setting = is_flag or (joint == "=" and name.isupper()) or (quoted and "is" not in joint)
        if _is_password(value, quoted, is_setting) if found["password"] else _is_random(value):
            position = end
            key = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_") if name.isascii() and " " not in name else ""
            yield start, end, key or ("PASSWORD" if found["password"] else "API_KEY")


def _credential_names(text: str, lower: str) -> Iterator[re.Match[str]]:
    """The slow pattern is tried only around the words that it needs."""
    if len(lower) != len(text):
        yield from _compiled(_NAMED).finditer(text)
        return
    for word in _CREDENTIAL_WORD.finditer(lower):
        position = max(0, word.start() - 11)
        while (found := _compiled(_NAMED).search(text, position, word.end() + 60)) and found.start() <= word.start():
            if found.end() > word.start():
                yield found
                break
            position = found.end()


def _is_stand_in(value: str) -> bool:
    return len(value) < 4 or bool(_STAND_IN.search(value) or _STAND_IN_WORDS.fullmatch(value))


def _is_password(value: str, quoted: bool, is_setting: bool) -> bool:
    """In a flag, a variable or a string, any literal counts. In prose and code, a plain word is only a word."""
    if _is_stand_in(value) or (not quoted and (_CODE.match(value) or value.startswith(("=", "-")))):
        return False
    return is_setting or (len(value) >= 6 and re.search(r"\d|\w[!@#$%^&*+]|^(?:[a-z]+-){3}", value) is not None)


def _is_random(value: str) -> bool:
    if len(value) < 12 or " " in value or _is_stand_in(value):
        return False
    if _CODE.match(value) and not re.search(r"(?:\d[A-Za-z]+){3}", value):
        return False
    has_digit, has_letter = re.search(r"\d", value), re.search(r"[A-Za-z]", value)
    if has_digit and has_letter:
        # `my-app-token-v2` and `oauth2_token.json` are names.
        return any(len(part) >= 8 and not part.isalpha() for part in re.split(r"[-_./: ]", value))
    return len(re.findall(r"[a-z][A-Z]", value)) >= max(5, len(value) / 6)
