"""Search vectors as a product. With nothing changed, an update imports no numpy."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from amem.errors import Problem, Unavailable
from amem.home.home import LONG_WORK_SECONDS, Home
from amem.home.lock import Busy
from amem.home.worker import WORTHWHILE_NOTES, WorkerFailed, worker
from amem.search.log import forget_private_queries
from amem.search.model_files import model_identity
from amem.search.vector_store import VectorStatus, open_store, read_status, same_epoch, saving, write_status
from amem.vault.access import PrivateNotes
from amem.vault.generated import Outcome
from amem.vault.products import Changes, Product
from amem.vault.rules import BOARD_KINDS
from amem.vault.vault import Vault

# Fewer notes say nothing about which words belong together.
FEWEST_NOTES = 20
# A vault is fitted again once this share of its notes has changed, and a small one after any change.
REFIT_DRIFT = 0.1
_SMALL_VAULT_NOTES = 300


def update(vault: Vault, changes: Changes) -> Outcome:
    """After a save, folds in the changed notes. A thorough pass also fits the space, and downloads a model."""
    outcome, thorough = Outcome(), changes.thorough
    # A save does not queue behind a long pass: until the next one, its note is ranked by its words.
    with suppress(Busy), vault.home.turn("vectors", LONG_WORK_SECONDS if thorough else 0):
        _refresh_latent(vault, thorough)
        try:
            _refresh_neural(vault, thorough)
        except Unavailable as error:
            outcome.problems.append(Problem(str(vault.home.config_file), str(error)))
    return outcome


def forget(vault: Vault, notes: PrivateNotes) -> Outcome:
    forget_private_queries(vault, notes)
    return Outcome()


def is_affected(vault: Vault, changes: Changes) -> bool:
    """A note's latent vector can wait for the next pass: until then its words rank it. An embedding adds more."""
    if not vault.config.search.embedding_model:
        return False
    status = read_status(open_store(vault, "neural"))
    if status is None:
        return False
    keys = vault.index.changes_since(status.cursor)
    if keys.reset or keys.removed:
        return True
    return any(entry.kind not in BOARD_KINDS for entry in vault.index.by_keys(keys.changed).values())


VECTORS = Product("vectors", forget, update, is_affected)


@contextmanager
def fitting_meanwhile(vault: Vault) -> Iterator[None]:
    """If a large vault has no vectors yet, a second process fits them during the block, which then waits for it."""
    status = read_status(open_store(vault, "latent"))
    is_fitted = status and status.fitted_notes and same_epoch(status.cursor, vault.index.cursor())
    if is_fitted or vault.index.count() < WORTHWHILE_NOTES:
        yield
        return
    with ExitStack() as stack:
        finished: Iterator[bool] = iter(())
        # If the worker fails, `update` fits them.
        with suppress(WorkerFailed):
            finished = stack.enter_context(worker(_fit, vault.home.path))
        yield
        with suppress(WorkerFailed):
            next(finished, None)


def _fit(home_path: Path) -> Iterator[bool]:
    # The work in the block takes longer, and wants both cores at its start.
    os.nice(15)
    with Vault(Home(home_path)) as vault, vault.home.turn("vectors"):
        _refresh_latent(vault, thorough=True)
    yield True


def _refresh_latent(vault: Vault, thorough: bool) -> None:
    cursor = vault.index.cursor()
    status = read_status(open_store(vault, "latent"))
    if status is None or not same_epoch(status.cursor, cursor):
        before, status = status, VectorStatus("", cursor, drift=1)
        with saving(vault, "latent", before, cursor) as db:
            if db is None:
                return
            write_status(db, status)
    changes = vault.index.changes_since(status.cursor)
    drift = status.drift + len(changes.changed) + len(changes.removed)
    tolerated = REFIT_DRIFT * status.fitted_notes if status.fitted_notes > _SMALL_VAULT_NOTES else 0
    if thorough and drift > tolerated and vault.index.count() >= FEWEST_NOTES:
        from amem.search.latent_fit import refit

        refit(vault, status)
    elif status.dimensions and drift > status.drift:
        from amem.search.latent_fit import follow

        follow(vault, status, changes)


def _refresh_neural(vault: Vault, thorough: bool) -> None:
    if not vault.config.search.embedding_model:
        return
    db = open_store(vault, "neural")
    status = read_status(db)
    is_current = status and (status.model, status.cursor) == (model_identity(vault.home), vault.index.cursor())
    if not is_current or db.execute("select 1 from pending limit 1").fetchall():
        from amem.search.neural_queue import embed_notes

        embed_notes(vault, status, thorough=thorough)
