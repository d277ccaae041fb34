"""OpenAlex's works search. A finding quotes the abstracts."""

import html
import re
from typing import Any

from amem.home.home import Home
from amem.net.fetch import HttpReply
from amem.topics.query import ResearchQuery
from amem.topics.sources.service import MAX_PAGES, Service, SourceFailure, api_key, author_list, dig, json_object
from amem.topics.texts import SourceText, fetched_text

KEY_SETTING = "topics.openalex.api_key_env"
# A search costs the same whatever its page size, and many works have no abstract.
_PAGE_SIZE = 50
_MOST_KEYWORDS = 6
_SEARCH_CREDITS = 10
_FIELDS = (
    "id,doi,ids,display_name,publication_date,type,is_retracted,primary_location,authorships,abstract_inverted_index"
)
_MARKUP = re.compile(r"</?(?:i|b|em|strong|su[bp]|scp|p|(?:jats|mml):\w+)\b[^<>]{0,200}>")


class OpenAlex:
    def __init__(self, home: Home) -> None:
        self._settings = home.config.topics.openalex
        self._wanted = home.config.topics.sources_per_question
        key = api_key(self._settings.api_key_env, KEY_SETTING)
        self._service = Service("OpenAlex", home, self._judge, frozenset({403, 429}), key=key)

    def search(self, query: ResearchQuery) -> list[SourceText]:
        # In upper case these would be operators, and every word must match.
        words = [word.lower() for word in query.keywords]
        works = self._works(" ".join(words[:_MOST_KEYWORDS])) if words else []
        if not works and len(words) > 3:
            works = self._works(" ".join(words[:3]))
        return works

    def _works(self, search: str) -> list[SourceText]:
        found: list[SourceText] = []
        params: dict[str, str | int] = {"search": search, "per_page": _PAGE_SIZE, "select": _FIELDS}
        if self._service.key:
            params["api_key"] = self._service.key
        for page in range(1, MAX_PAGES + 1):
            data = self._service.json(
                self._service.get(f"{self._settings.url.rstrip('/')}/works", {**params, "page": page})
            )
            if not isinstance(data.get("results"), list):
                raise self._service.unreadable()
            for work in data["results"]:
                if len(found) < self._wanted and (text := _work(work)):
                    found.append(text)
            if (
                len(found) >= self._wanted
                or not data["results"]
                or page * _PAGE_SIZE >= dig(data, int, "meta", "count")
            ):
                break
        return found

    def _judge(self, reply: HttpReply) -> None:
        data = json_object(reply)
        message = self._service.quoted(f"{dig(data, str, 'error')}: {dig(data, str, 'message')}".strip(": "))
        is_throttle = re.search(r"rate|too many|slow", message, re.I) or reply.retry_after is not None
        if reply.status == 401 or (reply.status == 403 and self._service.key and not is_throttle):
            step = f"put a valid key in the variable that `{KEY_SETTING}` names, then re-run `conduct`"
            raise SourceFailure("bad_key", f"OpenAlex wants a valid key (HTTP {reply.status})", step, halts=True)
        if reply.status == 409 or (reply.status == 429 and _is_spent(reply, message)):
            step = "the key's daily budget is spent; re-run `conduct` after it resets at midnight UTC"
            if not self._service.key:
                step = f"get a free key at openalex.org/settings/api, set `{KEY_SETTING}`, then re-run `conduct`"
            raise SourceFailure("budget_exhausted", "OpenAlex budget exhausted", step, halts=True)
        if reply.status == 400:
            step = "reword the question in the outline, then re-run `conduct`"
            raise SourceFailure("bad_request", f"OpenAlex refused the search: {message}", step)


def _is_spent(reply: HttpReply, message: str) -> bool:
    """A 429 is either the day's budget or too many requests in a second."""
    try:
        required = float(reply.headers.get("x-ratelimit-credits-required", _SEARCH_CREDITS))
        return float(reply.headers["x-ratelimit-remaining"]) < required
    except (KeyError, ValueError):
        return bool(re.search(r"daily|budget|credit", message, re.I))


def work_tier(work: Any) -> int:
    if dig(work, bool, "is_retracted"):
        return 3
    version, source = dig(work, str, "primary_location", "version"), dig(work, dict, "primary_location", "source")
    is_listed = any(name in dig(source, list, "listed_in") for name in ("medline", "cwts-core"))
    is_preprint = dig(work, str, "type") == "preprint"
    reviewed = dig(source, str, "type") in ("journal", "conference") and version in (
        "publishedVersion",
        "acceptedVersion",
    )
    if not is_preprint and (reviewed or dig(source, bool, "is_core") or is_listed):
        return 1
    return 2 if is_preprint or dig(source, str, "type") == "repository" or version == "submittedVersion" else 3


def _plain(text: str) -> str:
    return _MARKUP.sub("", html.unescape(text))


def _work(work: Any) -> SourceText | None:
    index = dig(work, dict, "abstract_inverted_index")
    placed = {place: word for word in index for place in dig(index, list, word) if isinstance(place, int)}
    identifier, doi = dig(work, str, "id"), dig(work, str, "doi")
    url = next((link for link in (doi, identifier) if link.startswith(("https://", "http://"))), "")
    if not placed or not url:
        return None
    abstract = re.sub(
        r"^(?:Abstract|ABSTRACT)[:.]? (?=[A-Z])", "", _plain(" ".join(placed[place] for place in sorted(placed)))
    )
    details = {
        "doi": doi.partition("doi.org/")[2],
        "openalex_id": identifier.rpartition("/")[2],
        "pmid": dig(work, str, "ids", "pmid").rstrip("/").rpartition("/")[2],
        "published": dig(work, str, "publication_date"),
        "type": dig(work, str, "type"),
        "authors": author_list([dig(entry, str, "author", "display_name") for entry in dig(work, list, "authorships")]),
    }
    title = _plain(dig(work, str, "display_name") or dig(work, str, "title"))
    venue = dig(work, str, "primary_location", "source", "display_name")
    marks = ("retracted",) if dig(work, bool, "is_retracted") else ()
    return fetched_text(title, url, abstract, work_tier(work), venue, details, marks)
