"""secrets list and secrets clear."""

import click

from amem.cli.output import on_vault, reports, show
from amem.service.false_alarms import list_suspects, set_false_alarm
from amem.vault.products import UNKNOWN_CHANGES


@click.group()
def secrets() -> None:
    """List what amem takes for a secret in your notes, and clear false alarms."""


@secrets.command("list")
@click.argument("note", required=False)
@reports
def list_secrets(note: str | None) -> None:
    """Show where NOTE, or any note, holds what looks like a secret. No value is printed."""
    found = on_vault(lambda vault: list_suspects(vault, note))
    lines = [f"{one.place}  {one.key}{'  (cleared)' if one.cleared else ''}" for one in found]
    show({"secrets": found}, "\n".join(lines) or "Nothing looks like a secret.")


@secrets.command()
@click.argument("place")
@click.option("--undo", is_flag=True, help="Take it for a secret again.")
@reports
def clear(place: str, undo: bool) -> None:
    """Say that the value at PLACE (NOTE:LINE, or NOTE:LINE:COLUMN) is no secret, wherever it stands.

    It may then reach skills, generated files and models. Your note is not changed, and only a hash is kept.
    """
    from amem.service.sync import run_pass

    suspect = on_vault(lambda vault: set_false_alarm(vault, place, cleared=not undo))
    on_vault(lambda vault: run_pass(vault, UNKNOWN_CHANGES))
    show(suspect, f"{suspect.place} is {'taken for a secret again' if undo else 'no longer taken for a secret'}.")
