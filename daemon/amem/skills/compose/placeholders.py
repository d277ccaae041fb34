"""One author's host, path or project name, turned into a named input. Every substitution is recorded."""

import re
from collections import defaultdict
from collections.abc import Iterator

from amem.evidence.words import words
from amem.skills.compose.outline import Reading
from amem.skills.compose.results import Placeholder
from amem.skills.compose.snippets import command_key
from amem.skills.compose.stages import Stage
from amem.skills.find.programs import KNOWN

_NAME = r"[A-Za-z][\w.-]{1,60}+"
_DOMAIN = r"(?:[a-z0-9-]{1,63}+\.){1,5}[a-z]{2,12}(?![\w-]|\.[a-z])"
_HOST = rf"(?:{_DOMAIN}|\d{{1,3}}(?:\.\d{{1,3}}){{3}}|[a-z][\w-]{{1,40}}+)"
_OPTIONS = r"(?: +-[\w-]++(?: +\d++| +[~/.]\S++)?){0,6}"
# Group names become the placeholders' names.
_IN_COMMANDS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"\b(?:ssh|scp|sftp|rsync|ssh-copy-id|mosh)\b[^\n|]{{0,200}}? (?P<user>{_NAME})@(?P<host>{_HOST})",
        rf"(?<![\w.])(?!git@)(?P<user>{_NAME})@(?P<host>{_DOMAIN}):",
        rf"\b(?:ssh|sftp|mosh){_OPTIONS} +(?P<host>{_DOMAIN})",
        rf"\w://(?P<user>{_NAME}):\$\(vault get \w+\)@(?P<host>{_HOST})",
        rf"(?:--host(?:name)?[ =]|\b(?:psql|pg_\w+|mysql\w*|redis-cli)\b[^\n|]{{0,100}}? -h ?)(?P<host>{_DOMAIN})",
        rf"(?:--domains?[ =]|\b(?:certbot|acme\.sh)\b[^\n|]{{0,200}}? -d |\bcerts (?:add"
        rf"|create) )(?P<domain>{_DOMAIN})",
        r"\b(?:lsof|fuser|netstat|ss)\b[^\n]{0,60}?(?::|tcp )(?P<port>\d{2,5})\b",
        r"\b(?:kill(?: -\w+)?|lsof -p|ps -p|strace -p) (?P<pid>\d{3,7})\b",
        r"\bgit [^\n]{0,80}? (?P<commit>(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40})\b",
        rf"\bapps?[ :]create (?P<app_name>{_NAME})|(?:--app[ =]|\b(?:fly|flyctl"
        rf"|heroku) [^\n]{{0,80}}?-a )(?P<app>{_NAME})",
        rf"(?:\b(?:cargo|rails|ng|poetry|uv) (?:new|init)|\bstartproject|\bnpx create-\S++) (?P<project_name>{_NAME})",
        rf"\bgit@github\.com:(?P<owner>{_NAME})/",
        rf"--project[ =](?P<project>{_NAME})|(?:s3|gs)://(?P<bucket>{_NAME})",
        rf"(?:--namespace[ =]|\b(?:kubectl|helm)\b[^\n|]{{0,100}}? -n )(?P<namespace>{_NAME})",
        rf"(?:\bcreatedb{_OPTIONS} |--dbname[ =]|\b(?:psql|pg_restore)\b[^\n|]{{0,100}}? -d )(?P<database>{_NAME})",
        rf"\bgit (?:checkout -b|switch -c) (?P<branch>[\w./-]{{3,60}}+)"
        rf"|\bdocker run\b[^\n]{{0,200}}?--name[ =](?P<container>{_NAME})",
    )
)
_ANYWHERE = tuple(
    re.compile(pattern, re.M)
    for pattern in (
        r"(?<![\w.=v-])(?P<host>\d{1,3}(?:\.\d{1,3}){3})(?![\w.]|/\d)",
        rf"(?<![\w.:/-])(?P<email>[\w.+-]{{1,60}}+@{_DOMAIN})(?!:)",
        rf"(?<![\w.])/(?:Users|home)/(?P<user>{_NAME})/",
        rf"^app = [\"'](?P<app_name>{_NAME})|\bserver_name +(?P<domain>{_DOMAIN})",
        r"(?<![\w.-])(?:www\.)?(?P<domain>(?:example|(?:my|your)-?(?:domain|site))\.(?:com|org|net))\b",
    )
)
_INVENTED = re.compile(r"(?<![\w.$<-])(?:my|your)[_-]([a-z][a-z_-]{1,30}+)(?![\w(])")
_DATA_FILE = re.compile(
    r"(?<=[ =])[\"']?([A-Za-z][\w.-]{0,80}\.(sql|dump|csv|pdf|mp4|mov|png|jpg|gif|db|parquet))(?![\w.])"
)
_BUCKET = re.compile(r"(?<= )(?:[a-z0-9]{1,30}+-){1,6}bucket(?!\S)(?<!create-bucket)(?<!delete-bucket)(?<!head-bucket)")
_DOWNLOAD = re.compile(r"(?<= )(https?://[^\s'\"]{1,300}/([\w.-]{1,80}\.(csv|parquet|db|pdf|mp4|jsonl)))(?!\S)")
_ABOUT_DOMAINS = re.compile(r"(?i)\b(?:(?:sub-?)?domains?|DNS|CNAME|redirect\w*)\b|域名")
_PUBLIC_DOMAIN = re.compile(
    r"(?<![\w.@-])(?:[a-z0-9-]{1,63}+\.){1,5}(?:com|org|net|io|dev|app|co|me|cn|de|fr|uk|test)\b"
)
_MOST_DOMAINS = 8
_EVERYONES = re.compile(
    r"127\..*|0\.0\.0\.0|255\..*|8\.8\.[48]\.[48]|1\.[01]\.[01]\.1|169\.254\..*|localhost|root|git|default|main"
    r"|master"
    r"|postgres|kube-system|runner|node|app|web|test|www|wwwroot|linuxbrew|Shared|git@.*|.*noreply.*"
    r"|(?:in|out)(?:put)?\.\w+",
)
_WRITTEN = re.compile(r"(?<![<\w])<[A-Za-z][\w -]{1,30}[A-Za-z0-9]>")
_CODE_SPAN = re.compile(r"(`[^`]++`)")
_PATH = re.compile(r"(?<=[ =:])(?:~|\.{1,2})?/[\w.][\w./-]*+(?=\s|$)", re.A)
_SYSTEM_PATH = re.compile(
    r"/(?:etc|dev|proc|sys|usr|s?bin|lib\w*)/|~/\.(?!ssh/(?!config|authorized|known))|\./[\w.-]+$"
)
_SAME = {"app": "app-name"}


class Substitutions:
    """Per note, which literal becomes which placeholder. The same role has the same name in every note."""

    def __init__(self, readings: list[Reading]) -> None:
        self._names: dict[str, dict[str, str]] = {}
        self._patterns: dict[str, re.Pattern[str]] = {}
        self._written: set[str] = set()
        subject = {word for reading in readings for word in words(reading.note.title)}
        for reading in readings:
            names = self._names[reading.note.path] = self._choose(reading, subject)
            if names:
                self._patterns[reading.note.path] = _pattern(names)

    def add_paths(self, stages: list[Stage]) -> None:
        """Where notes run one command on different paths, the path is an input."""
        usages: dict[tuple[str, int], dict[str, list[str]]] = defaultdict(dict)
        for stage in stages:
            for command in (command for action in stage.actions for command in action.commands):
                if paths := [path for path in _PATH.findall(command.text) if not _SYSTEM_PATH.match(path)]:
                    usages[command_key(command), len(paths)].setdefault(stage.note.path, paths)
        for (_, count), by_note in usages.items():
            roles = {1: ["path"], 2: ["source-path", "destination-path"]}.get(count, [])
            for position, role in enumerate(roles):
                if len({self.code(note, paths[position]) for note, paths in by_note.items()}) > 1:
                    for note, paths in by_note.items():
                        self._add(note, paths[position].rstrip("/"), role)

    def _add(self, note: str, value: str, role: str) -> None:
        names = self._names[note]
        if value not in names:
            taken = sum(name.startswith(f"<{role}") for name in names.values())
            names[value] = f"<{role}-{taken + 1}>" if taken else f"<{role}>"
            self._patterns[note] = _pattern(names)

    def _choose(self, reading: Reading, subject: set[str]) -> dict[str, str]:
        commands = "\n".join(c.text for action in reading.actions for c in action.commands).replace("\\\n", " ")
        code = "\n".join(a.snippet.text for a in reading.actions if a.snippet and not a.snippet.commands)
        self._written.update(_WRITTEN.findall(commands) if not re.search(r"</\w", commands) else ())
        names: dict[str, str] = {}
        taken: dict[str, int] = defaultdict(int)
        for kind, value in (*_own_domains(reading), *_candidates(commands, code)):
            is_word = value.isalpha()
            if value in names or _EVERYONES.fullmatch(value) or (is_word and (value in KNOWN or value in subject)):
                continue
            if is_word and re.search(rf"(?:install|image:|FROM) {value}\b|\b{value}:\w", f"{commands}\n{code}"):
                continue
            is_fetched = any(url.endswith(f"/{value}") for url in names)
            if (
                kind.endswith("file")
                and not is_fetched
                and (value.partition(".")[0] in names or f"/{value}" in commands)
            ):
                continue
            if kind == "email" and value.partition("@")[2] in names:
                continue
            taken[kind] += 1
            names[value] = f"<{kind}>" if taken[kind] == 1 else f"<{kind}-{taken[kind]}>"
        return names

    def code(self, path: str, text: str) -> str:
        pattern = self._patterns.get(path)
        return pattern.sub(lambda found: self._names[path][found[0]], text) if pattern else text

    def prose(self, path: str, text: str) -> str:
        """In a sentence a placeholder needs a code span, and a plain word may be just a word."""
        if path not in self._patterns:
            return text

        def replace_word(found: re.Match[str]) -> str:
            word = self.code(path, found[0])
            return found[0] if word == found[0] or found[0].isalpha() else f"`{word}`"

        parts = _CODE_SPAN.split(text)
        parts[1::2] = [self.code(path, part) for part in parts[1::2]]
        parts[::2] = [re.sub(r"(?a)[\w~/][\w:/@.~-]*[\w/]", replace_word, part) for part in parts[::2]]
        return "".join(parts)

    def used_in(self, text: str) -> list[Placeholder]:
        """In order of first use. One that an author wrote has no values."""
        values: dict[str, list[str]] = {name: [] for name in self._written}
        for names in self._names.values():
            for value, name in names.items():
                values.setdefault(name, []).append(value)
        used = sorted((text.find(name), name) for name in values if name in text)
        return [Placeholder(name, list(dict.fromkeys(values[name]))) for _, name in used]


def _pattern(names: dict[str, str]) -> re.Pattern[str]:
    def place(value: str) -> str:
        text = re.escape(value)
        if not value.isalpha():
            return rf"(?<![~.]){text}" if value.startswith("/") else text
        # A plain word is replaced only where it can be nothing else.
        if names[value].startswith("<user"):
            return rf"{text}(?=@|:\$\(vault)|(?<=/home/){text}|(?<=/Users/){text}"
        return rf"(?<![/.]){text}(?!/)|(?<=://){text}|(?<=\.com:){text}"

    return re.compile(rf"(?<![\w<-])(?:{'|'.join(map(place, sorted(names, key=len, reverse=True)))})(?![\w>-])", re.A)


def _own_domains(reading: Reading) -> Iterator[tuple[str, str]]:
    """In a note about domains, those that it opens with and comes back to, unless they are the service's own."""
    note = reading.note
    if not _ABOUT_DOMAINS.search(note.title):
        return
    opening = " ".join(block.text for block in note.blocks[:5] if block.kind == "paragraph")
    title = words(note.title)
    services = {"".join(title[start : start + length]) for start in range(len(title)) for length in (1, 2, 3)}
    said = _texts(reading)
    found = list(dict.fromkeys(_PUBLIC_DOMAIN.findall(" ".join(said))))[:_MOST_DOMAINS]
    for domain in found:
        if domain in opening and note.text.count(domain) > 1 and domain.split(".")[-2] not in services:
            is_parent = any(other.endswith(f".{domain}") and not other.startswith("www.") for other in found)
            yield "parent-domain" if is_parent else "domain", domain


def _texts(reading: Reading) -> Iterator[str]:
    for action in reading.actions:
        yield from (*action.lead, *action.points)
        if action.snippet:
            yield from (action.snippet.file, action.snippet.text)


def _candidates(commands: str, code: str) -> Iterator[tuple[str, str]]:
    everything = f"{commands}\n{code}"
    for found in _INVENTED.finditer(commands):
        if not re.search(rf"create {re.escape(found[0])}|app = .{re.escape(found[0])}", everything):
            yield found[1].replace("_", "-").strip("-"), found[0]
    for patterns, text in ((_IN_COMMANDS, commands), (_ANYWHERE, everything)):
        for pattern in patterns:
            for found in pattern.finditer(text):
                for kind, value in found.groupdict().items():
                    if value:
                        yield _SAME.get(kind, kind.replace("_", "-")), value.rstrip(".")
    for name in _BUCKET.findall(commands):
        if commands.count(name) > 1:
            yield "bucket", name
    for url, name, kind in _DOWNLOAD.findall(commands):
        if everything.count(name) > everything.count(url):
            yield from ((f"{kind}-url", url), (f"{kind}-file", name))
    for found in _DATA_FILE.finditer(commands):
        yield f"{found[2]}-file", found[1]
