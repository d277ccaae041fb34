"""Other people's text, written so that Obsidian shows it and acts on none of it."""

import re

from amem.evidence.inert import visible

# HTML, links, tags, comments, highlights, code, emphasis and entities.
_ACTIVE = re.compile(
    r"\\(?=[!-/:-@\[-`{-~]|$)|<(?=[A-Za-z/!?%]|$)|[\[\]`*]|(?<!\S)#(?=[^\s#\d])|(?<=%)%|(?<==)=(?=\S)|(?<=~)~"
    r"|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{1,20};)"
)
_BLOCK_START = re.compile(r"^([ \t]*+)(#{1,6}(?= |$)|>|-(?=--)|=(?===)|\$(?=\$))", re.M)
# Obsidian and its common plugins run a code block in these languages.
_LIVE_LANGUAGE = re.compile(r"dataview|datacore|run-|js-engine|meta-bind|(?:query|tasks|button|base|templater)$")
_LANGUAGE = re.compile(r"[a-z][\w+#.-]{0,29}")
_BACKTICKS = re.compile(r"`+")


def escaped(text: str) -> str:
    """Unlike `inert.inline`, for plain text: its asterisks and backticks are not Markdown, and its lines stay."""
    inline = _ACTIVE.sub(lambda found: "&lt;" if found[0] == "<" else f"\\{found[0]}", visible(text))
    return _BLOCK_START.sub(r"\1\\\2", inline)


def code_block(code: str, language: str = "") -> str:
    language = language.lower()
    if not _LANGUAGE.fullmatch(language) or _LIVE_LANGUAGE.match(language):
        language = ""
    code = visible(code).replace("\xa0", " ").strip("\n").rstrip()
    fence = "`" * max(3, _longest_backticks(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def code_span(code: str) -> str:
    code = " ".join(visible(code).split())
    # Dataview runs a code span that starts with `=` or `$=`.
    if not code or code.startswith(("=", "$=")):
        return escaped(code)
    ticks, padding = "`" * (_longest_backticks(code) + 1), " " * ("`" in code)
    return f"{ticks}{padding}{code}{padding}{ticks}"


def _longest_backticks(code: str) -> int:
    return max(map(len, _BACKTICKS.findall(code)), default=0)
