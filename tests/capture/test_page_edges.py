"""What stands around a page's article: its headline, its lead picture and its references."""

import pytest
from lxml.html import document_fromstring

from amem.capture.losses import find_losses
from amem.capture.page import read_page
from capture.capture_samples import PROSE, page

TEXT = "".join(PROSE.replace("ninety", str(days)) for days in range(60, 90))
CITATION = '<p>Roe, J. and Example, A.: <a href="https://a.org/1">How long a certificate should last</a>. Ops 3</p>'


def read(html):
    return read_page(html, "https://ops.example/renew")


def followed_by(part):
    return read(page(TEXT).replace("</article>", f'</article><div class="author">By Ada</div>{part}'))


@pytest.mark.parametrize(
    "part", [f'<div class="post__references">{CITATION}</div>', f"<div><h3>Quellen</h3>{CITATION}</div>"]
)
def test_references_after_the_article_are_kept(part):
    found = followed_by(part)
    assert ("[How long a certificate should last](https://a.org/1)" in found.markdown, found.lost) == (True, ())


def test_other_text_in_the_main_part_is_kept_or_named():
    found = followed_by(f"<div>{CITATION}</div>")
    assert "Roe, J." in found.markdown + "".join(found.left_out[-1].excerpts)


@pytest.mark.parametrize("title", ["The Ops Handbook", "Expiry Explained : Daily : OPS"])
def test_a_clear_headline_is_the_title(title):
    body = f"<main><h1>Renew a certificate</h1>{TEXT}<section><h1>Checks</h1>{PROSE}</section></main>"
    assert read(f"<title>{title}</title><body>{body}").title == "Renew a certificate"


def test_a_footnotes_tooltip_stays_out_of_the_sentence():
    note = "Some authorities allow a whole year."
    mark = f'<span><a href="#n"><sup>[1]</sup></a><span class="footnote_tooltip">{note}</span></span>'
    found = read(page(f"{TEXT}<p>They expire{mark} soon.</p><ol><li>{note}</li></ol>"))
    assert (found.markdown.count(note), found.lost) == (1, ())


def test_the_lead_picture_stays_in_the_text_too():
    picture = '<figure><img src="/plan.png"></figure>'
    assert read(page(picture + PROSE + picture + TEXT)).markdown.count("plan.png") == 2


def test_an_empty_box_in_a_citation_keeps_its_space():
    citation = "<cite>Archived from <b>the original</b> <div><div></div></div> on Monday.</cite>"
    found = read(page(f"{PROSE}<ol><li>{citation}</li></ol>{TEXT}"))
    assert "original** on Monday" in found.markdown


def test_a_portrait_and_an_adverts_backdrop_are_not_reported():
    portrait = '<img class="rounded-full" alt="Ada" src="data:image/png;base64,AAAA">'
    advert = '<aside><div style="background-image: url(/sale.jpg)"></div></aside>'
    assert read(page(portrait + PROSE + advert + TEXT)).lost == ()


def test_a_teaser_after_the_article_is_no_loss():
    teaser = ('<div><h3><a href="/ten">Ten valves</a></h3><div>{}</div></div>').format(
        "Our editors have tried every valve on the market this year, and these are the ten that did not leak."
    )
    html = page(TEXT).replace("<article", "<main><article").replace("</article>", f"</article>{teaser}</main>")
    found = read(html)
    assert ("Our editors" in found.markdown, found.lost) == (False, ())


def test_a_reference_to_a_formula_is_not_its_number():
    hidden = r'<span style="display: none">$$\alpha = 1$$</span>'
    assert "Equation (4) says" in read(page(f"{TEXT}<p>As Equation <span>(4)</span>{hidden} says.</p>")).markdown


@pytest.mark.parametrize("lines", ["<strong>Ada<br></strong>Leeds", "<strong>Ada</strong><i><br></i>Leeds"])
def test_a_line_break_at_the_edge_of_bold_text(lines):
    assert "**Ada**  \nLeeds" in read(page(f"{TEXT}<p>{lines}</p>{PROSE}")).markdown


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ('<meta name="author" content="Ada Example (https://ada.example/me/)">', ""),
        ('<meta name="author" content="Ada Example, MD, Leeds">', ""),
        ('<meta name="citation_author" value="Ada Example">', ""),
        ("", "<p>Posted by Ada Example, Engineer at Valves</p>"),
    ],
)
def test_an_author_is_only_the_name(head, body):
    html = f"<html><head><title>Renewing</title>{head}</head><body><article>{body}{TEXT}</article></body></html>"
    assert read(html).authors == ("Ada Example",)


@pytest.mark.parametrize(
    "script", [r'MathJax = {tex: {macros: {RR: "\\mathbb{R}", unused: "x"}}}', 'TEX.Definitions.macros.RR = "real";']
)
def test_a_command_that_only_the_page_s_script_defines_is_named(script):
    found = read(page(rf"{TEXT}<p>Take any \(x \in \RR\).</p>{PROSE}<script>{script}</script>"))
    assert [loss.what for loss in found.lost] == [r"\RR, which only the page's script defines"]


def test_the_anchored_parts_of_a_block_of_code_are_lines():
    code = '<pre><span id="a1">x = 1<br>// one</span><span id="b2">y = 2</span></pre>'
    assert "x = 1\n// one\ny = 2\n" in read(page(f"{TEXT}{code}{PROSE}")).markdown


@pytest.mark.parametrize(("lead_in", "lost"), [("Here is the curve:", ["embed"]), ("That was the curve.", [])])
def test_an_announced_box_that_a_script_fills_is_named(lead_in, lost):
    found = read(page(f'{TEXT}<p>{lead_in}</p><div id="curve"></div><script src="draw.js"></script>{PROSE}'))
    assert [loss.kind for loss in found.lost] == lost


def test_a_figure_s_frame_of_no_size_is_named_and_an_amp_picture_is_kept():
    frame = '<figure><iframe src="https://a.org/media/1" title="Listing" width="0" height="0"></iframe></figure>'
    picture = '<amp-img src="https://a.org/cake.jpg" width="3" height="2" layout="responsive"></amp-img>'
    found = read(page(f"{TEXT}{frame}{picture}{PROSE}"))
    assert ("](https://a.org/cake.jpg)" in found.markdown, [loss.what for loss in found.lost]) == (True, ["Listing"])


def test_sources_under_a_top_heading_are_kept():
    links = "".join(f'<li><a href="https://a.org/{n}">https://a.org/{n}</a></li>' for n in range(3))
    assert "https://a.org/2" in read(page(f"{TEXT}<h1>Sources and links</h1><ul>{links}</ul>")).markdown


def test_a_menu_that_is_never_closed_does_not_take_the_article_with_it():
    html = f'<html><body><nav><a href="/">Home</a><main><h1>Renewing</h1>{TEXT}</main></body></html>'
    assert read(html).markdown == read(f"<html><body><main><h1>Renewing</h1>{TEXT}</main></body></html>").markdown


def test_icons_in_cells_say_yes_and_no():
    cells = '<td>30 days</td><td><i class="fa fa-check"></i></td><td><span class="icon-times"></span></td><td><br></td>'
    table = f"<table><tr>{'<th>Plan</th>' * 4}</tr><tr>{cells}</tr></table>"
    assert "| 30 days | ✓ | ✗ |  |" in read(page(f"{TEXT}{table}{PROSE}")).markdown


def test_a_large_table_in_a_pop_up_is_named():
    rows = "".join(f"<tr><td>Income of the year {year}</td><td>{year},500</td></tr>" for year in range(1990, 2020))
    hidden = f'<div class="modal" hidden><table>{rows}</table></div>'
    found = read(page(TEXT + hidden))
    assert [loss.kind for loss in found.lost] == ["table"]


def test_a_label_that_has_lost_its_value_is_named():
    html = page(f"<div>Baking time:</div><div>15 min</div>{TEXT}")
    _, left_out = find_losses(document_fromstring(html), "", f"Baking time:\n\n{read(page(TEXT)).markdown}")
    assert "15 min" in left_out[0].excerpts[-1]


def test_a_headline_of_two_lines_and_a_teaser_s_writer():
    teaser = '<div class="relatedArticle"><span class="author">Bea Sample</span></div>'
    found = read(f"<html><body><article><h1>Week one<br>Renewing</h1>{TEXT}</article>{teaser}</body></html>")
    assert (found.title, found.authors) == ("Week one Renewing", ())


@pytest.mark.parametrize(("link", "lost"), [("/renew/media/1", ["Key"]), ("/other-post", [])])
def test_a_lost_picture_that_links_to_its_own_viewer_is_no_teaser(link, lost):
    html = page(f'<div><a href="{link}"><img src="/key" alt="Key"></a></div>{TEXT}')
    found, _ = find_losses(document_fromstring(html), "", read(page(TEXT)).markdown)
    assert [loss.what for loss in found if loss.kind == "image"] == lost


def test_each_empty_box_for_a_figure_is_named():
    boxes = '<div id="rain" class="figure"></div><div id="wind" class="wide chart"></div><div class="clear"></div>'
    assert [loss.what for loss in read(page(f"{TEXT}{boxes}{PROSE}")).lost] == ["rain", "wind"]


@pytest.mark.parametrize(("title", "published"), [("Valves 3.2.25 manual", ""), ("Valves on 03.02.2025", "2025-02-03")])
def test_a_version_is_no_date(title, published):
    html = f"<title>{title}</title><body><h1>Renewing</h1>{TEXT}"
    assert read(html).published == published


def test_the_next_label_is_no_part_of_a_name():
    html = f"<body><h1>Renewing</h1><p>Author: Ada Example<br>Publisher: Valves</p>{TEXT}"
    assert read(html).authors == ("Ada Example",)
