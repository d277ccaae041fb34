import random
import shutil

import pytest

from skills.workflows import DATABASE, FOURTH_LOG, LOGS, VIDEO, drafts, drafts_citing

NOTES = {**LOGS, **FOURTH_LOG, **DATABASE, **VIDEO}


@pytest.mark.parametrize("seed", range(4))
def test_random_histories_never_give_a_cluster_two_drafts(box, seed):
    chance = random.Random(seed)
    box.write_all(NOTES)
    places = {note: note for note in NOTES}
    draft_of, checked = {}, 0
    for step in range(20):
        note = chance.choice(sorted(NOTES))
        file = box.vault / places[note]
        action = chance.choice(["edit", "rename", "rename", "delete", "forget", "ask"]) if file.exists() else "restore"
        if action == "restore":
            box.write(places[note], NOTES[note])
        elif action == "edit":
            file.write_text(file.read_text() + f"\nChecked again on day {step}.\n")
        elif action == "rename":
            places[note] = f"Moved {step}.md"
            file.rename(box.vault / places[note])
        elif action == "delete":
            file.unlink()
        elif action == "forget":
            shutil.rmtree(box.home / "cache", ignore_errors=True)
        elif clusters := [c for c in box.json("clusters")["clusters"] if c["qualifies"]]:
            box.json("compile-skill", *chance.choice(clusters)["notes"], "--draft")
        if chance.random() < 0.3:
            continue
        if chance.random() < 0.5:
            assert not box.json("sync")["problems"]
        for cluster in box.json("clusters", "--all")["clusters"]:
            citing = {str(draft) for member in cluster["notes"] for draft in drafts_citing(box, member)}
            assert len(citing) <= 1
            if cluster["qualifies"]:
                assert citing == {cluster["draft"]} == {draft_of.setdefault(cluster["id"], cluster["draft"])}
                checked += 1
        assert len(drafts(box)) <= 3
    assert checked > 10
