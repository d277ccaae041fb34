"""Clusters as a product: they follow the index, the recall log, answers, corrections and installed skills."""

from contextlib import nullcontext

from amem.home.database import bulk_writing, transaction
from amem.search.log import log_marker
from amem.skills.find.corrections import read_corrections
from amem.skills.find.judgements import COVER, JUDGE
from amem.skills.find.store import AMONG, ClusterStore, open_store
from amem.skills.install.installed import skills_marker
from amem.tasks.answers import answers_marker, purge_private_answers
from amem.vault.access import PrivateNotes
from amem.vault.generated import Outcome
from amem.vault.hashing import digest
from amem.vault.products import Changes, Product
from amem.vault.vault import Vault
from vault_schema.links import name_key


def update(vault: Vault, changes: Changes) -> Outcome:
    """A thorough pass also works out the term weights afresh, if the vault has drifted."""

    def is_behind(store: ClusterStore) -> bool:
        return bool(_changed_inputs(vault, store)) or (
            changes.thorough and store.has_drifted(vault.config.clusters.drift)
        )

    if is_behind(open_store(vault)):
        from amem.skills.find.regroup import regroup

        with vault.home.turn("clusters"):
            # Another process may have done it meanwhile.
            if is_behind(store := open_store(vault)):
                inputs = _changed_inputs(vault, store)
                keys = vault.index.changes_since(None if "settings" in inputs else store.meta("cursor"))
                with bulk_writing(store.db) if keys.reset else nullcontext(), transaction(store.db):
                    regroup(vault, store, keys, inputs.keys() - {"cursor"}, thorough=changes.thorough)
                    store.set_meta(**{**inputs, "cursor": keys.cursor})
    return Outcome()


def forget(vault: Vault, notes: PrivateNotes) -> Outcome:
    from amem.skills.find.identity import forget_private_slugs

    purge_private_answers(vault)
    forget_private_slugs(vault, notes)
    return Outcome()


def is_affected(vault: Vault, changes: Changes) -> bool:
    """Not by a daily note, a template or a pack, unless the owner chose it or a grouped note depends on it."""
    store = open_store(vault)
    if (inputs := _changed_inputs(vault, store)).keys() != {"cursor"}:
        return bool(inputs)
    keys = vault.index.changes_since(store.meta("cursor"))
    if keys.reset or store.rows(f"select 1 from notes where key in {AMONG}", [*keys.changed, *keys.removed]):
        return True
    entries = vault.index.by_keys(keys.changed).values()
    chosen = {note_id for correction in read_corrections(vault).values() for note_id in correction.note_ids}
    if any(entry.kind == "note" or entry.id in chosen for entry in entries):
        return True
    return bool(store.rows(f"select 1 from needs where name in {AMONG}", (name_key(entry.path) for entry in entries)))


def clusters_token(vault: Vault) -> str:
    """Stays the same until a cluster or a single how-to may have changed."""
    return open_store(vault).meta("token")


def _changed_inputs(vault: Vault, store: ClusterStore) -> dict[str, str]:
    """The present marker of each input that has changed since the last update."""
    now = {
        "cursor": vault.index.cursor(),
        "settings": repr(vault.config.clusters),
        "log": log_marker(vault),
        "answers": answers_marker(vault, JUDGE, COVER),
        "corrections": digest(read_corrections(vault)),
        "skills": skills_marker(),
    }
    return {name: marker for name, marker in now.items() if marker != store.meta(name)}


CLUSTERS = Product("clusters", forget, update, is_affected)
