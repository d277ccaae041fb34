"""How every command prints: text for people, one JSON object for programs, and errors with a next step."""

import functools
import json
import sys
from collections.abc import Callable
from typing import Any

import click

from amem.errors import AmemError, explain
from amem.text.escaping import visible
from amem.vault.plain import plain_data
from amem.vault.session import with_vault
from amem.vault.vault import Vault

STALE_NOTICE = "The index is stale: another amem is still indexing, or the vault is away. This is what it has so far."


def reports(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--json`, and turns an expected failure into a message and exit 1. Put it right above the function."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    @functools.wraps(command)
    def run(*args: Any, as_json: bool, **kwargs: Any) -> None:
        click.get_current_context().meta["amem.json"] = as_json
        try:
            command(*args, **kwargs)
        except BrokenPipeError:
            raise
        except Exception as error:
            if (known := explain(error)) is None:
                raise
            fail(known)

    return run


def wants_json() -> bool:
    return click.get_current_context().meta.get("amem.json", False)


def may_prompt() -> bool:
    return sys.stdin.isatty() and not wants_json()


def on_vault(action: Callable[[Vault], Any], *, catch_up: bool = True) -> Any:
    """Run `action` on the vault as it is now. If the index is stale, `show` will say so."""

    def run(vault: Vault) -> Any:
        result = action(vault)
        note_state(vault)
        return result

    return with_vault(run, catch_up=catch_up)


def note_state(vault: Vault) -> None:
    click.get_current_context().meta["amem.stale"] = vault.stale
    if vault.rules.blocker:
        warn(f"amem: {vault.rules.blocker}.")


def show(data: Any, text: str | Callable[[], str]) -> None:
    """Print `data` (a dict or a dataclass) with `--json`, else `text`."""
    stale = click.get_current_context().meta.get("amem.stale")
    if stale:
        warn(STALE_NOTICE)
    if wants_json():
        _print_json(
            data if stale is None else {**(data if isinstance(data, dict) else plain_data(data)), "stale": stale}
        )
    elif shown := text if isinstance(text, str) else text():
        click.echo(visible(shown))


def warn(message: str) -> None:
    click.echo(visible(message), err=True)


def fail(error: AmemError, data: Any = None) -> None:
    """Exit 1. With `--json`, stdout gets `error` and `advice`, beside whatever `data` holds."""
    warn(f"amem: {error}")
    if wants_json():
        _print_json({**plain_data(data or {}), "error": error.cause, "advice": error.advice})
    sys.exit(1)


def _print_json(data: Any) -> None:
    click.echo(json.dumps(data, default=plain_data, ensure_ascii=False).encode("utf-8", "replace"))


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
