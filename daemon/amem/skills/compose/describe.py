"""A skill's title, name and description, in the words that the user's notes and searches use."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

from amem.evidence.words import STOP_WORDS, fold, has_cjk, stem, terms, words
from amem.skills.compose.plan import Plan
from amem.skills.compose.sources import SourceNote, is_safe_label
from amem.skills.compose.stages import note_title
from amem.skills.compose.wording import capitalised
from amem.skills.find import verbs
from amem.skills.find.imperatives import base_verb, names_a_job
from amem.skills.find.programs import EVERYDAY
from amem.vault.vault import Vault
from vault_schema.skill import skill_name
from vault_schema.text import squeeze

# Twenty descriptions of this length fit Claude Code's listing of about 8,000 characters, with short ones to spare.
_AIMED_CHARS = 480
_MOST_NAME_WORDS = 6
_MOST_QUERIES = 3
_BLAND_TAGS = frozenset("clippings clipping til inbox todo note notes howto how-to reference article readwise".split())
_NOT_IN_NAME = frozenset("a an the your my some using use le la les l d un une des du de der die das el".split())


def skill_title(plan: Plan) -> str:
    """The title that the other notes agree with most, without what only its own note is about."""
    notes = [reading.note for reading in plan.readings]
    if not notes:
        return "Untitled skill"
    vocabulary = {note.path: set(terms(f"{note.title} {note.text[:20_000]}")) for note in notes}

    def spread(term: str) -> int:
        return sum(term in known for known in vocabulary.values())

    def merit(note: SourceNote) -> float:
        own = set(terms(note.title))
        agreed = sum(spread(term) for term in own) / max(1, len(own)) / len(notes)
        is_job = names_a_job(note.title) and not note.title.lower().startswith("using")
        return agreed + 0.15 * is_job + 0.3 * (note is notes[0]) + 0.2 * len(own & plan.topic) / max(1, len(plan.topic))

    title = note_title(max(notes, key=merit)).replace("`", "")
    if len(notes) < 3 or has_cjk(title):
        return capitalised(title)
    kept = title.split(" ")
    for position in range(len(kept) - 2, 0, -1):
        word, following = kept[position], kept[position + 1]
        is_modifier = following.lower() not in STOP_WORDS and kept[position - 1].lower() in ("a", "an", "the")
        if is_modifier and terms(word) and all(spread(term) <= 1 for term in terms(word)):
            del kept[position]
            if kept[position - 1] != "the":
                kept[position - 1] = "an" if following[0].lower() in "aeio" else "a"
    return capitalised(" ".join(kept))


def name_for(title: str, plan: Plan) -> str:
    """The title's words in ASCII, with the main tool if the title leaves it out."""
    chinese = [verbs.CHINESE[verb] for verb in sorted(verbs.CHINESE, key=title.find) if verb in title]
    parts = [word for word in skill_name(title).split("-") if word and word not in _NOT_IN_NAME]
    parts = [*chinese[:2], *parts][:_MOST_NAME_WORDS]
    while parts and parts[-1] in STOP_WORDS and parts[-1] not in ("up", "out", "off"):
        parts.pop()
    tool = next((key.split()[0] for key in _shared_keys(plan) if not key.startswith(("file ", "install "))), "")
    if tool and skill_name(tool) not in "-".join(parts) and len(plan.steps) <= 4:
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
    said = set(terms(title))

    def adding(phrases: Iterable[str], room: int) -> list[str]:
        """The phrases that bring a new word, as far as there is room."""
        chosen = []
        for phrase in map(_plain, phrases):
            if set(terms(phrase)) - said and len(phrase) + 2 <= room:
                chosen.append(phrase)
                said.update(terms(phrase))
                room -= len(phrase) + 2
        return chosen

    notes = [reading.note for reading in plan.readings]
    wishes = adding([*(note_title(note) for note in notes), *(name for note in notes for name in note.names)], 230)
    searches = adding(requests, 100)
    keywords = adding([*(tag for note in notes for tag in _tags(note)), *_tools(plan)], 110)
    room = _AIMED_CHARS - 70 - len(title) - len(", ".join([*wishes, *searches, *keywords]))
    keywords += adding(_shared_words(plan), min(room // 2, 70))
    room = _AIMED_CHARS - 70 - len(title) - len(", ".join([*wishes, *searches, *keywords]))
    steps = adding((text for text in step_titles if not text.startswith(("Run `", "Write `"))), min(room, 140))
    jobs = [_lower(wish) for wish in wishes if base_verb(wish.split(" ")[0].lower())]
    others = [wish for wish in wishes if _lower(wish) not in jobs]
    occasions = [
        f"wants to {_listed(jobs)}" if jobs else "wants to do this",
        f"asks about {_listed([f'“{text}”' for text in (*others, *searches)])}" if others or searches else "",
        f"mentions {_listed(keywords)}" if keywords else "",
    ]
    what = _plain(title)[:200] + (f": {', '.join(map(_lower, steps))}" if len(steps) > 1 else "")
    return f"{what}. Use when the user {', or '.join(filter(None, occasions))}."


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


def _shared_keys(plan: Plan) -> list[str]:
    counts = Counter(key for stages in plan.stages.values() for key in sorted({k for s in stages for k in s.keys}))
    enough = min(2, len(plan.readings))
    return [key for key, count in counts.most_common() if count >= enough and key.split()[0] not in EVERYDAY]


def _tools(plan: Plan) -> list[str]:
    """The programs and files of the procedure, those of the most notes first."""
    found = []
    for step in sorted(plan.steps, key=lambda step: -step.support):
        if step.support == 1 and len(plan.steps) > 6 and len(plan.readings) > 1:
            break
        for action in (action for stage in step.stages for action in stage.actions[:2]):
            if action.snippet and action.snippet.file and step.support > 1:
                found.append(action.snippet.file.rpartition("/")[2])
            found += (command.action for command in action.commands[:2] if command.program not in EVERYDAY)
    return found


def _shared_words(plan: Plan) -> list[str]:
    """Words that several of the notes open with or explain their steps with, as they spell them."""
    spelled: dict[str, str] = {}
    spread: Counter[str] = Counter()
    for reading in plan.readings:
        text = " ".join([*reading.opening[:4], *(line for action in reading.actions[:8] for line in action.lead)])
        found = re.findall(
            r"(?<![\w./-])[^\W\d_\u3040-\u9fff]{3,}(?![\w/'’-])", re.sub(r"`[^`]*`|\w+://\S+", " ", text)
        )
        own = {stem(fold(word)): word for word in reversed(found) if fold(word) not in STOP_WORDS}
        for term in sorted(own):
            if not base_verb(own[term].lower()) and term not in _PLAIN_WORDS:
                spelled.setdefault(term, own[term])
                spread[term] += 1
    return [spelled[term] for term, count in spread.most_common() if count >= 2]


_PLAIN_WORDS = frozenset(
    terms("command flag following want need like new specific way used example first time good work make sure file")
)
