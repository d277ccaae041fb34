"""The neural extra, with a real model that .ci/fetch-models downloads."""

import hashlib
import os
import subprocess

import pytest

from amem.search.embedder import Embedder
from amem.search.sync import VECTORS
from amem.vault.products import Changes
from http_stand_in import Answer, StandIn, as_json
from needs import EMBEDDING_MODEL as MODEL
from search.search_notes import paths, search
from support import AMEM

pytestmark = pytest.mark.needs("embedding model")
NOTES = {
    "a.md": "My car would not start this morning, so the garage replaced its battery.\n",
    "b.md": "Knead the dough, let it rise overnight and bake it in a hot oven.\n",
    "c.md": "The quarterly tax return is due at the end of April.\n",
    "d.md": "Minutes of the committee on office furniture. " * 39
    + "\n\n"
    + "Our puppy barks all night and wakes the neighbours.",
}


def embed(box, model=MODEL, *, thorough=True):
    box.configure(search={"embedding_model": str(model)})
    return VECTORS.catch_up(box.open(), Changes(thorough=thorough)).problems


@pytest.fixture
def notes(box):
    box.write_all(NOTES)
    return box


def test_a_model_finds_synonyms_that_the_vault_lacks(notes):
    assert paths(notes, "automobile repair") == []
    assert embed(notes) == []
    found = search(notes, "automobile repair")
    assert (found["ranking"], [hit["path"] for hit in found["results"]]) == ("neural", ["a.md"])
    assert paths(notes, "noisy dog") == ["d.md"]
    assert paths(notes, "quantum chromodynamics") == []


def test_saves_and_deletions_are_followed(notes):
    embed(notes)
    notes.write("a.md", "The physician prescribed antibiotics for my quillomander.\n")
    (notes.vault / "b.md").unlink()
    assert paths(notes, "quillomander")[0] == "a.md"
    assert paths(notes, "automobile repair") == []
    embed(notes, thorough=False)
    assert paths(notes, "doctor medicine") == ["a.md"]
    assert paths(notes, "making bread") == []


def test_stopped_work_goes_on_where_it_was(box, monkeypatch):
    box.write_all({f"n{number}.md": f"Note number {number}.\n" for number in range(40)})
    embedded, original = [], Embedder.embed_note
    monkeypatch.setattr(Embedder, "embed_note", lambda *note: embedded.append(note[1]) or original(*note))
    embed(box, thorough=False)
    assert 0 < len(embedded) < 40
    embed(box)
    assert len(embedded) == len(set(embedded)) == 40


def test_a_missing_or_broken_model_is_said_and_keywords_go_on(notes):
    embed(notes)
    broken = notes.root / "broken"
    assert "search.embedding_model" in embed(notes, broken)[0].message
    broken.mkdir()
    for name in ("tokenizer.json", "model.onnx"):
        (broken / name).write_text("{")
    assert "cannot be loaded" in embed(notes, broken)[0].message
    found = search(notes, "dough")
    assert (found["ranking"], found["results"][0]["path"]) == ("keyword", "b.md")
    assert "without the embedding model" in found["notices"][0]


def test_a_hub_model_is_downloaded_by_sync_and_only_once(notes):
    files = {name: (MODEL / name).read_bytes() for name in ("tokenizer.json", "onnx/model_quantized.onnx")}
    notes.configure(search={"embedding_model": "maker/model"})
    with StandIn() as hub:
        listing = [{"type": "file", "path": name, "size": len(data), "oid": "0" * 40} for name, data in files.items()]
        hub.route("/api/models/maker/model/tree/main", as_json(listing))
        for name, data in files.items():
            headers = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Repo-Commit": "a" * 40}
            hub.route(f"/maker/model/resolve/main/{name}", Answer(data, headers=headers))
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_ENDPOINT": hub.url(), "NO_PROXY": "127.0.0.1"}

        def run(*arguments):
            return subprocess.run([*AMEM, *arguments], env=environment, capture_output=True, text=True, check=True)

        run("recall", "dough")
        assert hub.requests == []
        run("sync")
        requests = len(hub.requests)
        assert "a.md:1" in run("recall", "automobile repair").stdout
        run("sync")
        assert len(hub.requests) == requests
