"""The `amem` command. A command's module is imported only when it runs, so that start-up stays quick."""

import gc
from importlib import import_module

import click

from amem import __version__

# name: (module in amem.cli, summary). The module holds a click command of that name, with `_` for `-`.
COMMANDS = {
    "init": ("setup", "Set up a home for a vault."),
    "run": ("running", "Watch the vault and keep everything up to date."),
    "sync": ("running", "Do once all that `run` does on a change."),
    "status": ("running", "Show what is watched and what waits for you."),
    "doctor": ("setup", "Find set-up faults and their fixes."),
    "check": ("notes", "List the notes that cannot be read in full."),
    "secrets": ("secrets", "List what looks like a secret, and clear false alarms."),
    "graph": ("notes", "Summarise or export the link graph."),
    "links": ("notes", "Show a note's links and backlinks."),
    "show": ("notes", "Print a note, by name or id."),
    "clusters": ("clusters", "List groups of notes that describe one job."),
    "compile-skill": ("skills", "Make a skill from a cluster, tag, folder or notes."),
    "skills": ("skills", "Review, approve and remove skills."),
    "tasks": ("tasks", "List, show and answer the questions for a model."),
    "distill": ("distill", "Write research.md: the sources that a draft uses."),
    "recall": ("recall", "Search the notes."),
    "pour": ("synthesis", "Sum up what the notes say on a topic, with citations."),
    "aggregate": ("synthesis", "Turn several sources into a pack of cited findings."),
    "factcheck": ("synthesis", "Check a skill's or a file's citations against today's notes."),
    "capture": ("capture", "Save a web page, PDF or video as a note."),
    "topic": ("topic", "Research a subject, from brief to synthesis."),
    "mcp": ("agent", "Serve the vault to an agent over MCP."),
    "connect": ("agent", "Connect amem to Claude Code."),
    "ui": ("web", "Open the review page."),
    "plugin": ("web", "Install the Obsidian plugin."),
    "service": ("setup", "Run amem as a user service."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"amem.cli.{COMMANDS[cmd_name][0]}"), cmd_name.replace("-", "_"))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="amem")
def main() -> None:
    """Skills, source lists and cited answers from your Obsidian vault.

    Start with `amem init --vault DIR`, or try `amem init --sample`. AMEM_HOME names the home (default ~/.amem).
    """
    # Reading a vault makes millions of small objects and few cycles.
    gc.set_threshold(20_000)
