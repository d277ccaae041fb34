from dataclasses import dataclass


@dataclass(frozen=True)
class Pairing:
    content: str
    """A folder of drafts. A relative path starts at the vault."""
    research: str
    """Its research: a research directory, a topic set, any folder of notes, or `.` for the whole vault."""
    per_draft: bool = False
    """The drafts are unrelated, so each gets its own `<draft>.research.md`."""


@dataclass(frozen=True)
class DistillSettings:
    """The `distill:` section of config.yaml."""

    projects: tuple[Pairing, ...] = ()
    """Folders of drafts, each paired with its research. A folder that holds a `research-*/index.yaml` needs none."""
    per_draft: bool = False
    """Give every draft its own `<draft>.research.md`, in all projects."""
    use_model: bool = True
    """Let the configured model, if there is one, settle borderline sources."""
