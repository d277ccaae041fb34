"""The sections of config.yaml, one dataclass each."""
