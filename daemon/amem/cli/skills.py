"""compile-skill, and the skills group. Imports are lazy, since the hook runs on every use of a skill."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from amem.cli import output, skills_text
from amem.cli.output import on_vault, reports
from amem.errors import AmemError
from amem.home.home import Home
from amem.skills.drafts.approve import InstallRefused
from amem.skills.results import Changed, Compiled
from amem.vault.vault import Vault

_project_option = click.option(
    "--project-dir", type=click.Path(path_type=Path), metavar="DIR", help="Use DIR/.claude/skills, not your own."
)
_notes_argument = click.argument("notes", nargs=-1, required=True, metavar="NOTE...")


@click.command("compile-skill")
@click.argument("targets", nargs=-1, required=True, metavar="CLUSTER | NOTE...")
@click.option("--draft", is_flag=True, help="Write a draft, and install nothing.")
@_project_option
@click.option("--recurring", is_flag=True, help="You repeat this job, so one note is enough.")
@click.option("--procedure", is_flag=True, help="The notes are a procedure, though amem finds no steps in them.")
@click.option("--redact", is_flag=True, help="Put `vault get KEY` in place of a secret, rather than refuse.")
@click.option("--name", help="The skill's name, in lower case with hyphens.")
@reports
def compile_skill(targets: tuple[str, ...], **options: Any) -> None:
    """Make a skill from a cluster, a tag ('#deploy' or tag:deploy), a folder or notes.

    It is installed if it passes the gate, and otherwise stays a draft. Compiling the same notes again updates it.
    """
    from amem.skills.commands.compile import compile_skill as compile_notes

    _show_compiled(on_vault(lambda vault: compile_notes(vault, targets, **options)))


def _show_compiled(result: Compiled) -> None:
    for warning in result.warnings:
        output.warn(warning)
    if result.refusal is None:
        output.show(result, skills_text.compiled(result))
        return
    output.warn(skills_text.compiled(result))
    output.fail(AmemError(result.refusal, result.next_step or ""), result)


def _show_changed(result: Changed) -> None:
    output.show(result, result.message)


@click.group()
def skills() -> None:
    """Review, correct, approve and remove skills. SKILL is the name that `amem skills list` shows."""


@skills.command("list")
@reports
def list_skills() -> None:
    """List the drafts that wait, best first, and the installed skills."""
    from amem.skills.commands import views
    from amem.skills.commands.installed import list_installed

    board, installed = on_vault(lambda vault: (views.board(vault), list_installed(vault)))
    data = {
        **vars(board),
        "installed": installed.skills,
        "budget": installed.budget,
        "counted_by": installed.counted_by,
    }
    output.show(data, lambda: skills_text.listing(board, installed))


def _detail(skill: str, *, installed: bool = False) -> Any:
    from amem.skills.commands import views

    def look(vault: Vault) -> views.Detail:
        detail = views.skill_detail(vault, skill, installed=installed)
        if not installed:
            views.remember_shown(vault, detail)
        return detail

    return on_vault(look)


@skills.command()
@click.argument("skill")
@click.option("--installed", is_flag=True, help="Show the installed text, not the draft.")
@reports
def show(skill: str, installed: bool) -> None:
    """Print a draft as it would be installed, with its references, grade and hash."""
    detail = _detail(skill, installed=installed)
    output.show(detail, lambda: f"{skills_text.whole_text(detail)}\n{skills_text.verdict(detail)}")


@skills.command()
@click.argument("skill")
@reports
def diff(skill: str) -> None:
    """Show how the draft differs from the installed skill."""
    detail = _detail(skill)
    output.show(detail, lambda: f"{skills_text.changes(detail)}\n{skills_text.verdict(detail)}")


@skills.command()
@click.argument("skill")
@click.option("--hash", "text_hash", help="The hash of the text that you read. Default: the text last shown.")
@_project_option
@reports
def approve(skill: str, text_hash: str | None, project_dir: Path | None) -> None:
    """Install a draft, with your edits, if it passes the gate and is still the text that you read."""
    from amem.skills.commands import actions, views

    if text_hash is None and output.may_prompt():
        detail = _detail(skill)
        output.show(detail, f"{skills_text.changes(detail)}\n{skills_text.grade(detail.grade)}")
        click.confirm(f"Install {detail.slug}?", abort=True)
        text_hash = detail.hash

    def run(vault: Vault) -> Compiled:
        shown = views.last_shown(vault, skill) if text_hash is None else text_hash
        try:
            return actions.approve(vault, skill, shown, project_dir=project_dir)
        except InstallRefused as refusal:
            return refusal.as_result()

    _show_compiled(on_vault(run))


@skills.command()
@click.argument("skill")
@reports
def dismiss(skill: str) -> None:
    """Stop suggesting a draft, cluster or note. For an installed skill, skip the update that waits."""
    from amem.skills.commands import actions

    _show_changed(on_vault(lambda vault: actions.dismiss(vault, skill)))


@skills.command()
@click.argument("skill")
@reports
def undo(skill: str) -> None:
    """Take back a dismissal, or bring back the version from before the last update or removal."""
    from amem.skills.commands import actions

    _show_changed(on_vault(lambda vault: actions.undo(vault, skill)))


@skills.command()
@click.argument("skill")
@_project_option
@click.option("--forget", is_flag=True, help="Erase its history too, so that it cannot be brought back.")
@reports
def remove(skill: str, project_dir: Path | None, forget: bool) -> None:
    """Uninstall a skill that amem wrote."""
    from amem.skills.commands import actions

    _show_changed(on_vault(lambda vault: actions.remove(vault, skill, project_dir=project_dir, forget=forget)))


@skills.command()
@click.argument("skill")
@_notes_argument
@reports
def add(skill: str, notes: tuple[str, ...]) -> None:
    """Add notes to a suggestion or a skill. Like every correction, this outranks the judge, and lasts."""
    from amem.skills.commands import correct

    _show_changed(on_vault(lambda vault: correct.add_notes(vault, skill, notes)))


@skills.command()
@click.argument("skill")
@_notes_argument
@reports
def drop(skill: str, notes: tuple[str, ...]) -> None:
    """Take notes out of a suggestion or a skill."""
    from amem.skills.commands import correct

    _show_changed(on_vault(lambda vault: correct.drop_notes(vault, skill, notes)))


@skills.command()
@click.argument("skill")
@_notes_argument
@click.option("--name", help="The name or title of the new suggestion.")
@reports
def split(skill: str, notes: tuple[str, ...], name: str | None) -> None:
    """Make some notes of a suggestion a suggestion of their own."""
    from amem.skills.commands import correct

    _show_changed(on_vault(lambda vault: correct.split(vault, skill, notes, name)))


@skills.command()
@click.argument("skill")
@click.argument("other")
@reports
def merge(skill: str, other: str) -> None:
    """Move all notes of the suggestion OTHER into SKILL."""
    from amem.skills.commands import correct

    _show_changed(on_vault(lambda vault: correct.merge(vault, skill, other)))


@skills.command()
@click.argument("skill")
@click.argument("name")
@reports
def rename(skill: str, name: str) -> None:
    """Give a suggestion or a skill another name, such as deploy-blog, or a title, such as 'Deploy the blog'."""
    from amem.skills.commands import correct

    _show_changed(on_vault(lambda vault: correct.rename(vault, skill, name)))


@skills.command()
@reports
def review() -> None:
    """List the installed skills, least used first. When the budget is full, this lets you add one more."""
    from amem.skills.commands.installed import review as review_installed

    installed = on_vault(review_installed)
    output.show(installed, lambda: skills_text.review(installed))


@skills.command()
@click.option("--install/--remove", "wanted", default=None, help="Change Claude Code's settings.json.")
@reports
def hook(wanted: bool | None) -> None:
    """Print, install or remove the Claude Code hook that counts how often each skill is used."""
    from amem.skills.install.hook import has_hook, hook_settings, set_hook, settings_file

    home = Home()
    changed = wanted is not None and set_hook(home, wanted=wanted)
    data = {"path": settings_file(), "installed": has_hook(home), "changed": changed, "settings": hook_settings(home)}
    state = f"The hook is {'in' if data['installed'] else 'not in'} {data['path']}."
    output.show(data, state if wanted is not None else f"{json.dumps(data['settings'], indent=2)}\n{state}")


@skills.command("record-use", hidden=True)
def record_use() -> None:
    """Read a hook's JSON from stdin. Output would reach the model and exit 2 would block it, so neither happens."""
    from amem.skills.install import hook

    with suppress(Exception):
        hook.record_use(Home(), json.loads(sys.stdin.buffer.read()))
