"""A skill's title, name and description, in the words that the user's notes and searches use."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from posixpath import basename

from amem.evidence.stop_words import STOP_WORDS
from amem.evidence.words import fold, has_cjk, terms, words
from amem.skills.compose import verbs
from amem.skills.compose.imperatives import base_verb, names_a_job
from amem.skills.compose.plan import Plan
from amem.skills.compose.snippets import INSTALLERS, file_names
from amem.skills.compose.sources import SourceNote, is_safe_label
from amem.skills.compose.stages import note_title
from amem.skills.compose.wording import capitalised, is_vague
from amem.skills.find.programs import EVERYDAY
from amem.vault.vault import Vault
from vault_schema.markdown import plain_text
from vault_schema.skill import skill_name
from vault_schema.text import squeeze

# Twenty descriptions of this length fit Claude Code's listing of about 8,000 characters, with short ones to spare.
_AIMED_CHARS = 480
_MOST_NAME_WORDS = 6
_MOST_QUERIES = 3
_COMMON_TOOLS = EVERYDAY | INSTALLERS | {"", "chown", "curl", "wget", "python", "python3", "systemctl"}
_BLAND_TAGS = frozenset("clippings clipping til inbox todo note notes howto how-to reference article readwise".split())
_PROPER_NAME = re.compile(r"(?:(?<=[a-z,] )[A-Z][a-z]{3,}+(?![\w'’])|\b[A-Z][a-z]++[A-Z]\w++)(?: [A-Z][a-z]++)*+", re.A)
# These come up in too many other jobs to call for one skill.
_TOO_BROAD = frozenset(
    "amazon apple chrome debian github gitlab google homebrew java javascript linux microsoft python ubuntu windows "
    "cargo clang dig gcc git go gzip jq make node npm ping tar unzip zip "
    "makefile package.json pyproject.toml readme.md requirements.txt setup.py index.html".split()
) | {f"git {action}" for action in "add checkout clone commit log pull push remote status".split()}
_AIM = re.compile(
    r"(?:\b(?:helps|lets|allows) you(?: to)?|\b(?:is|be) used (?:to|for)|\btool for|^If you (?:want|need) to|\bway to)"
    r"(?: \w+ly)? ([a-z]+) ([^,;:()]{8,}?)(?=[,;:()]| -+ |\.?$)"
)
_PLAIN_WORDS = frozenset(terms("command example flag follow like look make need specific using want"))
_NOT_IN_NAME = frozenset("a an the your my some le la les l d un une des du de der die das el".split())


def skill_title(plan: Plan) -> str:
    """The title that the other notes agree with most, without what only its own note is about."""
    notes = [reading.note for reading in plan.merged]
    if not notes:
        return "Untitled skill"
    vocabulary = {note.path: set(terms(f"{note.title} {note.text[:20_000]}")) for note in notes}

    def spread(term: str) -> int:
        return sum(term in known for known in vocabulary.values())

    def merit(note: SourceNote) -> float:
        own = set(terms(note.title))
        agreed = sum(spread(term) for term in own) / max(1, len(own)) / len(notes)
        is_job = names_a_job(note.title) and not note.title.lower().startswith("using")
        return agreed + 0.6 * is_job + 0.3 * (note is notes[0]) + 0.2 * len(own & plan.topic) / max(1, len(plan.topic))

    def covers(note: SourceNote) -> bool:
        steps = sum(any(stage.note is note for stage in step.stages) for step in plan.steps)
        own = set(terms(note.title))
        is_about_it = len(own & vocabulary[notes[0].path]) >= 0.75 * len(own)
        return note is notes[0] or (
            is_about_it and steps * 2 >= len(plan.steps) and steps * 2 > len(plan.stages[note.path])
        )

    title = note_title(max(filter(covers, notes), key=merit)).replace("`", "")
    if len(notes) < 3 or has_cjk(title):
        return capitalised(title)
    kept = title.split(" ")
    for position in range(len(kept) - 2, 0, -1):
        word, following = kept[position], kept[position + 1]
        is_modifier = following.lower() not in STOP_WORDS and kept[position - 1].lower() in ("a", "an")
        if is_modifier and terms(word) and all(spread(term) <= 1 for term in terms(word)):
            del kept[position]
            kept[position - 1] = "an" if re.match("[aeioAEIO]|[FHLMNRSX][A-Z]", following) else "a"
    return capitalised(" ".join(kept))


def name_for(title: str, plan: Plan) -> str:
    """The title's words in ASCII, with the main tool if the title leaves it out."""
    found = (verb for verb in sorted(verbs.CHINESE, key=title.find) if verb in title and verb != "使用")
    chinese = [verbs.CHINESE[verb] for verb in found]
    if has_cjk(title) and not re.search("[A-Za-z]{3}", title):
        labels = (label for note in plan.notes for label in (note_title(note), *note.names))
        if latin := next((label for label in labels if label.isascii() and " " in label), ""):
            return name_for(latin, plan)
    parts = [word for word in skill_name(title).split("-") if word and word not in _NOT_IN_NAME]
    parts = [*chinese[:2], *parts]
    if len(parts) > _MOST_NAME_WORDS:
        parts = list(dict.fromkeys(word for word in parts if word not in STOP_WORDS - {"up", "without"} | {"using"}))
        parts = parts[1:] if parts[0] == "use" else parts
        # After the verb, the words that most titles have; a title ends with its most telling ones.
        spread = Counter(term for note in plan.notes for term in set(terms(note.title)))
        ranked = sorted(parts[:0:-1], key=lambda word: -sum(spread[term] for term in terms(word)))
        parts = [word for word in parts if word == parts[0] or word in ranked[: _MOST_NAME_WORDS - 2]]
    while parts and parts[-1] in STOP_WORDS and parts[-1] not in ("up", "out", "off"):
        parts.pop()
    tool = _shared_tool(plan)
    if tool and skill_name(tool) not in "-".join(parts) and len(plan.steps) <= 4 and len(parts) <= 5:
        parts.append(tool)
    if len(parts) < 2:
        labels = (label for note in plan.notes for label in (note.title, *note.names, *_tags(note)))
        parts += next(([name] for label in labels if (name := skill_name(label)) and name not in parts), [])
    if not re.search("[a-z]", "".join(parts)) or parts == chinese[:2]:
        parts += ["skill", hashlib.sha256(title.encode("utf-8", "replace")).hexdigest()[:6]]
    return skill_name("-".join(parts))


def user_requests(vault: Vault, notes: list[SourceNote]) -> list[str]:
    """Logged searches that found these notes, the most frequent first, cut down to words that the notes hold."""
    from amem.search.log import logged_queries

    ids = {note.entry.id for note in notes}
    queries = [logged.query for logged in logged_queries(vault) if ids.intersection(logged.note_ids[:3])]
    if not queries:
        return []
    text = fold(" ".join(f"{note.title} {note.text}" for note in notes))
    held = set(words(text))
    asked: Counter[str] = Counter()
    for query in queries:
        pieces = re.findall(r"[\u3040-\u9fff\uac00-\ud7af]+|[^\W\u3040-\u9fff\uac00-\ud7af]+", query.lower())
        kept = " ".join(piece for piece in pieces if (piece in text if has_cjk(piece) else held >= set(words(piece))))
        if len(terms(kept)) >= 2 and len(kept) <= 80 and is_safe_label(kept):
            asked[kept] += 1
    return sorted(asked, key=lambda query: (-asked[query], query))[:_MOST_QUERIES]


def describe(title: str, plan: Plan, step_titles: list[str], requests: list[str]) -> str:
    """The user's own words come first; the rest fills what room is left."""
    title = _plain(title)[:200]
    said = set(terms(title))
    left = _AIMED_CHARS - len(title) - 60

    def adding(phrases: Iterable[str], room: int, new_words: int = 1) -> list[str]:
        nonlocal left
        chosen = []
        for phrase in map(_plain, phrases):
            if len(set(terms(phrase)) - said) >= new_words and len(phrase) + 2 <= min(room, left):
                chosen.append(phrase)
                said.update(terms(phrase))
                room, left = room - len(phrase) - 2, left - len(phrase) - 2
        return chosen

    notes = [reading.note for reading in plan.readings]
    searches = adding([*(name for note in notes for name in note.names), *requests], 140)
    wishes = adding(map(note_title, notes), 220)
    named = _narrow([*_proper_names(plan), *_tools(plan)])
    keywords = adding([*_narrow(tag for note in notes for tag in _tags(note)), *named], 120)
    wishes += adding(_aims(plan), 130, new_words=2)
    steps = [
        _plain(text)
        for text in step_titles
        if (_is_job(text) or has_cjk(text)) and len(text) <= 45 and _speaks_for_itself(text, plan)
    ]
    steps = [text for text in steps if text not in wishes and not set(terms(text)) <= set(terms(title))]
    steps = steps if len(", ".join(steps)) <= min(left, 150) else []
    if len(steps) < 2:
        wishes += adding((text for text in steps if text == _plain(step_titles[0])), 50)
        steps = []
    keywords += adding(_narrow(basename(name) for text in step_titles for name in file_names(text)), 40)
    left -= len(", ".join(steps))
    said.update(terms(" ".join(steps)))
    keywords += adding(_shared_phrases(plan), 90)
    jobs = [_lower(wish) for wish in wishes if _is_job(wish)]
    quoted = [f"“{text}”" for text in (*(wish for wish in wishes if not _is_job(wish)), *searches)]
    if has_cjk(title):
        keywords += adding(
            (verbs.CHINESE[verb].replace("-", " ") for verb in verbs.CHINESE if verb in title.replace("使用", "")), 40
        )
    chinese = [text for text in quoted if re.search("[\u4e00-\u9fff]", text) and not re.search("[\u3040-\u30ff]", text)]
    quoted = [text for text in quoted if text not in chinese]
    occasions = [
        f"wants to {_listed(jobs)}" if jobs else "",
        f"asks about {_listed(quoted)}" if quoted else "",
        f"mentions {_listed(keywords)} in that context" if keywords else "",
    ]
    if not jobs and not quoted:
        occasions[0] = "asks for this"
    what = title + (f": {', '.join(map(_lower, steps))}" if steps else "")
    in_chinese = f" 当用户提到{'、'.join(chinese)}时使用。" if chinese else ""
    return f"{what}. Use when the user {'; or '.join(filter(None, occasions))}.{in_chinese}"


def _narrow(keywords: Iterable[str]) -> list[str]:
    return [keyword for keyword in keywords if keyword.lower() not in _TOO_BROAD]


def _speaks_for_itself(step_title: str, plan: Plan) -> bool:
    """Not a bare command, a pointer at something unseen, or one author's value."""
    if step_title.startswith(("Run `", "Use `")) or is_vague(step_title):
        return False
    return all(plan.substitutions.code(reading.note.path, step_title) == step_title for reading in plan.merged)


def _is_job(phrase: str) -> bool:
    return bool(base_verb(phrase.partition(" ")[0].lower())) and " " in phrase


def _plain(text: str) -> str:
    return squeeze(re.sub(r"[`<>]|-{3,}|\$(?=[\d{A])|(?<!\S)[@!]", "", text)).rstrip(".:。：")


def _lower(text: str) -> str:
    return text[0].lower() + text[1:] if base_verb(text.split(" ")[0].lower()) else text


def _listed(phrases: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def _tags(note: SourceNote) -> list[str]:
    tags = (tag.rpartition("/")[2] for tag in note.entry.tags if not tag.startswith(("status/", "type/")))
    # A tag may stand on a line that was left out.
    return [tag for tag in tags if tag not in _BLAND_TAGS and tag in note.text.lower() and is_safe_label(tag)]


def _shared_tool(plan: Plan) -> str:
    used = ({c.program for action in reading.actions for c in action.commands} for reading in plan.readings)
    counts = Counter(program for programs in used for program in sorted(programs - _COMMON_TOOLS))
    return next((program for program, count in counts.most_common(1) if count >= 2), "")


def _tools(plan: Plan) -> list[str]:
    """The programs and files of the procedure, those of the most notes first."""
    found = []
    for step in sorted(plan.steps, key=lambda step: -step.support):
        if step.support == 1 and len(plan.steps) > 6 and len(plan.readings) > 1:
            break
        stages = step.stages if len(plan.steps) <= 6 else step.stages[:1]
        for action in (action for stage in stages for action in stage.actions[:2]):
            if action.snippet and action.snippet.file and step.support > 1:
                found.append(basename(action.snippet.file))
            found += (command.action for command in action.commands[:2] if command.program not in _COMMON_TOOLS)
    return found


def _proper_names(plan: Plan) -> list[str]:
    """Products and places that the notes' sentences name: in two notes, or in the most typical note's opening."""
    spread: Counter[str] = Counter()
    for rank, reading in enumerate(plan.readings):
        said = [*reading.opening[:4], *(line for action in reading.actions[:8] for line in action.lead)]
        text = re.sub(r"`[^`]*`|(?<!\w)\w++://\S+", "", "\n".join(said))
        spread.update(list(dict.fromkeys(_PROPER_NAME.findall(text))))
        if rank == 0 and reading.opening:
            spread.update(name for name in _PROPER_NAME.findall(reading.opening[0]) if not name.istitle())
    enough, most = min(2, len(plan.readings)), len(plan.readings) // 2 + 1
    return [name for name, count in spread.most_common(6) if count >= (most if name.istitle() else enough)]


def _shared_phrases(plan: Plan) -> list[str]:
    """Pairs of words, such as "working tree", that the sentences of several notes have."""
    spread: Counter[str] = Counter()
    for reading in plan.merged:
        prose = plain_text("\n".join(b.text for b in reading.note.blocks[:40] if b.kind in ("paragraph", "item")))
        tokens = re.findall(r"[^\W\d_]{3,}+(?![\w'’/-])|\S+", re.sub(r"`[^`]*`|(?<!\w)\w++://\S+", ".", prose).lower())
        pairs = (pair for pair in pairwise(tokens) if all(map(_could_name, pair)))
        spread.update(list(dict.fromkeys(map(" ".join, pairs))))
    return [phrase for phrase, count in spread.most_common(6) if count >= 2]


def _could_name(token: str) -> bool:
    word = fold(token)
    if not word.isalpha() or has_cjk(word) or word in STOP_WORDS or word.endswith(("ly", "ed")) or len(word) < 4:
        return False
    return _PLAIN_WORDS.isdisjoint(terms(word))


def _aims(plan: Plan) -> list[str]:
    """What the notes say the job is for: "helps you track down the commit that broke it"."""
    found = []
    for reading in plan.readings:
        for sentence in (*reading.opening[:4], *(line for action in reading.actions[:1] for line in action.lead)):
            aim = _AIM.search(sentence)
            if aim and (verb := base_verb(aim[1])) and not re.search(r"\b(?:it|this|that|these|them)$", aim[2]):
                phrase = f"{verb} {aim[2].strip()}"
                if 3 <= phrase.count(" ") <= 11 and (not plan.topic or plan.topic.intersection(terms(sentence))):
                    found.append(phrase)
    return sorted(found, key=len)[:2]
