"""Which file a link leads to, by Obsidian's order of preference."""

import posixpath
from collections.abc import Mapping

from vault_schema.links import fold_path


def resolve(target: str, source: str, namesakes: Mapping[str, int]) -> int | None:
    """`namesakes` maps each path that shares the target's name to its key."""
    if not namesakes:
        return None
    if len(namesakes) == 1 and "/" not in target:
        return next(iter(namesakes.values()))
    wanted, folder = fold_path(target), fold_path(posixpath.dirname(source))
    anchored = wanted.startswith(("./", "../", "/"))
    if anchored:
        wanted = posixpath.normpath(posixpath.join(folder, wanted)).lstrip("/")
    names = (wanted, f"{wanted}.md")
    endings = tuple(f"/{name}" for name in names)
    below_source = f"{folder}/"
    ranked = []
    for path, key in namesakes.items():
        folded = fold_path(path)
        if folded in names:
            rank = 0
        elif anchored or not folded.endswith(endings):
            continue
        else:
            rank = 1 if folded.startswith(below_source) else 2
        ranked.append((rank, len(path), target not in path, path, key))
    return min(ranked)[-1] if ranked else None
