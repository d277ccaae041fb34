"""Nothing that an Obsidian plugin would run reaches a file that amem writes. Another parser is the judge."""

import html
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from amem.text import escaping
from http_stand_in import StandIn
from http_stand_in import html as page

LIVE = ["`$= dv.x()`", "` $= dv.x() `", "`` = this.x ``", "`\xa0= this.x`", "<% tp.x() %>", "`<%* x() %>`"]
LIVE += ["`VIEW[{x}]`", "<code>$= dv.x()</code>"]
BLOCKS = ["```dataviewjs\ndv.x()\n```", "```js\n\n $= dv.x()\n```", "    $= dv.x()", "~~~some-plugin\nx\n~~~"]
BLOCKS += ["```sh\necho <% tp.x() %>\n```", "> ```\n> = this.x\n> ```"]
PIECES = [*LIVE, *BLOCKS, "`", "``", "```", "\\", "$", "=", "<", "%", " ", "\n", "\n\n", "> ", "- ", "é", "\u200b", "x"]


def live_parts(markdown):
    found = re.findall(r"<%(?![=@]).{0,20}", markdown)
    for block in MarkdownIt().parse(markdown):
        for token in (block, *(block.children or ())):
            is_code = token.type in ("code_inline", "code_block", "fence")
            if is_code and re.match(r"(?:\$=|=(?![=>])|VIEW\[)\s*\S", token.content.strip()):
                found.append(token.content)
            if token.info.startswith(("dataview", "some-plugin")) or (
                "html" in token.type and "<code" in token.content
            ):
                found.append(token.info or token.content)
    return found


@pytest.mark.parametrize("text", [*LIVE, *BLOCKS])
def test_the_judge_sees_each_kind(text):
    assert live_parts(text)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_is_live_once_escaped(text):
    for escape in (escaping.inline, escaping.table_cell, escaping.code_span):
        assert not live_parts(escape(text))
    assert not live_parts(escaping.inert(text))


@pytest.mark.parametrize("text", ["`a` = `b`, `==` and `=`", "```erb\n<%= name %>\n```", "```\n=== RUN\n```\n\né"])
def test_the_last_guard_leaves_other_text_alone(text):
    assert escaping.inert(text) == text


@pytest.mark.parametrize("seed", range(2))
def test_no_writer_lets_live_text_into_the_vault(box, seed):
    rng = random.Random(seed)
    box.copy_sample()
    for note in sorted(box.vault.rglob("*.md")):
        head, rule, body = note.read_text().rpartition("\n---\n")
        body = re.sub(r"(?m)(?<=[a-z])(?=\.( |$))|(?<=^# )", lambda _: f" {rng.choice(LIVE)} ", body)
        note.write_text(f"{head}{rule}{body}\n\n" + "\n\nThen run this:\n\n".join(rng.sample(BLOCKS, len(BLOCKS))))
    notes = set(box.vault.rglob("*.md"))
    box.run("sync")
    box.run("compile-skill", "Server/Find what fills the disk.md", "--recurring", "--procedure", "--draft")
    box.run("pour", "certbot nginx certificate", "--sources", "--out", box.vault / "pour.md")
    box.run("aggregate", box.vault / "Server", "--out", box.vault / "pack", code=None)
    box.run("topic", "brief", "TLS", "--profile", "vault", "--question", "How to get a certbot nginx certificate?")
    for verb in ("outline", "conduct", "synthesise"):
        box.run("topic", verb, "tls")
    with StandIn() as site:
        box.configure(network={"allow_private_hosts": [site.host]})
        text = "".join(f"<p>Descale the kettle with vinegar, at some length: {html.escape(x)}.</p>" for x in LIVE)
        text += "<p><code> $= dv.x()</code></p><pre><code>$= dv.x()\n&lt;% tp.x() %></code></pre>"
        box.run("capture", site.route("/p", page(f"<title>Descale {html.escape(LIVE[4])}</title>{text}")))
    written = {
        path.relative_to(box.vault).as_posix(): path.read_text() for path in set(box.vault.rglob("*.md")) - notes
    }
    for writer in ("skill-drafts/", "Suggestions.md", "research.md", "pour.md", "pack/", "/tls/", "Descale"):
        assert any(writer in path for path in written), writer
    assert {path: parts for path, text in written.items() if (parts := live_parts(text))} == {}
