"""A model settles the figures that the rules cannot."""

import json

import pytest

from amem.distill.figures import SourceFigures
from model_stand_in import ModelStandIn

SOURCE = """# Shelves

A reel lasts 240 passes.

In our survey of 412 households, 31% of first restores failed.
"""
TRANSLATED = "见 [[Shelves]]。\n\n一盘磁带可以使用 420 次。"
WRONG = {"statement": 1, "passage": 1, "draft_figure": "420", "source_figure": "240"}


@pytest.fixture
def distill(box):
    box.write("Clippings/Shelves.md", SOURCE)

    def run(text):
        report = box.json("distill", box.write("Post/p.md", text).parent, "--research", box.vault / "Clippings")
        return [(one["kind"], one["source"], one["changes"]) for one in report["discrepancies"]]

    return run


def open_tasks(box):
    return [task["id"] for task in box.json("tasks", "list")["tasks"] if task["kind"] == "figures"]


def answer(box, task, *wrong, code=0):
    return box.json("tasks", "answer", task, stdin=json.dumps({"wrong": wrong}), code=code)


def test_a_wrong_figure_in_a_translation_is_shown_until_it_is_mended(box, distill):
    assert distill(TRANSLATED) == []
    (task,) = open_tasks(box)
    assert "Passage 1: ⟨Shelves⟩ A reel lasts 240 passes." in box.json("tasks", "show", task)["material"]
    answer(box, task, WRONG)
    assert "**420** should be **240**" in (box.vault / "Post/research.md").read_text().partition("<details>")[0]
    assert distill(f"{TRANSLATED}\n\n就这些。") == [("figure", "Shelves.md:L3", [["420", "240"]])]
    assert open_tasks(box) == []
    assert distill(TRANSLATED.replace("420", "240")) == []


def test_a_row_is_shown_under_its_heading_and_its_table_s_header(box, distill):
    box.write(
        "Clippings/Shelves.md",
        "# Shelves\n\n## Wear\n\n| Medium | Passes |\n|---|---|\n| Disk | n/a |\n| Reel | 240 |\n",
    )
    distill("See [[Shelves]].\n\nA reel lasts 420 passes.")
    material = box.json("tasks", "show", *open_tasks(box))["material"]
    assert "⟨Shelves › Wear › | Medium | Passes |⟩ | Reel | 240 |" in material


def test_a_model_takes_back_a_false_alarm(box, distill):
    text = "See [[Shelves]].\n\nIn my own survey of households, 12% of first restores failed."
    assert distill(text) == [("figure", "Shelves.md:L5", [["12%", "31%"]])]
    answer(box, *open_tasks(box))
    assert distill(text) == []


def test_a_figure_that_its_source_bears_out_costs_no_task(box, distill):
    distill("As [[Shelves]] found, 31% of first restores failed in 412 households.")
    assert open_tasks(box) == []


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"statement": 2}, "no statement 2"),
        ({"passage": 0}, "no passage 0"),
        ({"source_figure": "250"}, "`source_figure` must be"),
        ({"source_figure": "40"}, "`source_figure` must be"),
        ({"draft_figure": "磁带"}, "`draft_figure` must be"),
    ],
)
def test_an_answer_must_point_to_both_figures(box, distill, change, fault):
    distill(TRANSLATED)
    assert fault in answer(box, *open_tasks(box), {**WRONG, **change}, code=1)["error"]


def test_answering_one_task_leaves_the_others_open_and_only_new_sentences_are_asked_again(box, distill):
    text = "\n\n".join(["See [[Shelves]].", *(f"A reel lasts {count} passes." for count in range(500, 530))])
    distill(text)
    first, second, third = open_tasks(box)
    for task in (second, first, third):
        answer(box, task)
    distill(f"A reel lasts 900 passes.\n\n{text}")
    (task,) = open_tasks(box)
    assert box.json("tasks", "show", task)["material"].count("Statement") == 1


def test_an_answer_follows_a_renamed_project_and_goes_with_a_private_source(box, distill):
    distill(TRANSLATED)
    answer(box, *open_tasks(box), WRONG)
    (box.vault / "Post").rename(box.vault / "Essay")
    box.run("sync")
    assert ("**240**" in (box.vault / "Essay/research.md").read_text(), open_tasks(box)) == (True, [])
    box.write("Clippings/Shelves.md", f"---\namem: private\n---\n{SOURCE}")
    box.run("sync")
    assert "240" not in (box.vault / "Essay/research.md").read_text()
    assert box.open().state.execute("select * from task_answers").fetchall() == []


def test_distill_asks_the_configured_model(box, distill):
    with ModelStandIn(box, "openai") as server:
        server.reply({"wrong": [WRONG]})
        server.reply({"findings": []})
        assert distill(TRANSLATED) == [("figure", "Shelves.md:L3", [["420", "240"]])]


def test_a_figure_is_scored_once_for_the_rules_and_for_the_task(box, distill, monkeypatch):
    scored, presumption = [], SourceFigures._presumption
    monkeypatch.setattr(SourceFigures, "_presumption", lambda *pair: scored.append(pair) or presumption(*pair))
    found = distill("See [[Shelves]].\n\nIn my own survey of households, 12% of first restores failed.")
    assert (found, len(open_tasks(box))) == ([("figure", "Shelves.md:L5", [["12%", "31%"]])], 1)
    assert [rival.figure.value.shown for _, _, rival in scored] == ["240", "412", "31%"]
