"""Pages, PDFs and videos for the capture tests."""

import io
import subprocess

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from vault_schema.properties import split_document

PROSE = (
    "<p>Certificates from a public authority expire after ninety days, so a server needs a routine for renewing "
    "them. This page shows the one that has worked for us over several years, and what to check afterwards.</p>"
)
SUBRIP = """\
1
00:00:00,200 --> 00:00:01,900
First we <i>stop</i> the server.

2
00:00:02,200 --> 00:00:03,900
Then we renew
the certificate.

3
00:00:04,200 --> 00:00:07,900
Last, we start it &amp; check the log.
"""
WEBVTT = "WEBVTT\n\n" + SUBRIP.replace(",200", ".200").replace(",900", ".900")


def page(body=PROSE, title="Renew a certificate", head=""):
    return f"""<!doctype html><html><head><title>{title} | Ops Blog</title>
<meta property="og:site_name" content="Ops Blog">{head}</head><body>
<header><h1>Ops Blog</h1><nav><a href="/">Home</a> <a href="/about">About us</a></nav></header>
<div class="cookie-banner"><p>We use cookies to improve your visit.</p></div>
<main><article><h1>{title}</h1>{body}</article>
<div id="comments"><p>Great post, thank you so much for writing all of this down!</p></div></main>
<aside class="sidebar"><ul><li><a href="/1">Popular one</a></li><li><a href="/2">Popular two</a></li></ul></aside>
<footer><p>Copyright 2019 by the Ops Blog</p></footer><script>track()</script></body></html>"""


def pdf(*pages, **options):
    """Each page is a list of lines. One that starts with `$` is set in Courier, and one in capitals is larger."""

    def drawn(line):
        return f"/{'Courier' if line[0] == '$' else 'Helvetica'} {15 if line.isupper() else 11} Tf ({line}) Tj 0 -14 Td"

    return drawn_pdf(*(f"BT 50 750 Td {' '.join(map(drawn, lines))} ET" for lines in pages), **options)


def drawn_pdf(*pages, password="", **metadata):
    """Each page is given by its drawing operators."""
    writer = PdfWriter()

    def named(**entries):
        return DictionaryObject(
            {
                NameObject(f"/{key}"): NameObject(item) if isinstance(item, str) else item
                for key, item in entries.items()
            }
        )

    names = ("Helvetica", "Courier", "Symbol", "CMSY10", "CMMI10")
    fonts = {name: named(Type="/Font", Subtype="/Type1", BaseFont=f"/{name}") for name in names}
    for operators in pages:
        sheet, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        content.set_data(operators.encode())
        sheet[NameObject("/Resources")] = named(Font=named(**fonts))
        sheet.replace_contents(content)
    writer.add_metadata({f"/{key}": value for key, value in metadata.items()})
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(data := io.BytesIO())
    return data.getvalue()


def ffmpeg(*arguments):
    return subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True, capture_output=True).stdout


def make_video(path, scenes=("red", "green", "blue", "red")):
    """Two seconds of each colour."""
    sources = "".join(f"color={scene}:s=320x180:r=5:d=2[s{number}];" for number, scene in enumerate(scenes))
    labels = "".join(f"[s{number}]" for number in range(len(scenes)))
    ffmpeg("-filter_complex", f"{sources}{labels}concat=n={len(scenes)}", "-c:v", "mpeg4", path)
    return path


def main_colour(picture):
    pixel = ffmpeg("-i", picture, "-vf", "scale=1:1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    return ("red", "green", "blue")[pixel.index(max(pixel))]


def read_note(box, captured):
    return split_document((box.vault / captured["path"]).read_text("utf-8"))


def vault_files(box):
    return sorted(str(path.relative_to(box.vault)) for path in box.vault.rglob("*") if path.is_file())
