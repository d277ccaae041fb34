"""Which sentences decide, agree and contradict."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amem.evidence.choices import read_choice
from amem.evidence.clauses import read_clauses
from amem.search.facts import stated_facts
from amem.settings.config import Config
from amem.synthesis.reading.decisions import is_decision
from amem.synthesis.reading.ranking import TopicTerms, rank_excerpts
from amem.synthesis.reading.relations import Relations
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
number | We keep backups for 30 days. | Backups are kept for 90 days, because the auditors asked.
number | The connection pool size is 20. | Update: we changed the connection pool size from 20 to 50.
number | The cluster has three nodes. | Bob confirmed that the cluster has 5 nodes.
number | Set the upload timeout to 30 seconds. | Set the upload timeout to 120 seconds.
number | The retry limit is **3**. | The retry limit is `5`.
number | The job queue runs with 4 workers in production. | In production the job queue runs with 8 workers.
number | Uptime last year was 99.9%. | Uptime last year was 99.5%.
number | Le délai du cache est de 30 secondes. | Le délai du cache est de 60 secondes.
number | 缓存的过期时间是30秒。 | 缓存的过期时间是60秒。
date | The launch is on March 3. | The launch is on April 9.
date | The audit deadline is 2026-05-01. | The audit deadline has been pushed to 15 June 2026.
date | The company was founded in 2015. | The company was founded in 2017.
date | Releases go out on Tuesdays. | Releases go out on Thursdays.
date | The beta ships in Q2. | The beta will ship in Q3.
date | The database migration is scheduled for 2026-03-10. | The database migration is now scheduled for 2026-03-24.
version | We run PostgreSQL 14 in production. | We run PostgreSQL 16 in production.
version | The SDK requires Python 3.9. | The SDK requires Python 3.11.
version | The gateway is pinned to v2.4.1. | The gateway is pinned to version 2.6.0.
negation | The exporter supports streaming. | The exporter doesn't support streaming.
negation | Backups are encrypted at rest. | Backups are not encrypted at rest.
negation | We use Redis for sessions. | We no longer use Redis for sessions.
negation | Two-factor login is required for admins. | Two-factor login is optional for admins.
negation | Guests can edit shared pages. | Guests cannot edit shared pages.
negation | The importer is safe to run twice. | The importer is not safe to run twice, because it appends rows.
negation | 导出接口支持批量导入。 | 导出接口不支持批量导入。
decision | We decided to use Redis for caching. | We decided to use Varnish for caching.
decision | We chose SQLite for the event store. | We decided to replace SQLite with DuckDB.
decision | We decided to adopt GraphQL. | We reversed the decision to adopt GraphQL.
decision | We agreed to use Kafka for events. | We decided not to use Kafka for events.
decision | Decision: use tabs for indentation. | Decision: use spaces for indentation.
decision | We decided to host the docs site on Netlify. | We decided to host the docs site on Vercel.
decision | We chose Jenkins for builds. | We are moving away from Jenkins.
decision | The team decided to use JWT for sessions. | We decided to drop JWT and use server-side sessions instead.
decision | We decided to use MongoDB as the main database. | We chose Postgres over MongoDB.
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
    [conflict] = Relations(read(earlier, later)).conflicts
    assert (conflict.kind, conflict.later.source.path, conflict.supersedes) == (kind, "n2.md", True)


@pytest.mark.parametrize(("one", "other"), rows(COMPATIBLE))
def test_statements_that_can_both_be_true_are_no_contradiction(one, other):
    assert Relations(read(one, other)).conflicts == []


def test_a_figure_that_is_logged_again_and_again_is_no_contradiction():
    assert Relations(read(*(f"The backlog has {count} tickets." for count in (31, 28, 35, 22)))).conflicts == []


def test_the_topic_goes_without_saying_in_a_note_that_keeps_to_it():
    later = "Billing has a new owner. Billing errors are down.\n\nThe rollout is planned for 1 May 2026."
    statements = read("The billing rollout is planned for 2 April 2026.", later)
    assert Relations(statements).conflicts == []
    assert [conflict.kind for conflict in Relations(statements, TopicTerms.of("billing").terms).conflicts] == ["date"]


def test_headings_can_make_two_things_of_one_sentence():
    bodies = "## Staging\nThe request timeout is 30 seconds.", "## Production\nThe request timeout is 60 seconds."
    assert Relations(read(*bodies)).conflicts == []


@pytest.mark.parametrize(("one", "other"), rows(ALIKE) + rows(DIFFERENT))
def test_only_rewordings_are_merged(one, other):
    statements = read(one, other)
    assert len(Relations(statements).alike(statements[0])) == (2 if [one, other] in rows(ALIKE) else 1)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Alice decided to postpone the migration until the audit is over.", True),
        ("**Decision:** ship the importer behind a flag.", True),
        ("## Decisions\n\n- Keep the old URLs working for a year", True),
        ("Decisions:\n\n- Keep the old URLs working for a year", True),
        ("I chose Caddy over nginx for the home server.", True),
        ("We will use Terraform for all new infrastructure.", True),
        ("Nous avons décidé de garder PostgreSQL.", True),
        ("我们决定使用消息队列。", True),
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

Useful for checking the importer before every release.

> [!tip] Mailboxes
> Shared mailboxes need an application password for the importer. #mail ^tip1
"""
    shown = {passage.one_line for passage in rank_excerpts(read(body, dated=False), TopicTerms.of("importer"))}
    assert shown == {
        "The importer reads every invoice from the shared mailbox. It skips attachments over the size limit.",
        "Run the importer against a single mailbox like this: `importer --mailbox billing`",
        "Shared mailboxes need an application password for the importer.",
    }


@given(
    st.lists(
        st.sampled_from([*"\0$,.:`-()年不", " ", "from 3 to 5", "not ", "May 40", "v1", "9" * 30, "we chose ", "a"])
    )
)
def test_any_text_can_be_read_as_clauses(pieces):
    text = "".join(pieces)
    assert all(clause.terms == set(clause.order) for clause in read_clauses(text))
    assert read_choice(text).chosen.isdisjoint(read_choice(text).given_up)


@needs_shared_data
@pytest.mark.parametrize("folder", ["til/vault", "skills/vault"])
def test_real_how_tos_do_not_contradict_each_other(folder):
    files = sorted((SHARED_DATA / folder).rglob("*.md"))
    statements = [one for file in files for one in statements_of(str(file), file.read_text("utf-8"))]
    assert len(statements) > 1000
    assert [(one.earlier.text, one.later.text) for one in Relations(statements).conflicts] == []
