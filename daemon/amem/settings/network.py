from dataclasses import dataclass


@dataclass(frozen=True)
class NetworkSettings:
    """The `network:` section of config.yaml."""

    allow_private_hosts: tuple[str, ...] = ()
    """Local or private hosts (`wiki.corp`, `10.0.0.5:8080`) that search results, notes and agents may lead to."""
    max_megabytes: float = 25
    """The largest reply that amem reads, counted after decompression."""
    timeout_seconds: float = 30
    """The time that one fetch may take in all, redirects included."""
    max_redirects: int = 8
    """How many redirects one fetch follows."""

    def __post_init__(self) -> None:
        if not self.max_megabytes or not self.timeout_seconds:
            raise ValueError("`max_megabytes` and `timeout_seconds` must be more than 0")
        if wrong := [host for host in self.allow_private_hosts if "/" in host or "*" in host]:
            raise ValueError(f"`allow_private_hosts` takes `host` or `host:port`, not `{wrong[0]}`")
