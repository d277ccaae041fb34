import pytest
from skills_ref.validator import validate_metadata

from amem.skills.find.naming import slug_of
from clusters.cluster_notes import ALL, ESSAYS, JOBS, SAME_TOOL, SWAP, sh
from clusters.finding import clusters_of, groups_of, how_tos, near_misses, only_cluster


@pytest.mark.parametrize("similarity", [0.04, 0.05, 0.06])
def test_every_job_is_found_among_the_others_and_nothing_else(box, similarity):
    box.configure(clusters={"similarity": similarity})
    box.write_all(ALL)
    assert groups_of(box) == {frozenset(notes) for notes in JOBS.values()}


@pytest.mark.parametrize("job", JOBS)
def test_three_notes_alone_in_a_vault_are_found(box, job):
    box.write_all(JOBS[job])
    assert groups_of(box) == {frozenset(JOBS[job])}


@pytest.mark.parametrize("tool", ["Git", "Docker", "ffmpeg"])
def test_a_shared_tool_is_no_shared_job_even_when_linked_and_tagged(box, tool):
    notes = [path for path in SAME_TOOL if tool in path]
    box.write_all({path: f"---\ntags: [{tool}]\n---\n{SAME_TOOL[path]}\n[[{tool}]]\n" for path in notes})
    assert clusters_of(box) == []


def test_links_that_amem_added_change_nothing(box):
    box.write_all({**SAME_TOOL, **SWAP})
    before = [(cluster.notes, cluster.score) for cluster in clusters_of(box, "--all")]
    related = "---\namem_related:\n" + "".join(f'  - "[[{path[:-3]}]]"\n' for path in [*SAME_TOOL, *SWAP]) + "---\n"
    box.write_all({path: related + text for path, text in SAME_TOOL.items()})
    assert [(cluster.notes, cluster.score) for cluster in clusters_of(box, "--all")] == before


def test_essays_are_no_capture_of_a_job(box):
    essay = "Swap is disk space that stands in for memory. A swap file is slower than memory, and fstab lists it.\n"
    box.write_all({**dict(list(SWAP.items())[:2]), "What a swap file is.md": essay, **ESSAYS})
    near = only_cluster(box)
    assert (len(near.notes), near.qualifies) == (2, False)
    assert near_misses(box) == [set(near.notes)]


@pytest.mark.parametrize(
    "name", ["Daily/2026-03-0{}.md", "Templates/Swap {}.md", "Meetings/2026-03-0{} ops.md", "Standup 2026-03-0{}.md"]
)
def test_daily_notes_logs_and_templates_yield_nothing(box, name):
    box.write_all({name.format(day): text.split("---\n")[-1] for day, text in enumerate(SWAP.values(), 1)})
    assert clusters_of(box) == near_misses(box) == []
    assert how_tos(box) == []


SKELETON = "## Routine\n\n1. Open the ticket queue\n2. Check the night's alerts\n3. Update the board\n\n## Findings\n\n"
FINDINGS = ["The printer jams.", "Bo is away.", "Lunch moved.", "A quiet day.", "New badges came.", "The lift broke."]


@pytest.mark.parametrize("count", [3, 6])
def test_a_shared_skeleton_is_no_recurring_job(box, count):
    box.write_all({f"Shift {name}.md": SKELETON + text for name, text in zip("ABCDEF"[:count], FINDINGS, strict=False)})
    assert clusters_of(box) == []


def test_boilerplate_around_real_notes_does_not_join_them(box):
    footer = "\n## Before you start\n\n1. Ask the duty engineer for approval\n2. Record the change in the register\n"
    footer += sh("changectl announce --channel ops")
    box.write_all({path: text + footer for path, text in SAME_TOOL.items()} | SWAP)
    assert groups_of(box) == {frozenset(SWAP)}


@pytest.mark.parametrize("unit", ["[", "`", "<", "[[a", "](", "' ", "1. a\n", "$ a '\n", "```\n", "安装", "A"])
def test_a_hostile_note_does_not_stop_the_rest(box, unit):
    text = unit * (150_000 // len(unit))
    box.write_all({**SWAP, "a.md": f"---\namem: recurring\nurl: https://a.example/a\n---\n# {text}\n\n{text}"})
    box.write("b.md", sh(text))
    assert frozenset(SWAP) in groups_of(box)


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("Untrack a file without deleting it", "untrack-file-without-deleting"),
        ("使用 rsync 备份服务器", "shiyong-rsync-beifenfuwuqi"),
        ("红烧肉", "hongshaorou"),
        ("Wymiana łańcucha", "wymiana-lancucha"),
        ("Настройка почты", "nastroika-pochty"),
        ("synced", "synced-job"),
        ("2024", "2024-job"),
        ("🎉 --- ../..", "untitled-job"),
        ("x" * 200, "x" * 50),
    ],
)
def test_slugs_are_valid_skill_names(name, slug):
    assert slug_of(name) == slug
    assert validate_metadata({"name": slug, "description": "What it does."}) == []


def test_an_alias_in_latin_letters_names_a_chinese_skill(box):
    box.write(
        "泡茶.md", "---\namem: recurring\naliases: [Brew green tea]\n---\n1. 加热水\n2. 放入茶叶\n3. 等待两分钟\n"
    )
    cluster = only_cluster(box)
    assert (cluster.name, cluster.slug) == ("泡茶", "brew-green-tea")


def test_a_secret_in_a_title_reaches_no_name_slug_or_how_to(box):
    key = "sk-ant-api03-" + "q7Zp2Lm9Xw4Rt6Yb" * 3
    box.write("a.md", f"---\namem: recurring\n---\n# {key}\n" + sh("frob --a", "frob --b"))
    box.write("b.md", f"# Rotate ghp_{'q7Zp5Nc1Kd83' * 3} now\n" + sh("rotate --a", "rotate --b"))
    found = repr([clusters_of(box, "--all"), how_tos(box)])
    assert "Rotate" in found and "q7zp" not in found.lower()


def test_the_ranking_puts_the_users_word_first(box):
    marked = "---\namem: recurring\n---\n" + SAME_TOOL["Docker disk usage.md"]
    box.write_all({**JOBS["Korean"], **SWAP, "Docker disk usage.md": marked})
    ranked = [set(cluster.notes) for cluster in clusters_of(box)]
    assert ranked[0] == {"Docker disk usage.md"} and len(ranked) == 3


def test_the_best_how_tos_are_rich_stand_alone_and_in_no_skill_yet(box):
    rich = "".join(f"Run part {n}:\n{sh(f'frob --part {n}')}\n" for n in range(5))
    thin = "Stop it.\n" + sh("grok --stop") + "\nStart it.\n" + sh("grok --start")
    pointer = "1. Open the box\n2. Follow the steps in [the video](https://video.example/1)\n"
    box.write_all(
        {**SWAP, **ESSAYS, "Rebuild frob.md": rich, "Rebuild frob 1.md": rich, "Grok.md": thin, "Box.md": pointer}
    )
    assert [(how_to.title[:12], how_to.steps) for how_to in how_tos(box)] == [("Rebuild frob", 5), ("Grok", 2)]


def test_a_cluster_is_found_by_id_slug_or_name(box):
    box.write_all({**SWAP, **dict(list(JOBS["recipe"].items())[:2])})
    (cluster,) = clusters_of(box)
    for reference in (cluster.id, cluster.slug, cluster.name.upper()):
        assert box.json("skills", "show", reference)["slug"] == cluster.slug
    assert [box.json("clusters")[count] for count in ("qualifying", "total")] == [1, 2]
    assert "amem skills list" in box.json("skills", "show", "' or 1 --", code=1)["advice"]
