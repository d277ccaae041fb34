import pytest

from distill.bee_set import ARTICLES, DRAFTS
from distill.desk import COMB, HONEY, MITES, ROBBING, SMOKE, SUMMARY_ONLY, WINTER, matches, titles

VAGUE = "Dark frames that let no light through should be melted."


@pytest.mark.parametrize("name", DRAFTS)
def test_the_bee_set(desk, name):
    draft = DRAFTS[name]
    wanted = {ARTICLES[key].title: match for match in ("explicit", "traceable") for key in getattr(draft, match)}
    report = desk.distill(draft.text)
    assert matches(report) == wanted
    assert len(report["borderline"]) <= 3


@pytest.mark.parametrize(
    ("text", "title", "evidence"),
    [
        ("Remember: too much smoke drives the queen off the comb.", SMOKE, "The wording"),
        ("Follow the warm ceiling rule.", WINTER, "The term “warm ceiling rule”"),
        ("Ours has a Foxgate.", ROBBING, "The term “Foxgate”"),
        ("Keep it below 18.6% water.", HONEY, "The figure “18.6 percent”"),
    ],
)
def test_the_reason_points_to_the_draft_and_to_the_source(desk, text, title, evidence):
    (used,) = desk.distill(f"# Post\n\n{text}")["used"]
    assert (used["title"], used["match"]) == (title, "traceable")
    assert used["reason"].startswith(evidence)
    assert "draft.md:L3" in used["reason"]
    assert f"raw/{next(key for key, one in ARTICLES.items() if one.title == title)}.md:L" in used["reason"]


def test_an_exact_number_needs_no_unit_but_a_version_is_no_figure(desk):
    desk.add("Cell Count", "We counted the cells of one box with Tally 4.17, and the total came to 68,214 in all.")
    assert matches(desk.distill("A box has 68214 cells.")) == {"Cell Count": "traceable"}
    assert matches(desk.distill("Please install Tally 4.17 today.")) == {}


def test_a_phrase_that_several_sources_have_traces_to_none(desk):
    for name in ("One", "Two"):
        desk.add(f"Leaflet {name}", "Too much smoke drives the queen off the comb.")
    assert matches(desk.distill("Too much smoke drives the queen off the comb.")) == {}


def test_two_clippings_of_one_page_count_once(desk):
    desk.add("Smoke (copy)", ARTICLES["smoke"].text, source_url=f"{ARTICLES['smoke'].url}?utm_source=mail")
    assert len(desk.distill("Too much smoke drives the queen off the comb.")["used"]) == 1


def test_shared_boilerplate_code_is_no_idea(desk):
    code = "```python\nwith serial.Serial(port, baudrate=9600) as line:\n    reading = line.readline().decode()\n```\n"
    desk.add("Reading a Scale", f"Open the port.\n\n{code}")
    assert matches(desk.distill(f"My script:\n\n{code}")) == {}


def test_a_source_with_only_a_summary_is_traced_by_it(desk):
    report = desk.distill("Hollow beeches shelter one wild colony per nine square kilometres.")
    assert matches(report) == {SUMMARY_ONLY: "traceable"}
    assert "### Relevant Claims\n- Finds that hollow beeches" in desk.text


@pytest.mark.parametrize(
    ("source", "draft", "unrelated"),
    [
        (
            "春天检查蜂箱时要先看蜂王是否产卵。巢门口的死蜂数量能够说明越冬饲料是否充足。但是雨天不要开箱。",
            "我记得巢门口的死蜂数量能够说明越冬饲料是否充足。",
            "春天到了，我们去看蜂箱。",
        ),
        (
            "Au printemps, il faut que la colonie ait assez de réserves pour nourrir le couvain. Une ruche que l'on "
            "soulève d'une seule main est une ruche qui meurt de faim. On la nourrit alors avec du candi, et on ne "
            "l'ouvre pas avant les premiers jours de chaleur.",
            "Mon voisin dit qu'une ruche que l'on soulève d'une seule main est en danger.",
            "Au printemps, il faut que je range le garage avant les vacances.",
        ),
    ],
)
def test_other_languages(desk, source, draft, unrelated):
    desk.add("Notes", source)
    assert matches(desk.distill(draft)) == {"Notes": "traceable"}
    assert desk.excerpts("Notes", "quote")[0] in source
    assert matches(desk.distill(unrelated)) == {}


def test_a_misquote_is_shown_with_the_right_wording(desk):
    report = desk.distill('As they say, "dry bees survive nearly any frost, while wet bees die in a light one".')
    (misquote,) = report["misquotes"]
    assert misquote["wording"] == "Dry bees survive almost any frost, while wet bees die in a mild one."
    assert (misquote["title"], misquote["draft"]) == (WINTER, "draft.md:L1")
    assert f"source: “{misquote['wording']}”" in desk.box.run("distill", desk.folder).stdout
    assert [quote.split() for quote in desk.excerpts(WINTER, "quote")] == [misquote["wording"].split()]


@pytest.mark.parametrize(
    "text",
    [
        "“dry bees survive almost any frost, while wet bees die in a mild one,” he wrote.",
        '"Dry bees survive almost any frost … [but] wet bees die in a mild one."',
        "> A count on a board tells you how many mites died, not how many are still feeding.\n> — Ingrid Halvorsen",
        'My uncle said "never trust a man who keeps his bees in the kitchen".',
    ],
)
def test_a_fair_quote_is_no_misquote(desk, text):
    assert desk.distill(text)["misquotes"] == []


def test_include_and_exclude_last_until_forgotten(desk):
    assert titles(desk.distill(f"{VAGUE} Ingrid Halvorsen")["borderline"]) == [COMB]
    desk.distill(None, "--include", "old comb", "--exclude", MITES)
    report = desk.distill()
    assert [(one["title"], one["decided_by"]) for one in report["used"]] == [(COMB, "user")]
    assert (report["borderline"], titles(report["excluded"])) == ([], [MITES])
    report = desk.distill(None, "--forget", COMB, "--forget", MITES)
    assert (titles(report["used"]), titles(report["borderline"])) == ([MITES], [COMB])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--include", "Old Cmb and Colony Helth"), f"Did you mean “{COMB}”?"),
        (("--include", "in"), "could be any of"),
        (("--include", COMB, "--exclude", COMB), "both included and excluded"),
    ],
)
def test_an_unclear_decision_is_refused(desk, options, said):
    failure = desk.distill("Text.", *options, code=1)
    assert said in failure["error"] + failure["advice"]
    assert not desk.output.exists()
