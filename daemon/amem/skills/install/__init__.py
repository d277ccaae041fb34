"""Claude Code's skill folders: what is there, changing it, its budget and its use."""
