import threading

import pytest

from amem.home.state import back_up_state
from amem.search import log
from amem.search.recall import recall
from amem.search.sync import VECTORS
from amem.vault.products import Changes
from amem.vault.reconcile import catch_up_index


@pytest.fixture
def vault(box):
    box.write_all({"a.md": "Rotate the wombat keys.\n", "b.md": "Feed the cat.\n"})
    return box.open()


def queries(vault):
    return [logged.query for logged in log.logged_queries(vault)]


def test_a_query_is_logged_with_the_notes_that_answer_it(box, vault):
    before = log.log_marker(vault)
    box.run("recall", "rotate  wombat keys cat")
    (logged,) = log.logged_queries(vault)
    assert (logged.query, logged.note_ids) == ("rotate wombat keys cat", (vault.find("a").id,))
    assert log.log_marker(vault) != before
    assert log.logged_queries(vault, since=logged.at + 1) == []
    assert logged.query in box.run("recall", "--show-log").stdout


def test_what_is_not_logged(box, vault):
    box.run("recall", "wombat", "--no-log")
    box.run("recall", "nothing answers this")
    recall(vault, "wombat", log=False)
    box.configure(search={"log": False})
    box.run("recall", "wombat")
    assert queries(vault) == []


def test_a_secret_is_not_logged(box, vault):
    token = "ghp_" + "a1B2c3D4e5" * 4
    box.run("recall", f"rotate wombat keys {token}")
    (query,) = queries(vault)
    assert query.startswith("rotate wombat keys")
    assert token not in query


def test_the_log_is_bounded_and_can_be_cleared(box, vault, monkeypatch):
    monkeypatch.setattr(log, "MOST_QUERIES", 3)
    for number in range(5):
        log.record_query(vault, f"q{number}", ["id"])
    assert queries(vault) == ["q2", "q3", "q4"]
    assert box.json("recall", "--clear-log")["erased"] == 3
    assert queries(vault) == []


def test_a_busy_writer_costs_only_the_log_entry(vault, monkeypatch):
    monkeypatch.setattr(log, "READER_WAIT_SECONDS", 0)
    answers = []
    with vault.home.lock():
        reader = threading.Thread(target=lambda: answers.append(recall(vault, "wombat")))
        reader.start()
        reader.join()
    assert [hit.path for hit in answers[0].results] == ["a.md"]
    assert "not logged" in answers[0].notices[0]


def test_turning_private_erases_the_queries_that_the_note_answered(box, vault):
    box.write("c.md", "Walk the dog.\n")
    for query in ("wombat", "cat", "dog"):
        box.run("recall", query)
    back_up_state(vault.home, vault.state, force=True)
    box.write("a.md", "---\namem: private\n---\nRotate the wombat keys.\n")
    (box.vault / "c.md").unlink()
    catch_up_index(vault)
    VECTORS.catch_up(vault, Changes(thorough=False))
    assert queries(vault) == ["cat", "dog"]
    assert not [path for path in box.home.rglob("*") if path.is_file() and b"wombat" in path.read_bytes()]
