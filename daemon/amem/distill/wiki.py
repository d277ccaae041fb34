"""The wiki pages of a research directory: what each is called, and which sources it draws on."""

import re
from typing import NamedTuple

from amem.distill.research import Research, visible_text
from amem.errors import AmemError
from vault_schema.note import parse_note
from vault_schema.properties import find_property
from vault_schema.yaml_text import as_list

_PAGE = re.compile(r"wiki/(?:concepts|entities|comparisons|questions|sources)/[^/]+\.md", re.I)
_PATH_PARTS = 3


class WikiPage(NamedTuple):
    path: str
    names: list[str]
    links: list[str]  # each as `link_key` gives it


def link_key(target: str) -> str:
    """The end of a path, since links may start with the author's vault path and may leave out `.md`."""
    return "/".join(target.lower().removesuffix(".md").split("/")[-_PATH_PARTS:])


def links_to(links: list[str], path: str) -> bool:
    key = link_key(path)
    return any(f"/{key}".endswith(f"/{link}") or link.endswith(f"/{key}") for link in links)


def wiki_paths(research: Research) -> list[str]:
    return [
        path for path in research.files if research.kind == "index" and _PAGE.fullmatch(path) and path.isprintable()
    ]


def read_wiki(research: Research) -> list[WikiPage]:
    pages = []
    for path in wiki_paths(research):
        try:
            note = parse_note(path, visible_text(research.open(path).redacted))
        except AmemError:
            continue
        names = [*as_list(find_property(note.properties, "name")), note.title, note.stem, *note.aliases]
        targets = [*(link.target for link in note.links), *as_list(find_property(note.properties, "sources"))]
        links = {link_key(re.sub(r"^(?:\.+/)+", "", target.strip("[]"))) for target in targets}
        pages.append(WikiPage(path, list(dict.fromkeys(names)), sorted(links)))
    return pages
