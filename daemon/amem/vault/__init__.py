"""The index of the vault, its link graph, and the files that amem writes."""
