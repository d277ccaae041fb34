"""init, doctor and service."""

import os
import sys
from pathlib import Path

import click

from amem.cli.output import fail, may_prompt, plural, reports, show, wants_json
from amem.errors import AmemError
from amem.home.home import Home
from amem.home.paths import expanded
from amem.text.escaping import visible

_FOLDER = click.Path(path_type=Path)


@click.command()
@click.option(
    "--vault", type=_FOLDER, metavar="DIR", help="An existing vault. Without it, the vault is wiki/ in the home."
)
@click.option("--content", type=_FOLDER, metavar="DIR", multiple=True, help="A folder where you write. Repeatable.")
@click.option("--sample", is_flag=True, help="Copy the sample notes into a vault that has none.")
@reports
def init(vault: Path | None, content: tuple[Path, ...], sample: bool) -> None:
    """Set up the home (AMEM_HOME, default ~/.amem) for a vault. Your notes are never changed.

    On a terminal, without --vault or --sample, it offers the vaults that Obsidian knows, and then the service, the
    plugin and the connection to Claude Code.
    """
    from amem.service.setup import init_home

    guided = may_prompt() and sys.stdout.isatty() and not vault and not sample
    if guided:
        vault = _ask_for_vault(Home())
    home = init_home(vault, content, sample)
    lines = [f"Home: {home.path}", f"Vault: {home.vault}", *(f"Content: {folder}" for folder in home.content_folders)]
    if not guided:
        lines.append("Next: `amem sync` for one pass, or `amem service install` to keep it running.")
    show({"home": home.path, "vault": home.vault, "content": home.content_folders}, "\n".join(lines))
    if guided:
        _offer_the_rest()


def _ask_for_vault(home: Home) -> Path | None:
    """None stands for the vault that the home has now, which for a new home is its wiki/."""
    from amem.service.setup import obsidian_vaults

    choices = dict.fromkeys(obsidian_vaults(), "")
    if home.config_file.exists():
        choices.pop(home.vault, None)
        choices = {home.vault: "  (in use now)", **choices}
    else:
        choices.setdefault(home.vault, "  (amem's own folder)")
    click.echo("Which vault should amem read?")
    numbered = {str(number): path for number, path in enumerate(choices, 1)}
    for number, path in numbered.items():
        click.echo(visible(f"  {number}. {path}{choices[path]}"))
    while True:
        answer = click.prompt("A number, or the path of another folder", default="1").strip()
        chosen = numbered.get(answer) or expanded(answer)
        if chosen == home.vault:
            return None
        if answer and os.path.isdir(chosen):
            return chosen
        click.echo("That is not a number in the list, and not a folder.")


def _offer_the_rest() -> None:
    from amem.cli import agent, web

    offers: list[tuple[str, str, click.Command, dict[str, bool]]] = [
        ("Keep amem running as a service of your user?", "amem service install", install, {}),
        ("Put the Obsidian plugin in the vault?", "amem plugin install", web.install, {}),
        ("Connect Claude Code, adding an MCP server and /amem?", "amem connect claude", agent.claude, {"yes": True}),
    ]
    failed = []
    for question, typed, command, options in offers:
        if not click.confirm(f"\n{question}", default=True):
            click.echo(f"To do it later: `{typed}`.")
            continue
        try:
            click.get_current_context().invoke(command, **options)
        except SystemExit:
            # The command has printed why it failed.
            failed.append(f"`{typed}`")
    click.echo("\nNext: `amem status` shows what waits for you. Without the service, run `amem sync` first.")
    if failed:
        raise AmemError(f"The home is set up, but {' and '.join(failed)} failed.", "The reason is above.")


@click.command()
@reports
def doctor() -> None:
    """Find set-up faults and say how to fix each. Exits 1 if there is one; a warning is no fault."""
    from amem.service.doctor import diagnose

    findings = diagnose()
    lines = []
    for finding in findings:
        lines.append(f"{finding.level:8}{finding.subject}: {finding.message}")
        if finding.fix:
            lines.append(f"{'':8}{finding.fix}")
    faults = [finding for finding in findings if finding.level == "fault"]
    data = {"ok": not faults, "findings": findings}
    if not faults or not wants_json():
        show(data, "\n".join(lines))
    if faults:
        fail(AmemError(f"{plural(len(faults), 'fault')}. {faults[0].message}", faults[0].fix), data)


@click.group()
def service() -> None:
    """Run amem as a systemd user service or a launchd agent, one per home."""


@service.command()
@reports
def install() -> None:
    """Install and start the service, and wait until it has read the vault. Run it again after an upgrade."""
    from amem.service.user_service import install_service, service_manager

    home = Home()
    done = install_service(home, service_manager(home))
    show(done, f"{done.name} runs as process {done.pid} and can read {home.vault}.\nFile: {done.file}\n{done.advice}")


@service.command()
@reports
def uninstall() -> None:
    """Stop and remove the service. The home, the vault and installed skills stay."""
    from amem.service.user_service import service_manager, uninstall_service

    file = uninstall_service(service_manager(Home()))
    show({"removed": file}, f"Stopped the service and removed {file}.")
