"""Notes that a person picked, read as finding reads them."""

from collections.abc import Sequence
from itertools import chain

from amem.skills.find.intake import stored_weights
from amem.skills.find.origins import Member
from amem.skills.find.profile import read_profile
from amem.skills.find.store import ClusterStore
from amem.vault.index import Entry
from amem.vault.vault import Vault


def read_members(vault: Vault, store: ClusterStore, entries: Sequence[Entry]) -> list[Member]:
    """Also daily notes and packs, which are never grouped. A template has no steps."""
    by_key = {entry.key: entry for entry in entries}
    profiles = {
        key: read_profile(by_key[key], "" if by_key[key].kind == "template" else body, first_line)
        for key, body, first_line in vault.index.bodies(by_key)
    }
    weights = stored_weights(store, chain.from_iterable(profile.wording.counts for profile in profiles.values()))
    return [
        Member(entry, profiles[key].facts, weights.vector(profiles[key].wording), vault.index)
        for key, entry in by_key.items()
        if key in profiles
    ]
