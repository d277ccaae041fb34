"""Web search through SearXNG or Brave. A finding quotes the pages themselves, never the search's snippets."""

import re
import threading
from typing import Any, NamedTuple

from amem.errors import AmemError
from amem.home.home import Home
from amem.net.errors import NetworkSetupError
from amem.net.fetch import HttpReply, fetch
from amem.topics.query import ResearchQuery
from amem.topics.sources.service import LATER, Service, SourceFailure, api_key, as_step, author_list, dig, json_object
from amem.topics.sources.tiers import host_of, web_tier
from amem.topics.texts import SourceText, fetched_text
from vault_schema.markdown import parse_blocks, plain_text
from vault_schema.origin import canonical_url
from vault_schema.text import FormatError

QUOTA_EXHAUSTED = "web search quota exhausted"
_BRAVE_URL = "https://api.search.brave.com"
_MAX_URL_CHARS = 2000
# A question whose results keep failing gives up after this many tries for each page that it wants.
_TRIES_PER_PAGE = 3


class _Results(NamedTuple):
    found: list[Any]
    has_more: bool


class Web:
    """One for each run: it counts the searches, and fetches a page once however many questions lead to it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._settings = settings = home.config.topics.web
        self._is_brave = settings.provider == "brave"
        pause = float(self._is_brave) if settings.pause_seconds is None else settings.pause_seconds
        if self._is_brave:
            key = api_key(settings.api_key_env, "topics.web.api_key_env")
            self._service = Service("Brave", home, self._judge_brave, pause_seconds=pause, key=key, retry_hint=_reset)
        else:
            self._service = Service("SearXNG", home, self._judge_searxng, pause_seconds=pause)
        self._searches = 0
        self._guard = threading.Lock()
        self._turns: dict[str, threading.Lock] = {}
        self._pages: dict[str, SourceText | str] = {}
        self._setup_step = ""
        self.unread: list[str] = []

    def search(self, query: ResearchQuery, budget: int) -> list[SourceText]:
        wanted = self._home.config.topics.sources_per_question
        tried: dict[str, SourceText | str] = {}
        texts: list[SourceText] = []
        for page in range(max(budget, 1)):
            results = self._results(query.sentence, page)
            before = len(tried)
            for result in results.found:
                url = dig(result, str, "url")
                if not 0 < len(url) <= _MAX_URL_CHARS or (name := canonical_url(url)) in tried:
                    continue
                outcome = tried[name] = self._page(name, url, dig(result, str, "title"))
                if isinstance(outcome, SourceText):
                    texts.append(outcome)
                if len(texts) >= wanted or len(tried) >= wanted * _TRIES_PER_PAGE:
                    results = _Results([], False)
                    break
            if not results.has_more or len(tried) == before:
                break
        if tried and not texts:
            reason = f"none of the {len(tried)} results could be read; the first: {next(iter(tried.values()))}"
            raise SourceFailure(
                "pages_unreadable", reason, self._setup_step or f"see the warnings on each page, and {LATER}"
            )
        return texts

    def _results(self, text: str, page: int) -> _Results:
        with self._guard:
            if self._searches >= self._settings.max_searches:
                step = (
                    "re-run `conduct`, which starts a new count; or raise `topics.web.max_searches`, or lower the depth"
                )
                raise SourceFailure("quota_exhausted", QUOTA_EXHAUSTED, step, halts=True)
            self._searches += 1
        return self._brave(text, page) if self._is_brave else self._searxng(text, page)

    def _brave(self, text: str, page: int) -> _Results:
        params: dict[str, str | int] = {"q": " ".join(text.split()[:50])[:400], "count": 20, "offset": page}
        params |= {"text_decorations": "false", "result_filter": "web,query"}
        if self._settings.language:
            params["search_lang"] = self._settings.language.lower()
        if self._settings.country:
            params["country"] = self._settings.country.upper()
        headers = {"Accept": "application/json", "X-Subscription-Token": self._service.key}
        url = f"{(self._settings.url or _BRAVE_URL).rstrip('/')}/res/v1/web/search"
        data = self._service.json(self._service.get(url, params, headers))
        if data.get("type") != "search":
            raise self._service.unreadable()
        return _Results(dig(data, list, "web", "results"), dig(data, bool, "query", "more_results_available"))

    def _judge_brave(self, reply: HttpReply) -> None:
        error = dig(json_object(reply), dict, "error")
        code = dig(error, str, "code")
        limits, remaining = (_windows(reply, name) for name in ("limit", "remaining"))
        # A monthly limit of 0 means that there is none.
        month_is_spent = remaining[1:] == [0] and limits[1:] != [0]
        if (
            code in ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED")
            or reply.status == 402
            or (reply.status == 429 and month_is_spent)
        ):
            step = "raise your Brave plan's limit or wait for its month to end, then re-run `conduct`"
            raise SourceFailure("quota_exhausted", QUOTA_EXHAUSTED, step, halts=True)
        if code == "SUBSCRIPTION_TOKEN_INVALID" or reply.status in (401, 403):
            step = f"put a valid key in {self._settings.api_key_env}, then re-run `conduct`"
            raise SourceFailure("bad_key", "Brave refused the key", step, halts=True)
        if reply.status in (400, 422):
            reason = f"Brave refused the search: {self._service.quoted(dig(error, str, 'detail') or code)}"
            step = "reword the question in the outline, then re-run `conduct`"
            if self._settings.language or self._settings.country:
                step = f"check `topics.web.language` and `topics.web.country` against Brave's codes, or {step}"
            raise SourceFailure("bad_request", reason, step)

    def _searxng(self, text: str, page: int) -> _Results:
        # A word that starts with one of these picks an engine or a language, or redirects to another site.
        params: dict[str, str | int] = {"q": re.sub(r"(?<!\S)[!:<]+", "", text), "format": "json", "pageno": page + 1}
        url = f"{self._settings.url.rstrip('/').removesuffix('/search')}/search"
        if self._settings.language:
            params["language"] = self._settings.language
        # Its limiter refuses a request without this header. English is what it assumes anyway.
        data = self._service.json(self._service.get(url, params, {"Accept-Language": "en"}))
        if not isinstance(data.get("results"), list):
            raise self._service.unreadable()
        if not data["results"] and not page and (down := dig(data, list, "unresponsive_engines")):
            names = self._service.quoted(
                ", ".join(str(entry[0]) for entry in down if isinstance(entry, list) and entry)
            )
            raise SourceFailure("upstream_error", f"SearXNG's engines did not answer ({names})", LATER)
        return _Results(data["results"], has_more=True)

    def _judge_searxng(self, reply: HttpReply) -> None:
        if reply.status == 403:
            step = "add `json` to `search.formats` in its settings.yml, then re-run `conduct`"
            raise SourceFailure("misconfigured", "SearXNG does not answer in JSON (HTTP 403)", step, halts=True)
        if reply.status == 429 and reply.retry_after is None:
            step = "add this machine to `pass_ip` in SearXNG's limiter.toml, or wait an hour; then re-run `conduct`"
            raise SourceFailure("quota_exhausted", QUOTA_EXHAUSTED, step, halts=True)

    def _page(self, name: str, url: str, title: str) -> SourceText | str:
        """The page, or why it could not be read."""
        with self._guard:
            turn = self._turns.setdefault(name, threading.Lock())
        with turn:
            if name not in self._pages:
                try:
                    self._pages[name] = self._read(url, title)
                except (AmemError, FormatError) as error:
                    if isinstance(error, NetworkSetupError):
                        self._setup_step = as_step(error)
                    said = error.cause if isinstance(error, AmemError) else f"{url} {error.message}"
                    self._pages[name] = reason = self._service.quoted(said)
                    named = "a search result" if url in said else f"the search result {self._service.quoted(url)}"
                    self.unread.append(f"{named} was passed over: {reason}")
            return self._pages[name]

    def _read(self, url: str, title: str) -> SourceText:
        from amem.capture.page import decode_page, read_page

        reply = fetch(url, self._home.config.network)
        venue, tier = host_of(reply.url), web_tier(reply.url, self._settings)
        if reply.body.startswith(b"%PDF-"):
            from amem.capture.pdf import read_pdf

            page = read_pdf(reply.body, reply.url, self._home.config.capture)
        elif reply.media_type in ("text/plain", "text/markdown"):
            text = decode_page(reply.body, reply.charset)
            return fetched_text(title, reply.url, _without_links(text), tier, venue, {})
        elif "html" in reply.media_type or not reply.media_type:
            page = read_page(decode_page(reply.body, reply.charset), reply.url)
        else:
            raise FormatError(f"is {reply.media_type}, not a page")
        details = {"published": page.published, "authors": author_list(list(page.authors))}
        return fetched_text(page.title or title, reply.url, _without_links(page.markdown), tier, venue, details)


def _windows(reply: HttpReply, name: str) -> list[int]:
    """Brave's rate headers hold one value for the second and one for the month."""
    return [int(value) for value in re.findall(r"[0-9]{1,12}", reply.headers.get(f"x-ratelimit-{name}", ""))]


def _reset(reply: HttpReply) -> float | None:
    return next(iter(_windows(reply, "reset")), None) if reply.status == 429 else None


def _without_links(markdown: str) -> str:
    """The page as it reads. A sentence with link syntax in it could not be quoted."""
    code = [block for block in parse_blocks(markdown) if block.kind == "code"]
    literal = {line for block in code for line in range(block.first_line, block.last_line + 1)}
    return "\n".join(
        line if number in literal else plain_text(line) for number, line in enumerate(markdown.split("\n"), 1)
    )
