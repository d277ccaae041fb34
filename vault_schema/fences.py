"""Code fences: which languages there are, and the one way that amem writes a fence."""

import re

SHELLS = frozenset(
    """bash sh shell zsh fish ksh console terminal shell-session shellsession sh-session shell-script shellscript cli
    powershell pwsh ps ps1 cmd bat batch nu""".split()
)
CONFIGS = frozenset(
    """yaml yml toml ini conf config cfg env dotenv properties dockerfile docker nginx apache apacheconf caddy caddyfile
    hcl tf terraform systemd service make makefile gitconfig gitignore cron crontab editorconfig vim viml vimrc json
    jsonc json5 xml plist nix""".split()
)
OUTPUTS = frozenset("output out log logs stdout stderr traceback csv tsv markdown md".split())
PLAIN = frozenset("text txt plain plaintext none code".split())
_SOURCES = frozenset(
    """ada applescript asm astro awk bibtex c c# c++ cjs clojure cmake cobol coffeescript cpp crystal cs csharp css cuda
    cypher d dart diff django elisp elixir elm emacs-lisp erb erlang f# fortran fsharp gdscript gherkin glsl go golang
    gradle graphql groovy haml handlebars haskell hlsl hs html http ipython java javascript jinja jinja2 jq js jsonl
    jsp jsx julia kotlin kt latex less liquid lisp lua matlab mdx mjs mysql nasm nim objc objective-c objectivec ocaml
    pascal patch perl pgsql php plsql postgres postgresql prisma prolog promql proto protobuf pug py pycon python
    python3 r racket rb regex rs rst ruby rust sass scala scheme scss sed smalltalk solidity sparql sql sqlite svelte
    svg swift tcl tex ts tsql tsx twig typescript typst vb vba verilog vhdl vue wasm xaml xslt zig""".split()
)
# An allow list, since any plugin may claim a language of its own and run the block.
_WRITTEN = SHELLS | CONFIGS | OUTPUTS | PLAIN | _SOURCES
# Obsidian or a plugin shows these as a query, a diagram or a control, so their text is not what the note says.
_WIDGETS = frozenset(
    """tasks query base button buttons mermaid chart chartsview tracker todoist toc table-of-contents kanban leaflet
    excalidraw compressed-json math latex tikz plantuml dot graphviz cardlink js-engine embed timeline templater
    expander ccard folder-overview calendar-nav journal-nav habittracker columns""".split()
)
_WIDGET_PREFIXES = ("ad-", "meta-bind", "dataview", "datacore", "run-")

# Templater runs its tags wherever they stand. ERB's `<%=` and JSP's `<%@` are no JavaScript, so they run nothing.
TEMPLATER_TAG = re.compile(r"<%(?![=@])")
# Dataview runs a code span or block that starts like this, once trimmed; so do Meta Bind and Dice Roller with a span.
RUN_PREFIX = re.compile(r"\$=|=(?![=>]|\s*+\Z)|(?:INPUT|VIEW|BUTTON)\[|dice[-+\w]{0,5}:")


def is_run(code: str) -> bool:
    """Whether a plugin would run this code, whatever its language."""
    return bool(RUN_PREFIX.match(code.lstrip().lstrip("\ufeff")) or TEMPLATER_TAG.search(code))


def is_widget(language: str) -> bool:
    return language in _WIDGETS or language.startswith(_WIDGET_PREFIXES)


def safe_label(label: str) -> str:
    """A fence's label, such as `yaml` or `yaml title=app.yml`; empty unless its language is known to run nothing."""
    return label if re.split("[: ]", label)[0].lower() in _WRITTEN else ""


def ticks_around(text: str, fewest: int = 1) -> str:
    """More backticks than any run in the text."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def fenced(code: str, label: str = "") -> str:
    ticks = ticks_around(code, 3)
    return f"{ticks}{safe_label(label)}\n{code}\n{ticks}"
