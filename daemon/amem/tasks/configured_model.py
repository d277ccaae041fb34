"""The configured model as a caller. Every question that amem puts to it goes through here."""

import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from typing import Any

from amem.errors import Conflict, NotFound, Problem
from amem.home.lock import Busy
from amem.model import Model, ModelError, Rejected, open_model
from amem.model.errors import UnusableReply
from amem.tasks.answering import Tasks
from amem.tasks.answers import REPLY, keep_reply, kept_reply
from amem.tasks.task import StandingKind, Task, TaskKind, TaskNote, WrongAnswer, json_size
from amem.vault.generated import Outcome
from amem.vault.hashing import digest
from amem.vault.vault import Vault

_MODEL_LOCK = "model"
_SERVER = "server"
# How long the daemon leaves the server alone after it failed, and a task after the model got it wrong.
_SERVER_REST_SECONDS = 900
_TASK_REST_SECONDS = 86_400


class ConfiguredModel:
    """One for each run, since it carries that run's budget. Safe to share between threads."""

    def __init__(self, vault: Vault, model: Model) -> None:
        self._home = vault.home
        self._model = model
        settings = vault.config.model
        self._identity = [settings.provider, settings.url, settings.name, settings.temperature]
        if settings.effort:
            self._identity.append(settings.effort)
        self.input_bytes = model.input_bytes

    @property
    def tokens(self) -> int:
        return self._model.tokens

    def ask(self, kind: TaskKind, material: Any, note_ids: Iterable[str], faults: Callable[[Any], list[str]]) -> Any:
        """A reply that fits the kind's schema and has no `faults`. Raises ModelError otherwise. Hold no lock.

        The reply is kept, a rejected one too, so that asking again is free. `note_ids` names all that the material
        draws on: the reply is erased when one of them turns private.
        """
        notes = [TaskNote(note_id, "", "") for note_id in sorted(set(note_ids))]
        question = digest([self._identity, kind.instructions, kind.schema, material])
        task = Task(REPLY, notes, json_size(material), state=question)
        # A Vault serves one thread, so each use opens its own.
        with Vault(self._home) as vault:
            reply = kept_reply(vault, task)
        if reply is not None:
            if found := faults(reply):
                raise Rejected(reply, found)
            return reply
        try:
            reply = self._model.ask(kind.instructions, material, kind.schema, faults)
        except Rejected as rejected:
            if rejected.is_final:
                self._keep(task, rejected.reply)
            raise
        # A standing kind keeps its own record of an accepted answer.
        if not isinstance(kind, StandingKind):
            self._keep(task, reply)
        return reply

    def _keep(self, task: Task, reply: Any) -> None:
        """If the home is busy, the reply is still used. The next run then asks again."""
        with Vault(self._home) as vault, suppress(Busy):
            keep_reply(vault, task, reply)


def configured_model(vault: Vault, *, unattended: bool = False) -> ConfiguredModel | None:
    model = open_model(vault, unattended=unattended)
    return ConfiguredModel(vault, model) if model else None


def answer_with_model(
    vault: Vault,
    current: Callable[[], Tasks],
    submit: Callable[[str, object], Outcome],
    goes_on: Callable[[int], bool] | None = None,
    *,
    unattended: bool,
) -> Outcome:
    """Answers the open tasks, best first, within the day's tokens.

    `current` catches up with the vault. `submit` takes a task's id and its answer, and does all that follows.
    `goes_on` is told before each task how many were answered, and may end the run.
    """
    outcome = Outcome()
    if not vault.generates or (model := configured_model(vault, unattended=unattended)) is None:
        return outcome
    with vault.home.turn(_MODEL_LOCK):
        tried = _resting(vault) if unattended else set()
        answered = 0
        while _SERVER not in tried and (goes_on is None or goes_on(answered)):
            tasks = current()
            if (task := next((task for task in tasks.open() if task.id not in tried), None)) is None:
                break
            tried.add(task.id)
            if limit := _limit_reached(vault, task):
                outcome.problems.append(Problem("tasks", limit))
                break
            try:
                outcome.add(submit(task.id, _ask(tasks, model, task)))
                answered += 1
            except (Conflict, NotFound):
                continue  # A note was saved meanwhile, or another caller answered.
            except (Rejected, UnusableReply, WrongAnswer) as error:
                outcome.problems.append(Problem(task.id, f"stays open. {error}"))
                _rest(vault, task.id, _TASK_REST_SECONDS)
            except ModelError as error:
                outcome.problems.append(Problem("tasks", f"stay open. {error}"))
                _rest(vault, _SERVER, _SERVER_REST_SECONDS)
                break
    return outcome


def spent_today(vault: Vault) -> int:
    row = vault.state.execute("select tokens from model_spending where day = ?", (str(date.today()),)).fetchone()
    return row[0] if row else 0


def _ask(tasks: Tasks, model: ConfiguredModel, task: Task) -> object:
    kind, before = tasks.kinds[task.kind], model.tokens
    try:
        return model.ask(
            kind, tasks.material(task), [note.id for note in task.notes], lambda reply: tasks.faults(task, reply)
        )
    finally:
        row = (str(date.today()), spent_today(tasks.vault) + model.tokens - before)
        tasks.vault.state.execute("delete from model_spending where day != ?", row[:1])
        tasks.vault.state.execute("replace into model_spending values (?, ?)", row)


def _limit_reached(vault: Vault, task: Task) -> str | None:
    limit = vault.config.model.daily_tokens
    if spent_today(vault) + task.tokens <= limit:
        return None
    return f"stay open: the next would pass the day's {limit:,} tokens. Wait a day, or raise `model.daily_tokens`."


def _rests(vault: Vault) -> sqlite3.Connection:
    return vault.cache_db("model_rests", 1, "create table rests (name text primary key, model text, until real)")


def _rest(vault: Vault, name: str, seconds: float) -> None:
    row = (name, repr(vault.config.model), time.time() + seconds)
    _rests(vault).execute("replace into rests values (?, ?, ?)", row)


def _resting(vault: Vault) -> set[str]:
    """A change to the model's settings ends every rest."""
    _rests(vault).execute("delete from rests where model != ? or until < ?", (repr(vault.config.model), time.time()))
    return {row[0] for row in _rests(vault).execute("select name from rests").fetchall()}
