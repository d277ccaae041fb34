"""run, sync and status."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from amem.cli.output import fail, on_vault, plural, reports, show, wants_json
from amem.errors import Unavailable
from amem.vault.plain import plain_data
from amem.vault.reconcile import catch_up_index
from amem.vault.vault import Vault

if TYPE_CHECKING:
    from amem.service.status import HomeStatus

_SHOWN_PROBLEMS = 10


@click.command()
@reports
def run() -> None:
    """Watch the vault and the content folders, keep everything up to date, and serve the HTTP API."""
    from amem.daemon.process import run_daemon

    run_daemon()
    show({"stopped": True}, "")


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
    if not (report.interrupted and wants_json()):
        show(report, "\n".join([*lines, f"{', '.join(counts)}, {plural(len(report.problems), 'problem')}."]))
    if report.interrupted:
        fail(Unavailable(f"The sync is incomplete. {report.interrupted}"), report)


@click.command()
@reports
def status() -> None:
    """Show what is watched, how fresh the index is, and what waits for you."""
    from amem.service.status import status as read_status
    from amem.web.address import read_address

    def read(vault: Vault) -> tuple["HomeStatus", Any]:
        with suppress(Unavailable):
            catch_up_index(vault)
        return read_status(vault), read_address(vault.home)

    state, address = on_vault(read, catch_up=False)
    url = address.url if address else None
    show({**plain_data(state), "url": url}, lambda: _status_text(state, url))


def _status_text(state: "HomeStatus", url: str | None) -> str:
    rows = [("Vault", str(state.vault)), *(("Content", str(folder)) for folder in state.content)]
    if daemon := state.daemon:
        how = "polling" if daemon.mode == "poll" else "watching"
        rows.append(("Daemon", f"process {daemon.pid}, {how} {plural(len(daemon.watching), 'folder')}"))
        if url:
            rows.append(("Review", f"`amem ui` ({url})"))
    else:
        rows.append(("Daemon", "not running; start it with `amem service install` or `amem run`"))
    changed = f", last changed {_ago(state.indexed_at)}" if state.indexed_at else ""
    rows.append(("Index", f"{plural(state.notes, 'note')}, {'stale' if state.stale else 'up to date'}{changed}"))
    if state.problems:
        rows.append(("Problems", f"{state.problems}; see `amem check`"))
    if not state.generate:
        rows.append(("Output", "off; this home only indexes"))
    groups = (("Drafts", state.waiting.drafts), ("Updates", state.waiting.updates), ("Refused", state.waiting.refused))
    rows += [(label, ", ".join(slugs)) for label, slugs in groups if slugs]
    if tasks := state.tasks.open:
        rows.append(("Tasks", f"{tasks:,} open, about {state.tasks.tokens:,} tokens. {state.tasks.how_to_run}"))
    rows.append(("Skills", f"{state.waiting.installed} installed; see `amem skills list`"))
    for file in state.research:
        check = (
            f"{plural(file.discrepancies, 'place')} to check in the draft" if file.discrepancies else "nothing to check"
        )
        rows.append(("Research", f"{file.path}: {plural(file.used, 'source')} used, {check}"))
    rows += [("Kept", f"{file.path} was edited or is not amem's; see {file.new_version.name}") for file in state.kept]
    rows += [("Notice", notice) for notice in state.notices]
    return "\n".join(f"{label + ':':10}{text}" for label, text in rows)


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    for size, unit in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{plural(int(seconds // size), unit)} ago"
    return "just now"
