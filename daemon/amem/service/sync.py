"""One pass over everything that amem keeps up to date."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from amem.distill.sync import RESEARCH
from amem.errors import Problem, explain
from amem.home.database import is_corruption
from amem.home.state import back_up_state
from amem.search.sync import VECTORS, fitting_meanwhile
from amem.skills.drafts.sync import DRAFTS
from amem.skills.find.sync import CLUSTERS
from amem.topics.sync import TOPIC_QUOTES
from amem.vault.generated import Outcome
from amem.vault.other_homes import other_home_notice
from amem.vault.products import Changes
from amem.vault.reconcile import reconcile, require_vault
from amem.vault.vault import Vault

# Withdrawing topic quotes changes the index, and drafts are made from clusters.
PRODUCTS = (TOPIC_QUOTES, CLUSTERS, DRAFTS, RESEARCH, VECTORS)


@dataclass
class SyncReport:
    notes: int
    written: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    interrupted: str | None = None  # why part of the pass could not be done, such as a full disk

    def add(self, outcome: Outcome) -> None:
        self.written = list(dict.fromkeys([*(p for p in self.written if p not in outcome.removed), *outcome.written]))
        self.removed += outcome.removed
        self.problems += outcome.problems


def sync(vault: Vault) -> SyncReport:
    scan_problems = reconcile(vault).scan_problems
    report = run_pass(vault, Changes(thorough=True))
    if vault.config.model.provider != "none" and not report.interrupted:
        from amem.service.tasks import run_model

        report.add(run_model(vault, unattended=False))
    report.problems[:0] = [*scan_problems, *vault.index.problems()]
    return report


def is_pass_due(vault: Vault, changes: Changes) -> bool:
    return changes.thorough or any(product.is_due(vault, changes) for product in PRODUCTS)


def run_pass(vault: Vault, changes: Changes) -> SyncReport:
    report = SyncReport(vault.index.count())
    with ExitStack() as fitting:
        if changes.thorough:
            fitting.enter_context(fitting_meanwhile(vault))
        for product in PRODUCTS:
            require_vault(vault)
            if product is VECTORS:
                fitting.close()
            try:
                report.add(product.catch_up(vault, changes))
            except Exception as error:
                # A read-only vault or a full disk stops one product's writing, not the others.
                if is_corruption(error) or (known := explain(error)) is None:
                    raise
                report.interrupted = str(known)
    if notice := other_home_notice(vault.home):
        report.problems.append(Problem(vault.config.output, notice))
    back_up_state(vault.home, vault.state)
    return report
