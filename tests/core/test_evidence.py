"""Sentences, escaping and the verifier."""

from types import SimpleNamespace

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amem.evidence.claims import Claim, verify_claim
from amem.evidence.verify import check_claim, check_quote
from amem.text.document import Citation, Document
from amem.text.escaping import inline, tsv_cell, wikilink
from amem.text.passages import sentences, split_sentences
from vault_schema.markdown import parse_blocks
from vault_schema.note import parse_note

SOURCE = Document(
    "n.md", "Intro.\n> The cache holds\n> 200 entries.\n\n    scp a host1:/srv\nSee https://example.com/a <b>x</b>\n"
)


def test_sentences_keep_their_lines():
    found = sentences(parse_blocks("# H\n\nUse `a. B`, e.g. This one. Second\nsentence. 第三句。第四句\n", 5))
    assert [(item.text, item.first_line, item.last_line) for item in found] == [
        ("Use `a. B`, e.g. This one.", 7, 7),
        ("Second sentence.", 7, 8),
        ("第三句。", 8, 8),
        ("第四句", 8, 8),
    ]
    assert split_sentences("Version 3.11 works. It is fine!") == ["Version 3.11 works.", "It is fine!"]


def test_quotes():
    assert SOURCE.locate("cache holds 200 entries") == Citation.parse("n.md:L2-3")
    assert check_quote(SOURCE, "The cache holds 200 entries.", Citation("n.md", 2, 3)) is None
    assert "not in n.md" in check_quote(SOURCE, "The cache holds 300 entries.")
    assert "not at n.md:L1" in check_quote(SOURCE, "200 entries", Citation("n.md", 1, 1))
    assert "does not exist" in check_quote(SOURCE, "Intro.", Citation("n.md", 1, 99))
    assert "cannot be shown exactly" in check_quote(SOURCE, "<b>x</b>")


@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        ("Up to 200 entries are held in the cache.", None),
        ("The cache holds 500 entries.", "the number 500 is not in the cited text"),
        ("The cache holds `lru` entries.", "`lru` is not in the cited text"),
        ("缓存最多保存 200 条。", None),
        ("Der Zwischenspeicher fasst 200 Einträge.", None),
        ("Since Atlas 2.1 it holds 0.2k entries.", None),
        ("Since Atlas 2.2 it holds 200 entries.", "the number 2.2 is not in the cited text"),
        ("The cache does not hold 200 entries.", "the cited text says the opposite: “The cache holds 200 entries.”"),
        ("The cache is not large: it holds 200 entries.", None),
        ("The cache of Redis holds 200 entries.", "`Redis` is not in the cited text"),
        ("The team is happy with lunch.", "too few of its words are in the cited text"),
        ("MongoDB holds 200 entries.", "`MongoDB` is not in the cited text"),
    ],
)
def test_claims(claim, fault):
    assert check_claim(claim, ["The cache holds 200 entries."], "Notes on Atlas 2.1") == fault


@pytest.mark.parametrize(("when", "holds"), [("May 2026", True), ("2026", True), ("June 2026", False), ("2025", False)])
def test_a_claim_may_say_as_of_when_its_source_wrote(when, holds):
    document = Document("n.md", "The cache holds 200 entries.\n")
    source = SimpleNamespace(document=document, passages=document.passages, credit="", date="2026-05-10")
    verdict = verify_claim(f"The cache holds 200 entries, as of {when}.", [(source, "holds 200 entries")])
    assert isinstance(verdict, Claim) == holds


def test_a_claim_may_name_its_source_s_month_and_quote_lines_of_a_block_quote():
    document = Document("n.md", "> The cache holds\n> 200 entries.\n")
    source = SimpleNamespace(document=document, passages=document.passages, credit="", date="2026-05-10")
    claim = verify_claim("In May 2026 it held 200 entries.", [(source, "cache holds\n> 200 entries")])
    assert claim.evidence[0].words == "cache holds\n200 entries"


def test_a_quote_may_start_with_its_bullet():
    document = Document("n.md", "- The cache holds 200 entries.\n")
    source = SimpleNamespace(document=document, passages=document.passages, credit="", date=None)
    claim = verify_claim("It holds 200 entries.", [(source, "- The cache holds 200 entries.")])
    assert claim.evidence[0].words == "The cache holds 200 entries."


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("The E2E tests run on k8s.", "The end-to-end tests run on Kubernetes."),
        ("It has no licence fee, but needs a server.", "Zero licence fee, self-hosted."),
        ('Use "append" for all the logs, and "write" for the rest.', "Logs use append, and the rest write."),
        ("In your May session the cache was full.", "The cache was full."),
        ("The cache was removed on 2026-03-21.", "Removed the cache."),
    ],
)
def test_a_true_claim_is_not_refused_for_its_spelling(claim, quote):
    document = Document("n.md", f"## Release (2026-03-21)\n\n{quote}")
    source = SimpleNamespace(document=document, passages=document.passages, credit="", date="2026-05-10")
    assert isinstance(verify_claim(claim, [(source, quote)]), Claim)


def test_every_fault_of_a_claim_is_named():
    fault = check_claim("The `lru` cache holds 300 entries for 5 days.", ["The cache holds 200 entries."])
    assert [part.removesuffix(" is not in the cited text") for part in fault.split("; ")] == [
        *("`lru`", "the number 300", "the number 5")
    ]


@pytest.mark.parametrize(("value", "holds"), [("head", True), ("tail", False)])
def test_json_over_several_lines_may_be_given_on_one(value, holds):
    source = 'Set the base:\n{\n  "tree": {\n    "base": "head"\n  }\n}'
    assert (check_claim(f'Set `{{"tree": {{"base": "{value}"}}}}`.', [source]) is None) == holds


def test_instead_of_is_a_denial():
    assert check_claim("So you build no agent loop.", ["Instead of building your agent loop, you rent one."]) is None


def test_a_name_that_the_source_parts_in_two_is_the_same_name():
    assert check_claim("PageSpeed gave the site 90 points.", ["Page speed gave the site 90 points."]) is None


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        (
            "Up 863% to 39,500.",
            "Up eight hundred and sixty-three percent, to thirty-nine thousand five hundred.",
        ),
        ("The window holds 1M tokens.", "窗口有 100 万 token。"),
        ("Es dauert 1,5 Stunden.", "It takes 1.5 hours."),
        ("Es fasst 1.000 Einträge.", "It holds 1000 entries."),
        ("It runs on day 7.", "It runs on day 07."),
    ],
)
def test_a_number_may_be_written_in_another_way(claim, quote):
    assert check_claim(claim, [quote]) is None


PIECES = [
    "<script>",
    "</details>",
    "[[N]]",
    "![[N]]",
    "[a](b.md)",
    "`",
    "``",
    "\\",
    " #tag",
    "%%",
    "---",
    "# ",
    "\n",
    "x ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_escaped_text_does_nothing(text):
    escaped = inline(text)
    note = parse_note("n.md", escaped)
    assert (note.links, note.tags) == ([], [])
    assert not any(tag in pyromark.html(escaped) for tag in ("<script", "</details", "<h1", "<hr", "<a ", "<pre"))


def test_cells_and_links():
    assert tsv_cell("=SUM(A1)\tx\n") == "'=SUM(A1) x"
    assert wikilink("a/b.md", "B") == "[[a/b|B]]"
    assert wikilink("C# notes.md") == "[C# notes](C%23%20notes.md)"
