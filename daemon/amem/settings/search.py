from dataclasses import dataclass


@dataclass(frozen=True)
class SearchSettings:
    """The `search:` section of config.yaml."""
