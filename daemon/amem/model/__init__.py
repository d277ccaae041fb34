"""The language model that the user configured, if any."""
