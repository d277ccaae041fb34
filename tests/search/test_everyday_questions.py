"""Questions as people put them: other word forms, other spacing, and everyday words beside the subject."""

import pytest

from search.search_notes import paths, search

NOTES = {
    "pl1.md": "Książka o serwerach leży w szafie na dole, razem z listą haseł.\n",
    "pl2.md": "W tej książce nie ma nic o kotach.\n",
    "fr.md": "Les chevaux et les journaux sont dans le réseau chiffré.\n",
    "ru.md": "Книга лежит в шкафу, и это не секрет.\n",
    "ko.md": "도커 컨테이너를 삭제했다.\n",
    "ko2.md": "회의에서도 사과를 먹는다.\n",
    "en.md": "In the past we would back up the login page, which calls getUserById.\n",
}


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("książka", ["pl1.md", "pl2.md"]),
        ("książce", ["pl2.md", "pl1.md"]),
        ("serwerami", ["pl1.md"]),
        ("hasło", ["pl1.md"]),
        ("cheval journal chiffrement", ["fr.md"]),
        ("книги", ["ru.md"]),
        ("도커에서도 컨테이너들을 삭제했나요", ["ko.md"]),
        ("컨테이너 삭제하는 방법", ["ko.md"]),
        ("backup", ["en.md"]),
        ("log in", ["en.md"]),
        ("get user by id", ["en.md"]),
    ],
)
def test_other_forms_of_a_word_cover_it(box, query, found):
    box.write_all(NOTES)
    hits = search(box, query)["results"]
    assert [(hit["path"], hit["passage_coverage"]) for hit in hits] == [(path, 1) for path in found]


def test_the_endings_of_one_language_are_not_tried_on_another(box):
    box.write_all(NOTES | {"food.md": "Boil the pasta.\n"})
    assert paths(box, "pasta") == ["food.md"]


def test_an_everyday_word_is_not_the_subject_however_rare(box):
    box.write_all({f"db{n}.md": f"# SQLite tip {n}\n\nThis database has {n} tables.\n" for n in range(8)})
    box.write_all({f"day{n}.md": f"It rained for {n} hours.\n" for n in range(30)})
    box.write("png.md", "# Shrinking pictures\n\nShrink them with a quantiser.\n")
    assert paths(box, "shrink a sqlite database")[0].startswith("db")
    assert paths(box, "quantiser for a sqlite database")[0] == paths(box, "shrink")[0] == "png.md"


def test_the_note_named_after_the_query_beats_one_that_repeats_it(box):
    box.write("Ferry times.md", "They leave at noon. " + "Bring a coat and some coins for the crossing. " * 9)
    box.write("Diary.md", "Ferry times again. The ferry times changed, so check ferry times; ferry times vary.\n")
    assert paths(box, "ferry times") == ["Ferry times.md", "Diary.md"]


@pytest.mark.parametrize(
    "aside",
    [
        "[source](https://example.org/stop-tracking-files)",
        "- [Stop tracking](#stop-tracking)\n- [Tracking files](#files)",
    ],
)
def test_a_link_or_a_table_of_contents_is_no_passage(box, aside):
    answer = "To stop tracking it, remove it from the index. " * 5
    box.write("a.md", f"## Links\n\n{aside}\n\n## Answer\n\n{answer}\n")
    assert answer in search(box, "stop tracking files")["results"][0]["text"]


def test_when_the_title_names_the_subject_the_opening_answers(box):
    asides = "A talk on WAL mode.\n\nA post on WAL mode.\n\nA thread on WAL mode.\n"
    box.write("a.md", f"# Enabling WAL mode\n\nRun the pragma once.\n\n## Further reading\n\n{asides}")
    assert "pragma" in search(box, "wal mode")["results"][0]["text"]
