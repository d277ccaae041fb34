import os
import pty
import subprocess

import pytest

from distill.bee_set import ARTICLES
from distill.desk import COMB, FORAGE, MITES, SMOKE, matches, titles
from support import AMEM, copy_tree
from vault_schema.research_index import parse_index
from vault_schema.research_md import parse_research

CITES = "Amara Okonjo"
CLIPPING = f"""---
title: "{FORAGE}"
source: "{ARTICLES["forage"].url}"
author:
  - "[[Amara Okonjo]]"
published: 2023-06-01
description: Nectar runs short in early summer.
tags: [clippings]
---
{ARTICLES["forage"].text}"""
READWISE = f"""# Old comb

## Metadata
- Author: [[Piet Joubert]]
- Full Title: {COMB}
- URL: {ARTICLES["comb"].url}

## Highlights
- The wax also soaks up pesticides and spores like a sponge. ([View Highlight](https://read.example/1))
"""


def test_a_file_several_files_or_the_current_folder(desk, monkeypatch):
    one, other = desk.draft(CITES), desk.draft("Ingrid Halvorsen", "outline.txt")
    assert titles(desk.box.json("distill", one)["used"]) == [FORAGE]
    assert titles(desk.box.json("distill", one, other)["used"]) == [MITES, FORAGE]
    monkeypatch.chdir(desk.folder)
    assert desk.box.json("distill")["content"] == ["draft.md"]


def test_content_is_never_research_md_or_the_research(desk):
    desk.distill(CITES)
    desk.draft(desk.text, "copy of the list.md")
    desk.draft("Nothing.")
    assert desk.box.json("distill", desk.folder, desk.output, desk.research / "raw/smoke.md")["used"] == []
    assert "only reads" in desk.box.json("distill", desk.research / "raw", "--research", desk.research, code=1)["error"]


@pytest.mark.parametrize("place", ["content", "working-dir"])
def test_research_is_found_in_the_parent_then_in_working_dir(desk, place):
    (desk.box.root / place).mkdir(exist_ok=True)
    moved = desk.research.rename(desk.box.root / place / "research-bees")
    assert desk.distill(CITES)["research"] == str(moved)
    assert (desk.folder / parse_research(desk.text).research).resolve() == moved


def test_the_older_layout_inside_memory(desk):
    copy_tree(desk.research, desk.box.root / "old/research-old/memory")
    assert titles(desk.distill(CITES, "--research", desk.box.root / "old/research-old")["used"]) == [FORAGE]


def test_no_research_says_where_it_looked(box):
    failure = box.json("distill", box.write("post/a.md", "Text."), code=1)
    assert "working-dir" in failure["error"]
    assert "--research" in failure["advice"]


def test_several_research_directories_are_named_and_the_choice_lasts(desk):
    second = desk.folder / "research-more"
    copy_tree(desk.research, second)
    failure = desk.distill(CITES, code=1)
    assert failure["choices"] == [str(desk.research), str(second)]
    assert "--research" in failure["advice"]
    desk.distill(None, "--research", second / "index.yaml")
    assert desk.distill()["research"] == str(second)


def test_on_a_terminal_it_asks_which(desk):
    copy_tree(desk.research, desk.folder / "research-more")
    desk.draft(CITES)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\n")
    done = subprocess.run([*AMEM, "distill", desk.folder], stdin=terminal, capture_output=True, text=True, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert "Which research directory" in done.stderr
    assert "`research-more/index.yaml`" in desk.text


@pytest.mark.parametrize("in_vault", [True, False])
def test_any_folder_of_clippings_is_research(desk, in_vault):
    clippings = (desk.box.vault if in_vault else desk.box.root) / "Clippings"
    clippings.mkdir()
    (clippings / "June gap.md").write_text(CLIPPING)
    (clippings / "Old comb.md").write_text(READWISE)
    (clippings / "Unused.md").write_text("Plain words.")
    report = desk.distill(
        "See [[June gap]]. Wax soaks up pesticides and spores like a sponge.", "--research", clippings
    )
    assert (matches(report), report["total"]) == ({FORAGE: "explicit", COMB: "traceable"}, 3)
    wanted = {
        "uri_full": "June gap.md",
        "original_path": "Clippings/June gap.md",
        "origin": "web",
        "authors": "Amara Okonjo",
        "published_date": "2023-06-01",
        "source_url": ARTICLES["forage"].url,
        "summary": "Nectar runs short in early summer.",
        "tags": "clippings",
    }
    assert wanted.items() <= desk.listed(FORAGE).fields.items()
    assert (desk.listed(COMB).fields["origin"], desk.listed(COMB).fields["authors"]) == ("readwise", "Piet Joubert")
    assert desk.excerpts(COMB, "quote") == ["The wax also soaks up pesticides and spores like a sponge."]
    assert parse_research(desk.text).in_vault == in_vault


def test_the_whole_vault_paired_with_unrelated_drafts(box):
    box.write_all(
        {
            "Clippings/June gap.md": CLIPPING,
            "Old comb.md": READWISE,
            "Templates/Post.md": "Write here.",
            "Essays/one.md": "---\nsources:\n  - '[[June gap]]'\n---\nMy sentence about purple marmalade lanterns.",
            "Essays/two.md": "[[Old comb]]. My sentence about purple marmalade lanterns.",
        }
    )
    box.configure(distill={"projects": [{"content": "Essays", "research": ".", "per_draft": True}]})
    box.json("sync")
    for name, title in (("one", FORAGE), ("two", COMB)):
        text = (box.vault / f"Essays/{name}.research.md").read_text()
        assert [source.title for source in parse_research(text).sources] == [title]
        assert "1 of 2 total" in text
    assert not box.json("distill", "Essays/one.md")["changed"]
    assert box.json("sync")["written"] == []


def test_a_topic_set_credits_the_works_that_its_findings_cite(desk):
    article, root = ARTICLES["smoke"], desk.box.root / "topics/calm"
    finding = f"""---
type: "topic-research"
kind: "finding"
title: "Finding: How are bees calmed?"
---
## Findings

> Sugar water in a sprayer keeps gentle colonies busy grooming.
>
> — [Sprays](Notes/My%20sprays.md) `Notes/My sprays.md:L1`

## Sources

- [{SMOKE}]({article.url}) — tier-1 — Bee School
  - stored: .sources/1a2b.md
- [Sprays](Notes/My%20sprays.md) — tier-3 — vault
"""
    files = {"manifest.md": "", "brief.md": "", "findings/01-calm-web.md": finding, ".sources/1a2b.md": article.text}
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    draft = "Too much smoke drives the queen off the comb.\n\nSugar water in a sprayer keeps gentle colonies busy."
    report = desk.distill(f"{draft}\n\nSee [[01-calm-web]].", "--research", root)
    assert matches(report) == {SMOKE: "traceable", "Sprays": "traceable", "Finding: How are bees calmed?": "explicit"}
    assert desk.listed(SMOKE).layers == ["findings/01-calm-web.md", ".sources/1a2b.md"]
    assert desk.excerpts("Sprays", "quote") == ["Sugar water in a sprayer keeps gentle colonies busy grooming."]
    desk.box.write("Notes/My sprays.md", "---\namem: private\n---\n")
    desk.distill(None, "--research", root)
    assert "grooming" not in desk.text


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace("  origin: readwise", " origin: [readwise"),
        lambda text: text[: text.index("  origin: readwise")],
        lambda text: text[: text.index("sources:\n") + 9],
        lambda text: "",
    ],
)
def test_a_broken_index_names_the_line_and_keeps_the_last_file(desk, damage):
    desk.distill(CITES)
    good, index = desk.text, desk.research / "index.yaml"
    index.write_text(damage(index.read_text()))
    path, line, _ = desk.distill("Nothing.", code=1)["error"].split(":", 2)
    assert (path, line.isdigit(), desk.text) == (str(index), True, good)


def test_an_index_that_has_gone_does_not_turn_the_folder_into_notes(desk):
    desk.distill(CITES)
    (desk.research / "index.yaml").unlink()
    assert "has gone" in desk.distill(None, "--research", desk.research, code=1)["error"]


def test_loose_values_and_absent_keys():
    index = parse_index(
        "sources:\n- {title: A, relevance_score: high, tags: 'x, y', authors: Ann Lee and Bo Wu}\n- just text\n"
        "- {Title: B, Relevance Score: '0,95', authors: 'Wood, David'}\n- {original_path: 'github://a/b@c'}\n"
    )
    assert [(one.title, one.score, one.texts("tags"), one.texts("authors")) for one in index.sources] == [
        ("A", 0.8, ["x", "y"], ["Ann Lee", "Bo Wu"]),
        ("B", 0.95, [], ["Wood, David"]),
        ("github://a/b@c", 0.5, [], []),
    ]
    assert (index.sources[2].origin, index.sources[2].place, index.warnings[0].line) == ("github", "index.yaml:L5", 3)


@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_a_path_that_leaves_the_research_directory_is_not_read(desk, way):
    outside = desk.box.root / "diary.md"
    outside.write_text("The spare key lies under the third flowerpot by the shed.")
    (desk.research / "raw/link.md").symlink_to(outside)
    desk.change(
        FORAGE, uri_full={"relative": "../../../diary.md", "absolute": str(outside), "link": "raw/link.md"}[way]
    )
    report = desk.distill(f"{CITES}: the spare key lies under the third flowerpot.")
    assert "shed" not in desk.text
    assert "leaves the research directory" in report["problems"][0]["message"]


def test_one_unreadable_file_stops_nothing(desk):
    (desk.folder / "scan.md").write_bytes(bytes(range(32)) * 200)
    (desk.research / "raw/smoke.md").write_bytes(bytes(range(32)) * 200)
    report = desk.distill(CITES)
    assert titles(report["used"]) == [FORAGE]
    assert {os.path.basename(problem["path"]) for problem in report["problems"]} == {"scan.md", "smoke.md"}


def test_files_as_windows_saves_them_give_the_same_result(desk):
    desk.distill(f"{CITES} says so.\n\nToo much smoke drives the\nqueen off the comb.")
    for path in (desk.folder / "draft.md", desk.research / "index.yaml", desk.research / "raw/smoke.md"):
        path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    assert not desk.distill()["changed"]


@pytest.mark.parametrize("character", ["[", "`", "<", '"', "a.", "*", "a-", "[[a|"])
def test_a_very_long_line_is_read(desk, character):
    desk.add("Noise", character * 100_000)
    assert titles(desk.distill(f"So {character * 100_000}\n\n{CITES}")["used"]) == [FORAGE]


@pytest.mark.parametrize("theirs", [lambda ours: "# My own list\n", lambda ours: ours.replace("Cited", "Quoted")])
def test_a_persons_research_md_is_replaced_only_when_asked(desk, theirs):
    desk.distill(CITES)
    desk.output.write_text(kept := theirs(desk.text))
    report = desk.distill("Ingrid Halvorsen")
    assert (report["kept"], report["path"], desk.text) == (True, str(desk.folder / "research.new.md"), kept)
    assert not desk.distill(None, "--overwrite")["kept"]
    assert MITES in desk.text
    assert not (desk.folder / "research.new.md").exists()


def test_an_index_typed_with_tabs_and_no_break_spaces_is_read():
    index = parse_index("sources:\n\t- title:\u00a0A\n\t  origin: pdf\n")
    assert [(one.title, one.origin) for one in index.sources] == [("A", "pdf")]


@pytest.mark.parametrize("comment", ["%% zzyzx %%", "<!-- zzyzx -->", "%% zzyzx\n\nzzyzx %%"])
def test_a_comment_in_a_source_is_never_shown(box, comment):
    claim = "Old comb darkens with every brood cycle and harbours foulbrood spores"
    box.write("Clippings/Comb.md", f"# Comb {comment}\n\n{claim} {comment}. However, frost kills them {comment}.\n")
    draft = box.write("Essays/a.md", f"As [[Comb]] says, {claim.lower()}.")
    box.run("distill", draft, "--research", box.vault / "Clippings")
    text = draft.with_name("research.md").read_text()
    assert (claim in text, "zzyzx" in text) == (True, False)


def test_a_comment_in_a_draft_cites_nothing(desk):
    assert desk.distill("Bees. %% Ask Ingrid Halvorsen. %%")["used"] == []
