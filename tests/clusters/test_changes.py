"""Clusters as the vault changes: lasting identity, local work, and the same result as a rebuild."""

import os
import random
import shutil
import subprocess
import sys

import pytest

from amem.home.state import back_up_state
from amem.skills.find import grouping, intake, neighbours, regroup
from amem.skills.find.clusters import list_clusters
from amem.skills.find.store import open_store
from amem.vault.reconcile import catch_up_index
from clusters.cluster_notes import ALL, FOURTH_SWAP, JOBS, SAME_TOOL, SWAP
from clusters.stored import clusters_of, only_cluster, update_clusters

OWN, PAGE, PI = SWAP


@pytest.fixture
def as_large_vault(box, monkeypatch):
    """Saves go the way that they do among thousands of notes."""
    monkeypatch.setattr(regroup, "SMALL_VAULT_NOTES", 0)
    box.configure(clusters={"drift": 0.5})


def identity(cluster):
    return cluster.id, cluster.slug


def rebuilt(box):
    box.close()
    shutil.rmtree(box.home / "cache")
    return clusters_of(box, "all")


def test_identity_lasts_as_notes_join_leave_and_are_renamed(box):
    box.write_all({OWN: SWAP[OWN], PAGE: SWAP[PAGE]})
    first = only_cluster(box)
    seen = {first.fingerprint}
    for change in (
        lambda: box.write(PI, SWAP[PI]),
        lambda: box.write("Bigger swap.md", FOURTH_SWAP),
        lambda: (box.vault / OWN).rename(box.vault / "VPS swap.md"),
        lambda: (box.vault / PAGE).unlink(),
        lambda: (box.vault / "VPS swap.md").unlink(),
    ):
        change()
        cluster = only_cluster(box)
        assert identity(cluster) == identity(first) and cluster.fingerprint not in seen
        seen.add(cluster.fingerprint)
    assert rebuilt(box) == [cluster]


def test_identity_comes_back_with_the_notes_and_goes_to_no_other_job(box):
    box.write_all(SWAP)
    first = only_cluster(box)
    for path in SWAP:
        (box.vault / path).unlink()
    box.write_all(JOBS["recipe"])
    assert only_cluster(box).id != first.id
    rebuilt(box)
    box.write_all(SWAP)
    assert identity(first) in map(identity, clusters_of(box))


def test_when_a_cluster_splits_the_larger_part_keeps_its_identity(box):
    box.write_all({**SWAP, "A.md": FOURTH_SWAP, "B.md": "Swap is short, so memory fails.\n" + SWAP[PI].split(":")[1]})
    first = only_cluster(box)
    assert len(first.notes) == 5
    for path, (title, text) in zip(["A.md", "B.md"], JOBS["recipe"].items(), strict=False):
        box.write(path, f"# {title[:-3]}\n\n{text}")
    larger, smaller = clusters_of(box, "all")
    assert identity(larger) == identity(first) and set(larger.notes) == set(SWAP)
    assert smaller.id != first.id and smaller.slug != first.slug


def test_jobs_with_one_title_get_different_slugs(box):
    for path in list(SAME_TOOL)[::4]:
        box.write(path, "---\namem: recurring\ntitle: Routine\n---\n" + SAME_TOOL[path])
    assert sorted(cluster.slug for cluster in clusters_of(box)) == ["routine", "routine-2", "routine-3"]


def test_a_title_that_turns_private_leaves_no_slug_behind(box):
    text = "---\namem: {}\n---\n# Reset the zanzibar vault\n\n" + SWAP[OWN]
    box.write_all({"a.md": text.format("recurring"), **JOBS["recipe"]})
    secret, coffee = clusters_of(box)
    assert "zanzibar" in secret.slug
    back_up_state(box.open().home, box.open().state)
    box.write("a.md", text.format("private"))
    box.write("Cold brew in a French press.md", "---\namem: private\n---\n")
    assert identity(only_cluster(box)) == identity(coffee)
    assert [file for file in box.home.rglob("*.db*") if b"zanzibar" in file.read_bytes()] == []


def change_at_random(box, rng):
    present = sorted(box.vault.rglob("*.md"))
    file, text = rng.choice(present), rng.choice(list(ALL.values()))
    match rng.choice(["delete", "rename", "append", "rewrite", "restore", "restore", "copy", "mark", "cite"]):
        case "delete":
            file.unlink()
        case "rename":
            file.rename(box.vault / f"{file.stem[:30]} {rng.randrange(999)}.md")
        case "append":
            file.write_text(file.read_text() + "\n" + rng.choice(text.split("\n\n")))
        case "rewrite":
            file.write_text(text)
        case "restore":
            path = rng.choice(list(ALL))
            box.write(path, ALL[path])
        case "copy":
            box.write(f"Copies/{rng.randrange(999)} {file.name}", file.read_text())
        case "mark":
            file.write_text("---\namem: recurring\n---\n" + file.read_text())
        case "cite":
            file.write_text(f"Source: [[{rng.choice(present).stem}]]\n\n" + file.read_text())


def assert_identities_passed_on(before, after):
    """A cluster that kept most of its notes, and gained no more than it kept, is still the same cluster."""
    assert len({cluster.id for cluster in after}) == len({cluster.slug for cluster in after}) == len(after)
    members = [note for cluster in after for note in cluster.note_ids]
    assert len(members) == len(set(members))
    for old in before:
        for new in after:
            if 2 * len(set(old.note_ids) & set(new.note_ids)) > max(len(old.notes), len(new.notes)):
                assert identity(new) == identity(old)


@pytest.mark.parametrize("seed", range(4))
def test_random_changes_keep_identities_and_equal_a_rebuild(box, seed):
    rng = random.Random(seed)
    box.write_all(ALL)
    before = clusters_of(box, "all")
    for step in range(20):
        for _ in range(rng.randint(1, 3)):
            change_at_random(box, rng)
        after = clusters_of(box, "all")
        assert_identities_passed_on(before, after)
        if step % 5 == 4:
            assert rebuilt(box) == after
        before = after


@pytest.mark.parametrize(("seed", "limit"), [(0, 3), (1, 4), (2, 48), (3, 48)])
def test_local_work_keeps_identities_and_a_thorough_pass_is_a_rebuild(box, as_large_vault, monkeypatch, seed, limit):
    monkeypatch.setattr(grouping, "NEIGHBOURHOOD_NOTES", limit)
    monkeypatch.setattr(neighbours, "NOTES_PER_TERM", limit)
    rng = random.Random(seed)
    box.write_all(ALL)
    before = clusters_of(box, "all")
    vault = box.open()
    for _ in range(45):
        change_at_random(box, rng)
        catch_up_index(vault)
        update_clusters(vault)
        after = list_clusters(vault, "all")
        assert_identities_passed_on(before, after)
        before = after
    assert open_store(vault).has_drifted(0.5)
    refreshed = clusters_of(box, "all", thorough=True)
    assert not open_store(vault).has_drifted(0.5) and rebuilt(box) == refreshed


def test_a_save_reads_one_note_and_judges_its_neighbourhood(box, as_large_vault, monkeypatch):
    box.write_all({path: text for path, text in ALL.items() if path != PI})
    clusters_of(box)
    read, judged = [], []
    read_profiles, group_notes = intake.read_profiles, regroup.group_notes
    monkeypatch.setattr(intake, "read_profiles", lambda new: read.extend(n[0].path for n in new) or read_profiles(new))
    monkeypatch.setattr(regroup, "group_notes", lambda *args: judged.extend(args[0]) or group_notes(*args))
    box.write(PI, SWAP[PI])
    assert set(SWAP) in [set(cluster.notes) for cluster in clusters_of(box)]
    assert read == [PI] and set(SWAP) <= {member.entry.path for member in judged} and len(judged) < len(ALL) / 3


def test_the_token_moves_only_when_clusters_may_have(box, as_large_vault):
    box.write_all(ALL)
    token = update_clusters(box.open())
    box.write("2026-01-02.md", "A daily note.\n")
    assert update_clusters(box.open(), thorough=True) == token
    box.write(PI, SWAP[PI] + "More.\n")
    saved = update_clusters(box.open())
    assert saved != token and update_clusters(box.open(), thorough=True) == saved


def test_a_pass_that_fails_halfway_loses_nothing(box, monkeypatch):
    box.write_all(SWAP)
    first = only_cluster(box)
    box.write_all(JOBS["recipe"])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(regroup, "_tier", lambda *_: 1 / 0)
        clusters_of(box)
    assert list_clusters(box.open()) == [first]
    after = clusters_of(box)
    assert identity(first) in map(identity, after) and len(after) == 2 and after == rebuilt(box)


SCRIPT = """
import sys
from amem.skills.find.clusters import list_clusters
from amem.skills.find.sync import CLUSTERS
from amem.vault.session import with_vault
print(with_vault(lambda vault: CLUSTERS.catch_up(vault) and list_clusters(vault, "all")))
print([name for name in ("numpy", "pyromark", "amem.skills.find.regroup") if name in sys.modules])
"""


def test_any_process_gets_the_same_clusters_and_does_no_work_twice(box):
    def run(seed):
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True).splitlines()

    box.write_all(ALL)
    first, _ = run("1")
    shutil.rmtree(box.home / "cache")
    (box.home / "state.db").unlink()
    assert "swap" in first and run("2")[0] == first
    for file in box.vault.rglob("*.md"):
        os.utime(file, (1e9, 1e9))
    box.open()
    assert run("3") == [first, "[]"]


def test_a_note_that_left_and_then_turned_private_leaves_no_slug_behind(box):
    first, *others = SWAP
    box.write("a.md", "---\namem: recurring\n---\n# Reset the zanzibar swap\n\n" + SWAP[first])
    assert "zanzibar" in clusters_of(box)[0].slug
    box.write_all({path: SWAP[path] for path in others})
    assert "zanzibar" in clusters_of(box)[0].slug
    box.write("a.md", "# Zanzibar\n\nAn island.\n")
    assert "zanzibar" in clusters_of(box, "all")[0].slug
    back_up_state(box.open().home, box.open().state)
    box.write("a.md", "---\namem: private\n---\n# Zanzibar\n")
    assert "zanzibar" not in clusters_of(box, "all")[0].slug
    assert [file for file in box.home.rglob("*.db*") if b"zanzibar" in file.read_bytes()] == []
