"""pour, aggregate and factcheck."""

import sys
from typing import TYPE_CHECKING

import click

from amem.cli import output
from amem.cli.output import on_vault, reports
from amem.errors import AmemError

if TYPE_CHECKING:
    from amem.synthesis.pour.results import Poured

_no_model = click.option("--no-model", is_flag=True, help="Use the extractive writer even if a model is configured.")


@click.command()
@click.argument("topic", nargs=-1)
@click.option("--project", default="", metavar="NAME", help="Search only this project's notes.")
@click.option("--graph", is_flag=True, help="Add the notes that are one link away from a match.")
@click.option("--sources", is_flag=True, help="Append the table of cited entries.")
@click.option("--refine", multiple=True, metavar="SUBTOPIC", help="Go deeper on a sub-topic. Up to five times.")
@click.option("--out", metavar="FILE", help="Also save it, with the lines of every quote, for `amem factcheck`.")
@_no_model
@reports
def pour(
    topic: tuple[str, ...], project: str, graph: bool, sources: bool, refine: tuple[str, ...], out: str, no_model: bool
) -> None:
    """Sum up what the notes say on TOPIC: timeline, decisions, contradictions and gaps, all cited.

    `amem show ID` prints the note behind a citation such as [Entry 550e8400].
    """
    from amem.synthesis.pour.markdown import Renderer
    from amem.synthesis.pour.results import MAX_REFINEMENTS
    from amem.synthesis.pour.run import pour as run_pour

    if not topic and not output.may_prompt():
        raise click.UsageError('Name a topic, such as: amem pour "decisions about caching"')
    text = " ".join(topic) or click.prompt("What topic would you like to synthesize?", err=True)
    subtopics, said = list(refine), set[str]()

    def poured() -> "Poured":
        result: Poured = on_vault(
            lambda vault: run_pour(
                vault,
                text,
                project=project,
                graph=graph,
                sources=sources,
                refinements=subtopics,
                use_model=not no_model,
                out=out,
                typed_by_user=True,
            )
        )
        for notice in result.notices:
            if notice not in said:
                output.warn(notice)
        said.update(result.notices)
        return result

    result = poured()
    if result.status == "synthesis" and output.may_prompt() and sys.stdout.isatty():
        output.show(result, Renderer(result, sources=sources).document(closed=False))
        question = "\nWould you like to go deeper on any sub-topic, or is this sufficient? (Enter ends)"
        while len(subtopics) < MAX_REFINEMENTS:
            answer = click.prompt(question, default="", show_default=False, err=True).strip()
            if answer.lower().rstrip(".") in ("", "n", "no", "q", "done", "sufficient", "this is sufficient"):
                break
            subtopics.append(answer)
            result = poured()
            output.show(result, "\n" + Renderer(result, sources=sources).refinement(result.refinements[-1]))
        output.show(result, "\n" + Renderer(result).closing())
    else:
        output.show(result, result.markdown)
    if result.path:
        output.warn(f"Saved to {result.path}")


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--out", required=True, metavar="DIR", help="The pack's folder. A pack that is there is merged into.")
@click.option("--topic", default="", metavar="TEXT", help="What to look for. Sources that lack it are skipped.")
@click.option("--budget", type=click.IntRange(1, 500), default=25, show_default=True, help="The most tool calls.")
@_no_model
@reports
def aggregate(sources: tuple[str, ...], out: str, topic: str, budget: int, no_model: bool) -> None:
    """Turn 3 to 30 sources into a pack of cited findings: brief.md, findings.md, sources.tsv and a log.

    A SOURCE is a file, a folder, a glob pattern, a note's name or `tag:NAME`.
    """
    from amem.synthesis.aggregate.run import aggregate as run_aggregate

    pack = on_vault(
        lambda vault: run_aggregate(
            vault, sources, out, topic=topic, budget=budget, use_model=not no_model, typed_by_user=True
        )
    )
    for message in (*map(str, pack.problems), *pack.notices):
        output.warn(message)
    output.show(pack, pack.report)


@click.command()
@click.argument("target", metavar="SKILL | FILE")
@click.option("--check-urls", is_flag=True, help="For a skill: also ask whether its sources' pages are still online.")
@reports
def factcheck(target: str, check_urls: bool) -> None:
    """Check a skill, a pack, a pour or a research.md against today's files.

    Each citation is intact, moved, changed or gone. The exit status is 1 if any has changed or gone.
    """
    from amem.service.factcheck import factcheck as check

    result, text = on_vault(lambda vault: check(vault, target, check_urls=check_urls, typed_by_user=True))
    if result.ok or not output.wants_json():
        output.show(result, text)
    if not result.ok:
        advice = "Read what the sources say now, then generate it again."
        output.fail(AmemError(f"{target} cites text that has changed or gone.", advice), result)
