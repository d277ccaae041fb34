from dataclasses import dataclass


@dataclass(frozen=True)
class ClusterSettings:
    """The `clusters:` section of config.yaml."""

    similarity: float = 0.05
    """How much notes must share, from 0 to 1, to be grouped with no judge. Raise it for fewer and tighter clusters."""
    captures: int = 3
    """The independent captures that make a job recurring."""
    queries: int = 3
    """The distinct `amem recall` queries that make the job of their top hits recurring."""
    rewording_minutes: float = 10
    """Queries this close in time that share most of their words count once."""
    drift: float = 0.05
    """The share of notes that may change before the term weights are worked out again."""
