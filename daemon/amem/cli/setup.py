"""init, doctor and service."""

from pathlib import Path

import click

from amem.cli.output import reports, show

_FOLDER = click.Path(path_type=Path)


@click.command()
@click.option(
    "--vault", type=_FOLDER, metavar="DIR", help="An existing vault. Without it, the vault is wiki/ in the home."
)
@click.option("--content", type=_FOLDER, metavar="DIR", multiple=True, help="A folder where you write. Repeatable.")
@click.option("--sample", is_flag=True, help="Copy the sample notes into a vault that has none.")
@reports
def init(vault: Path | None, content: tuple[Path, ...], sample: bool) -> None:
    """Set up the home (AMEM_HOME, default ~/.amem) for a vault. Your notes are never changed."""
    from amem.service.setup import init_home

    home = init_home(vault, content, sample)
    lines = [f"Home: {home.path}", f"Vault: {home.vault}", *(f"Content: {folder}" for folder in home.content_folders)]
    lines.append("Next: `amem sync` for one pass, or `amem service install` to keep it running.")
    show({"home": home.path, "vault": home.vault, "content": home.content_folders}, "\n".join(lines))
