"""The outside services of one run, shared by its workers."""

import threading
from functools import cached_property

from amem.home.home import Home
from amem.topics.query import ResearchQuery
from amem.topics.sources.arxiv import Arxiv
from amem.topics.sources.openalex import OpenAlex
from amem.topics.sources.web import Web
from amem.topics.texts import SourceText


class SearchServices:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._guard = threading.Lock()

    @cached_property
    def _web(self) -> Web:
        return Web(self._home)

    def search(self, profile: str, query: ResearchQuery, search_budget: int) -> list[SourceText]:
        """Raises SourceFailure."""
        if profile == "web":
            with self._guard:
                web = self._web
            return web.search(query, search_budget)
        return (Arxiv if profile == "arxiv" else OpenAlex)(self._home).search(query)

    @property
    def warnings(self) -> list[str]:
        return list(self._web.unread) if "_web" in self.__dict__ else []
