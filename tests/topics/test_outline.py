"""Rounds, and briefs and outlines as their owners edit them."""

from model_stand_in import ModelStandIn
from support import snapshot
from topics.services import CAFFEINE, STORAGE, WATER


def questions(result):
    return [area["question"] for area in result["focus_areas"]]


def test_breadth_is_for_each_round_and_counts_focus_areas(tea):
    tea.brief(STORAGE, WATER, CAFFEINE, profiles="arxiv openalex")
    first = tea.json("outline", "--breadth", 2)
    assert questions(first) == [STORAGE, WATER] and CAFFEINE in first["warnings"][0]
    assert tea.json("conduct")["finding_count"] == 4
    round_one = tea.text("outline.md").partition("## Round 1")[2]
    second = tea.json("outline", "--breadth", 2)
    assert (second["outcome"], second["round"], questions(second)) == ("appended", 2, [CAFFEINE])
    assert tea.text("outline.md").partition("## Round 1")[2].startswith(round_one)
    before = snapshot(tea.root)
    assert "Revised Round 2 in place" in tea.run("outline").stdout and snapshot(tea.root) == before


def test_findings_decide_whether_a_round_was_conducted_not_boxes_or_markers(tea):
    tea.reach("researching")
    (name,) = tea.names()
    (tea.findings / name).rename(tea.findings / f".{name}.invalid")
    assert "- [x]" in tea.text("outline.md")
    assert tea.json("outline")["outcome"] == "revised"


def test_a_later_round_takes_up_open_threads_and_sweeps_stragglers(tea):
    tea.reach("researching", profiles="web")
    tea.edit("outline.md", "— profiles: web\n", f"— profiles: web\n- [x] {WATER}\n")
    tea.edit("findings/01-*.md", "round: 1\n", f'round: 1\nfollow_ups: ["{CAFFEINE}"]\n')
    assert questions(tea.json("outline", "--breadth", 1)) == [CAFFEINE]
    assert tea.json("conduct")["round_count"] == 2
    assert tea.document("findings/*-which-water-*.md").number("round") == 1


def test_revising_keeps_every_edit_and_brings_back_nothing(tea):
    tea.outlined(STORAGE, WATER, CAFFEINE, "Who grows it?", "Who sells it?", profiles="web arxiv")
    tea.edit("outline.md", f"- [ ] {WATER} — profiles: web, arxiv\n", "")
    tea.edit("outline.md", f"{STORAGE} — profiles: web, arxiv", f"{STORAGE} — profiles: arxiv")
    tea.edit("outline.md", "How much caffeine", "What amount of caffeine")
    tea.edit(
        "outline.md",
        "Who sells it? — profiles: web, arxiv\n",
        "Who sells it? — profiles: web, arxiv\n    - ask Kim\n\n## My notes\n\nKeep this.\n",
    )
    tea.edit("brief.md", "- Who grows it?\n- Who sells it?", "1. Is matcha different? — profiles: arxiv")
    before = tea.text("outline.md").partition("## Round 1")[2]
    result = tea.json("outline")
    assert result["dropped"] == ["Who grows it?"]
    assert tea.text("outline.md").partition("## Round 1")[2] == before.replace(
        "- [ ] Who grows it? — profiles: web, arxiv\n", ""
    ).replace("ask Kim\n", "ask Kim\n- [ ] Is matcha different? — profiles: arxiv\n")
    result = tea.json("outline", "--breadth", 1)
    assert len(questions(result)) == 3 and "all are kept" in result["warnings"][0]


def test_an_outline_begun_by_hand_is_kept(tea):
    tea.brief()
    (tea.root / "outline.md").write_text(f"## Round 1\n- [ ] {WATER}\n")
    assert questions(tea.json("outline")) == [WATER, STORAGE]
    assert tea.document("outline.md").kind == "outline"


def test_however_the_files_are_saved_and_typed(tea):
    tea.outlined(profiles="web arxiv")
    items = (
        f"* [X] {WATER} -- Profiles: ArXiv\n1. {CAFFEINE} (profile: arxiv and web)\n- [-] Dropped?\n- [ ] ~~Struck?~~\n"
        f"%%\n- [ ] Hidden?\n%%\n```\n- [ ] Code?\n```\n## Later\n- [ ] Stray?\n"
    )
    tea.edit("outline.md", f"- [ ] {STORAGE} — profiles: web, arxiv\n", items)
    tea.edit("brief.md", '["web", "arxiv"]', "\n  - Web\n  - arxiv")
    for name in ("outline.md", "brief.md", "manifest.md"):
        (tea.root / name).write_bytes(tea.text(name).replace("\n", "\r\n").encode("utf-8-sig"))
    result = tea.json("conduct")
    assert (result["finding_count"], result["skipped"]) == (3, [])
    assert "stands under no `## Round N` heading" in result["warnings"][0]
    assert tea.text("outline.md").endswith(items.replace("1. ", "1. [x] "))
    assert b"\r\n" in (tea.root / "outline.md").read_bytes()


def test_a_pasted_no_break_space_hides_no_question(tea):
    tea.brief(profiles="arxiv")
    tea.edit("brief.md", "- How", "-\xa0How")
    assert questions(tea.json("outline")) == [STORAGE]
    tea.edit("outline.md", "- [ ] ", "-\xa0[ ]\xa0")
    assert tea.json("conduct")["finding_count"] == 1 and "- [x] How" in tea.text("outline.md")


def test_an_edit_made_while_the_model_plans_is_not_overwritten(tea):
    tea.outlined()

    def plan(request):
        tea.edit("outline.md", STORAGE, WATER)
        return {"focus_areas": [{"question": CAFFEINE, "profiles": ["web"]}]}

    with ModelStandIn(tea.box, "anthropic") as model:
        model.always(plan)
        assert "was kept" in tea.run("outline", code=1).stderr
    assert WATER in tea.text("outline.md") and CAFFEINE not in tea.text("outline.md")


def test_an_edit_made_during_a_run_is_kept(tea):
    tea.outlined(profiles="arxiv")

    def search(request):
        tea.edit("outline.md", "## Round 1\n\n", f"## Round 1\n\n- [x] {WATER} — profiles: arxiv\n")
        return tea.services.arxiv(request)

    tea.services.route("/api/query", search)
    assert [pair["question"] for pair in tea.json("conduct")["unanswered"]] == [WATER]
    assert f"- [ ] {WATER} — profiles: arxiv\n- [x] {STORAGE}" in tea.text("outline.md")


def test_a_broken_or_private_brief_is_named(tea):
    tea.brief()
    tea.edit("brief.md", 'kind: "brief"', "kind: [")
    assert "brief.md:" in tea.json("outline", code=1)["error"]
    tea.edit("brief.md", "kind: [", "amem: private")
    assert "private or excluded" in tea.json("outline", code=1)["error"]


def test_a_questions_text_stays_text(tea):
    odd = 'Does <b>green tea</b> storage need "[[tins]]": #1 or `=x`?'
    tea.reach("complete", odd)
    assert tea.document("findings/01-*.md").text("question") == odd
    for name in ("outline.md", "findings/01-*.md", "synthesis.md"):
        body = tea.text(name).partition("\n---\n")[2]
        assert "<b>" not in body and "[[" not in body and "`=" not in body
    assert odd not in questions(tea.json("outline"))
