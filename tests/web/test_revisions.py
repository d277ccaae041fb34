"""An action names the state that it was asked on."""

import pytest

from web.web_support import THIRD_NOTE, THREE_NOTES, add_a_step, answer


@pytest.fixture
def shown(box, api):
    box.write_all(THREE_NOTES)
    return answer(api.get("/suggestions"))["suggestions"][0]


def act(api, shown, verb, status=200, **body):
    return answer(api.post(f"/skills/{shown['slug']}/{verb}", json={"revision": shown["revision"], **body}), status)


def test_no_action_meets_a_suggestion_that_has_changed(box, api, shown):
    add_a_step(box)
    notes = {"notes": [THIRD_NOTE]}
    bodies = {"dismiss": {}, "drop": notes, "split": notes, "add": {"notes": ["Databases"]}, "rename": {"name": "x"}}
    before = answer(api.get("/suggestions"))
    for verb, body in bodies.items():
        act(api, shown, verb, 409, **body)
    act(api, before["suggestions"][0], "merge", 409, other=shown["slug"], other_revision=shown["revision"])
    answer(api.post(f"/skills/{shown['slug']}/edit", json={"hash": shown["hash"], "text": "Other"}), 409)
    assert answer(api.get("/suggestions")) == before


def test_an_undo_sent_twice_goes_back_once(box, api, shown):
    act(api, shown, "approve", hash=shown["hash"])
    for old, new in (("createdb", "createdb --echo"), ("--no-owner", "--no-owner --clean")):
        box.write_all({path: (box.vault / path).read_text().replace(old, new) for path in THREE_NOTES})
        [update] = answer(api.get("/suggestions"))["suggestions"]
        updated = act(api, update, "approve", hash=update["hash"])
    act(api, updated, "undo")
    act(api, updated, "undo", 409)
    text = answer(api.get(f"/skills/{shown['slug']}/rendered?installed=true"))["skill"]["text"]
    assert ("--echo" in text, "--clean" in text) == (True, False)


def test_a_removal_that_an_approval_took_back_leaves_nothing_to_undo(api, shown):
    removed = act(api, act(api, shown, "approve", hash=shown["hash"]), "remove")
    again = act(api, removed, "approve", hash=shown["hash"])
    assert "no previous version" in act(api, again, "undo", 404)["error"]


def test_an_edit_keeps_the_owners_properties_and_reaches_only_the_drafts_files(box, api, shown):
    [draft] = box.vault.glob("amem/skill-drafts/*.md")
    draft.write_text(draft.read_text().replace("---\n", "---\nstatus: read\n", 1))
    skill = answer(api.get(f"/skills/{shown['slug']}"))
    edit = {"hash": skill["hash"], "text": skill["text"].replace("createdb", "createdb --echo").replace("\n", "\r\n")}
    act(api, shown, "edit", 404, **edit, file="../../../Databases.md")
    act(api, shown, "edit", **edit)
    assert "status: read" in draft.read_text()
    assert answer(api.get(f"/skills/{shown['slug']}"))["text"] == edit["text"].replace("\r\n", "\n")
