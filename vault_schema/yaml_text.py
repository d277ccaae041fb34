"""YAML from untrusted hands. Every scalar stays a string, so `No`, `12:30` and `0123` survive."""

import re
from typing import Any

from vault_schema.text import FormatError

MAX_DEPTH = 64
MAX_ALIAS_NODES = 100_000
_PASTED_SPACE = re.compile(r"^[ \t\xa0-]*+(?:[\w-]++:\xa0*+)?", re.M)
_INDENT = re.compile(r"^[ \t]++", re.M)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_TRUE = frozenset({"true", "yes", "on", "y", "1"})
_FALSE = frozenset({"false", "no", "off", "n", "0"})


def load_yaml(text: str, first_line: int = 1) -> Any:
    """Nested dicts, lists and strings; None for no document. Raises FormatError, with the line."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        if _may_be_costly(text):
            _check_size(yaml.parse(text, Loader=loader), first_line)
        return YAMLHandler().load(text, Loader=loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        last = first_line + text.rstrip("\n").count("\n")
        line = min(first_line + mark.line, last) if mark else first_line
        raise FormatError(f"invalid YAML: {error.problem or error.context}", line) from None
    except (yaml.YAMLError, RecursionError, UnicodeError) as error:
        raise FormatError(f"invalid YAML: {getattr(error, 'reason', type(error).__name__)}", first_line) from None


def load_typed_yaml(text: str) -> Any:
    """For a file typed or pasted by hand: a no-break space after a key and tabs as indentation are forgiven."""
    text = _PASTED_SPACE.sub(lambda found: found[0].replace("\xa0", " "), text) if "\xa0" in text else text
    try:
        return load_yaml(text)
    except FormatError:
        if "\t" not in text:
            raise
    return load_yaml(_INDENT.sub(lambda found: found[0].replace("\t", "  "), text))


def _may_be_costly(text: str) -> bool:
    # Each level of nesting needs one of these characters, and an alias needs an anchor.
    return "&" in text or sum(map(text.count, "[{-:?")) > MAX_DEPTH


def _check_size(events: Any, first_line: int) -> None:
    import yaml

    sizes: dict[str, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    nodes = from_aliases = 0
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor or "", 1)
            nodes += size
            from_aliases += size
            if from_aliases > MAX_ALIAS_NODES:
                message = f"YAML aliases expand to more than {MAX_ALIAS_NODES:,} values"
                raise FormatError(message, first_line + (event.start_mark.line if event.start_mark else 0))
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, nodes))
            nodes += 1
            if len(open_nodes) > MAX_DEPTH:
                message = f"YAML is nested more than {MAX_DEPTH} levels deep"
                raise FormatError(message, first_line + (event.start_mark.line if event.start_mark else 0))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            if anchor:
                sizes[anchor] = nodes - before
        else:
            nodes += 1


def dump_yaml(value: Any) -> str:
    """Block-style YAML in the order given, with no folded lines."""
    import yaml

    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, default_flow_style=False, width=1_000_000)


def as_text(value: Any) -> str:
    """A scalar's text; empty for null and for collections."""
    return value.strip() if isinstance(value, str) and value.strip() not in _NULLS else ""


def as_list(value: Any) -> list[str]:
    """The texts of a scalar or a list. Nested lists, as unquoted `[[links]]` load, are flattened."""
    if isinstance(value, list):
        return [text for item in value for text in as_list(item)]
    return [text] if (text := as_text(value)) else []


def as_bool(value: Any) -> bool | None:
    text = as_text(value).lower()
    return True if text in _TRUE else False if text in _FALSE else None
