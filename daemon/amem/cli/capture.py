"""capture."""

from pathlib import Path

import click

from amem.capture import capture as capturing
from amem.cli import output
from amem.cli.output import on_vault, plural, reports


@click.command()
@click.argument("target", metavar="URL|FILE")
@click.option("--title", default="", help="The note's title, in place of the page's own.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="One more tag for the note; may be repeated.")
@click.option("--subtitles", type=click.Path(path_type=Path), help="A .srt or .vtt file with the video's captions.")
@click.option("--video/--page", default=None, help="Capture the video on the page, or its text. Default: by address.")
@reports
def capture(target: str, title: str, tags: tuple[str, ...], subtitles: Path | None, video: bool | None) -> None:
    """Save a web page, PDF, video, subtitle or text file as one note, linked to related notes.

    A page that is already in the vault is left as it is. A video becomes its transcript and key frames.
    """
    done = on_vault(
        lambda vault: capturing.capture(
            vault, target, typed_by_user=True, title=title, tags=tags, subtitles=subtitles, video=video
        )
    )
    for notice in done.notices:
        output.warn(notice)
    frames = f" with {plural(len(done.attachments), 'key frame')}" if done.attachments else ""
    lines = [f"Captured {done.path}{frames}." if done.status == "captured" else f"Already captured as {done.path}."]
    if done.related:
        lines += ["Related:", *(f"  {path}" for path in done.related)]
    output.show(done, "\n".join([*lines, done.link]))
