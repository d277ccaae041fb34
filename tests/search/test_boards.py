"""Canvases and Excalidraw drawings."""

import json

import pytest

from mcp_server.client import connected
from search.search_notes import paths, search

DRAWING = """\
---
excalidraw-plugin: parsed
---
==⚠  Switch to EXCALIDRAW VIEW in the MORE OPTIONS menu of this document. ⚠== Use the command palette.

# Excalidraw Data

## Text Elements
Load balancer, see [[Plan]] ^Ab3dEf9h

%%
## Drawing
```compressed-json
N4KAkARALgng
```
%%
"""


def canvas(*texts, indent=None):
    nodes = [{"id": f"n{at}", "type": "text", "text": text, "x": 0, "y": 0} for at, text in enumerate(texts)]
    nodes.append({"id": "f", "type": "file", "file": "Diary.md"})
    edges = [{"id": "e", "fromNode": "n0", "toNode": "f", "label": "supersedes"}]
    return json.dumps({"nodes": nodes, "edges": edges}, indent=indent)


@pytest.mark.parametrize("indent", [None, "\t"])
def test_a_card_is_found_on_its_line_of_the_file(box, indent):
    text = canvas("# Fences", "Order the\nquince trees für [[Plan]]", indent=indent)
    box.write_all({"Garden.canvas": text, "Plan.md": "See [[Garden.canvas]]."})
    (hit,) = search(box, "quince für")["results"]
    first, last = hit["lines"]
    assert (hit["path"], hit["title"], first) == ("Garden.canvas", "Garden", last)
    assert "quince" in text.split("\n")[first - 1]
    assert hit["link"].endswith("file=Garden.canvas")
    assert box.json("show", f"Garden.canvas:{first}-{last}")["text"] == hit["text"]
    assert paths(box, "supersedes") == ["Garden.canvas"]
    assert paths(box, "fromNode") == paths(box, "diary") == []
    assert [(note["path"], note["links"]) for note in box.json("graph")["notes"]] == [("Plan.md", ["Garden.canvas"])]
    box.write("Garden.canvas", canvas("Order medlars"))
    assert (paths(box, "quince"), paths(box, "medlars")) == ([], ["Garden.canvas"])


def test_privacy_rules_cover_a_canvas(box):
    box.configure(exclude=["Secret"])
    box.write_all({"Secret/a.canvas": canvas("zqvxword"), "b.canvas": canvas("zqvxword")})
    assert paths(box, "zqvxword") == ["b.canvas"]
    box.write("b.canvas", canvas("zqvxword", "Mine.\namem: private"))
    box.run("sync")
    assert paths(box, "zqvxword") == []
    assert not box.holds("zqvxword")


def test_a_secret_on_a_card_does_not_reach_the_agent(box):
    token, key = "ghp_" + "a1B2c3D4e5" * 4, "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
    box.write("a.canvas", canvas(f"Deploy\n{token}\n-----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----"))
    with connected() as agent:
        text = agent.call("recall", query="deploy")["results"][0]["text"]
    assert ("Deploy" in text, token in text, key in text) == (True, False, False)


def test_a_broken_canvas_is_named_and_still_searched(box):
    box.write_all({"cut.canvas": canvas("quince")[:-20], "empty.canvas": ""})
    assert paths(box, "quince") == ["cut.canvas"]
    assert [problem["path"] for problem in box.json("sync")["problems"]] == ["cut.canvas"]


def test_only_the_text_of_a_drawing_is_searched(box):
    box.write_all({"Network.md": DRAWING, "Plan.md": "A plan."})
    for boilerplate in ("command palette", "parsed", "elements", "Ab3dEf9h", "N4KAkARALgng"):
        assert paths(box, boilerplate) == []
    (hit,) = search(box, "balancer")["results"]
    assert (hit["lines"], hit["text"]) == ([9, 9], "Load balancer, see [[Plan]]")
    assert box.json("graph")["notes"][0]["links"] == ["Plan.md"]


def test_neither_counts_towards_a_skill(box):
    box.write_all({"Network.excalidraw.md": DRAWING, "a.canvas": canvas("1. Run `make`")})
    for path in ("Network.excalidraw.md", "a.canvas"):
        assert "a skill is made from notes" in box.run("compile-skill", path, code=1).stderr
