import pytest

from amem.search.log import record_query
from clusters.cluster_notes import ESSAYS, JOBS, SAME_TOOL, SWAP, sh
from clusters.finding import clusters_of, only_cluster, verdict_on
from vault_schema.stamp import add_stamp

OWN, PAGE, PI = SWAP
TWO = {OWN: SWAP[OWN], PAGE: SWAP[PAGE]}
DIGEST = "In short, memory runs out without swap.\n" + sh("sudo mkswap /swap.img", "sudo swapon /swap.img")


def test_three_independent_how_tos_pass_all_checks(box):
    verdict = verdict_on(box, SWAP)
    assert verdict.qualifies and "3 independent captures" in verdict.recurring.reason
    assert only_cluster(box).checks.recurring == verdict.recurring


def test_essays_fail_with_their_names_and_the_fix(box):
    verdict = verdict_on(box, ESSAYS)
    (failure,) = verdict.failures
    assert failure.startswith("Not procedural") and "Add numbered steps" in failure
    assert all(path in failure for path in ESSAYS)


def test_the_users_word_makes_nothing_procedural(box):
    assert not verdict_on(box, {"Week.md": "- [ ] Buy milk\n- [ ] Fix the tap\n- [ ] Call Bo\n"}, True).procedural.ok
    assert not verdict_on(box, {"Templates/Swap.md": SWAP[OWN]}, True).procedural.ok


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Swap again.md", f"---\nurl: http://www.one.example/ubuntu-swap/?utm_source=x#top\n---\n{DIGEST}"),
        ("Swap in short.md", f'---\nsource: "[[How to create swap space on Ubuntu]]"\n---\n{DIGEST}'),
        ("Swap in short.md", f"---\nSource: [[How to create swap space on Ubuntu]]\n---\n{DIGEST}"),
        ("Swap in short.md", f"Summary of [[How to create swap space on Ubuntu]].\n\n{DIGEST}"),
        ("Summaries/Swap.md", f"From [this page](https://one.example/ubuntu-swap).\n\n{DIGEST}"),
        ("Readwise/Swap.md", f"## Metadata\n- URL: https://one.example/ubuntu-swap\n\n{DIGEST}"),
        ("How to create swap space on Ubuntu - Summary.md", DIGEST),
        ("Add a swap file.sync-conflict-20260102-030405-ABCDEFG.md", DIGEST),
        ("Add a swap file (Bo's conflicted copy 2026-01-02).md", DIGEST),
        ("Old/Swap for the VPS.md", SWAP[OWN].replace("2 GB", "4 GB") + "\nIt worked.\n"),
    ],
)
def test_a_copy_or_summary_is_no_third_capture(box, path, text):
    box.write_all({**TWO, path: text})
    cluster = only_cluster(box)
    assert len(cluster.notes) == 3
    reason = cluster.checks.recurring.reason
    assert not cluster.qualifies and "Only 2 independent" in reason and path in reason and "Save 1 more" in reason
    assert not verdict_on(box, {**TWO, path: text}).recurring.ok


@pytest.mark.parametrize("head", ["source: readwise", 'source: "[[Stack Overflow]]"', "url: https://forum.example/"])
def test_a_source_that_many_notes_have_does_not_make_them_one(box, head):
    box.write_all({path: f"---\n{head}\n---\n" + text.split("---\n")[-1] for path, text in SWAP.items()})
    assert only_cluster(box).qualifies


def test_a_note_that_only_cites_a_clipping_is_its_own_capture(box):
    box.write_all({**SWAP, PI: "This differs from [[How to create swap space on Ubuntu]].\n\n" + SWAP[PI]})
    assert only_cluster(box).qualifies


def test_amems_own_packs_are_no_capture(box):
    notes = {**TWO, PI: add_stamp(SWAP[PI], "pack", 1)}
    assert f"{PI} is written by amem" in verdict_on(box, notes).recurring.reason
    assert clusters_of(box) == []


@pytest.mark.parametrize("paths", [[OWN, "Cold brew coffee.md", "SSH keys.md"], list(SAME_TOOL)[:3]])
def test_picked_notes_on_different_jobs_do_not_recur(box, paths):
    notes = {**SWAP, **JOBS["recipe"], **JOBS["titles that differ"], **SAME_TOOL}
    check = verdict_on(box, {path: notes[path] for path in paths}).recurring
    assert not check.ok and "is about another job" in check.reason


def test_the_flag_makes_one_note_enough(box):
    assert "--recurring" in verdict_on(box, {OWN: SWAP[OWN]}).recurring.reason
    assert verdict_on(box, {OWN: SWAP[OWN]}, recurring=True).qualifies


@pytest.mark.parametrize("head", ["amem: recurring", "Amem: Recurring", "amem: [recurring]", "amem:\n  - recurring"])
def test_the_property_makes_one_note_a_cluster(box, head):
    box.write_all({**SAME_TOOL, OWN: f"---\n{head}\n---\n{SWAP[OWN]}"})
    (cluster,) = clusters_of(box)
    assert cluster.notes == [OWN] and OWN in cluster.checks.recurring.reason
    box.write(OWN, SWAP[OWN])
    assert clusters_of(box) == []


def test_the_number_of_captures_is_a_setting(box):
    box.write_all(TWO)
    assert clusters_of(box) == []
    box.configure(clusters={"captures": 2})
    assert len(clusters_of(box)) == 1


def test_three_real_recalls_make_two_notes_recurring(box):
    box.write_all({**TWO, **SAME_TOOL})
    for query in ("mkswap", "swap memory"):
        box.run("recall", query)
    assert "2 of the 3 recall queries" in verdict_on(box, TWO).recurring.reason
    box.run("recall", "swapon", "--no-log")
    assert clusters_of(box) == []
    box.run("recall", "swapon")
    (cluster,) = clusters_of(box)
    assert set(cluster.notes) == set(TWO) and "3 distinct recall queries" in cluster.checks.recurring.reason
    assert verdict_on(box, TWO).qualifies


@pytest.mark.parametrize(
    ("queries", "minutes_apart", "recurs"),
    [
        (["add swap file", "adding a swap file linux", "swap file add ubuntu"], 2, False),
        (["add swap file", "adding a swap file linux", "swap file add ubuntu"], 600, True),
        (["add swap file", "Add swap files", "swap file, add"], 600, False),
        (["add swap file", "out of memory", "fallocate size"], 0, True),
    ],
)
def test_rewordings_within_minutes_count_once(box, queries, minutes_apart, recurs):
    box.write(OWN, SWAP[OWN])
    vault = box.open()
    for number, query in enumerate(queries):
        record_query(vault, query, [vault.find(OWN).id], at=1.7e9 + number * minutes_apart * 60)
    assert [cluster.notes for cluster in clusters_of(box)] == ([[OWN]] if recurs else [])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("https://docs.example/swap\n", "Swap.md holds little more than a link"),
        ("按照文档执行。https://docs.example/swap\n", "Swap.md holds little more than a link"),
        (
            "1. Open a shell\n2. Follow the steps at https://docs.example/swap\n3. Reboot\n",
            "Swap.md:2 sends the reader",
        ),
        ("1. Open the panel\n2. Enter the values in this screenshot: ![[a.png]]\n", "Swap.md:2 shows a step only in"),
        (SWAP[OWN] + "\nSubscribe to read the rest.\n", "Swap.md:12 breaks off"),
        ("1. Open a shell\n2. Follow [[Swap commands]]\n3. Reboot\n", "Swap.md:2 leaves steps to a linked note"),
        ("1. Open a shell\n2. Follow [[Swap [v2] commands]]\n3. Reboot\n", "Swap.md:2 leaves steps to a linked note"),
    ],
)
def test_steps_that_live_elsewhere_are_named_with_their_line(box, text, fault):
    check = verdict_on(box, {"Swap.md": text}, recurring=True).self_contained
    assert not check.ok and fault in check.reason


@pytest.mark.parametrize(
    "extra", ["See https://docs.example/swap for more details.", "参考 https://docs.example/swap", "![[free.png]]"]
)
def test_further_reading_is_no_dependence(box, extra):
    assert verdict_on(box, {"Swap.md": f"Turn it on:\n{sh('swapon -a')}\n{extra}\n"}, recurring=True).qualifies


def test_a_linked_note_fills_the_gap_while_it_can_be_read(box):
    box.write("Swap.md", "---\namem: recurring\n---\n1. Open a shell\n2. Follow [[Commands]]\n3. Reboot\n")
    assert clusters_of(box) == []
    box.write("Commands.md", sh("frob --all"))
    assert len(clusters_of(box)) == 1
    box.write("Commands.md", "---\namem: private\n---\n" + sh("frob --all"))
    assert clusters_of(box) == []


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
