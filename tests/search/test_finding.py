"""Identifiers, properties, compounds and articles; several wordings; and knowing when nothing is close."""

import pytest

from mcp_server.client import connected
from search.search_notes import paths, search
from vault_schema.stamp import add_stamp

FILLER = "We talked it over at length, and then went for a walk by the river before it got dark. " * 4


@pytest.mark.parametrize(
    ("query", "written", "rival"),
    [
        ("1.24.3", "1.24.3.", "# 1.24.3.1\n\n5.1.24.3 and 1, 24, 3"),
        ("1.24.3", "V1.24.3", "24.1.3 1.3.24"),
        ("v1.24.3", "1.24.3", "v1 24 v1.24.30"),
        ("which host is 10.0.0.12?", "10.0.0.12", "host 10.0.12.0, 10.0.0.120 and 12.0.0.10"),
        ("net-77 outage", "NET-77 outage", "# Net outage\n\nnet 77 outage NET-78"),
        ("ana@mail.example", "ana@mail.example", "# Ana\n\nana mail example"),
        ("https://example.org/a/b/", "[this](http://example.org/a/b)", "example.org/b/a example org a b"),
    ],
)
def test_an_exact_identifier_ranks_first_and_is_shown(box, query, written, rival):
    box.write_all({"wanted.md": f"{FILLER}\n\n## Then\n\nIt was {written}\n", "rival.md": rival, "bread.md": "Dough."})
    first = search(box, query)["results"][0]
    assert (first["path"], written in first["text"]) == ("wanted.md", True)


def test_another_ticket_of_the_same_series_is_nothing_close(box):
    box.write("a.md", "NET-78 took 77 minutes.\n")
    found = search(box, "NET-77")
    assert (found["confident"], found["missing"]) == (False, ["net-77"])


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("Fenster", ["Das Fenster ist zu.", "Das Dachfenster ist offen.", "Die Fensterbank ist nass."]),
        ("Tuer", ["Die Tür klemmt.", "Die Haustür ist neu."]),
        ("Köhler", ["Frau Köhler.", "Herr Koehler."]),
        ("verzekering", ["De reisverzekering loopt af."]),
        ("försäkring", ["Hemförsäkringen är betald och klar."]),
        ("brush", ["Buy a toothbrush."]),
        ("كتاب", ["قرأت الكتاب", "كتاب جديد"]),
        ("المدرسة", ["مدرسة كبيرة", "ذهبت للمدرسة"]),
        ("ספר", ["קראתי את הספר"]),
    ],
)
def test_a_word_is_found_in_compounds_behind_articles_and_with_umlauts(box, query, texts):
    box.write_all({f"n{number}.md": text for number, text in enumerate(texts)} | {"other.md": "Knead the dough."})
    hits = search(box, query)["results"]
    assert {hit["text"]: hit["passage_coverage"] for hit in hits} == dict.fromkeys(texts, 1)


def test_english_words_are_not_taken_for_umlauts_or_parts(box):
    box.write_all({"a.md": "The poet has a stone.", "b.md": "The pot is a milestone."})
    assert paths(box, "poet") == paths(box, "stone") == ["a.md"]


def test_a_property_is_found_shown_and_forgotten(box):
    head = "---\nstatus: open\npeople:\n  - Ines Varga\namem_related: ['[[Wombat]]']\n"
    box.write("a.md", f"{head}---\nA talk.\n")
    found = search(box, "varga")
    (hit,) = found["results"]
    assert (hit["lines"], hit["text"], found["confident"]) == ([3, 4], "people:\n  - Ines Varga", True)
    assert paths(box, "status") == paths(box, "wombat") == []
    box.write("a.md", f"{head}amem: private\n---\nA talk.\n")
    box.run("sync")
    assert search(box, "varga")["missing"] == ["varga"]
    assert not box.holds("varga")


LONG_COMMAND = "```sh\n" + "".join(f"step --number {number}\n" for number in range(16)) + "```"


@pytest.mark.parametrize(
    "text",
    [
        f"Rotate the keys. {FILLER}\n\nRun this:\n\n```sh\nstep --number 15\n```\n",
        f"Rotate the keys. {FILLER}\n\n{LONG_COMMAND}\n",
        f"```sh\nstep --number 15\n```\n\nThat will rotate the keys. {FILLER}\n",
    ],
)
def test_a_passage_includes_its_command(box, text):
    box.write("a.md", f"Intro.\n\n## One\n\n{text}\n## Two\n\n```sh\nother\n```\n")
    shown = search(box, "rotate keys")["results"][0]["text"]
    assert ("otate the keys" in shown, "step --number 15" in shown, "other" in shown) == (True, True, False)


def test_words_scattered_over_a_long_note_are_nothing_close(box):
    box.write("a.md", "".join(f"## Part\n\nThe {word}. {FILLER}\n\n" for word in ("flat", "bicycle", "tyre")))
    found = search(box, "flat bicycle tyre")
    assert (found["confident"], found["results"][0]["coverage"]) == (False, 1)
    shown = box.run("recall", "flat bicycle tyre").stdout
    assert all(words in shown for words in ("Nothing close", "--also", "`neural` extra"))
    assert search(box, "bicycle")["confident"]
    assert "Nothing close" not in box.run("recall", "bicycle").stdout


def test_wordings_are_fused_and_logged_as_one_lookup(box):
    box.write_all({"en.md": "Patch the inner tube.", "fr.md": "Réparer une crevaison.", "flat.md": "Our flat is cold."})
    assert not search(box, "mend a flat bicycle tyre")["confident"]
    found = box.json("recall", "mend a flat bicycle tyre", "--also", "patch inner tube", "--also", "crevaison")
    assert [hit["path"] for hit in found["results"]] == ["en.md", "fr.md", "flat.md"]
    assert found["confident"]
    (logged,) = box.json("recall", "--show-log")["queries"]
    assert (logged["query"], len(logged["note_ids"])) == ("mend a flat bicycle tyre", 2)
    box.run("recall", "-", "--also", "tube", code=2)
    assert "8 at most" in box.run("recall", "tube", *["--also", "tyre"] * 9, code=1).stderr
    with connected() as agent:
        assert not agent.call("recall", query="puncture")["confident"]
        assert agent.call("recall", query="puncture", also=["crevaison"])["confident"]


def test_packs_rank_below_the_notes_that_they_repeat(box):
    pack = "# Nightly backups\n\nNightly backups, nightly backups. Zanzibar {}.\n"
    box.write_all({f"pack{number}.md": add_stamp(pack.format(number), "pour", 1) for number in range(9)})
    box.write_all(
        {f"note{number}.md": f"{FILLER} The backups ran {number} nights ago. Nightly." for number in range(3)}
    )
    assert [path[:4] for path in paths(box, "nightly backups")] == ["note"] * 3 + ["pack"] * 7
    assert paths(box, "zanzibar")[0].startswith("pack")
