"""Wordings that look alike, of which one cites a source and the other does not."""

import re

import pytest

from distill.desk import COMB, HONEY, MITES, REPOSITORY, ROBBING, SMOKE, SWARMING, matches

SPLITS = "Making splits"


@pytest.fixture
def yard(desk):
    desk.add(SPLITS, "Move three frames of brood into a new box.")
    desk.add("Moving to Warre hives", "They are stacked from below.", authors=["Ann Field"])
    desk.add("Langstroth frames", "We like Langstroth boxes. Most shops sell Langstroth parts.")
    desk.add("Counting drone congregation flight paths", "Use a balloon.", source_url="https://a.example/b/2019-drones")
    return desk


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("The Warre post is short.", "Moving to Warre hives"),
        ("The chapter on swarming is short.", SWARMING),
        ("Open the section called Smoke in the handbook.", SMOKE),
        ("Read the piece on making splits.", SPLITS),
        ("Read *Making splits* first.", SPLITS),
        ("It is at /b/2019-drones on their site.", "Counting drone congregation flight paths"),
        ("It is all in my urban apiary field notes.", ROBBING),
        ("That is so [2].\n\n## Notes\n\n1. A cookery book.\n2. Smoke. Bee School.", SMOKE),
    ],
)
def test_a_work_is_named_in_passing(yard, text, title):
    assert matches(yard.distill(text)) == {title: "explicit"}


@pytest.mark.parametrize(
    "text",
    [
        "- **Making splits**: do it in May.",
        'Add a "Making splits" box to the form.',
        "We had a talk about making splits.",
        "Please review making splits with me.",
        "We buy Langstroth frames every spring.",
        "We bought the wax from Field Brothers.",
        "The talk on smoke alarms is at noon.",
        "Steps:\n\n1. Smoke.\n2. Open the lid.",
    ],
)
def test_the_words_of_a_title_are_no_citation(yard, text):
    assert matches(yard.distill(text)) == {}


def test_a_notebook_of_several_sources_counts_for_the_one_that_is_drawn_on(desk):
    desk.change(COMB, origin="notebooklm", nlm_notebook_title="Urban Apiary Field Notes")
    report = desk.distill("My notebook Urban Apiary Field Notes says to feed at dusk and spill no syrup.")
    assert matches(report) == {ROBBING: "explicit"}


def test_a_number_without_a_list_counts_where_the_sentence_bears_it_out(desk):
    number = [source["title"] for source in desk.sources].index(ROBBING) + 1
    assert matches(desk.distill(f"Feed at dusk and spill no syrup [{number}].")) == {ROBBING: "explicit"}


def test_a_named_pattern_counts_but_scare_quotes_do_not(desk):
    desk.add("Boxes", 'I use the Rotating Brood Ladder design pattern. It works in the "real world" too.')
    assert matches(desk.distill("We follow the Rotating Brood Ladder now.")) == {"Boxes": "traceable"}
    assert matches(desk.distill('Try it in the "real world" first.')) == {}


def test_a_toml_header_is_no_prose(desk):
    header = '+++\n[extra]\nteam = "the Northern Moorland Heather Apiary Working Group of Yorkshire"\n+++\n\n'
    desk.add("Heather", f"{header}Heather honey sets like jelly.")
    report = desk.distill(f"{header}Ingrid Halvorsen disagrees.")
    assert matches(report) == {MITES: "explicit"}
    assert "draft.md:L6" in report["used"][0]["reason"]


def test_a_reason_has_two_sentences_at_most(desk):
    desk.change(HONEY, uri_highlights="raw/gone.md")
    desk.change(REPOSITORY, uri_highlights="raw/gone.md")
    desk.add("Wax", "Melt the cappings slowly in a steel pot over warm water.", uri_source_page="wiki/gone.md")
    report = desk.distill(
        "Ferrante and Joubert keep it below 18.6% water.\n\nThe bug is in `src/radio/uplink.go`.\n\n"
        'The "Wax" chapter says "melt the cappings slowly in a copper pot over warm water".'
    )
    reasons = {used["title"]: used["reason"] for used in report["used"]}
    assert [len(re.findall(r"\.(?: |$)", reasons[title])) for title in (HONEY, REPOSITORY, "Wax")] == [2, 2, 2]
    assert [part for part in ("Cited by title", "Missing on disk") if part not in reasons["Wax"]] == []


def test_a_short_quotation_does_not_hide_the_misquote_after_it(desk):
    desk.add("Wax", "Melt the cappings slowly in a steel pot over warm water.")
    report = desk.distill('For "wax" they all say "melt the cappings slowly in a copper pot over warm water".')
    assert [misquote["title"] for misquote in report["misquotes"]] == ["Wax"]


def test_only_a_contract_is_labelled_with_its_module(desk):
    desk.put(
        "wiki/repos/hivewatch/transport.md", "Frames wait in a spool on flash. However, the spool forgets after a week."
    )
    desk.distill("In `src/radio/uplink.go`, frames wait in a spool on flash.")
    assert "### Nuances\n- However, the spool" in desk.text


def test_a_readme_does_not_turn_a_folder_of_research_directories_into_notes(desk):
    (desk.folder / "README.md").write_text("My research.")
    draft = desk.box.write("post.md", "Ingrid Halvorsen")
    assert desk.box.json("distill", draft, "--research", desk.folder)["research"] == str(desk.research)
