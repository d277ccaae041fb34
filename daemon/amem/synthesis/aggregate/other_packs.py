"""The other packs: where they are listed, and which of them already hold a claim."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from amem.errors import AmemError
from amem.home.files import read_text
from amem.synthesis.aggregate.findings import PackFinding
from amem.text.copies import common_share
from amem.text.escaping import inline, wikilink
from amem.text.words import counted, terms
from amem.vault.access import open_document
from amem.vault.generated import new_version_path, write_generated
from amem.vault.vault import Vault
from vault_schema.pack import BRIEF, FINDINGS, escape_path, parse_findings, unescape_path

INDEX_NAME = "Packs.md"
_LISTED = re.compile(r"^[-*+] (?P<link>.+?) — \d+ claims? from \d+ sources?.*", re.M)
_ALIKE_SHARE = 0.8


class OtherPacks:
    """Packs in the vault, and those that this home has written elsewhere."""

    def __init__(self, vault: Vault, pack: Path) -> None:
        self._vault, self._pack = vault, pack.resolve()

    @cached_property
    def _claims(self) -> dict[str, list[frozenset[str]]]:
        vault = self._vault
        folders = [(vault.root / entry.path).parent for entry in vault.index.entries("path like ?", f"%{FINDINGS}")]
        folders += [Path(unescape_path(link)) for link in _listed(vault.home.path / INDEX_NAME)]
        claims = {}
        for folder in dict.fromkeys(folder.resolve() for folder in folders):
            # The name of a pack outside the vault is not written into a pack inside it.
            if folder != self._pack and (vault.relative(folder) or not vault.relative(self._pack)):
                with suppress(AmemError):
                    found = parse_findings(open_document(vault, folder / FINDINGS, FINDINGS).text).claims
                    texts = (text for claim in found for text in (claim.text, *(item.text for item in claim.evidence)))
                    claims[vault.relative(folder) or folder.name] = [frozenset(terms(text)) for text in texts]
        return claims

    def search(self, alternatives: list[frozenset[str]]) -> list[str]:
        return [
            name
            for name, claims in self._claims.items()
            if any(wanted <= claim for claim in claims for wanted in alternatives)
        ]

    def holding(self, finding: PackFinding) -> list[str]:
        own = [frozenset(terms(finding.text)), *(one.terms for one in finding.evidence)]
        return sorted(
            name
            for name, claims in self._claims.items()
            if any(common_share(mine, claim) >= _ALIKE_SHARE for claim in claims for mine in own)
        )


def add_to_index(vault: Vault, pack: Path, topic: str, claims: int, sources: int) -> Path:
    """One line for each pack. Those outside the vault are listed in the home, since their paths are this machine's."""
    inside = vault.relative(pack / BRIEF) if vault.config.generate else None
    index = (vault.home.output if inside else vault.home.path) / INDEX_NAME
    link = wikilink(inside, pack.resolve().name) if inside else escape_path(str(pack.resolve()))
    counts = f"{counted(claims, 'claim')} from {counted(sources, 'source')}"
    with vault.home.lock():
        lines = {**_listed(index), **_listed(new_version_path(index)), link: f"- {link} — {counts}: {inline(topic)}"}
        return write_generated(vault, index, "# Packs\n\n" + "\n".join(lines.values()), "pack-index").path


def _listed(index: Path) -> dict[str, str]:
    try:
        return {found["link"]: found[0] for found in _LISTED.finditer(read_text(index))}
    except AmemError:
        return {}
