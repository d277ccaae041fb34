"""A wiki page that a draft cites leads to the clippings that the page lists as its `sources`."""

from collections.abc import Iterable

from amem.vault.vault import Vault
from vault_schema.links import wikilink_targets
from vault_schema.properties import find_property
from vault_schema.yaml_text import as_list


def linked_pages(text: str, *, is_reference: bool) -> list[str]:
    """An entry of the draft's own `sources` may be a bare path."""
    targets = wikilink_targets(text)
    return targets or ([text] if is_reference and text.endswith(".md") else [])


def sources_behind(vault: Vault, targets: Iterable[str]) -> dict[str, list[str]]:
    """The entries of each page's `sources` property, as written."""
    behind = {}
    for target in targets:
        entry = vault.index.by_path(vault.index.resolve(target) or "")
        behind[target] = as_list(find_property(entry.properties, "sources")) if entry else []
    return behind
