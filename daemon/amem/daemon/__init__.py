"""The long-running process behind `amem run`."""
