from amem.vault.generated import Outcome
from amem.vault.vault import Vault


def refresh_vectors(vault: Vault, *, thorough: bool) -> Outcome:
    return Outcome()
