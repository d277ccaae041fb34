"""Approving and dismissing by a box in the draft, for those who have opted in."""

from amem.errors import AmemError
from amem.skills.approval import Refused, dismiss_job, install_version
from amem.skills.drafts import Draft, untick
from amem.skills.jobs import load_jobs
from amem.skills.standing import Standing, load_standings, standing_of
from amem.vault.vault import Vault


def act_on_ticks(vault: Vault) -> dict[str, str]:
    """Returns why each tick that was refused was, by slug. Call it before any draft is rewritten."""
    refusals: dict[str, str] = {}
    if not vault.config.skills.approve_in_vault:
        return refusals
    for slug, standing in load_standings(vault).items():
        for draft in standing.drafts:
            if not draft.ticked:
                continue
            try:
                _answer(vault, standing_of(vault, load_jobs(vault)[slug]), draft)
            except Refused as refusal:
                refusals[slug] = str(refusal)
            except (AmemError, OSError) as error:
                cause = "Claude Code's skill folder" if isinstance(error, OSError) else "It"
                refusals[slug] = f"{cause} could not be written. `amem skills approve {slug}` says why."
            untick(vault, draft.path)
    return refusals


def _answer(vault: Vault, standing: Standing, draft: Draft) -> None:
    job = standing.job
    if len(draft.ticked) > 1:
        raise Refused("Both `approve` and `dismiss` were ticked.", "Tick one.")
    if "dismiss" in draft.ticked:
        dismiss_job(vault, standing)
    elif job.stamp and not draft.text_edited and draft.stamp and draft.stamp.hash != job.stamp:
        raise Refused("The tick was on an older copy of the draft.", "Read the present text and tick again.")
    else:
        install_version(vault, standing, draft.version)
