"""clusters."""

import click

from amem.cli import output
from amem.cli.output import on_vault, plural, reports
from amem.skills.commands.views import cluster_overview
from amem.skills.find.report import ClusterReport, ListedCluster


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also list the groups that do not qualify, and why.")
@click.option("--limit", type=click.IntRange(min=1), help="List only the best N.", metavar="N")
@reports
def clusters(everything: bool, limit: int | None) -> None:
    """List the groups of notes that describe one job and would make a skill, best first."""
    report = on_vault(lambda vault: cluster_overview(vault, everything, limit))
    output.show(report, lambda: _report_text(report, everything))


def _report_text(report: ClusterReport, everything: bool) -> str:
    parts = list(map(_cluster_text, report.clusters))
    summary = f"{plural(report.qualifying, 'cluster qualifies', 'clusters qualify')}."
    if (others := report.total - report.qualifying) and not everything:
        summary += f" `amem clusters --all` also shows {others:,} that do not, and why."
        if report.covered:
            summary += f" Installed skills cover {report.covered:,} of those."
    parts.append(summary)
    if report.how_tos and (not report.qualifying or report.how_tos[0].why):
        lines = [f"  {how_to.path} ({how_to.why or plural(how_to.steps, 'step')})" for how_to in report.how_tos]
        parts.append("\n".join(["One how-to is enough with `amem compile-skill NOTE --recurring`. The best:", *lines]))
    return "\n\n".join(parts)


def _cluster_text(cluster: ListedCluster) -> str:
    lines = [f"{cluster.name}  [{cluster.slug}]", *(f"  - {path}" for path in cluster.notes)]
    if cluster.worth:
        lines.append(f"  worth {cluster.worth} of 5: {cluster.why}")
    elif not cluster.judged:
        lines.append("  not judged: grouped by rule; `amem tasks list` shows how a model can judge")
    if cluster.covered_by:
        lines.append(f"  covered: the installed skill {cluster.covered_by} does this")
    for name, check in cluster.checks.items():
        lines.append(f"  {'' if check.ok else 'NOT '}{name.replace('_', '-')}: {check.reason}")
    if cluster.draft:
        lines.append(f"  draft: {cluster.draft}")
    elif cluster.qualifies:
        lines.append(f"  no draft; `amem compile-skill {cluster.slug} --draft` makes one")
    return "\n".join(lines)
