"""Trees, quarantine, the ledger, halts and the summary."""

import json
import random
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest

from amem.topics import conduct as conducting
from amem.topics.plan import most_notes
from http_stand_in import Answer
from support import AMEM, snapshot, wait_for
from topics.services import CAFFEINE, STORAGE, WATER
from vault_schema.topic import set_properties

STEM = "01-how-does-storage-affect-green-tea-arxiv"


class Interrupted(BaseException):
    pass


def interrupt(tea, after, **knobs):
    """Starts a run and abandons it once a batch with `after` in it has started."""

    def announce(line):
        if after in line:
            raise Interrupted

    threads = set(threading.enumerate())
    with pytest.raises(Interrupted):
        conducting.conduct(tea.box.open(), "tea", announce=announce, **knobs)
    wait_for(lambda: set(threading.enumerate()) <= threads)
    return json.loads(tea.text(".conduct-run.json"))["run"]


def set_follow_ups(tea, lineage, follow_ups):
    path = tea.findings / f"{STEM}.levels/{lineage}.md"
    path.write_text(set_properties(path.read_text(), {"follow_ups": follow_ups}))


def test_trees_keep_their_caps_and_skip_repeats_without_renumbering(tea):
    tea.outlined(profiles="arxiv")
    interrupt(tea, "composer", depth=4)
    set_follow_ups(tea, "1", ["A?", STORAGE.upper(), "B?", "a", "Over?", "Further over?"])
    plan = tea.json("outstanding", "--depth", 4)
    assert [(job["lineage"], job["question"], job["cap"]) for job in plan["spawns"]] == [
        ("2-1", "A?", 2),
        ("2-3", "B?", 2),
    ]
    assert plan["spawns"][0]["known_questions"] == [STORAGE, "A?", "B?"]
    interrupt(tea, "composer", depth=4)
    set_follow_ups(tea, "2-3", ["C?", "D?", "E?"])
    interrupt(tea, "composer", depth=4)
    set_follow_ups(tea, "3-3-2", ["F?", "G?"])
    searches = len(tea.services.searches())
    said = tea.run("conduct", "--depth", 4).stdout
    assert tea.names("*.levels/*") == ["1.md", "2-1.md", "2-3.md", "3-3-1.md", "3-3-2.md", "4-3-2-1.md"]
    assert all("all:F" in request.query["search_query"] for request in tea.services.searches()[searches:])
    assert said.count(f"level note {STEM}.levels/1 records 6 follow-ups, over its cap of 4; trimmed 2") == 1
    assert "levels/2-3 records 3 follow-ups, over its cap of 2; trimmed 1" in said and "over its cap of 1" in said
    note = tea.document("findings/*.levels/3-3-2.md")
    assert [note.text(key) for key in ("id", "level", "depth")] == [f"tea.{STEM}.3-3-2", "3", "4"]
    assert [most_notes(depth) for depth in (1, 2, 3, 4)] == [1, 5, 13, 21]
    assert tea.document("manifest.md").number("finding_count") == 1


def test_a_failed_node_offers_a_smaller_depth_which_fetches_nothing(tea):
    tea.outlined(profiles="arxiv")
    interrupt(tea, "composer", depth=2)
    set_follow_ups(tea, "1", [WATER])
    tea.services.route("/api/query", Answer("", 503))
    said = tea.run("conduct", "--depth", 2)
    assert f"Failures:\n- {STEM} 2-1: " in said.stdout and "arXiv answered HTTP 503" in said.stdout
    assert "re-run `conduct` later; or run it with `--depth 1` to compose" in said.stdout
    assert f"batch 1: {STEM} (level 2, 2-1); 0 failed so far" in said.stderr
    assert tea.names() == [] and "- [ ]" in tea.text("outline.md")
    searches = len(tea.services.searches())
    assert tea.json("conduct", "--depth", 1)["finding_count"] == 1
    assert len(tea.services.searches()) == searches and "relative humidity" in tea.text(f"findings/{STEM}.md")


def test_a_shallow_finding_is_reported_and_the_advice_works(tea):
    tea.reach("researching")
    advice = f"{STEM} was composed at depth 1 and not re-deepened; rename findings/{STEM}.md"
    advice += f" to findings/.{STEM}.md.invalid to research it at depth 2"
    assert advice in tea.run("conduct", "--depth", 2).stdout
    (tea.findings / f"{STEM}.md").rename(tea.findings / f".{STEM}.md.invalid")
    assert tea.json("conduct", "--depth", 2)["shallow"] == []
    assert tea.document(f"findings/{STEM}.md").number("depth") == 2


def test_invalid_files_are_quarantined_under_new_names_and_keep_their_number(tea):
    tea.reach("researching", WATER, STORAGE)
    tea.edit("outline.md", f"- [x] {WATER}", f"- [ ] {CAFFEINE} — profiles: arxiv\n- [ ] {WATER}")
    finding = tea.findings / f"02{STEM[2:]}.md"
    for junk in (b"first", b"\0\1\2\3"):
        finding.write_bytes(junk)
        said = tea.run("conduct").stdout
        assert f"found {finding.stem} refused: " in said and "; quarantined and re-researched" in said
    markers = {path.name: path.read_bytes() for path in tea.findings.glob(".*")}
    assert markers == {f".{finding.name}.invalid": b"first", f".{finding.name}.2.invalid": b"\0\1\2\3"}
    assert [name[:10] for name in tea.names()] == ["01-which-w", "02-how-doe", "03-how-muc"]
    assert tea.document("manifest.md").number("finding_count") == 3 and "- [ ]" not in tea.text("outline.md")


def test_a_refused_note_that_fails_again_is_only_a_failure(tea):
    tea.outlined(profiles="arxiv")
    interrupt(tea, "composer", depth=2)
    set_follow_ups(tea, "1", [WATER])
    interrupt(tea, "composer", depth=2)
    tea.edit("findings/*.levels/2-1.md", "level: 2", "level: 3")
    tea.services.route("/api/query", Answer("", 500))
    result = tea.json("conduct", "--depth", 2)
    assert (result["refused"], [failure["spawn"] for failure in result["failures"]]) == ([], [f"{STEM}:2-1"])
    assert tea.names("*.levels/.*") == [".2-1.md.invalid"]


def test_properties_identify_a_pair_not_the_name(tea):
    tea.reach("researching")
    (tea.findings / f"{STEM}.md").rename(tea.findings / "07-mine.md")
    tea.edit("findings/07-mine.md", "## Sources", "A remark of mine.\n\n## Sources")
    tea.edit("brief.md", '["arxiv"]', '["arxiv", "openalex"]')
    tea.edit("outline.md", "profiles: arxiv", "profiles: arxiv, openalex")
    assert [Path(path).name[:7] for path in tea.json("conduct")["written"]] == ["07-how-"]
    assert "A remark of mine." in tea.text("findings/07-mine.md")


def test_skipped_pairs_say_why_and_the_rest_goes_on(tea):
    tea.configure(web={"provider": ""})
    tea.outlined(profiles="web arxiv")
    secret = "ghp_" + "a1B2c3D4e5" * 4
    tea.edit("outline.md", "web, arxiv\n", f"web, arxiv, openalex, bing\n- [ ] Is {secret} valid? — profiles: arxiv\n")
    result = tea.json("conduct")
    assert result["finding_count"] == 1 and "- [x]" not in tea.text("outline.md")
    reasons = [skipped["reason"] for skipped in result["skipped"]]
    assert reasons[:3] == [
        "no web search is configured",
        "`openalex` is not among the brief's profiles",
        "there is no profile `bing`",
    ]
    assert "secret" in reasons[3] and len(tea.services.searches()) == 1
    assert "add the profile to the brief's `source_profiles`" in tea.run("conduct").stdout
    tea.json("synthesise")
    assert "still to research: the web" in tea.text("synthesis.md")
    assert secret.lower() not in (json.dumps(result) + tea.text("synthesis.md")).lower()


def test_the_report_of_a_run_that_did_not_end(tea):
    asked = [STORAGE, WATER, "Gone tea?", "Bad tea?", CAFFEINE]
    tea.outlined(*asked, profiles="arxiv")
    run = interrupt(tea, "05-", concurrency=1)
    kept, broken, gone, bad = (name.removesuffix(".md") for name in tea.names())
    for stem in (broken, bad):
        tea.edit(f"findings/{stem}.md", "## Sources", "## Other")
    tea.edit("outline.md", "- [ ] Gone tea? — profiles: arxiv\n- [ ] Bad tea? — profiles: arxiv\n", "")
    assert tea.json("outstanding")["unfinished_run"] == run
    said = tea.run("conduct")
    report = f"""\
run {run} did not end; if it is still going, it stops at its next batch, and what it writes from now on may show as unexpected
written by run {run}; kept:
- {kept}: {STORAGE} (arxiv)
written but invalid; offered again:
- {broken}: {WATER} (arxiv) (quarantined)
- {bad} (quarantined; no outline pair asks it now)
not written; offered again:
- 05-how-much-caffeine-does-green-tea-hold-arxiv: {CAFFEINE} (arxiv)
for a question the outline no longer asks; left in place:
- {gone}
this run re-researched each spawn marked offered again, and Failures lists any it did not finish; if a run does not end, re-run `amem topic conduct tea`
"""  # noqa: E501
    assert said.stdout.startswith(report) and said.stderr.index(report) < said.stderr.index("batch 1")
    assert tea.names(".*") == [f".{broken}.md.invalid", f".{bad}.md.invalid"]
    assert len(tea.names()) == 4 and tea.json("conduct")["replaced_run"] is None


def test_a_failed_quarantine_stops_the_run_and_is_owed(tea, monkeypatch):
    tea.outlined(STORAGE, WATER, profiles="arxiv")
    interrupt(tea, "02-", concurrency=1)
    (tea.findings / f"{STEM}.md").write_text("junk")
    searches = len(tea.services.searches())

    def denied(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", denied)
        refusal = tea.json("conduct", code=1)
    assert "Permission denied" in refusal["error"] and f"to .{STEM}.md.invalid" in refusal["advice"]
    assert len(tea.services.searches()) == searches
    said = tea.run("conduct").stdout
    assert f"unexpected\nstill to quarantine from an earlier start:\n- {STEM}\n\n" in said
    assert tea.names(".*") == [f".{STEM}.md.invalid"]


@pytest.mark.parametrize("ledger", ["{", "[]", '{"run": 1}', '{"run": "a", "quarantine": ["../brief"]}'])
def test_a_corrupt_ledger_is_a_warning(tea, ledger):
    tea.outlined(profiles="arxiv")
    (tea.root / ".conduct-run.json").write_text(ledger)
    result = tea.json("conduct")
    assert "was corrupt" in result["warnings"][0] and (result["replaced_run"], result["finding_count"]) == (None, 1)


def test_a_superseded_run_stops_and_writes_nothing(tea):
    tea.outlined(profiles="openalex")
    second = {}

    def start_another(request):
        subprocess.run([*AMEM, "topic", "conduct", "tea"], check=True, capture_output=True)
        second.update(snapshot(tea.root))
        return tea.services.openalex(request)

    tea.services.route("/works", start_another, tea.services.openalex)
    assert "was superseded" in tea.json("conduct", code=1)["error"]
    assert snapshot(tea.root) == second and len(tea.names()) == 1


def test_files_that_nobody_asked_for_are_reported_and_kept(tea):
    tea.reach("researching")
    tea.json("outline", "--question", WATER)
    own = tea.findings / "02-which-water-temperature-suits-green-tea-arxiv.md"

    def meddle(request):
        tea.edit(f"findings/{STEM}.md", "40 lots", "41 lots")
        tea.box.write(f"meta/research/topics/tea/findings/{STEM}.levels/2-4.md", "stray")
        own.write_text("mine")
        return tea.services.arxiv(request)

    tea.services.route("/api/query", meddle)
    said = tea.run("conduct").stdout
    assert (
        f"something wrote {STEM} 2-4 without being asked, or changed it; inspect it before relying on the composed"
        in said
    )
    assert f"the finding of {STEM} without" in said and "appeared while it was being researched" in said
    assert own.read_text() == "mine"
    warnings = tea.json("synthesise")["warnings"]
    assert any("the quote is not in" in warning for warning in warnings) and "41 lots" not in tea.text("synthesis.md")


def test_a_changed_stored_text_is_not_quoted_from(tea):
    tea.reach("researching")
    tea.edit(".sources/*.md", "40 lots", "41 lots")
    tea.edit(f"findings/{STEM}.md", "40 lots", "41 lots")
    assert "was changed" in tea.json("synthesise")["warnings"][0] and "41 lots" not in tea.text("synthesis.md")


def test_a_spent_quota_halts_its_profile_alone(tea):
    tea.configure(web={"max_searches": 1})
    tea.outlined(STORAGE, WATER, CAFFEINE, profiles="web arxiv")
    said = tea.run("conduct", "--concurrency", 1)
    assert "Warning: the web pairs may need 3 searches, and `topics.web.max_searches` is 1" in said.stderr
    water, caffeine = "02-which-water-temperature-suits-green-tea-web", "03-how-much-caffeine-does-green-tea-hold-web"
    assert said.stdout.startswith(
        f"conduct halted: web search quota exhausted\nspawns that reported it:\n- {water}: {WATER}\n"
        f"web pairs left unfinished:\n- {water}: {WATER}\n- {caffeine}: {CAFFEINE}\nre-run `conduct`"
    )
    assert "Failures" not in said.stdout and len(tea.services.requests_to("/search")) == 1
    assert (len(tea.names()), tea.status, tea.text("outline.md").count("- [x]")) == (4, "researching", 1)
    tea.configure()
    assert tea.json("outstanding")["spawns"][0]["search_budget"] == 3
    result = tea.json("conduct")
    assert (result["finding_count"], result["round_count"], result["halts"]) == (6, 1, [])


def test_a_workers_crash_fails_only_its_pair(tea, monkeypatch):
    perform = conducting.perform
    monkeypatch.setattr(
        conducting, "perform", lambda task, *rest: 1 / 0 if task.job.question == WATER else perform(task, *rest)
    )
    tea.outlined(STORAGE, WATER, profiles="arxiv")
    result = tea.json("conduct")
    assert ([failure["code"] for failure in result["failures"]], result["finding_count"]) == (["internal_error"], 1)


def test_concurrency_is_reached_and_never_passed(tea):
    tea.outlined(*(f"Storage number {n}?" for n in range(6)), profiles="openalex")
    together, present, most = threading.Barrier(3, timeout=60), [], []

    def search(request):
        present.append(1)
        most.append(len(present))
        together.wait()
        present.pop()
        return tea.services.openalex(request)

    tea.services.route("/works", search)
    assert tea.json("conduct", "--concurrency", 3)["finding_count"] == 6 and max(most) == 3


def test_killed_at_random_points_it_loses_nothing_and_repeats_nothing(tea):
    def contents():
        paths = (path for path in tea.findings.rglob("*.md") if not path.name.startswith("."))
        return {
            path.relative_to(tea.root): path.read_text().partition("\n---\n")[2].partition("<!--")[0] for path in paths
        }

    tea.outlined(STORAGE, WATER, CAFFEINE, profiles="arxiv openalex")
    shutil.copytree(tea.root, fresh := tea.box.root / "fresh")
    tea.json("conduct", "--depth", 2)
    expected = contents()
    chance, kills = random.Random(7), 0
    for _ in range(2):
        shutil.rmtree(tea.root)
        shutil.copytree(fresh, tea.root)
        written = {}
        while True:
            goal = len(written) + chance.randint(1, 4)
            process = subprocess.Popen(
                [*AMEM, "topic", "conduct", "tea", "--depth", "2"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            while process.poll() is None and len(list(tea.findings.rglob("*.md"))) < goal:
                time.sleep(0.002)
            time.sleep(chance.random() * 0.01)
            process.kill()
            code = process.wait()
            now = {path: state for path, state in snapshot(tea.findings).items() if path.suffix == ".md"}
            assert written.items() <= now.items() and contents().items() <= expected.items()
            written = now
            if code == 0 or tea.status == "researching":
                break
            assert code == -9
            kills += 1
        assert contents() == expected and not list(tea.findings.rglob("*.invalid"))
        assert tea.document("manifest.md").number("finding_count") == 6
    assert kills >= 2
