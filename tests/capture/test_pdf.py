"""A PDF's text, read from where it stands on the page."""

import io
import re

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Link, Text
from pypdfium2 import PdfDocument

from amem.capture.material import NoContent, Omission
from amem.capture.pdf import read_pdf
from amem.capture.pdf_check import differences, passages
from amem.capture.pdf_letters import PdfLetter, _sign, _with_doubtful_signs, read_letters
from capture.capture_samples import drawn_pdf, pdf, read_note

FULL = "This line is long enough to reach the margin of the page, as the"


def at(x, y, text, font="Helvetica", size=10):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET"


def text_of(*drawn):
    return read_pdf(drawn_pdf(" ".join(drawn)), "a.pdf").markdown.removeprefix("## Page 1\n\n")


def test_text_is_read_where_it_stands():
    drawn = [
        at(50, 600, "Last."),
        at(50, 700, "Turn it"),
        at(103, 700, "now."),
        at(50, 650, "Wait."),
        at(81, 700, "off"),
    ]
    assert text_of(*drawn) == "Turn it off now.\n\nWait.\n\nLast."


def test_columns_stay_apart():
    drawn = [at(x, 700 - 12 * row, f"{side}{row}") for x, side in ((50, "a"), (300, "b")) for row in range(12)]
    assert text_of(*drawn).split() == [f"{side}{row}" for side in "ab" for row in range(12)]


def column(x, top, name, count=6):
    return [at(x, top - 12 * row, f"{name}{row} {FULL[:45]}") for row in range(count)]


def order_of(*drawn):
    found = read_pdf(drawn_pdf(" ".join(drawn)), "a.pdf")
    return "".join(re.findall(r"\b([a-f])\d\b", found.markdown)), [loss.kind for loss in found.lost]


@pytest.mark.parametrize("drawing", [list, reversed, lambda lines: sorted(lines, key=lambda line: line.split()[5])])
def test_columns_are_read_from_the_left_however_they_are_drawn(drawing):
    across = at(50, 600, f"c0 {FULL} {FULL[:30]}")
    lines = [*column(50, 676, "a", 4), *column(280, 700, "b"), across, *column(50, 570, "d"), *column(280, 570, "e")]
    assert order_of(*drawing(lines)) == ("aaaabbbbbbcddddddeeeeee", [])


def test_a_caption_at_the_top_of_a_column_ends_no_sentence():
    caption = at(300, 700, f"Table 1: {FULL[:40]}")
    assert "\n\nTable 1:" in text_of(*column(50, 700, "a"), caption, *column(300, 670, "b"))


def test_a_table_across_the_columns_stays_whole():
    table = [at(x, 760 - 12 * row, x + row) for row in range(3) for x in (50, 150, 300, 400)]
    assert "| 51 | 151 | 301 | 401 |" in text_of(*table, *column(50, 700, "a"), *column(300, 700, "b"))


def test_a_doubtful_order_is_reported():
    narrow = [at(50, 700 - 12 * row, f"a{row} {FULL[:28]}") for row in range(12)]
    wide = [at(220, 700 - 12 * row, f"b{row} {FULL}") for row in range(12)]
    assert order_of(*wide, *narrow)[1] == ["order"]


def test_a_name_broken_after_an_underscore():
    assert text_of(at(50, 700, f"{FULL} gcm_"), at(50, 688, "set_key")).endswith(" gcm_set_key")
    assert "size\\_ grows" in text_of(
        at(50, 750, "Set size_ first."), at(50, 700, f"{FULL} size_"), at(50, 688, "grows")
    )


@pytest.mark.parametrize(("printed", "published"), [("4 March 2021", "2021-03-04"), ("Second edition", "")])
def test_the_files_date_counts_only_if_it_is_printed(printed, published):
    assert read_pdf(pdf(["VALVES", printed], CreationDate="D:20210304120000"), "a.pdf").published == published


def test_a_diagrams_labels_are_no_table():
    picture = "q 200 0 0 200 50 400 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    labels = [at(x, 700 - 20 * row, "Hash") for x in (50, 150, 250) for row in range(10)]
    assert (order_of(*labels)[1], order_of(picture, *labels)[1]) == (["table"], ["image"])


def test_short_columns_of_prose_are_no_table():
    drawn = [at(x, 700 - 12 * row, f"{x}.{row} {FULL[:45]}") for x in (50, 300) for row in range(3)]
    assert [word for word in text_of(*drawn).split() if "." in word] == "50.0 50.1 50.2 300.0 300.1 300.2".split()


def test_code_keeps_its_indentation_and_blank_lines():
    code = [at(50, 680, "if a:", "Courier"), at(74, 668, "b  = 1", "Courier"), at(50, 644, "end", "Courier")]
    assert text_of(at(50, 700, "Run:"), *code) == "Run:\n\n```\nif a:\n    b  = 1\n\nend\n```"


def test_accents_and_exponents():
    drawn = [r"BT /Helvetica 10 Tf 50 700 Td [(caf)111(\302)444(e 10)] TJ ET", at(82, 704, "3", size=7)]
    assert text_of(*drawn) == "café 10^3"


def test_only_the_typesetters_hyphens_go():
    lines = [f"{FULL} low-cost re-", f"{'fund'} {FULL} low-", f"cost {FULL} --dry-", "run flag."]
    written = read_pdf(pdf(lines), "a.pdf").markdown
    assert [word in written for word in ("refund", "the low-cost This", "--dry-run")] == [True] * 3


def test_a_table_is_a_table():
    rows = [("Valve", "Bar"), ("Main inlet", "3"), ("Drain", "1.5")]
    drawn = [at(50 + 100 * x, 700 - 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    assert text_of(*drawn) == "| Valve | Bar |\n| --- | --- |\n| Main inlet | 3 |\n| Drain | 1.5 |"


def test_rows_that_wrap_in_every_cell_are_reported():
    rows = [("Fault", "Cure"), ("Leak at", "A new"), ("the inlet", "seal"), ("Noise in", "Less"), ("the pipe", "flow")]
    drawn = [at(50 + 100 * x, 700 - 12 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    assert order_of(*drawn)[1] == ["table"]


def test_a_picture_is_reported():
    picture = "q 200 0 0 200 50 400 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    found = read_pdf(drawn_pdf(at(50, 700, "Plain."), f"{at(50, 700, 'The plan:')} {picture}"), "a.pdf")
    assert [(loss.kind, loss.what) for loss in found.lost] == [("image", "page 2")]


def test_a_footnote_keeps_its_number_and_a_listing_does_not():
    listing = [at(40, 600, "1", size=6), at(50, 600, "make", "Courier")]
    footnote = [at(46, 104, "2", size=6), at(50, 100, "a.org", "Courier")]
    assert text_of(at(50, 700, "Build it:"), *listing, *footnote) == "Build it:\n\n```\nmake\n```\n\n^2a.org"


def test_an_underscore_drawn_as_a_rule():
    assert text_of(at(50, 700, "max"), "69.5 700 3 0.4 re f", at(73, 700, "age")) == "max_age"


def test_numbered_pseudocode_is_no_table():
    steps = [(70, "if full then"), (90, "evict"), (70, "insert")]
    drawn = [at(x, 700 - 12 * n, text) for n, step in enumerate(steps, 1) for x, text in ((50, n), step)]
    lines = text_of(*drawn).split("\n")
    assert [line.split() for line in lines] == [
        ["```"],
        ["1", "if", "full", "then"],
        ["2", "evict"],
        ["3", "insert"],
        ["```"],
    ]
    assert lines[1].index("if") == lines[3].index("insert") < lines[2].index("evict")


def test_a_contents_page_is_no_table():
    drawn = [
        at(x, 700 - 12 * n, text) for n in (1, 2, 3) for x, text in ((50, n), (80, "Part" + " ." * 9), (200, 4 * n))
    ]
    found = read_pdf(drawn_pdf(" ".join(drawn)), "a.pdf")
    assert (found.markdown.splitlines()[-1], found.lost) == ("3 Part … 12", ())


def test_the_authors_stand_under_the_title():
    lines = ["VALVES", "Ada Example and Jo van Roe", "Leeds University", FULL, FULL]
    assert read_pdf(pdf(lines), "a.pdf").authors == ("Ada Example", "Jo van Roe")


def test_an_address_broken_over_two_lines():
    assert "https://a.org/pkg/mass.html" in read_pdf(pdf([f"{FULL} https://a.org/", "pkg/mass.html"]), "a").markdown


def test_a_numbered_equation_is_reported():
    assert [loss.kind for loss in read_pdf(pdf(["So that", "y = a x + b (3)"]), "a.pdf").lost] == ["formula"]


def test_code_in_the_texts_own_font():
    drawn = [at(50, 700, "if (full) {"), at(60, 688, "evict(key);"), at(50, 676, "}")]
    assert text_of(*drawn) == "```\nif (full) {\n    evict(key);\n}\n```"


def test_statements_of_one_length_are_no_paragraph():
    lines = [f"total[{n}] = first[{n}] + second[{n}] * weight[{n}];" for n in range(5)]
    found = read_pdf(pdf(lines), "a.pdf")
    assert (found.markdown.count("\n\n"), [loss.kind for loss in found.lost]) == (5, ["code"])


def test_a_number_that_ends_a_sentence_starts_no_list():
    assert "as the 16. It" in read_pdf(pdf([FULL, FULL, "16. It is enough."]), "a.pdf").markdown


def test_a_templates_metadata_yields_to_the_cover():
    lines = ["SAFE VALVES", "Ada Example", FULL, FULL]
    found = read_pdf(pdf(lines, Title="Proceedings Template", Author="Office Services"), "a.pdf")
    assert (found.title, found.authors) == ("SAFE VALVES", ("Ada Example",))
    assert read_pdf(pdf(lines, Title="Safe Valves"), "a.pdf").title == "Safe Valves"
    assert read_pdf(pdf(lines, Author="Ada"), "a.pdf").authors == ("Ada Example",)


def test_a_diagram_of_boxes_is_reported():
    boxes = " ".join(f"{50 * n} 500 30 30 re S" for n in range(1, 7))
    found = read_pdf(drawn_pdf(*(f"{boxes} {at(50, 450, text)}" for text in ("Figure 2: Flow", "Fill in."))), "a.pdf")
    assert [(loss.kind, loss.what) for loss in found.lost] == [("image", "page 1")]


def mixed(y, prose, code):
    return f"BT /Helvetica 10 Tf 50 {y} Td ({prose}) Tj /Courier 10 Tf ({code}) Tj ET"


@pytest.mark.parametrize(
    ("end", "start", "whole"),
    [("QDock-", "Widget", "QDockWidget"), ("read-", "Data", "readData"), ("Content-", "Type", "Content-Type")],
)
def test_a_name_in_code_is_mended(end, start, whole):
    assert text_of(mixed(700, f"{FULL} ", end), at(50, 688, f"{start} does.")) == f"{FULL} {whole} does."


def test_a_paragraphs_last_line_may_be_all_names():
    assert text_of(mixed(700, f"{FULL} ", "set-"), at(50, 688, "Path", "Courier")) == f"{FULL} setPath"


def test_a_space_where_the_font_changes():
    words = [at(50, 700, "QDir::currentDirectory", "Courier"), at(184, 700, "or")]
    assert "Directory or QProcess" in text_of(
        at(50, 730, "See:"), *words, at(195, 700, "QProcess::directory", "Courier")
    )


@pytest.mark.parametrize(
    ("known", "end", "start", "whole"),
    [
        ("A column is object-oriented.", "column-", "oriented", "column-oriented"),
        ("Over time it writes, or may overwrite.", "over-", "writes", "overwrites"),
        ("Names.", "WEIN-", "STEIN", "WEINSTEIN"),
        ("A CPU or a GPU.", "CPU-", "GPU", "CPU-GPU"),
        ("Paths.", "a.org/shop/-", "valves", "a.org/shop/valves"),
    ],
)
def test_the_vocabulary_settles_a_hyphen(known, end, start, whole):
    assert text_of(at(50, 750, known), at(50, 700, f"{FULL} {end}"), at(50, 688, start)).endswith(f" {whole}")


def test_a_badge_is_no_part_of_the_title():
    title = [at(50, 700, "Safe Valves for", size=18), at(400, 703, "Checked", size=7), at(400, 692, "twice", size=4)]
    drawn = " ".join([*title, at(50, 680, "Old Houses", size=18), at(50, 600, FULL)])
    assert read_pdf(drawn_pdf(drawn), "a.pdf").title == "Safe Valves for Old Houses"


def test_a_header_that_spans_columns_is_reported():
    rows = [at(x, 688 - 12 * row, x + row) for row in range(3) for x in (50, 90, 200)]
    found = read_pdf(drawn_pdf(" ".join([at(50, 700, "Range of sizes"), at(200, 700, "Count"), *rows])), "a.pdf")
    assert [loss.kind for loss in found.lost] == ["table"]


def test_a_heading_at_the_top_of_a_column():
    left = [at(20, 700 - 12 * row, f"{FULL[:50]}.") for row in range(12)]
    assert ".\n\nCaching\n\n" in text_of(*left, at(320, 700, "Caching"), at(320, 670, FULL[:50]))


def test_signs_that_are_kept_are_not_reported():
    names = " ".join(f"/Symbol 10 Tf (1) Tj /Helvetica 7 Tf -2 Ts ({n}) Tj 0 Ts" for n in (3, 5))
    drawn = f"BT /Helvetica 10 Tf 50 700 Td ({FULL} ) Tj {names} ET {at(50, 650, 'hkeyi', 'CMSY10')}"
    found = read_pdf(drawn_pdf(drawn), "a.pdf")
    assert ("₅" in found.markdown, "⟩" in found.markdown, found.lost) == (True, True, ())


def test_lines_that_end_well_before_the_margin_keep_their_breaks():
    prose = " ".join(at(50, 700 - 12 * row, f"{FULL} {FULL[:40]}") for row in range(30))
    lines = ["mkdir build # or any other place", "cd build", "make all and then wait for it", "make install"]
    commands = " ".join(at(50, 700 - 12 * row, line) for row, line in enumerate(lines))
    text = read_pdf(drawn_pdf(prose, commands), "a.pdf").markdown
    assert list(filter(None, text.partition("## Page 2")[2].splitlines())) == lines


@pytest.mark.parametrize(("end", "start"), [("", "# then build it"), (r" \\", "now")])
def test_a_comment_or_a_continued_command_keeps_its_line(end, start):
    assert "\n" in text_of(at(50, 700, FULL + end), at(50, 688, start))


def test_an_option_is_not_the_end_of_the_description_above_it():
    drawn = [at(50, 700, "--quiet", "Courier"), at(80, 688, FULL), at(50, 676, "--loud", "Courier"), at(80, 664, FULL)]
    assert f"{FULL}\n\n```\n--loud\n```" in text_of(*drawn)


def test_a_sign_of_a_formula_that_has_no_unicode_is_read_or_its_page_named():
    def read(sign):
        return read_pdf(drawn_pdf(rf"BT /Helvetica 10 Tf 50 700 Td (Reducing ) Tj /CMMI10 10 Tf (k{sign}) Tj ET"), "a")

    assert read(r"\017").markdown.endswith("Reducing kϵ")
    assert [loss.kind for loss in read(r"\020").lost] == ["formula"]


def test_an_option_that_wraps_after_its_dash_keeps_it():
    assert "(-d file)" in text_of(at(50, 700, rf"{FULL} \(-"), at(50, 688, r"d file\) names the d file."))


def test_a_heading_under_a_heading_stays_apart():
    headings = [at(50, 740, "2. DESIGN", size=14), at(50, 720, "2.1 Aims", size=14)]
    assert text_of(*headings, at(50, 700, FULL)).startswith("**2. DESIGN**\n\n**2.1 Aims**")


@pytest.mark.parametrize(
    ("end", "start", "joint"),
    [
        ("--", "depth=2", ""),
        ("--", "quiet", ""),
        ("--", "that", " "),
        ("include/", "valve.h", ""),
        ("src/", "folder", " "),
    ],
)
def test_an_option_or_path_broken_after_a_sign(end, start, joint):
    text = text_of(at(50, 750, "Try --quiet first."), at(50, 700, f"{FULL} {end}"), at(50, 688, start))
    assert text.endswith(end + joint + start)


def test_stacked_indices_leave_the_sentence_in_order():
    term = [at(50, 700, "t"), at(53, 704, "Pax", size=7), at(53, 697, "safe", size=7), at(70, 700, FULL)]
    assert text_of(*term, at(50, 688, "rule says.")) == f"t^Pax_safe {FULL} rule says."


def test_a_listing_with_spread_letters():
    def spread(x, y, line):
        words = ((x + 6 * one.start(), ")-180(".join(one[0])) for one in re.finditer(r"\S+", line))
        return " ".join(f"BT /Helvetica 10 Tf {left} {y} Td [({word})] TJ ET" for left, word in words)

    lines = spread(50, 700, "if it fits"), spread(62, 688, "list = title;")
    assert text_of(at(50, 730, "Run:"), *lines) == "Run:\n\n```\nif it fits\n  list = title;\n```"


def test_a_figure_does_not_cut_a_sentence():
    rest = [at(300, 640 - 12 * row, f"{'b' if row else 'is b'}{row} {FULL[:45]}") for row in range(6)]
    drawn = [*column(50, 700, "a", 12), *rest, at(300, 700, f"Figure 1: {FULL[:40]}")]
    assert re.findall(r"a11|b5|Figure", text_of(*drawn)) == ["a11", "b5", "Figure"]


def test_a_caption_at_the_foot_of_a_column_takes_in_no_text():
    caption = at(50, 610, f"Fig. 2: {FULL[:45]}")
    assert "\n\nb0 " in text_of(*column(300, 700, "b", 12), *column(50, 700, "a"), caption)


def test_a_leading_underscore_drawn_as_a_rule():
    assert text_of(at(50, 700, "see"), "70 700 3 0.4 re f 73.5 700 3 0.4 re f", at(77, 700, "id")) == r"see \_\_id"


@pytest.mark.parametrize(("dot", "sign"), [("50 701.5 3 3 re f", "()-1200"), ("", r"(\001)-900")])
def test_a_bullet_without_a_name(dot, sign):
    assert text_of(dot, f"BT /Helvetica 10 Tf 50 700 Td [{sign}(Close it.)] TJ ET") == "- Close it."


def test_a_sign_that_is_struck_out():
    assert text_of(at(50, 700, "a"), at(58, 700, "6", "CMSY10"), at(58, 700, "= b")) == "a ≠ b"


def test_a_document_that_breaks_no_words_keeps_its_hyphens():
    lines = [f"low-cost {FULL} low-", f"cost {FULL} low-", f"cost {FULL} load-", "balancing."]
    assert read_pdf(pdf(lines), "a.pdf").markdown.endswith(" load-balancing.")


def test_a_link_says_how_its_address_goes_on():
    writer = PdfWriter(clone_from=io.BytesIO(pdf([f"{FULL} https://a.org/val-", "ves and more."])))
    writer.add_annotation(0, Link(rect=(0, 0, 9, 9), url="https://a.org/valves"))
    writer.write(data := io.BytesIO())
    assert read_pdf(data.getvalue(), "a.pdf").markdown.endswith(" https://a.org/valves and more.")


def test_the_note_says_what_a_page_lacks():
    picture = "q 200 0 0 200 50 400 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    assert read_pdf(drawn_pdf(at(50, 700, "Plain."), picture), "a.pdf", warns=True).markdown == (
        "## Page 1\n\nPlain.\n\n## Page 2\n\n> [!warning] Not kept whole on this page: images"
    )


@pytest.mark.parametrize(
    ("right", "wrong", "kinds"),
    [
        ("", "", []),
        ("2.5", "25", ["passage"]),
        ("low-cost", "lowcost", ["passage"]),
        ("(new)", "(new", ["passage"]),
        ("enough", "eno ugh", ["passage"]),
        ("to reach", "toreach", ["passage"]),
        ("long enough", "enough long", ["passage"]),
        ("the rule", "the\n\nFigure 1\n\nrule", ["order"]),
    ],
)
def test_any_damage_to_the_text_is_found(right, wrong, kinds):
    lines = [f"At 2.5 bar a low-cost (new) valve: {FULL}", "rule says."]
    drawn = list(passages(read_letters(PdfDocument(pdf(lines))[0].get_textpage(), [])))
    assert [loss.kind for loss in differences(drawn, " ".join(lines).replace(right, wrong))] == kinds


def test_a_sign_that_is_a_picture_leaves_a_mark():
    sign = "q 6 0 0 7 335 700 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    found = read_pdf(drawn_pdf(f"{at(50, 700, FULL)} {sign} {at(345, 700, 'nodes do.')}"), "a.pdf")
    assert found.markdown.endswith("as the \ufffd nodes do.")
    assert [loss.kind for loss in found.lost] == ["passage"]


def test_a_wrapped_dash_is_no_bullet_among_numbered_items():
    lines = [f"1. {FULL}", "second line.", f"2. {FULL}", "- sign for a gap."]
    assert text_of(*(at(50, 700 - 12 * row, line) for row, line in enumerate(lines))).endswith(
        "as the - sign for a gap."
    )


def test_a_command_that_starts_amid_prose_stays_whole_where_it_wraps():
    command = "tar -c -f backup.tar -C /srv -X skip.txt"
    drawn = [*column(50, 760, "a", 3), at(50, 700, "Example:"), at(95, 700, command, "Courier")]
    assert f"Example: {command} photos/2020" in text_of(*drawn, at(95, 688, "photos/2020", "Courier"))


@pytest.mark.parametrize(("rest", "lost"), [([], []), ([at(200, 676, "when cold")], ["table"])])
def test_a_table_is_named_unless_each_cell_is_one_line(rest, lost):
    rows = [(700, "Part", "Use"), (688, "Lid", "Shut"), (660, "Pan", "Fry"), (648, "Pot", "Boil")]
    cells = [[at(50, y, part), at(200, y, use)] for y, part, use in rows]
    found = read_pdf(drawn_pdf(" ".join([*cells[0], *cells[1], *rest, *cells[2], *cells[3]])), "a.pdf")
    assert ("| Pan | Fry |" in found.markdown, [loss.kind for loss in found.lost]) == (True, lost)


def test_names_beside_their_values_are_never_joined_into_a_sentence():
    rows = [("files kept on the first shelf", "22k", 300), ("of them, under one kilobyte", "90 in 100", 270)] * 3
    drawn = [
        f"{at(50, 700 - 12 * n, name)} {at(x + 9 * n, 700 - 12 * n, value)}" for n, (name, value, x) in enumerate(rows)
    ]
    found = read_pdf(drawn_pdf(" ".join(drawn)), "a.pdf")
    assert (found.markdown.count("22k\n"), [loss.kind for loss in found.lost]) == (3, ["table"])


def test_a_stacked_fraction_names_its_page():
    drawn = [
        at(50, 700, "It takes O\\("),
        at(99, 704, "n", size=7),
        at(98, 697, "m", size=7),
        at(105, 700, "\\) steps."),
    ]
    assert [loss.kind for loss in read_pdf(drawn_pdf(" ".join(drawn)), "a.pdf").lost] == ["formula"]


@pytest.mark.parametrize(("width", "lost"), [(21, ["formula"]), (90, [])])
def test_a_fraction_in_full_size_names_its_page(width, lost):
    drawn = [at(50, 700, "P ="), at(78, 707, "S"), f"71 702.5 {width} 0.4 re f", at(71, 693, "R - 1")]
    assert [loss.kind for loss in read_pdf(drawn_pdf(" ".join(drawn)), "a.pdf").lost] == lost


@pytest.mark.parametrize(
    ("markdown", "lost"), [("class A:\n  def one():", []), ("class A:\nclass B:\n  def one():", ["order"])]
)
def test_a_listing_must_go_on_as_it_was_drawn(markdown, lost):
    drawn = drawn_pdf(" ".join([at(50, 700, "class A:", "Courier"), at(62, 688, "def one():", "Courier")]))
    letters = read_letters(PdfDocument(drawn)[0].get_textpage(), [])
    assert [loss.kind for loss in differences(list(passages(letters)), markdown)] == lost


def test_a_short_change_of_font_is_in_doubt_only_among_unknown_fonts():
    def letters(*runs):
        drawn = [(PdfLetter(sign, 0, 5, 0, 10, "text", 0, "", True), font) for text, font in runs for sign in text]
        return "".join(letter.text for letter in _with_doubtful_signs(drawn) if not letter.is_sure)

    assert letters(("size", b"1"), ("N=", b"2"), ("2", b"3"), ("nodes", b"1")) == "N="
    assert letters(("Add 5", "Garamond"), ("m", "AdvP4C4E"), ("l of water", "Garamond"), ("n", "Times-Italic")) == "m"
    assert letters(("Add 5", "Garamond"), ("μ", "AdvP4C4E"), ("l", "Garamond")) == ""


def test_a_sign_of_latex_is_not_taken_for_a_dingbat():
    assert [_sign("✷", face, False) for face in ("LASY10", "ZapfDingbats")] == ["\ufffd", "✷"]


@pytest.mark.parametrize(
    ("drawn", "lost"),
    [
        ([at(50, 700, "Next is either"), at(70, 688, "Send or Wait")], ["layout"]),
        ([at(50, 700, "- Tools"), at(70, 688, "- Spanner")], ["layout"]),
        ([at(50, 700, "Port"), at(150, 700, "80"), at(50, 688, "Host"), at(150, 688, "shed")], ["layout"]),
        ([at(50, 700, "Bring these:"), at(70, 688, "- Spanner"), at(70, 676, "- Rag")], []),
        ([at(50, 700, "Ada Example"), at(50, 688, "Leeds")], []),
        ([at(50, 700, "Pay 50 now"), "70 703 11 0.4 re f"], ["formula"]),
        ([at(50, 700, "Pay 50 now"), "70 698 11 0.4 re f"], []),
        ([at(50, 700, "Root"), "200 700 m 240 660 l S"], ["image"]),
        ([at(50, 700, "Tested"), "200 700 m 204 696 l 212 708 l S"], ["image"]),
    ],
)
def test_what_is_more_than_plain_text_names_its_page(drawn, lost):
    assert order_of(*drawn)[1] == lost


def test_a_comment_on_a_page_names_it():
    writer = PdfWriter(clone_from=io.BytesIO(pdf(["Open the valve."], ["Close it."])))
    writer.add_annotation(1, Text(rect=(50, 700, 70, 720), text="Not in winter"))
    writer.write(data := io.BytesIO())
    assert [(loss.kind, loss.what) for loss in read_pdf(data.getvalue(), "a.pdf").lost] == [("passage", "page 2")]


def test_counted_lines_are_no_table():
    code = enumerate(((80, "def heat(zone):"), (95, "zone.open(slowly=True)"), (95, "wait()")), 1)
    drawn = [f"{at(50, 700 - 12 * row, row)} {at(x, 700 - 12 * row, line)}" for row, (x, line) in code]
    first, second = text_of(*drawn).splitlines()[1:3]
    assert first.index("def heat") < second.index("zone.open")


def test_running_heads_are_counted_and_quoted_once():
    pages = (
        f"{at(50, 780, f'The boiler handbook {number}')} {at(50, 700, text)}"
        for number, text in enumerate(("Open.", "Wait.", "Close."), 1)
    )
    assert read_pdf(drawn_pdf(*pages), "a.pdf").left_out == (Omission("margins", 12, 0, ("The boiler handbook 1",)),)


@pytest.mark.parametrize(("elsewhere", "said"), [("Nothing more.", True), ("The caretaker knows.", False)])
def test_a_guessed_hyphen_is_told(box, elsewhere, said):
    (box.root / "a.pdf").write_bytes(pdf([f"{FULL} care-", "taker likes it."], [elsewhere]))
    notice = "Guessed whether 1 word broken at a line's end had a hyphen: caretaker."
    assert box.json("capture", "a.pdf")["notices"] == [notice] * said


def test_a_scan_says_that_its_text_is_a_guess(box):
    picture = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    (box.root / "a.pdf").write_bytes(drawn_pdf(at(50, 700, "Typed."), f"{picture} 3 Tr {at(50, 700, '0pen it.')}"))
    done = box.json("capture", "a.pdf")
    assert (done["lost"], done["notices"][0][:19]) == ([{"kind": "scan", "what": "page 2"}], "A scan, read by OCR")
    assert "## Page 2\n\n> [!warning] A scan, read by OCR" in read_note(box, done).body


def test_a_bitmap_font_s_ligature_is_read_only_in_a_word():
    def read(text):
        drawn = [(PdfLetter(_sign(sign, "", True), 0, 5, 0, 10, "text", 0, "", True), b"1") for sign in text]
        return "".join(letter.text for letter in _with_doubtful_signs(drawn))

    assert (read("de\x0cne"), read("\x0c")) == ("define", "\ufffd")


def test_the_cover_completes_the_title_and_the_authors():
    found = read_pdf(pdf(["Boilers at rest:", "a field study", "Ada Example, Bea Sample"], Author="Ada Example"), "a")
    assert (found.title, found.authors) == ("Boilers at rest: a field study", ("Ada Example", "Bea Sample"))


def test_a_document_of_unreadable_letters_is_refused():
    drawn = [at(50 + 20 * x, 700 - 12 * y, r"k\020", "CMMI10") for x in range(20) for y in range(20)]
    with pytest.raises(NoContent, match="do not name their letters"):
        text_of(*drawn)


def test_a_comment_does_not_swallow_the_next_line():
    assert text_of(at(50, 700, f"wait // {FULL}"), at(50, 688, "return the valve")).endswith("\nreturn the valve")


def test_a_captioned_table_that_was_not_found_is_named():
    assert order_of(at(50, 700, "Table 2: Valves"), at(50, 670, "Inlet open"))[1] == ["table"]


@pytest.mark.parametrize(
    ("stated", "authors"),
    [
        ("Ada Example, Bea Sample,", ("Ada Example", "Bea Sample")),
        ("Example, Ada", ("Example, Ada",)),
        ("Example, Ada M.; Sample, Bea", ("Example, Ada M.", "Sample, Bea")),
    ],
)
def test_stated_authors_are_parted_at_commas_between_whole_names(stated, authors):
    assert read_pdf(pdf(["Open the valve."], Author=stated), "a").authors == authors


def test_a_login_name_and_a_stamp_yield_to_the_cover():
    cover = ["BOILERS AT REST", "Ada Example, Bea Sample", "arXiv:1234.5678"]
    found = read_pdf(pdf(cover, Author="sample", Title="arXiv:1234.5678"), "a")
    assert (found.title, found.authors) == ("BOILERS AT REST", ("Ada Example", "Bea Sample"))


def test_a_path_s_last_part_is_spelled_as_elsewhere():
    found = read_pdf(pdf([f"{FULL} ./ic-", "cprofiles too."], ["Open iccprofiles."]), "a.pdf")
    assert "./iccprofiles too" in found.markdown


def test_no_hyphen_is_guessed_in_code_whose_lines_stay_apart():
    drawn = [at(50, 700, FULL), at(50, 670, "echo care-", "Courier"), at(50, 658, "taker", "Courier")]
    assert read_pdf(drawn_pdf(" ".join(drawn)), "a.pdf").guessed == ()
