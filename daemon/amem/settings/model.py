from dataclasses import dataclass


@dataclass(frozen=True)
class ModelSettings:
    """The `model:` section of config.yaml."""
