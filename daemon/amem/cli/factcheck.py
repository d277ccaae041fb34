"""factcheck."""

from typing import Any

import click

from amem.cli import output
from amem.cli.output import on_vault, reports
from amem.errors import AmemError
from amem.vault.vault import Vault


@click.command()
@click.argument("target", metavar="SKILL | FILE")
@click.option("--check-urls", is_flag=True, help="For a skill: also ask whether its sources' pages are still online.")
@reports
def factcheck(target: str, check_urls: bool) -> None:
    """Check a skill, a pack, a pour or a research.md against today's files.

    Each citation is intact, moved, changed or gone. The exit status is 1 if any has changed or gone.
    """

    def check(vault: Vault) -> tuple[Any, str]:
        from amem.distill.projects import remembered_research
        from amem.skills.audit import audit_skill, audit_text, find_skill
        from amem.synthesis.factcheck.run import factcheck_file, factcheck_text

        if find_skill(vault, target):
            audit = audit_skill(vault, target, check_urls=check_urls)
            return audit, audit_text(audit)
        if check_urls:
            output.warn("--check-urls applies only to skills.")
        checked = factcheck_file(vault, target, typed_by_user=True, find_research=remembered_research)
        return checked, factcheck_text(checked)

    result, text = on_vault(check)
    if result.ok or not output.wants_json():
        output.show(result, text)
    if not result.ok:
        advice = "Read what the sources say now, then generate it again."
        output.fail(AmemError(f"{target} cites text that has changed or gone.", advice), result)
