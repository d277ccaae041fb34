"""Three small workflows, each captured by different people, and shortcuts for driving their skills."""

import re
from pathlib import Path

from vault_schema.properties import split_document


def _capture(title, url, introduction, steps):
    body = "".join(f"{n}. {words}\n\n```bash\n{command}\n```\n\n" for n, (words, command) in enumerate(steps, 1))
    return f"---\nsource: {url}\n---\n# {title}\n\n{introduction}\n\n{body}"


def _workflow(folder, titles, introductions, wordings, commands):
    return {
        f"{folder}/{title}.md": _capture(
            title, f"https://{folder.lower()}{n}.example.org/guide", introduction, zip(words, commands, strict=True)
        )
        for n, (title, introduction, words) in enumerate(zip(titles, introductions, wordings, strict=True))
    }


_ALL_LOGS = _workflow(
    "Logs",
    [
        "Find the busiest clients in an nginx access log",
        "Count requests per client in the nginx access log",
        "List top client addresses from an nginx access log",
        "Rank the busiest clients of an nginx access log",
    ],
    [
        "A crawler was hammering the shop, and the access log showed who it was.",
        "Before blocking anybody, measure how many requests each client really makes.",
        "This works with the default combined format, where the address comes first.",
        "When traffic spikes overnight, a ranking of visitors explains most of it.",
    ],
    [
        ["Unpack the rotated access log:", "Extract the client addresses:", "Count and rank the addresses:"],
        ["Decompress yesterday's log file:", "Print the first column of it:", "Sort the clients by requests:"],
        ["Expand the compressed log first:", "Keep only the address field:", "Tally the requests per address:"],
        ["Unzip the archived log to a file:", "Cut out each visitor's address:", "Show the most frequent visitors:"],
    ],
    [
        "gunzip --keep access.log.2.gz",
        "awk '{print $1}' access.log.2 > clients.txt",
        "sort clients.txt | uniq -c | sort -rn | head -20",
    ],
)
LOGS = dict(list(_ALL_LOGS.items())[:3])
FOURTH_LOG = dict(list(_ALL_LOGS.items())[3:])
DATABASE = _workflow(
    "Database",
    [
        "Restore a PostgreSQL database from a dump",
        "Restore a PostgreSQL dump with pg_restore",
        "How to restore a PostgreSQL database backup",
    ],
    [
        "Staging needed last week's data, so the nightly dump had to go back in.",
        "Custom-format archives cannot be piped into the ordinary shell client.",
        "A backup that has never been restored is only a hope.",
    ],
    [
        ["Create an empty database:", "Load the dump into it:", "Refresh the planner statistics:"],
        ["Make the target database first:", "Restore the archive in parallel:", "Analyze the restored tables:"],
        ["Prepare a fresh database:", "Import the backup without owners:", "Update statistics for fast queries:"],
    ],
    [
        "createdb --template=template0 staging",
        "pg_restore --no-owner --jobs=4 --dbname=staging nightly.dump",
        "vacuumdb --analyze-only staging",
    ],
)
VIDEO = _workflow(
    "Video",
    [
        "Convert a video to a GIF with ffmpeg",
        "Make a GIF from a video with ffmpeg",
        "Turn a video into a GIF using ffmpeg",
    ],
    [
        "Bug reports read better with a short animation attached.",
        "The default colours look muddy, and two passes fix that.",
        "Chat tools play animations inline but refuse most recordings.",
    ],
    [
        ["Generate a colour palette:", "Render the animation with it:", "Shrink the result:"],
        ["Build the palette in a first pass:", "Encode the frames in a second:", "Optimise the file size:"],
        ["Compute the best colours:", "Write the animated file:", "Compress it before sharing:"],
    ],
    [
        "ffmpeg -i clip.mp4 -vf palettegen palette.png",
        "ffmpeg -i clip.mp4 -i palette.png -lavfi paletteuse clip.gif",
        "gifsicle -O3 clip.gif -o small.gif",
    ],
)


def drafts(box):
    return sorted((box.vault / "amem/skill-drafts").glob("*.md"))


def drafts_citing(box, note):
    return [draft for draft in drafts(box) if f"[[{note.removesuffix('.md')}]]" in draft.read_text("utf-8")]


def skill_files(box):
    return sorted(box.claude.glob("skills/*/SKILL.md"))


def suggestions(box):
    return (box.vault / "amem/Suggestions.md").read_text("utf-8")


def properties(path):
    return split_document(path.read_text("utf-8")).properties


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def add_own_sentence(draft):
    edit(draft, "## Steps", "Ask Mara before blocking a client.\n\n## Steps")


def change_logs(box, old="head -20", new="head -50"):
    for note in LOGS:
        edit(box.vault / note, old, new)


def make_private(box, note):
    edit(box.vault / note, "source:", "amem: private\nsource:")


def tick(draft, name):
    edit(draft, f"{name}: false", f"{name}: true")


def drafted(box, notes=LOGS):
    """The draft that a sync makes of these notes."""
    box.write_all(notes)
    box.json("sync")
    (draft,) = drafts_citing(box, next(iter(notes)))
    return draft


def installed(box, notes=LOGS, *options):
    """The slug and the SKILL.md that compiling these notes gives."""
    box.write_all(notes)
    result = box.json("compile-skill", *notes, *options)
    assert result["status"] == "installed"
    return result["slug"], Path(result["path"])


def approve(box, slug, *options, code=0):
    return box.json("skills", "approve", slug, "--hash", box.json("skills", "show", slug)["hash"], *options, code=code)


def state(box, slug):
    return next(item["state"] for item in box.json("skills", "list")["suggestions"] if item["slug"] == slug)


def with_long_reference(notes):
    """The same notes, each with a config file that is too long for SKILL.md."""
    config = "".join(f"limit_req_zone zone{n} rate={n}r/s;\n" for n in range(150))
    step = f"4. Save these limits as `limits.conf`:\n\n```nginx\n{config}```\n"
    return {path: re.sub(r"\n+$", "\n\n", text) + step for path, text in notes.items()}
