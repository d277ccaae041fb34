from dataclasses import dataclass


@dataclass(frozen=True)
class DistillSettings:
    """The `distill:` section of config.yaml."""
