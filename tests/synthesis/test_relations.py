"""Which sentences decide, agree and contradict."""

import pytest

from amem.search.facts import stated_facts
from amem.settings.config import Config
from amem.synthesis.reading.decisions import is_decision
from amem.synthesis.reading.relations import agreements, disagreements
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import read_statements
from amem.text.document import Document
from amem.vault.index import Entry
from support import SHARED_DATA, needs_shared_data
from synthesis.planted import note
from vault_schema.note import parse_note

CONTRADICTIONS = """
number | The API rate limit is 100 requests per minute. | The API rate limit is 250 requests per minute.
number | Access tokens expire after 15 minutes. | Access tokens last one hour.
number | The migration budget is $40,000. | The migration budget was increased to $55k.
number | The retry limit is **3**. | The retry limit is `5`.
date | The launch is on March 3. | The launch is on April 9.
date | The database migration is scheduled for 2026-03-10. | The database migration is now scheduled for 2026-03-24.
version | The SDK requires Python 3.9. | The SDK requires Python 3.11.
number | We decided to keep logs for 30 days, because room is short. | We decided to keep logs for 90 days.
decision | We decided to use Jenkins for builds. | We moved away from Jenkins for builds.
"""
COMPATIBLE = """
The staging timeout is 30 seconds. | The production timeout is 60 seconds.
Staging: the timeout is 30 seconds. | Production: the timeout is 60 seconds.
The read timeout is 30 seconds. | The write timeout is 60 seconds.
The API rate limit is 100 requests per minute. | The admin API rate limit is 10 requests per minute.
The API rate limit is 100 requests per minute. | The API rate limit is 900 requests per minute for partners.
The cache TTL is 5 minutes. | The cache TTL is 300 seconds.
The archive holds about 1,000 files. | The archive holds 1,024 files.
The launch is in March. | The launch is on March 3, 2026.
The SDK requires Python 3.11. | The SDK requires Python 3.11.4.
Sprint 12 ends on Friday. | Sprint 13 ends on Friday.
Python 3.11 is supported by the SDK. | Python 3.12 is supported by the SDK.
Revenue in 2023 was $4M. | Revenue in 2024 was $5M.
The build took 30 seconds. | The build took 45 seconds.
I ran 5 km along the river. | I ran 8 km along the river.
Alice has 3 open tickets in the billing queue. | Bob has 5 open tickets in the billing queue.
We deployed the gateway on March 3. | We deployed the gateway on March 9.
A password needs at least 8 characters. | A password needs at most 64 characters.
The exporter supports streaming. | The exporter does not support batching.
The exporter supports streaming. | The importer does not support streaming.
The exporter supports streaming. | The exporter does not support streaming when compression is on.
The exporter supports streaming. | If the exporter does not support streaming, use a file.
The pool size is 20. | The pool size is not 50.
The pool size is 20. | Is the pool size 50?
The pool size is 20. | ~~The pool size is 50.~~
We decided to use Redis for caching. | We decided to use Postgres for billing.
We decided to use Redis for caching. | We chose Redis over Memcached for caching.
We decided to use Redis for caching. | We decided to drop Redis for queues.
We decided to hire Alice. | We decided to hire Bob.
We decided to use Redis for caching. | We decided to replace the old dashboard.
We decided to add metrics to Billing. | We decided to add metrics to Search.
"""
ALIKE = """
Cache keys are prefixed with the tenant id. | All cache keys are prefixed with the [[Tenants|tenant]] id.
The cache TTL for sessions is 5 minutes. | The cache TTL for sessions is 300 seconds.
Nightly backups are copied to a vault in Frankfurt. | The nightly backups are also copied to a vault in Frankfurt.
"""
DIFFERENT = """
DuckDB is faster than SQLite for wide scans. | SQLite is faster than DuckDB for wide scans.
Nightly backups are copied to cold storage in Frankfurt. | Nightly backups are copied to cold storage in Dublin.
The gateway retries failed read requests with backoff. | The gateway retries failed write requests with backoff.
The gateway retries failed requests with backoff. | The gateway probably retries failed requests with backoff.
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().split("\n")]


def statements_of(path, text, date=None):
    entry = Entry(0, path, path, parse_note(path, text).title, "note", [], [], {}, date, "", "", path)
    return read_statements(CitedSource(path, Document(path, text), entry, stated_facts(Config(), entry)))


def read(*bodies, dated=True):
    return [
        statement
        for day, body in enumerate(bodies, 1)
        for statement in statements_of(f"n{day}.md", note("Meeting", body), f"2026-01-0{day}" if dated else None)
    ]


@pytest.mark.parametrize(("kind", "earlier", "later"), rows(CONTRADICTIONS))
def test_a_contradiction_is_found(kind, earlier, later):
    [conflict] = disagreements(read(earlier, later))
    assert (conflict.kind, conflict.later.source.path, conflict.supersedes) == (kind, "n2.md", True)


@pytest.mark.parametrize(("one", "other"), rows(COMPATIBLE))
def test_statements_that_can_both_be_true_are_no_contradiction(one, other):
    assert disagreements(read(one, other)) == []


def test_a_figure_that_is_logged_again_and_again_is_no_contradiction():
    assert disagreements(read(*(f"The backlog has {count} tickets." for count in (31, 28, 35, 22)))) == []


def test_headings_can_make_two_things_of_one_sentence():
    bodies = "## Staging\nThe request timeout is 30 seconds.", "## Production\nThe request timeout is 60 seconds."
    assert disagreements(read(*bodies)) == []


@pytest.mark.parametrize(("one", "other"), rows(ALIKE) + rows(DIFFERENT))
def test_only_rewordings_are_merged(one, other):
    statements = read(one, other)
    assert agreements(statements) == ([statements] if [one, other] in rows(ALIKE) else [])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("We decided to postpone the migration until the audit is over.", True),
        ("**Decision:** ship the importer behind a flag.", True),
        ("## Decisions\n\n- Keep the old URLs working for a year", True),
        ("Decisions:\n\n- Keep the old URLs working for a year", True),
        ("## 决定\n\n- 使用消息队列。", True),
        ("The model chose the shorter of the two answers.", False),
        ("We have not yet decided which queue to use.", False),
        ("Nothing was decided about the queue.", False),
        ("Once we have decided on a queue, tell finance.", False),
        ("Maybe we decided to use Kafka, I forget.", False),
        ("I decided to try the new importer today.", False),
        ("- [ ] Record why we decided to use Kafka", False),
        ("%% We decided to use Kafka. %%", False),
        ("## Decisions\n\nNone this week.", False),
    ],
)
def test_decisions(body, expected):
    assert any(map(is_decision, read(body))) == expected


def test_only_sentences_that_stand_alone_are_shown():
    body = """\
The importer reads every invoice from the shared mailbox. It skips attachments over the size limit.

This makes the whole thing a great deal faster for everyone.

The importer is configured with the following settings:

![[settings.png]]

Run the importer against a single mailbox like this:

    importer --mailbox billing

More details about the importer are [here](https://example.com).

- [[Mailboxes]] — where the importer finds all of its invoices.

> [!tip] Mailboxes
> Shared mailboxes need an application password for the importer. #mail ^tip1
"""
    assert [one.text for one in read(body, dated=False) if one.stands_alone] == [
        "The importer reads every invoice from the shared mailbox.",
        "Shared mailboxes need an application password for the importer.",
    ]


@needs_shared_data
@pytest.mark.parametrize("folder", ["til/vault", "skills/vault"])
def test_real_how_tos_do_not_contradict_each_other(folder):
    files = sorted((SHARED_DATA / folder).rglob("*.md"))
    statements = [one for file in files for one in statements_of(str(file), file.read_text("utf-8"))]
    assert len(statements) > 1000
    assert [(one.earlier.text, one.later.text) for one in disagreements(statements)] == []
