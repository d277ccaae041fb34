from pathlib import Path
from unicodedata import normalize

from watchdog.events import FileModifiedEvent

from amem.daemon.watcher import EVERYTHING, _Handler


def test_a_folder_whose_name_is_decomposed_on_disk_gives_whole_hints():
    folder, hints = Path("/notes/노트 été"), []
    for place in (EVERYTHING, folder):
        handler = _Handler(folder, place, {".obsidian/app.json"}, folder / "état", hints.append)
        for path in ("Inbox/a.md", ".obsidian/app.json", "état/state.db"):
            handler.dispatch(FileModifiedEvent(normalize("NFD", f"{folder}/{path}")))
    assert hints == ["Inbox/a.md", EVERYTHING, folder / "Inbox/a.md"]
