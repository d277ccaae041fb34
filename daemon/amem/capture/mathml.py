"""TeX for a formula that comes without its source: as MathML, or as MathJax or KaTeX have drawn it.

Symbols stay Unicode, which Obsidian typesets as it is.
"""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

_SHAPES = {
    "mfrac": r"\frac{%s}{%s}",
    "msub": "%s_{%s}",
    "msup": "%s^{%s}",
    "msubsup": "%s_{%s}^{%s}",
    "munder": r"\mathop{%s}\limits_{%s}",
    "mover": r"\mathop{%s}\limits^{%s}",
    "munderover": r"\mathop{%s}\limits_{%s}^{%s}",
}
_ACCENTS = {"^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde", "¯": "bar", "‾": "bar", "→": "vec", "˙": "dot"}
_STYLES = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & ", "mlabeledtr": " & "}
_TOKENS = ("mi", "mn", "mo", "mtext", "ms")
_ROWS = ("math", "mrow", "mstyle", "mpadded", "menclose", "merror", "semantics", "mtd", "texatom", "msqrt", "mfenced")
_SILENT = ("annotation", "annotation-xml", "mphantom", "mspace")
_KNOWN = frozenset({*_SHAPES, *_SEPARATORS, *_TOKENS, *_ROWS, *_SILENT, "mroot", "mmultiscripts"})
_SPECIAL = {ord(sign): f"\\{sign}" for sign in "{}$%#&_"} | {ord("\\"): r"\backslash "}
_DRAWN_LETTER = re.compile(r"\bmjx-c([0-9A-F]{2,5})\b")
_DEEPEST = 60


class _UnknownShape(Exception):
    """Reading on would change the formula's meaning."""


def drawn_as_tex(formula: HtmlElement) -> str:
    """Empty if some part cannot be read."""
    try:
        for tree in ("self::math|.//math", ".//mjx-math|.//*[@data-mml-node='math']"):
            if roots := formula.xpath(tree):
                return _tex(roots[0], 0).strip()
        return "".join(map(_katex, formula.xpath(".//*[@class='katex-html']"))).strip()
    except _UnknownShape:
        return ""


def _name(node: HtmlElement) -> str:
    return node.get("data-mml-node", node.tag).removeprefix("mjx-").lower()


def _parts(node: HtmlElement) -> Iterator[HtmlElement]:
    """MathJax keeps the MathML tree, with boxes of its own between the nodes."""
    for child in node.iterchildren("*"):
        is_box = _name(child) not in _KNOWN or (child.tag == "mjx-munder" and node.tag == "mjx-box")
        if is_box and not child.tag.startswith("mjx-") and node.tag in _KNOWN:
            raise _UnknownShape
        yield from _parts(child) if is_box else [child]


def _token(node: HtmlElement) -> str:
    codes = node.xpath(".//@data-c") or _DRAWN_LETTER.findall(" ".join(node.xpath(".//@class")))
    drawn = "".join(chr(int(code, 16)) for code in codes if re.fullmatch("[0-9A-F]{2,5}", code))
    text = "".join(filter(str.isprintable, (node.text_content().strip() or drawn).replace("\xa0", " ")))
    text = text.translate(_SPECIAL)
    if _name(node) == "mtext":
        return rf"\text{{ {text} }}" if text.strip() else ""
    style = _STYLES.get(node.get("mathvariant", ""), "operatorname" if len(text) > 1 and text.isalpha() else "")
    return rf"\{style}{{{text}}}" if style else text


def _tex(node: HtmlElement, depth: int) -> str:
    name = _name(node)
    if name in _TOKENS or name in _SILENT:
        return _token(node) if name in _TOKENS else ""
    if depth > _DEEPEST or name == "mmultiscripts":
        raise _UnknownShape
    parts = [_tex(part, depth + 1) for part in _parts(node)]
    # MathJax draws the upper script first, and the root's sign as a part.
    if node.tag in ("mjx-munderover", "mjx-mover"):
        parts = [*parts[1:], *parts[:1]]
    elif name == "msubsup" and node.tag != name:
        parts[1:] = reversed(parts[1:])
    elif name in ("msqrt", "mroot") and node.tag != name:
        parts = [part for part in parts if part != "√"][:: -1 if node.tag == "mjx-mroot" else 1]
    if name == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if name in _SHAPES or name == "mroot":
        if len(parts) != _SHAPES.get(name, "%s%s").count("%s"):
            raise _UnknownShape
        if name == "mroot":
            return rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
        if name.startswith("msu") and len(parts[0]) != 1:
            parts[0] = f"{{{parts[0]}}}"
        is_stack = re.fullmatch(r"0[a-z]*", node.get("linethickness", ""))
        return (r"{%s \atop %s}" if is_stack else _SHAPES[name]) % tuple(parts)
    if name == "mfenced" and node.tag == name:
        return ", ".join(parts).join(node.get(*end).translate(_SPECIAL) for end in (("open", "("), ("close", ")")))
    row = _SEPARATORS.get(name, " ").join(parts if name in _SEPARATORS else filter(None, parts))
    row = row or (node.text or "").strip().translate(_SPECIAL)
    return {"msqrt": r"\sqrt{%s}", "mtable": r"\begin{matrix} %s \end{matrix}"}.get(name, "%s") % row


def _katex(node: HtmlElement) -> str:
    """KaTeX stacks the parts of a fraction or a script in a `vlist`, the lowest first."""
    classes = node.get("class", "").split()
    if "vlist-t" in classes:
        raise _UnknownShape
    if {"mfrac", "msupsub", "sqrt"}.isdisjoint(classes):
        text = (node.text or "").replace("\u200b", "").translate(_SPECIAL)
        return text + "".join(map(_katex, node.iterchildren("*")))
    stack = [tex for level in node.xpath("*/*[1]/*[@class='vlist']/*") if (tex := _katex(level))]
    match stack:
        case [below, above]:
            return rf"\frac{{{above}}}{{{below}}}" if "mfrac" in classes else f"_{{{below}}}^{{{above}}}"
        case [inside] if "sqrt" in classes and not node.xpath("*[@class='root']"):
            return rf"\sqrt{{{inside}}}"
        case [script] if "msupsub" in classes:
            return f"_{{{script}}}" if node.xpath("*[contains(@class, 'vlist-t2')]") else f"^{{{script}}}"
    raise _UnknownShape
