"""The one freshness rule. Whatever is derived from the notes is a product, and a pass calls each product once."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from amem.home.state import scrub_state
from amem.vault.access import PrivateNotes
from amem.vault.cache import empty_write_logs
from amem.vault.generated import Outcome
from amem.vault.vault import Vault


@dataclass(frozen=True)
class Changes:
    """What a pass knows of what has happened. Each product also remembers how far it has followed the index."""

    files: frozenset[Path] | None = None  # saved since the last pass; None if any file may have been
    thorough: bool = False  # also redo what has drifted as the vault changed
    unattended: bool = False  # the daemon runs the pass, and nobody waits for it

    def touch(self, *places: Path) -> bool:
        """True if a file in one of these places, or a folder above one, may have changed."""
        if self.files is None:
            return True
        return any(file.is_relative_to(place) or place.is_relative_to(file) for file in self.files for place in places)


UNKNOWN_CHANGES = Changes()


def _nothing_to_update(vault: Vault, changes: Changes) -> Outcome:
    return Outcome()


def _never(vault: Vault, changes: Changes) -> bool:
    return False


@dataclass(frozen=True)
class Product:
    name: str
    # Erases what `update` would keep of a deleted note, such as answers, names and quotes.
    forget: Callable[[Vault, PrivateNotes], Outcome]
    # Reads its state, decides and writes. With nothing changed, it costs next to nothing.
    update: Callable[[Vault, Changes], Outcome] = _nothing_to_update
    # Whether `update` could change an output. The daemon asks in its own process, so it must be quick and small.
    is_affected: Callable[[Vault, Changes], bool] = _never

    def is_due(self, vault: Vault, changes: Changes) -> bool:
        return not vault.rules.blocker and (self.must_forget(vault) or self.is_affected(vault, changes))

    def catch_up(self, vault: Vault, changes: Changes = UNKNOWN_CHANGES) -> Outcome:
        # Every note looks private while the exclusions are unknown, and that must cost no draft or answer.
        if vault.rules.blocker:
            return Outcome()
        if not self.must_forget(vault):
            return self.update(vault, changes)
        revision = vault.index.meta("privacy_revision")
        outcome = self.forget(vault, PrivateNotes(vault))
        outcome.add(self.update(vault, Changes(None, changes.thorough, changes.unattended)))
        scrub_state(vault.home, vault.state)
        if empty_write_logs(vault.home):
            vault.index.set_meta(f"forgotten by {self.name}", revision)
        return outcome

    def must_forget(self, vault: Vault) -> bool:
        """Not while the index is being built: a note that is yet to be read looks like a private one."""
        index = vault.index
        return bool(index.meta("complete")) and index.meta(f"forgotten by {self.name}") != index.meta(
            "privacy_revision"
        )
