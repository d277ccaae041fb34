"""topic: brief, outline, conduct, synthesise, finalise and outstanding."""

from collections.abc import Callable
from typing import Any

import click

from amem.cli import output
from amem.cli.output import on_vault, plural, reports

_LIMIT_OWNERS = {"breadth": "outline", "depth": "conduct", "concurrency": "conduct"}
_LIMIT_HELP = {
    "breadth": "The most focus areas in the round.",
    "depth": "Levels of follow-up questions, from 1 to 10.",
    "concurrency": "How many questions are researched at once.",
}


def _limit_options(*own: str) -> Callable[[Any], Any]:
    """Add --breadth, --depth and --concurrency. Those not in `own` are hidden, and ignored with a note."""

    def note(context: click.Context, option: click.Parameter, value: str | None) -> None:
        if value is not None and (name := option.name):
            output.warn(f"Note: --{name} belongs to `{_LIMIT_OWNERS[name]}`; `{context.info_name}` ignores it.")

    def add(command: Any) -> Any:
        for name, text in reversed(_LIMIT_HELP.items()):
            unused: dict[str, Any] = {} if name in own else {"hidden": True, "expose_value": False, "callback": note}
            command = click.option(f"--{name}", metavar="N", help=text, **unused)(command)
        return command

    return add


def _show(result: Any, *lines: str) -> None:
    for warning in result.warnings:
        output.warn(f"Warning: {warning}")
    output.show(result, "\n".join(filter(None, [*lines, result.next_step and f"Next: {result.next_step}."])))


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, cmd_name.replace("ize", "ise"))


@click.group(cls=_Verbs)
def topic() -> None:
    """Research a subject, from brief to synthesis.

    A topic goes from briefed to outlined, researching, synthesised and complete; `outline` or `conduct` reopens it.
    SLUG is the topic's name, its folder or a file in that folder.
    """


@topic.command()
@click.argument("subject")
@click.option("--question", "questions", multiple=True, help="A question to answer. Repeat it for more.")
@click.option(
    "--profile", "profiles", multiple=True, help="web (the default), openalex, arxiv or vault. Repeat it for more."
)
@click.option("--motivation", default="", help="The decision that the research informs.")
@click.option("--scope", default="", help="What is in and out of scope.")
@click.option("--success", default="", help="What a satisfying dossier looks like.")
@click.option("--slug", default="", help="The folder's name, if not derived from SUBJECT.")
@click.option("--parent", default="", help="The work item that the topic supports.")
@click.option("--relates-to", multiple=True, help="A related topic or document. Repeat it for more.")
@_limit_options()
@reports
def brief(subject: str, **answers: Any) -> None:
    """Scope SUBJECT and create its folder. On a terminal, with no --question or --profile, this is an interview."""
    from amem.topics import brief as briefs

    if output.may_prompt() and not answers["questions"] and not answers["profiles"]:
        on_vault(lambda vault: briefs.new_folder(vault, subject, answers["slug"]), catch_up=False)
        _interview(answers, briefs.PROFILE_USES)
    result = on_vault(lambda vault: briefs.brief(vault, subject, **answers), catch_up=False)
    _show(
        result,
        f"Briefed {result.slug}: {plural(len(result.questions), 'question')}, from {', '.join(result.profiles)}.",
    )


def _interview(answers: dict[str, Any], profiles: dict[str, str]) -> None:
    def ask(text: str) -> str:
        return str(click.prompt(text, default="", show_default=False, prompt_suffix=" ")).strip()

    for key, text in (
        ("motivation", "What decision will this research inform?"),
        ("scope", "What is in scope, and what is out?"),
        ("success", "What would a satisfying dossier look like?"),
    ):
        answers[key] = answers[key] or ask(text)
    click.echo("Which questions should it answer? One a line; an empty line ends the list.")
    answers["questions"] = list(iter(lambda: ask(" -"), ""))
    click.echo("Which sources should it draw on? For a scholarly subject, take openalex and arxiv as well as web.")
    click.echo("\n".join(f"  {name:9} {use}" for name, use in profiles.items()))
    while not set(chosen := ask("Profiles [web]:").lower().replace(",", " ").split()) <= set(profiles):
        click.echo(f"Choose from {', '.join(profiles)}.")
    answers["profiles"] = chosen


@topic.command()
@click.argument("slug")
@click.option(
    "--question", "questions", multiple=True, help="A question of your own for the round. Repeat it for more."
)
@_limit_options("breadth")
@reports
def outline(slug: str, questions: tuple[str, ...], breadth: str | None) -> None:
    """Plan the next round of focus areas, or revise a round that has no findings yet."""
    from amem.topics import outline as outlines

    result = on_vault(lambda vault: outlines.outline(vault, slug, breadth=breadth, questions=questions))
    in_place = " in place" if result.outcome == "revised" else ""
    change = "revising" if in_place else "appending"
    _show(
        result,
        f"{result.outcome.capitalize()} Round {result.round}{in_place}: {result.path}",
        *(f"- {area.question} ({', '.join(area.profiles)})" for area in result.focus_areas),
        *(f"No longer proposed: {question}" for question in result.dropped),
        result.reopened_from and f"This set was {result.reopened_from}; {change} a round reopened it to researching.",
    )


@topic.command()
@click.argument("slug")
@_limit_options("depth", "concurrency")
@reports
def conduct(slug: str, depth: str | None, concurrency: str | None) -> None:
    """Research every focus area that lacks a finding. It is safe to interrupt, and to run again."""
    from amem.topics import conduct as runs
    from amem.topics.summary import summary_text

    result = on_vault(
        lambda vault: runs.conduct(vault, slug, depth=depth, concurrency=concurrency, announce=output.warn)
    )
    new = sum(path.parent.name == "findings" for path in result.written)
    lines = [
        f"{plural(new, 'new finding')}, {result.finding_count} in all, {len(result.unanswered)} outstanding.",
        result.reopened_from and f"This set was {result.reopened_from}; conduct reopened it to researching.",
        f"Next: {result.next_step}.",
    ]
    output.show(result, "\n\n".join(filter(None, [summary_text(result), "\n".join(filter(None, lines))])))


@topic.command()
@click.argument("slug")
@_limit_options()
@reports
def synthesise(slug: str) -> None:
    """Write synthesis.md, one dossier over all the findings."""
    from amem.topics import synthesis

    result = on_vault(lambda vault: synthesis.synthesise(vault, slug))
    counts = f"{plural(result.finding_count, 'finding')} and {plural(result.source_count, 'source')}"
    _show(result, f"{'Wrote' if result.changed else 'Unchanged:'} {result.path}, from {counts}.")


@topic.command()
@click.argument("slug")
@_limit_options()
@reports
def finalise(slug: str) -> None:
    """Mark the topic complete, if its dossier covers every finding."""
    from amem.topics import synthesis

    result = on_vault(lambda vault: synthesis.finalise(vault, slug), catch_up=False)
    output.show(result, f"{result.slug} is complete: {result.path}")


@topic.command()
@click.argument("slug", required=False)
@_limit_options("depth", "concurrency")
@reports
def outstanding(slug: str | None, depth: str | None, concurrency: str | None) -> None:
    """Show what is left to research, without doing it. With no SLUG, list every topic."""
    from amem.topics import outstanding as views
    from amem.topics import summary

    if slug is None:
        listed = on_vault(views.list_topics, catch_up=False)
        lines = [
            f"{one.slug}: "
            + (one.problem or f"{one.status}, {plural(one.finding_count, 'finding')}, {one.unanswered} outstanding")
            for one in listed
        ]
        output.show(
            {"topics": listed}, "\n".join(lines) or 'No topics yet. Start one with `amem topic brief "SUBJECT"`.'
        )
        return
    result = on_vault(
        lambda vault: views.outstanding(vault, slug, depth=depth, concurrency=concurrency), catch_up=False
    )
    counts = f"{plural(result.finding_count, 'finding')}, {len(result.unanswered)} outstanding"
    _show(
        result,
        f"{result.slug} is {result.status}: {counts}.",
        *(f"[{'x' if item.complete else ' '}] {item.question}" for item in result.items),
        result.spawns and f"Ready to start, at depth {result.depth}:",
        *(
            f"- {job.spawn.replace(':', ' ')}{' (composer)' if job.stage == 'compose' else ''}: {job.question}"
            for job in result.spawns
        ),
        *summary.shallow_lines(result.shallow, result.depth),
        *summary.trim_lines(result.trims),
        *summary.skipped_lines(result.skipped),
        result.unfinished_run and f"Run {result.unfinished_run} is under way, or did not end.",
    )
