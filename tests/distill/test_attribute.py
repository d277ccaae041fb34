"""Borderline sources as `attribute` tasks, for the configured model and for any other caller."""

import json

import pytest

from distill.desk import COMB, titles
from model_stand_in import Failure, ModelStandIn
from support import wait_for

VAGUE = "Dark frames that let no light through should be melted."
CLAIM = {"kind": "claim", "draft_words": "let no light through", "source_words": "if no light comes through"}
CLAIM["statement"] = "Comb is too old if no light comes through."
CONFIRMED, DENIED = {"findings": [CLAIM]}, {"findings": []}
INVENTED = {"findings": [{**CLAIM, "source_words": "words that it made up"}]}
PRIVATE = "---\namem: private\n---\n"


@pytest.fixture
def live(desk):
    desk.watch()
    desk.draft(VAGUE)
    return desk


def open_tasks(desk):
    return desk.box.json("tasks", "list")["tasks"]


def answer(desk, task, data, code=0):
    return desk.box.json("tasks", "answer", task["id"], stdin=json.dumps(data), code=code)


def test_any_caller_settles_a_borderline_source_and_the_file_follows(live):
    (task,) = open_tasks(live)
    assert (task["kind"], task["notes"]) == (
        "attribute",
        [str(live.folder / "draft.md"), str(live.research / "raw/comb.md")],
    )
    assert live.box.json("status")["tasks"]["kinds"] == {"attribute": 1}
    material = live.box.json("tasks", "show", task["id"])["material"]
    assert all(text in material for text in (VAGUE, COMB, CLAIM["source_words"]))
    refusal = answer(live, task, INVENTED, code=1)
    assert ("source_words" in refusal["error"], COMB in live.text) == (True, False)
    assert (answer(live, task, CONFIRMED)["open"], COMB in live.text) == (0, True)
    assert "answered already" in answer(live, task, DENIED, code=1)["error"]


def test_an_answer_lasts_until_a_passage_changes(live):
    answer(live, open_tasks(live)[0], DENIED)
    live.draft(f"# A title\n\n{VAGUE}")
    assert open_tasks(live) == []
    live.draft(VAGUE.replace("melted", "melted down"))
    assert len(open_tasks(live)) == 1


def test_a_one_off_run_opens_no_task(desk):
    assert (titles(desk.distill(VAGUE, "--once")["borderline"]), open_tasks(desk)) == ([COMB], [])


def test_a_verdict_of_an_earlier_version_still_counts(live):
    live.box.open().state.execute(
        "insert into distill_verdicts values (?, ?, 1)", (str(live.output), "ec20326d998b3b9ec9423beb")
    )
    assert (open_tasks(live), COMB in live.text) == ([], True)


@pytest.mark.parametrize("file", ["draft.md", "research-bees/raw/comb.md"])
def test_an_answer_goes_when_a_file_that_it_showed_turns_private(desk, file):
    with ModelStandIn(desk.box, "openai") as server:
        server.reply(DENIED)
        desk.distill(VAGUE)
        text = (desk.folder / file).read_text()
        desk.draft(PRIVATE + text, file)
        desk.box.run("sync")
    desk.draft(text, file)
    assert titles(desk.distill(None, "--no-model")["borderline"]) == [COMB]


def test_distill_asks_the_model_and_sync_keeps_to_its_answer(live):
    with ModelStandIn(live.box, "openai") as server:
        server.reply(CONFIRMED)
        assert titles(live.distill(None, "--no-model")["borderline"]) == [COMB]
        assert server.requests == []
        assert [(one["title"], one["decided_by"]) for one in live.distill()["used"]] == [(COMB, "model")]
        assert str(live.output) not in live.box.json("sync")["written"]
        assert len(server.requests) == 1


@pytest.mark.parametrize("use_model", [True, False])
def test_sync_asks_the_model_if_it_may(live, use_model):
    live.box.configure(distill={"use_model": use_model})
    with ModelStandIn(live.box, "openai") as server:
        server.reply(CONFIRMED)
        assert str(live.output) in live.box.json("sync")["written"]
    assert (COMB in live.text, len(open_tasks(live))) == (use_model, 0 if use_model else 1)


def test_the_daemon_asks_an_unattended_model(live):
    with ModelStandIn(live.box, "openai", unattended=True) as server:
        server.reply(CONFIRMED)
        live.box.start_daemon()
        wait_for(lambda: live.output.exists() and COMB in live.text)


def test_a_model_can_rule_a_source_out(desk):
    with ModelStandIn(desk.box, "anthropic") as server:
        server.reply(DENIED)
        report = desk.distill(VAGUE)
    assert (report["used"], report["borderline"], titles(report["excluded"])) == ([], [], [COMB])


@pytest.mark.parametrize("reply", [INVENTED, Failure(401)])
def test_invented_evidence_or_a_failure_leaves_it_borderline(desk, reply):
    with ModelStandIn(desk.box, "openai") as server:
        server.always(lambda request: reply)
        report = desk.distill(VAGUE)
    assert (report["used"], titles(report["borderline"])) == ([], [COMB])
    assert "model" in report["problems"][0]["message"]
