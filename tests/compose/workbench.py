"""Notes in several styles, and short ways to compose and grade them."""

import re
from pathlib import Path

from amem.skills.compose import compose_skill

from amem.skills.gate import grade_skill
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

    def compose(self, **options):
        return compose_skill(self.vault, self.entries, **options)

    def grade(self, text, references=None, rivals=None, **options):
        return grade_skill(self.vault, text, self.entries, references, rivals, **options)


def titles(skill):
    return [step.title for step in skill.steps]


def code_lines(text):
    return [line for block in re.findall(r"^```\w*\n(.*?)\n```", text, re.S | re.M) for line in block.split("\n")]


def everything(skill):
    return "\n".join(
        [skill.text, *skill.references.values(), *(s.passage for step in skill.steps for s in step.sources)]
    )


def how_to(title, *steps):
    """A note of (sentence, command) pairs."""
    return f"# {title}\n\n" + "".join(f"{sentence}\n\n```bash\n{command}\n```\n\n" for sentence, command in steps)
