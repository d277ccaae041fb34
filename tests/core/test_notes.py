"""Reading one note."""

from datetime import date

import pytest

from vault_schema.dates import find_date, is_day_first, note_date
from vault_schema.markdown import parse_blocks, plain_text
from vault_schema.note import MAX_LINKS, is_private, parse_note
from vault_schema.origin import canonical_url, source_url, without_conflict_suffix
from vault_schema.text import FormatError, decode
from vault_schema.yaml_text import load_yaml

NOTE = "---\ntags: [Café]\naliases: [Ofen]\n---\n# Brot\n\nSee [[Teig]] #back\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_way_of_saving_gives_the_same_text(encoding, newline):
    assert decode(NOTE.replace("\n", newline).encode(encoding)) == NOTE


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_bytes_that_are_not_utf8_are_reported_and_garble_only_themselves(box, encoding):
    box.write_all({"Old.md": "# Menu\n\nThe café sells [[Soil]].\n".encode(encoding), "Soil.md": "\ufffd"})
    [problem] = box.json("sync")["problems"]
    assert (problem["path"], problem["line"]) == ("Old.md", 3) and "is not UTF-8" in problem["message"]
    assert box.json("links", "Old.md")["out"] == [{"path": "Soil.md", "line": 3}]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_a_note_in_utf16_is_reported_and_treated_as_private(box, encoding):
    text = "# Café\n\nThe safe is behind the zeppelin.\n"
    box.write_all({"Old.md": text, "Start.md": "[[Old]]"})
    assert box.json("recall", "zeppelin", "--no-log")["results"]
    box.write("Old.md", text.encode(encoding))
    [problem] = box.json("sync")["problems"]
    assert (problem["path"], problem["message"].split(".")[0]) == ("Old.md", "is not UTF-8 text; save it as UTF-8")
    assert box.json("links", "Start.md")["unresolved"] == []
    assert not any(b"zeppelin" in path.read_bytes() for path in box.home.rglob("*.db*"))


@pytest.mark.parametrize(
    ("body", "targets"),
    [
        ("[[A#h|text]] ![[b.png|20]] [c](C%20d.md#x) [e](<E f.md>)", ["A", "b.png", "C d.md", "E f.md"]),
        ("| x |\n|---|\n| [[A\\|a]] |", ["A"]),
        ("[ref][1]\n\n[1]: Ref.md", ["Ref.md"]),
        ("`[[A]]` $x[[B]]$ <!-- [[C]] --> \\[[D]] %% [[E]] %%", ["E"]),
        ("```\n[[A]]\n```\n\n    [[B]]\n\n- x\n    - [[C]]", ["C"]),
        ("It costs $5 [[A]] and 6$", ["A"]),
        ("[[outer [[A]] ]] [[]] [[#own]] [w](https://example.com/B.md) <a@example.com>", ["A"]),
        ("学习 `é` [[甲]] `[[乙]]`", ["甲"]),
    ],
)
def test_link_forms(body, targets):
    assert [link.target for link in parse_note("n.md", body).links] == targets


def test_lines_are_those_of_the_file():
    note = parse_note("n.md", '---\na: 1\nup: "[[Parent]]"\n---\n\n中文\n[[Child]]\n')
    assert note.links == [("Parent", 3), ("Child", 7)]
    assert [(block.first_line, block.last_line) for block in parse_blocks(note.body, note.body_line)] == [(6, 7)]


def test_tags():
    note = parse_note("n.md", "---\nTags: ['#A', b]\n---\n#c/d, #12 x#no `#code` [[N #part]] #标签，后文")
    assert note.tags == ["a", "b", "c/d", "标签"]


def test_scalars_stay_as_written():
    assert parse_note("n.md", "---\na: No\nb: 12:30\nc: 0123\non: 2024-02-30\n---\n").properties == {
        "a": "No",
        "b": "12:30",
        "c": "0123",
        "on": "2024-02-30",
    }


def test_broken_properties_keep_the_body_and_name_the_line():
    note = parse_note("n.md", "---\nok: 1\ntitle: a: b\n---\n[[Kept]]\n")
    assert (note.error.line, note.properties, note.links) == (3, {}, [("Kept", 5)])


def test_yaml_limits():
    bomb = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
        f"{name}: &{name} [{', '.join([f'*{inner}'] * 9)}]\n"
        for inner, name in zip("abcdefgh", "bcdefghi", strict=True)
    )
    with pytest.raises(FormatError, match="aliases expand"):
        load_yaml(bomb)
    with pytest.raises(FormatError, match="nested"):
        load_yaml("a: " + "[" * 100 + "]" * 100)
    with pytest.raises(FormatError, match="nest"):
        load_yaml("a: " + "[" * 30_000)
    assert load_yaml("a: &x [1]\nb: *x") == {"a": ["1"], "b": ["1"]}


def test_links_past_the_limit_are_reported():
    note = parse_note("n.md", "[[a]]\n" * (MAX_LINKS + 5))
    assert len(note.links) == MAX_LINKS
    assert "more than 50,000 links" in note.error.message


@pytest.mark.parametrize(
    "text",
    [
        "---\namem: private\n---\n",
        "---\nAmem: 'Private'\n---\n",
        "---\namem: [recurring, private]\n---\n",
        "---\namem:\n  - recurring\n  - private\n---\n",
        '---\n{"amem": "private"}\n---\n',
        "---\namem: >\n  private\n---\n",
        "---\ntitle: a: b\namem: private\n---\n",
        "---\namem:private\n---\n",
        "\n---\namem: private\n---\n",
        "---\namem: private\nnever closed",
        "x\n---\namem: private\n---\n",
        "# Title\n\n---\namem:\n  - private\n---\n",
        "---\ntags: [a]\n---\n---\namem: private\n---\n",
        "<<<<<<< HEAD\n---\namem: private\n---\n",
        "# Title\n\namem:: private\n",
        "\u200b---\namem: private\n---\n",
    ],
)
def test_privacy_fails_closed(text):
    assert is_private(text)


@pytest.mark.parametrize(
    "text",
    [
        "Write `amem: private` to hide a note.",
        "---\namem: recurring\nvisibility: private\n---\n",
        "Text.\n" * 40 + "amem: private",
        "amem: a tool that keeps private notes out",
    ],
)
def test_talk_of_privacy_is_not_the_marker(text):
    assert not is_private(text)


def test_blocks():
    body = "## Steps\n\n1. Run it:\n   ```Bash\n   ls\n   ```\n   - [ ] later\n\n> Mind\n> the gap\n"
    heading, item, code, task, quote = parse_blocks(body)
    assert (heading.kind, heading.level, heading.text) == ("heading", 2, "Steps")
    assert (item.kind, item.ordered, item.text) == ("item", True, "Run it:")
    assert (code.text, code.language, code.first_line, code.last_line, code.depth) == ("ls", "bash", 4, 6, 1)
    assert (task.task, task.depth, task.text) == (True, 2, "later")
    assert (quote.quoted, quote.text) == (True, "Mind\nthe gap")


def test_plain_text():
    assert plain_text("**Use** [`a_b_`](u(1)) ![i](x.png)and [[N|it]], `*c*`") == "Use `a_b_` and it, `*c*`"


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-14",
        "2025/3/14",
        "14-03-2025",
        "03/14/2025",
        "14.3.2025",
        "March 14th, 2025",
        "14 Mar 2025",
        "2025年3月14日",
        "20250314",
        "202503141230 idea",
        "2025-03-14T09:00:00+01:00",
    ],
)
def test_date_spellings(text):
    assert find_date(text) == date(2025, 3, 14)


def test_an_ambiguous_date_needs_the_vaults_format():
    assert find_date("03-04-2025") is None
    assert find_date("03-04-2025", is_day_first("DD-MM-YYYY")) == date(2025, 4, 3)
    assert find_date("03-04-2025", is_day_first("MM-DD-YYYY")) == date(2025, 3, 4)


def test_publication_comes_before_creation_and_the_file_name_last():
    assert note_date("2020-01-01", {"Created": "2025-01-01", "published": "2024-01-01"}) == date(2024, 1, 1)
    assert note_date("2020-01-01 call", {"created": "2025-02-30"}) == date(2020, 1, 1)


def test_origins():
    assert source_url({"source": "readwise", "URL": "https://example.com/a"}, "") == "https://example.com/a"
    assert source_url({}, "## Metadata\n- URL: https://example.com/b\n") == "https://example.com/b"
    assert canonical_url("http://www.Example.com/a/?utm_source=x&p=2#top") == "example.com/a?p=2"
    assert canonical_url("https://youtu.be/abc?si=1") == canonical_url("https://www.youtube.com/watch?v=abc&t=4")
    assert without_conflict_suffix("Plan.sync-conflict-20300102-030405-ABCDEFG") == "Plan"
    assert without_conflict_suffix("Plan (conflicted copy 2030-01-02)") == "Plan"
    for suffix in (
        " (Conflicted copy Mac (2) 203001020304)",
        " (Jo's conflicted copy 2030-01-02 (1))",
        "-LAPTOP-4F2K9QZ",
    ):
        assert without_conflict_suffix(f"Plan (old){suffix}") == "Plan (old)"
    assert without_conflict_suffix("Git (merge conflicts)") == "Git (merge conflicts)"
