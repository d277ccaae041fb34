from dataclasses import dataclass


@dataclass(frozen=True)
class HttpSettings:
    """The `http:` section of config.yaml."""
