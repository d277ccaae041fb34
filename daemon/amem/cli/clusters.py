"""clusters."""

from pathlib import Path
from typing import Any

import click

from amem.cli import output
from amem.cli.output import on_vault, plural, reports
from amem.skills.find.clusters import best_how_tos, count_clusters, list_clusters, update_clusters
from amem.skills.find.records import Cluster
from amem.skills.views import draft_paths
from amem.vault.vault import Vault

SHOWN_HOW_TOS = 5


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also list the groups that do not qualify, and why.")
@click.option("--limit", type=click.IntRange(min=1), help="List only the best N.", metavar="N")
@reports
def clusters(everything: bool, limit: int | None) -> None:
    """List the groups of notes that describe one job and would make a skill, best first."""

    def read(vault: Vault) -> dict[str, Any]:
        update_clusters(vault)
        drafts = draft_paths(vault)
        found = list_clusters(vault, "all" if everything else "qualifying", limit)
        return {
            "clusters": [_cluster_data(cluster, drafts.get(cluster.id)) for cluster in found],
            "qualifying": count_clusters(vault),
            "total": count_clusters(vault, "all"),
            "how_tos": best_how_tos(vault, SHOWN_HOW_TOS),
        }

    report = on_vault(read)
    output.show(report, lambda: _report_text(report, everything))


def _cluster_data(cluster: Cluster, draft: Path | None) -> dict[str, Any]:
    return {
        "id": cluster.id,
        "slug": cluster.slug,
        "name": cluster.name,
        "notes": cluster.notes,
        "qualifies": cluster.qualifies,
        "checks": cluster.verdict.checks,
        "score": cluster.score,
        "draft": str(draft) if draft else None,
    }


def _report_text(report: dict[str, Any], everything: bool) -> str:
    parts = list(map(_cluster_text, report["clusters"]))
    qualifying, others = report["qualifying"], report["total"] - report["qualifying"]
    summary = f"{plural(qualifying, 'cluster qualifies', 'clusters qualify')}."
    if others and not everything:
        summary += f" `amem clusters --all` shows {plural(others, 'other')} and what they lack."
    parts.append(summary)
    if not qualifying and report["how_tos"]:
        lines = [f"  {how_to.path} ({plural(how_to.steps, 'step')})" for how_to in report["how_tos"]]
        parts.append("\n".join(["One how-to is enough with `amem compile-skill NOTE --recurring`. The best:", *lines]))
    return "\n\n".join(parts)


def _cluster_text(cluster: dict[str, Any]) -> str:
    lines = [f"{cluster['name']}  [{cluster['slug']}]", *(f"  - {path}" for path in cluster["notes"])]
    for name, check in cluster["checks"].items():
        lines.append(f"  {'' if check.ok else 'NOT '}{name.replace('_', '-')}: {check.reason}")
    if cluster["draft"]:
        lines.append(f"  draft: {cluster['draft']}")
    elif cluster["qualifies"]:
        lines.append(f"  no draft; `amem compile-skill {cluster['slug']} --draft` makes one")
    return "\n".join(lines)
