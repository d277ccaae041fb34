"""Pages as common site generators, forums and highlighters write them."""

import pytest

from amem.capture.material import NoContent
from amem.capture.page import read_page
from capture.capture_samples import PROSE, page, read_note
from http_stand_in import Answer
from vault_schema.markdown import parse_blocks

URL = "https://example.org/guide"


def after_prose(body):
    return read_page(page(PROSE + body), URL).markdown.partition("\n\n")[2]


@pytest.mark.parametrize(
    "body",
    [
        '<table>\n<tr><td class="blob-num"></td>\n<td class="blob-code">cd *</td></tr>\n'
        '<tr><td class="blob-num"></td><td class="blob-code">  ls</td></tr></table>',
        '<table><tr><td class="gutter"><div>1</div><div>2</div></td><td class="code">\n<div>\n'
        "<div><code>cd</code> <code>*</code></div>\n<div><code>&nbsp;&nbsp;ls</code></div>\n</div></td></tr></table>",
        '<pre><span class="line">cd *</span><br><span class="line">  ls</span><br></pre>',
        '<pre><span style="user-select: none">1</span>cd *\n<span style="user-select:none">2</span>  ls</pre>',
        '<pre><code>cd *\n  ls</code><ul class="pre-numbering"><li>1</li><li>2</li></ul></pre>',
        "<p><code>cd *<br>\n&nbsp; ls</code></p>",
        '<div><span class="lang">sh</span><pre>cd *\n  ls</pre></div>',
        '<div style="font-family: monospace; white-space: pre"><div>cd *</div><div>  ls</div></div>',
        '<div class="cm-content"><div class="cm-line">cd *</div><div class="cm-line">  ls</div></div>',
    ],
)
def test_code_survives_its_highlighter(body):
    assert after_prose(body) == "```\ncd *\n  ls\n```"


def test_the_language_is_found_outside_a_table_of_line_numbers():
    table = '<table><tr><td class="gutter"><pre>1</pre></td><td><pre>ls</pre></td></tr></table>'
    assert parse_blocks(after_prose(f'<figure class="highlight bash">{table}</figure>'))[0].language == "bash"


@pytest.mark.parametrize(
    "body",
    [
        '<div><ul role="tablist"><li role="tab">Mac</li><li role="tab">Linux</li></ul><div>'
        '<div role="tabpanel"><pre>brew</pre></div><div role="tabpanel" hidden><p>Use apt.</p></div></div></div>',
        '<div role="tablist"><button role="tab">Mac</button><button role="tab">Linux</button></div>'
        '<div role="tabpanel"><pre>brew</pre></div><div role="tabpanel" style="display:none">Use apt.</div>',
        '<div class="tabbed-labels"><label>Mac</label><label>Linux</label></div><div class="tabbed-content">'
        '<div class="tabbed-block"><pre>brew</pre></div><div class="tabbed-block"><p>Use apt.</p></div></div>',
    ],
)
def test_each_tab_keeps_its_name(body):
    assert after_prose(body) == "**Mac**\n\n```\nbrew\n```\n\n**Linux**\n\nUse apt."


@pytest.mark.parametrize(
    ("body", "written"),
    [
        ('<section id="cookies"><h2>Cookies</h2><pre>on</pre></section>', "## Cookies\n\n```\non\n```"),
        ('<h2>Plugins</h2><ul><li><a href="/r">Redis</a></li></ul>', "## Plugins\n\n- [Redis](https://example.org/r)"),
        ('<h2>Related posts</h2><ul><li><a href="/r">Redis</a></li></ul>', ""),
        (
            "<table><tr><th>A<th>B<tr><td rowspan=2>x<td>1<br>2<tr><td>3</table>",
            "| A | B |\n| --- | --- |\n| x | 1<br>2 |\n|  | 3 |",
        ),
        ("<ul><li><input type=checkbox checked> a</li><ul><li>b</li></ul></ul>", "- ☑ a\n  - b"),
        ('<p>So 10<sup>3</sup> is <math alttext="x_1<y"><mi>x</mi></math>.</p>', "So 10^3 is $x_1\\lt y$."),
        ('<p>So <math alttext="$ [[a]]"><mi>x</mi></math>.</p>', "So \\$ \\[\\[a\\]\\]."),
        ('<p><img src="data:," data-lazy-src="/a.png"></p>', "![](https://example.org/a.png)"),
    ],
)
def test_structure_is_kept(body, written):
    assert after_prose(body) == written


def test_a_readme_without_the_files_around_it():
    rows = "".join(f"<tr><td>file{n}.py</td><td>Fix the flaky test of queue number {n}</td></tr>" for n in range(9))
    source = f'<main><table>{rows}</table><article class="markdown-body"><h1>widget</h1>{PROSE}</article></main>'
    assert read_page(source, URL).markdown == PROSE[3:-4]


def test_the_headline_above_the_article_is_the_title():
    source = f"<title>tls - How to renew? - Forum</title><div><h1>How to renew?</h1></div><div>{PROSE * 9}</div>"
    assert read_page(source, URL).title == "How to renew?"


@pytest.mark.parametrize("wrapper", ["<noscript><div>{}</div></noscript>", '<div hidden id="S:0">{}</div>'])
def test_an_article_that_a_script_would_show(wrapper):
    source = f"<body><p>Loading</p>{wrapper.format(PROSE + PROSE.replace('a', 'o'))}</body>"
    assert PROSE[3:-4] in read_page(source, URL).markdown


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("本文介绍如何在服务器上配置防火墙，只开放需要的端口，并且在重启以后仍然有效。", "gbk", "GBK"),
        ("Le café “du coin” ouvre à sept heures, et la clé reste sous le pot.", "cp1252", '"ISO-8859-1"'),
    ],
)
def test_a_page_is_read_in_the_charset_that_its_server_names(box, site, text, encoding, label):
    answer = Answer(page(f"<p>{text}</p>", "Title").encode(encoding), content_type=f"text/html; charset={label}")
    done = box.json("capture", site.route("/a", answer))
    assert read_note(box, done).body == f"# Title\n\n{text}\n"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Undo a commit", "<p>Run <code>git reset HEAD~</code>.</p>"),
        ("Reset", "<ol><li>Unplug it.</li><li>Hold reset.</li><li>Plug in.</li></ol>"),
        ("Enable JavaScript in Safari", "<p>Tick the box under Security. You need to sign in again afterwards.</p>"),
    ],
)
def test_a_short_how_to_is_no_wall(title, body):
    login = "<form><input type=password></form>"
    found = read_page(f"<body>{login}<main><h1>{title}</h1>{body}</main><footer><p>All rights reserved.</p></footer>")
    assert (found.title, "rights" in found.markdown) == (title, False)


@pytest.mark.parametrize(
    ("title", "cause"),
    [("Before you continue", "consent"), ("Sorry, you have been blocked", "browser"), ("Zaloguj się", "login")],
)
def test_more_walls(title, cause):
    with pytest.raises(NoContent, match=cause):
        read_page(page(PROSE, title), URL)


@pytest.mark.parametrize(
    "body",
    [
        r'<div>\[\alpha=1\]</div> <span class="eqnum">(2.1)</span> So it holds.',
        r'<div><span class="eqno">(2.1)<a href="#e">¶</a></span>\[\alpha=1\]</div><p>So it holds.</p>',
    ],
)
def test_a_number_beside_a_formula_is_its_tag(body):
    assert after_prose(body) == "$$\\alpha=1 \\tag{2.1}$$\n\nSo it holds."
    assert read_page(page(PROSE + body + PROSE), URL).lost == ()


def test_two_numbers_after_a_formula_share_its_tag():
    assert after_prose(r"<div>\[\alpha=1\]</div><span>(5)</span> <span>(6)</span>") == r"$$\alpha=1 \tag{5, 6}$$"


def test_a_number_that_opens_a_sentence_is_no_tag():
    assert after_prose(r"<div>\[\alpha=1\]</div><p>(2) So it holds.</p>").endswith("1$$\n\n(2) So it holds.")


def test_a_formula_may_open_with_a_space():
    assert after_prose(r"<p>Here $ \text{CV}$ is small.</p>") == r"Here $\text{CV}$ is small."


@pytest.mark.parametrize(
    ("body", "written"),
    [
        ("<p>+ - / are operators</p>", r"\+ - / are operators"),
        ("<p>Balance:<br>- 5 litres</p>", "Balance:  \n\\- 5 litres"),
        ("<p>- a spanner</p>", "\n- a spanner"),
        ("<p><b>a</b> + b</p>", "**a** + b"),
        ("<p>It starts with <code>'&nbsp; '</code>.</p>", "`'  '`"),
    ],
)
def test_signs_and_spaces_that_markdown_would_swallow(body, written):
    assert written in read_page(page(PROSE + body + PROSE), URL).markdown


@pytest.mark.parametrize(("kind", "is_kept"), [("sect2", True), ("replies", False)])
def test_a_manual_s_section_on_comments_is_no_box_of_comments(kind, is_kept):
    sections = "".join(
        f'<div class="sect2" id="s{n}"><h2>Part {n}</h2>{PROSE.replace("ninety", str(n)) * 3}</div>' for n in range(3)
    )
    last = f'<div class="{kind}" id="syntax-comments"><h2>Comments</h2><p>Two dashes start one.</p></div>'
    assert ("Two dashes" in read_page(page(sections + last), URL).markdown) == is_kept


def test_a_later_section_that_repeats_the_title_stays_in_its_place():
    parts = "".join(f"<h1>{heading}</h1>{PROSE}" for heading in ("Overview", "Limits of DELETE", "History"))
    found = read_page(f"<title>DELETE</title><body><div>{parts}</div>", URL)
    assert (found.title, "# Limits of DELETE" in found.markdown) == ("DELETE", True)


def test_a_weekday_is_no_part_of_a_name():
    assert read_page(page(f"<p>By Ada Example Thursday, May 2, 2024</p>{PROSE}"), URL).authors == ("Ada Example",)


def test_lettered_steps_keep_their_letters():
    steps = '<ol><li>Loop:<ol type="a"><li>Take one<li>Test it</ol></ol>'
    assert "- a. Take one\n   - b. Test it" in read_page(page(PROSE + steps + PROSE), URL).markdown


def test_a_heading_about_authors_is_no_author():
    assert read_page(page(PROSE, head='<meta name="author" content="MAPPING AUTHORS">'), URL).authors == ()
