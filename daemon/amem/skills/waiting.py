"""What waits for the user, for `amem status`. It clusters and composes nothing."""

from amem.skills.results import Waiting
from amem.skills.standing import load_standings
from amem.vault.vault import Vault

SUGGESTIONS_FILE = "Suggestions.md"


def waiting(vault: Vault) -> Waiting:
    standings = load_standings(vault)

    def slugs(state: str) -> list[str]:
        return [slug for slug, standing in standings.items() if standing.offered and standing.state == state]

    file = vault.home.output / SUGGESTIONS_FILE
    installed = sum(bool(standing.installs) for standing in standings.values())
    return Waiting(
        slugs("draft"), slugs("update_waiting"), slugs("refused"), installed, str(file) if file.exists() else None
    )
