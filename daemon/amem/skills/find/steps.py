"""A note's procedure, read from its structure: commands, code, numbered lists and checklists."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from amem.skills.find.commands import Command, inline_commands, read_code
from amem.skills.find.orders import is_order
from amem.text.comments import visible_blocks
from amem.text.passages import sentence_spans
from vault_schema.fences import is_widget
from vault_schema.markdown import Block

StepKind = Literal["command", "config", "source", "listed", "order"]

FEWEST_LISTED = 3
# How much prose one step can carry. With more, the steps are a remark in an essay.
_PROSE_PER_STEP = {"command": 2500, "config": 1500, "source": 0, "listed": 400, "order": 250}
_WORDED = ("listed", "order")
_SENTENCES_READ = 4
_CUSTOM_TASK = re.compile(r"\[[^\[\]\w]\] |(?:TODO|DONE|DOING|LATER)\b")
_TEMPLATE_CODE = re.compile(r"<%|\{\{(?:date|time|title)\b|`\$?= ")
_TODO_HEADING = re.compile(
    r"\W*(?:to[- ]?dos?(?: list)?|tasks|action items|agenda|follow[- ]ups?|backlog|goals|ideas|wish ?list|today"
    r"|tomorrow|next actions|shopping(?: list)?|待办(?:事项)?|议程|할 일|à faire|do zrobienia|aufgaben|tareas)\W*",
    re.I,
)
_CHECKLIST = re.compile(
    r"check ?-?list|runbook|playbook|procedure|\bsop\b|检查清单|检查表|체크리스트|チェックリスト", re.I
)
_DUE_DATE = re.compile(r"[📅⏳🛫✅]|\d{4}-\d\d-\d\d|\bdue::?")
STEP_WORD = r"(?:step|étape|schritt|paso|passo|krok|stap|adım|шаг|步骤|步驟|手順|ステップ)"
_STEP_LABEL = re.compile(
    rf"\W{{0,3}}(?:{STEP_WORD} ?[\d一二三四五六七八九]|第[\d一二三四五六七八九十]{{1,2}}步|\d\d? ?단계)", re.I
)
_TYPED_NUMBER = re.compile(r"\d\d?(?:[、．）]|\\?[.)] |\.(?=[^\x00-\x7f]))|[（(]\d\d?[)）]|[①-⑳]")
_NOT_AN_ACTION = re.compile(r"\*\*[^*\n]{1,60}(?:\*\* ?[:：–—-]|[:：]\*\*)|!?\[|https?:|.*[?？]$")
_ENGLISH = frozenset(["the", "and", "of", "to", "with", "for", "that", "are", "you"])


class Step(NamedTuple):
    kind: StepKind  # `listed` is an item of a procedure; `order` is any other sentence that says what to do
    text: str  # as written
    first_line: int
    last_line: int
    command: Command | None = None


@dataclass(frozen=True)
class Procedure:
    blocks: list[Block]  # the note without to-dos, template code, queries and comments
    steps: list[Step]

    @property
    def commands(self) -> list[Command]:
        return [step.command for step in self.steps if step.command]

    @property
    def prose_chars(self) -> int:
        return sum(len(block.text) for block in self.blocks if block.kind != "code")

    @property
    def has_steps(self) -> bool:
        """True if there is anything to follow, however little of the note it is."""
        return len(self.steps) >= FEWEST_LISTED or any(step.kind != "order" for step in self.steps)

    @property
    def is_how_to(self) -> bool:
        """True if the steps are what the note is for. Source code alone may only illustrate."""
        kinds = [step.kind for step in self.steps if step.kind != "source"]
        is_enough = len(kinds) >= FEWEST_LISTED or any(kind != "order" for kind in kinds)
        return is_enough and self.prose_chars <= sum(_PROSE_PER_STEP[kind] for kind in kinds)

    @property
    def step_count(self) -> int:
        """As a reader counts: a block of code is one step with the sentence that leads to it."""
        count, before = 0, None
        for step in self.steps:
            is_led_to = before is not None and before.kind in _WORDED
            reach = 0 if step.kind in _WORDED else 4 if is_led_to else 1
            count += not (before and step.first_line <= before.last_line + reach)
            before = step
        return count


def read_procedure(body: str, first_line: int = 1, title: str = "") -> Procedure:
    blocks = content_blocks(visible_blocks(body, first_line), title)
    return Procedure(blocks, find_steps(blocks))


def content_blocks(blocks: Iterable[Block], title: str = "") -> list[Block]:
    """Without to-dos, template code and queries. In a checklist, undated boxes are content."""
    kept: list[Block] = []
    in_checklist = is_checklist = bool(_CHECKLIST.search(title))
    is_todo_list = bool(_TODO_HEADING.fullmatch(title))
    todo_level = task_depth = 0
    for block in blocks:
        text = block.text
        if block.kind == "heading" and not (todo_level and block.level > todo_level):
            todo_level = block.level if _TODO_HEADING.fullmatch(text[:80]) else 0
            in_checklist = is_checklist or bool(_CHECKLIST.search(text))
        if block.depth < task_depth or (block.kind == "item" and block.depth == task_depth):
            task_depth = 0
        if block.kind == "code":
            is_content = not is_widget(block.language)
        else:
            is_task = block.task or (block.kind == "item" and _CUSTOM_TASK.match(text))
            if is_task and not task_depth and (not in_checklist or _DUE_DATE.search(text)):
                task_depth = block.depth
            is_content = not ((todo_level or is_todo_list) and block.depth) and not _TEMPLATE_CODE.search(text)
        if is_content and not task_depth:
            kept.append(block)
    return kept


def find_steps(blocks: list[Block]) -> list[Step]:
    """The steps of a note's `content_blocks`, in order."""
    steps: list[Step] = []
    listed = set(listed_positions(blocks))
    for position, block in enumerate(blocks):
        lines = block.first_line, block.last_line
        if block.kind == "code":
            steps += _code_steps(block)
            continue
        if position in listed and block.kind == "paragraph":
            steps += _numbered_lines(block.text, block.first_line)
        elif position in listed:
            steps.append(Step("listed", block.text, *lines))
        elif block.kind in ("paragraph", "item"):
            for start, end in islice(sentence_spans(block.text), _SENTENCES_READ):
                if is_order(sentence := block.text[start:end]):
                    steps.append(Step("order", sentence, *lines))
        for command in inline_commands(block.text, block.first_line):
            steps.append(Step("command", command.text, *lines, command))
    return steps


def _code_steps(block: Block) -> list[Step]:
    role, commands = read_code(block)
    if commands:
        return [Step("command", c.text, c.first_line, c.last_line, c) for c in commands]
    if role == "config" or role == "source":
        return [Step(role, block.text, block.first_line, block.last_line)]
    numbered = _numbered_lines(block.text, block.first_line + block.fenced)
    return numbered if len(numbered) >= FEWEST_LISTED else []


def _numbered_lines(text: str, first_line: int) -> list[Step]:
    """Markdown sees no list in a fence, nor in lines that start with `1、` or `Step 1`."""
    lines = enumerate(text.split("\n"), first_line)
    return [Step("listed", line, at, at) for at, line in lines if _TYPED_NUMBER.match(line) or _STEP_LABEL.match(line)]


def listed_positions(blocks: list[Block]) -> Iterator[int]:
    """The positions of the blocks that are labelled as steps or stand in a list of actions."""
    runs: list[list[int]] = []
    open_runs: dict[tuple[int, bool], list[int]] = {}
    for position, block in enumerate(blocks):
        if block.kind not in ("heading", "paragraph", "item"):
            continue
        if _STEP_LABEL.match(block.text):
            yield position
        elif block.kind == "item" or _TYPED_NUMBER.match(block.text):
            shape = (block.depth - block.level, _is_numbered(block))
            if shape not in open_runs:
                runs.append(open_runs.setdefault(shape, []))
            open_runs[shape].append(position)
        elif block.kind == "heading":
            open_runs = {shape: run for shape, run in open_runs.items() if -block.level < shape[0] < 0}
    is_english = any(_is_numbered(blocks[run[0]]) for run in runs) and _reads_as_english(blocks)
    for run in runs:
        if _is_list_of_actions([blocks[position] for position in run], is_english):
            yield from run


def _is_numbered(item: Block) -> bool:
    return item.ordered or item.kind != "item"


def _reads_as_english(blocks: list[Block]) -> bool:
    sample = " ".join(block.text[:200] for block in blocks[:30] if block.kind != "code")
    return sum(map(_ENGLISH.__contains__, sample.split())) * 120 > len(sample)


def _is_list_of_actions(items: list[Block], is_english: bool) -> bool:
    is_numbered = _is_numbered(items[0])
    texts = [line for item in items for line in (item.text.split("\n") if item.kind == "paragraph" else [item.text])]
    if len(texts) < (2 if is_numbered else FEWEST_LISTED):
        return False
    if all(item.task for item in items):
        return True
    orders = sum(is_order(text) or bool(inline_commands(text)) for text in texts if not text.startswith(("[", "![")))
    if orders >= max(2, len(texts) * (1 / 3 if is_numbered else 0.6)):
        return True
    if is_english or not is_numbered or len(texts) < FEWEST_LISTED:
        return False
    return sum(map(_could_be_action, texts)) >= len(texts) * 0.7


def _could_be_action(text: str) -> bool:
    """In any language, a step is more than a name, and is no link, definition or question."""
    words = text.split(maxsplit=12)
    is_name = sum(word[0].isupper() for word in words) > len(words) * 0.6
    is_phrase = len(words) >= 3 or len(text.encode("utf-8", "replace")) >= len(text) + 8
    return is_phrase and not is_name and not _NOT_AN_ACTION.match(text[:300])
