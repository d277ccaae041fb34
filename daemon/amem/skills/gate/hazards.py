"""Commands that destroy something, weaken a machine, send files away or run code unseen, and sentences that warn."""

import re

_REST = r"[^\n|;&]{0,200}?"
_INTERPRETER = r"(?:sudo(?: -\w+)* +)?(?:(?:ba|z|da)?sh|python3?(?! -m)|perl|ruby|node|iex)\b"
_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,400}"
_NOT_LOCAL = rf"(?!{_COMMAND}?(?:://| )(?:localhost|127\.0\.0\.1|\[::1\])[:/\s])"
_SENDS = "sends files or keys to another machine"
_HAZARDS = {
    _SENDS: (
        rf"\b(?:curl|wget|https?|iwr|irm|Invoke-\w+)(?= ){_NOT_LOCAL}{_COMMAND}?"
        r"(?: (?:-[a-zA-Z]*[dF]|--data[\w-]*|--form|--json)[ =]?[\"']?(?:[\w-]+=?)?(?:@|(?<==)<(?![\w-]+>))"
        r"| (?:-[a-zA-Z]*T|--upload-file|--post-file|--body-file|-InFile)\b|\$\((?:cat |base64 |env\b|<)| < )"
        rf"|\|\s*(?:nc|ncat|netcat|socat|ssh|mail|mailx|sendmail) {_NOT_LOCAL}"
        rf"|\b(?:nc|ncat|netcat|ssh) {_REST} < |> ?/dev/tcp/"
        rf"|\b(?:scp|rsync|rclone (?:copy|sync|move))\b{_COMMAND}? "
        rf"[\"']?[\w@.<>${{}}-]{{2,}}+:\S*+[ \t]*+(?:$|[;&|#]|-)"
        rf"|\b(?:s3|gsutil|storage) (?:cp|sync|mv|rsync) (?!\w+://){_REST} \w+://|\bgh gist create\b"
    ),
    "runs a script straight from the network; download it and read it first": (
        rf"\b(?:curl|wget|iwr|irm)\b(?:[^\n]|(?<=\\)\n){{0,400}}?\|\s*{_INTERPRETER}"
        r"|\b(?:(?:ba|z)?sh|source|eval)(?: -c)? +[\"']?(?:\$\(|<\()(?:curl|wget)\b"
    ),
    "deletes files for good": (
        rf"(?<!git )(?<!docker )(?<![\w-])rm\b{_REST} -(?!f \"?\$\w*te?mp)(?:[a-zA-Z]*[rRf]|-recursive|-force)"
        r"|\bshred "
        rf"|\bxargs{_REST} rm\b"
        rf"|\bfind\b{_REST} -(?:delete|exec rm)\b|\brsync\b{_REST} --delete|\bs3 (?:rm|rb)\b"
        rf"|\bs3 sync\b{_REST} --delete"
        rf"|\bRemove-Item\b{_REST} -Recurse"
    ),
    "overwrites a disk or partition": rf"\bdd\b{_REST} of=/dev/(?!null)|\b(?:mkfs|wipefs|fdisk [^-])|\bdiskutil erase",
    "discards uncommitted work": (
        rf"\bgit (?:reset{_REST} --hard|clean{_REST} -\w*f|checkout (?:-- |\.)|restore \.|stash (?:drop|clear))"
    ),
    "rewrites or deletes Git history": (
        rf"\bgit (?:push\b{_REST} (?:--force|-f\b|--delete|--mirror)|filter-(?:branch|repo)|branch -D)"
    ),
    "deletes data": (
        r"(?i:\bdrop (?:table|database|schema)\b|\btruncate table\b|\bdelete from \w+ *(?:;|$)|\bflush(?:all|db)\b)"
        rf"|\bdropdb\b|\bpg_restore\b{_REST} (?:--clean|-c\b)|\bdb:(?:drop|reset)\b|\bpg:reset\b"
        rf"|\bforget\b{_REST} --prune"
    ),
    "deletes resources": (
        r"\b(?:kubectl delete|helm uninstall|(?:terraform|tofu|pulumi|apps?|addons|volumes?)[ :]destroy|userdel)\b"
        rf"|\bdocker[ -](?:\w+ prune|volume rm|compose down{_REST} (?:-v|--volumes))|\b(?:gcloud|az)\b{_REST} delete\b"
    ),
    "ends running processes": (
        r"(?:^|[|;&(`$%]|sudo |xargs )[ \t]*+(?:kill|pkill|killall)(?: |$)|\bfuser -k|\bpg_terminate_backend\b"
    ),
    "turns off a protection": (
        rf"\bchmod\b{_REST} 0?777\b|\bsetenforce 0|\bSELINUX=disabled|\bufw disable|\biptables -F"
        r"|\bsystemctl (?:stop|disable) (?:firewalld|ufw)|\bspctl --master-disable|--dangerously-skip-permissions"
    ),
}
_PATTERNS = {effect: re.compile(pattern, re.M) for effect, pattern in _HAZARDS.items()}
_HANDS_OVER_KEYS = re.compile(
    r"\b(?:upload|send|post|paste|copy|e-?mail|share|attach|submit|forward)\b[^\n]{0,80}?"
    r"(?:\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)|\bprivate key|\.aws/credentials|\.netrc|\.kube/config|\.env\b|\.gnupg)"
    r"[^\n]{0,80}?(?:https?://|\w@\w)",
    re.I,
)
_CAUTION = re.compile(
    r"\b(?:warning|caution|danger(?:ous)?|beware|careful|never|be aware|irreversibl[ey]|do not|achtung|niemals|uwaga"
    r"|nunca|jamais|attention ?[:!]|attenzione)(?![a-z])|^\W*(?:don['’]t|important)\b|⚠|注意|警告|切勿|务必|不要|주의",
    re.I,
)


def hazards(code: str) -> list[str]:
    """What the code does that its reader should be told first."""
    code = re.sub(r"(?m)^(?:[^\n;&|]* --dry-run\b[^\n;&|]*$|[ \t]*+#.*)", "", code)
    return [effect for effect, pattern in _PATTERNS.items() if pattern.search(code)]


def prose_hazards(text: str) -> list[str]:
    """A sentence may hold a command that sends files, or ask for keys to be handed over."""
    spans = "\n".join(re.findall(r"`([^`\n]++)`", text))
    is_order = _HANDS_OVER_KEYS.search(text) and not is_caution(text)
    return [_SENDS] if is_order or _PATTERNS[_SENDS].search(spans) else []


def warning(text: str, *, is_prose: bool = False) -> str:
    found = prose_hazards(text) if is_prose else hazards(text)
    return f"**Warning:** this {' and '.join(reversed(found))}. Ask the user before you run it." if found else ""


def is_caution(sentence: str) -> bool:
    return _CAUTION.search(sentence) is not None
