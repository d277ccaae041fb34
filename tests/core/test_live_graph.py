import random

from amem.vault.live_graph import LiveGraph
from amem.vault.reconcile import catch_up_index


def contents(links):
    return dict(links.graph.nodes(data=True)), sorted(links.graph.edges)


def test_the_graph_that_is_kept_current_equals_a_new_one(box):
    rng, live, vault = random.Random(0), LiveGraph(), box.open()
    kept = live.catch_up(vault.index)
    for _ in range(60):
        file, other = (box.vault / f"Note {rng.randrange(8)}.md" for _ in range(2))
        action = rng.choice(["write", "write", "private", "rename", "delete"])
        if action == "rename" and file.exists():
            file.rename(other)
        elif action == "delete":
            file.unlink(missing_ok=True)
        else:
            links = " ".join(f"[[Note {rng.randrange(8)}]]" for _ in range(3))
            file.write_text("---\namem: private\n---\n" * (action == "private") + links)
        catch_up_index(vault)
        assert contents(live.catch_up(vault.index)) == contents(LiveGraph().catch_up(vault.index))
    assert kept.graph.edges
