"""What a user can see of a home, for comparing a run that met a fault with one that did not."""

import re
import shutil

from skills.workflows import LOGS
from support import REPOSITORY
from vault_schema.stamp import is_unedited, read_stamp

SAMPLE = REPOSITORY / "sample_vault"
OWN_WORDS = "Ask Mara"
_TIMESTAMP = re.compile(r"^> Generated: .*$", re.M)


def generated_files(box):
    files = [path for root in (box.vault, box.claude) for path in root.rglob("*") if path.is_file()]
    files = [path for path in files if path not in [box.vault / note for note in LOGS]]
    return [
        path
        for path in files
        if not (SAMPLE / path.relative_to(box.vault if box.vault in path.parents else box.root)).exists()
    ]


def outcome(box):
    """After a sync: the graph, the clusters, an answer, and every file that amem wrote."""
    box.run("sync")
    return {
        "graph": box.json("graph"),
        "clusters": box.json("clusters", "--all"),
        "recall": [hit["path"] for hit in box.json("recall", "ghostscript", "--no-log")["results"][:1]],
        "files": {path: _TIMESTAMP.sub("", path.read_text()) for path in generated_files(box)},
    }


def assert_notes_untouched(box):
    for path in SAMPLE.rglob("*"):
        assert path.is_dir() or (box.vault / path.relative_to(SAMPLE)).read_bytes() == path.read_bytes()


def assert_nothing_half_written(box, edits=0):
    """`edits` files hold the owner's words, and still end with their stamp."""
    visible = [path for path in generated_files(box) if "/." not in f"/{path.relative_to(box.root)}"]
    changed = [text for path in visible if not is_unedited(text := path.read_text())]
    assert [OWN_WORDS in text and read_stamp(text) is not None for text in changed] == [True] * edits


def assert_equals_a_rebuild(box):
    before = outcome(box)
    shutil.rmtree(box.home / "cache")
    assert outcome(box) == before
    assert_notes_untouched(box)
