"""ui and plugin."""

import click

from amem.cli.output import reports, show, wants_json
from amem.home.home import Home


@click.command()
@click.option("--no-open", is_flag=True, help="Only print the link.")
@reports
def ui(no_open: bool) -> None:
    """Open the review page in your browser. `amem run` must be running. With --json, only print the link."""
    import webbrowser

    from amem.web.page_link import page_link

    url = page_link(Home())
    show({"url": url}, f"The review page (this link works once):\n{url}")
    if not no_open and not wants_json():
        webbrowser.open(url)


@click.group()
def plugin() -> None:
    """Install the Obsidian plugin."""


@plugin.command()
@reports
def install() -> None:
    """Put the plugin in the vault, or update it. Run it on each machine that uses the plugin."""
    from amem.web.plugin_install import install_plugin

    result = install_plugin(Home())
    lines = [
        f"The plugin in {result.path} is up to date."
        if result.status == "unchanged"
        else f"{result.status.capitalize()} the plugin in {result.path}."
    ]
    if not result.enabled:
        lines.append(
            "In Obsidian, open Settings > Community plugins, leave Restricted mode, reload the list and switch on amem."
        )
    elif result.status != "unchanged":
        lines.append("Restart Obsidian to load it.")
    show(result, "\n".join([*lines, "It works while `amem run` is running."]))
