"""All of config.yaml. The text under each field is its entry in docs/configuration.md."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

from amem.settings.model import ModelSettings
from amem.settings.topics import TopicSettings


@dataclass(frozen=True)
class WatchSettings:
    mode: Literal["events", "poll"] = "events"
    """`poll` is for network shares, which send no file events."""
    quiet_seconds: float = 0.05
    """How long a file must rest before it is read."""
    pause_seconds: float = 5
    """How long typing must pause before drafts and research.md follow. Obsidian saves every two seconds."""
    poll_seconds: float = 5
    """The time between scans when polling, and between looks for a folder that has gone."""
    rescan_minutes: float = 15
    """The time between full comparisons of disk and index, which catch what events miss."""


@dataclass(frozen=True)
class ClusterSettings:
    """The `clusters:` section of config.yaml."""

    similarity: float = 0.05
    """How much notes must share, from 0 to 1, to be grouped with no judge. Raise it for fewer and tighter clusters."""
    captures: int = 3
    """The independent captures that make a job recurring."""
    queries: int = 3
    """The distinct `amem recall` queries that make the job of their top hits recurring."""
    rewording_minutes: float = 10
    """Queries this close in time that share most of their words count once."""
    drift: float = 0.05
    """The share of notes that may change before the term weights are worked out again."""


@dataclass(frozen=True)
class SkillSettings:
    """The `skills:` section of config.yaml."""

    threshold: float = 0.7
    """The grade that a skill needs to be installed: 0.8 has its commands verified, and 1 has passed a review too."""
    language: str = ""
    """The language that a model writes skills in. By default it goes by your own notes."""
    other_agents: bool = False
    """Keep a copy of each installed skill in `~/.agents/skills`, for Codex, Gemini CLI, Cursor and others."""
    max_drafts: int = 10
    """How many of the best qualifying clusters get a draft unasked."""
    max_installed: int = 20
    """With this many of amem's skills installed, adding one needs `amem skills review`."""
    description_budget: int | None = None
    """Characters for the names and descriptions of your skills. By default, what Claude Code leaves for them."""
    approve_in_vault: bool = False
    """Give drafts `approve` and `dismiss` boxes. Whatever can write to the vault can then install a skill."""
    read_transcripts: bool = True
    """Count the uses of skills in Claude Code's transcripts. Only names, times and call ids are kept."""

    def __post_init__(self) -> None:
        if self.threshold > 1:
            raise ValueError(f"`threshold` must be from 0 to 1, not {self.threshold:g}")


@dataclass(frozen=True)
class Pairing:
    content: str
    """A folder of drafts. A relative path starts at the vault."""
    research: str
    """Its research: a research directory, a topic set, any folder of notes, or `.` for the whole vault."""
    per_draft: bool = False
    """The drafts are unrelated, so each gets its own `<draft>.research.md`."""


@dataclass(frozen=True)
class DistillSettings:
    """The `distill:` section of config.yaml."""

    projects: tuple[Pairing, ...] = ()
    """Folders of drafts, each paired with its research. A folder that holds a `research-*/index.yaml` needs none."""
    per_draft: bool = False
    """Give every draft its own `<draft>.research.md`, in all projects."""
    use_model: bool = True
    """Let the configured model, if there is one, answer the `figures` and `attribute` tasks."""


@dataclass(frozen=True)
class SearchSettings:
    """The `search:` section of config.yaml."""

    log: bool = True
    """Keep your queries in state.db, where they show which jobs recur."""
    project_properties: tuple[str, ...] = ("project", "projects")
    """The properties that name a note's project."""
    project_folders: tuple[str, ...] = ("Projects",)
    """Folders in which each subfolder is a project. `/` makes every top folder one."""
    author_properties: tuple[str, ...] = ("author", "authors", "by")
    """The properties that name a note's author."""
    author_folders: tuple[str, ...] = ()
    """Folders in which each subfolder holds one author's notes."""
    own_name: str = ""
    """The author of your own notes, where they name none."""
    clipping_folders: tuple[str, ...] = ("Clippings", "Readwise")
    """Folders of other people's writing. A note with a source URL is a clipping wherever it is."""
    embedding_model: str = ""
    """An ONNX embedding model, as a Hugging Face name or a folder. Needs the `neural` extra."""
    query_prefix: str = ""
    """What the embedding model wants before a query, such as `query:` for E5."""
    passage_prefix: str = ""
    """What the embedding model wants before a note's text, such as `passage:` for E5."""


@dataclass(frozen=True)
class CaptureSettings:
    """The `capture:` section of config.yaml."""

    folder: str = "Clippings"
    """The folder in the vault for captured notes. Key frames go into `attachments` under it."""
    tags: tuple[str, ...] = ("clippings",)
    """The tags that every capture gets."""
    related_notes: int = 5
    """The most related notes that a capture links to."""
    max_file_megabytes: float = 100
    """The largest PDF, page or text file that is read from disk."""
    max_pdf_pages: int = 2000
    """A longer PDF is refused."""
    max_seconds: float = 900
    """The most time for reading one PDF or video."""
    caption_languages: tuple[str, ...] = ()
    """The captions to prefer, such as `en` or `fr`. Without one, the video's own language."""
    key_frames: int = 12
    """The most frames that are kept of a video. With 0, no video is downloaded."""
    max_video_megabytes: float = 300
    """A larger video is not downloaded, and its note gets no frames."""

    def __post_init__(self) -> None:
        folder = PurePosixPath(self.folder)
        if folder.is_absolute() or any(part.startswith(".") for part in folder.parts):
            raise ValueError(f"`folder` must be a visible folder inside the vault, not `{self.folder}`")


@dataclass(frozen=True)
class NetworkSettings:
    """The `network:` section of config.yaml."""

    allow_private_hosts: tuple[str, ...] = ()
    """Local or private hosts (`wiki.corp`, `10.0.0.5:8080`) that search results, notes and agents may lead to."""
    trust_proxy: bool = False
    """`true` lets your proxy look up the names in links. amem then cannot always see that one is private."""
    max_megabytes: float = 25
    """The largest reply that amem reads, counted after decompression."""
    timeout_seconds: float = 30
    """The time that one fetch may take in all, redirects included."""
    max_redirects: int = 8
    """How many redirects one fetch follows."""

    def __post_init__(self) -> None:
        if not self.max_megabytes or not self.timeout_seconds:
            raise ValueError("`max_megabytes` and `timeout_seconds` must be more than 0")
        if wrong := [host for host in self.allow_private_hosts if "/" in host or "*" in host]:
            raise ValueError(f"`allow_private_hosts` takes `host` or `host:port`, not `{wrong[0]}`")


@dataclass(frozen=True)
class HttpSettings:
    """The `http:` section of config.yaml."""

    enabled: bool = True
    """`false` makes `amem run` serve no API, so no review page and no Obsidian plugin."""
    port: int = 0
    """The port on 127.0.0.1. With 0, each home has a usual port of its own, or takes any free one."""

    def __post_init__(self) -> None:
        if self.port > 65535:
            raise ValueError(f"`port` must be at most 65535, not {self.port}")


@dataclass(frozen=True)
class Config:
    vault: str = "wiki"
    """The vault. A relative path starts at amem's home."""
    content: tuple[str, ...] = ()
    """Folders where you write; each project in them gets a research.md."""
    exclude: tuple[str, ...] = ()
    """Folders, files or glob patterns in the vault whose text amem never reads."""
    output: str = "amem"
    """The folder in the vault for Suggestions.md and skill drafts."""
    generate: bool = True
    """`false` makes this home only index. Set it on all but one of the machines that share a vault."""
    date_format: str = ""
    """How to read `03-04-2025`: `DD-MM-YYYY` or `MM-DD-YYYY`. Empty follows Obsidian's daily notes setting."""
    obsidian_folder: str = ".obsidian"
    """Obsidian's settings folder in the vault."""
    watch: WatchSettings = field(default_factory=WatchSettings)
    clusters: ClusterSettings = field(default_factory=ClusterSettings)
    skills: SkillSettings = field(default_factory=SkillSettings)
    distill: DistillSettings = field(default_factory=DistillSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    model: ModelSettings = field(default_factory=ModelSettings)
    capture: CaptureSettings = field(default_factory=CaptureSettings)
    topics: TopicSettings = field(default_factory=TopicSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    http: HttpSettings = field(default_factory=HttpSettings)
