from dataclasses import dataclass


@dataclass(frozen=True)
class TopicSettings:
    """The `topics:` section of config.yaml."""
