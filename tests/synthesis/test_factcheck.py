import re

import pytest

from mcp_server.client import connected
from support import SHARED_DATA, copy_tree, needs_shared_data
from synthesis.planted import PLANTED

KICKOFF = "Atlas/Kickoff.md"


@pytest.fixture(params=["findings", "brief", "saved pour", "redirected pour"])
def cited(box, request):
    """A file that cites the kickoff's `The cache TTL is 300 seconds.` or its decision."""
    box.write_all(PLANTED)
    if "pour" not in request.param:
        box.run("aggregate", "Atlas", "--out", box.vault / "pack")
        return box.vault / f"pack/{request.param}.md"
    file = box.vault / "Caching.md"
    if request.param == "saved pour":
        box.run("pour", "caching", "--graph", "--sources", "--out", file)
    else:
        file.write_text(box.run("pour", "caching", "--graph", "--sources").stdout)
    return file


def statuses(checked):
    return {status for status, count in checked["counts"].items() if count}


def test_untouched_notes_are_intact_however_the_file_is_saved(box, cited):
    checked = box.json("factcheck", cited)
    assert checked["ok"] and statuses(checked) == {"intact"} and len(checked["citations"]) > 8
    cited.write_bytes(cited.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    box.write(KICKOFF, ("\ufeff" + PLANTED[KICKOFF]).replace("\n", "\r\n"))
    assert box.json("factcheck", cited) == checked


def test_moved_lines_and_renamed_notes(box, cited):
    has_lines = ":L" in cited.read_text()
    box.write(KICKOFF, PLANTED[KICKOFF].replace("## Caching", "Intro.\n\n## Caching"))
    checked = box.json("factcheck", cited)
    assert statuses(checked) == ({"intact", "moved"} if has_lines else {"intact"})
    assert any(one["now"] == f"{KICKOFF}:L15" for one in checked["citations"])
    (box.vault / KICKOFF).rename(box.vault / "Start.md")
    checked = box.json("factcheck", cited)
    assert checked["ok"] and any(one["now"] == "Start.md:L15" for one in checked["citations"])


def test_a_changed_sentence_is_shown_beside_the_old_one(box, cited):
    box.write(KICKOFF, PLANTED[KICKOFF].replace("300 seconds", "900 seconds"))
    assert statuses(box.json("factcheck", cited, code=1)) == {"intact", "changed"}
    shown = box.run("factcheck", cited, code=1).stdout
    assert "was: The cache TTL is 300 seconds.\n        now: The cache TTL is 900 seconds." in shown


@pytest.mark.parametrize("fate", ["deleted", "emptied", "private", "excluded"])
def test_what_is_gone_is_never_shown(box, cited, fate):
    if fate == "deleted":
        (box.vault / KICKOFF).unlink()
    elif fate == "excluded":
        box.configure(exclude=[KICKOFF])
    else:
        box.write(
            KICKOFF, "Cleared." if fate == "emptied" else PLANTED[KICKOFF].replace("type:", "amem: private\ntype:")
        )
    assert statuses(box.json("factcheck", cited, code=1)) == {"intact", "gone"}
    shown = box.run("factcheck", cited, code=1).output + box.run("factcheck", cited, "--json", code=1).output
    assert not re.search("300 seconds|already operates", shown)


def test_a_quote_that_was_tampered_with_is_caught(box, cited):
    cited.write_text(cited.read_text().replace("The cache TTL is 300 seconds.", "The cache TTL is 3 seconds.", 9))
    assert box.json("factcheck", cited, code=1)["counts"]["changed"]


def test_other_files_are_refused(box):
    box.write_all({**PLANTED, "Diary.md": "---\namem: private\n---\nA walrus [Entry 12345678]"})
    assert "holds no citation" in box.run("factcheck", "Garden", code=1).stderr
    assert "is no file and no skill" in box.run("factcheck", "nowhere.md", code=1).stderr
    assert "is private" in box.run("factcheck", "Diary.md", code=1).stderr


def test_a_remote_caller_reads_nothing_outside_the_vault(box):
    (box.root / "outside.md").write_text("The safe opens with code 4417 on weekdays.")
    box.write("p/findings.md", '## Claim: x\n- "The safe opens with code 1 on weekdays." — S1 (../../outside.md:L1)')
    assert box.json("factcheck", "p", code=1)["counts"]["changed"] == 1
    with connected() as agent:
        [verdict] = agent.call("factcheck", target="p")["citations"]
        assert (verdict["status"], verdict["current"]) == ("gone", "")
        assert "not in the vault" in agent.refusal("factcheck", target="../outside.md")


def test_a_research_file(box):
    box.copy_sample()
    box.run("sync")
    file = next(file for file in sorted(box.vault.rglob("research.md")) if ":L" in file.read_text())
    checked = box.json("factcheck", file)
    assert checked["kind"] == "research" and statuses(checked) == {"intact"}
    name = next(one["now"] for one in checked["citations"] if one["quote"]).rpartition(":")[0]
    source = next(path for path in box.vault.rglob("*.md") if path.as_posix().endswith(f"/{name}"))
    source.write_text(source.read_text().replace("\n\n", "\n\n\n\n"))
    assert "moved" in statuses(box.json("factcheck", file))
    source.write_text("---\namem: private\n---\n" + source.read_text())
    gone = [one for one in box.json("factcheck", file, code=1)["citations"] if one["status"] == "gone"]
    assert gone and not any(one["quote"] for one in gone)


def test_a_topic_finding(box):
    box.write_all(PLANTED)
    box.write("t/manifest.md", "")
    box.write("t/.sources/1a.md", "Basil dislikes cold nights.\n")
    quotes = (("Basil dislikes cold nights.", ".sources/1a.md:L1"), ("Tomatoes need ten hours of sun", "Garden.md:L3"))
    body = "".join(f"> {text}\n>\n> — [T](https://example.com) `{place}`\n\n" for text, place in quotes)
    box.write("t/findings/01-sun-web.md", f"---\ntype: topic-research\nkind: finding\n---\n## Findings\n\n{body}")
    checked = box.json("factcheck", "t/findings/01-sun-web.md", code=1)
    assert [(one["status"], one["line"]) for one in checked["citations"]] == [("intact", 7), ("changed", 11)]


def test_a_skill_goes_to_the_skill_audit(box):
    box.copy_sample()
    box.run("sync")
    draft = min((box.vault / "amem/skill-drafts").glob("*.md"))
    audit = box.json("factcheck", draft.stem)
    assert audit["ok"] and audit["steps"]


@needs_shared_data
def test_real_notes_give_pours_and_packs_that_pass(box):
    for folder in ("docker", "pytest", "fly", "github-actions", "sqlite"):
        copy_tree(SHARED_DATA / "til/vault" / folder, box.vault / folder)
    for folder in ("docker", "pytest", "fly", "github-actions", "sqlite"):
        poured = box.json("pour", folder, "--out", f"{folder}.md")
        (box.root / "plain.md").write_text(poured["markdown"])
        pack = box.json("aggregate", folder, "--out", f"packs/{folder}")
        assert poured["sections"]["contradictions"] == [] and pack["contradicted"] == 0
        assert box.json("aggregate", folder, "--out", f"packs/{folder}")["written"] == []
        for file in (f"{folder}.md", "plain.md", f"packs/{folder}", f"packs/{folder}/brief.md"):
            checked = box.json("factcheck", file)
            assert statuses(checked) == {"intact"} and len(checked["citations"]) > 4
