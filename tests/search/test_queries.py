"""Any text is a valid query."""

import json
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from amem.search.recall import recall
from search.search_notes import paths, search

NOTES = {
    "backups.md": "# Restoring a database\n\nWe restore the nightly Postgres dump with pg_restore.\n",
    "chatter.md": "What do you do, and how do I know? It is what it is, to be or not to be.\n",
    "one.md": "Templates in C++17 are checked when they are used.\n",
    "two.md": "Generics in C# are checked when they are declared.\n",
    "three.md": "In C, a macro is not checked. C is small, and C is old.\n",
    "order.md": "The red panda sleeps in the tree all day long, far above the forest floor.\n",
    "shuffled.md": "Panda, panda: red paint for the panda, red again.\n",
    "cluster.md": "Kubernetes restarts a container after its configuration has changed. Take a break.\n",
    "dessert.md": "La crème brûlée se prépare la veille, avec des œufs.\n",
    "miasto.md": "Zażółć gęślą jaźń, a potem jedź do Łodzi.\n",
    "korean.md": "데이터베이스를 매일 백업합니다. 집을 청소합니다.\n",
    "chinese.md": "我们用Python编程，研究机器学习的模型。\n",
    "chinese-other.md": "学校的习惯很重要。\n",
    "japanese.md": "データベースの設定を変更する。\n",
    "thai.md": "ฉันชอบกินข้าวผัดทุกวัน\n",
    "hindi.md": "मुझे किताब पढ़ना पसंद है\n",
    "russian.md": "Резервное копирование сервера.\n",
    "symbols.md": "Intro.\n\nUse `?.` to chain safely. 🎉\n",
    "review.md": "Leave a comment on the pull request.\n",
    "aliased.md": "---\naliases: [Zeppelin]\ntags: [airships/rigid]\n---\nIt floats.\n",
}


@pytest.fixture
def notes(box):
    box.write_all(NOTES)
    return box


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("How do I restore the database from last night's dump?", "backups.md"),
        ("what do I know about postgres", "backups.md"),
        ("pg_restore", "backups.md"),
        ("to be or not to be", "chatter.md"),
        ("c++", "one.md"),
        ("C#", "two.md"),
        ("c", "three.md"),
        ("creme brulee", "dessert.md"),
        ("oeufs", "dessert.md"),
        (unicodedata.normalize("NFD", "BRÛLÉE"), "dessert.md"),
        ("zazolc lodzi", "miasto.md"),
        ("데이터베이스", "korean.md"),
        ("백업은 어떻게 하나요", "korean.md"),
        ("집에", "korean.md"),
        (unicodedata.normalize("NFD", "백업"), "korean.md"),
        ("学习", "chinese.md"),
        ("如何研究机器学习？", "chinese.md"),
        ("ｐｙｔｈｏｎ", "chinese.md"),
        ("データベース", "japanese.md"),
        ("ข้าวผัด", "thai.md"),
        ("किताब", "hindi.md"),
        ("КОПИРОВАНИЕ", "russian.md"),
        ("?.", "symbols.md"),
        ("🎉", "symbols.md"),
        ("comment", "review.md"),
        ("zeppelin", "aliased.md"),
        ("#airships", "aliased.md"),
    ],
)
def test_each_kind_of_query_finds_its_note_and_covers_it(notes, query, first):
    hit = search(notes, query)["results"][0]
    assert hit["path"] == first
    assert hit["coverage"] >= 0.5


def test_symbols_and_pairs_tell_words_apart(notes):
    assert paths(notes, "c++") == ["one.md"]
    assert paths(notes, "学习") == ["chinese.md"]


def test_a_quoted_phrase_is_required_if_any_note_has_it(notes):
    assert set(paths(notes, "red panda")) == {"order.md", "shuffled.md"}
    assert paths(notes, '"red panda"') == paths(notes, "“red panda”") == ["order.md"]
    assert "order.md" in paths(notes, '"sleeps panda"')
    assert "order.md" in paths(notes, '"red panda')


@pytest.mark.parametrize(
    ("typed", "meant", "path"),
    [
        ("kuberntes", "kubernetes", "cluster.md"),
        ("configuraiton", "configuration", "cluster.md"),
        ("kubernatis", "kubernetes", "cluster.md"),
        ("kube", "kube*", "cluster.md"),
        ("databse", "database", "backups.md"),
        ("ngihtly", "nightly", "backups.md"),
        ("копированее", "копирование", "russian.md"),
    ],
)
def test_a_typo_is_mended_and_said(notes, typed, meant, path):
    found = search(notes, typed)
    assert found["corrections"] == {typed: meant}
    assert found["results"][0]["path"] == path
    assert f"`{meant}` in place of `{typed}`" in notes.run("recall", typed).stdout


def test_a_subject_that_the_vault_lacks_is_not_covered(notes):
    absent = search(notes, "sourdough bread")
    assert (absent["results"], absent["missing"]) == ([], ["sourdough", "bread"])
    assert "Nothing found" in notes.run("recall", "sourdough bread").stdout
    partial = search(notes, "medieval forest poetry")["results"][0]
    assert (partial["path"], partial["matched"]) == ("order.md", ["forest"])
    assert 0 < partial["coverage"] < 0.5


@pytest.mark.parametrize(
    "query", ["", " ", '"', "AND", "NEAR(a b)", "title:x*", "a\0b", "\udcff", "'; drop table notes"]
)
def test_search_syntax_is_only_text(notes, query):
    assert search(notes, query)["query"] == query.encode("utf-8", "replace").decode()


def test_any_text_gives_an_ordered_answer(notes):
    vault = notes.open()
    pieces = st.text(max_size=6) | st.sampled_from([*'"*^-+#:() ', "panda", "学习", "백업", "c++", "ำ", "ー"])

    @settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
    @given(st.lists(pieces, max_size=8).map("".join))
    def check(query):
        scores = [hit.score for hit in recall(vault, query, graph=True, log=False).results]
        assert scores == sorted(scores, reverse=True)
        assert all(0 <= score <= 1 for score in scores)

    check()


def test_a_whole_document_is_a_query(notes):
    filler = " ".join(f"word{number}" for number in range(20_000))
    assert paths(notes, f"nightly Postgres dump {filler}")[0] == "backups.md"


def test_stdin_gives_one_answer_for_each_line(notes):
    lines = notes.run("recall", "-", "--json", stdin="\ufeffpostgres\r\n\n学习".encode()).stdout.splitlines()
    answers = [json.loads(line) for line in lines]
    assert [answer["query"] for answer in answers] == ["postgres", "", "学习"]
    assert [len(answer["results"]) for answer in answers] == [1, 0, 1]


def test_words_need_no_quotes_and_a_query_is_needed(notes):
    assert notes.json("recall", "nightly", "dump")["query"] == "nightly dump"
    notes.run("recall", code=2)
    notes.run("recall", "x", "--limit", 0, code=2)
