"""The three checks."""

from collections.abc import Sequence

from amem.skills.find.records import Check, Verdict
from amem.skills.find.steps import content_blocks, find_steps, is_procedure
from amem.vault.index import Entry
from amem.vault.vault import Vault


def qualify(vault: Vault, entries: Sequence[Entry], recurring: bool = False) -> Verdict:
    lacking = []
    for entry in entries:
        blocks = content_blocks(vault.index.load(entry).blocks(), entry.title)
        prose = sum(len(block.text) for block in blocks if block.kind != "code")
        if not is_procedure(find_steps(blocks, entry.title), entry.title, prose):
            lacking.append(entry.path)
    steps = Check(2 * len(lacking) < len(entries), f"No steps in {', '.join(lacking)}." if lacking else "Has steps.")
    origins = len({entry.origin or entry.path for entry in entries})
    return Verdict(steps, Check(recurring or origins >= 3, f"{origins} independent captures."), steps)
