"""init, doctor and service."""

from pathlib import Path

import click

from amem.cli.output import fail, plural, reports, show, wants_json
from amem.errors import AmemError
from amem.home.home import Home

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


@click.command()
@reports
def doctor() -> None:
    """Find set-up faults and say how to fix each. Exits 1 if there is one; a warning is no fault."""
    from amem.service.doctor import diagnose

    findings = diagnose()
    lines = []
    for finding in findings:
        lines.append(f"{finding.level:8}{finding.subject}: {finding.message}")
        lines += [f"{'':8}{finding.fix}"] if finding.fix else []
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
