"""What another home or the owner did to the drafts is not undone."""

import time

import pytest

from support import snapshot


@pytest.fixture
def at(box, monkeypatch):
    """Switches to the home of that name."""
    box.copy_sample()

    def switch(name):
        home = box.root / name
        home.mkdir(exist_ok=True)
        (home / "config.yaml").write_text(f"vault: {box.vault}\n")
        monkeypatch.setenv("AMEM_HOME", str(home))
        return box

    return switch


def drafts(box):
    return sorted((box.vault / "amem/skill-drafts").glob("*.md"))


def stands_back(box):
    return any("stands back" in notice for notice in box.json("status")["notices"])


def fight(at, dismisser):
    at("desk").run("sync")
    at("laptop").run("sync")
    draft = drafts(at(dismisser))[0]
    at(dismisser).run("skills", "dismiss", draft.stem)
    for name in ("desk", "laptop") * 3:
        at(name).run("sync")
    return draft


@pytest.mark.parametrize(("dismisser", "other"), [("desk", "laptop"), ("laptop", "desk")])
def test_of_two_homes_the_one_in_use_generates(box, at, dismisser, other):
    draft = fight(at, dismisser)
    before = snapshot(box.vault)
    assert "stands back" in at(other).run("sync").stdout
    assert "stands back" in at(other).run("doctor").stdout
    at(dismisser).run("sync")
    assert snapshot(box.vault) == before
    assert not draft.exists()
    assert (stands_back(at(dismisser)), stands_back(at(other))) == (False, True)


@pytest.mark.parametrize("how", ["waiting", "init"])
def test_a_home_takes_over_from_one_that_has_gone(at, monkeypatch, how):
    draft = fight(at, "desk")
    if how == "init":
        at("laptop").run("init")
    else:
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 8 * 86_400)
    at("laptop").run("sync")
    assert draft.exists()


def test_a_vault_that_moves_to_a_new_home_and_back_is_never_left_alone(box, at):
    for number, name in enumerate(("desk", "laptop", "laptop", "desk", "desk")):
        at(name).run("sync")
        assert not stands_back(box)
        note = box.vault / f"Server/Find what fills the disk{number or ''}.md"
        note.rename(note.with_stem(f"Find what fills the disk{number + 1}"))
        assert box.json("sync")["written"]


@pytest.mark.parametrize("fate", ["deleted", "private"])
def test_the_owners_property_outlasts_the_drafts_notes(box, fate):
    box.copy_sample()
    box.run("sync")
    cluster = box.json("clusters")["clusters"][0]
    draft = box.vault / f"amem/skill-drafts/{cluster['slug']}.md"
    draft.write_text(draft.read_text().replace("---\n", "---\nremark: ask Jo first\n", 1))
    for path in cluster["notes"]:
        if fate == "deleted":
            (box.vault / path).unlink()
        else:
            box.write(path, "---\namem: private\n---\n")
    box.run("sync")
    assert draft.exists() == (fate == "deleted")
    assert sum("remark: ask Jo first" in path.read_text() for path in drafts(box)) == 1
