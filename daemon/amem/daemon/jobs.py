"""What the daemon hands to a worker. Each job yields one result."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from amem.errors import Problem
from amem.service.sync import SyncReport, run_pass
from amem.vault.products import Changes
from amem.vault.reconcile import Reconciled, reconcile
from amem.vault.session import with_vault
from amem.vault.vault import Vault

_NICENESS = 5


def index(home_path: Path, hints: Collection[str] | None) -> Iterator[Reconciled]:
    yield with_vault(lambda vault: reconcile(vault, hints), catch_up=False, home_path=home_path)


def derive(home_path: Path, changes: Changes) -> Iterator[tuple[SyncReport, bool]]:
    """The report, and whether tasks are open that the daemon may give to the configured model."""
    os.nice(_NICENESS)
    yield with_vault(lambda vault: (run_pass(vault, changes), _has_tasks(vault)), catch_up=False, home_path=home_path)


def ask_model(home_path: Path) -> Iterator[list[Problem]]:
    from amem.service.tasks import run_model

    os.nice(_NICENESS)
    yield with_vault(lambda vault: run_model(vault, unattended=True).problems, catch_up=False, home_path=home_path)


def _has_tasks(vault: Vault) -> bool:
    if vault.config.model.provider == "none" or not vault.config.model.unattended:
        return False
    from amem.service.tasks import has_tasks_for_model

    return has_tasks_for_model(vault)
