"""The owner's notes that speak of a pack's claims and are not in it. A writer cannot miss what it never found."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from amem.search.filters import Filters
from amem.search.recall import recall
from amem.text.document import Citation
from amem.vault.vault import Vault

_OWN_NOTES = Filters(types=("curated",), kinds=("note", "daily"))
_HITS_FOR_A_CLAIM = 4
_LEAST_COVERAGE = 0.4
_MOST_LEADS = 8


def leads_notice(vault: Vault, claims: Sequence[str], paths: Collection[str]) -> str:
    """`paths` are the pack's sources. Empty if there is no such note."""
    scores: dict[str, float] = defaultdict(float)
    places: dict[str, str] = {}
    for claim in claims:
        hits = recall(vault, claim, limit=_HITS_FOR_A_CLAIM, filters=_OWN_NOTES, log=False).results
        for rank, hit in enumerate(hits, 1):
            if hit.coverage >= _LEAST_COVERAGE and not any(path in paths for path in (hit.path, *hit.copies)):
                scores[hit.path] += hit.coverage**2 / rank
                places.setdefault(hit.path, str(Citation(hit.path, *hit.lines)))
    leads = [places[path] for path in sorted(scores, key=lambda path: -scores[path])[:_MOST_LEADS]]
    return f"These notes are not in the pack, and speak of its claims: {'; '.join(leads)}." if leads else ""
