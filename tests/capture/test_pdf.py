"""A PDF's text, read from where it stands on the page."""

from amem.capture.pdf import read_pdf
from capture.capture_samples import drawn_pdf, pdf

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


def test_a_diagram_of_boxes_is_reported():
    boxes = " ".join(f"{50 * n} 500 30 30 re S" for n in range(1, 7))
    found = read_pdf(drawn_pdf(*(f"{boxes} {at(50, 450, text)}" for text in ("Figure 2: Flow", "Fill in."))), "a.pdf")
    assert [(loss.kind, loss.what) for loss in found.lost] == [("image", "page 1")]
