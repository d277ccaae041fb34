"""One completion from the model's server, with the retries that a busy server deserves."""

import json
import threading
import time
from typing import Any

import httpx

from amem.model.budget import Budget, estimate_tokens
from amem.model.dialects import Anthropic, Completion, OpenAI, Prompt
from amem.model.errors import ModelError
from amem.model.key import read_key
from amem.settings.model import ModelSettings
from amem.text.secrets import redact
from vault_schema.text import squeeze

_BACKOFF_SECONDS = (0.5, 2.0)
_LONGEST_WAIT_SECONDS = 60
_CONNECT_SECONDS = 10
_MAX_REPLY_BYTES = 4 * 1024 * 1024
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_KEY_ADVICE = "Check the key that `model.key_env` or `model.key_command` gives."
_SIZE_ADVICE = "Set `model.context_tokens` to the server's real context window, or give the server a larger one."


class _Busy(Exception):
    def __init__(self, cause: str, wait: float | None = None) -> None:
        self.cause = cause
        self.wait = wait


class _BadRequest(ModelError):
    """The server is well, but will not take this one request."""


class Server:
    def __init__(self, settings: ModelSettings, budget: Budget) -> None:
        self._settings = settings
        self._budget = budget
        self._dialect = Anthropic(settings) if settings.provider == "anthropic" else OpenAI(settings)
        try:
            self._url = httpx.URL(self._dialect.url)
        except httpx.InvalidURL as error:
            raise ModelError(f"`model.url` is no URL: {error}.", "Correct it in config.yaml.") from None
        self._name = f"The model server at {self._url.netloc.decode()}"
        self._lock = threading.Lock()
        self._key: str | None = None
        self._down: ModelError | None = None

    def complete(self, prompt: Prompt) -> Completion:
        """Once the server has proved to be down or the key bad, the rest of the run fails at once."""
        sent = estimate_tokens(prompt.system + prompt.user)
        self._budget.reserve(sent + prompt.reply_tokens)
        used = 0
        try:
            completion = self._with_retries(prompt)
            used = (completion.prompt_tokens or sent) + (completion.reply_tokens or estimate_tokens(completion.text))
        except ModelError as error:
            if not isinstance(error, _BadRequest):
                self._down = error
            raise
        finally:
            self._budget.settle(sent + prompt.reply_tokens, used)
        # Ollama cuts an overlong prompt without a word. No tokenizer makes fewer tokens than there are words.
        if 0 < completion.prompt_tokens < 0.8 * len(f"{prompt.system} {prompt.user}".split()):
            raise ModelError(
                f"{self._name} read only {completion.prompt_tokens:,} tokens of the request.", _SIZE_ADVICE
            )
        return completion

    def _with_retries(self, prompt: Prompt) -> Completion:
        waits = iter(_BACKOFF_SECONDS)
        while not self._down:
            try:
                return self._request(prompt)
            except _Busy as busy:
                backoff = next(waits, None)
                wait = (backoff or 0) if busy.wait is None else busy.wait
                if backoff is None or wait > _LONGEST_WAIT_SECONDS or not self._budget.may_retry_after(wait):
                    raise ModelError(busy.cause, "Check that it is running, or try again later.") from None
                time.sleep(wait)
        raise ModelError(self._down.cause, self._down.advice)

    def _request(self, prompt: Prompt) -> Completion:
        body = self._dialect.body(prompt)
        response, data = self._post(body)
        status = response.status_code
        if status == 200:
            try:
                return self._dialect.read(json.loads(data))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise ModelError(
                    f"{self._name} sent something that is no `{self._settings.provider}` reply.",
                    "Check `model.provider` and `model.url`.",
                ) from None
        complaint = self._complaint(data)
        cause = f"{self._name} answered {status}" + (f": {complaint}." if complaint else ".")
        if status in (408, 409, 429) or status >= 500:
            raise _Busy(cause, _retry_after(response))
        if status == 400 and self._dialect.adapt(complaint, body):
            return self._request(prompt)
        if status in (400, 413, 422):
            too_long = status == 413 or "context" in complaint or "too long" in complaint
            raise _BadRequest(cause, _SIZE_ADVICE if too_long else "Check that the model can reply to a JSON schema.")
        raise ModelError(cause, _KEY_ADVICE if status in (401, 403) else "Check `model.url` and `model.name`.")

    def _post(self, body: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        with self._lock:
            if self._key is None:
                self._key = read_key(self._settings)
        headers = {"content-type": "application/json", **self._dialect.headers(self._key)}
        seconds = max(0.01, min(self._settings.request_seconds, self._budget.seconds_left()))
        deadline = time.monotonic() + seconds
        timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        # A local server is never reached through a proxy. Redirects are not followed, since the key would go along.
        try:
            with (
                httpx.Client(timeout=timeout, trust_env=self._url.host not in _LOOPBACK) as client,
                client.stream("POST", self._url, content=json.dumps(body), headers=headers) as response,
            ):
                data = b""
                for chunk in response.iter_bytes():
                    data += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                    if len(data) > _MAX_REPLY_BYTES:
                        raise ModelError(f"{self._name} sent more than 4 MB.", "Check `model.url`.")
                return response, data
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise ModelError(
                f"{self._name} did not answer within {seconds:.3g} seconds.",
                "Raise `model.request_seconds` and `model.run_seconds`, or use a faster model.",
            ) from None
        except httpx.HTTPError as error:
            raise _Busy(f"{self._name} cannot be reached: {str(error).rstrip('.') or 'timed out'}.") from None

    def _complaint(self, data: bytes) -> str:
        try:
            error = json.loads(data)["error"]
            message = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
        return squeeze(redact(message.replace(self._key, "…") if self._key else message))[:300].rstrip(".")


def _retry_after(response: httpx.Response) -> float | None:
    try:
        return max(0.0, float(response.headers.get("retry-after", "")))
    except ValueError:
        return None
