"""Real notes with model-labelled workflows and decoys."""

import json
import random

import pytest

from amem.skills.find.intake import read_members
from amem.skills.find.qualify import qualify
from amem.skills.find.store import open_store
from clusters.finding import groups_of
from support import SHARED_DATA, copy_tree, needs_shared_data

pytestmark = needs_shared_data


@pytest.fixture
def truth(box):
    copy_tree(SHARED_DATA / "skills" / "vault", box.vault)
    return json.loads((SHARED_DATA / "skills" / "truth.json").read_text("utf-8"))


def missed_and_false(groups, workflows):
    def is_same(group, workflow):
        return len(group & set(workflow["notes"])) >= max(2, len(workflow["notes"]) / 2, len(group) * 2 / 3)

    missed = [workflow["name"] for workflow in workflows if not any(is_same(group, workflow) for group in groups)]
    return missed, [group for group in groups if not any(is_same(group, workflow) for workflow in workflows)]


@pytest.mark.parametrize("similarity", [0.04, 0.05])
def test_all_workflows_and_nothing_else_around_the_default(box, truth, similarity):
    box.configure(clusters={"similarity": similarity})
    assert missed_and_false(groups_of(box), truth["workflows"]) == ([], [])


@pytest.mark.parametrize(("seed", "share"), [(0, 0.7), (1, 0.4), (2, 0.1)])
def test_the_result_holds_on_subsets(box, truth, seed, share):
    rng = random.Random(seed)
    workflows = rng.sample(truth["workflows"], 4)
    kept = {note for workflow in workflows for note in workflow["notes"]}
    others = {note for workflow in truth["workflows"] for note in workflow["notes"]} - kept
    for file in sorted(box.vault.glob("*.md")):
        if file.name in others or (file.name not in kept and rng.random() > share):
            file.unlink()
    assert missed_and_false(groups_of(box), workflows) == ([], [])


def test_workflows_pass_and_decoys_fail_their_check(box, truth):
    vault = box.open()

    def verdict(group):
        return qualify(vault, [vault.find(note) for note in group["notes"]])

    assert [verdict(workflow).failures for workflow in truth["workflows"]] == [[]] * len(truth["workflows"])
    for decoy in (decoy for decoy in truth["decoys"] if decoy["kind"] != "same-tool"):
        check = decoy["kind"][4:].replace("-", "_")
        assert not verdict(decoy).checks[check].ok, decoy


def test_how_tos_are_told_from_other_notes(box, truth):
    vault = box.open()
    members = read_members(vault, open_store(vault), vault.index.entries())
    wrong = [
        member.entry.path for member in members if member.facts.is_how_to != truth["procedural"][member.entry.path]
    ]
    assert len(wrong) <= 0.12 * len(members), wrong
