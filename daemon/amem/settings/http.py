from dataclasses import dataclass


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
