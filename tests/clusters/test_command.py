from pathlib import Path

from clusters.cluster_notes import JOBS, SWAP
from support import snapshot

OWN, PAGE, PI = SWAP


def test_json_lists_what_qualifies_with_its_draft(box):
    box.write_all({**SWAP, **dict(list(JOBS["recipe"].items())[:2])})
    (cluster,) = box.json("clusters")["clusters"]
    assert cluster["qualifies"] and set(cluster["notes"]) == set(SWAP)
    assert {name: check["ok"] for name, check in cluster["checks"].items()} == dict.fromkeys(
        ["procedural", "recurring", "self_contained"], True
    )
    assert Path(cluster["draft"]).is_absolute() and "mkswap" in Path(cluster["draft"]).read_text()
    report = box.json("clusters", "--all")
    assert [(c["qualifies"], bool(c["draft"])) for c in report["clusters"]] == [(True, True), (False, False)]
    assert (report["qualifying"], report["total"]) == (1, 2)


def test_it_shows_the_vault_as_it_is_now(box):
    box.write_all(SWAP)
    (before,) = box.json("clusters")["clusters"]
    (box.vault / PI).unlink()
    (after,) = box.json("clusters", "--all")["clusters"]
    assert (after["id"], after["qualifies"], after["draft"]) == (before["id"], False, None)


def test_text_gives_reasons_and_something_to_try(box):
    box.write_all({OWN: SWAP[OWN], PAGE: SWAP[PAGE]})
    text = box.run("clusters").stdout
    assert "0 clusters qualify" in text and "--all" in text and "compile-skill NOTE --recurring" in text
    assert "NOT recurring: Only 2 independent captures" in box.run("clusters", "--all").stdout


def test_limit_and_an_empty_vault(box):
    assert box.json("clusters", "--all")["clusters"] == []
    box.write_all({**SWAP, **JOBS["recipe"]})
    assert box.json("clusters", "--limit", 1)["clusters"] == box.json("clusters")["clusters"][:1]
    box.run("clusters", "--limit", 0, code=2)


def test_a_home_that_only_indexes_writes_nothing_to_the_vault(box):
    box.configure(generate=False)
    box.write_all(SWAP)
    before = snapshot(box.vault)
    assert [(c["qualifies"], c["draft"]) for c in box.json("clusters")["clusters"]] == [(True, None)]
    assert snapshot(box.vault) == before


def test_the_sample_vault_has_two_workflows_and_two_near_misses(box):
    box.copy_sample()
    clusters = box.json("clusters", "--all")["clusters"]
    failed = [[name for name, check in cluster["checks"].items() if not check["ok"]] for cluster in clusters]
    assert failed.count([]) == 2
    assert all([name] in failed for name in ("recurring", "self_contained"))
