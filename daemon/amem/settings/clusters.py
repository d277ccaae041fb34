from dataclasses import dataclass


@dataclass(frozen=True)
class ClusterSettings:
    """The `clusters:` section of config.yaml."""
