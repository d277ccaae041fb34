"""A code block as a skill needs it: commands without prompts and output, or the text of a named file."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from posixpath import basename

from amem.skills.find.commands import SHELLS, Command, parse_command, read_code
from amem.skills.find.programs import EVERYDAY, WITH_SUBCOMMANDS
from vault_schema.markdown import Block

EDITORS = frozenset({"vi", "vim", "nvim", "nano", "emacs", "code", "gedit", "sudoedit"})
INSTALLERS = frozenset("apk apt apt-get brew choco dnf pacman pip pip3 pipx scoop snap winget yum zypper".split())
_PLUMBING = EVERYDAY | {"chown", "ln", "tee", "sed", "awk", "wget", "curl", "xargs", "python", "python3", "node", "npx"}
_EXTENSIONS = (
    "ya?ml|toml|jsonc?|ini|conf|cfg|config|cnf|env|xml|plist|service|timer|socket|py|[cm]?js|[jt]sx?|rb|go|rs|sh|sql|lua"
    "|html|css|tf|txt|vcl|nix|php|java|rake|rules|repo|list|properties|gradle|md"
)
_FILE = re.compile(
    rf"(?<![\w/.:~-])(?:(?:~?/|\.\w)[\w./-]*\w|[\w./-]*\w\.(?:{_EXTENSIONS})|(?:Docker|Make|Caddy|Proc|Gem|Just"
    r"|Vagrant)file)"
    r"(?![\w/(-]|\.\w)",
    re.A,
)
_SUFFIXES = {"yaml": "yml yaml", "yml": "yml yaml", "python": "py", "javascript": "js mjs cjs", "js": "js mjs cjs"}
_SUFFIXES |= {"toml": "toml", "json": "json", "html": "html", "sql": "sql", "dockerfile": "Dockerfile"}
_SCRIPT = re.compile(
    r"^#!|^\s*+(?:for|while|if|case|function)\s.*(?:\bdo|\bthen|\bin|\{)\s*$|\(\) ?\{|^\s*(?:done|fi)\b", re.M
)
_LIKE_OUTPUT = re.compile(r"\S {2,}[^\s#]|^\W|^\d|^[\w -]+: |^[A-Z][a-z]* [a-z]|^\S+$|[^\x00-\x7f]")
_REPL = re.compile(r"(?:>>>|(?:mysql|sqlite|ftp|sftp|MariaDB \[\S*\]|irb\S*|[\d.]+:\d+)>|[\w-]+=[#>]|>(?= \S)) ")
_REPL_GOES_ON = re.compile(r"\s*(?:\.\.\.>?|->|[\w-]+[-(][#>]) ")
_TABLE_RULE = re.compile(r"\s*[-+]{5,}\s*$")
_COMMAND_GROUPS = frozenset(
    "bisect stash remote submodule worktree compose config run rollout tool pr repo auth".split()
)
_RESOURCE_VERBS = frozenset("add create delete describe get list remove set show update".split())
_PROGRAM_TITLES = {"unzip": "Unpack the archive", "pytest": "Run the tests"}
_BUILT = re.compile(
    r"\bmake(?: -\S+)* (?!install|test|check|clean|all)(?P<Build>\w[\w.-]{1,40})(?!\S)"
    r"|\b(?:gcc|clang|g\+\+) .{0,300}?(?P<Compile>(?<= )[\w./-]{1,40}\.(?:c|cc|cpp))(?!\S)"
)
_CLOSED_QUOTES = re.compile(r"""\\.|"(?:[^"\\]|\\.)*+"|'[^']*+'|\s#.*""")
_HEREDOC = re.compile(r"""^[^'"\n]*<<""")
_INSTALLED = re.compile(r"\b(?:install|add|-S)((?: +[^\s#;&|]+)+)")


@dataclass(frozen=True, slots=True)
class Snippet:
    text: str
    language: str
    commands: list[Command]  # empty for a file or source code
    file: str = ""

    @property
    def line_count(self) -> int:
        return self.text.count("\n") + 1


def read_snippet(block: Block) -> Snippet | None:
    """None for pasted output. A block of unknown kind has the language `text`: its context decides."""
    role, commands = read_code(block)
    lines = block.text.split("\n")
    language = found[0] if (found := re.match(r"[a-z][\w+#-]{0,19}", block.language)) else "text"
    if role == "widget" or re.search(r"<%[*_+-]|<% *tp\.", block.text) or not block.text.strip():
        return None
    if not commands and (root_prompts := _root_prompted(block)):
        return Snippet("\n".join(command.text for command in root_prompts), "bash", root_prompts)
    if _REPL.match(lines[0]) and not commands:
        return Snippet(_typed(lines, language), language if language not in SHELLS else "text", [])
    if not commands:
        if role == "output" and language not in SHELLS and language != "text":
            return None
        rule = next((n for n, line in enumerate(lines) if n > 1 and _TABLE_RULE.match(line)), 0)
        text = "\n".join(lines[: rule - 1]) if rule and language == "sql" else block.text
        return Snippet(text.strip("\n"), "text" if language in SHELLS else language, [])
    if all(not command.program for command in commands) and not re.search(r"\$|\\\n", block.text):
        return Snippet(_without_blank_comments(lines), "ini", [])
    shell = language if language in ("powershell", "pwsh", "fish", "zsh", "cmd", "bat") else "bash"
    return Snippet(_commands_text(block, commands), shell, commands)


def _without_blank_comments(lines: list[str]) -> str:
    return "\n".join(line.rstrip() for line in lines if line.strip() != "#").strip("\n")


def _root_prompted(block: Block) -> list[Command]:
    lines = enumerate(block.text.split("\n"), block.first_line + block.fenced)
    if not block.text.startswith("# ") or block.language not in (*SHELLS, ""):
        return []
    return [command for number, line in lines if line.startswith("# ") and (command := parse_command(line[2:], number))]


def _typed(lines: list[str], language: str) -> str:
    typed: list[str] = []
    for line in lines:
        if prompt := _REPL.match(line) or _REPL_GOES_ON.match(line):
            typed.append(line[prompt.end() :])
        elif language == "sql" and not typed[-1].startswith("\\") and ";" not in typed[-1]:
            typed.append(line)
    return "\n".join(typed).strip("\n")


def _commands_text(block: Block, commands: list[Command]) -> str:
    lines = dict(enumerate(block.text.split("\n"), block.first_line + block.fenced))
    prompted = any(lines[command.first_line].strip() != command.text.split("\n")[0].strip() for command in commands)
    # What follows an editor in a block without prompts is what to type into it.
    if not prompted and (_SCRIPT.search(block.text) or any(c.program in EDITORS or _is_open(c.text) for c in commands)):
        return block.text.strip("\n")
    starts = {command.first_line: command for command in commands}
    kept: list[str] = []
    comments: list[str] = []
    resume = 0
    for number, line in lines.items():
        text = line.strip()
        if number < resume:
            continue
        if command := starts.get(number):
            kept += [*comments[-2:], re.sub(r"(?<=\\\n)> ", "  ", command.text)]
            comments, resume = [], command.last_line + 1
        elif kept and _is_open(kept[-1]):
            kept[-1] += "\n" + line.removeprefix("> ")
        elif text.startswith("#") and text != "#":
            comments.append(text)
        else:
            comments = []
            if text and not prompted and block.language in SHELLS and not _LIKE_OUTPUT.search(text):
                kept.append(line)
    return "\n".join(kept)


def _is_open(command: str) -> bool:
    """Whether a quote is still open at the end, so that the next line belongs to the command."""
    return re.search(r"['\"]", _CLOSED_QUOTES.sub("", command)) is not None and not _HEREDOC.search(command)


def commented_parts(snippet: Snippet) -> list[tuple[str, Snippet]]:
    """A run of commands that its comments divide into steps, as (comment, commands); else nothing."""
    parts: list[tuple[list[str], list[Command]]] = []
    rest = snippet.text
    for command in snippet.commands:
        before, found, rest = rest.partition(command.text)
        comments = [line.strip() for line in before.split("\n") if line.strip()]
        if not found or not all(line.startswith("# ") for line in comments) or not (comments or parts):
            return []
        if comments:
            parts.append(([line[2:] for line in comments], []))
        parts[-1][1].append(command)
    if rest.strip() or len(parts) < 2:
        return []
    return [
        (" ".join(comments), Snippet("\n".join(command.text for command in commands), snippet.language, commands))
        for comments, commands in parts
    ]


def with_file_name(snippet: Snippet, *contexts: str) -> Snippet:
    """Names the file from its own first comment or from the nearest context that mentions one of its kind."""
    if contexts and (label := re.fullmatch(r"`([\w.~-]*/[\w./-]*\w)`:?", contexts[0])):
        return replace(snippet, file=label[1])
    first = snippet.text.partition("\n")[0]
    comment = first if re.fullmatch(r"(?:#|//|--|;) ?\S+", first) else ""
    suffixes = tuple(_SUFFIXES.get(snippet.language, "").split()) or ("",)
    for context in (comment, *contexts):
        if names := [name for name in file_names(context) if name.endswith(suffixes)]:
            return replace(snippet, file=names[-1])
    return replace(snippet, file="Dockerfile") if snippet.language == "dockerfile" else snippet


def file_names(text: str) -> list[str]:
    names = _FILE.findall(re.sub(r"(?<!\w)\w++://\S+", "", text))
    return [name for name in names if not re.fullmatch(rf"\.(?:{_EXTENSIONS})(?<!env)|(?i:node|next|vue)\.js", name)]


def snippet_keys(snippet: Snippet) -> set[str]:
    """What the snippet acts on, spelled so that two notes that do the same thing agree."""
    if not snippet.commands:
        return {file_key(snippet.file)} if snippet.file else set()
    return {key for command in snippet.commands if (key := command_key(command))}


def file_key(path: str) -> str:
    folder, _, name = path.rpartition("/")
    # In a folder of drop-in files, the name is the author's choice.
    return f"file {basename(folder) if folder.endswith(('workflows', '.d', '-available')) else name.lower()}"


def command_title(commands: list[Command]) -> str:
    """What the main one of these commands does, where its program alone tells."""
    telling = [command for command in commands if command.program not in EVERYDAY - EDITORS]
    for command in telling[:-3:-1]:
        key = command_key(command)
        kind, _, target = key.partition(" ")
        url = re.search(r"(?<!\w)\w++://[^\s'\"]+", command.text)
        if kind in ("install", "file") and re.fullmatch(r"[\w.@+-]{2,40}", target):
            return f"{'Install' if kind == 'install' else 'Edit'} `{target}`"
        if url and (kind == "wget" or key == "git clone" or (kind == "curl" and " -o" in command.text.lower())):
            name = basename(url[0].rstrip("/"))
            return f"{'Clone' if kind == 'git' else 'Download'} " + (f"`{name}`" if len(name) <= 40 else "the file")
        if service := re.search(r"\bsystemctl (start|stop|restart|reload|enable) (?:--now )?([\w.@-]+)", command.text):
            return f"{service[1].title()} `{service[2]}`"
        if (built := _BUILT.search(command.text)) and built.lastgroup:
            return f"{built.lastgroup} `{built[built.lastgroup]}`"
        if command.program in _PROGRAM_TITLES:
            return _PROGRAM_TITLES[command.program]
        if " " in command.action:
            break
    return ""


def command_key(command: Command) -> str:
    words = command.text.partition(" #")[0].split()
    if command.program in EDITORS:
        return file_key(words[-1])
    if command.program in INSTALLERS and (installed := _INSTALLED.search(command.text)):
        return "install " + next((word for word in installed[1].split() if not word.startswith("-")), "")
    if command.program in ("cd", "ls", "pwd", "clear", "exit", "echo", ""):
        return ""
    if command.program in _PLUMBING:
        operands = [word for word in words if not word.startswith("-") and word not in ("sudo", command.program)]
        target = operands[0 if command.program in ("python", "python3", "node", "npx") else -1] if operands else ""
        return f"{command.program} {basename(target.strip('/'))}".strip()
    if command.program in WITH_SUBCOMMANDS and " " not in command.action:
        # The subcommand may follow options that take a value: `restic -r REPO backup`.
        later = (word for before, word in pairwise(words) if re.fullmatch("[a-z]{2,}", word) and before[0] != "-")
        return f"{command.program} {next((word for word in later if word != command.program), '')}".strip()
    _, _, rest = command.text.partition(command.action)
    second = re.match(r" ([a-z]{2,12})(?= |$)(?: ([a-z]{2,12})(?= |$))?", rest) if " " in command.action else None
    is_group = command.action.endswith("s") or command.action.split()[-1] in _COMMAND_GROUPS
    action = f"{command.action} {second[1]}" if second and is_group else command.action
    if second and second[1].endswith("s") and second[2] in _RESOURCE_VERBS:
        action = command.action + second[0]
    return re.sub(r"^(\w{3,}?)(?:ctl|3)\b", r"\1", action)
