"""Writes docs/commands.md from `--help` and docs/configuration.md from the settings. A test fails if they are stale."""

import ast
import dataclasses
import inspect
import typing
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from amem.cli.main import main
from amem.settings.config import Config

DOCS = Path(__file__).resolve().parent.parent / "docs"
NOTICE = "<!-- Made by scripts/write_reference.py -->"
COMMANDS_INTRODUCTION = """\
Exit 0 means done, also when single notes had problems; 1 means refused or failed, with the cause and the next step on
stderr; 2 means wrong usage. `--json`, after the subcommand, prints one JSON object on stdout and nothing else; on
exit 1 it has `error` and `advice`. Note paths are vault-relative; paths of generated files are absolute. Nothing
prompts unless stdin is a terminal."""
CONFIGURATION_INTRODUCTION = """\
Settings live in `config.yaml` in the home (`AMEM_HOME`, default `~/.amem`). Every key is optional; an unknown key is an
error that names the nearest known one. A running daemon picks up changes within seconds, except under `http`.

```yaml
vault: ~/Notes
content: [~/Notes/Writing]
exclude: [Diary, "**/drafts-private"]
watch:
  mode: poll
```"""


def command_sections(context: click.Context) -> Iterator[str]:
    command = context.command
    if context.parent:
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            child = command.get_command(context, name)
            if child and not child.hidden:
                yield from command_sections(click.Context(child, context, name, terminal_width=110))


def field_texts(section: type) -> dict[str, str]:
    body = typing.cast(ast.ClassDef, ast.parse(inspect.getsource(section)).body[0]).body
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(text.value).split())
        for field, text in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def shown_default(field: dataclasses.Field[Any]) -> str:
    value = field.default
    if value is dataclasses.MISSING or value in (None, "", ()):
        return ""
    if isinstance(value, tuple):
        return f"`[{', '.join(map(str, value))}]`"
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def setting_sections(section: type, name: str) -> Iterator[str]:
    texts, rows, inner = field_texts(section), [], []
    for field in dataclasses.fields(section):
        path = f"{name}.{field.name}".lstrip(".")
        hints = (field.type, *typing.get_args(field.type))
        inner += [(typing.cast(type, hint), path) for hint in hints if dataclasses.is_dataclass(hint)]
        if not dataclasses.is_dataclass(field.type):
            rows.append(f"| `{field.name}` | {shown_default(field)} | {texts[field.name].replace('|', '&#124;')} |")
    yield "\n".join([f"## {name or 'General'}\n", "| Key | Default | Meaning |", "|---|---|---|", *rows])
    for hint, path in inner:
        yield from setting_sections(hint, path)


def pages() -> dict[Path, str]:
    root = click.Context(main, info_name="amem", **main.context_settings)
    commands = ["# Commands", NOTICE, COMMANDS_INTRODUCTION, *command_sections(root)]
    settings = ["# Configuration", NOTICE, CONFIGURATION_INTRODUCTION, *setting_sections(Config, "")]
    return {DOCS / "commands.md": "\n\n".join(commands) + "\n", DOCS / "configuration.md": "\n\n".join(settings) + "\n"}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8")
