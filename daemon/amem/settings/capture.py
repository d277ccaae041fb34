from dataclasses import dataclass


@dataclass(frozen=True)
class CaptureSettings:
    """The `capture:` section of config.yaml."""
