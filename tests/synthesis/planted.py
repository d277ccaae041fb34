"""A team's notes with planted decisions, dates and contradictions, and the same notes without any."""


def note(title, body, **properties):
    head = "".join(f"{key}: {value}\n" for key, value in properties.items())
    return (f"---\n{head}---\n" if head else "") + f"# {title}\n\n{body}\n"


PLANTED = {
    "Atlas/Kickoff.md": note(
        "Kickoff",
        "## Caching\n\nWe decided to use [[Redis]] for the session cache because the team already operates it.\n"
        "The cache TTL is 300 seconds. Cache keys are prefixed with the tenant id to keep customers apart.\n\n"
        "## Launch\n\nThe public launch is on March 3, 2026. The launch needs a signed security review.\n\n"
        "## Lunch\n\nWe decided to order pizza on Fridays.",
        date="2026-01-12",
        author="Alice",
        project="Atlas",
        type="minutes",
        tags="[domain/caching]",
    ),
    "Atlas/Load test.md": note(
        "Load test",
        "The session cache served 94% of reads during the load test.\n"
        "Cache keys are prefixed with the tenant id, to keep customers apart.\n\n"
        "The session cache supports failover between regions. The billing service runs PostgreSQL 14.\n\n"
        "Cache warming is described in [[Warmup runbook]] and sized in [[Capacity model]].",
        created="02/17/2026",
        author="Bob",
        project="Atlas",
        tags="[domain/caching, domain/session-management]",
    ),
    "Atlas/2026-04-02 Review.md": note(
        "Review",
        "## Caching\n\n- We switched from Redis to Memcached for the session cache. The reason is that eviction was"
        " easier to tune.\n- We raised the cache TTL to 10 minutes after the incident.\n"
        "- The session cache does not support failover between regions.\n\n"
        "## Launch\n\n- The public launch was moved to 9 April 2026.\n- The billing service now runs PostgreSQL 16.\n\n"
        "## Open questions\n\n- Who is on call for the cache at weekends?",
        author="Alice",
        project="Atlas",
    ),
    "Atlas/Warmup runbook.md": note(
        "Warmup runbook",
        "The warmup job replays the last hour of traffic before a node joins the pool.",
        author="Bob",
        project="Atlas",
    ),
    "Clippings/Cache stampedes.md": note(
        "Cache stampedes",
        "A cache stampede happens when many requests miss the same expired key at once.\n\n"
        "Adding random jitter to each expiry prevents most stampedes in a busy cache.",
        source="https://example.com/stampedes",
        published="2025-06-01",
        created="2026-03-01",
        author="Carol",
    ),
    "Borealis/Page cache.md": note(
        "Page cache",
        "The cache TTL is 60 seconds. Rendered pages stay in the cache until an editor publishes again.",
        date="2026-02-01",
        author="Dana",
        project="Borealis",
    ),
    "Login.md": note(
        "Session management",
        "Session management relies on signed cookies that rotate after every login.",
        tags="[domain/session-management]",
        author="Bob",
    ),
    "Garden.md": note("Tomatoes", "Tomatoes need six hours of sun and deep watering twice a week."),
}

HARMLESS = {
    "Postgres cache.md": note(
        "Postgres cache",
        "Postgres keeps hot pages in a shared buffer cache. The default port is 5432.\n\n"
        "We have not decided whether to enlarge the cache. If we decided to shard, the cache would be split.",
    ),
    "Varnish cache.md": note(
        "Varnish cache",
        "Varnish keeps whole responses in a memory cache. The default port is 6081.\n\n"
        "The staging cache holds 2 GB of responses. The cache TTL is 5 minutes. Should we use a second cache tier?",
    ),
    "Cache sizes.md": note(
        "Cache sizes",
        "The production cache holds 16 GB of responses. The cache TTL is 300 seconds.\n\n"
        "The cache does not store responses that set cookies. We need to decide on a cache budget.",
    ),
}
