"""Markdown as the review page gets it."""

import json

from amem.web.markup import markup


def text_of(nodes):
    return "".join(node if isinstance(node, str) else text_of(node["children"]) for node in nodes)


def tags_of(nodes):
    return [tag for node in nodes if isinstance(node, dict) for tag in (node["tag"], *tags_of(node["children"]))]


def test_structure_is_kept():
    nodes = markup("## Steps\n\n3. Run **this** `now`:\n   ```sh\n   echo $1 <x>\n   ```\n")
    assert tags_of(nodes) == ["h2", "ol", "li", "strong", "code", "pre"]
    assert nodes[1]["start"] == 3
    assert text_of(nodes).endswith("echo $1 <x>\n")


def test_nothing_that_the_agent_reads_is_hidden_or_active():
    nodes = markup('<!-- aside -->\n\n<b>x</b> [site](target "tip") ![alt](pixel.png) $5 and 6$ [[A|b]]\n')
    assert set(tags_of(nodes)) == {"pre", "p", "span"}
    assert text_of(nodes) == "<!-- aside -->\n<b>x</b> site (target tip) alt (pixel.png) $5 and 6$ [[A|b]]"


def test_deep_nesting_is_flattened():
    nodes = markup("> " * 5000 + "deep")
    assert text_of(json.loads(json.dumps(nodes))) == "deep"
