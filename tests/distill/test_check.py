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
        ("In a survey of 4 120 households, 31% of first restores failed.", "figure", [["4 120", "412"]]),
        ("As [[Mirrors]] found, 13% of first restores fail.", "figure", [["13%", "31%"]]),
        ("[[Mirrors]] 的 survey 调查了 412 个 households，其中 45% 恢复失败。", "figure", [["45%", "31%"]]),
        ('As [[Mirrors]] puts it, "a disk in the drawer is worth two in the cloud".', "unsourced", []),
        ('One of the failed restores is in a survey.\n\n[[Mirrors]] says: "careful owners quietly abandon their weekly'
         ' ritual".', "unsourced", []),
        ('See [[Mirrors]].\n\nSo "a mirror protects against a flood".', "misquote", [["flood", "dead"]]),
        ('[[Mirrors]] 在文章的最后这样写道："careful owners quietly abandon their weekly ritual"。', "unsourced", []),
        ("In our survey of 412 households [13% of first restores failed].", "figure", [["13%", "31%"]]),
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
        "See [[Mirrors]]: in a survey of 400+ households, 10-40% of first restores failed.",
        'Ask yourself if "a mirror protects against a flood".',
        "[[Mirrors]]: in our survey of 412 households, 12% of first restores failed and 9% of last restores failed.",
        "See [[Mirrors]]: in our survey, the 2013 households poll, 31% of first restores failed.",
        'Lee wrote "a mirror protects against a dead disk".\n\nSay: "a mirror protects against our dead disk".',
        "See [[Mirrors]]. We have 12 disks, and 40% of them are old.",
        '[[Mirrors]] 写道："镜像只能防止硬盘损坏，却会复制每一个人为的错误。"',
        'My uncle said "a disk in the drawer is worth two in the cloud". See also [[Mirrors]].',
    ],
)  # fmt: skip
def test_fair_writing_raises_no_alarm(distill, text):
    assert distill(text)["discrepancies"] == []


def test_a_figure_that_an_uncredited_source_bears_out_is_fair(box, distill):
    draft = "See [[Mirrors]]. In a survey of 412 households, 44% of first restores failed."
    assert len(distill(draft)["discrepancies"]) == 1
    box.write("Clippings/Recount.md", "A recount of the survey of 412 households: 44% of first restores failed.")
    assert distill(draft, "--exclude", "Recount")["discrepancies"] == []


def test_a_note_that_is_no_sentence_is_quoted_and_makes_no_claim(box, distill):
    note = "Shelf cost: enclosure ~$140, spare caddies ~$35, offsite courier ~$18 monthly"
    box.write("Clippings/Costs.md", f"- {note}\n")
    distill("The enclosure is $140, spare caddies are $35 and the offsite courier takes $18 monthly.")
    (source,) = parse_research(written(box)).sources
    assert [(excerpt.kind, excerpt.text) for excerpt in source.excerpts] == [("quote", note)]


def test_an_index_note_a_firm_and_a_row_of_links_are_no_use_of_a_source(box, distill):
    saying = "Label every cartridge with its pool and its first writing date"
    box.write("Clippings/Overview.md", "".join(f"- [[Topic {number}]] — {saying}.\n" for number in range(5)))
    box.write("Clippings/Vault.md", "---\nauthor: Tapeco\n---\nOur new library holds forty slots.")
    box.write_all({f"Clippings/{name}.md": f"We buy {name} from Tapeco." for name in ("Drives", "Cases")})
    box.write("Wiki/Baking.md", "---\nsources: [Clippings/Bread.md]\n---\nA summary.")
    assert distill(f"{saying}.\n\nI order from Tapeco.\n\nRelated: [[Baking]], [[Cycling]]")["used"] == []


def test_a_product_at_the_start_of_a_title_does_not_name_that_article(box, distill):
    box.write("Clippings/News.md", "# Tape Keeper — two new features for teams\n\nIt now labels cartridges.")
    box.write_all({f"Clippings/User {number}.md": f"We run Tape Keeper on {number} hosts." for number in range(5)})
    assert distill("I read a long Tape Keeper article last night.")["used"] == []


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
    findings[0]["statement"], findings[1]["statement"] = (
        "Words that nothing checks.",
        "In our survey of 412 households, 31% of first restores failed.",
    )
    findings[1]["source_words"] = findings[1]["statement"]
    box.json("tasks", "answer", task["id"], stdin=json.dumps({"findings": findings}))
    assert "attribute" not in box.json("status")["tasks"]["kinds"]
    assert "nothing checks" not in box.open().state.execute("select record from task_answers").fetchone()[0]
    assert "Source: “A mirror protects against a dead disk" in written(box).partition("<details>")[0]
    assert distill(draft.replace("能防止", "不能防止"))["discrepancies"] == []
    assert "- In our survey of 412 households, 31% of first restores failed." in written(box)


def retell(box, statement, code=0):
    (task,) = (task for task in box.json("tasks", "list")["tasks"] if task["kind"] == "attribute")
    words = {"draft_words": "Lost passphrases cause most", "source_words": "passphrase on the offsite tape | 58%"}
    answer = json.dumps({"findings": [{"kind": "claim", **words, "statement": statement}]})
    return box.json("tasks", "answer", task["id"], stdin=answer, code=code)


LEANS_ON_A_ROW = (
    "[[Mirrors]]: in a survey of 412 households, 31% of first restores failed. Lost passphrases cause most."
)


def test_a_model_retells_a_table_row_in_place_of_the_rules_claims_and_factcheck_follows_it(box, distill):
    distill(LEANS_ON_A_ROW)
    retell(box, "A forgotten passphrase causes 58% of failed restores.")
    claims = written(box).partition("### Relevant Claims\n")[2].partition("\n\n")[0]
    assert claims == "- A forgotten passphrase causes 58% of failed restores. (retold from `Mirrors.md:L14`)"
    old = box.write("Old/research.md", written(box))
    for source, is_intact in ((MIRRORS, True), (MIRRORS.replace("58%", "18%"), False)):
        box.write("Clippings/Mirrors.md", source)
        assert (box.run("factcheck", old, code=None).exit_code == 0) == is_intact


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("A forgotten passphrase causes 85% of failed restores from tape.", "the number 85"),
        ("Forgotten passphrase on the offsite tape", "whole sentence"),
        ("It is a forgotten passphrase on tape.", "names its subject"),
        ("忘记口令是恢复失败的主要原因。", "language"),
    ],
)
def test_a_retold_claim_must_be_whole_and_keep_to_its_source(box, distill, statement, fault):
    distill(LEANS_ON_A_ROW)
    assert fault in retell(box, statement, code=1)["error"]


def test_a_shared_name_takes_no_sentence_for_a_claim(box, distill):
    box.write("Clippings/Post.md", "Orsolya Kettlewell is one of the best archive engineers alive.")
    distill("[[Clippings/Post]] answers Orsolya Kettlewell on archive formats.")
    assert "best archive engineers alive. (" not in written(box)


@pytest.mark.parametrize(
    ("text", "is_claim"),
    [
        ("Cheap tapes survive almost any journey in the padded courier box. Ask the courier.", True),
        ("- Cheap tapes for almost any journey in the padded courier box.", False),
        ("- Cheap tapes survive almost any journey in the padded courier box.", False),
        ("- Cheap tapes will survive almost any journey in a padded courier box.", True),
        ("Wrap the tapes for the trip.\n\nCheap tapes in a padded courier box or a journey case.", False),
        ("How long cheap tapes will survive a journey in a padded courier box.", False),
        ("Among such cases, a padded courier box will get cheap tapes through a journey.", False),
        ("Not a padded courier box, but cheap tapes that you wrap for the journey.", False),
        ("The last one is a padded courier box, where cheap tapes survive the journey.", False),
        ("Ask the courier. The box lets cheap tapes survive a padded journey.", False),
        ("The box is padded, and cheap tapes survive the journey by courier.", False),
        ("A padded courier box with all ten is safe for cheap tapes on a journey.", False),
        ('"Here is a task. Cheap tapes will survive a journey in a padded courier box. Find one."', False),
        ("Ann's padded courier box, cheap tapes, journey-proof.", False),
        (f"Cheap tapes will survive a journey in a padded courier box, and {'so on and ' * 8}so forth.", False),
        ("**No courier box**\nCheap tapes for almost any journey are in the padded one.", False),
    ],
)
def test_a_fragment_is_no_claim(box, distill, text, is_claim):
    box.write("Clippings/Post.md", text)
    distill("[[Clippings/Post]]: cheap tapes will survive a journey in a padded courier box.")
    (source,) = parse_research(written(box)).sources
    assert any(excerpt.kind == "claim" and excerpt.path for excerpt in source.excerpts) == is_claim


def test_a_claim_comes_with_the_opening_of_its_paragraph(box, distill):
    text = "Old drives can wear out within weeks. The backup then silently returns garbage to every client."
    box.write("Clippings/Drives.md", text)
    distill("[[Drives]]: a backup silently returns garbage to every client.")
    assert f"- {text} (" in written(box)


@pytest.mark.parametrize(
    ("source", "text", "changes"),
    [
        ("Tape labels hold 64 characters of the job name.", "A tape label holds 46 chars of the job name.",
         [[["46", "64"]]]),
        ("Idle drives park after 15-30 minutes. Office drives park after between 4 and 8 hours.",
         "Office drives park after 4-8 hours.", []),
        ("The tape talk drew 1.31M views in a week.", "The tape talk drew 1,315,458 views in a week.", []),
        ("**Source:** the tape talk\n**Seen:** 138 reposts of the tape talk", "The tape talk has 150 reposts.", []),
        ("```yaml\nlabel: What this tape holds\nwhen_to_load: Weekly\n```",
         'It says: "label: What the tape holds and when to load it."', []),
        ("If a tape doesn't exist, the job stops.", 'The rule: "If it\'s not on a tape, it doesn\'t exist."', []),
    ],
)  # fmt: skip
def test_short_forms_ranges_and_little_words(box, distill, source, text, changes):
    box.write("Clippings/Tapes.md", source)
    assert [one["changes"] for one in distill(f"See [[Tapes]].\n\n{text}")["discrepancies"]] == changes


def test_a_quotation_may_be_longer_than_the_source_s_excerpt(box, distill):
    excerpt = "a spare drive kept offsite, or several cheap tapes rotated every week"
    box.write("Clippings/Plan.md", f'Points 3-5 map to the backup rule ("{excerpt}").')
    assert distill(f'[[Plan]] says: "Make a dull backup, either {excerpt}."')["discrepancies"] == []


def test_another_count_is_no_fault_where_the_draft_has_the_source_s_too(box, distill):
    box.write("Clippings/Tapes.md", "Rotate the offsite cartridge drawer and retire it after 40 rewinds.")
    other = "[[Tapes]]: rotate the offsite cartridge drawer and inspect it after 15 rewinds."
    assert distill(other)["discrepancies"][0]["changes"] == [["15", "40"]]
    assert distill(f"{other}\n\nRetire it after 40 rewinds.")["discrepancies"] == []


@pytest.mark.parametrize(
    ("value", "count"), [("Ann Lee", 1), ("only what Ann Lee has put out, and no hearsay at all", 0)]
)
def test_an_author_in_a_property_s_remark_cites_nothing(distill, value, count):
    assert len(distill(f"---\nsources: {value}\n---\nText.")["used"]) == count


@pytest.mark.parametrize(
    ("cellar", "expected"),
    [
        ("dry", [("misquote", "p.md:L3-4", [["420", "240"]])]),
        ("damp", [("misquote", "p.md:L3", [["damp", "dry"]]), ("figure", "p.md:L4", [["420", "240"]])]),
    ],
)
def test_a_wrong_figure_on_a_quotation_s_second_line_is_listed_once(box, distill, cellar, expected):
    box.write("Clippings/Reels.md", "Our archive keeps every reel in a cold dry cellar. Reels last 240 passes.")
    draft = f"See [[Reels]].\n\n> Our archive keeps every reel in a cold {cellar} cellar.\n> Reels last 420 passes."
    assert [(one["kind"], one["draft"], one["changes"]) for one in distill(draft)["discrepancies"]] == expected
