"""arXiv's query API. A finding quotes the abstracts."""

import re
from xml.etree import ElementTree

from amem.home.home import Home
from amem.net.fetch import HttpReply
from amem.settings.topics import ArxivSettings
from amem.topics.query import ResearchQuery
from amem.topics.sources.service import MAX_PAGES, Service, SourceFailure, author_list
from amem.topics.sources.tiers import host_of
from amem.topics.texts import SourceText, fetched_text
from vault_schema.text import decode, squeeze

LEAST_PAUSE_SECONDS = 3
_OAI_URL = "https://oaipmh.arxiv.org/oai"
_MOST_KEYWORDS = 5
_WITHDRAWN = re.compile(r"withdr[ae]w", re.I)


def _is_arxiv(url: str) -> bool:
    return f".{host_of(url)}".rstrip(".").endswith(".arxiv.org")


def oai_url(settings: ArxivSettings) -> str:
    return settings.oai_url or (_OAI_URL if _is_arxiv(settings.url) else f"{settings.url.rstrip('/')}/oai")


def pause_seconds(settings: ArxivSettings) -> float:
    is_real = _is_arxiv(settings.url) or _is_arxiv(oai_url(settings))
    return max(settings.pause_seconds, LEAST_PAUSE_SECONDS if is_real else 0.001)


class Arxiv:
    def __init__(self, home: Home) -> None:
        self._settings = settings = home.config.topics.arxiv
        self._wanted = home.config.topics.sources_per_question
        throttled = frozenset({403, 406, 429})
        self._service = Service("arXiv", home, self._judge, throttled, pause_seconds(settings), settings.queue_seconds)

    def search(self, query: ResearchQuery) -> list[SourceText]:
        parts = [f"all:{word}" if word.isalnum() else f'all:"{word}"' for word in query.keywords]
        if not parts:
            return []
        entries = self._entries(" AND ".join(parts[:_MOST_KEYWORDS]))
        if not entries and len(parts) > 2:
            entries = self._entries(" OR ".join(parts[: 2 * _MOST_KEYWORDS]))
        return [self._paper(entry) for entry in entries]

    def _entries(self, search_query: str) -> list[ElementTree.Element]:
        usable: list[ElementTree.Element] = []
        start = 0
        for _ in range(MAX_PAGES):
            params: dict[str, str | int] = {"search_query": search_query, "start": start, "max_results": self._wanted}
            url = f"{self._settings.url.rstrip('/')}/api/query"
            reply = self._service.get(url, {**params, "sortBy": "relevance"}, {"Accept": "application/atom+xml"})
            feed = _xml(reply)
            if feed is None or not feed.tag.endswith("}feed"):
                raise self._service.unreadable()
            self._judge(reply)
            entries = feed.findall("{*}entry")
            usable += (entry for entry in entries if _text(entry, "summary") and "/abs/" in _text(entry, "id"))
            start += len(entries)
            total = _text(feed, "totalResults")
            if len(usable) >= self._wanted or not entries or not total.isdecimal() or start >= int(total):
                break
        return usable[: self._wanted]

    def _judge(self, reply: HttpReply) -> None:
        feed = _xml(reply)
        for entry in feed.findall("{*}entry") if feed is not None and reply.status < 500 else ():
            if "/api/errors" in _text(entry, "id"):
                reason = f"arXiv refused the search: {self._service.quoted(_text(entry, 'summary'))}"
                raise SourceFailure("bad_request", reason, "reword the question in the outline, then re-run `conduct`")

    def _paper(self, entry: ElementTree.Element) -> SourceText:
        number = re.sub(r"v\d+$", "", _text(entry, "id").partition("/abs/")[2])
        title, abstract = _text(entry, "title"), _text(entry, "summary")
        withdrawn = _WITHDRAWN.search(f"{_text(entry, 'comment')} {abstract[:80]}") and self._is_withdrawn(number)
        category = entry.find("{*}primary_category")
        details = {
            # OpenAlex knows an unpublished preprint by the DOI that arXiv registers for it.
            "doi": _text(entry, "doi").partition(" ")[0] or f"10.48550/arXiv.{number}",
            "arxiv_id": number,
            "published": _text(entry, "published")[:10],
            "authors": author_list([_text(author, "name") for author in entry.findall("{*}author")]),
            "journal_ref": _text(entry, "journal_ref"),
            "primary_category": category.get("term") if category is not None else "",
        }
        tier, marks = (3, ("withdrawn",)) if withdrawn else (2, ())
        return fetched_text(title, f"https://arxiv.org/abs/{number}", abstract, tier, "arXiv", details, marks)

    def _is_withdrawn(self, number: str) -> bool:
        """True if its latest version is empty. A comment alone may be about another paper's withdrawal."""
        params = {"verb": "GetRecord", "identifier": f"oai:arXiv.org:{number}", "metadataPrefix": "arXivRaw"}
        record = _xml(self._service.get(oai_url(self._settings), params))
        versions = record.findall(".//{*}version") if record is not None else []
        if not versions:
            raise self._service.unreadable()
        return _text(versions[-1], "size").lower() == "0kb"


def _xml(reply: HttpReply) -> ElementTree.Element | None:
    # arXiv declares no entities, so a reply that does is not arXiv's, and could expand without bound.
    try:
        return None if "<!ENTITY" in (text := decode(reply.body)) else ElementTree.fromstring(text.strip())
    except (ElementTree.ParseError, ValueError):
        return None


def _text(element: ElementTree.Element, name: str) -> str:
    return squeeze(element.findtext(f"{{*}}{name}") or "")
