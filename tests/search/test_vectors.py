"""The latent space: what it adds, and how it follows the vault."""

import json
import math
import shutil
import subprocess
import sys
import threading

import pytest

from amem.search import keywords, latent, latent_fit
from amem.search.recall import recall
from amem.search.sync import VECTORS
from amem.search.vector_store import open_store, read_status
from amem.vault.products import Changes
from search.search_notes import paths, search, subject_notes
from support import SHARED_DATA, needs_shared_data, snapshot


def refresh(box, *, thorough=True):
    vault = box.open()
    assert VECTORS.catch_up(vault, Changes(thorough=thorough)).problems == []
    return read_status(open_store(vault, "latent"))


@pytest.fixture
def fitted(box):
    box.write_all(subject_notes())
    refresh(box)
    return box


def test_keywords_answer_before_there_are_vectors(box):
    box.write_all(subject_notes())
    found = search(box, "piano", "--limit", 50)
    assert (found["ranking"], len(found["results"])) == ("keyword", 8)
    assert not list(box.home.glob("cache/vectors*"))


def test_vectors_find_notes_that_lack_the_word_and_rank_them_after_those_with_it(box):
    # A subject's name is seldom worth a dimension of its own in a vault with many subjects.
    box.write_all(subject_notes())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(latent, "DIMENSIONS", 16)
        refresh(box)
    found = search(box, "piano", "--limit", 50)
    coverages = [hit["coverage"] for hit in found["results"]]
    assert found["ranking"] == "hybrid"
    assert all(hit["path"].startswith("piano-notes/") for hit in found["results"])
    assert coverages[:8] == [1] * 8
    assert set(coverages[8:]) == {0}


@pytest.mark.parametrize("refit", [False, True])
def test_a_rare_word_ranks_its_note_first(fitted, refit):
    fitted.write("rare.md", "A quillomander was seen, " + "and nothing much happened that day. " * 30)
    if refit:
        refresh(fitted)
    assert paths(fitted, "quillomander") == ["rare.md"]
    assert paths(fitted, "quillomander engine brake clutch")[0] == "rare.md"


def test_a_note_saved_a_moment_ago_is_ranked_by_what_it_says_now(fitted):
    fitted.write("piano-notes/n1.md", "mast rudder keel anchor mast rudder keel anchor\n")
    (fitted.vault / "piano-notes/n2.md").unlink()
    first = search(fitted, "mast rudder keel anchor")["results"][0]
    assert (first["path"], first["similarity"]) == ("piano-notes/n1.md", None)
    assert not {"piano-notes/n1.md", "piano-notes/n2.md"} & set(paths(fitted, "piano chord", "--limit", 50))


def test_a_save_is_folded_in_and_drift_brings_a_refit(box):
    box.write_all(subject_notes(each=55))
    first = refresh(box)
    box.write("new.md", "sonata arpeggio metronome octave\n")
    assert refresh(box, thorough=False).model == refresh(box).model == first.model
    hits = {hit["path"]: hit for hit in search(box, "sonata arpeggio metronome octave", "--limit", 60)["results"]}
    assert hits["new.md"]["similarity"] > 0.9
    box.write_all({f"more{number}.md": f"glacier moraine {number}\n" for number in range(40)})
    assert refresh(box, thorough=False).model == first.model
    assert search(box, "glacier")["ranking"] == "keyword"
    assert refresh(box).model != first.model
    assert search(box, "glacier")["ranking"] == "hybrid"


def test_notes_beyond_the_sample_get_vectors_too(box, monkeypatch):
    monkeypatch.setattr(latent_fit, "MOST_FITTED_NOTES", 30)
    monkeypatch.setattr(latent_fit, "_FOLDED_AT_ONCE", 16)
    box.write_all(subject_notes())
    refresh(box)
    hits = search(box, "flour yeast dough oven crust", "--limit", 12)["results"]
    assert all(hit["path"].startswith("bread") and hit["similarity"] > 0.5 for hit in hits)


def test_common_words_scored_only_for_the_leaders_keep_the_order(box, monkeypatch):
    box.write_all({path: f"{text} everywhere" for path, text in subject_notes().items()})
    whole = paths(box, "piano everywhere", "--limit", 8)
    monkeypatch.setattr(keywords, "_COMMON_TERM_NOTES", 20)
    monkeypatch.setattr(keywords, "_LEADERS", 5)
    assert paths(box, "piano everywhere", "--limit", 50) == whole


def test_a_rebuild_gives_the_same_answer(fitted):
    before = search(fitted, "dough and compost")
    shutil.rmtree(fitted.home / "cache")
    refresh(fitted)
    assert search(fitted, "dough and compost") == before


def test_a_corrupt_store_costs_only_the_vectors(fitted):
    fitted.close()
    (fitted.home / "cache/vectors-latent.db").write_bytes(b"not a database" * 500)
    assert search(fitted, "piano")["ranking"] == "keyword"
    refresh(fitted)
    assert search(fitted, "piano")["ranking"] == "hybrid"


@pytest.mark.parametrize("text", ["", "same words everywhere", "only{}"])
def test_a_vault_with_nothing_to_learn_from(box, text):
    box.write_all({f"n{chr(97 + number)}.md": text.format(number) for number in range(25)})
    refresh(box)
    assert paths(box, "nb")[0] == "nb.md"
    assert all(math.isfinite(hit["score"]) for hit in search(box, "same words")["results"])


def test_nothing_is_written_when_nothing_changed(fitted):
    vault = fitted.open()
    VECTORS.catch_up(vault, Changes(thorough=True))
    stored = {path: state for path, state in snapshot(fitted.home / "cache").items() if path.suffix != ".db-shm"}
    VECTORS.catch_up(vault, Changes(thorough=True))
    assert stored.items() <= snapshot(fitted.home / "cache").items()


def imported(action):
    script = (
        "import sys; from amem.vault.session import with_vault; from amem.search.recall import recall;"
        "from amem.search.sync import VECTORS; from amem.vault.products import Changes;"
        f"with_vault(lambda vault: {action}); print(*sorted({{'numpy'}} & set(sys.modules)))"
    )
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()


def test_heavy_imports_wait_until_they_are_needed(fitted):
    assert imported("VECTORS.catch_up(vault, Changes(thorough=True))") == []
    assert imported("recall(vault, 'piano')") == ["numpy"]
    fitted.write("new.md", "quillomander piano")
    assert imported("recall(vault, 'quillomander')") == []
    assert imported("VECTORS.catch_up(vault, Changes(thorough=False))") == ["numpy"]


def test_neither_a_search_nor_a_save_waits_for_a_fit(fitted):
    vault, answers = fitted.open(), []

    def meanwhile():
        VECTORS.catch_up(vault, Changes(thorough=False))
        answers.append(recall(vault, "piano", log=False))

    with vault.home.turn("vectors"), vault.home.lock():
        other = threading.Thread(target=meanwhile)
        other.start()
        other.join()
    assert answers[0].results


def test_words_of_a_note_that_turns_private_during_a_fit_are_not_stored(box, monkeypatch):
    box.write_all({**subject_notes(), "a.md": "wombat engine", "b.md": "wombat flour"})
    fit = latent.fit

    def fit_then_turn_private(notes):
        fitted = fit(notes)
        assert "wombat" in fitted[0].numbers
        box.write_all(dict.fromkeys(["a.md", "b.md"], "---\namem: private\n---\nwombat"))
        box.open()
        return fitted

    monkeypatch.setattr(latent, "fit", fit_then_turn_private)
    refresh(box)
    assert not [path for path in box.home.rglob("*") if path.is_file() and b"wombat" in path.read_bytes()]


@needs_shared_data
@pytest.mark.parametrize(("collection", "floor"), [("cranfield", 0.45), ("cisi", 0.42)])
def test_ranking_quality(box, collection, floor):
    folder = SHARED_DATA / "retrieval" / collection
    notes, questions = (
        map(json.loads, (folder / f"{name}.jsonl").read_text().splitlines()) for name in ("docs", "queries")
    )
    box.write_all({f"{note['id']}.md": f"# {note['title']}\n\n{note['text']}\n" for note in notes})
    relevant = {}
    for question, note, grade in map(str.split, (folder / "qrels.tsv").read_text().splitlines()[1:]):
        relevant.setdefault(question, set()).update([f"{note}.md"] if int(grade) > 0 else [])
    refresh(box)
    vault, gains = box.open(), []
    for question in questions:
        if good := relevant.get(str(question["id"])):
            hits = recall(vault, question["text"], log=False).results
            gain = sum(1 / math.log2(rank + 2) for rank, hit in enumerate(hits) if hit.path in good)
            gains.append(gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(good)))))
    assert sum(gains) / len(gains) >= floor
