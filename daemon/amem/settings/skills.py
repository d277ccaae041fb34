from dataclasses import dataclass


@dataclass(frozen=True)
class SkillSettings:
    """The `skills:` section of config.yaml."""

    threshold: float = 0.7
    """The grade, from 0 to 1, that a skill needs to be installed."""
    max_drafts: int = 10
    """How many of the best qualifying clusters get a draft unasked."""
    max_installed: int = 20
    """With this many of amem's skills installed, adding one needs `amem skills review`."""
    description_budget: int = 8000
    """Characters for the names and descriptions of all skills; past it, adding one needs `amem skills review`."""
    approve_in_vault: bool = False
    """Give drafts `approve` and `dismiss` boxes. Whatever can write to the vault can then install a skill."""
    read_transcripts: bool = True
    """Count the uses of skills in Claude Code's transcripts. Only names, times and call ids are kept."""

    def __post_init__(self) -> None:
        if self.threshold > 1:
            raise ValueError(f"`threshold` must be from 0 to 1, not {self.threshold:g}")
