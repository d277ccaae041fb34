"""A task, and what each kind of task must provide."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from amem.errors import AmemError
from amem.model.client import input_bytes
from amem.vault.hashing import digest
from amem.vault.vault import Vault

# Claude Code turns a reply of over 50,000 characters into a preview. This leaves room for instructions and schema.
MATERIAL_BYTES = 38_000
BYTES_PER_TOKEN = 4
HOW_TO_RUN = "Type `/amem` in Claude Code (once, run `amem connect claude`), or configure a model and run `amem sync`."
_SHOWN_FAULTS = 12

T = TypeVar("T")


class TaskNote(NamedTuple):
    id: str  # of a file that the index does not hold, its absolute path
    path: str
    shown: str  # a hash of what the task shows of it
    asked: bool = True  # False if it is only there as context


@dataclass(frozen=True)
class Task:
    kind: str
    notes: list[TaskNote]
    size: int  # the bytes of its instructions and material, about
    subject: str = ""
    state: str = ""  # a hash of the material that is not its notes

    @property
    def id(self) -> str:
        notes = [(note.id, note.shown) for note in self.notes]
        return f"{self.kind}-{digest([self.subject, self.state, notes])[:10]}"

    @property
    def tokens(self) -> int:
        return self.size // BYTES_PER_TOKEN


@dataclass(frozen=True)
class TaskKind:
    """What is asked. A command that asks on demand, such as pour, needs no more than this."""

    name: str
    instructions: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class StandingKind(TaskKind):
    """A kind whose open tasks follow from the index and the kept answers."""

    open_tasks: Callable[[Vault], Iterator[Task]]  # best first
    material: Callable[[Vault, Task], str]
    is_current: Callable[[Vault, Task], bool]  # False once its material has changed
    faults: Callable[[Vault, Task, Any], list[str]]  # of an answer that fits the schema
    keep: Callable[[Vault, Task, Any], str]  # says what came of it


class WrongAnswer(AmemError):
    """The answer was refused, and the task stays open."""

    def __init__(self, faults: list[str]) -> None:
        listed = "".join(f"\n- {fault}" for fault in faults[:_SHOWN_FAULTS])
        more = f"\n- and {len(faults) - _SHOWN_FAULTS} more" if len(faults) > _SHOWN_FAULTS else ""
        super().__init__(f"The answer was refused:{listed}{more}\n", "Correct it and answer again; the task is open.")
        self.faults = faults


def material_bytes(vault: Vault) -> int:
    """How much material one task may hold. All callers answer the same tasks, so it must fit a configured model."""
    settings = vault.config.model
    return MATERIAL_BYTES if settings.provider == "none" else min(MATERIAL_BYTES, input_bytes(settings))


def json_size(data: Any) -> int:
    """The bytes that it takes as an item of a JSON list."""
    return len(json.dumps(data, ensure_ascii=False).encode("utf-8", "replace")) + 2


def fitting(items: Iterable[T], room: int) -> list[T]:
    """The first items that fit in `room` bytes of JSON."""
    kept = []
    for item in items:
        room -= json_size(item)
        if room < 0:
            break
        kept.append(item)
    return kept


def object_schema(**properties: dict[str, Any]) -> dict[str, Any]:
    """In the strict form that hosted models can be held to."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_schema(items: dict[str, Any], *, fewest: int = 0, most: int = 0) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "array", "items": items}
    if most:
        schema["maxItems"] = most
    if fewest:
        schema["minItems"] = fewest
    return schema


TEXT_SCHEMA = {"type": "string"}
NUMBER_SCHEMA = {"type": "integer"}
