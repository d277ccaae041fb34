"""The pure records: names, validation, citing once and quotes."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amem.topics.texts import fetched_text
from vault_schema.topic import parse_document, question_slug, render_topic_document, violations
from vault_schema.topic_citations import cite_once, parse_references, render_references
from vault_schema.topic_claims import TopicClaim, TopicQuote, parse_passages, render_passages
from vault_schema.topic_outline import parse_outline, set_boxes

FINDING = render_topic_document(
    "finding",
    "01-why-web",
    "Finding: Why?",
    {"round": 1, "question": "Why?", "source_profile": "web"},
    {"Question": "Why?", "Findings": "Because.", "Sources": "- [A](https://a.test) — tier-1 — A"},
    author="amem",
    now="2026-01-01T00:00:00+00:00",
)


def merged(*lines):
    return render_references(cite_once(parse_references("\n".join(lines))))


def test_slugs():
    assert (question_slug("What's C++ for?"), question_slug("绿茶？")) == ("what-s-c-for", "focus-area")
    assert question_slug("a" * 45 + " " + "b" * 30) == "a" * 45
    assert question_slug("a" * 20 + " " + "b" * 60) == "a" * 20 + "-" + "b" * 39


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("round: 1", "round: 0", "`round` must be"),
        ('question: "Why?"\n', "", "`question` is missing"),
        ('title: "Finding: ', 'title: "', "must start with"),
        ("round: 1", 'round: 1\nparent: ""', "`parent` is empty"),
        ("round: 1", "round: 1\nrevision: abc", "does not belong"),
        ("round: 1", 'round: 1\nfollow_ups: ["See https://a.test"]', "no URL"),
        ("round: 1", "round: [", "invalid YAML"),
        ('kind: "finding"', 'kind: "brief"', "`kind: finding`"),
        ("## Findings", "```\n## Findings\n```", "`## Findings` is missing"),
        ("tier-1", "tier-4", "source 1 is not written as"),
        ("- [A](https://a.test) — tier-1 — A", "", "None found."),
    ],
)
def test_validation(old, new, fault):
    assert violations(parse_document(FINDING), "finding") == []
    (found,) = violations(parse_document(FINDING.replace(old, new)), "finding")
    assert fault in found


@pytest.mark.parametrize(
    ("one", "other", "sources"),
    [
        ("https://WWW.Tea.test/leaf/#top", "http://tea.test/leaf", 1),
        ("https://tea.test/a/?n=1", "https://tea.test/a?n=1", 1),
        ("https://tea.test/a?n=1", "https://tea.test/a?n=2", 2),
        ("https://tea.test/A", "https://tea.test/a", 2),
        ("https://dx.doi.org/10.1/A%281%29?x=1", "https://doi.org/10.1/a(1)", 1),
    ],
)
def test_which_urls_are_one_source(one, other, sources):
    assert len(merged(f"- [A]({one}) — tier-1", f"- [B]({other}) — tier-1").splitlines()) == sources


def test_citing_once_chains_and_does_not_depend_on_order():
    citations = [
        "- [Leaf](https://tea.test/leaf) — tier-1 — Tea Letters\n  - zone: 2\n  - accessed: 2026-01-02",
        "- [Leaf (preprint)](https://doi.org/10.1/LEAF) — tier-3 (withdrawn) — doi.org\n  - published: 2020",
        "- [leaf](http://www.tea.test/leaf/) — tier-3 (retracted; also tier-2) — Tea Weekly\n  - doi: 10.1/leaf",
        "- [Leaf](http://www.tea.test/leaf/) — tier-3 — Tea Weekly\n  - published: 2019\n  - colour: green",
    ]
    assert {merged(*order) for order in itertools.permutations(citations)} == {
        "- [Leaf](http://www.tea.test/leaf/) — tier-3 (retracted; withdrawn; also tier-2, tier-1) — Tea Weekly\n"
        "  - doi: 10.1/leaf\n  - published: 2019\n  - accessed: 2026-01-02\n  - colour: green\n  - zone: 2"
    }


ODD = st.lists(st.sampled_from([*"ab []()`<>#%—-:\\\"'\n\t\x85\u2028é", "tier-1", "```"]), max_size=30).map("".join)


@given(ODD, ODD, ODD, ODD)
def test_any_source_can_be_cited_and_read_back(title, path, venue, code):
    text = fetched_text(title, f"https://a.test/{path}", "Body", 2, venue, {"authors": title})
    cited = text.reference
    (read,) = parse_references(render_references([cited]))
    assert (read.title, read.url, read.venue, read.details["stored"]) == (
        cited.title,
        cited.url,
        cited.venue,
        text.path,
    )
    code = "\n".join(line.rstrip() for line in f"x{code}x".split("\n"))
    quote = TopicQuote("Said.", cited.title, cited.url, text.path, 3, 4, code, "sh")
    passages = [
        TopicClaim((quote,)),
        TopicClaim((quote, quote), "A claim.", "More"),
        TopicClaim((quote,), "Another.", "More"),
    ]
    assert parse_passages(render_passages(passages)) == passages


@pytest.mark.parametrize("filler", ["[", "`", "<", "](", " — ", "%%", " ", "> ", "\n"])
def test_long_lines_are_read(filler):
    text = f"## Round 1\n- [ ] Why{filler * 50_000}?\n"
    (area,) = parse_outline(text).areas
    assert set_boxes(text, {area.line: True}) == text.replace("[ ]", "[x]", 1)
    assert not any(passage.quotes for passage in parse_passages(f"> a\n> — [{filler * 50_000}"))
    assert violations(parse_document(f"{FINDING}- [{filler * 50_000}"), "finding")
