"""Suggestions.md: the board as a note, to be read in Obsidian, also on a phone."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from amem.skills.results import Board, Criterion, Suggestion
from amem.tasks.task import HOW_TO_RUN
from amem.text.escaping import has_invisible, inline, wikilink
from amem.text.secrets import redact
from amem.vault.vault import Vault
from vault_schema.note import file_stem

_MOST_NOTES = 8
_MOST_REASONS = 3
_TASK_GAINS = {
    "judge": "find the jobs in your notes",
    "cover": "tell which jobs your skills cover",
    "review": "review what was written",
    "write": "write skills",
}
_STATES = {
    "draft": "Draft",
    "refused": "Refused",
    "update_waiting": "Update waiting",
    "installed": "Installed",
    "queued": "No draft yet",
    "dismissed": "Dismissed",
}


def render_suggestions(vault: Vault, board: Board) -> str:
    shown = [suggestion for suggestion in board.suggestions if suggestion.state != "dismissed"]
    waiting = [suggestion for suggestion in shown if suggestion.state != "installed"]
    lines = ["# Suggestions", "", _introduction(vault, board, waiting)]
    if board.open_tasks:
        lines += ["", _open_tasks(board.open_tasks)]
    if waiting:
        lines += ["", "## Waiting for you"]
    for rank, suggestion in enumerate(waiting, 1):
        lines += ["", f"### {rank}. {_text(suggestion.title)}", "", *_details(vault, suggestion)]
    installed = [
        f"- **{_text(s.title)}** (`{s.slug}`): installed, from {_links(s.notes) or 'notes that have gone'}"
        + (f". Last request refused: {_text(s.refusal)}" if s.refusal else "")
        for s in shown
        if s.state == "installed"
    ]
    near = [
        f"- **{_text(miss.title)}**: {_links(miss.notes)}\n" + "\n".join(f"  {f}" for f in _failures(miss.checks))
        for miss in board.near_misses
    ]
    how_tos = [
        f"- {_link(how_to.path, how_to.title)}, {_text(how_to.why).rstrip('.') or f'{how_to.steps} steps'}"
        + _compile_command(how_to.path)
        for how_to in board.how_tos
    ]
    lines += _section("Installed", "", installed)
    lines += _section("Nearly there", "Each of these fails one of the three criteria.", near)
    lines += _section("Best single how-tos", "One note is enough if you say that you repeat its job.", how_tos)
    covered = [f"- **{_text(job.title)}**: {_text(job.skill)} does this. {_links(job.notes)}" for job in board.covered]
    lines += _section("Covered", "A skill that you have installed does each of these already.", covered)
    dismissed = [f"- `{slug}`" for slug in board.dismissed]
    lines += _section("Dismissed", "`amem skills undo NAME` brings one back.", dismissed)
    return "\n".join(lines) + "\n"


def _open_tasks(kinds: Sequence[str]) -> str:
    """It gives no count, or nearly every save would rewrite the file."""
    gains = " and ".join(dict.fromkeys(_TASK_GAINS[kind] for kind in kinds))
    return f"**Tasks are open:** a model can {gains}. {HOW_TO_RUN} `amem tasks list` shows what they cost."


def _introduction(vault: Vault, board: Board, waiting: Sequence[Suggestion]) -> str:
    if not waiting:
        opening = "Nothing waits for you." if board.suggestions or board.dismissed else "No workflow qualifies yet."
        return f"{opening} amem drafts a skill once three independent notes give the steps of one job."
    how = (
        "tick `approve` or `dismiss` in its properties"
        if vault.config.skills.approve_in_vault
        else "run its command (or set `skills.approve_in_vault` in config.yaml, and tick a box instead)"
    )
    return f"Best first. Nothing is installed until you say so: read a draft, edit it if you like, then {how}."


def _details(vault: Vault, suggestion: Suggestion) -> Iterator[str]:
    slug, grade = suggestion.slug, suggestion.grade
    status = f"- **{_STATES[suggestion.state]}**"
    if suggestion.is_a_guess:
        yield "- Not judged: a rule grouped these notes by their words, and may be wrong"
    elif suggestion.worth:
        yield f"- Worth {suggestion.worth} of 5: {_text(suggestion.why)}"
    if suggestion.draft is None:
        yield f"{status}: `amem compile-skill {suggestion.cluster} --draft` makes one"
        yield f"- Notes: {_links(suggestion.notes)}"
        return
    facts = [_file_link(vault, suggestion.draft), *([grade.checked] if grade else [])]
    if suggestion.edited:
        facts.append("without your edits" if suggestion.draft == suggestion.new_version else "edited by you")
    yield f"{status}: {', '.join(facts)}"
    if suggestion.refusal:
        yield f"- Why it was refused: {_text(suggestion.refusal)}"
    if suggestion.notes:
        yield f"- Notes: {_links(suggestion.notes)}"
    if recurring := suggestion.checks.get("recurring"):
        yield from [f"- Recurring: {_text(recurring.reason)}"] if recurring.ok else []
    if not suggestion.requested:
        yield from _failures(suggestion.checks)
    if omissions := suggestion.omissions:
        yield "- Not taken from the notes:"
        yield from (f"  - {_text(omission.replace('`', ''))}" for omission in omissions[:_MOST_REASONS])
        if len(omissions) > _MOST_REASONS:
            yield f"  - and {len(omissions) - _MOST_REASONS} more, which `amem skills show {slug}` lists"
    if suggestion.new_version and suggestion.new_version != suggestion.draft:
        yield f"- Its notes have changed since: {_file_link(vault, suggestion.new_version)} is the new version"
    if grade and not grade.passes:
        yield "- It does not pass the gate yet:"
        yield from (f"  - {_text(reason)}" for reason in grade.reasons[:_MOST_REASONS])
    else:
        compare = f"`amem skills diff {slug}`, then " if suggestion.state == "update_waiting" else ""
        yield f"- To install: {compare}`amem skills approve {slug} --hash {suggestion.hash}`"


def _failures(checks: dict[str, Criterion]) -> list[str]:
    return [f"- Not {name.replace('_', '-')}: {_text(check.reason)}" for name, check in checks.items() if not check.ok]


def _section(title: str, remark: str, items: list[str]) -> list[str]:
    return ["", f"## {title}", "", *([remark, ""] if remark else []), *items] if items else []


def _compile_command(path: str) -> str:
    if re.search(r"[`\n]", path) or has_invisible(path) or redact(path) != path:
        return ""
    return f": `amem compile-skill --recurring --draft {shlex.quote(f'./{path}' if path[0] == '-' else path)}`"


def _text(text: str) -> str:
    return inline(redact(text))


def _link(path: str, label: str = "") -> str:
    return wikilink(path, redact(label) or file_stem(path))


def _links(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _MOST_NOTES} more" if len(paths) > _MOST_NOTES else ""
    return ", ".join(map(_link, paths[:_MOST_NOTES])) + more


def _file_link(vault: Vault, path: str) -> str:
    return _link(Path(path).relative_to(vault.root).as_posix())
