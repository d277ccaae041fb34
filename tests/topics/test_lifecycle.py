"""The verbs, their order and their refusals."""

import re
import shutil
from pathlib import Path

import pytest

from amem.cli import output
from amem.evidence.verify import check_quote
from amem.text.document import Citation, Document
from support import snapshot
from topics.services import CAFFEINE, STORAGE, WATER
from vault_schema.topic import parse_document, violations
from vault_schema.topic_claims import parse_passages

SECRET = "ghp_" + "a1B2c3D4e5" * 4


def test_from_brief_to_complete_at_depth_2_and_reopened(tea):
    assert tea.brief(STORAGE, WATER, profiles="web,openalex,arxiv")["status"] == tea.status == "briefed"
    assert (tea.json("outline")["outcome"], tea.status) == ("wrote", "outlined")
    result = tea.json("conduct", "--depth", 2)
    assert (result["finding_count"], result["round_count"], result["failures"]) == (6, 1, [])
    assert [warning.partition(";")[0] for warning in result["warnings"]] == [
        "with no model, no follow-up questions are raised"
    ]
    assert tea.names("01-*.md") == [
        f"01-how-does-storage-affect-green-tea-{name}.md" for name in ("arxiv", "openalex", "web")
    ]
    assert tea.names("01-*web.levels/*") == ["1.md"]
    assert f"- [x] {WATER} — profiles: web, openalex, arxiv" in tea.text("outline.md")
    assert not (tea.root / ".conduct-run.json").exists()
    tea.json("synthesise")
    assert (tea.json("finalise")["status"], tea.document("manifest.md").text("primary")) == ("complete", "synthesis.md")

    kinds, quotes = set(), 0
    for path in tea.root.rglob("*.md"):
        if ".sources" not in path.parts:
            document = parse_document(path.read_text())
            kinds.add(document.kind)
            assert violations(document, document.kind) == []
            for quote in (q for one in parse_passages(document.sections.get("findings", "")) for q in one.quotes):
                stored = Document(quote.path, (tea.root / quote.path).read_text())
                assert check_quote(stored, quote.text, Citation(quote.path, quote.first_line, quote.last_line)) is None
                quotes += 1
    assert len(kinds) == 6 and quotes > 20
    dossier = tea.text("synthesis.md")
    assert dossier.lower().count("doi: 10.5555/tea.1") == 1
    assert "(https://arxiv.org/abs/2401.00001) — tier-2 (also tier-1) — arXiv" in dossier
    assert not re.search(r"\bround \d", dossier, re.I)

    before = snapshot(tea.findings)
    said = tea.run("outline", "--question", CAFFEINE).stdout
    assert "Appended Round 2" in said
    assert "This set was complete; appending a round reopened it to researching." in said
    assert "run `amem topic conduct tea`, then `amem topic synthesise tea`" in said
    manifest = tea.document("manifest.md")
    assert [manifest.text(key) for key in ("status", "primary", "round_count")] == ["researching", "synthesis.md", "1"]
    assert tea.json("conduct")["round_count"] == 2
    assert before.items() <= snapshot(tea.findings).items()
    assert tea.document("findings/03-*-web.md").number("round") == 2
    tea.json("synthesise")
    assert tea.document("synthesis.md").number("rounds_covered") == 2
    assert "30 milligrams" in tea.text("synthesis.md")
    assert tea.json("finalise")["status"] == "complete"


@pytest.mark.parametrize(
    ("status", "verb", "said"),
    [
        ("briefed", "conduct", "outlined, researching, synthesised or complete; tea is briefed"),
        ("briefed", "synthesise", "researching or synthesised; tea is briefed"),
        ("outlined", "synthesise", "researching or synthesised; tea is outlined"),
        ("complete", "synthesise", "researching or synthesised; tea is complete"),
        *((status, "finalise", f"synthesised; tea is {status}") for status in ("briefed", "researching", "complete")),
    ],
)
def test_a_verb_out_of_order_is_refused_and_changes_nothing(tea, status, verb, said):
    tea.reach(status)
    before = snapshot(tea.root)
    refusal = tea.json(verb, code=1)
    assert said in refusal["error"]
    assert verb != "finalise" or "synthesise tea" in refusal["advice"]
    assert snapshot(tea.root) == before


def test_conduct_needs_a_focus_area_and_synthesise_a_finding(tea):
    tea.configure(web={"provider": ""})
    tea.reach("researching", profiles="web")
    assert tea.document("manifest.md").number("round_count") == 0
    assert "at least one valid finding" in tea.json("synthesise", code=1)["error"]
    tea.edit("outline.md", f"- [ ] {STORAGE} — profiles: web", "")
    assert "at least one focus area" in tea.json("conduct", code=1)["error"]


@pytest.mark.parametrize("status", ["synthesised", "complete"])
def test_a_conduct_with_nothing_to_do_still_reopens(tea, status):
    tea.reach(status)
    said = tea.run("conduct").stdout
    assert f"This set was {status}; conduct reopened it" in said and "synthesise tea` to refresh" in said
    assert (tea.status, len(tea.services.searches())) == ("researching", 1)


def test_the_freshness_gate(tea):
    tea.reach("synthesised")
    manifest = tea.text("manifest.md")
    tea.json("outline", "--question", WATER)
    tea.json("conduct")
    current = tea.text("manifest.md")
    (tea.root / "manifest.md").write_text(manifest)  # as a crash before the last write leaves it
    before = snapshot(tea.root)
    refusal = tea.json("finalise", code=1)
    assert (
        "`finding_count: 1`, and disk has 2" in refusal["error"]
        and "`round_count: 1`, and disk has 2" in refusal["error"]
    )
    assert "Reopen it" in refusal["advice"] and snapshot(tea.root) == before
    (tea.root / "manifest.md").write_text(current.replace('"researching"', '"synthesised"'))
    assert "`rounds_covered: 1`, and findings reach round 2" in tea.json("finalise", code=1)["error"]
    (tea.root / "manifest.md").write_text(manifest)
    assert tea.json("conduct")["written"] == []
    tea.json("synthesise")
    tea.json("finalise")


def test_a_crash_between_outline_and_manifest_heals(tea):
    tea.reach("synthesised")
    manifest = tea.text("manifest.md")
    tea.json("outline", "--question", WATER)
    (tea.root / "manifest.md").write_text(manifest)
    tea.json("finalise")
    result = tea.json("outline")
    assert (result["outcome"], result["round"], tea.status) == ("revised", 2, "researching")
    assert "Round 3" not in tea.text("outline.md") and WATER in tea.text("outline.md")


def test_finalise_changes_only_the_status_and_keeps_the_users_additions(tea):
    tea.reach("synthesised")
    tea.edit("manifest.md", "schema_version: 1\n", "schema_version: 1\nmine: yes # kept\n")
    tea.edit("manifest.md", "## Status", "My remark.\n\n## Status")
    before, lines = snapshot(tea.root), set(tea.text("manifest.md").splitlines())
    tea.json("finalise")
    assert [path.name for path, _ in snapshot(tea.root).items() - before.items()] == ["manifest.md"]
    changed = {line.partition(":")[0] for line in lines - set(tea.text("manifest.md").splitlines())}
    assert changed - {"last_updated"} == {"status", "**Status"}


def test_synthesising_again_is_quiet_and_an_edited_dossier_is_kept(tea):
    tea.reach("synthesised")
    tea.edit("synthesis.md", "## Findings", "My own summary.\n\n## Findings")
    before = snapshot(tea.root)
    assert not tea.json("synthesise")["changed"] and snapshot(tea.root) == before
    tea.json("outline", "--question", WATER)
    tea.json("conduct")
    assert tea.json("synthesise")["path"].endswith("synthesis.new.md")
    assert "My own summary." in tea.text("synthesis.md") and "theanine" in tea.text("synthesis.new.md")
    assert "synthesis.new.md" in tea.json("finalise", code=1)["error"]
    (tea.root / "synthesis.new.md").replace(tea.root / "synthesis.md")
    tea.json("finalise")


def test_brief(tea):
    stale = tea.root.with_name(".tea.tmp")
    stale.mkdir(parents=True)
    (stale / "left-over.md").write_text("x")
    result = tea.box.json("topic", "brief", "Tea", "--parent", "work-item:0001")
    assert (result["profiles"], result["warnings"]) == (["web"], [])
    assert sorted(path.name for path in tea.root.parent.rglob("*")) == ["brief.md", "manifest.md", "tea"]
    assert 'parent: "work-item:0001"' in tea.text("manifest.md") and "relates_to" not in tea.text("manifest.md")
    before = snapshot(tea.root)
    refusal = tea.box.json("topic", "brief", "TEA!", code=1)
    assert str(tea.root) in refusal["error"] and "different slug" in refusal["advice"]
    assert snapshot(tea.root) == before
    assert tea.json("outline")["focus_areas"] == [{"question": "Tea", "profiles": ["web"]}]


def test_brief_advises_and_refuses(tea):
    tea.configure(web={"provider": ""})
    warnings = tea.box.json("topic", "brief", "绿茶 storage", "--profile", "web", "--profile", "OpenAlex")["warnings"]
    assert "no web search" in warnings[0] and "api_key_env" in warnings[1]
    assert tea.root.with_name("绿茶-storage").is_dir()
    for args, said in [
        (["?!"], "needs a subject"),
        (["x", "--profile", "bing"], "no profile `bing`"),
        (["x", "--question", SECRET], "secret"),
        (["x" * 1001], "too long"),
    ]:
        assert said in tea.box.json("topic", "brief", *args, code=1)["error"]
    tea.box.configure(generate=False)
    assert "generate: false" in tea.box.json("topic", "brief", "x", code=1)["error"]
    assert len(list(tea.root.parent.iterdir())) == 1


def test_a_failed_rename_leaves_no_half_written_set(tea, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "rename", full)
    assert "No space" in tea.box.json("topic", "brief", "Tea", code=1)["error"]
    assert list(tea.root.parent.iterdir()) == []


def test_the_interview(tea, monkeypatch):
    monkeypatch.setattr(output, "may_prompt", lambda: True)
    answers = ["What to stock", "Loose leaf only", "One page", STORAGE, WATER, "", "bing", "web, arxiv"]
    said = tea.box.run("topic", "brief", "Tea", stdin="\n".join(answers) + "\n").stdout
    assert all(word in said for word in ("decision", "scope", "openalex", "Choose from"))
    brief = tea.document("brief.md")
    assert (brief.sections["scope"], brief.texts("source_profiles")) == ("Loose leaf only", ["web", "arxiv"])
    assert brief.sections["questions"] == f"- {STORAGE}\n- {WATER}"
    assert "decision" not in tea.box.run("topic", "brief", "Tea", code=1).output


def test_a_set_is_found_by_slug_folder_or_document(tea):
    tea.reach("researching")
    for name in ("tea", "Tea", tea.root, "meta/research/topics/tea/", tea.findings / tea.names()[0]):
        assert tea.box.json("topic", "outstanding", name)["slug"] == "tea"
    for name in ("coffee", "..", tea.box.root):
        assert tea.box.json("topic", "outline", name, code=1)["advice"] == "The topics are: tea."


def test_a_broken_manifest_is_named_and_stops_no_other_topic(tea):
    tea.reach("outlined")
    shutil.copytree(tea.root, tea.root.with_name("other"))
    tea.edit("manifest.md", '"outlined"', '"done"')
    assert "manifest.md is not a valid manifest: `status` must be briefed or" in tea.json("conduct", code=1)["error"]
    listed = tea.box.json("topic", "outstanding")["topics"]
    assert [(one["slug"], one["status"], one["unanswered"]) for one in listed] == [
        ("other", "outlined", 1),
        ("tea", None, 0),
    ]
    tea.edit("manifest.md", "schema_version: 1", "schema_version: 2")
    assert "newer format" in tea.json("conduct", code=1)["error"]


@pytest.mark.parametrize("value", ["0", "-3", "2.5", "99.0", "many"])
def test_a_malformed_knob_clamps_to_1(tea, value):
    tea.outlined(STORAGE, WATER)
    result = tea.json("outstanding", "--depth", value, "--concurrency", value)
    assert (result["depth"], result["concurrency"]) == (1, 1)
    assert result["warnings"] == [
        f"topics.{name} must be a positive integer, got '{value}' — clamping to 1" for name in ("depth", "concurrency")
    ]
    tea.configure(breadth=value)
    said = tea.run("outline")
    assert f"Warning: topics.breadth must be a positive integer, got '{value}' — clamping to 1" in said.stderr
    assert WATER not in tea.text("outline.md")


def test_ceilings_flags_and_empty_knobs(tea):
    tea.outlined(profiles="arxiv")
    tea.configure(depth=11, concurrency=50, max_workers=6)
    result = tea.json("outstanding")
    assert (result["depth"], result["concurrency"]) == (10, 6)
    assert result["warnings"][0] == "topics.depth must be at most 10, got '11' — clamping to 10"
    assert "must be at most 6 (topics.max_workers)" in result["warnings"][1]
    assert tea.json("outstanding", "--depth", 3)["depth"] == 3
    assert "Warning: topics.depth must be at most 10, got '12'" in tea.run("conduct", "--depth", 12).stderr
    assert tea.json("outline", "--breadth", 5000)["warnings"] == []
    before = snapshot(tea.root)
    for empty in ("", None):
        tea.configure(depth=empty)
        assert "missing or unreadable: topics.depth is empty" in tea.json("conduct", code=1)["error"]
    assert "topics.breadth is empty" in tea.json("outline", "--breadth", "", code=1)["error"]
    assert snapshot(tea.root) == before


def test_a_misplaced_flag_is_ignored_with_a_note(tea):
    tea.brief(STORAGE, WATER, profiles="arxiv")
    said = tea.run("outline", "--depth", 0, "--concurrency", 1)
    assert said.stderr.splitlines() == [
        f"Note: --{name} belongs to `conduct`; `outline` ignores it." for name in ("depth", "concurrency")
    ]
    assert "Note: --breadth belongs to `outline`" in tea.run("conduct", "--breadth", 1).stderr
    assert len(tea.names()) == 2
