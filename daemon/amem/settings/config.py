"""All of config.yaml. The text under each field is its entry in docs/configuration.md."""

from dataclasses import dataclass, field
from typing import Literal

from amem.settings.capture import CaptureSettings
from amem.settings.clusters import ClusterSettings
from amem.settings.distill import DistillSettings
from amem.settings.http import HttpSettings
from amem.settings.model import ModelSettings
from amem.settings.network import NetworkSettings
from amem.settings.search import SearchSettings
from amem.settings.skills import SkillSettings
from amem.settings.topics import TopicSettings


@dataclass(frozen=True)
class WatchSettings:
    mode: Literal["events", "poll"] = "events"
    """`poll` is for network shares, which send no file events."""
    quiet_seconds: float = 0.05
    """How long a file must rest before it is read."""
    poll_seconds: float = 5
    """The time between scans when polling, and between looks for a folder that has gone."""
    rescan_minutes: float = 15
    """The time between full comparisons of disk and index, which catch what events miss."""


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
