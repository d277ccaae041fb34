"""mcp and connect."""

import gc

import click

from amem.cli.output import may_prompt, on_vault, reports, show
from amem.vault.vault import Vault


@click.command()
def mcp() -> None:
    """Serve the vault to an agent over MCP, on stdin and stdout. `amem connect claude` registers it."""
    # Importing the SDK creates many long-lived objects. Pausing the garbage collector makes it faster.
    gc.disable()
    from amem.mcp.server import create_server

    server = create_server()
    gc.freeze()
    gc.enable()
    server.run()


@click.group()
def connect() -> None:
    """Connect amem to an agent."""


@connect.command()
@click.option("--hook/--no-hook", default=None, help="Also add, or remove, the hook that counts the uses of skills.")
@click.option("--undo", is_flag=True, help="Take out all that this command added.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--yes", is_flag=True, help="Do not ask, even on a terminal.")
@reports
def claude(hook: bool | None, undo: bool, dry_run: bool, yes: bool) -> None:
    """Register the MCP server with Claude Code. Add `/amem`, and a skill that says when to search your notes."""
    from amem.service.connect import plan_connection
    from amem.skills.install.hook import has_hook

    asks = may_prompt() and not yes and not dry_run

    def run(vault: Vault) -> None:
        offer = hook is None and not undo and not has_hook(vault.home)
        with_hook = False if undo else hook
        if offer and asks:
            with_hook = click.confirm("Add a hook that counts, on this machine, how often each skill is used?")
        plan = plan_connection(vault, connected=not undo, with_hook=with_hook)
        lines = [f"{change.action} the {change.what} in {change.path}: {change.detail}" for change in plan.changes]
        if asks and plan.steps:
            click.confirm("\n".join([*lines, "Go ahead?"]), default=True, abort=True)
            lines = []
        if not dry_run:
            plan.apply()
        if not plan.steps or dry_run:
            lines.append("Nothing was changed.")
        else:
            lines.append(
                "Done. Restart Claude Code." + ("" if undo else " Then type `/amem`. `--undo` takes it all out again.")
            )
        if offer and not asks:
            lines.append("`--hook` also counts how often each skill is used.")
        show({"changes": plan.changes, "applied": not dry_run}, "\n".join(lines))

    on_vault(run, catch_up=False)
