"""factcheck."""

import click

from amem.cli import output
from amem.cli.output import on_vault, reports
from amem.errors import AmemError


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
