"""run, sync and status."""

import click

from amem.cli.output import on_vault, plural, reports, show

_SHOWN_PROBLEMS = 10


@click.command()
@reports
def sync() -> None:
    """Bring the index, the skill drafts and each research.md up to date, once."""
    from amem.service.sync import sync as sync_vault

    report = on_vault(sync_vault, catch_up=False)
    lines = [f"wrote {path}" for path in report.written] + [f"withdrew {path}" for path in report.removed]
    lines += map(str, report.problems[:_SHOWN_PROBLEMS])
    if len(report.problems) > _SHOWN_PROBLEMS:
        lines.append("`amem sync --json` lists the other problems.")
    counts = (plural(report.notes, "note"), f"{plural(len(report.written), 'file')} written")
    show(report, "\n".join([*lines, f"{', '.join(counts)}, {plural(len(report.problems), 'problem')}."]))
