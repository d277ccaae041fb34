"""One note as a procedure: what it needs, then its actions, each with the sentences that explain it."""

import re

from amem.evidence.passages import split_sentences
from amem.evidence.words import terms, words
from amem.skills.compose import cues
from amem.skills.compose.imperatives import is_imperative
from amem.skills.compose.markup import is_active
from amem.skills.compose.outline import Action, Reading, Remark, Section, sections_of
from amem.skills.compose.snippets import (
    EDITORS,
    Snippet,
    command_key,
    commented_parts,
    read_snippet,
    snippet_keys,
    with_file_name,
)
from amem.skills.compose.sources import SourceNote
from amem.skills.compose.wording import (
    COLONS,
    capitalised,
    closed,
    gist_of,
    impersonal,
    is_filler,
    is_usable,
    joined,
    readable,
    shown_title,
)
from amem.skills.find.commands import inline_commands, read_code
from amem.skills.find.steps import content_blocks
from vault_schema.markdown import Block
from vault_schema.text import squeeze

MAX_ACTIONS = 150
_IMAGE = re.compile(r"!\[\[[^\[\]]*+\]\]|!\[[^\[\]]*+\]\([^()]*+\)")
_MOST_SENTENCES = 40
_MOST_LEAD_WORDS = 60


def read_note(note: SourceNote) -> Reading:
    reading = _Reader(note, content_blocks(note.blocks, note.title), lenient=False).read()
    if reading.actions:
        return reading
    # Whoever asks for a skill from a bare list or a row of boxes means those as its steps.
    return _Reader(note, content_blocks(note.blocks, "checklist"), lenient=True).read()


def _sentences(block: Block) -> list[str]:
    if block.kind not in ("paragraph", "item"):
        return []
    text = re.sub(r"^\[!(?:warning|caution|danger|important)\][+-]?(?: *\w+)?\n", "Warning: ", block.text, flags=re.I)
    text = re.sub(r"^\[![\w-]+\][+-]?[^\n]{0,40}\n", "", text)
    if re.fullmatch(r"\[[^\[\]]*+\]\([^()]*+\)|\[\[[^\[\]]*+\]\]", text):
        return []
    found = split_sentences(readable(text))[:_MOST_SENTENCES]
    return [sentence for sentence in found if is_usable(sentence) and not is_active(sentence)]


class _Reader:
    def __init__(self, note: SourceNote, blocks: list[Block], lenient: bool) -> None:
        self.note = note
        self.lenient = lenient
        self.reading = Reading(note, sections_of(blocks, note.title))
        self.snippets = {id(block): read_snippet(block) for block in blocks if block.kind == "code"}
        self.has_code = any(snippet and snippet.language != "text" for snippet in self.snippets.values())
        self.code_so_far = ""
        self.coded = {key for snippet in self.snippets.values() if snippet for key in snippet_keys(snippet)}
        self.count = 0
        self.takes_points: Action | None = None
        self.follows_action = False  # nothing was dropped since the last action, so "This" still means it

    def read(self) -> Reading:
        for section in self.reading.sections:
            self.takes_points, self.follows_action = None, False
            if section.role != "furniture":
                self._read_section(section)
        return self.reading

    def _read_section(self, section: Section) -> None:
        # A screenshot under "Open the settings:" is not what that sentence introduces.
        blocks = [block for block in section.blocks if block.kind != "html" and not _IMAGE.fullmatch(block.text)]
        used_code = None
        for position, block in enumerate(blocks):
            if self.count >= MAX_ACTIONS:
                return
            following = blocks[position + 1] if position + 1 < len(blocks) else None
            if block.kind == "code":
                if block is not used_code and (snippet := self._wanted(block, [], section)):
                    self._add_code(section, block, block, [], snippet)
                continue
            sentences = _sentences(block)
            code = following if following and following.kind == "code" else None
            used_code = code or used_code
            if code and (snippet := self._wanted(code, sentences, section)):
                self._add_code(section, block, code, sentences, snippet)
                continue
            if code and sentences and sentences[-1].endswith(COLONS):
                opener = sentences.pop()
                if inline_commands(opener) or (block.kind == "item" and block.ordered):
                    sentences.append(closed(opener, "."))
            if block.kind == "item":
                self._read_item(section, block, sentences, _list_around(blocks, position))
            else:
                self._read_prose(section, block, sentences, following)

    def _wanted(self, block: Block, sentences: list[str], section: Section) -> Snippet | None:
        """The block's snippet, unless it shows a result or repeats part of an earlier one."""
        snippet = self.snippets[id(block)]
        if snippet is None:
            return None
        last = sentences[-1] if sentences else ""
        flat = squeeze(snippet.text.replace("\\\n", " "))
        if len(flat) > 30 and flat in self.code_so_far:
            return None
        if snippet.commands:
            return snippet
        is_order = is_imperative(impersonal(last, as_order=True))
        if cues.SHOWS_OUTPUT.search(last) and (not is_order or cues.OUTCOME.search(last)):
            return None
        previous = section.actions[-1] if section.actions else None
        edited = [c.text for c in previous.commands[-1:] if c.program in EDITORS] if previous else []
        snippet = with_file_name(snippet, *reversed(sentences), *edited, section.heading)
        if not sentences and previous and previous.commands and not edited and snippet.language in ("json", "text"):
            return None
        if snippet.language == "text" and not edited:
            is_shaped = read_code(block).role != "output" or snippet.text != block.text.strip("\n")
            # After "Run `df`:" comes output; after "Run `crontab -e` and add:" comes what to add.
            is_input = is_order and (cues.ENTERS.search(last) or not inline_commands(last))
            is_labelled = last.rstrip(":") == f"`{snippet.file}`"
            return snippet if (is_shaped and snippet.file) or is_input or is_labelled else None
        return snippet

    def _add_code(self, section: Section, intro: Block, code: Block, sentences: list[str], snippet: Snippet) -> None:
        listed = intro.kind == "item" and intro.depth == 1
        lead, earlier = (_kept(sentences)[:3], []) if listed else _lead(sentences)
        self._read_prose(section, intro, earlier, None)
        if not listed and len(self.snippets) <= 2 and (parts := commented_parts(snippet)):
            for comment, part in parts:
                said = [capitalised(text) for text in _kept([readable(comment)]) if not is_active(text)]
                lines = part.commands[0].first_line - 1, part.commands[-1].last_line
                self._add(Action(self.note, section, *lines, said, part))
            return
        gist = next(filter(None, map(gist_of, sentences[-1:] + lead)), "")
        gist = gist or next(filter(None, map(shown_title, sentences[-1:])), "")
        if not listed and section.actions and sentences and cues.INSTEAD.match(sentences[-1]):
            if snippet.file:
                lead = [f"Or, in `{snippet.file}`:"]
            elif lead:
                lead = [f"Or, {lead[-1][0].lower()}{lead[-1][1:]}"]
        lines = intro.first_line, code.last_line
        self._add(Action(self.note, section, *lines, lead, snippet, listed, intro.ordered, gist))
        if not snippet.commands:
            self.code_so_far += squeeze(snippet.text.replace("\\\n", " "))

    def _add(self, action: Action) -> Action:
        action.section.actions.append(action)
        self.count += 1
        self.takes_points, self.follows_action = None, True
        return action

    def _read_item(self, section: Section, block: Block, sentences: list[str], siblings: list[Block]) -> None:
        kept = _kept(sentences, as_order=section.role != "needs")
        if not kept:
            return
        text = " ".join(kept)
        previous = section.actions[-1] if section.actions else None
        orders = sum(_is_order(item) for item in siblings[:12]) / len(siblings[:12])
        amounts = sum(bool(cues.QUANTITY.match(item.text)) for item in siblings[:12]) / len(siblings[:12])
        if section.role in ("needs", "caution"):
            remarks = self.reading.needs if section.role == "needs" else self.reading.cautions
            remarks.append(Remark(self.note, text, block.first_line, block.last_line))
        elif block.depth > 1 and previous and previous.listed:
            self._add_point(previous, text, block)
        elif block.ordered and previous and not previous.listed and all(_explains(i.text, previous) for i in siblings):
            previous.remarks.append(kept[0])
            previous.last_line = block.last_line
        elif block.ordered and (orders >= 0.3 or not self.has_code):
            self._add_item(section, block, kept)
        elif self.takes_points and (self.has_code or orders < 0.5):
            self._add_point(self.takes_points, text, block)
        elif amounts > 0.5 and not self.has_code:
            self.reading.needs.append(Remark(self.note, text, block.first_line, block.last_line))
        elif (
            (orders >= 0.5 and not (previous and previous.snippet and not previous.listed))
            or self.lenient
            or section.role == "trouble"
        ):
            self._add_item(section, block, kept)
        else:
            self._read_prose(section, block, sentences, None)

    def _add_item(self, section: Section, block: Block, lead: list[str]) -> None:
        snippet = None
        labelled = re.fullmatch(r"([^`]+[:：]|) ?(`[^`]+`)[.。]?", lead[0])
        if labelled and (commands := inline_commands(labelled[2])):
            lead, snippet = [labelled[1], *lead[1:]], Snippet(commands[0].text, "bash", commands)
        lines = block.first_line, block.last_line
        action = self._add(Action(self.note, section, *lines, lead[:4], snippet, True, block.ordered))
        if snippet:
            action.lead, action.remarks = list(filter(None, lead[:1])), lead[1:]

    def _add_point(self, action: Action, text: str, block: Block) -> None:
        action.points.append(text)
        action.last_line = block.last_line

    def _read_prose(self, section: Section, block: Block, sentences: list[str], following: Block | None) -> None:
        opens_list = following is not None and following.kind == "item" and not following.ordered
        own: Action | None = None
        self.takes_points = None
        for position, sentence in enumerate(sentences):
            text = impersonal(sentence)
            order = impersonal(sentence, as_order=True)
            previous = section.actions[-1] if section.actions else None
            is_label = sentence.endswith(COLONS)
            if text and cues.NEED.match(text) and not is_label and not previous:
                self.reading.needs.append(Remark(self.note, text, block.first_line, block.last_line))
            elif (
                own
                and text
                and self.follows_action
                and len(words(" ".join([*own.lead, text]))) <= _MOST_LEAD_WORDS
                and len(own.lead) < 3
                and not (is_label and not opens_list)
            ):
                own.lead.append(text)
            elif (
                not (is_label and following and not opens_list and following.first_line <= block.last_line + 2)
                and order
                and self._is_action(sentence, order, section, block, position, previous)
            ):
                own = self._add(Action(self.note, section, block.first_line, block.last_line, [order]))
            elif opens_list and is_label and (gist := self._list_opener(sentence)):
                own = self._add(Action(self.note, section, block.first_line, block.last_line, [gist]))
            elif text and (opens_list or not is_label) and self._keep_remark(text, section, block, previous):
                self.follows_action = True
            else:
                self.follows_action = False
                if text and not self.count and not is_label:
                    self.reading.opening.append(text)
        if opens_list and self.follows_action and section.actions and sentences:
            action = section.actions[-1]
            if own or (action.remarks and action.remarks[-1].endswith(COLONS)):
                self.takes_points = action

    def _list_opener(self, sentence: str) -> str:
        if done := re.search(r"\bI (?:added|created|entered|set) these:$", sentence):
            return impersonal(done[0], as_order=True)
        return "" if self.has_code else gist_of(sentence)

    def _is_action(
        self, sentence: str, order: str, section: Section, block: Block, position: int, previous: Action | None
    ) -> bool:
        if section.role in ("needs", "caution") or is_filler(order):
            return False
        has_code = any(self.snippets.get(id(other)) for other in section.blocks)
        must_say_something = section.role == "trouble" or (
            not has_code and (section.is_numbered or section.role != "step")
        )
        if cues.STEP_NUMBER.match(sentence) or (not previous and must_say_something):
            return not cues.WARNING.match(order) or section.is_numbered
        new_commands = [
            key
            for key in map(command_key, inline_commands(order))
            if key and not any(known == key or known.startswith(f"{key} ") for known in self.coded)
        ]
        if not self.has_code and new_commands and self._is_most_specific(new_commands):
            return True
        is_shown = _has_screenshot(section, block, sentence)
        is_order = is_imperative(order) or (is_shown and cues.ON_SCREEN.search(order))
        if block.quoted or (block.depth and previous) or not is_order:
            return False
        if (cues.WARNING.match(order) or cues.RULE.match(order)) and previous:
            return False
        is_next = bool(cues.IN_SEQUENCE.match(sentence)) or is_shown
        if not self.has_code:
            is_asked = is_next or is_imperative(impersonal(sentence).removeprefix("You c"))
            return is_asked and not cues.WARNING.match(order)
        if cues.MENU_PATH.search(order) or cues.ON_SCREEN.search(order):
            return not re.match(r"(?i)(?:then )?you can", sentence) or bool(cues.MENU_PATH.search(order))
        is_plain_order = position == 0 and (is_next or sentence.startswith("All that "))
        return is_plain_order or (bool(new_commands) and order == impersonal(sentence))

    def _is_most_specific(self, keys: list[str]) -> bool:
        """Of `git bisect` and `git bisect log`, the first only names the tool."""
        mentioned = {command_key(command) for command in inline_commands(squeeze(self.note.text))}
        return any(not any(other.startswith(f"{key} ") for other in mentioned) for key in keys)

    def _keep_remark(self, text: str, section: Section, block: Block, previous: Action | None) -> bool:
        is_warning = cues.WARNING.search(text) is not None
        if section.role == "needs" or re.search(r"\boutput\b.{0,40} looked like this\b", text):
            return False
        if section.role == "caution" or (
            previous is None and cues.WARNING.match(text) and not (self.count and text.startswith("Note"))
        ):
            self.reading.cautions.append(Remark(self.note, text, block.first_line, block.last_line))
            return True
        is_after_list = previous is not None and previous.listed and not block.depth and section.role == "step"
        is_advice = (
            (cues.WARNING.match(text) or cues.RULE.match(text)) and "`" not in text and not cues.OUTCOME.search(text)
        )
        if previous and is_after_list and is_advice and len(previous.terms.intersection(terms(text))) < 2:
            self.reading.cautions.append(Remark(self.note, text, block.first_line, block.last_line))
            return False
        if previous is None or (cues.EFFECT.match(text) and not self.follows_action):
            return False
        explains_code = _explains(text, previous)
        is_wanted = (
            is_warning
            or cues.RULE.search(text)
            or cues.OUTCOME.search(text)
            or section.role == "trouble"
            or (self.follows_action and (cues.EFFECT.match(text) or explains_code or is_imperative(text)))
            or (block.quoted and explains_code)
        )
        last = previous.remarks[-1] if previous.remarks and self.follows_action else ""
        if previous.last_line >= block.first_line and cues.WARNING.search(last) and is_imperative(text):
            # What to do about a warning stays with it.
            previous.remarks[-1] = joined([last, text])
        elif is_wanted:
            previous.remarks.append(text)
            previous.last_line = max(previous.last_line, block.last_line)
        return bool(is_wanted)


def _explains(text: str, action: Action) -> bool:
    """Whether the text quotes a part of the action's code."""
    code = action.snippet.text if action.snippet else ""
    return any(span.removesuffix("()") in code for span in re.findall(r"`([^`]{2,})`", text) if span != "()")


def _has_screenshot(section: Section, block: Block, sentence: str) -> bool:
    if not sentence.endswith(COLONS):
        return False
    below = next((other for other in section.blocks if other.first_line > block.last_line), None)
    return below is not None and (below.text.startswith("<img") or bool(_IMAGE.fullmatch(below.text)))


def _kept(sentences: list[str], *, as_order: bool = True) -> list[str]:
    texts = (impersonal(sentence, as_order=as_order and not position) for position, sentence in enumerate(sentences))
    return [text for text in texts if text]


def _lead(sentences: list[str]) -> tuple[list[str], list[str]]:
    """The sentences that explain the code after them, and the earlier ones that they leave."""
    for position in range(len(sentences) - 1, max(-1, len(sentences) - 4), -1):
        text = impersonal(sentences[position], as_order=True)
        if not text or is_filler(text) or cues.MUSING.search(text):
            continue
        before = impersonal(sentences[position - 1], as_order=True) if position else ""
        leans_back = re.match(
            r"(?i)(?:instead|the (?:output|same)|this|that|it|just|do (?:that|this|so))\b", sentences[position]
        )
        before = before if len(words(f"{before} {text}")) <= _MOST_LEAD_WORDS else ""
        if before and (leans_back or cues.EFFECT.match(text) or cues.WARNING.search(before)) and not is_filler(before):
            return [before, text], sentences[: position - 1]
        return [text], sentences[:position]
    return [], sentences[:-1]


def _is_order(item: Block) -> bool:
    first = readable(item.text[:300])
    if first[:1].isdigit():
        return False
    after_label = first.partition(": ")[2]
    is_check = item.task or first.endswith(("?", "？"))
    return (
        is_check
        or is_imperative(impersonal(first, as_order=True))
        or is_imperative(after_label)
        or (first[:1] == "`" and bool(inline_commands(first)))
    )


def _list_around(blocks: list[Block], position: int) -> list[Block]:
    """The items of the list that this item is in, as far as a dozen blocks either way."""
    item = blocks[position]
    found = [item]
    for side in (blocks[max(0, position - 12) : position][::-1], blocks[position + 1 : position + 13]):
        for block in side:
            if block.depth < item.depth or (block.depth == item.depth and block.ordered != item.ordered):
                break
            found += [block] if block.kind == "item" and block.depth == item.depth else []
    return found
