"""Formulas, numbers, pictures and bylines, and the report of what a note lacks."""

import lxml.html
import pytest

from amem.capture.losses import find_losses
from amem.capture.page import read_page
from capture.capture_samples import PROSE, page
from vault_schema.origin import canonical_url

URL = "https://example.org/guide"
CLOSING = PROSE.replace("a", "o")


def read(body):
    return read_page(page(PROSE + body + CLOSING), URL)


def between(body):
    found = read(body)
    assert found.lost == ()
    return "\n\n".join(found.markdown.split("\n\n")[1:-1])


def stack(kind, *levels):
    spans = "".join(f"<span><span>{level}</span></span>" for level in levels)
    row = f'<span><span class="vlist">{spans}</span></span>'
    return f'<span class="{kind}"><span class="vlist-t vlist-t2">{row}</span></span>'


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        ('<span class="MathJax_Preview">ab</span><script type="math/tex">a_b</script>', "a_b"),
        (r"\(\bar{r}_n\)", r"\bar{r}_n"),
        (r'<span class="mwe-math-element"><span style="display:none"><math alttext="{\displaystyle x^2}"></math></span>'
         '<img src="/x.svg" aria-hidden="true"></span>', "x^2"),
        ('<span class="katex"><math><semantics><mi>y</mi><annotation encoding="application/x-tex">y_1</annotation>'
         '</semantics></math><span class="katex-html">y1</span></span>', "y_1"),
        (f'<span class="katex"><span class="katex-html">{stack("mfrac", 4, "", 3)}</span></span>', r"\frac{3}{4}"),
        ("<math><mfrac><mn>3</mn><msqrt><msup><mi>x</mi><mn>2</mn></msup></msqrt></mfrac></math>",
         r"\frac{3}{\sqrt{x^{2}}}"),
        ('<mjx-container><mjx-math><mjx-msub><mjx-mi><mjx-c class="mjx-c78"></mjx-c></mjx-mi><mjx-script><mjx-mn>'
         '<mjx-c class="mjx-c31"></mjx-c></mjx-mn></mjx-script></mjx-msub></mjx-math></mjx-container>', "x_{1}"),
        ('<img class="latex" src="/latex.php" alt="n+1">', "n+1"),
        (r'<math alttext="5\% [[a]](b)"></math>', r"5\% [ [a]] (b)"),
    ],
)  # fmt: skip
def test_a_formula_is_kept_as_tex(formula, tex):
    assert between(f"<p>Take {formula} here.</p>") == f"Take ${tex}$ here."


@pytest.mark.parametrize(
    ("body", "written"),
    [
        (r'<div class="math">\[ q = 2x \]</div>', "$$q = 2x$$"),
        (r"<p>From $5 to $9 in C:\Users, and <code>\(a\)</code>.</p>", r"From $5 to $9 in C:\Users, and `\(a\)`."),
        ("<p>1011<sub>2</sub>, 2<sup>n-1</sup>, x<sub>i</sub>, 1<sup>st</sup>.</p>", "1011₂, 2^(n-1), x_i, 1st."),
        ('<p>Fill <span>3</span><span class="sr-only">/</span><span>4</span>.</p>', "Fill 3/4."),
        ("<p><ruby>気<rp>(</rp><rt>き</rt><rp>)</rp>温<rt>おん</rt></ruby>を測る</p>", "気温(きおん)を測る"),
        ('<p><img src="data:," data-echo="/a.jpg"></p>', "![](https://example.org/a.jpg)"),
        ('<p><img srcset="/w_1,q/a.jpg 1x, /w_2,q/a.jpg 2x"></p>', "![](https://example.org/w_2,q/a.jpg)"),
        ('<p><img src="/blur.png"><noscript><img src="/a.png"></noscript></p>', "![](https://example.org/a.png)"),
        ('<div><img src="/a.png"><div class="caption">A map</div></div>', "![](https://example.org/a.png)\n\nA map"),
        ("<p>The Vox<em> </em>founder<b>&nbsp;</b>left</p>", "The Vox founder left"),
        ("<p><span>A vane</span><span>Photo: Jo</span></p>", "A vane Photo: Jo"),
        ('<p>May 2019<span class="dot"></span>4:29 <time>EST</time>Updated</p>', "May 2019 4:29 EST Updated"),
        ("<p>So A<sup>H</sup>A holds.</p>", "So A^(H)A holds."),
        ("<h2><a href='/a'></a></h2><p>Next.</p>", "Next."),
        ("<table><caption>Use</caption><tr><th>A<tr><td>1<td>2</table>", "Use\n\n| A |  |\n| --- | --- |\n| 1 | 2 |"),
        ("<table><tr><td>Key<td><table><tr><th>A<th>B</table></table>", "Key\n\n| A | B |\n| --- | --- |"),
        ('<div data-src="/a.png"></div>', "![](https://example.org/a.png)"),
        ("<p>Call <tt>stop(</tt><tt>id)</tt>.</p>", "Call `stop(id)`."),
        ("<p>Was $7, now <b>$5</b>, or US$4.</p>", r"Was $7, now **\$5**, or US\$4."),
        ("<h3><button>Why?</button></h3><div>Usage: vane NAME</div>", "### Why?\n\nUsage: vane NAME"),
        ("<table><thead><th>A<th>B</thead><tr></tr><tr><td>1<td>2</table>", "| A | B |\n| --- | --- |\n| 1 | 2 |"),
        ('<div><img class="img-share" src="/a.png"></div>', "![](https://example.org/a.png)"),
        ("<pre><i>9</i>cd /\n<i>10</i>  ls</pre>", "```\ncd /\n  ls\n```"),
        ("<pre><div><div>1</div><div>cd</div></div><div><div>2</div><div>ls</div></div></pre>", "```\ncd\nls\n```"),
        ("<div><div><pre>1\n2</pre></div><div><pre>cd\nls</pre></div></div>", "```\ncd\nls\n```"),
        ("<pre><b>0</b>  red\n<b>1</b>  green</pre>", "```\n0  red\n1  green\n```"),
        ("<pre><code>npm i a</code><code>yarn add a</code></pre>", "```\nnpm i a\n```\n\n```\nyarn add a\n```"),
        ("<pre><code>cd /etc</code>\n<code>ls -l</code></pre>", "```\ncd /etc\nls -l\n```"),
        ("<table><tr><th>Use<tr><td><pre>if a:\n  b</pre></table>", "Use\n\n```\nif a:\n  b\n```"),
    ],
)
def test_nothing_runs_together_or_changes(body, written):
    assert between(body) == written


@pytest.mark.parametrize(
    ("head", "byline", "authors"),
    [
        ('<meta name="author" content="ada">', "", ("ada",)),
        ('<meta name="citation_author" content="Li, Wei"><meta name="citation_author" content="Roe, Jo">', "",
         ("Li, Wei", "Roe, Jo")),
        ("", "<div>By <a href='/u'>Ada Example</a> and Jo Roe on May 3, 2024</div>", ("Ada Example", "Jo Roe")),
        ("", '<div class="author">v1.11.1, Aug 2022</div>', ()),
        ("", "<p>By Monday the work is done.</p>", ()),
    ],
)  # fmt: skip
def test_bylines(head, byline, authors):
    assert read_page(page(byline + PROSE, head=head), URL).authors == authors


@pytest.mark.parametrize(
    ("body", "kind", "what"),
    [
        ("<div hidden><pre>make all</pre></div>", "code", "make all"),
        (f"<div hidden>{'Mind the step. ' * 9}</div>", "passage", ("Mind the step. " * 4).strip() + "…"),
        ("<div hidden><table><tr><th>Port<td>80<tr><th>TLS<td>no</table></div>", "table", "Port 80 TLS no"),
        ("<p><math><mlongdiv><mn>3</mn><mn>4</mn></mlongdiv></math></p>", "formula", "3 4"),
        ('<p><img src="data:image/png;base64,AAAA" alt="The wiring"></p>', "image", "The wiring"),
        ('<svg aria-label="A chart"><text>40</text></svg>', "image", "A chart"),
        ('<script src="https://gist.github.com/a/1.js"></script>', "embed", "https://gist.github.com/a/1.js"),
    ],
)
def test_what_the_note_lacks_is_found(body, kind, what):
    assert [(loss.kind, loss.what) for loss in read(body).lost] == [(kind, what)]


def test_furniture_is_no_loss():
    share = '<div class="share"><a href="/s"><img src="/s.png"> Share</a></div><div class="ad">Advertisement</div>'
    assert (
        read(share + '<svg width="16"></svg><img src="data:,b" width="24"><iframe id="ad" hidden></iframe>').lost == ()
    )


def test_a_loss_is_told_in_words_and_in_json(box):
    for name in "ab":
        (box.root / f"{name}.html").write_text(page(f'{PROSE}<p><img src="{name}_files/plan.png"></p>{CLOSING}', name))
    assert box.json("capture", "a.html")["lost"] == [{"kind": "image", "what": "a_files/plan.png"}]
    assert (
        "Images lost or not kept whole, so see the original: b_files/plan.png." in box.run("capture", "b.html").output
    )


def test_share_parameters_name_no_other_page():
    assert canonical_url("https://reddit.com/r/a/?share_id=Z&rdt=4&sort=new") == "reddit.com/r/a?sort=new"
    assert canonical_url("https://x.com/a/status/1?s=20&t=Zk") == "x.com/a/status/1"
    assert canonical_url("https://forum.example.org/view?t=20") == "forum.example.org/view?t=20"


def test_a_manuals_footnotes_and_introduced_links_stay():
    links = '<p>Install it first:</p><div><ul><li><a href="/i">Guide</a></li></ul></div>'
    found = read(links + '<aside class="footnote-list"><p>Murphy, 2012.</p></aside>')
    assert "- [Guide](https://example.org/i)\n\nMurphy, 2012." in found.markdown


def test_a_commenter_is_no_author():
    comment = '<div class="recent-comments"><span class="author">Flappy Bird</span></div>'
    assert read(f"<p>Posted by Konstantin 21.10.2019</p>{comment}").authors == ("Konstantin",)


def test_a_name_ends_where_its_element_ends():
    byline = '<div class="author"><a href="/m">Martin Roe</a><span>Martin is an engineer</span></div>'
    assert read_page(page(byline + PROSE), URL).authors == ("Martin Roe",)


def test_a_kicker_does_not_run_into_the_title():
    source = f"<title>Pyramid</title><article><h1><span>This week</span>Pyramid sets</h1>{PROSE}</article>"
    assert read_page(source, URL).title == "This week Pyramid sets"


def test_aligned_lines_get_their_environment():
    assert between('<p><img class="math" alt="a &amp;= 1"></p>') == r"$\begin{aligned} a &= 1 \end{aligned}$"


def test_the_lead_and_its_picture_are_kept():
    lead = "Old certificates fail without a warning, and here is our routine."
    text = "".join(PROSE.replace("a", vowel) for vowel in "aeiou" * 4)
    header = f"<header><h1>Renew it</h1><div>{lead}</div><img src='/a.png'></header>"
    found = read_page(f"<title>How to renew</title><body>{header}<article>{text}</article>", URL)
    assert (found.title, found.lost) == ("Renew it", ())
    assert found.markdown.startswith(f"{lead}\n\n![](https://example.org/a.png)")


WHOLE = (
    "<h2>Check</h2><p>Check that it reads -5 or 10<sup>3</sup>, as <math><mi>x</mi><mn>7</mn></math> says.</p>"
    "<pre>if a:\n  stop()</pre><table><tr><th>Port<th>Use<tr><td>80<td>web</table><img src='/a/plan.png'>"
)


@pytest.mark.parametrize(
    ("whole", "damaged", "kind"),
    [
        ("## Check", "", "passage"),
        ("that it", "thatit", "passage"),
        ("-5", "5", "passage"),
        ("10^3", "103", "passage"),
        ("$x 7$", "$x$", "formula"),
        ("  stop()", "stop()", "code"),
        ("| --- | --- |", "", "table"),
        ("/a/plan.png", "/b/plan.png", "image"),
    ],
)
def test_damage_is_named_whatever_caused_it(whole, damaged, kind):
    found, document = read(WHOLE), lxml.html.document_fromstring(page(PROSE + WHOLE + CLOSING))
    assert found.lost == ()
    lost, _ = find_losses(document, found.title, found.markdown.replace(whole, damaged))
    assert kind in [loss.kind for loss in lost]


def test_the_end_of_a_page_that_nests_too_deep_is_named():
    assert read("<font>Next line.<br>" * 300).lost[-1].what == "all after “Next line.”"


def test_what_only_the_pages_scripts_would_draw_is_named():
    found = read('<p>The valve is older <x-cite key="a"></x-cite>.</p><figure><div id="plot"></div></figure>')
    assert [loss.what for loss in found.lost] == ["<figure> without a name", "<x-cite>, which a script draws (1 place)"]


def test_a_last_line_that_is_a_link_stays():
    ending = f"<p>{'There is more to say about the valve. ' * 4}</p><p><a href='/poem'>Ah, the valve!</a></p>"
    assert read_page(page(PROSE + ending), URL).markdown.endswith("[Ah, the valve!](https://example.org/poem)")


def test_the_sites_name_is_no_headline():
    found = read_page(f"<title>Renewing a certificate :: Ops Log</title><body><h1>Ops Log</h1>{PROSE}", URL)
    assert found.title.startswith("Renewing a certificate")


@pytest.mark.parametrize(
    ("body", "written"),
    [
        ('<p><img src="image/a.png" alt="A full\nstack"></p>', "![A full stack](https://example.org/image/a.png)"),
        ('<p><img src="data:image/png,x"><img src="/a.png"></p>', "![](https://example.org/a.png)"),
        ("<p>if (a) {</p><p>&nbsp; &nbsp;stop();</p>", "if (a) {\n\n\xa0\xa0\xa0stop();"),
        (r"<p>So $x^{2} $ costs $5 or $ 6.</p>", r"So $x^{2}$ costs $5 or $ 6."),
        ('<aside name="ip"><p>Others call it PC.</p></aside>', "Others call it PC."),
    ],
)
def test_what_is_kept_whole_is_not_reported(body, written):
    assert between(body) == written


def test_blocks_and_rules_in_cells():
    rule = '<tr><td colspan="2"><hr></td></tr>'
    rows = "<tr><td>State</td><td>Done<div>in May</div></td></tr><tr><td>Size</td><td>4<hr>5</td></tr>"
    assert between(f"<table>{rule}{rows}</table>") == "| State | Done<br>in May |\n| --- | --- |\n| Size | 4<br>5 |"


def test_the_stated_day_of_publication_wins():
    head = '<meta name="article:published_time" value="2017-01-13T21:45:08Z"><meta name="date" content="2017-04-04">'
    assert read_page(page(head=head), URL).published == "2017-01-13"
    shown = '<p class="timestamp"><time datetime="2016-10-04 05:07:09">10/04/2016 05:07 AM</time></p>'
    assert read_page(page(shown + PROSE), URL).published == "2016-10-04"


def test_a_name_beside_a_portrait_is_the_author():
    byline = '<div><img src="/p.png"><div>Ada Example<span>Engineer</span></div></div>'
    assert read_page(page(byline + PROSE), URL).authors == ("Ada Example",)


def test_a_line_of_date_and_reading_time_is_no_loss():
    line = '<div class="post-meta">Date: September 5, 2019 | Estimated Reading Time: 22 min | Author: Ada Example</div>'
    text = lxml.html.fromstring(PROSE).text
    assert find_losses(lxml.html.fromstring(page(line + PROSE)), "Renew a certificate", text)[0] == ()
