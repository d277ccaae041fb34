"""Filters, and the facts that they are derived from."""

import pytest

from amem.search.facts import note_facts
from amem.search.filters import Filters
from amem.search.recall import recall
from search.search_notes import paths

NOTES = {
    "stated.md": '---\nProject: "[[Site Redesign]]"\ntype: Minutes\nauthor: Ada\ndate: 2025-03-14\n---\nCache one.\n',
    "01 Projects/site-redesign/plan.md": "---\ntags: [ops/cache, urgent]\ncreated: 2024-12-31\n---\nCache two.\n",
    "tagged.md": "Cache three. #project/billing #ops\n",
    "Clippings/clip.md": '---\nauthor:\n- "[[Grace]]"\npublished: 2025-04-01\n---\nCache four.\n',
    "saved.md": "---\nsource: https://example.org/a\ntype: bookmark\n---\nCache five.\n",
    "Readwise/book.md": "# Book\n\n## Metadata\n- Author: [[Alan]]\n\n## Highlights\n- Cache six.\n",
    "Journal/2025-03-02.md": "Cache seven.\n",
    "Journalism/inbox.md": "---\ntype: inbox\n---\nCache eight.\n",
}
STATED, PLAN, TAGGED, CLIP, SAVED, BOOK, DAILY, INBOX = NOTES


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--project site-redesign", {STATED, PLAN}),
        ("--project BILLING", {TAGGED}),
        ("--project site", set()),
        ("--tag #Ops", {PLAN, TAGGED}),
        ("--tag ops --tag urgent", {PLAN}),
        ("--tag op", set()),
        ("--type minutes --type daily", {STATED, DAILY}),
        ("--type feed", {CLIP, BOOK}),
        ("--type curated", {STATED, PLAN, TAGGED, SAVED, DAILY}),
        ("--folder journal/", {DAILY}),
        ("--folder ./Clippings --folder Readwise", {CLIP, BOOK}),
        ("--since 2025", {STATED, CLIP, DAILY}),
        ("--since 2025-3 --until 2025-03", {STATED, DAILY}),
        ("--since 14.03.2025 --until 2025-03-14", {STATED}),
        ("--until 2024", {PLAN}),
        ("--project site-redesign --since 2025", {STATED}),
    ],
)
def test_filters(box, flags, expected):
    box.write_all(NOTES)
    assert set(paths(box, "cache", *flags.split())) == expected


@pytest.mark.parametrize("flags", ["--since soon", "--until 03-04-2025", "--since 2025 --until 2024"])
def test_an_unclear_date_is_refused(box, flags):
    assert box.json("recall", "cache", *flags.split(), code=1)["advice"]


def test_a_filter_reaches_past_the_leaders(box):
    box.write_all({f"n{number}.md": f"cache cache {number}\n" for number in range(150)})
    box.write("Deep/low.md", "cache " + "other words " * 50)
    assert paths(box, "cache", "--folder", "Deep", "--limit", 1) == ["Deep/low.md"]


def test_kinds_and_paths_narrow_a_search(box):
    box.write_all(NOTES)
    vault = box.open()
    for filters, expected in ((Filters(kinds=("daily",)), DAILY), (Filters(paths=(CLIP,)), CLIP)):
        assert [hit.path for hit in recall(vault, "cache", filters=filters).results] == [expected]


def facts_of(box):
    vault = box.open()
    facts = {entry.path: note_facts(vault, entry) for entry in vault.index.entries()}
    return {path: (one.type, one.curated, one.project, one.author, one.date) for path, one in facts.items()}


def test_facts_are_derived(box):
    box.write_all(NOTES)
    assert facts_of(box) == {
        STATED: ("minutes", True, "Site Redesign", "Ada", "2025-03-14"),
        PLAN: ("note", True, "site-redesign", None, "2024-12-31"),
        TAGGED: ("note", True, "billing", None, None),
        CLIP: ("feed", False, None, "Grace", "2025-04-01"),
        SAVED: ("bookmark", True, None, None, None),
        BOOK: ("feed", False, None, "Alan", None),
        DAILY: ("note", True, None, None, "2025-03-02"),
        INBOX: ("inbox", False, None, None, None),
    }


def test_project_and_author_follow_the_config(box):
    box.configure(
        search={"project_properties": ["client"], "project_folders": "/", "author_folders": "Team", "own_name": "Me"}
    )
    box.write_all({"a.md": "---\nclient: Acme\nproject: no\n---\n", "Team/Bo/b.md": "", "Clippings/c.md": ""})
    assert {path: facts[2:4] for path, facts in facts_of(box).items()} == {
        "a.md": ("Acme", "Me"),
        "Team/Bo/b.md": ("Team", "Bo"),
        "Clippings/c.md": ("Clippings", None),
    }
