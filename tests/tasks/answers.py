"""Short ways to see and answer tasks through the CLI."""

import json
from pathlib import Path

from skills.workflows import LOGS

DESCRIPTION = "Ranks the clients of an nginx access log. Use when asked who is hammering the site."
BODY = """\
# Rank the clients of an access log

### 1. Unpack the log

```bash
gunzip --keep access.log.2.gz
```

Source: [[note 1]] L8-12

### 2. Count the addresses

The busiest come first.

```bash
awk '{print $1}' access.log.2 > clients.txt
sort clients.txt | uniq -c | sort -rn | head -20
```

Source: [[note 1]] L14-24
"""
SKILL = {"description": DESCRIPTION, "body": BODY, "references": []}
REPLAYED = json.loads(Path(__file__).with_name("replayed.json").read_text("utf-8"))
PASSED = {"risks": [], "faults": []}
FAILED = {"risks": [], "faults": [{"kind": "reversed", "quote": "busiest come first", "why": "They come last."}]}


def open_tasks(box, kind=None):
    return [task for task in box.json("tasks", "list")["tasks"] if kind in (None, task["kind"])]


def only_task(box, kind):
    (task,) = open_tasks(box, kind)
    return task


def shown(box, task):
    return box.run("tasks", "show", task["id"]).stdout


def answer(box, task, data, code=0):
    return box.json("tasks", "answer", task["id"], stdin=json.dumps(data), code=code)


def job(task, notes, slug="rank-log-clients", **fields):
    numbers = [task["notes"].index(note) + 1 for note in notes]
    said = {"name": slug.replace("-", " ").capitalize(), "worth": 3, "why": "The owner's pipeline.", "covered_by": ""}
    return {**said, "slug": slug, "notes": numbers, **fields}


def judge(box, *jobs):
    """Each job is its notes, or its notes and its other fields."""
    task = only_task(box, "judge")
    pairs = (found if isinstance(found, tuple) else (found, {}) for found in jobs)
    return answer(box, task, {"jobs": [job(task, notes, **fields) for notes, fields in pairs]})


def suggested(box):
    return box.json("skills", "list")["suggestions"]


def written(box, notes=LOGS):
    """The slug of these notes' job, once it is judged and written."""
    box.write_all(notes)
    judge(box, list(notes))
    answer(box, only_task(box, "write"), SKILL)
    return suggested(box)[0]["slug"]
