import pytest

from distill.desk import (
    COMB,
    FORAGE,
    HONEY,
    MITES,
    QUEENS,
    REPOSITORY,
    ROBBING,
    SMOKE,
    SUMMARY_ONLY,
    SWARMING,
    VIDEO,
    WINTER,
    matches,
    titles,
)

REFERENCES = [
    ("I reread why damp kills more colonies than cold last night.", WINTER),
    ("Start with Counting Mites Without Killing Bees.", MITES),
    ("There is a paper on fermentation in stored honey.", HONEY),
    ("Then *June Gap and What to Plant for It* arrived.", FORAGE),
    ('Read the "Smoke" chapter.', SMOKE),
    ("The Bee School course covers it under Swarming.", SWARMING),
    ("Amara Okonjo disagrees.", FORAGE),
    ("The one about water content and fermentation in honey is dry.", HONEY),
    ("Renner's write-up on queens is short.", QUEENS),
    ("It was shown by Halvorsen et al. last year.", MITES),
    ("The opposite view exists (Renner, 2018).", QUEENS),
    ("Tobias Renner's post on damp convinced me.", WINTER),
    ("See <http://www.apiary.example/notes/raising-queens/?utm_source=x#top>.", QUEENS),
    ("See [this](https://foodlab.example/papers/old-comb).", COMB),
    ("See [this][a].\n\n[a]: https://foodlab.example/papers/old-comb", COMB),
    ("It is on foodlab.example/papers/old somewhere.", COMB),
    ("It is somewhere on hedgerow.example, I think.", FORAGE),
    ("Compare arXiv:2403.01234.", SUMMARY_ONLY),
    ("Compare https://arxiv.org/pdf/2403.01234v1.", SUMMARY_ONLY),
    ("True [3].\n\n[2] Something else.\n[3] Smoke. Bee School.", SMOKE),
    ("True.[^a]\n\n[^a]: Ferrante and Joubert.", HONEY),
    ("My copy is winter-key-highlights.md.", WINTER),
    ("My copy is ferrante-2020.pdf.", HONEY),
    ("As in [[Swarming#Scouts|my clipping]].", SWARMING),
    ("As in [[Old/Vault/research-bees/wiki/sources/mites]].", MITES),
    ("As in [a note](research-bees/raw/comb.md).", COMB),
    ("---\nsources:\n  - Smoke\n---\nText.", SMOKE),
    ("---\nsources: [[Swarming]]\n---\nText.", SWARMING),
    ("It is in my notebook, Urban Apiary Field Notes.", ROBBING),
    ("It is https://urbanhives.example/robbing in there.", ROBBING),
    ("We run hivewatch on the roof.", REPOSITORY),
    ("```sh\ngit clone https://github.com/openapiary/hivewatch.git\n```", REPOSITORY),
    ("See https://github.com/OpenApiary/hivewatch/blob/main/go.mod#L3.", REPOSITORY),
    ("The bug is in `uplink.go`.", REPOSITORY),
    ("https://youtu.be/Xk3_9fQ-bZs?t=30", VIDEO),
    ("![](https://www.youtube.com/embed/Xk3_9fQ-bZs)", VIDEO),
    ("https://m.youtube.com/watch?feature=share&v=Xk3_9fQ-bZs", VIDEO),
    ("The clip is Xk3_9fQ-bZs.", VIDEO),
    ("I follow Observation Hive Live.", VIDEO),
    ("In the waggle dance video, skip to 12:30.", VIDEO),
]
NO_REFERENCES = [
    "Smoke is what you need. Swarming comes later, and so does more smoke.",
    "# Swarming\n\nIt happens.",
    'Press the "Smoke" button.',
    "Tobias Renner came to dinner, and so did Piet Joubert.",
    "We keep apiary.example, github.com and youtube.com open.",
    "See https://apiary.example/notes/raising-queens-part-2 and https://hedgerow.example/shop.",
    "See https://github.com/openapiary/hivewatch-docs and https://youtu.be/aaaaaaaaaaa.",
    "Update README.md before you leave.",
    "Yuki Tanaka brought cake.",
    "See [[Recipes/Honey cake]], and note 7 [7].\n\n[7] A cookery book.",
    "Nothing here draws on anything.",
]


@pytest.mark.parametrize(("text", "title"), REFERENCES)
def test_a_reference_names_its_source_alone(desk, text, title):
    assert matches(desk.distill(text)) == {title: "explicit"}


@pytest.mark.parametrize("text", NO_REFERENCES)
def test_common_words_shared_names_and_seeds_are_no_match(desk, text):
    assert matches(desk.distill(text)) == {}


def test_a_shared_author_counts_with_evidence_from_the_text(desk):
    report = desk.distill("Tobias Renner lifts the larvae with a sable paintbrush.")
    assert matches(report) == {QUEENS: "explicit"}


def test_a_numbered_citation_leads_to_the_claim_at_its_marker(desk):
    report = desk.distill("Feed at dusk and spill no syrup [1, 2].\n\n## Sources\n\n1. Other\n2. Mei Tanaka\n")
    assert "reference [2] at draft.md:L6, used at draft.md:L1" in report["used"][0]["reason"]
    assert "never spill syrup" in desk.excerpts(ROBBING, "claim")[0]


def test_a_number_without_a_reference_list_is_only_a_hint_at_the_index_order(desk):
    report = desk.distill("That is well known [3].")
    assert (report["used"], titles(report["borderline"])) == ([], [WINTER])


def test_a_notebook_of_several_sources_makes_each_borderline(desk):
    desk.change(COMB, origin="notebooklm", nlm_notebook_title="Urban Apiary Field Notes")
    report = desk.distill("It is in my notebook, Urban Apiary Field Notes.")
    assert (report["used"], set(titles(report["borderline"]))) == ([], {ROBBING, COMB})


def test_a_repository_with_a_common_name_needs_a_cue(desk):
    desk.add("frame", "Draws charts.", origin="github", original_path="github://plots/frame@abc")
    assert matches(desk.distill("Lift one frame at a time.")) == {}
    assert matches(desk.distill("We chart it with the frame library.")) == {"frame": "explicit"}


def test_a_timestamp_picks_that_moment_of_the_transcript(desk):
    desk.distill("Watch Reading the Waggle Dance at 12:30.")
    assert ["angle of her run" in claim for claim in desk.excerpts(VIDEO, "claim")] == [True]


def test_every_content_file_counts(desk):
    desk.draft("- Amara Okonjo", "outline.md")
    report = desk.distill("Ingrid Halvorsen")
    assert (set(matches(report)), report["content"]) == ({MITES, FORAGE}, ["draft.md", "outline.md"])
