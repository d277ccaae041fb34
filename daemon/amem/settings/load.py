"""Reads config.yaml into the settings dataclasses, by their type hints."""

import dataclasses
import math
import types
import typing
from pathlib import Path
from typing import Any, Literal

from amem.errors import AmemError
from amem.settings.config import Config
from vault_schema.text import FormatError, decode
from vault_schema.yaml_text import as_bool, as_text, load_typed_yaml

_POSITIVE_KEYS = ("watch.poll_seconds", "watch.rescan_minutes")


def load_config(path: Path) -> Config:
    """A missing file gives the defaults. A section's `__post_init__` may raise ValueError to refuse a value."""
    try:
        config: Config = _section(Config, read_settings(path), "")
        output = Path(config.output)
        if output.is_absolute() or not output.parts or any(part.startswith(".") for part in output.parts):
            raise FormatError(f"`output` must be a visible folder inside the vault, not `{config.output}`")
    except FormatError as error:
        raise _bad_config(path, error) from None
    return config


def read_settings(path: Path) -> Any:
    try:
        return load_typed_yaml(decode(path.read_bytes())) or {}
    except FileNotFoundError:
        return {}
    except FormatError as error:
        raise _bad_config(path, error) from None


def _bad_config(path: Path, error: FormatError) -> AmemError:
    where = f"{path}:{error.line}" if error.line else path
    return AmemError(f"{where}: {error.message}.", "Correct it; docs/configuration.md lists every key.")


def _section(section: Any, values: Any, prefix: str) -> Any:
    if not isinstance(values, dict):
        raise FormatError(f"`{prefix.rstrip('.') or 'the file'}` must hold `key: value` pairs")
    hints = {field.name: field.type for field in dataclasses.fields(section)}
    arguments = {}
    for written, value in values.items():
        key = written.strip().lower().replace("-", "_").replace(" ", "_")
        if key not in hints:
            raise FormatError(f"unknown key `{prefix}{written}`; the nearest known key is `{_nearest(prefix + key)}`")
        if not isinstance(value, str) or as_text(value):
            arguments[key] = _convert(hints[key], value, prefix + key)
    for field in dataclasses.fields(section):
        if field.name not in arguments and field.default is field.default_factory is dataclasses.MISSING:
            raise FormatError(f"`{prefix}{field.name}` is missing")
    try:
        return section(**arguments)
    except ValueError as error:
        raise FormatError(f"`{prefix.rstrip('.')}`: {error}") from None


def _convert(hint: Any, value: Any, key: str) -> Any:
    origin, options = typing.get_origin(hint), typing.get_args(hint)
    if dataclasses.is_dataclass(hint):
        return _section(hint, value, f"{key}.")
    if origin in (types.UnionType, typing.Union):
        return _convert(options[0], value, key)
    if origin is tuple:
        return tuple(_convert(options[0], item, key) for item in (value if isinstance(value, list) else [value]))
    if origin is dict:
        if not isinstance(value, dict):
            raise FormatError(f"`{key}` must hold `key: value` pairs")
        return {name: _convert(options[1], item, f"{key}.{name}") for name, item in value.items()}
    if not isinstance(value, str):
        raise FormatError(f"`{key}` must be a single value")
    text = value.strip()
    if origin is Literal:
        if text.lower() not in options:
            raise FormatError(f"`{key}` must be one of {', '.join(filter(None, options))}, not `{text}`")
        return text.lower()
    if hint is bool:
        if (truth := as_bool(text)) is None:
            raise FormatError(f"`{key}` must be true or false, not `{text}`")
        return truth
    return _number(hint, text, key) if hint in (int, float) else text


def _number(hint: type, text: str, key: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf or (hint is int and not number.is_integer()):
        raise FormatError(f"`{key}` must be a {'whole ' if hint is int else ''}number, 0 or more, not `{text}`")
    if number == 0 and key in _POSITIVE_KEYS:
        raise FormatError(f"`{key}` must be more than 0")
    return hint(number)


def known_keys(section: Any = Config, prefix: str = "") -> list[str]:
    keys = []
    for field in dataclasses.fields(section):
        keys.append(prefix + field.name)
        for hint in (field.type, *typing.get_args(field.type)):
            if dataclasses.is_dataclass(hint):
                keys += known_keys(hint, f"{prefix}{field.name}.")
    return keys


def _nearest(key: str) -> str:
    from difflib import SequenceMatcher

    def likeness(known: str) -> float:
        leaves = SequenceMatcher(None, key.rpartition(".")[2], known.rpartition(".")[2]).ratio()
        return 2 * leaves + SequenceMatcher(None, key, known).ratio()

    return max(known_keys(), key=likeness)
