from dataclasses import dataclass


@dataclass(frozen=True)
class SkillSettings:
    """The `skills:` section of config.yaml."""

    threshold: float = 0.7
    """The grade that a skill needs to be installed: 0.8 has its commands verified, and 1 has passed a review too."""
    language: str = ""
    """The language that a model writes skills in. By default it goes by your own notes."""
    other_agents: bool = False
    """Keep a copy of each installed skill in `~/.agents/skills`, for Codex, Gemini CLI, Cursor and others."""
    max_drafts: int = 10
    """How many of the best qualifying clusters get a draft unasked."""
    max_installed: int = 20
    """With this many of amem's skills installed, adding one needs `amem skills review`."""
    description_budget: int | None = None
    """Characters for the names and descriptions of your skills. By default, what Claude Code leaves for them."""
    approve_in_vault: bool = False
    """Give drafts `approve` and `dismiss` boxes. Whatever can write to the vault can then install a skill."""
    read_transcripts: bool = True
    """Count the uses of skills in Claude Code's transcripts. Only names, times and call ids are kept."""

    def __post_init__(self) -> None:
        if self.threshold > 1:
            raise ValueError(f"`threshold` must be from 0 to 1, not {self.threshold:g}")
