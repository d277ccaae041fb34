"""From notes to Claude Code skills: steps, clusters, drafts, the gate and installation."""
