"""Whatever a page shows is in its note, named as lost, or counted as left out."""

import os
import subprocess
import sys

import pytest

from amem.capture.material import Omission
from amem.capture.page import read_page
from capture.capture_samples import PROSE, page, read_note

TEXT = "".join(PROSE.replace("ninety", str(days)) for days in range(60, 70))
CLOSING = PROSE.replace("ninety", "many")
SCORE = '<div class="promo"><div>Leeds</div><div>2-1</div><div>York</div></div>'


def read(body, **options):
    return read_page(page(TEXT + body + CLOSING), "https://ops.example/renew", **options)


def test_each_place_is_counted_and_what_stands_near_is_quoted():
    above, amid, below = read(SCORE + '<div class="ad"><img src="/a.png" class="logo"></div>').left_out
    assert amid == Omission("amid", 3, 1, ("Leeds / 2-1 / York",))
    assert (above.place, above.words, below.place, below.words) == ("above", 12, "below", 22)
    assert not any("Popular" in excerpt for excerpt in below.excerpts)


def test_a_page_that_is_only_its_article_leaves_nothing_out():
    assert read_page(f"<title>Renew</title><h1>Renew</h1>{TEXT}").left_out == ()


@pytest.mark.parametrize(
    "control", ["<button>Four</button>", "<select><option>Four</select>", '<form><input value="Four"></form>']
)
def test_the_text_of_a_control_is_accounted_for(control):
    assert read(control).left_out[1].excerpts == ("Four",)


@pytest.mark.parametrize(
    ("body", "written"),
    [
        ('<p>Enough for <input type="number" value="4"> people.</p>', "Enough for 4 people."),
        ('<p>Sign <input type="hidden" value="k3y"> in.</p>', "Sign in."),
        ("<p>Ask the <button>issuer</button> first.</p>", "Ask the issuer first."),
        ('<ol><li>Stop<li value="7">Wait<li>Start</ol>', "1. Stop\n7. Wait\n8. Start"),
        ("<ol reversed><li>Stop<li>Start</ol>", "2. Stop\n1. Start"),
    ],
)
def test_values_that_stand_in_attributes_are_kept(body, written):
    assert written in " ".join(filter(None, read(body).markdown.split(" ")))


def test_the_whole_page_leaves_no_text_out():
    found = read(f"{SCORE}<form><label>Size</label><select><option>Small<option>Large</select></form>", whole=True)
    assert (found.lost, found.left_out) == ((), ())
    assert all(text in found.markdown for text in ("2-1", "Small\n\nLarge", "Copyright 2019", "About us"))
    assert "track()" not in found.markdown


def test_no_part_of_a_secret_is_quoted():
    token = "ghp_" + "a1B2c3" * 6
    found = read(
        f'<div class="promo"><div>{"Go. " * 4}</div><div>{"Now. " * 8}</div><div>Built on</div><div>{token}</div></div>'
    )
    assert "Built on" in found.left_out[1].excerpts[0]
    assert "ghp_" not in repr(found.left_out)


def test_the_command_says_what_it_left_out_and_how_to_keep_it(box):
    for name in "ab":
        (box.root / f"{name}.html").write_text(page(TEXT + SCORE + CLOSING, name))
    printed = box.run("capture", "a.html").output
    assert "add --whole" in printed
    assert "3 words amid the article, such as “Leeds / 2-1 / York”" in printed
    assert "2-1" in read_note(box, box.json("capture", "b.html", "--whole")).body


def test_the_command_shows_what_it_took_for_author_and_date(box):
    head = '<meta name="author" content="Ada Example"><meta property="article:published_time" content="2024-05-06">'
    (box.root / "a.html").write_text(page(TEXT, head=head))
    assert "Taken as the author: Ada Example; as the date: 2024-05-06." in box.run("capture", "a.html").output


def test_what_follows_the_article_is_quoted_even_if_it_is_a_box_of_links():
    box = '<aside class="sidebar"><h3>Files</h3><a href="/plan.pdf">The wiring plan of the whole shed</a></aside>'
    found = read_page(f"<title>Renew</title><body><main><h1>Renew</h1>{TEXT}</main>{box}")
    assert found.left_out[0].excerpts == ("Files / The wiring plan of the whole shed",)


@pytest.mark.parametrize(
    ("slot", "lost"),
    [
        ('<div><a href="/1" title="The shed"><div class="gallery__placeholder"></div></a></div>', ["The shed"]),
        ('<div id="film" data-content="&lt;iframe src=/film&gt;"></div>', ["film"]),
        ('<noscript><iframe src="https://a.org/film"></iframe></noscript>', ["https://a.org/film"]),
        ('<div id="curve"></div><hr><script>draw("#curve")</script>', ["curve"]),
        ('<svg width="400"></svg>' * 3, ["<svg> without a name (3 places)"]),
        ('<div class="ad"><div class="placeholder"></div></div>', []),
    ],
)
def test_a_slot_that_a_script_fills_is_named(slot, lost):
    assert [loss.what for loss in read(slot).lost] == lost


def test_the_note_keeps_the_kinds_of_loss(box):
    (box.root / "a.html").write_text(page(f'{TEXT}<p><img src="a_files/plan.png"></p>{CLOSING}'))
    assert read_note(box, box.json("capture", "a.html")).properties["amem_lost"] == ["images"]


def test_a_picture_that_may_be_the_lead_is_named():
    top = '<div><img src="/logo.png"><img src="/shed.jpg" alt="The shed"></div>' + "<div>Menu</div>" * 6
    found = read_page(f"<title>Renew</title><body>{top}<article><h1>Renew</h1>{TEXT}</article>", "https://a.org/b")
    assert (found.left_out[0].pictures, found.left_out[0].excerpts) == (2, ("Menu", "picture: The shed"))


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always UTF-8")
def test_a_name_that_the_locale_cannot_spell_gets_advice(box):
    (box.root / "a.html").write_text(page(TEXT, "Café"), "utf-8")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "amem", "capture", str(box.root / "a.html")]
    done = subprocess.run(command, env=os.environ | plain, capture_output=True, text=True, check=False)
    assert "Set PYTHONUTF8=1" in done.stderr


def test_a_password_under_its_label_is_not_quoted():
    found = read('<form><div>Password:</div><input value="hunter22x"></form>')
    assert found.left_out[1].excerpts[0].startswith("Password: $(vault get")


def test_no_part_of_a_secret_is_in_the_name_of_a_lost_picture():
    described = f"{'The screen. ' * 4}ghp_{'a1B2c3' * 6}"
    assert "ghp_" not in read(f'<p><img src="data:image/png;base64,AAAA" alt="{described}"></p>').lost[0].what
