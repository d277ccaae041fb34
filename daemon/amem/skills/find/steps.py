"""What counts as a step: commands, numbered actions and instructions. Structure decides first, verbs second."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from amem.evidence.passages import sentence_spans
from amem.evidence.words import has_cjk
from amem.skills.find.commands import Command, inline_commands, is_widget, read_code
from amem.skills.find.imperatives import is_imperative, names_a_job
from vault_schema.markdown import Block

StepKind = Literal["command", "snippet", "listed", "instruction"]
FEWEST_LISTED = 3
_SENTENCES_READ = 4
_WARNINGS = ("Never ", "Do not ", "Don't ", "Don’t ")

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
_STEP_LABEL = re.compile(
    r"\W{0,3}(?:(?:step|étape|schritt|paso|passo|krok|stap|adım|шаг|步骤|步驟|手順|ステップ) ?[\d一二三四五六七八九]"
    r"|第[\d一二三四五六七八九十]{1,2}步|\d\d? ?단계)",
    re.I,
)
_TYPED_NUMBER = re.compile(r"\d\d?(?:[、．）]|\\?[.)] |\.(?=[^\x00-\x7f]))|[（(]\d\d?[)）]|[①-⑳]")
_LEAD_LABEL = re.compile(r"\W{0,3}[^:：\n]{1,40}[:：]\W{0,3}")
_DEFINITION = re.compile(r"\*\*[^*\n]{1,60}\*\* ?[:：–—-]|\*\*[^*\n]{1,60}[:：]\*\*|!?\[|https?:")
_STATEMENT = re.compile(
    r"\b(?:est|sont|était|ist|sind|war|es|son|fue|é|são|è|sono|jest|są|był\w?|zijn|är|er|je|on|это|является)\b"
    r"|(?:이다|입니다|있다|です|である)\W*$|^(?:le|la|les|l['’]|der|die|das|el|los|las|il|de|het)\b",
    re.I,
)
_ENGLISH = re.compile(r"\b(?:the|and|of|to|with|for|that|are|you)\b")
_NOT_CHINESE = re.compile(r"[\u3040-\u30ff\uac00-\ud7af]")
_NARRATED = re.compile(
    r"(?:(?:Then|First|Next|Finally),? )?(?:I|[Ww]e) (?:then )?(?:\w+ed|ran|set|put|made|went|took)\b"
)
_GOAL = re.compile(
    r"\b(?:I (?:wanted|needed|want|need) to|figured out|[Hh]ere['’]s (?:how|the (?:recipe|fix|pattern|solution))"
    r"|[Tt]he (?:fix|solution|trick|workaround) (?:is|was)|worked for me)\b"
)
_TELLS_OF_USE = re.compile(
    r"\b(?:I|[Ww]e) (?:then )?(?:ran|used|added|checked|wrote|created|saved|put)\b.*:$|^To \w+ .*:$"
)
_FACT_TITLE = re.compile(r"\b(?:is|are|has|have|can|cannot|does|vs|why|what|difference)\b|是|区别|原理", re.I)


class Step(NamedTuple):
    kind: StepKind  # `snippet` is code or configuration to put somewhere; `listed` is an item of a procedure
    text: str  # as written
    first_line: int
    last_line: int
    command: Command | None = None


def content_blocks(blocks: Iterable[Block], title: str = "") -> list[Block]:
    """Without to-dos, template code, queries and comments. In a checklist, undated boxes are content."""
    kept: list[Block] = []
    in_checklist = is_checklist = bool(_CHECKLIST.search(title))
    is_todo_list = bool(_TODO_HEADING.fullmatch(title))
    todo_level = task_depth = 0
    in_comment = False
    for block in blocks:
        text = block.text
        if block.kind == "heading" and not (todo_level and block.level > todo_level):
            todo_level = block.level if _TODO_HEADING.fullmatch(text[:80]) else 0
            in_checklist = is_checklist or bool(_CHECKLIST.search(text))
        if block.depth < task_depth or (block.kind == "item" and block.depth == task_depth):
            task_depth = 0
        if block.kind == "code":
            is_content = not is_widget(block)
        else:
            is_task = block.task or (block.kind == "item" and _CUSTOM_TASK.match(text))
            if is_task and not task_depth and (not in_checklist or _DUE_DATE.search(text)):
                task_depth = block.depth
            is_content = not ((todo_level or is_todo_list) and block.depth) and not _TEMPLATE_CODE.search(text)
            if text.startswith("%%") or (in_comment and "%%" in text):
                in_comment ^= text.count("%%") % 2 == 1
                is_content = False
        if is_content and not task_depth and not in_comment:
            kept.append(block)
    return kept


def find_steps(blocks: list[Block], title: str = "") -> list[Step]:
    """The steps of a note's `content_blocks`, in order."""
    steps: list[Step] = []
    listed = set(_procedure_items(blocks))
    shows_how = names_a_job(title) or any(_GOAL.search(block.text, 0, 400) for block in blocks[:3])
    states_a_fact = not shows_how and _FACT_TITLE.search(title) and not title.lower().startswith("how ")
    lead_in = ""
    for position, block in enumerate(blocks):
        lines = block.first_line, block.last_line
        if block.kind == "code":
            role, commands = read_code(block)
            steps += (Step("command", c.text, c.first_line, c.last_line, c) for c in commands)
            if role in ("config", "source") and (shows_how or (not states_a_fact and _asks_for_code(lead_in))):
                steps.append(Step("snippet", block.text, *lines))
            continue
        lead_in = block.text
        if position in listed and block.kind == "paragraph":
            steps += _typed_steps(block)
        elif position in listed:
            steps.append(Step("listed", block.text, *lines))
        elif block.kind in ("paragraph", "item"):
            steps += (Step("instruction", text, *lines) for text in _first_sentences(block) if is_imperative(text))
        steps += (Step("command", c.text, *lines, c) for c in inline_commands(block.text, block.first_line))
    return steps


def count_steps(steps: list[Step]) -> int:
    """As a reader counts: a block of commands is one step with the sentence that leads to it."""
    count = 0
    steps = [step for step in steps if step.kind != "instruction" or not step.text.startswith(_WARNINGS)]
    for before, step in zip([None, *steps], steps, strict=False):
        is_code = step.kind in ("command", "snippet")
        reach = 1 if before and before.kind in ("command", "snippet") else 4
        count += not (before and step.first_line <= before.last_line + is_code * reach)
    return count


def is_procedure(steps: list[Step], title: str, prose_chars: int) -> bool:
    """True if the steps are enough to follow, and not a stray remark in a long text."""
    kinds = [step.kind for step in steps]
    to_run = kinds.count("command") + kinds.count("snippet")
    listed, told = kinds.count("listed"), kinds.count("instruction")
    is_job = names_a_job(title)
    if prose_chars > (3 * to_run + listed + told) * (1500 if is_job else 600):
        return False
    if to_run or listed >= 2:
        return True
    return told >= 2 if is_job else told >= 4 and prose_chars < told * 300


def _typed_steps(block: Block) -> Iterator[Step]:
    """Markdown does not know `1、` or `Step 1`, so several such lines are one paragraph."""
    lines = block.text.split("\n")
    starts = [at for at, line in enumerate(lines) if not at or _TYPED_NUMBER.match(line) or _STEP_LABEL.match(line)]
    for start, end in pairwise([*starts, len(lines)]):
        yield Step("listed", "\n".join(lines[start:end]), block.first_line + start, block.first_line + end - 1)


def _first_sentences(block: Block) -> Iterator[str]:
    text = block.text
    for start, end in islice(sentence_spans(text), _SENTENCES_READ):
        yield text[start:end].replace("\n", " ")


def _asks_for_code(lead_in: str) -> bool:
    text = lead_in[-300:].replace("\n", " ")
    last = text.rpartition(". ")[2].rpartition("。")[2]
    return bool(is_imperative(last) or _TELLS_OF_USE.search(last) or names_a_job(text[:80]) or _GOAL.search(text))


def _procedure_items(blocks: list[Block]) -> Iterator[int]:
    """Positions of the blocks that are labelled as steps or stand in a list of actions."""
    runs: list[list[int]] = []
    open_runs: dict[tuple[int, bool], list[int]] = {}
    for position, block in enumerate(blocks):
        if block.kind not in ("heading", "paragraph", "item"):
            continue
        if _STEP_LABEL.match(block.text):
            yield position
        elif block.kind == "item" or _TYPED_NUMBER.match(block.text):
            shape = (block.depth - block.level, block.ordered or block.kind != "item")
            if shape not in open_runs:
                runs.append(open_runs.setdefault(shape, []))
            open_runs[shape].append(position)
        elif block.kind == "heading":
            open_runs = {shape: run for shape, run in open_runs.items() if -block.level < shape[0] < 0}
    if not runs:
        return
    sample = " ".join(block.text[:200] for block in blocks[:30] if block.kind != "code")
    for run in runs:
        if _is_list_of_actions([blocks[position] for position in run], sample):
            yield from run


def _is_list_of_actions(items: list[Block], sample: str) -> bool:
    numbered = items[0].ordered or items[0].kind != "item"
    texts = [line for item in items for line in (item.text.split("\n") if item.kind == "paragraph" else [item.text])]
    if len(texts) < (2 if numbered else FEWEST_LISTED):
        return False
    if all(item.task for item in items):
        return True
    actions = sum(map(_is_action, texts))
    if actions >= max(2, len(texts) * (0.34 if numbered else 0.6)):
        return True
    # English and Chinese verbs are known well enough for their absence to mean something.
    is_known = len(_ENGLISH.findall(sample)) * 120 > len(sample) or (
        has_cjk(sample) and not _NOT_CHINESE.search(sample)
    )
    if is_known or not numbered or len(texts) < FEWEST_LISTED:
        return False
    return sum(map(_could_be_action, texts)) >= len(texts) * 0.7


def _is_action(text: str) -> bool:
    if text.startswith(("[", "![")):
        return False
    first = text[:300].replace("\n", " ").partition(". ")[0]
    if is_imperative(first) or _NARRATED.match(text) or inline_commands(text):
        return True
    label = _LEAD_LABEL.match(text)
    return label is not None and is_imperative(text[label.end() : 300])


def _could_be_action(text: str) -> bool:
    """In any language, a step is more than a name, and is no question, link, definition or statement."""
    words = text.split(maxsplit=12)
    is_name = sum(word[0].isupper() for word in words) > len(words) * 0.6
    is_phrase = len(words) >= 3 or (has_cjk(text) and len(text) >= 8)
    return is_phrase and not (
        is_name or text.endswith(("?", "？")) or _DEFINITION.match(text) or _STATEMENT.search(text[:120])
    )
