"""The API key, from the one place that the config names."""

import os
import shlex
import subprocess

from amem.model.errors import ModelError
from amem.settings.model import ModelSettings

_COMMAND_SECONDS = 60


def read_key(settings: ModelSettings) -> str:
    """Empty if the config names none, as for a local server."""
    if settings.key_env:
        key, place = os.environ.get(settings.key_env, "").strip(), "The variable that `model.key_env` names"
    elif settings.key_command:
        key, place = _first_line_of(settings.key_command), "The output of `model.key_command`"
    else:
        return ""
    if not key or not key.isascii() or not key.isprintable():
        raise ModelError(f"{place} holds no key.", "Set it, or correct config.yaml. A service reads no shell profile.")
    return key


def _first_line_of(command: str) -> str:
    advice = "Try it in a terminal, and correct config.yaml."
    try:
        arguments = [os.path.expanduser(argument) for argument in shlex.split(command)]
        done = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, timeout=_COMMAND_SECONDS)
    except subprocess.TimeoutExpired:
        raise ModelError(f"`model.key_command` did not end within {_COMMAND_SECONDS} seconds.", advice) from None
    except (OSError, ValueError) as error:
        raise ModelError(f"`model.key_command` cannot be run: {error}.", advice) from None
    if done.returncode:
        raise ModelError(f"`model.key_command` ended with status {done.returncode}.", advice)
    return done.stdout.decode("utf-8", "replace").strip().partition("\n")[0].strip()
