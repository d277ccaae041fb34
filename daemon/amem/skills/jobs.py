"""A job is one workflow as amem remembers it: the slug of its draft, its notes, and what the user said about it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path

from amem.home.database import transaction
from amem.skills.provenance import SourceNote, load_sources, overlap, shared_notes
from amem.vault.rules import DRAFTS_FOLDER
from amem.vault.vault import Vault
from vault_schema.skill import MAX_NAME_CHARS

OUTLINE = "extractive"  # as a job's writer
DRAFT = ""  # as the name of one of its files


@dataclass
class Job:
    slug: str
    sources: list[SourceNote]
    cluster: str | None = None
    name: str = ""  # of the skill, where the user chose one other than the slug
    title: str = ""  # where the user gave one
    project: str | None = None  # where an approval installs it; None is for the user
    named_from: list[SourceNote] = field(default_factory=list)  # the notes whose words its slug may have

    # What the user asked for.
    requested: bool = False
    set_aside: bool = False  # it was requested when it was dismissed, and is again if that is undone
    recurring: bool = False
    procedure: bool = False
    chosen: list[str] = field(default_factory=list)  # ids of notes that stay in, whatever the cluster does
    passed_over: list[str] = field(default_factory=list)  # ids of notes that stay out

    # The last composition. An empty `inputs` means that it has yet to be written.
    inputs: str = ""
    wording: str = ""  # a hash of its title and name
    answers: str = ""  # which written text and review it has
    writer: str = OUTLINE
    lead: str = ""  # the id of the note that its outline follows
    generated: dict[str, str] = field(default_factory=dict)  # its files as amem wrote them, by DRAFT or reference
    composed: str = ""  # the hash of its text
    stamp: str = ""
    references: list[str] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)  # `path:line` of what was left out or redacted, and why
    beside: bool = False  # it went to `<slug>.new.md`

    # Hashes of the text that was last shown, installed, refused, and dismissed as an update.
    shown: str = ""
    installed: str = ""
    refused: str = ""
    refusal: str = ""
    skipped: str = ""
    yours: list[str] = field(default_factory=list)  # checksums of the user's own lines in what they have installed
    copies: list[str] = field(default_factory=list)  # the folders that hold it for other agents
    announced: str = ""  # the last news about it, so that none is told twice


def load_jobs(vault: Vault) -> dict[str, Job]:
    jobs = {}
    for slug, record in vault.state.execute("select slug, record from skill_jobs order by slug").fetchall():
        fields = json.loads(record)
        notes = {key: [SourceNote(*source) for source in fields.get(key, ())] for key in ("sources", "named_from")}
        known = {key: value for key, value in fields.items() if key in Job.__dataclass_fields__}
        jobs[slug] = Job(**{**known, **notes})
    return jobs


def save_job(vault: Vault, job: Job) -> None:
    row = (job.slug, json.dumps(asdict(job)))
    if not vault.state.execute("select 1 from skill_jobs where slug = ? and record = ?", row).fetchone():
        vault.state.execute("insert or replace into skill_jobs values (?, ?)", row)


def forget_job(vault: Vault, slug: str) -> None:
    vault.state.execute("delete from skill_jobs where slug = ?", (slug,))


def rename_job(vault: Vault, job: Job, slug: str) -> None:
    """Its installed skills, its history and what was written for it go with it."""
    with transaction(vault.state) as state:
        forget_job(vault, job.slug)
        for table in ("skill_installs", "skill_history"):
            state.execute(f"update {table} set slug = ? where slug = ?", (slug, job.slug))
        state.execute("update task_answers set subject = ? where subject = ?", (slug, job.slug))
        job.slug = slug
        save_job(vault, job)


def closest_job(vault: Vault, jobs: Iterable[Job], sources: Sequence[SourceNote]) -> Job | None:
    related = [(closeness, job) for job in jobs if (closeness := overlap(vault, job.sources, sources))]
    return max(related, key=lambda pair: pair[0])[1] if related else None


def unused_slug(vault: Vault, wanted: str, reserved: Iterable[str] = ()) -> str:
    """`wanted`, numbered if it is reserved, or another job, an earlier version or a file among the drafts has it."""
    rows = vault.state.execute("select slug from skill_jobs union select slug from skill_history").fetchall()
    taken = {row[0] for row in rows}.union(reserved)
    numbered = (f"{wanted[: MAX_NAME_CHARS - 6].rstrip('-')}-{n}" if n > 1 else wanted for n in count(1))
    return next(slug for slug in numbered if slug not in taken and not draft_path(vault, slug).exists())


class Dismissals:
    """A dismissal covers any set of notes that shares half of its notes, or half of whose notes it holds."""

    def __init__(self, vault: Vault) -> None:
        self._state = vault.state
        rows = self._state.execute("select slug, sources from skill_dismissals order by slug").fetchall()
        self.sources = {slug: load_sources(sources) for slug, sources in rows}

    def covering(self, note_ids: Sequence[str]) -> list[str]:
        notes = [SourceNote(note_id, "", "") for note_id in note_ids] if self.sources else []
        return [
            slug
            for slug, sources in self.sources.items()
            if shared_notes(sources, notes) * 2 >= max(1, min(len(sources), len(notes)))
        ]

    def add(self, slug: str, sources: Sequence[SourceNote]) -> str:
        """Returns the name it is kept under: another dismissal may have had this slug."""
        numbered = (f"{slug}-{n}" if n > 1 else slug for n in count(1))
        name = next(name for name in numbered if name not in self.sources)
        self._state.execute("insert into skill_dismissals values (?, ?)", (name, json.dumps(sources)))
        return name

    def lift(self, slugs: Iterable[str]) -> None:
        self._state.executemany("delete from skill_dismissals where slug = ?", [(slug,) for slug in slugs])


def drafts_folder(vault: Vault) -> Path:
    return vault.home.output / DRAFTS_FOLDER


def draft_path(vault: Vault, slug: str) -> Path:
    return drafts_folder(vault) / f"{slug}.md"
