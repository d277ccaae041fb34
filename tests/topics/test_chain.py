"""Research, writing and research.md as one chain."""

from topics.services import CAFFEINE, STORAGE, WATER

DRAFT = """\
# Keeping tea

Buy little and often. Green tea in open storage loses its aroma within 6 weeks because light exposure breaks down
chlorophyll. Damp is worse still, as [one study](https://arxiv.org/abs/2401.00001) shows.

In my own shop, we date every tin with a wax pencil on the day that the seal is broken.
"""


def test_a_finished_topic_is_the_research_for_a_draft(tea):
    habit = "For green tea storage we date every tin with a wax pencil on the day that the seal is broken."
    tea.box.write("Shop.md", f"# Storage of green tea in the shop\n\n{habit}\n")
    tea.reach("complete", STORAGE, WATER, CAFFEINE, profiles="web arxiv vault")
    draft = tea.box.write("Writing/Tea/post.md", DRAFT)
    report = tea.box.json("distill", draft.parent, "--research", tea.root)
    used = {source["title"] for source in report["used"]}
    assert {
        "Storage of green tea",
        "Catechin decay in green tea during storage",
        "Storage of green tea in the shop",
    } <= used
    assert not any("affeine" in title or "emperature" in title for title in used)
    assert "https://arxiv.org/abs/2401.00001" in (draft.parent / "research.md").read_text()
