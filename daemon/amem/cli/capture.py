"""capture."""

from pathlib import Path

import click

from amem.capture import capture as capturing
from amem.capture.material import Omission
from amem.cli import output
from amem.cli.output import on_vault, plural, reports

_PLACES = {
    "above": "above the article",
    "amid": "amid the article",
    "below": "below the article",
    "margins": "in the margins",
}


@click.command()
@click.argument("target", metavar="URL|FILE")
@click.option("--title", default="", help="The note's title, in place of the page's own.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="One more tag for the note; may be repeated.")
@click.option("--subtitles", type=click.Path(path_type=Path), help="A .srt or .vtt file with the video's captions.")
@click.option("--video/--page", default=None, help="Capture the video on the page, or its text. Default: by address.")
@click.option("--whole", is_flag=True, help="Keep all the text of a web page, not only its article.")
@reports
def capture(
    target: str, title: str, tags: tuple[str, ...], subtitles: Path | None, video: bool | None, whole: bool
) -> None:
    """Save a web page, PDF, video, subtitle or text file as one note, linked to related notes.

    A page that is already in the vault is left as it is. A video becomes its transcript and key frames.
    """
    done = on_vault(
        lambda vault: capturing.capture(
            vault, target, typed_by_user=True, title=title, tags=tags, subtitles=subtitles, video=video, whole=whole
        )
    )
    for notice in done.notices:
        output.warn(notice)
    frames = f" with {plural(len(done.attachments), 'key frame')}" if done.attachments else ""
    lines = [f"Captured {done.path}{frames}." if done.status == "captured" else f"Already captured as {done.path}."]
    if done.kind in ("page", "pdf"):
        # Pages state these in many ways, and often wrongly.
        lines.append(
            f"Taken as the author: {', '.join(done.authors) or 'nobody'}; as the date: {done.published or 'none'}."
        )
    if done.kind == "pdf":
        lines += ["Left out:", "  emphasis, and the addresses of links", *map(_left_out_line, done.left_out)]
    elif done.left_out:
        remedy = "" if whole else " (to keep it, delete the note and add --whole)"
        lines += [f"Left out{remedy}:", *map(_left_out_line, done.left_out)]
    if done.related:
        lines += ["Related:", *(f"  {path}" for path in done.related)]
    output.show(done, "\n".join([*lines, done.link]))


def _left_out_line(left_out: Omission) -> str:
    counts = ((left_out.words, "word"), (left_out.pictures, "picture"))
    amount = " and ".join(plural(count, noun) for count, noun in counts if count)
    quotes = ", ".join(f"“{excerpt}”" for excerpt in left_out.excerpts)
    return f"  {amount} {_PLACES[left_out.place]}" + (f", such as {quotes}" if quotes else "")
