"""Breadth, depth and concurrency: a flag wins over the config, and a wrong value is clamped with a warning."""

import re

from amem.errors import AmemError
from amem.settings.load import read_settings
from amem.vault.vault import Vault
from vault_schema.properties import find_property
from vault_schema.yaml_text import as_text

MAX_DEPTH = 10
Knob = str | int | None


def resolve_knob(vault: Vault, name: str, flag: Knob, warnings: list[str]) -> int:
    settings = vault.config.topics
    if flag is None:
        section = find_property(read_settings(vault.home.config_file), "topics")
        written = {key.strip().lower(): value for key, value in section.items()} if isinstance(section, dict) else {}
        flag = as_text(written[name]) if name in written else getattr(settings, name)
    value = str(flag).strip()
    if not value:
        cause = f"The research configuration is missing or unreadable: topics.{name} is empty."
        raise AmemError(cause, f"Give it a whole number, in {vault.home.config_file} or with --{name}.")
    if not re.fullmatch(r"\+?0*[1-9][0-9]*", value):
        warnings.append(f"topics.{name} must be a positive integer, got '{value}' — clamping to 1")
        return 1
    number = int(value.lstrip("+0")[:12])
    ceiling = {"depth": MAX_DEPTH, "concurrency": settings.max_workers}.get(name, number)
    if number > ceiling:
        limit = f"{ceiling} (topics.max_workers)" if name == "concurrency" else ceiling
        warnings.append(f"topics.{name} must be at most {limit}, got '{value}' — clamping to {ceiling}")
    return min(number, ceiling)
