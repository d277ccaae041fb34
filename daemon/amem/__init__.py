"""amem: skills, source lists and cited answers from an Obsidian vault."""

__version__ = "0.1.0"
