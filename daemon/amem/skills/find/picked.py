"""Notes that a person picked, read as the clustering reads them."""

from collections.abc import Sequence
from dataclasses import replace

from amem.skills.find.boilerplate import line_prints, unpack
from amem.skills.find.clusters import update_clusters
from amem.skills.find.member import Member
from amem.skills.find.profile import MAX_CHARS, read_profile
from amem.skills.find.store import open_store
from amem.vault.index import Entry
from amem.vault.vault import Vault


def read_members(vault: Vault, entries: Sequence[Entry], as_marked: bool = False) -> list[Member]:
    """Also daily notes and packs, which are never clustered. A template has no steps."""
    update_clusters(vault)
    store = open_store(vault)
    by_key = {entry.key: entry for entry in entries}
    profiles = {}
    for key, body, first_line in vault.index.bodies(by_key):
        entry = by_key[key]
        marked = replace(entry, properties={"amem": "recurring"}) if as_marked else entry
        text = "" if entry.kind == "template" else body[:MAX_CHARS]
        prints = line_prints(text)
        profiles[key] = read_profile(marked, text, first_line, prints, store.boilerplate_among(unpack(prints)))
    weights = store.weights(wording for _, wording in profiles.values())
    return [
        Member(entry, profiles[key][0], weights.vector(profiles[key][1]), vault.index)
        for key, entry in by_key.items()
        if key in profiles
    ]
