"""Notes in several styles, and short ways to outline and grade them."""

from pathlib import Path
from types import SimpleNamespace

from amem.skills.gate.grade import Authorship, grade_skill
from amem.skills.gate.sources import clean_notes
from amem.skills.write.outline import write_outline
from amem.skills.write.parts import Aim
from amem.skills.write.written import Prose, prose_faults
from support import copy_tree

NOTES = Path(__file__).parent / "notes"
FOLDERS = sorted(path.name for path in NOTES.iterdir())


class Bench:
    def __init__(self, box, notes):
        """`notes` is a folder of NOTES, or texts by path."""
        if isinstance(notes, str):
            copy_tree(NOTES / notes, box.vault)
        else:
            box.write_all(notes)
        self.vault = box.open()
        self.entries = self.vault.index.entries()
        self.notes = clean_notes(self.vault, self.entries)

    def outline(self, title="Do the job"):
        return write_outline(self.notes, "do-the-job", Aim(title))

    def grade(self, text, references=None, threshold=0.7, **authorship):
        return grade_skill(text, references or {}, self.notes, Authorship(**authorship), threshold)

    def passes(self, outline):
        return self.grade(outline.text, outline.references, is_outline=True).passes

    def faults(self, body, description="Does the job. Use when asked.", references=None):
        return prose_faults(Prose(description, body, references or {}), self.notes)


def outlined(box, notes):
    """The draft that `compile-skill` makes of a folder of NOTES, or of texts by path, as `skills show` gives it."""
    if isinstance(notes, str):
        copy_tree(NOTES / notes, box.vault)
    else:
        box.write_all(notes)
    paths = [file for file in box.vault.rglob("*.md") if "amem" not in file.relative_to(box.vault).parts]
    slug = box.json("compile-skill", "--draft", "--recurring", "--procedure", *paths)["slug"]
    shown = box.json("skills", "show", slug)
    return SimpleNamespace(**shown, passes=shown["grade"]["passes"])


def everything(outline):
    return "\n".join([outline.text, *outline.references.values()])


def how_to(title, *steps):
    """A note of (sentence, command) pairs."""
    return f"# {title}\n\n" + "".join(f"{sentence}\n\n```bash\n{command}\n```\n\n" for sentence, command in steps)
