"""A job's name and its slug."""

import re
from collections.abc import Sequence

from amem.skills.find.records import JobName
from amem.vault.index import Entry
from amem.vault.vault import Vault


def name_job(vault: Vault, entries: Sequence[Entry]) -> JobName:
    title = entries[0].title
    return JobName(title, "-".join(re.findall(r"[a-z0-9]+", title.lower())[:6]) or "job")
