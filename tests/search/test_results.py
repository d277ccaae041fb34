"""What a hit shows, copies, and neighbours in the graph."""

import pytest

from search.search_notes import paths, search

GUIDE = """\
---
tags: [ops]
---
# Server guide

This page collects what we know about the server.

## Certificates

Renew the certificate before it expires:

```bash
certbot renew --quiet
```

## Disks

Check free space every week.
"""
ARTICLE = (
    "Tide tables give the height of the water for each hour, and a careful skipper reads them before leaving the "
    "harbour, since the bar at the river mouth dries out twice a day and nobody wants to wait on it until evening.\n"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_hit_gives_passage_lines_and_link(box, encoding, line_end):
    box.write("Ops/Server guide.md", GUIDE.replace("\n", line_end).encode(encoding))
    (hit,) = search(box, "renewing certificates")["results"]
    first, last = hit["lines"]
    assert hit["text"] == "\n".join(GUIDE.split("\n")[first - 1 : last])
    assert (first, last, hit["heading"]) == (8, 14, "Certificates")
    assert hit["link"] == "obsidian://open?vault=vault&file=Ops%2FServer%20guide"
    assert (hit["provenance"], hit["depth"], hit["parent_id"]) == ("search", 0, None)
    assert box.json("show", hit["short_id"])["id"] == hit["id"]
    shown = box.run("recall", "renewing certificates").stdout
    assert all(part in shown for part in ("Ops/Server guide.md:8-14", "certbot renew", hit["link"]))


def test_code_comes_with_its_lead_in_and_a_title_with_its_text(box):
    box.write("guide.md", GUIDE)
    assert search(box, "certbot")["results"][0]["lines"] == [10, 14]
    assert search(box, "server guide")["results"][0]["lines"] == [4, 6]


def test_the_passage_is_found_deep_in_a_long_note_and_in_a_long_line(box):
    box.write("long.md", "Filler about nothing.\n\n" * 20_000 + "The wombat digs here.\n\n" + "More filler.\n\n" * 500)
    box.write("line.md", "[`<filler " * 30_000 + "a numbat eats termites " + "filler " * 5000)
    deep = search(box, "wombat")["results"][0]
    assert deep["lines"][0] == 40_001
    assert deep["text"].startswith("The wombat digs here.")
    wide = search(box, "numbat")["results"][0]
    assert wide["clipped"]
    assert "a numbat eats" in wide["text"]
    assert len(wide["text"]) < 1000


@pytest.mark.parametrize("text", ["", "---\ntags: [a]\n---\n", "---\ntags: [a]\n---", "\n\n"])
def test_a_note_with_only_a_name_is_found_with_lines_that_exist(box, text):
    box.write("Wombat.md", text)
    (hit,) = search(box, "wombat")["results"]
    assert box.json("show", "Wombat.md:{}-{}".format(*hit["lines"]))["text"] == hit["text"]


def test_words_scattered_over_a_note_cover_less_in_the_passage(box):
    box.write("scattered.md", "## A\n\nApples.\n\n## B\n\nBridges.\n\n## C\n\nCandles.\n")
    (hit,) = search(box, "apples bridges candles")["results"]
    assert (hit["coverage"], hit["passage_coverage"]) == (1, pytest.approx(1 / 3, abs=0.01))


def test_note_text_cannot_drive_the_terminal(box):
    box.write("a.md", "wombat \x1b[2J\x1b]0;title\x07\n")
    assert "\x1b" not in box.run("recall", "wombat").stdout


@pytest.mark.parametrize(
    "copies",
    [
        {
            "clip.md": f"---\nsource: https://www.example.org/tides/?utm_source=x\n---\n{ARTICLE}",
            "Readwise/t.md": "# T\n\n## Metadata\n- URL: http://example.org/tides\n\n- Read tide tables.\n",
            "summary.md": "---\nurl: https://example.org/tides#top\n---\nOn water levels.\n",
        },
        {"a.md": ARTICLE, "elsewhere/b.md": f"---\ntags: [x]\n---\n\n{ARTICLE}"},
        {"Tides.md": ARTICLE, "Tides 1.md": f"{ARTICLE}Indeed.\n"},
        {"t.md": "Tide tables.\n", "t.sync-conflict-20250101-101010-ABC.md": "Tide tables, edited.\n"},
    ],
)
def test_copies_collapse_into_one_result(box, copies):
    box.write_all({**copies, "own.md": "The tide was high on our walk.\n"})
    first, second = search(box, "tide tables", "--limit", 2)["results"]
    assert {first["path"], *first["copies"]} == set(copies)
    assert (second["path"], second["copies"]) == ("own.md", [])


def test_many_notes_on_one_book_and_short_namesakes_stay_apart(box):
    for number in range(7):
        box.write(f"idea {number}.md", f"---\nsource: https://example.org/book\n---\nTide idea number {number}.\n")
    box.write_all({"a/index.md": "Tide at noon.\n", "b/index.md": "Tide at night.\n"})
    assert len(paths(box, "tide")) == 9


def test_a_template_ranks_below_a_note(box):
    box.write_all(
        {"Templates/Retro.md": "Retro retro.\n", "Friday.md": "Our retro went well, and then we had lunch.\n"}
    )
    assert paths(box, "retro") == ["Friday.md", "Templates/Retro.md"]


def test_ties_do_not_depend_on_the_order_of_saves(box):
    box.write("b.md", "A wombat.\n")
    box.open()
    box.write("a.md", "A wombat!\n")
    assert paths(box, "wombat") == ["a.md", "b.md"]


@pytest.fixture
def linked(box):
    box.write_all(
        {
            "seed.md": "The wombat. See [[out]], [[secret]], [[pic.png]], [[unwritten]] and [[also]].\n",
            "also.md": "A wombat is mentioned among many other animals of the southern continent here.\n",
            "out.md": "Burrows. On to [[far]].\n",
            "Other/back.md": "Back to [[seed]].\n",
            "far.md": "Two hops away.\n",
            "secret.md": "---\namem: private\n---\nA private wombat.\n",
            "pic.png": b"\x89PNG",
        }
    )
    return box


def test_graph_adds_neighbours_at_half_the_score(linked):
    assert set(paths(linked, "wombat")) == {"seed.md", "also.md"}
    found = search(linked, "wombat", "--graph")
    hits = {hit["path"]: hit for hit in found["results"]}
    assert set(hits) == {"seed.md", "also.md", "out.md", "Other/back.md"}
    assert hits["also.md"]["provenance"] == "search"
    for neighbour in (hits["out.md"], hits["Other/back.md"]):
        assert (neighbour["provenance"], neighbour["depth"]) == ("graph", 1)
        assert (neighbour["parent_id"], neighbour["score"]) == (hits["seed.md"]["id"], hits["seed.md"]["score"] / 2)
    assert found["graph_expansion"] == {"seed_count": 2, "expanded_count": 4}
    assert "linked with seed" in linked.run("recall", "wombat", "--graph").stdout


def test_neighbours_obey_filters_and_a_hub_does_not_flood(linked):
    assert paths(linked, "back", "--graph", "--folder", "Other") == ["Other/back.md"]
    linked.write_all({f"fan{number}.md": f"Fan {number} of [[out]].\n" for number in range(60)})
    assert len(paths(linked, "burrows", "--graph")) == 11
