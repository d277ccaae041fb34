"""check, graph, links and show."""

import re
from typing import Any

import click

from amem.cli import output
from amem.cli.output import on_vault, plural, reports
from amem.errors import Problem
from amem.vault import views
from amem.vault.vault import Vault


@click.command()
@reports
def check() -> None:
    """List the notes that cannot be read in full, as path:line, and count the links to unwritten notes."""
    report = on_vault(views.check_vault, catch_up=False)
    lines = [str(Problem(**problem)) for problem in report["problems"]]
    lines.append(f"{plural(report['notes'], 'note')}, {plural(len(report['problems']), 'problem')}.")
    if (unwritten := report["unwritten"])["links"]:
        wanted = ", ".join(f"{item['target']} ({item['links']})" for item in unwritten["most_wanted"])
        counts = f"{plural(unwritten['links'], 'link')} to {plural(unwritten['notes'], 'unwritten note')}"
        lines.append(f"{counts}, which is normal. Most wanted: {wanted}")
    output.show(report, "\n".join(lines))


@click.command()
@click.option("--graphml", is_flag=True, help="Print the graph as GraphML, for Gephi or yEd.")
@reports
def graph(graphml: bool) -> None:
    """Summarise the link graph. With --json, list every note with its links, tags and aliases."""
    if output.wants_json():
        if graphml:
            raise click.UsageError("Choose --json or --graphml.")
        output.show({"notes": on_vault(views.graph_notes)}, "")
        return

    def render(vault: Vault) -> str:
        from amem.vault.graph import LinkGraph

        links = LinkGraph().catch_up(vault.index)
        return links.graphml() if graphml else _summary_text(links.summary())

    output.show({}, on_vault(render))


def _summary_text(summary: dict[str, Any]) -> str:
    lines = [
        f"{plural(summary['notes'], 'note')}, {plural(summary['links'], 'link')} between them",
        f"{plural(summary['groups'], 'connected group')}, the largest of {summary['largest_group']:,}; "
        f"{plural(summary['unlinked'], 'note')} with no link",
    ]
    if summary["central"]:
        lines.append("Most central:")
        lines += [f"  {note['path']} ({plural(note['backlinks'], 'backlink')})" for note in summary["central"]]
    return "\n".join(lines)


@click.command()
@click.argument("note")
@reports
def links(note: str) -> None:
    """Show where NOTE links to, what links to it, and which of its links lead nowhere yet."""
    found = on_vault(lambda vault: views.note_links(vault, note))
    groups = {
        "Links to": [f"{link['path']} (line {link['line']})" for link in found["out"]],
        "Linked from": [f"{link['path']}:{link['line']}" for link in found["back"]],
        "Unresolved": [f"{link['target']} (line {link['line']})" for link in found["unresolved"]],
    }
    lines = [found["path"]]
    for label, items in groups.items():
        lines.append(f"{label}:" if items else f"{label}: none")
        lines += [f"  {item}" for item in items]
    output.show(found, "\n".join(lines))


@click.command()
@click.argument("note")
@reports
def show(note: str) -> None:
    """Print NOTE: a path, a name, or the id in a citation. Add :12-20 or :L12-20 for those lines."""
    cited = re.fullmatch(r"(.+):L?(\d+)(?:-L?(\d+))?", note)
    place = (cited[1], int(cited[2]), int(cited[3] or cited[2])) if cited else (note, 1, None)
    found = on_vault(lambda vault: views.show_note(vault, *place))
    output.show(found, f"{found['path']}  [{found['id']}]\n\n{found['text']}")
