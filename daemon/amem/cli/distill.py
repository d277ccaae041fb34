"""distill."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from amem.cli import output
from amem.cli.output import on_vault, plural, reports
from amem.distill.report import Report, SeveralResearchFolders


@click.command()
@click.argument("content", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--research",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A research directory, a topic set, or any folder of notes, such as the vault.",
)
@click.option("--include", metavar="TITLE", multiple=True, help="List this source from now on.")
@click.option("--exclude", metavar="TITLE", multiple=True, help="Leave this source out from now on.")
@click.option("--forget", metavar="TITLE", multiple=True, help="Undo an --include or --exclude.")
@click.option("--per-draft", is_flag=True, help="Give each draft its own <draft>.research.md.")
@click.option("--once", is_flag=True, help="Write research.md now, and do not keep it current.")
@click.option("--stop", is_flag=True, help="Keep the research.md of CONTENT current no longer. The file stays.")
@click.option(
    "--bibliography",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the used sources: as BibTeX to a .bib file, or as CSL JSON to a .json file.",
)
@click.option(
    "--overwrite", is_flag=True, help="Replace a research.md that was edited or is not amem's, or a bibliography."
)
@click.option("--no-model", is_flag=True, help="Do not ask the configured model about the sources.")
@reports
def distill(
    content: tuple[Path, ...],
    research: Path | None,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    forget: tuple[str, ...],
    per_draft: bool,
    once: bool,
    stop: bool,
    bibliography: Path | None,
    overwrite: bool,
    no_model: bool,
) -> None:
    """Write research.md beside CONTENT: the sources that it really uses, with their claims and exact quotes.

    CONTENT is a draft, several drafts or their folder; without it, the current folder. The research is a
    research-*/ directory beside it or in ./working-dir, unless --research or a pairing in config.yaml names another.
    The draft's quotations and figures are checked against the sources. From then on the daemon and `amem sync` keep
    the file current.
    """
    from amem.distill import run
    from amem.distill.projects import stop_projects

    if stop:
        stopped = on_vault(lambda vault: stop_projects(vault, content))
        output.show({"stopped": stopped}, "\n".join(f"No longer kept current: {path}" for path in stopped))
        return

    def with_research(chosen: Path | None) -> Report:
        options: dict[str, Any] = {"per_draft": per_draft, "overwrite": overwrite, "use_model": not no_model}
        options |= {"once": once, "bibliography": bibliography}
        return on_vault(lambda vault: run.distill(vault, content, chosen, include, exclude, forget=forget, **options))

    try:
        report = with_research(research)
    except SeveralResearchFolders as several:
        if not output.may_prompt():
            output.fail(several, {"choices": several.choices})
        for number, choice in enumerate(several.choices, 1):
            output.warn(f"{number}. {choice}")
        answer = click.prompt("Which research directory", type=click.IntRange(1, len(several.choices)), err=True)
        report = with_research(several.choices[answer - 1])
    output.show(report, "\n\n".join("\n".join(_lines(one)) for one in (report, *report.others)))


def _lines(report: Report) -> Iterator[str]:
    for one in report.discrepancies:
        difference = one.difference(lambda words: f"“{words}”")
        yield f"{one.label} at {one.draft}: {difference}".rstrip() + f"\n  draft:  “{one.quoted}”"
        yield f"  source: “{one.wording}” ({one.source})\n" if one.source else f"  credited to: {one.title}\n"
    yield f"{len(report.used)} of {plural(report.total, 'research source')} used: " + (
        f"{plural(report.explicit, 'explicit reference')}, {plural(report.traceable, 'traceable idea')}."
    )
    for source in report.used:
        yield f"  {source.match:<9}  {source.title}\n             {source.reason}"
    for modules in report.modules:
        named = f" ({', '.join(modules.used)})" if modules.used else ""
        yield f"{modules.title}: {len(modules.used)} of {plural(modules.total, 'module spec')} pointed to{named}"
    near_modules = [modules for modules in report.modules if modules.borderline]
    if report.borderline or near_modules:
        yield "\nBorderline" + (" (settle with --include TITLE or --exclude TITLE):" if report.borderline else ":")
        yield from (f"  {source.title}\n    {source.reason}" for source in report.borderline)
        yield from (f"  Modules of {modules.title}: {', '.join(modules.borderline)}" for modules in near_modules)
    if report.excluded:
        yield "\nLeft out:"
        yield from (f"  {source.title}: {source.reason}" for source in report.excluded)
    yield from (f"\nWarning: {problem}" for problem in report.problems)
    yield f"\n{'Wrote' if report.changed else 'Up to date:'} {report.path}, about {plural(report.tokens, 'token')}."
    if report.live:
        yield "The daemon and `amem sync` keep it current, until `amem distill --stop`."
    if report.kept:
        yield "The research.md that was there was edited or is not amem's, so it is kept. --overwrite replaces it."
    yield f"Mode: {report.mode}. The full text of each source is one hop away, at its uri_full or uri_source_page."
