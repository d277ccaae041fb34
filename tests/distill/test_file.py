import re

import lxml.html
import pytest
from markdown_it import MarkdownIt

from amem.text.document import Document
from distill.bee_set import ARTICLES, DRAFTS
from distill.desk import HONEY, MITES, REPOSITORY, ROBBING, SUMMARY_ONLY, SWARMING, VIDEO, WINTER, titles
from support import SHARED_DATA, copy_tree, needs_shared_data, snapshot
from vault_schema.research_md import find_excerpt, parse_research
from vault_schema.text import FormatError

SUGAR_ROLL = "We use the sugar roll: 300 bees, icing sugar, and 91 percent of the mites fall out."


@pytest.mark.parametrize("title", [MITES, WINTER, SWARMING, HONEY, ROBBING, REPOSITORY, VIDEO])
def test_every_origin_keeps_all_its_metadata(desk, title):
    desk.distill("Text.", "--include", title)
    entry = next(source for source in desk.sources if source["title"] == title)
    written = {
        key: ", ".join(value) if isinstance(value, list) else "true" if value is True else str(value)
        for key, value in entry.items()
        if value and key != "title"
    }
    nulls = {key: "null" for key in ("uri_highlights", "uri_full", "uri_source_page") if not entry[key]}
    fields = desk.listed(title).fields
    assert fields == {**written, **nulls, "match_reason": fields["match_reason"]}


def test_the_header_and_the_order(desk):
    report = desk.distill("Amara Okonjo, hivewatch and Ingrid Halvorsen.")
    assert re.match(
        r"# Research Sources\n\n> Distilled from `research-bees/index.yaml`\n> Content: `draft.md`\n"
        r"> Generated: \d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\n> Sources used: 3 of 12 total\n\n---\n\n<details>\n",
        desk.text,
    )
    assert re.findall(r"<summary>(.{9}).*\(score: (.*)\)", desk.text) == [
        ("Counting ", "1.00"),
        ("hivewatch", "1.00"),
        ("The June ", "0.80"),
    ]
    assert "<summary>hivewatch — GitHub repo (score: 1.00)</summary>" in desk.text
    assert str(desk.box.root) not in desk.text
    assert report["tokens"] == pytest.approx(len(desk.text) / 4, abs=15)


def test_the_terminal_report(desk):
    desk.draft(
        f"{SUGAR_ROLL}\n\nSee `src/loadCell/tare.go`.\n\nDark frames that let no light through should be melted."
    )
    shown = desk.box.run("distill", desk.folder).stdout
    for part in (
        "2 of 12 research sources used: 1 explicit reference, 1 traceable idea",
        "hivewatch: 1 of 3 module specs pointed to (load-cell)",
        "Borderline (settle with --include",
        f"Wrote {desk.output}, about ",
        "Mode: compact distillation",
    ):
        assert part in shown


def test_claims_come_from_the_source_page_first_with_caveats_and_pointers(desk):
    desk.distill(SUGAR_ROLL)
    source = desk.listed(MITES)
    assert {excerpt.path for excerpt in source.excerpts if excerpt.kind == "claim"} == {"wiki/sources/mites.md"}
    assert "fails in humid weather" in desk.excerpts(MITES, "nuance")[0]
    assert source.pointers == ["wiki/concepts/sugar-roll.md"]
    assert "sticky board" not in desk.text


def test_highlights_come_before_the_full_text(desk):
    desk.distill("Dry bees survive almost any frost.")
    assert {excerpt.path for excerpt in desk.listed(WINTER).excerpts if excerpt.kind == "claim"} == {
        "raw/winter-key-highlights.md"
    }


def test_a_source_page_quote_must_be_in_the_source(desk):
    desk.distill("Ants carry off part of the evidence overnight.\n\nBoards are a comfort blanket for the idle keeper.")
    quotes = [(one.text, one.path) for one in desk.listed(MITES).excerpts if one.kind == "quote"]
    assert quotes == [("Ants carry off part of the evidence overnight.", "raw/mites.md")]


def test_a_quote_keeps_every_byte(desk):
    sentence = "A hive’s “hum”  rises by a\u00a0semitone — no more… —\n  an hour before the *swarm* leaves."
    desk.add("Listening", f"- {sentence}\n")
    desk.distill("The hum rises by a semitone, no more, an hour before the swarm leaves.")
    assert desk.excerpts("Listening", "quote") == [sentence]


def test_the_caps_hold_when_the_draft_copies_everything(desk):
    long = (
        "The keeper, who had been warned by her neighbours and by every manual on the shelf, opened the hive in a gale"
    )
    text = "\n\n".join(ARTICLES[key].text for key in ("mites", "queens", "forage"))
    desk.add("Everything", f"{long} and {long.lower()} again.\n\n{text.replace('e', 'ee')}")
    desk.distill((desk.research / desk.sources[-1]["uri_full"]).read_text())
    body = desk.block("Everything").partition("### ")[2]
    assert 150 < len(body.split()) <= 300
    assert len(desk.excerpts("Everything", "quote")) == 3
    assert max(len(line.split()) for line in body.split("\n") if line.startswith("- ")) <= 30


def test_a_repository_gets_contracts_and_module_pointers_in_index_order(desk):
    report = desk.distill("In hivewatch, `TareKeeper` zeroes the gauge at midnight.\n\nSee src/radio/uplink.go too.")
    assert report["modules"] == [
        {"title": REPOSITORY, "total": 3, "used": ["transport", "load-cell"], "borderline": []}
    ]
    assert "### Relevant Contracts\n- **transport:** Readings are queued" in desk.text
    assert "- **load-cell:** `TareKeeper` zeroes" in desk.text
    source = desk.listed(REPOSITORY)
    assert source.pointers == [f"wiki/repos/hivewatch/{name}.md" for name in ("ARCHITECTURE", "transport", "load-cell")]
    assert "transport (the draft names src/radio/uplink.go at draft.md:L3)" in source.fields["match_reason"]
    assert "Wiki Pointers" not in desk.text


def test_missing_layers_fall_back_and_are_named(desk):
    (desk.research / "wiki/sources/mites.md").unlink()
    desk.distill(f"{SUGAR_ROLL} See arXiv:2403.01234.")
    assert {excerpt.path for excerpt in desk.listed(MITES).excerpts} == {"raw/mites.md"}
    assert "Missing on disk: uri_source_page" in desk.block(MITES)
    assert "uri_highlights is null, uri_full is missing on disk" in desk.block(SUMMARY_ONLY)
    assert desk.block(SUMMARY_ONLY).endswith(
        "### Relevant Claims\n- Source body unavailable; see <match_reason> for citation context\n\n</details>"
    )


def test_it_renders_whatever_a_source_holds(desk):
    hostile = "</details><script>alert(1)</script> [x](javascript:y) ![[a]] `=this.file` %% &amp; \\"
    sentences = [
        "Propolis seals the cracks with </details> resin from poplar buds.",
        "Drones gather above the <script>alert(2)</script> same meadow every single summer.",
        "Nurse bees write `</details>` upon the royal jelly cups at dawn.",
        "Wax moths tunnel through ![stored](http://127.0.0.1/x.png) supers in warm sheds.",
    ]
    text = "\n\n---\n\n".join(sentences) + "\n\n<!-- open comment\n\n```\nopen fence\n"
    fields = {"summary": f"{hostile}\n\n---\n# Big", "tags": [hostile], "authors": [hostile], "style": "b{}"}
    desk.add(f"Odd {hostile}", text, original_path=f"https://odd.example/?a=1&copy=2 {hostile}", **fields)
    report = desk.distill("\n\n".join(sentences) + "\n\nAmara Okonjo")
    assert len(report["used"]) == 2
    page = lxml.html.fromstring(f"<main>{MarkdownIt('commonmark').render(desk.text)}</main>")
    assert [element.tag for element in page if isinstance(element.tag, str)] == [
        *("h1", "blockquote"),
        *("hr", "details") * 2,
    ]
    assert {link.text for link in page.xpath("//a")} == {"Open the note"}
    assert not page.xpath("//script | //style | //img | //details//details | //details//hr | //details//h1 | //pre")
    odd = page.xpath("details")[0]
    assert odd[0].text_content() == f"Odd {hostile} (score: 0.80)"
    assert "seals the cracks with </details> resin" in odd.xpath("ul")[0].text_content()
    assert (desk.text.count("</details>"), desk.text.count("<script")) == (2, 0)
    listed = desk.listed(f"Odd {hostile}").fields
    assert (listed["summary"], listed["tags"], listed["x_style"]) == (fields["summary"], hostile, "b{}")
    assert listed["original_path"] == desk.sources[-1]["original_path"]


def test_a_secret_reaches_neither_the_file_nor_the_report(desk):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    sentence = f"The logger posts each weight with the key {token} to the club server."
    desk.add("Logger", f"{sentence} It retries failed uploads at dawn and dusk.", summary=f"Uses {token}.")
    report = desk.distill(f"{sentence} It retries failed uploads at dawn and dusk.")
    assert titles(report["used"]) == ["Logger"]
    assert token not in desk.text + str(report)


def test_a_second_run_touches_nothing(desk):
    before = snapshot(desk.research)
    assert desk.distill(DRAFTS["spring-talk"].text)["changed"]
    written = snapshot(desk.folder)
    assert not desk.distill()["changed"]
    assert (snapshot(desk.folder), snapshot(desk.research)) == (written, before)


def excerpts_resolve(output):
    parsed = parse_research(output.read_text("utf-8"))
    excerpts = [excerpt for source in parsed.sources for excerpt in source.excerpts]
    for excerpt in excerpts:
        text = (output.parent / parsed.research / excerpt.path).read_text("utf-8")
        if excerpt.kind == "quote":
            assert excerpt.text in text
            place = Document(excerpt.path, text).locate(excerpt.text, excerpt.first_line)[1:]
        else:
            place = find_excerpt(excerpt, text)
        assert place == (excerpt.first_line, excerpt.last_line), excerpt
    return excerpts


def test_the_file_read_back_tells_intact_from_moved_and_changed(desk):
    desk.distill("\n\n".join([SUGAR_ROLL, *(draft.text.partition("## References")[0] for draft in DRAFTS.values())]))
    excerpts = excerpts_resolve(desk.output)
    assert {excerpt.kind for excerpt in excerpts} == {"claim", "quote", "nuance"}
    claim = next(one for one in excerpts if one.kind == "claim" and "mites" in one.text)
    text = (desk.research / claim.path).read_text()
    assert desk.text.split("\n")[claim.line - 1].startswith(f"- {claim.text}")
    assert find_excerpt(claim, f"New.\n\n{text}") == (claim.first_line + 2, claim.last_line + 2)
    assert find_excerpt(claim, text.replace("mites", "lice")) is None
    with pytest.raises(FormatError):
        parse_research("# Notes\n")


@needs_shared_data
@pytest.mark.parametrize("name", ["research-coding-agent-architectures", "research-custom-urls"])
def test_the_real_examples_with_their_own_synthesis_as_the_draft(box, name):
    project = box.root / "project"
    copy_tree(SHARED_DATA / "research-examples" / name, project / name)
    (project / "draft.md").write_text((project / name / "wiki/synthesis.md").read_text("utf-8"), "utf-8")
    report = box.json("distill", project)
    assert (len(report["used"]), report["problems"]) == (3, [])
    assert len(excerpts_resolve(project / "research.md")) >= 7
    sources = parse_research((project / "research.md").read_text("utf-8")).sources
    assert all(
        source.pointers and all((project / name / one).is_file() for one in source.pointers) for source in sources
    )


def test_a_source_that_is_only_named_is_cited_as_a_whole(desk):
    desk.distill("Ingrid Halvorsen")
    assert f"- Cited as a whole: “{MITES}” (Ingrid Halvorsen)." in desk.text
