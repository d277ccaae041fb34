from amem.vault.generated import Outcome
from amem.vault.vault import Vault


def refresh_skills(vault: Vault, *, thorough: bool, unattended: bool) -> Outcome:
    return Outcome()
