"""A project that `amem distill` keeps current, wherever it is and whatever is renamed."""

import pytest

from amem.distill.sync import RESEARCH
from amem.vault.products import Changes
from support import wait_for

NOTES = {
    "Clippings/Pay.md": "The talks ended at 91,400 euros after the quillomander meeting with the board.\n",
    "Clippings/Bread.md": "# Overnight bread\n\nKnead the dough and leave it in a cold place until morning.\n",
    "Clippings/Chain.md": "# Chain care\n\nOil the bicycle chain after every wet ride, and wipe it dry.\n",
}
DRAFT = "As [[Pay]] says, the talks ended at 91,400 euros.\n\nSee [[Bread]].\n"


def start(box, folder, *options, content="."):
    box.write_all(NOTES)
    folder.mkdir()
    (folder / "p.md").write_text(DRAFT)
    return box.json("distill", folder / content, "--research", box.vault / "Clippings", *options)


@pytest.mark.parametrize("how", ["live", "--once", "--stop"])
def test_it_follows_saves_unless_told_otherwise(box, how):
    post = box.vault / "Post"
    assert start(box, post, *[how] * (how == "--once"))["live"] == (how != "--once")
    if how == "--stop":
        assert box.json("distill", post, "--stop")["stopped"] == [str(post / "research.md")]
    (post / "p.md").write_text("See [[Chain]].")
    box.run("sync")
    assert ("Chain care" in (post / "research.md").read_text()) == (how == "live")


def test_a_running_daemon_starts_to_watch_a_folder_outside_the_vault(box):
    box.start_daemon()
    post = box.root / "blog"
    start(box, post)
    wait_for(lambda: str(post) in (box.json("status")["daemon"] or {}).get("watching", ()))
    (post / "p.md").write_text("See [[Chain]].")
    wait_for(lambda: "Chain care" in (post / "research.md").read_text())


@pytest.mark.parametrize("once", [[], ["--once"]])
@pytest.mark.parametrize("in_vault", [True, False])
def test_choices_and_privacy_follow_renames(box, in_vault, once):
    post = (box.vault if in_vault else box.root) / "Post"
    start(box, post, "--exclude", "Overnight bread", *once)
    output = post.rename(post.with_name("Published")) / "research.md"
    (box.vault / "Clippings/Bread.md").rename(box.vault / "Clippings/Loaf.md")
    (output.parent / "p.md").write_text(DRAFT.replace("Bread", "Loaf"))
    box.run("sync")
    assert "quillomander" in output.read_text()
    box.write("Clippings/Pay.md", "---\namem: private\n---\n" + NOTES["Clippings/Pay.md"])
    box.run("sync")
    assert "0 of 2 total" in output.read_text()


def test_it_follows_a_named_draft_and_a_renamed_research_folder(box):
    start(box, box.vault / "Post", "--per-draft", content="p.md")
    (box.vault / "Done").mkdir()
    (box.vault / "Post/p.md").rename(box.vault / "Done/q.md")
    (box.vault / "Clippings").rename(box.vault / "Shelf")
    box.run("sync")
    assert "`vault:Shelf/`" in (box.vault / "Done/q.research.md").read_text()
    assert list((box.vault / "Post").iterdir()) == []


def test_typing_in_an_unused_source_waits_for_a_sync(box):
    start(box, box.vault / "Post")
    box.run("sync")

    def is_due(name, text):
        changes = Changes(frozenset([box.write(name, text)]))
        return RESEARCH.is_affected(box.open(), changes)

    assert not is_due("Clippings/Chain.md", "---\naliases: [Later]\n---\n# Chain care\n")
    assert is_due("Clippings/Bread.md", "# Quick bread\n")
    assert is_due("Clippings/New.md", "Plain.")
