"""One completion from the model's server."""

import json
import os
import shlex
import subprocess
import threading
from typing import Any

from amem.model.budget import ModelBudget, estimate_tokens
from amem.model.complaints import SIZE_ADVICE, read_complaint
from amem.model.dialects import Anthropic, Completion, OpenAI, Prompt
from amem.model.errors import ModelError
from amem.net.errors import NetworkSetupError, OverLimit, TooSlow, Unreachable, UrlRefused
from amem.net.fetch import HttpReply, fetch
from amem.net.retry import TryAgain, with_retries
from amem.settings.config import NetworkSettings
from amem.settings.model import ModelSettings
from amem.text.escaping import visible
from amem.text.secrets import redact
from vault_schema.text import squeeze

_BACKOFF_SECONDS = (0.5, 2.0)
_LONGEST_WAIT_SECONDS = 60
_COMMAND_SECONDS = 60
_MAX_REPLY_MEGABYTES = 4


class _BadRequest(ModelError):
    """The server is well, but will not take this one request."""


class ModelServer:
    def __init__(self, settings: ModelSettings, budget: ModelBudget) -> None:
        self._settings = settings
        self._budget = budget
        self._dialect = Anthropic(settings) if settings.provider == "anthropic" else OpenAI(settings)
        self._name = f"The model server at {self._dialect.url.split('/')[2].rpartition('@')[2]}"
        self._lock = threading.Lock()
        self._key: str | None = None
        self._down: ModelError | None = None

    def complete(self, prompt: Prompt) -> Completion:
        """Once the server has proved to be down or the key bad, the rest of the run fails at once."""
        sent = estimate_tokens(prompt.system + prompt.user)
        self._budget.reserve(sent + prompt.reply_tokens)
        used = 0
        try:
            completion = with_retries(
                lambda _: self._request(prompt), _BACKOFF_SECONDS, _LONGEST_WAIT_SECONDS, self._budget.may_retry_after
            )
            used = (completion.prompt_tokens or sent) + (completion.reply_tokens or estimate_tokens(completion.text))
        except ModelError as error:
            if not isinstance(error, _BadRequest):
                self._down = error
            raise
        finally:
            self._budget.settle(sent + prompt.reply_tokens, used)
        # Ollama silently cuts a prompt that is too long. A whole prompt has at least as many tokens as words.
        if 0 < completion.prompt_tokens < 0.8 * len(f"{prompt.system} {prompt.user}".split()):
            raise ModelError(f"{self._name} read only {completion.prompt_tokens:,} tokens of the request.", SIZE_ADVICE)
        return completion

    def _request(self, prompt: Prompt) -> Completion:
        if self._down:
            raise ModelError(self._down.cause, self._down.advice)
        body = self._dialect.body(prompt)
        reply = self._post(body)
        complaint = read_complaint(reply.status, reply.body)
        if complaint is None:
            try:
                return self._dialect.read(json.loads(reply.body))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise ModelError(
                    f"{self._name} sent something that is no `{self._settings.provider}` reply.",
                    "Check `model.provider` and `model.url`.",
                ) from None
        if complaint.status in (400, 422, 500, 501) and self._dialect.adapt(complaint.whole, body):
            return self._request(prompt)
        message = complaint.message.replace(self._key, "…") if self._key else complaint.message
        message = squeeze(redact(visible(message)))[:300].rstrip(".")
        cause = f"{self._name} answered {complaint.status}" + (f": {message}." if message else ".")
        if complaint.may_pass:
            raise TryAgain(ModelError(cause, complaint.advice), reply.retry_after)
        if complaint.is_about_the_request:
            raise _BadRequest(cause, complaint.advice)
        raise ModelError(cause, complaint.advice)

    def _post(self, body: dict[str, Any]) -> HttpReply:
        with self._lock:
            if self._key is None:
                self._key = _read_key(self._settings)
        headers = {"content-type": "application/json", **self._dialect.headers(self._key)}
        seconds = max(0.01, min(self._settings.request_seconds, self._budget.seconds_left()))
        limits = NetworkSettings(max_megabytes=_MAX_REPLY_MEGABYTES, timeout_seconds=seconds, max_redirects=0)
        try:
            return fetch(
                self._dialect.url,
                limits,
                typed=True,
                method="POST",
                content=json.dumps(body).encode(),
                headers=headers,
                any_status=True,
            )
        except TooSlow:
            raise ModelError(
                f"{self._name} did not answer within {seconds:.3g} seconds.",
                "Raise `model.request_seconds` and `model.run_seconds`, or use a faster model.",
            ) from None
        except OverLimit:
            cause = f"{self._name} sent a redirect, or more than {_MAX_REPLY_MEGABYTES} MB."
            raise ModelError(cause, "Check `model.url`.") from None
        except UrlRefused as error:
            raise ModelError(error.cause, "Correct `model.url` in config.yaml.") from None
        except NetworkSetupError as error:
            raise ModelError(error.cause, error.advice) from None
        except Unreachable as error:
            advice = "Check that it is running, or try again later."
            raise TryAgain(ModelError(f"The model server at {error.cause}", advice)) from None


def _read_key(settings: ModelSettings) -> str:
    """From the one place that the config names. Empty if it names none, as for a local server."""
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
