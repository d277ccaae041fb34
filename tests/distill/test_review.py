"""What the review page is told of each project, and what it may do to one."""

import pytest

from amem.distill import review, run
from amem.distill.places import matching_places
from amem.distill.sync import RESEARCH
from amem.errors import AmemError, Conflict
from amem.vault.products import Changes
from distill.desk import MITES, SUMMARY_ONLY
from support import copy_tree, wait_for

PRIVATE = "---\namem: private\n---\n"
NOTES = {
    "Clippings/Bread.md": "# Overnight bread\n\nKnead the dough and leave it in a cold place until morning.\n",
    "Clippings/Chain.md": "# Chain care\n\nOil the bicycle chain after every wet ride, and wipe it dry.\n",
    "Essays/a.md": "See [[Bread]].\n",
    "Essays/b.md": "See [[Chain]].\n",
}
PAIRING = {"content": "Essays", "research": "Clippings"}


def start(box, content="Essays", research="Clippings"):
    return review.start(box.open(), box.vault / content, box.vault / research)


def cards(box):
    return review.list_projects(box.open(), fresh=False)


def outputs(box):
    box.run("sync")
    return sorted(path.name for path in box.vault.glob("Essays/*research*.md"))


def test_drafts_of_one_folder_are_started_and_stopped_apart(box):
    box.write_all(NOTES)
    first, second = start(box, "Essays/a.md"), start(box, "Essays/b.md", ".")
    stopped = review.stop(box.open(), first.id)
    assert ([card.id for card in cards(box)], review.stopped_projects(box.open())) == ([second.id], [stopped])
    box.write("Essays/a.md", "See [[Chain]].")
    assert outputs(box) == ["a.research.md", "b.research.md"]
    assert "Chain care" not in first.path.read_text()
    review.resume(box.open(), stopped.id)
    assert "Chain care" in first.path.read_text()


def test_a_pairing_of_the_config_is_changed_only_there(box):
    box.write_all(NOTES)
    box.configure(distill={"projects": [PAIRING]})
    for action in (lambda: start(box, research="."), lambda: review.stop(box.open(), cards(box)[0].id)):
        with pytest.raises(AmemError, match=r"config\.yaml"):
            action()


def test_one_of_several_research_directories_is_chosen(desk):
    copy_tree(desk.research, desk.folder / "research-wasps")
    desk.draft("Plain.")
    desk.watch()
    [card] = cards(desk.box)
    review.start(desk.box.open(), card.folder, card.choices[1])
    assert [card.report.research.name for card in cards(desk.box)] == ["research-wasps"]


def test_places_match_as_one_types_and_none_is_private(box):
    box.write_all({**NOTES, "Diary/Bread day.md": PRIVATE, "Hidden/Bread.md": "Plain.", "Essays/Café.md": "Plain."})
    box.configure(exclude=["Hidden"])

    def found(role, query):
        return [place.path for place in matching_places(box.open(), role, query, 10)]

    assert found("research", "") == ["Essays", "Clippings", "."]
    assert found("draft", "bread") == ["Clippings/Bread.md"]
    assert found("draft", "essays")[0] == "Essays"
    assert found("draft", "CAFE\u0301 ess") == ["Essays/Café.md"]


def test_an_unused_source_is_found_and_a_stale_decision_refused(box):
    box.write_all(NOTES | {f"Clippings/Other {number}.md": "Plain." for number in range(12)})
    card, vault = start(box, "Essays/a.md"), box.open()
    everything = review.unused_sources(vault, card.id, "", 10)
    assert (len(everything.sources), everything.total) == (10, 13)
    [chain] = review.unused_sources(vault, card.id, "care chain", 10).sources
    after = review.decide(vault, card.id, chain.id, "include", chain.standing)
    assert sorted(source.standing for source in after.report.used) == ["included", "used"]
    with pytest.raises(Conflict, match="is included now"):
        review.decide(vault, card.id, chain.id, "exclude", chain.standing)
    (box.vault / "Clippings/Chain.md").rename(box.vault / "Clippings/Oil.md")
    with pytest.raises(Conflict, match="renamed"):
        review.decide(box.open(), card.id, chain.id, "exclude", "included")


@pytest.mark.parametrize("in_vault", [True, False])
def test_a_choice_follows_a_moved_clipping(box, in_vault):
    box.write_all(NOTES)
    shelf = (box.vault / "Clippings").rename((box.vault if in_vault else box.root) / "Shelf")
    box.run("distill", box.vault / "Essays/a.md", "--research", shelf, "--include", "Chain care")
    (shelf / "Old").mkdir()
    (shelf / "Chain.md").rename(shelf / "Old/Oil.md")
    box.run("sync")
    assert "Chain care" in (box.vault / "Essays/research.md").read_text()
    assert len(box.json("distill", box.vault / "Essays/a.md", "--forget", "Chain care")["used"]) == 1


def test_a_choice_follows_a_pairing_whose_folder_is_renamed(box):
    box.write_all(NOTES)
    box.configure(distill={"projects": [PAIRING]})
    box.run("distill", box.vault / "Essays", "--exclude", "Chain care")
    (box.vault / "Essays").rename(box.vault / "Posts")
    box.run("sync")
    box.configure(distill={"projects": [{**PAIRING, "content": "Posts"}]})
    assert [source.title for source in cards(box)[0].report.excluded] == ["Chain care"]


def test_switching_per_draft_leaves_no_stale_file_unless_it_was_edited(box):
    box.write_all(NOTES)

    def switched(per_draft):
        box.configure(distill={"projects": [{**PAIRING, "per_draft": per_draft}]})
        return outputs(box)

    assert switched(False) == ["research.md"]
    assert switched(True) == ["a.research.md", "b.research.md"]
    box.write("Essays/a.research.md", "Mine now.")
    assert switched(False) == ["a.research.md", "research.md"]
    box.run("distill", box.vault / "Essays/b.md", "--per-draft", "--once")
    assert outputs(box) == ["a.research.md", "b.research.md", "research.md"]


def test_a_private_draft_is_counted_but_not_named_and_its_project_waits(box):
    box.write_all(NOTES)
    start(box, "Essays/a.md")
    start(box)
    box.write("Essays/a.md", PRIVATE)
    assert outputs(box) == ["research.md"]
    alone, whole = sorted(cards(box), key=lambda card: bool(card.report))
    assert "1 draft here is private" in alone.error
    assert whole.report.withheld == 1
    assert "/a." not in repr([alone, whole])
    box.write("Essays/a.md", NOTES["Essays/a.md"])
    assert outputs(box) == ["a.research.md", "research.md"]


def test_an_unreadable_draft_and_a_lost_folder_are_said(box):
    box.write_all(NOTES)
    post = (box.vault / "Essays").rename(box.root / "Post")
    box.run("distill", post, "--research", box.vault / "Clippings")
    (post / "a.md").write_bytes(b"caf\xe9")
    assert "UTF-8" in cards(box)[0].report.problems[0].message
    (post / "b.md").unlink()
    assert "UTF-8" in cards(box)[0].error
    post.rename(box.home / "Far away")
    [card] = cards(box)
    assert "no longer there" in card.error
    review.stop(box.open(), card.id)
    assert (cards(box), review.stopped_projects(box.open())) == ([], [])


@pytest.mark.parametrize("is_broken", [False, True])
def test_with_nothing_changed_no_research_is_read_again(desk, monkeypatch, is_broken):
    desk.distill(f"See “{MITES}”.")
    if is_broken:
        desk.put("index.yaml", "sources: [")
    opened, real = [], run.open_corpus
    monkeypatch.setattr(run, "open_corpus", lambda *given: opened.append(given) or real(*given))

    def is_quiet():
        opened.clear()
        return bool(cards(desk.box)[0].error) == is_broken and not opened

    # A file that was written this instant always counts as changed.
    wait_for(is_quiet)
    desk.change(MITES, title="Another name")
    assert cards(desk.box)[0].report.used == []


def test_a_reason_names_a_missing_layer_in_plain_words(desk):
    [source] = desk.distill("See arXiv:2403.01234.")["used"]
    assert source["title"] == SUMMARY_ONLY
    assert source["reason"].endswith("its highlights (none listed), its full text (missing on disk).")


def test_a_new_clipping_calls_for_a_pass_though_the_page_has_seen_it(box):
    box.write_all(NOTES)
    card = start(box, "Essays/a.md")
    box.run("sync")
    changes = Changes(frozenset([box.write("Clippings/New.md", "Plain.")]))
    assert review.unused_sources(box.open(), card.id, "new", 1, fresh=False).total == 1
    assert RESEARCH.is_affected(box.open(), changes)
