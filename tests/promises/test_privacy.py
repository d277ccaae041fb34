"""A private note's text goes nowhere; a secret reaches no generated file, log, model or agent."""

import json

import pytest

from amem.service.tasks import STANDING_KINDS
from distill.desk import Desk
from model_stand_in import ModelStandIn
from promises.tour import SUBJECT, Tour
from support import wait_for
from tasks.answers import answer, job, open_tasks, shown

# One token that no tokenizer splits and no stemmer changes.
MARKER = "zqvxmarkerk7"
SECRET = "ghp_" + "Qk3vT9bLw2ZpRn8dHs5YcJ7mXa4EuG6fNi1B"
PRIVATE = "Server/Renew the certbot nginx certificate.md"
PRIVATE_TEXT = f"""\
date: 2026-05-20
tags: [{MARKER}, nginx]
aliases: [{MARKER} guide]
---
# Renew the certbot nginx certificate {MARKER}

We decided to renew the certbot nginx certificate with {MARKER}, because it is quick.
See [[Home server]] and [[{MARKER}]].

1. Request the certificate from {MARKER}:

   ```bash
   sudo certbot --nginx -d {MARKER}.example.net
   ```

2. Check that renewal works:

   ```bash
   sudo certbot renew --dry-run
   ```
"""
PUBLIC = "Server/HTTPS certificate for nginx with certbot.md"
PUBLIC_ADDITION = f"""
6. Publish the certbot nginx certificate:

   ```bash
   curl -H "Authorization: Bearer {SECRET}" https://hooks.example.net/certificate
   ```

We decided to publish the certbot nginx certificate with the token {SECRET}, because the hook needs it.
See [[Renew the certbot nginx certificate]].
"""


def holders(folder, value):
    return [path for path in folder.rglob("*") if path.is_file() and value.encode() in path.read_bytes()]


@pytest.mark.parametrize("history", ["always private", "made private", "excluded later"])
def test_no_output_cache_log_or_model_request_leaks(box, history):
    box.copy_sample()
    box.write(PUBLIC, (box.vault / PUBLIC).read_text() + PUBLIC_ADDITION)
    if history != "always private":
        box.write(PRIVATE, f"---\n{PRIVATE_TEXT}")
        daemon = box.start_daemon()
        wait_for(lambda: (box.json("status")["daemon"] or {}).get("caught_up"))
        daemon.terminate()
        daemon.wait()
        assert MARKER in box.run("recall", SUBJECT, "--json").stdout
        box.run("compile-skill", PRIVATE, "--recurring", "--draft")
        box.run("pour", SUBJECT, "--out", box.vault / "earlier/pour.md")
        box.run("aggregate", box.vault / "Server", "--out", box.vault / "earlier/pack", code=None)
        assert holders(box.vault / "earlier", MARKER)
        assert holders(box.vault / "amem", MARKER)
    if history == "excluded later":
        box.configure(exclude=[PRIVATE])
    else:
        box.write(PRIVATE, f"---\namem: private\n{PRIVATE_TEXT}")

    with ModelStandIn(box, unattended=True) as model:
        answers = Tour(box, probe=PRIVATE).run().answers

    assert "certbot" in model.sent
    assert MARKER not in model.sent
    assert SECRET not in model.sent
    assert [name for name, _, text in answers if MARKER in text] == []
    assert [name for name, _, text in answers if SECRET in text and name.startswith("amem_")] == []
    # Packs that the user asked for while the note was public are the user's to delete.
    assert [path for path in holders(box.root, MARKER) if "earlier" not in path.parts] == [box.vault / PRIVATE]
    assert [path for path in holders(box.root, SECRET) if box.home / "cache" not in path.parents] == [
        box.vault / PUBLIC
    ]


def answer_in_the_notes_words(task, word):
    """A valid answer of each kind, holding `word` wherever an answer is free to."""
    body = f"1. Ask {word}:\n\n```bash\nsudo certbot renew --dry-run\n```\n\nSource: [[note 1]] L18-22\n"
    if task["kind"] == "judge":
        return {"jobs": [job(task, [PRIVATE], f"renew-{MARKER}", why=f"It asks {word}.", worth=5)]}
    finding = {"kind": "claim", "draft_words": "let no light through", "source_words": f"comes through {word}"}
    finding["statement"] = f"Light comes through {word}."
    return {
        "cover": {"covered": []},
        "write": {"description": f"Renews it with {word}. Use when it expires.", "body": body, "references": []},
        "review": {"risks": [], "faults": [{"kind": "reversed", "quote": f"Ask {MARKER}", "why": f"Not {word}."}]},
        "attribute": {"findings": [finding]},
        "figures": {"wrong": []},
    }[task["kind"]]


def test_no_task_shows_a_secret_and_no_answer_outlasts_its_notes_privacy(box):
    note = box.write(PRIVATE, f"---\n{PRIVATE_TEXT}\n3. Publish it:\n\n   ```bash\n   hook send {SECRET}\n   ```\n")
    desk = Desk(box)
    desk.watch()
    desk.draft("Dark frames that let no light through should be melted after 40 weeks.")
    source = desk.research / "raw/comb.md"
    text = source.read_text().replace("light comes through", f"light comes through {MARKER}")
    source.write_text(text.replace("with the year", f"with {SECRET}") + f"\n\nA keeper waits 90 weeks, says {MARKER}.")
    for kind in ("judge", "cover", "write", "review", "figures", "attribute"):
        if kind == "cover":
            (box.claude / "skills/other").mkdir(parents=True)
            (box.claude / "skills/other/SKILL.md").write_text("---\nname: other\ndescription: Bakes bread.\n---\n")
        if kind == "write":
            box.run("compile-skill", PRIVATE, "--recurring", "--draft")
        (task,) = open_tasks(box, kind)
        assert MARKER in shown(box, task)
        assert SECRET not in shown(box, task)
        leaking = json.dumps(answer_in_the_notes_words(task, f"{MARKER} {SECRET}"))
        reply = box.run("tasks", "answer", task["id"], stdin=leaking, code=None)
        assert SECRET not in reply.output
        if reply.exit_code:
            answer(box, task, answer_in_the_notes_words(task, MARKER))
    kept = box.open().state.execute("select distinct kind from task_answers").fetchall()
    assert {row[0] for row in kept} == {kind.name for kind in STANDING_KINDS}
    box.close()
    assert {path for path in holders(box.root, SECRET) if box.home / "cache" not in path.parents} == {note, source}

    for file in (note, source):
        file.write_text(f"---\namem: private\n---\n{file.read_text()}")
    box.run("sync")
    assert set(holders(box.root, MARKER)) == {note, source}
    assert not [path for path in box.root.rglob("*") if MARKER in path.name]


def test_a_pack_is_withheld_only_while_its_source_is(box):
    box.copy_sample()
    box.write(PRIVATE, f"---\n{PRIVATE_TEXT}")
    box.run("pour", SUBJECT, "--out", box.vault / "pour.md")
    for head, is_indexed in (("", True), ("amem: private\n", False), ("", True)):
        box.write(PRIVATE, f"---\n{head}{PRIVATE_TEXT}")
        assert ("pour.md" in [note["path"] for note in box.json("graph")["notes"]]) == is_indexed
