"""The four clients, against loopback stand-ins."""

import itertools
import json
import subprocess
import threading

import pytest

from amem.home.home import Home
from amem.home.lock import file_lock
from amem.net import retry
from amem.settings.topics import ArxivSettings, WebSearchSettings
from amem.topics.query import make_query
from amem.topics.research import SearchServices
from amem.topics.sources import service
from amem.topics.sources.arxiv import pause_seconds
from amem.topics.sources.openalex import work_tier
from amem.topics.sources.service import SourceFailure
from amem.topics.sources.tiers import web_tier
from capture.capture_samples import pdf
from http_stand_in import Answer, StandIn, as_json, html, redirect
from support import AMEM, snapshot
from topics.services import (
    BRAVE_KEY,
    CAFFEINE,
    PAPERS,
    STORAGE,
    WATER,
    Work,
    arxiv_raw,
    atom,
    atom_entry,
    openalex_work,
)

BRAVE = {"provider": "brave", "api_key_env": "TEST_BRAVE_KEY", "pause_seconds": 0}


def search(profile, question=STORAGE, budget=3):
    return SearchServices(Home()).search(profile, make_query(question), budget)


def failure(profile):
    with pytest.raises(SourceFailure) as caught:
        search(profile)
    return caught.value


@pytest.fixture
def waits(monkeypatch):
    """The clients' clock, which moves only when they sleep."""

    class Clock(list):
        def sleep(self, seconds):
            self.extend([seconds] if seconds else [])

        def time(self):
            return sum(self)

    monkeypatch.setattr(service, "time", clock := Clock())
    monkeypatch.setattr(retry, "time", clock)
    return clock


def test_arxiv_query_paging_and_citation(tea):
    tea.configure(sources_per_question=2)
    tea.services.papers = [Work("1", "Storage", ""), *PAPERS, Work("hep-ex/0307015", "More storage", "An abstract.")]
    first, second = search("arxiv")
    queries = [request.query for request in tea.services.requests]
    assert [query["start"] for query in queries] == ["0", "2"]
    assert queries[0]["search_query"] == "all:storage AND all:green AND all:tea"
    assert (first.reference.url, first.reference.tier) == ("https://arxiv.org/abs/2401.00001", 2)
    assert {"doi": "10.5555/tea.1", "authors": "A. Leaf, B. Kettle"}.items() <= first.reference.details.items()
    assert second.reference.details["arxiv_id"] == "hep-ex/0307015"


def test_arxiv_widens_a_search_that_finds_nothing(tea):
    tea.services.route("/api/query", atom([]), tea.services.arxiv)
    assert search("arxiv") and " OR " in tea.services.requests[1].query["search_query"]


@pytest.mark.parametrize("status", [200, 400])
def test_an_arxiv_error_is_no_paper(tea, status):
    feed = atom(
        ["<entry><id>http://arxiv.org/api/errors#bad</id><title>Error</title><summary>bad query</summary></entry>"]
    )
    tea.services.route("/api/query", Answer(feed.body, status))
    assert failure("arxiv").reason == "arXiv refused the search: bad query"


def test_a_withdrawal_counts_only_once_confirmed(tea):
    paper = Work("2401.9", "Storage of green tea", PAPERS[0].text, comment="This paper has been withdrawn")
    tea.services.route("/api/query", atom([atom_entry(paper)]))
    tea.services.route("/oai", arxiv_raw("0kb", "90kb"), Answer("", 404), arxiv_raw("90kb", "0kb"))
    assert search("arxiv")[0].reference.tier_text == "tier-2"
    assert failure("arxiv").code == "upstream_error"
    tea.reach("synthesised")
    assert tea.services.requests[-1].query["identifier"] == "oai:arXiv.org:2401.9"
    assert "tier-3 (withdrawn) — arXiv" in tea.text("synthesis.md") and "` (withdrawn)" in tea.text("synthesis.md")
    assert "start with" not in tea.text("synthesis.md")


@pytest.mark.parametrize(
    ("status", "code"), [(403, "rate_limited"), (406, "rate_limited"), (429, "rate_limited"), (503, "upstream_error")]
)
def test_arxiv_is_retried_after_3_6_and_12_seconds(tea, waits, status, code):
    tea.configure(retry_seconds=3, arxiv={"pause_seconds": 3})
    tea.services.route("/api/query", Answer("", status))
    assert (failure("arxiv").code, waits) == (code, [3, 6, 12])


@pytest.mark.parametrize(("profile", "path"), [("arxiv", "/api/query"), ("openalex", "/works"), ("web", "/search")])
def test_retry_after_is_kept_to_and_a_long_one_is_not_waited_out(tea, waits, profile, path):
    answer = getattr(tea.services, profile.replace("web", "searxng"))
    tea.services.route(path, Answer("", 429, {"Retry-After": "7"}), answer)
    assert search(profile) and waits[0] == 7
    tea.services.route(path, Answer("", 429, {"Retry-After": "600"}), answer)
    assert "600 s" in failure(profile).reason and max(waits) == 7
    if profile == "arxiv":
        asked = len(tea.services.requests)
        assert failure(profile).code == "rate_limited" and len(tea.services.requests) == asked


def test_arxiv_pacing_holds_across_workers_and_processes(tea):
    tea.configure(arxiv={"pause_seconds": 0.15})
    for slug in ("one", "two"):
        tea.box.run(
            "topic", "brief", slug, "--profile", "arxiv", *(f"--question={q}" for q in (STORAGE, WATER, CAFFEINE))
        )
        tea.box.run("topic", "outline", slug)
    runs = [
        subprocess.Popen([*AMEM, "topic", "conduct", slug], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for slug in ("one", "two")
    ]
    assert [run.wait() for run in runs] == [0, 0] and len(tea.services.requests) == 6
    assert all(later.started - earlier.answered >= 0.15 for earlier, later in itertools.pairwise(tea.services.requests))


def test_arxivs_own_hosts_cannot_be_hurried():
    assert pause_seconds(ArxivSettings(pause_seconds=0)) == 3  # a pure look at the settings: nothing is sent


def test_a_request_gives_up_waiting_for_its_turn(tea):
    tea.configure(arxiv={"queue_seconds": 0.05})
    outcome = []
    with file_lock(Home().lock_file("arxiv"), 1):
        (waiter := threading.Thread(target=lambda: outcome.append(failure("arxiv")))).start()
        waiter.join()
    assert outcome[0].code == "lock_contention" and tea.services.requests == []


def test_openalex_pages_past_works_without_abstracts_and_sends_its_key(tea, monkeypatch):
    monkeypatch.setenv("TEST_OPENALEX_KEY", "hush-hush")
    tea.configure(openalex={"api_key_env": "TEST_OPENALEX_KEY"})
    odd = [None, {"id": 3}, openalex_work(Work("1", "No abstract", ""))]
    good = openalex_work(PAPERS[0], display_name="Decay in <i>Camellia</i>", authorships=None, is_retracted=True)
    tea.services.route("/works", *(as_json({"meta": {"count": 51}, "results": page}) for page in (odd, [good])))
    (work,) = search("openalex")
    assert [(one.query["page"], one.query["api_key"]) for one in tea.services.requests] == [
        ("1", "hush-hush"),
        ("2", "hush-hush"),
    ]
    assert PAPERS[0].text in work.document.text
    assert (work.reference.title, work.reference.tier_text) == ("Decay in Camellia", "tier-3 (retracted)")
    tea.services.route("/works", as_json({"error": "Invalid", "message": "in api_key=hush-hush"}, 400))
    tea.outlined(profiles="openalex")
    said = tea.run("conduct").output
    assert "OpenAlex refused the search: Invalid" in said and "hush-hush" not in said
    assert not any(b"hush-hush" in data for _, data in snapshot(tea.box.root).values())


@pytest.mark.parametrize(
    ("keyed", "status", "headers", "code", "step"),
    [
        (False, 429, {"X-RateLimit-Remaining": "9"}, "budget_exhausted", "get a free key"),
        (True, 429, {"X-RateLimit-Remaining": "0"}, "budget_exhausted", "after it resets"),
        (True, 409, {}, "budget_exhausted", "after it resets"),
        (True, 429, {"X-RateLimit-Remaining": "900"}, "rate_limited", "later"),
        (False, 403, {}, "rate_limited", "later"),
        (True, 401, {}, "bad_key", "valid key"),
        (True, 500, {}, "upstream_error", "later"),
    ],
)
def test_openalex_failures(tea, monkeypatch, keyed, status, headers, code, step):
    monkeypatch.setenv("TEST_OPENALEX_KEY", "key")
    tea.configure(openalex={"api_key_env": "TEST_OPENALEX_KEY" if keyed else ""})
    tea.services.route("/works", as_json({"error": "No", "message": "No"}, status, headers))
    error = failure("openalex")
    assert (error.code, error.halts) == (code, step != "later") and step in error.next_step


def test_a_key_that_is_named_and_unset_fails_and_one_that_is_not_named_is_not_used(tea, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "lying-around")
    search("openalex")
    assert "api_key" not in tea.services.requests.pop().query
    tea.configure(openalex={"api_key_env": "TEST_UNSET_KEY"})
    assert "TEST_UNSET_KEY" in failure("openalex").reason and tea.services.requests == []


@pytest.mark.parametrize(
    ("kind", "version", "source", "tier"),
    [
        ("article", "acceptedVersion", {"type": "conference"}, 1),
        ("article", None, {"is_core": True}, 1),
        ("article", None, {"listed_in": ["medline"]}, 1),
        ("preprint", "publishedVersion", {"type": "journal", "is_core": True}, 2),
        ("article", None, {"type": "repository"}, 2),
        ("article", "submittedVersion", {"type": "journal"}, 2),
        ("book", None, None, 3),
    ],
)
def test_openalex_tiers(kind, version, source, tier):
    assert work_tier({"type": kind, "primary_location": {"version": version, "source": source}}) == tier


def test_a_preprint_is_one_source_and_a_retraction_marks_every_quote_of_it(tea):
    work = openalex_work(PAPERS[1], doi="https://doi.org/10.48550/arxiv.2401.00002", is_retracted=True)
    tea.services.route("/works", as_json({"meta": {"count": 1}, "results": [work]}))
    tea.reach("synthesised", WATER, profiles="arxiv openalex")
    dossier = tea.text("synthesis.md")
    assert dossier.count("— tier-") == dossier.count("tier-3 (retracted; also tier-2)") == 1
    assert dossier.count("> — [") == dossier.count("` (retracted)") == 1


def test_web_tiers():
    hosts = {"www.rfc-editor.org": 1, "nist.gov": 1, "en.wikipedia.org": 2, "discuss.python.org": 3, "notpython.org": 3}
    hosts |= {"gov.example.com": 3, "docs.tea.test": 1, "blog.tea.test": 3, "bbc.com": 3}
    settings = WebSearchSettings(tier_1=("tea.test",), tier_3=("blog.tea.test", "bbc.com"))
    assert {host: web_tier(f"https://{host}/a", settings) for host in hosts} == hosts


@pytest.mark.parametrize(("profile", "path"), [("arxiv", "/api/query"), ("openalex", "/works"), ("web", "/search")])
@pytest.mark.parametrize(
    "body",
    ["<html>Sign in</html>", "[" * 5000, '{"results": 1}', '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'],
    ids=range(4),
)
def test_a_reply_of_another_shape_is_a_failure_not_an_empty_finding(tea, profile, path, body):
    tea.services.route(path, Answer(body))
    assert "documented format" in failure(profile).reason


def test_searxng_failures(tea):
    tea.services.route("/search", as_json({"results": [], "unresponsive_engines": [["duckduckgo", "timeout"]]}))
    assert failure("web").reason == "SearXNG's engines did not answer (duckduckgo)"
    tea.services.route("/search", Answer("Forbidden", 403))
    assert "search.formats" in failure("web").next_step
    tea.services.route("/search", Answer("Too Many Requests", 429))
    assert failure("web").code == "quota_exhausted"
    tea.services.route("/search", as_json({"results": [], "unresponsive_engines": []}))
    assert search("web", "!!g tea :fr") == [] and tea.services.requests[-1].query["q"] == "g tea fr"


def test_brave_pages_within_its_budget_and_limits(tea, monkeypatch):
    monkeypatch.setenv("TEST_BRAVE_KEY", BRAVE_KEY)
    tea.configure(web=BRAVE)
    assert len(search("web", budget=1)) == 1 and len(search("web", "storage " * 80)) == 2
    queries = [request.query for request in tea.services.searches()]
    assert [query["offset"] for query in queries] == ["0", "0", "1"]
    assert len(queries[1]["q"].split()) == 50 and queries[1]["text_decorations"] == "false"
    assert not any("x-subscription-token" in request.headers for request in tea.services.requests_to("/pages/storage"))


def test_the_language_and_country_are_passed_on(tea, monkeypatch):
    monkeypatch.setenv("TEST_BRAVE_KEY", BRAVE_KEY)
    tea.configure(web={"language": "pt-BR"})
    search("web", budget=1)
    tea.configure(web={**BRAVE, "language": "pt-BR", "country": "br"})
    search("web", budget=1)
    searxng, brave = (request.query for request in tea.services.searches())
    assert (searxng["language"], brave["search_lang"], brave["country"]) == ("pt-BR", "pt-br", "BR")


def test_a_fault_in_the_network_set_up_keeps_its_advice(tea, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://{tea.services.host}")
    monkeypatch.setattr("amem.net.proxy.is_local_host", lambda host: host == "127.0.0.1")
    page = tea.services.url("/pages/a").replace("127.0.0.1", "localhost")
    tea.services.route("/search", as_json({"results": [{"url": page}]}))
    assert "socks5://" in failure("web").next_step
    tea.configure(web={"url": page})
    assert "socks5://" in failure("web").next_step and failure("web").halts


def test_brave_failures(tea, monkeypatch, waits):
    def limited(code, remaining, limit="1, 2000"):
        headers = {"X-RateLimit-Limit": limit, "X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": "1, 99999"}
        return as_json({"type": "ErrorResponse", "error": {"code": code}}, 429, headers)

    monkeypatch.setenv("TEST_BRAVE_KEY", "wrong")
    tea.configure(web=BRAVE)
    assert failure("web").code == "bad_key"
    monkeypatch.setenv("TEST_BRAVE_KEY", BRAVE_KEY)
    path = "/res/v1/web/search"
    tea.services.route(
        path, limited("RATE_LIMITED", "0, 12"), limited("RATE_LIMITED", "0, 0", "1, 0"), tea.services.brave
    )
    assert search("web") and waits == [1, 1]
    for answer in (limited("QUOTA_LIMITED", "1, 5"), limited("RATE_LIMITED", "0, 0")):
        tea.services.route(path, answer)
        assert (failure("web").reason, failure("web").halts) == ("web search quota exhausted", True)


def test_a_result_cannot_lead_to_a_private_address_and_bad_pages_are_passed_over(tea):
    site = tea.services
    with StandIn() as private:
        urls = [
            private.route("/admin", html("private")),
            site.route("/away", redirect(private.url("/admin"))),
            site.route("/empty", html("<html><body></body></html>")),
            site.route("/picture", Answer(b"\x89PNG", content_type="image/png")),
            site.url("/missing"),
        ]
        site.route("/search", as_json({"results": [{"url": url} for url in urls]}))
        tea.outlined()
        result = tea.json("conduct")
        assert (result["failures"][0]["code"], result["finding_count"], len(result["warnings"])) == (
            "pages_unreadable",
            0,
            5,
        )
        site.route("/search", as_json({"results": [{"url": url} for url in [*urls, site.url("/pages/storage")]]}))
        assert tea.json("conduct")["finding_count"] == 1
        assert private.requests == []


def test_a_result_may_be_a_pdf(tea):
    said = "Green tea in cold storage keeps its colour for two years."
    url = tea.services.route("/paper.pdf", Answer(pdf([said]), content_type="application/pdf"))
    tea.services.route("/search", as_json({"results": [{"url": url, "title": "A paper"}]}))
    tea.reach("researching", profiles="web")
    assert f"> {said}" in tea.text("findings/01-*.md")


def test_a_page_is_fetched_once_in_a_run_and_its_text_stays_text(tea):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    page = (
        "Green tea storage is easy with [a tin](https://shop.test/tin) in a dark cupboard.\n\n"
        f"The green tea storage robot signs in with {secret} every night.\n\n"
        "Green tea storage needs <img src=x> and %% a lot of care from its owner.\n\n"
        "To list your green tea storage, run:\n\n```dataviewjs\nlist(tins)\n```\n"
    )
    url = tea.services.route("/notes%20(1).txt", Answer(page))
    tea.services.route("/search", as_json({"results": [{"url": url, "title": "Tea [[x]] <b>](y) storage"}]}))
    tea.reach("complete", STORAGE, "Is green tea storage easy?", profiles="web")
    finding = tea.text("findings/01-*.md")
    assert "> Green tea storage is easy with a tin in a dark cupboard." in finding and "> ```\n> list(tins)" in finding
    assert not any(text in finding for text in ("<img", "%%", "[[", "<b>", "dataviewjs", "robot"))
    assert len(tea.services.requests_to("/notes%20(1).txt")) == 1 and tea.box.json("factcheck", tea.root)["ok"]
    assert secret not in json.dumps([data.decode() for _, data in snapshot(tea.root).values()])
