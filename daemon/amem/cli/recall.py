"""recall."""

import sys
import textwrap
import time
from collections.abc import Iterator
from functools import partial

import click

from amem.cli import output
from amem.cli.output import on_vault, plural, reports
from amem.home.home import Home
from amem.search import log as query_log
from amem.search import recall as search
from amem.search.filters import Filters
from amem.search.results import Hit, Recalled
from amem.vault.session import VaultSession
from amem.vault.vault import Vault

# Queries on stdin that follow each other within this time share one check of the disk.
_FRESH_SECONDS = 0.05


@click.command()
@click.argument("query", nargs=-1)
@click.option(
    "--also", multiple=True, metavar="WORDING", help="The same question in other words or another language; repeatable."
)
@click.option("--limit", type=click.IntRange(1, search.MAX_LIMIT), default=10, help="How many notes (default 10).")
@click.option("--project", default="", metavar="NAME", help="Only notes of this project.")
@click.option(
    "--tag", "tags", multiple=True, metavar="TAG", help="Only notes with this tag; repeat for all of several."
)
@click.option("--type", "types", multiple=True, metavar="TYPE", help="`curated`, `feed`, `daily` or a `type` property.")
@click.option("--folder", "folders", multiple=True, metavar="DIR", help="Only notes under this folder of the vault.")
@click.option("--since", default="", metavar="DATE", help="Only notes dated from this year, month or day.")
@click.option("--until", default="", metavar="DATE", help="Only notes dated up to this year, month or day.")
@click.option("--graph", is_flag=True, help="Add the notes one link away, at half the score.")
@click.option("--no-log", is_flag=True, help="Keep this query out of the log.")
@click.option("--show-log", is_flag=True, help="List the logged queries instead of searching.")
@click.option("--clear-log", is_flag=True, help="Erase the logged queries instead of searching.")
@reports
def recall(
    query: tuple[str, ...],
    also: tuple[str, ...],
    limit: int,
    project: str,
    tags: tuple[str, ...],
    types: tuple[str, ...],
    folders: tuple[str, ...],
    since: str,
    until: str,
    graph: bool,
    no_log: bool,
    show_log: bool,
    clear_log: bool,
) -> None:
    """Search the notes for QUERY: words, a question or a "quoted phrase".

    With `-` as QUERY, each line of stdin is a query. Put `--` before a query that starts with a dash.
    """
    if [bool(query), show_log, clear_log].count(True) != 1:
        raise click.UsageError("Give a QUERY, or one of --show-log and --clear-log.")
    if also and query in ((), ("-",)):
        raise click.UsageError("--also rewords one QUERY. Give that as an argument.")
    if show_log or clear_log:
        _manage_log(clear_log)
        return
    filters = Filters(project, tags, types, folders, since, until)

    def answer(text: str, vault: Vault) -> Recalled:
        output.note_state(vault)
        return search.recall(vault, text, also=also, limit=limit, filters=filters, graph=graph, log=not no_log)

    session = VaultSession()
    answered = None
    try:
        for text in _input_lines() if query == ("-",) else [" ".join(query)]:
            is_due = answered is None or time.monotonic() - answered > _FRESH_SECONDS
            found = session.run(partial(answer, text), catch_up=is_due)
            for notice in found.notices:
                output.warn(notice)
            output.show(found, "" if output.wants_json() else _render(found, filtered=filters != Filters()))
            answered = time.monotonic()
    finally:
        session.close()


def _input_lines() -> Iterator[str]:
    return (line.decode("utf-8-sig", "replace").strip() for line in sys.stdin.buffer)


def _manage_log(clear: bool) -> None:
    if clear:
        erased = on_vault(query_log.clear_log, catch_up=False)
        output.show({"erased": erased}, f"Erased {plural(erased, 'query', 'queries')}.")
        return
    logged = on_vault(query_log.logged_queries, catch_up=False)
    lines = [f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(entry.at))}  {entry.query}" for entry in logged]
    output.show({"queries": logged}, "\n".join(lines) or "No query is logged.")


def _render(found: Recalled, *, filtered: bool) -> str:
    remarks = [f"Searched for `{meant}` in place of `{typed}`." for typed, meant in found.corrections.items()]
    if found.missing:
        remarks.append(f"No note holds {', '.join(f'`{word}`' for word in found.missing)}.")
    if not found.results:
        remarks.append("Nothing found among the notes that the filters allow." if filtered else "Nothing found.")
    elif not found.confident:
        remarks.append("Nothing close. These are only the nearest notes.")
    advice = "" if found.confident else _advice()
    titles = {hit.id: hit.title for hit in found.results}
    hits = [_render_hit(number, hit, titles) for number, hit in enumerate(found.results, 1)]
    return "\n\n".join(filter(None, [" ".join(remarks), *hits, advice]))


def _advice() -> str:
    advice = 'If your notes say it in other words or another language, add those with `--also "WORDING"`.'
    if Home().config.search.embedding_model:
        return advice
    return f"{advice} To search by meaning, install amem's `neural` extra and set `search.embedding_model`."


def _render_hit(number: int, hit: Hit, titles: dict[str, str]) -> str:
    first, last = hit.lines
    about = [f"{hit.path}:{first}" + (f"-{last}" if last > first else ""), hit.date, hit.project, f"{hit.score:.2f}"]
    lines = ["  ".join(filter(None, about))]
    if hit.parent_id:
        lines.append(f"linked with {titles[hit.parent_id]}")
    passage = f"… {hit.text} …" if hit.clipped else textwrap.dedent(hit.text)
    lines += [f"| {line}".rstrip() for line in passage.split("\n")]
    if hit.copies:
        lines.append(f"also saved as {', '.join(hit.copies)}")
    section = f" > {hit.heading}" if hit.heading not in ("", hit.title) else ""
    return "\n   ".join([f"{number}. {hit.title}{section}", *lines, hit.link])
