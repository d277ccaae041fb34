"""The wiki pages of a research directory: what each is called, and which sources it draws on."""

import re
from typing import NamedTuple

from amem.distill.files import inside, read_public
from amem.distill.research import Research
from amem.errors import AmemError
from amem.text.secrets import redact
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


def read_wiki(research: Research) -> list[WikiPage]:
    pages = []
    for path in research.files if research.kind == "index" else ():
        if not _PAGE.fullmatch(path) or not path.isprintable() or (file := inside(research.root, path)) is None:
            continue
        try:
            text = read_public(research.vault, file)
        except AmemError:
            continue
        if text is not None:
            note = parse_note(path, redact(text))
            names = [*as_list(find_property(note.properties, "name")), note.title, note.stem, *note.aliases]
            targets = [*(link.target for link in note.links), *as_list(find_property(note.properties, "sources"))]
            links = {link_key(re.sub(r"^(?:\.+/)+", "", target.strip("[]"))) for target in targets}
            pages.append(WikiPage(path, list(dict.fromkeys(names)), sorted(links)))
    return pages
