"""One pass over everything that amem keeps up to date."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from amem.distill.upkeep import refresh_research
from amem.errors import Problem, explain
from amem.home.database import is_corruption
from amem.home.state import back_up_state
from amem.search.upkeep import fitting_meanwhile, refresh_vectors
from amem.skills.upkeep import refresh_skills
from amem.topics.upkeep import withdraw_private_quotes
from amem.vault.generated import Outcome
from amem.vault.reconcile import reconcile, require_vault
from amem.vault.vault import Vault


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
    report = derive(vault, thorough=True, unattended=False)
    if vault.config.model.provider != "none" and not report.interrupted:
        from amem.skills.asking import run_model

        report.add(run_model(vault, unattended=False))
    report.problems[:0] = [*scan_problems, *vault.index.problems()]
    return report


def derive(vault: Vault, *, thorough: bool, unattended: bool) -> SyncReport:
    """Everything that follows from the index. A `thorough` pass also redoes what has drifted as the vault changed."""
    report = SyncReport(vault.index.count())

    def skills() -> Outcome:
        with fitting_meanwhile(vault) if thorough else nullcontext():
            return refresh_skills(vault, thorough=thorough)

    steps: list[Callable[[], Outcome]] = [
        lambda: withdraw_private_quotes(vault),
        skills,
        lambda: refresh_research(vault, unattended=unattended),
        lambda: refresh_vectors(vault, thorough=thorough),
    ]
    for step in steps:
        require_vault(vault)
        try:
            outcome = step()
        except Exception as error:
            # A read-only vault or a full disk stops one feature's writing, not the others.
            if is_corruption(error) or (known := explain(error)) is None:
                raise
            report.interrupted = str(known)
            continue
        report.add(outcome)
    back_up_state(vault.home, vault.state)
    return report
