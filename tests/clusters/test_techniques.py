"""Authors word one job differently and different jobs alike. What they run tells them apart."""

import pytest

from amem.home.state import back_up_state
from clusters.cluster_notes import ALL, SWAP, sh
from clusters.finding import clusters_of, groups_of, verdict_on


def sql(text):
    return f"\n```sql\n{text}\n```\n"


BY_FLAG = {
    "Who dropped the helper.md": "A function is gone. The pickaxe tells when:\n" + sh("git log -S parse_date"),
    "Grep through old patches.md": "Only commits whose diff has the text are kept.\n" + sh("git log -S TODO -p"),
    "在 git 历史中搜索代码.md": "想知道是哪次改的：\n" + sh("git log -S 关键字"),
}
BY_FUNCTION = {
    "Measure a table.md": "The answer is in bytes unless wrapped.\n"
    + sql("select pg_size_pretty(pg_table_size('a'));"),
    "How big is it.md": "Before the move I checked the disk:\n" + sql("select pg_size_pretty(pg_database_size('b'));"),
    "查看索引占用.md": "按大小排序：\n" + sql("select pg_size_pretty(pg_indexes_size('c'));"),
}
INSTALLS = {
    f"Install {name} on Rocky.md": f"{why}\n"
    + sh(f"dnf install -y {name}", f"systemctl enable {name}", f"firewall-cmd --permanent --add-port={port}/tcp")
    for name, port, why in [
        ("redis", 6379, "For queues."),
        ("nginx", 80, "Serves pages."),
        ("grafana", 3000, "Charts."),
    ]
}


@pytest.mark.parametrize("notes", [BY_FLAG, BY_FUNCTION])
def test_notes_that_share_only_their_way_are_one_job(box, notes):
    box.write_all({**ALL, **notes})
    assert frozenset(notes) in groups_of(box)


def test_installing_different_packages_the_same_way_is_not_one_job(box):
    assert not verdict_on(box, INSTALLS).recurring.ok
    assert clusters_of(box) == []


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Import a sheet", "It takes the first row for names.\n\n```\nsqlite> .import a.csv a\n```\n"),
        ("Sheets", "No script is needed.\n\n    sqlite3 :memory: -cmd '.import a.csv a'\n"),
    ],
)
def test_what_is_typed_into_a_database_shell_is_a_step(box, title, body):
    assert verdict_on(box, {f"{title}.md": body}).procedural.ok


@pytest.mark.parametrize(
    "body",
    [
        "".join(
            f"- [A long and thorough guide to flashing router number {n}](https://a.example/{n})\n" for n in "1234"
        ),
        "I followed [this guide](https://a.example/1) and it worked the first time, on both of my routers. It took"
        " about twenty minutes, most of which was waiting for the firmware, and the network has been steady since.",
        "执行 `./flash.sh all`，具体步骤见 https://a.example/readme",
    ],
)
def test_a_note_that_only_points_to_the_steps_is_not_self_contained(box, body):
    assert not verdict_on(box, {"Flash the router.md": body}).self_contained.ok


def test_a_note_that_left_and_then_turned_private_leaves_no_slug_behind(box):
    first, *others = SWAP
    box.write("a.md", "---\namem: recurring\n---\n# Reset the zanzibar swap\n\n" + SWAP[first])
    assert "zanzibar" in clusters_of(box)[0].slug
    box.write_all({path: SWAP[path] for path in others})
    assert "zanzibar" in clusters_of(box)[0].slug
    box.write("a.md", "# Zanzibar\n\nAn island.\n")
    assert "zanzibar" in clusters_of(box, "all")[0].slug
    back_up_state(box.open().home, box.open().state)
    box.write("a.md", "---\namem: private\n---\n# Zanzibar\n")
    assert "zanzibar" not in clusters_of(box, "all")[0].slug
    assert [file for file in box.home.rglob("*.db*") if b"zanzibar" in file.read_bytes()] == []


def test_tips_for_one_database_shell_are_not_one_job(box):
    tips = {
        "Turn on timing in psql.md": "To see how long each Postgres query takes, run:\n" + sql("\\timing"),
        "Show nulls in psql.md": "Postgres prints null as blank in query results. Set a marker:\n" + sql("\\pset null"),
        "Edit a query from psql.md": "Open the last Postgres query in your editor:\n" + sql("\\e"),
    }
    box.write_all({**tips, **SWAP})
    assert groups_of(box) == {frozenset(SWAP)}
