from amem.vault.generated import Outcome
from amem.vault.vault import Vault


def refresh_research(vault: Vault, *, unattended: bool) -> Outcome:
    return Outcome()
