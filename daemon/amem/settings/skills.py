from dataclasses import dataclass


@dataclass(frozen=True)
class SkillSettings:
    """The `skills:` section of config.yaml."""

    threshold: float = 0.7
    """The grade, from 0 to 1, that a skill needs to be installed."""
