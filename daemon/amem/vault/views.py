"""What `show`, `links`, `graph` and `check` answer, as plain data for every caller."""

import json
import unicodedata
from collections import Counter, defaultdict
from typing import Any
from urllib.parse import quote

from amem.errors import AmemError
from amem.vault.reconcile import reconcile
from amem.vault.vault import Vault


def obsidian_uri(vault: Vault, path: str) -> str:
    # Obsidian knows a file by this spelling, whatever the disk has.
    file = unicodedata.normalize("NFC", path).replace("\u00a0", " ").replace("\u202f", " ")
    # `open` takes any `#` for the start of a heading, so only a search finds such a note.
    action, key, value = (
        ("search", "query", f'path:"{file}"') if "#" in file else ("open", "file", file.removesuffix(".md"))
    )
    return f"obsidian://{action}?vault={quote(vault.root.name, safe='')}&{key}={quote(value, safe='')}"


def show_note(vault: Vault, reference: str, first: int = 1, last: int | None = None) -> dict[str, Any]:
    entry = vault.find(reference)
    lines = vault.index.text(entry.key).removesuffix("\n").split("\n")
    last = len(lines) if last is None else min(last, len(lines))
    if not 1 <= first <= last:
        raise AmemError(f"{entry.path} has lines 1 to {len(lines)}.", "Give a range within them.")
    return {
        "id": entry.id,
        "path": entry.path,
        "title": entry.title,
        "kind": entry.kind,
        "tags": entry.tags,
        "aliases": entry.aliases,
        "date": entry.date,
        "url": entry.url or None,
        "link": obsidian_uri(vault, entry.path),
        "lines": [first, last],
        "total_lines": len(lines),
        "text": "\n".join(lines[first - 1 : last]),
    }


def note_links(vault: Vault, reference: str) -> dict[str, Any]:
    entry = vault.find(reference)
    out = vault.index.links_from(entry)
    return {
        "id": entry.id,
        "path": entry.path,
        "out": [{"path": link.destination, "line": link.line} for link in out if link.destination],
        "back": [{"path": link.source, "line": link.line} for link in vault.index.links_to(entry)],
        "unresolved": [{"target": link.target, "line": link.line} for link in out if not link.destination],
    }


def graph_notes(vault: Vault) -> list[dict[str, Any]]:
    db = vault.index.db
    paths = dict(db.execute("select key, path from files").fetchall())
    links: dict[int, dict[str, None]] = defaultdict(dict)
    unresolved: dict[int, dict[str, None]] = defaultdict(dict)
    for source, target, destination in db.execute("select source, target, destination from links").fetchall():
        if destination not in paths:
            unresolved[source][target] = None
        elif destination != source:
            links[source][paths[destination]] = None
    query = "select key, path, id, title, tags, aliases from notes where kind != 'canvas' order by path"
    rows = db.execute(query).fetchall()
    return [
        {
            "path": path,
            "id": note_id,
            "title": title,
            "tags": json.loads(tags),
            "aliases": json.loads(aliases),
            "links": list(links[key]),
            "unresolved": list(unresolved[key]),
        }
        for key, path, note_id, title, tags, aliases in rows
    ]


def check_vault(vault: Vault, most: int = 10) -> dict[str, Any]:
    """Files that amem cannot read in full. Links to unwritten notes are normal, so they are only counted."""
    problems = [*reconcile(vault).scan_problems, *vault.index.problems()]
    missing = vault.index.link_rows("destination is null and kind != 'template'")
    wanted = Counter(link.target for link in missing)
    return {
        "notes": vault.index.count(),
        "problems": [problem._asdict() for problem in sorted(problems, key=str)],
        "unwritten": {
            "links": len(missing),
            "notes": len(wanted),
            "most_wanted": [{"target": target, "links": count} for target, count in wanted.most_common(most)],
        },
    }
