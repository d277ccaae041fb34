from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal


@dataclass(frozen=True)
class WebSearchSettings:
    provider: Literal["", "searxng", "brave"] = ""
    """The search service behind the `web` profile. With none, `web` pairs are skipped."""
    url: str = ""
    """The address of your SearXNG instance. For Brave, empty means https://api.search.brave.com."""
    api_key_env: str = ""
    """The name of the environment variable that holds your Brave key."""
    language: str = ""
    """The language to search in, in the service's own code, such as `fr` or `pt-br`. Empty means its default."""
    country: str = ""
    """For Brave, the country whose results come first, such as `FR` or `ALL`. Empty means `US`."""
    pause_seconds: float | None = None
    """The least time between two searches. Empty means 1 for Brave and 0 for SearXNG."""
    max_searches: int = 200
    """The most searches that one `conduct` makes. Brave bills for each."""
    tier_1: tuple[str, ...] = ()
    """Domains that you count as official, standards bodies or peer-reviewed, beside those that amem knows."""
    tier_2: tuple[str, ...] = ()
    """Domains that you count as established secondary sources."""
    tier_3: tuple[str, ...] = ()
    """Domains to put in the lowest tier, whatever amem would make of them."""

    def __post_init__(self) -> None:
        if self.provider == "searxng" and not self.url:
            raise ValueError("SearXNG needs `url`, the address of your instance")
        if self.provider == "brave" and not self.api_key_env:
            raise ValueError("Brave needs `api_key_env`, the name of the variable that holds your key")
        _check_variable(self.api_key_env)


@dataclass(frozen=True)
class OpenAlexSettings:
    url: str = "https://api.openalex.org"
    """The API's address."""
    api_key_env: str = ""
    """The name of the environment variable that holds your key. Without one, the daily allowance is small."""

    def __post_init__(self) -> None:
        _check_variable(self.api_key_env)


@dataclass(frozen=True)
class ArxivSettings:
    url: str = "https://export.arxiv.org"
    """The API's address."""
    oai_url: str = ""
    """Where withdrawals are confirmed. Empty means https://oaipmh.arxiv.org/oai, or `/oai` under a changed `url`."""
    pause_seconds: float = 3
    """The time from one reply to the next request. arXiv's own hosts always get at least 3."""
    queue_seconds: float = 900
    """How long a request waits for its turn behind other requests and runs."""


@dataclass(frozen=True)
class TopicSettings:
    """The `topics:` section of config.yaml."""

    folder: str = "meta/research/topics"
    """The folder in the vault that holds one folder for each topic."""
    author: str = "amem"
    """The `author` of topic documents."""
    # These three are read as text, since a wrong value is clamped with a warning rather than refused.
    breadth: str | int = 8
    """The most focus areas in one round."""
    depth: str | int = 1
    """How many levels of follow-up questions a finding rests on, from 1 to 10."""
    concurrency: str | int = 4
    """How many questions `conduct` researches at once."""
    max_workers: int = 20
    """The ceiling on `concurrency`."""
    sources_per_question: int = 5
    """How many pages, papers or notes are read for each question."""
    retry_seconds: float = 3
    """The wait before a failed search is tried again. It doubles twice."""
    web: WebSearchSettings = field(default_factory=WebSearchSettings)
    openalex: OpenAlexSettings = field(default_factory=OpenAlexSettings)
    arxiv: ArxivSettings = field(default_factory=ArxivSettings)

    def __post_init__(self) -> None:
        folder = PurePosixPath(self.folder)
        if folder.is_absolute() or not folder.parts or any(part[0] in ".~" for part in folder.parts):
            raise ValueError(f"`folder` must be a visible folder inside the vault, not `{self.folder}`")
        if not self.max_workers or not 1 <= self.sources_per_question <= 50:
            raise ValueError("`max_workers` must be 1 or more, and `sources_per_question` from 1 to 50")


def _check_variable(name: str) -> None:
    if name and not (name.isidentifier() and name.isupper()):
        raise ValueError("`api_key_env` takes the upper-case name of an environment variable, not the key itself")
