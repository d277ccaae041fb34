import json

import pytest


def notes_of(box):
    return {entry.path: (entry.kind, entry.date) for entry in box.open().index.entries()}


@pytest.mark.parametrize(
    ("folder", "date_format", "path"),
    [
        ("Days", "YYYY/MM-MMMM/[Day] DD", "Days/2026/03-March/Day 04.md"),
        ("/Tage/", "dddd, D.M.YYYY [Notizen]", "tage/Mittwoch, 4.3.2026 Notizen.md"),
    ],
)
def test_obsidians_settings_say_what_is_a_daily_note_and_its_template(box, folder, date_format, path):
    box.write_all({path: "Rain.\n", "Skeleton.md": "Weather:\n"})
    assert {kind for kind, _ in notes_of(box).values()} == {"note"}
    box.write(
        ".obsidian/daily-notes.json", json.dumps({"folder": folder, "format": date_format, "template": "Skeleton"})
    )
    assert notes_of(box) == {path: ("daily", "2026-03-04"), "Skeleton.md": ("template", None)}


def test_the_periodic_notes_plugins_weeks_count_too(box):
    box.write(".obsidian/plugins/periodic-notes/data.json", '{"weekly": {"folder": "Weeks", "format": "[Week] ww"}}')
    box.write_all({"Weeks/Week 09.md": "Rain.\n", "Week 09.md": "A lecture.\n"})
    assert {path: kind for path, (kind, _) in notes_of(box).items()} == {
        "Weeks/Week 09.md": "daily",
        "Week 09.md": "note",
    }
