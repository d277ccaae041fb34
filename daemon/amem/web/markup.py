"""Markdown as a tree of a few harmless elements. The page builds it node by node, so no HTML is ever parsed.

A reviewer must see all that the agent will read: HTML, comments and the targets of links stay visible, as text.
"""

from typing import Any

from vault_schema.markdown import events

# A string, or {"tag": str, "children": [Node]}, with "start" on a numbered list.
Node = str | dict[str, Any]
_MAX_DEPTH = 40
_TAGS = {
    "Paragraph": "p",
    "Item": "li",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "HtmlBlock": "pre",
    "Emphasis": "em",
    "Strong": "strong",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "TableCell": "td",
}
_MARKS = {"SoftBreak": "\n", "HardBreak": "\n"}


def markup(text: str) -> list[Node]:
    source = text.encode("utf-8", "replace")
    root: list[Node] = []
    opened: list[tuple[list[Node], Any]] = [(root, None)]
    for event, span in events(text):
        action, value = _pair(event)
        children = opened[-1][0]
        if action == "Start":
            name, detail = _pair(value)
            if len(opened) < _MAX_DEPTH:
                element = _element(name, detail)
                children.append(element)
                children = element["children"]
            opened.append((children, detail if name in ("Link", "Image") else None))
        elif action == "End":
            link = opened.pop()[1]
            if link and (target := f"{link['dest_url']} {link['title']}".strip()) and children != [target]:
                _add_text(children, f" ({target})")
        elif action == "Code":
            children.append({"tag": "code", "children": [value]})
        elif action == "Text":
            _add_text(children, value)
        else:
            _add_text(children, _MARKS.get(action) or source[span["start"] : span["end"]].decode("utf-8", "replace"))
    return root


def _pair(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _element(name: str, detail: Any) -> dict[str, Any]:
    if name == "Heading":
        return {"tag": detail["level"].lower(), "children": []}
    if name == "List":
        return {"tag": "ul", "children": []} if detail is None else {"tag": "ol", "start": detail, "children": []}
    return {"tag": _TAGS.get(name, "span"), "children": []}


def _add_text(children: list[Node], text: str) -> None:
    if children and isinstance(children[-1], str):
        children[-1] += text
    else:
        children.append(text)
