"""Comments are left out wherever a note is read: what Obsidian hides, the owner has not read or meant to show."""

import re

from vault_schema.markdown import Block, parse_blocks

_OPENING = re.compile(r"`[^`\n]{1,300}+`|<!--|%%")


def may_have_comment(text: str) -> bool:
    return "%%" in text or "<!--" in text


def visible_blocks(body: str, first_line: int = 1) -> list[Block]:
    blocks = parse_blocks(body, first_line)
    if not may_have_comment(body):
        return blocks
    shown = "\n".join(without_comments(body.split("\n"), blocks, first_line))
    return blocks if shown == body else parse_blocks(shown, first_line)


def without_comments(lines: list[str], blocks: list[Block], first_line: int, mark: str = "") -> list[str]:
    """Line for line, with `mark` where a comment opens. One that is never closed hides the rest, as in Obsidian."""
    code = {n for block in blocks if block.kind == "code" for n in range(block.first_line, block.last_line + 1)}
    shown, closer = [], ""
    for number, rest in enumerate(lines, first_line):
        kept = ""
        while rest and (closer or (number not in code and may_have_comment(rest))):
            if closer:
                _, closed, rest = rest.partition(closer)
                closer = "" if closed else closer
            elif opening := next((found for found in _OPENING.finditer(rest) if found[0][0] != "`"), None):
                kept, rest = kept + rest[: opening.start()] + mark, rest[opening.end() :]
                closer = "-->" if opening[0] == "<!--" else "%%"
            else:
                break
        shown.append(kept + rest)
    return shown
