"""The draft check, and what a block shows of a folder of clippings."""

import json

import pytest

from vault_schema.research_md import parse_research

MIRRORS = """# Mirrors are not backups

**Author:** Ann Lee (@ann), editor
**Source:** https://storage.example/docs/mirrors

A mirror protects against a dead disk, and copies every human mistake within a day.

In our survey of 412 households, 31% of first restores failed. However, a second attempt nearly always worked.

The three causes of a failed restore from tape are these:

| Cause | Share of failed restores |
|---|---|
| Forgotten passphrase on the offsite tape | 58% |

"Nobody tests a restore until the night they need one."
"""


@pytest.fixture
def distill(box):
    box.write_all({"Clippings/Mirrors.md": MIRRORS, "Clippings/Bread.md": "Knead the dough, and leave it to rise."})

    def run(text, *options, code=0):
        draft = box.write("Post/p.md", text)
        return box.json("distill", draft.parent, "--research", box.vault / "Clippings", *options, code=code)

    return run


def written(box):
    return (box.vault / "Post/research.md").read_text()


@pytest.mark.parametrize(
    ("text", "kind", "changes"),
    [
        ("She says ‘a mirror protects against a broken disk’.", "misquote", [["broken", "dead"]]),
        ("> [!quote] Blog\n> A dead disk, and copies every mistake within a day. ^a1", "misquote", [["", "human"]]),
        ("In a survey of 4,120 households, 31% of first restores failed.", "figure", [["4,120", "412"]]),
        ("As [[Mirrors]] found, 13% of first restores fail.", "figure", [["13%", "31%"]]),
        ('As [[Mirrors]] puts it, "a disk in the drawer is worth two in the cloud".', "unsourced", []),
        ("> A disk in the drawer is worth two in the cloud.\n> — Ann Lee", "unsourced", []),
    ],
)  # fmt: skip
def test_a_discrepancy_is_shown_above_the_blocks_and_in_the_status(box, distill, text, kind, changes):
    (found,) = distill(text)["discrepancies"]
    assert (found["kind"], found["changes"], found["title"]) == (kind, changes, "Mirrors are not backups")
    top = written(box).partition("<details>")[0]
    assert all(part in top for part in (found["quoted"], found["wording"], *(f"**{one[1]}**" for one in changes)))
    assert "1 source used, 1 place to check" in box.run("status").stdout


@pytest.mark.parametrize(
    "text",
    [
        "> [!quote] Storage Blog\n> A mirror protects against a dead disk (Lee 2020). ^a1",
        "> A mirror protects against a dead disk. [Source](https://a.example)",
        "> [!tip]\n> A mirror protects against a broken disk, and copies every human mistake within a day.",
        "See [[Mirrors]]: in a survey of 400 households, about 30% of first restores failed.",
        "See [[Mirrors]]: 31% of first restores failed, but only 9% of first restores failed for us.",
        "See [[Mirrors]]. We have 12 disks, and 40% of them are old.",
        '[[Mirrors]] 写道："镜像只能防止硬盘损坏，却会复制每一个人为的错误。"',
        'My uncle said "a disk in the drawer is worth two in the cloud". See also [[Mirrors]].',
    ],
)  # fmt: skip
def test_fair_writing_raises_no_alarm(distill, text):
    assert distill(text)["discrepancies"] == []


def test_a_block_has_whole_statements_an_author_and_a_link(box, distill):
    distill(MIRRORS.partition("day.")[2])
    (source,) = parse_research(written(box)).sources
    shown = {excerpt.text for excerpt in source.excerpts}
    assert "Nobody tests a restore until the night they need one." in shown
    assert not [text for text in shown if "causes" in text or "passphrase" in text]
    assert (source.fields["authors"], '""' in written(box)) == ("Ann Lee", False)
    assert "[[Clippings/Mirrors|Open the note]]" in written(box)


@pytest.mark.parametrize(
    ("properties", "text", "count"),
    [
        ('citekey: "Ortiz:2019"', "So it is [-@Ortiz:2019].", 1),
        ("doi: 10.5555/marsh.44", "See https://doi.org/10.5555%2Fmarsh.44.", 1),
        ("source: https://arxiv.org/abs/physics/0499123", "See arXiv:physics/0499123.", 1),
        ("source: https://coast.example/marsh", "https://web.archive.org/web/2022id_/https://coast.example/marsh", 1),
        ("source: https://coast.example/docs/marsh", "See https://coast.example/docs.", 0),
        ("source: https://coast.example/news/widget-pro-4-7", "Call `widget-pro-4-7` from a script.", 0),
        ("source: https://github.com/coast/marsh", "See https://github.com/coast/marsh.", 1),
        ("tags: [salt]", "---\nsources: [Wiki/Tides.md]\n---\nText.", 1),
    ],
)
def test_an_address_names_a_clipping(box, distill, properties, text, count):
    box.write("Clippings/Marsh.md", f"---\n{properties}\n---\nCreeks raise the platform.")
    box.write("Wiki/Tides.md", "---\nsources: [Clippings/Marsh.md]\n---\nA summary.")
    assert [source["title"] for source in distill(text)["used"]] == ["Marsh"] * count
    assert "Contracts" not in written(box)


def test_a_bibliography_lists_the_used_sources_and_replaces_no_other_file(box, distill):
    distill("See [[Mirrors]].", "--bibliography", box.root / "a.json")
    (item,) = json.loads((box.root / "a.json").read_text())
    assert (item["author"], item["URL"]) == (
        [{"family": "Lee", "given": "Ann"}],
        "https://storage.example/docs/mirrors",
    )
    distill("See [[Mirrors]].", "--bibliography", box.root / "a.bib")
    assert (
        "@misc{lee,\n  title = {{Mirrors are not backups}},\n  author = {Lee, Ann}," in (box.root / "a.bib").read_text()
    )
    assert "--overwrite" in distill("See [[Bread]].", "--bibliography", box.root / "a.bib", code=1)["advice"]


def test_a_model_gives_claims_and_contradictions_across_languages(box, distill):
    draft = "据 [[Mirrors]]，镜像能防止人为错误。\n\n很多家庭第一次恢复数据都失败了。"
    distill(draft)
    (task,) = (task for task in box.json("tasks", "list")["tasks"] if task["kind"] == "attribute")
    findings = [
        {"kind": "contradiction", "draft_words": "镜像能防止人为错误", "source_words": "copies every human mistake"},
        {"kind": "claim", "draft_words": "第一次恢复数据都失败了", "source_words": "31% of first restores failed"},
    ]
    box.json("tasks", "answer", task["id"], stdin=json.dumps({"findings": findings}))
    assert "attribute" not in box.json("status")["tasks"]["kinds"]
    assert "Source: “A mirror protects against a dead disk" in written(box).partition("<details>")[0]
    assert distill(draft.replace("能防止", "不能防止"))["discrepancies"] == []
    assert "- In our survey of 412 households, 31% of first restores failed." in written(box)
