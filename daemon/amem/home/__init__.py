"""The home folder: its config, its lock and the state that cannot be rebuilt."""
