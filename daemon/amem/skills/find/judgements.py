"""The jobs that judges have named, put together from all kept answers."""

from collections import Counter, defaultdict

from amem.skills.find.records import Judgement
from amem.tasks.answers import kept_answers
from amem.vault.vault import Vault

JUDGE, COVER = "judge", "cover"
# In place of a card's hash, once a later answer has judged another card of that note.
SUPERSEDED = ""


def read_judgements(vault: Vault) -> list[Judgement]:
    """A job that several answers name comes once, and a note is in one job."""
    parts = [
        Judgement(**{**job, "note_ids": notes}, skills_seen=answer.data["skills"])
        for answer in kept_answers(vault, JUDGE)
        for job in answer.data["jobs"]
        if (notes := [note for note in job["note_ids"] if answer.shown.get(note, SUPERSEDED) != SUPERSEDED])
    ]
    jobs = _merged(parts)
    places = {note: position for position, job in enumerate(jobs) for note in job.note_ids}
    for answer in kept_answers(vault, COVER):
        for asked in answer.data["jobs"]:
            for position, _ in Counter(places[note] for note in asked["note_ids"] if note in places).most_common(1):
                job = jobs[position]
                seen = sorted({*job.skills_seen, *answer.data["skills"]})
                jobs[position] = job._replace(covered_by=asked["covered_by"] or job.covered_by, skills_seen=seen)
    return jobs


def _merged(parts: list[Judgement]) -> list[Judgement]:
    """Tasks overlap, so two parts of a job have its slug, two notes, or half of the smaller in common."""
    jobs: list[Judgement] = []
    holders: dict[str, int] = {}
    slugs: dict[str, int] = {}
    # The largest part speaks for the job.
    for part in sorted(parts, key=lambda part: -len(part.note_ids)):
        shared = Counter(holders[note] for note in part.note_ids if note in holders).most_common(1)
        position = slugs.get(part.slug, len(jobs))
        if shared and shared[0][1] >= min(2, len(part.note_ids) / 2):
            position = shared[0][0]
        if position == len(jobs):
            jobs.append(part._replace(note_ids=[]))
        job = jobs[position]
        new = [note for note in part.note_ids if note not in holders]
        holders.update(dict.fromkeys(new, position))
        slugs.setdefault(part.slug, position)
        jobs[position] = job._replace(
            note_ids=job.note_ids + new,
            covered_by=job.covered_by or part.covered_by,
            skills_seen=sorted({*job.skills_seen, *part.skills_seen}),
        )
    return jobs


def judged_cards(vault: Vault, note_ids: list[str] | None = None) -> dict[str, set[str]]:
    """The hashes of the cards that a judge was asked about, by note id."""
    query = "select note_id, shown from task_notes join task_answers on number = answer where kind = ? and asked"
    if note_ids is None:
        rows = vault.state.execute(query, (JUDGE,)).fetchall()
    else:
        rows = [row for id in note_ids for row in vault.state.execute(f"{query} and note_id = ?", (JUDGE, id))]
    cards = defaultdict(set)
    for note_id, shown in rows:
        cards[note_id].add(shown)
    return cards
