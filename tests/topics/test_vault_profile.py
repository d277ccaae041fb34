"""Research in the user's own notes, and how a set sits in the vault."""

import re

import pytest

from model_stand_in import ModelStandIn
from support import snapshot
from vault_schema.topic_claims import parse_passages

QUESTION = "How do I restore a Postgres backup?"
SECRET = "ghp_" + "a1B2c3D4e5" * 4
FIX = "The fix is to restore the Postgres backup into an empty zanzibar database:"
RESTORE = f"""\
# Restoring a Postgres backup

I wanted to restore a Postgres backup and got this error:

```
ERROR: relation "orders" already exists
```

{FIX}

```bash
createdb scratch
pg_restore -d scratch last.dump
```

Restore the Postgres backup with the token {SECRET} when it is remote.

- [ ] restore the Postgres backup from last week some time soon
"""


@pytest.fixture
def notes(tea):
    tea.box.write_all(
        {
            "How to/Restore (db).md": RESTORE,
            "Diary.md": "---\namem: private\n---\nI restore each Postgres backup with the word quokka in mind.\n",
            "Bread.md": "# Bread\n\nA backup loaf in the freezer is never a waste of space.\n",
        }
    )
    return tea


def test_it_quotes_the_answer_with_its_command_and_true_lines(notes):
    before = snapshot(notes.box.vault)
    notes.reach("complete", QUESTION, "How do I tune a piano?", profiles="vault")
    passage, caveat = parse_passages(notes.document("findings/01-*.md").sections["findings"])
    assert caveat.statement.startswith("No model has read")
    (quote,) = passage.quotes
    assert (quote.text, quote.code, quote.language) == (
        FIX,
        "createdb scratch\npg_restore -d scratch last.dump",
        "bash",
    )
    assert (quote.path, quote.first_line, quote.last_line) == ("How to/Restore (db).md", 9, 13)
    assert notes.document("findings/02-*.md").sections["sources"] == "None found."
    assert "How do I tune a piano? (no direct answer)" in notes.text("synthesis.md")
    assert not (notes.root / ".sources").exists() and notes.services.requests == []
    assert before.items() <= snapshot(notes.box.vault).items()
    links = notes.box.json("links", "meta/research/topics/tea/synthesis.md")
    assert "How to/Restore (db).md" in [link["path"] for link in links["out"]] and links["unresolved"] == []


def test_a_note_on_another_product_is_no_answer(notes):
    notes.reach("researching", "How do I restore a MariaDB backup?", profiles="vault")
    assert notes.document("findings/01-*.md").sections["sources"] == "None found."


def test_evidence_keeps_to_the_subject_and_holds_no_copy(tea, agent):
    text = " ".join(f"Green tea from garden g{n}x keeps its colour in a sealed tin." for n in range(40))
    tea.box.write_all({"Tins again.md": text})
    tea.box.write_all({"Paint.md": "A sealed tin is good for paint.", "Bread.md": "Knead it well."})
    for name in ("Tins", "Highlights"):
        said = f"{text} Paper lets in air." if name == "Tins" else "Green tea keeps its colour in a sealed tin."
        tea.box.write(
            f"{name}.md", f"---\ntitle: On tins\nauthor: Ada Quill\nsource: https://tea.test/{name}\n---\n{said}"
        )
    tea.outlined("Does a sealed tin keep the colour?", profiles="vault")
    assert [one["details"]["note"] for one in agent.call("finding")["evidence"]] == ["Tins.md"]


def test_the_writer_of_a_dossier_is_told_of_a_missing_finding(notes, agent):
    notes.outlined(QUESTION, "How do I tune a piano?", profiles="vault")
    written = claims("Use an empty database.", "into an empty zanzibar database")
    agent.call("finding", spawn=agent.call("finding")["spawn"], claims=written)
    assert "no finding yet for “How do I tune a piano?”" in agent.call("synthesis")["warnings"][0]
    result = agent.call("synthesis", overview=written, claims=written)
    assert result["next_step"] == "read it, then call amem_topic with `action: finalise`"


def test_an_agent_is_not_invited_to_raise_what_will_not_be_researched(notes, agent):
    notes.brief(QUESTION, profiles="vault")
    outlined = agent.call("outline", focus_areas=[{"question": QUESTION, "profiles": ["vault"]}])
    assert outlined["next_step"] == "call amem_topic_write with `document: finding`"
    for depth, cap in ((1, 0), (2, 4)):
        assignment = agent.call("finding", depth=depth)
        assert assignment["context"]["cap"] == cap and ("follow-up" in assignment["instructions"]) == bool(cap)


def test_evidence_follows_recall_and_holds_no_index_or_scrap(tea, agent):
    steps = "\n\nTherefore:\n\n![](https://img.test/a.png)\n\n".join(f"Step s{n}x. " * 400 for n in range(20))
    tea.box.write("Restore a Postgres backup.md", f"{steps}\n\nRestore a Postgres backup into an empty database.\n")
    tea.box.write("Shop.md", "The green tea shop has a Postgres backup that nobody has tried to restore.\n")
    tea.box.write("Index.md", "".join(f"- [[Note {n}]] restore a Postgres backup of green tea\n" for n in range(6)))
    question = "How do I restore a Postgres backup for tea?"
    tea.outlined(question, profiles="vault")
    evidence = agent.call("finding")["evidence"]
    ranked = [hit["path"] for hit in tea.box.json("recall", question)["results"] if hit["path"].count("/") == 0]
    assert [one["details"]["note"] for one in evidence] == [path for path in ranked if path != "Index.md"]
    assert len(ranked) == 3 and "img.test" not in str(evidence) and "[…]\\nTherefore:" not in str(evidence)


def test_a_dossier_is_prose_whose_quotes_are_kept_beside_it_and_still_audited(notes, agent):
    notes.box.write("Bread.md", "# Bread\n\n\t* A frozen loaf keeps for a month.\n\nthaws slowly in a cloth.\n")
    notes.reach("researching", QUESTION, profiles="vault")
    agent.call("synthesis")
    restore = claims("Use an empty database.", "into an empty zanzibar database")
    table = {"heading": "Ways", "columns": "Way | Effect"}
    rows = [
        claims("Freeze | A loaf keeps", "A frozen loaf keeps", "Bread.md")[0] | table,
        claims("| Thaw | It thaws slowly |", "thaws slowly", "Bread.md")[0] | table,
    ]
    for faulty, reason in (
        (claims("I think of a quokka.", "with the word quokka", "Diary.md"), "not among the evidence"),
        (claims("It is about bread.", "Bread", "Bread.md"), "only a heading"),
        ([restore[0] | table], "a cell for each"),
    ):
        assert reason in agent.refusal("synthesis", overview=restore, claims=faulty)
    agent.call("synthesis", overview=restore + claims("A loaf keeps.", "frozen loaf", "Bread.md"), claims=rows)
    sections, bread = notes.document("synthesis.md").sections, "[(2)](Bread.md)"
    restore = "[(1)](How%20to/Restore%20%28db%29.md)"
    assert sections["overview"] == f"Use an empty database. {restore}\n\nA loaf keeps. {bread}"
    assert sections["findings"] == (
        "### Ways\n\n| Way | Effect |\n| --- | --- |\n"
        f"| Freeze | A loaf keeps {bread} |\n| Thaw | It thaws slowly {bread} |"
    )
    assert "tier" not in sections["sources"] and "frozen" not in sections["sources"]
    assert "- path: `How to/Restore (db).md`" in sections["sources"]
    assert "A loaf keeps.\n\n> A frozen loaf keeps for a month." in notes.text("synthesis-quotes.md")
    assert notes.box.json("factcheck", notes.root)["counts"]["intact"] == 4
    notes.box.write("How to/Restore (db).md", RESTORE.replace("last.dump", "other.dump"))
    assert notes.box.json("factcheck", notes.root, code=1)["counts"]["changed"] == 1
    notes.box.configure(exclude=["Bread.md"])
    assert len(notes.box.json("sync")["problems"]) == 2 and not list(notes.root.glob("synthesis*"))
    assert not any("frozen" in file.read_text() for file in notes.root.glob(".synthesis*"))


@pytest.mark.parametrize("profile", ["vault", "arxiv"])
def test_only_a_finding_from_the_vault_may_cite_a_note_that_it_was_not_given(notes, agent, profile):
    notes.outlined("How does storage affect green tea?", profiles=profile)
    written = {"spawn": agent.call("finding")["spawn"], "claims": claims("Freeze a loaf.", "loaf in the", "Bread.md")}
    if profile == "vault":
        agent.call("finding", **written)
        assert notes.document("findings/01-*.md").sections["sources"] == "- [Bread](Bread.md) — in your vault"
    else:
        assert "not among the evidence" in agent.refusal("finding", **written)


def test_no_private_text_or_secret_reaches_a_model_or_an_agent(notes, agent):
    notes.outlined(QUESTION, profiles="vault")
    given = str(agent.call("finding"))
    with ModelStandIn(notes.box, "anthropic") as model:
        model.always(lambda request: {"claims": [], "follow_ups": []})
        notes.json("conduct")
        for text in (given, model.sent):
            assert "pg_restore" in text and "quokka" not in text and SECRET not in text


def test_a_set_is_searchable_but_is_no_note_and_never_feeds_another(notes):
    notes.reach("complete", QUESTION, "How does storage affect green tea?", profiles="vault web")
    entries = notes.box.open().index.in_folder("meta")
    assert {entry.kind for entry in entries} == {"pack"} and not any(".sources" in entry.path for entry in entries)
    assert list(notes.root.glob(".sources/*.md"))
    assert notes.box.json("recall", "oxygen absorber")["results"][0]["path"].startswith("meta/research/topics/tea/")
    notes.json("outline", "--question", "Is an oxygen absorber good for green tea? — profiles: vault")
    assert len(notes.json("conduct")["empty"]) == 1


def test_follow_ups_from_the_notes_are_not_sent_to_a_search_service(notes, agent):
    notes.outlined(QUESTION, profiles="vault arxiv")
    spawn = agent.call("finding")["spawn"]
    written = claims("Use an empty database.", "into an empty zanzibar database")
    agent.call("finding", spawn=spawn, claims=written, open_questions=["Who wipes the zanzibar database?"])
    (area,) = notes.json("outline")["focus_areas"]
    assert "zanzibar" in area["question"] and area["profiles"] == ["vault"]


def test_a_clipping_is_cited_by_its_address_and_author_and_a_mention_is_no_answer(tea):
    properties = "source: https://db.example.org/restore\nauthor: Ada Quill\ncreated: 2026-03-01"
    tea.box.write("Clip.md", f"---\n{properties}\n---\n{RESTORE}\nPostgres backup storage has a cost for each team.\n")
    tea.reach("researching", QUESTION, "How much does Postgres backup storage cost?", profiles="vault")
    details = "  - authors: Ada Quill\n  - note_date: 2026-03-01\n  - url: https://db.example.org/restore"
    assert details in tea.document("findings/01-*.md").sections["sources"]
    assert "no direct answer" in tea.document("findings/02-*.md").sections["findings"]


@pytest.mark.parametrize("how", ["marker", "exclusion"])
def test_when_a_note_turns_private_its_quotes_are_withdrawn(notes, how):
    notes.outlined(QUESTION, profiles="vault")
    for verb in (["conduct", "--depth", 2], ["synthesise"], ["finalise"]):
        notes.json(*verb)
    assert notes.box.json("sync")["problems"] == []
    if how == "marker":
        notes.box.write("How to/Restore (db).md", f"---\namem: private\n---\n{RESTORE}")
    else:
        notes.box.configure(exclude=["How to"])
    assert len(notes.box.json("sync")["problems"]) == 3
    for folder in (notes.root, notes.box.home):
        assert not [path for path, (_, data) in snapshot(folder).items() if b"zanzibar" in data]
    manifest = notes.document("manifest.md")
    assert [manifest.text(key) for key in ("status", "primary", "finding_count")] == ["researching", "brief.md", "0"]
    assert notes.json("conduct")["empty"] == ["01-how-do-i-restore-a-postgres-backup-vault"]


def test_also_after_obsidian_has_renamed_the_note_and_updated_its_links(notes):
    notes.reach("researching", QUESTION, profiles="vault")
    (notes.box.vault / "How to/Restore (db).md").rename(notes.box.vault / "How to/New name.md")
    notes.edit("findings/01-*.md", "How%20to/Restore%20%28db%29.md", "New%20name.md")
    assert notes.json("synthesise")["warnings"] == [] and "`How to/New name.md:L9-13`" in notes.text("synthesis.md")
    notes.box.configure(exclude=["How to"])
    assert len(notes.box.json("sync")["problems"]) == 2 and notes.names() == []


def test_an_edited_finding_is_withdrawn_without_losing_the_edit(notes):
    notes.reach("researching", QUESTION, profiles="vault")
    notes.edit("findings/01-*.md", "## Sources", "My remark.\n\n## Sources")
    notes.box.configure(exclude=["How to"])
    assert "you had edited it" in notes.json("conduct")["warnings"][0]
    assert "My remark." in notes.text("findings/.01-*.invalid")
    assert notes.box.json("recall", "zanzibar")["results"] == []


def test_quotes_follow_their_note_and_are_dropped_when_it_no_longer_says_so(notes):
    notes.reach("researching", QUESTION, profiles="vault")
    notes.box.write("How to/Restore (db).md", f"\n\n{RESTORE}")
    assert notes.json("synthesise")["warnings"] == [] and "(db).md:L11-15`" in notes.text("synthesis.md")
    notes.box.write("How to/Restore (db).md", RESTORE.replace("last.dump", "other.dump"))
    assert "the code is not in" in notes.json("synthesise")["warnings"][0] and "last.dump" not in notes.text(
        "synthesis.md"
    )


def claims(text, quote, source="S1"):
    return [{"text": text, "quotes": [{"source": source, "quote": quote}]}]


def test_an_agent_may_quote_code_but_not_a_note_that_has_turned_private(notes, agent):
    notes.outlined(QUESTION, profiles="vault")
    spawn = agent.call("finding")["spawn"]
    written = claims("Restore it with `pg_restore -d scratch`.", "pg_restore -d scratch")
    notes.box.configure(exclude=["How to"])
    assert "not among the evidence" in agent.refusal("finding", spawn=spawn, claims=written)
    notes.box.configure(exclude=[])
    agent.call("finding", spawn=spawn, claims=written)
    assert "> ```bash\n> pg_restore -d scratch last.dump\n> ```" in notes.text("findings/01-*.md")


def test_a_sentence_with_a_link_is_checked_whole_and_shown_as_quoted(tea, agent):
    fragment = "restore a Postgres backup over the live database"
    tea.box.write("Rules.md", f"# Postgres backup\n\nNever {fragment}, as [[Ops]] says.\n")
    tea.outlined(QUESTION, profiles="vault")
    spawn = agent.call("finding")["spawn"]
    agent.call("finding", spawn=spawn, claims=claims(f"Never {fragment}.", fragment))
    assert f"\n> {fragment}\n" in tea.text("findings/01-*.md") and tea.json("synthesise")["warnings"] == []


def test_a_comment_or_a_secret_is_neither_shown_to_a_writer_nor_quoted(notes, agent):
    remark = "Restore the Postgres backup from the walrus server."
    notes.box.write("How to/Restore (db).md", f"{RESTORE}\n%% {remark} %%\n")
    notes.outlined(QUESTION, profiles="vault")
    assignment = agent.call("finding")
    assert FIX in str(assignment) and "walrus" not in str(assignment) and SECRET not in str(assignment)
    for quote, reason in ((remark, "the quote is not in"), ("Restore the Postgres backup with the token", "secret")):
        assert reason in agent.refusal("finding", spawn=assignment["spawn"], claims=claims(quote, quote))


def test_a_claim_cannot_drop_its_sources_never(tea, agent):
    fragment = "restore a Postgres backup over the live database"
    tea.box.write("Rules.md", f"# Restore a Postgres backup over the live database\n\nCheck twice. Never {fragment}.\n")
    tea.outlined(QUESTION, profiles="vault")
    spawn = agent.call("finding")["spawn"]
    refusal = agent.refusal("finding", spawn=spawn, claims=claims(f"You should {fragment}.", fragment))
    assert "says the opposite" in refusal
    agent.call("finding", spawn=spawn, claims=claims(f"Do not {fragment}.", fragment))
    assert f"\n> Never {fragment}.\n" in tea.text("findings/01-*.md")


def test_a_dossier_quotes_a_warning_block_and_can_be_handed_in_again(notes, agent):
    oven = "**Source URL:** https://ovens.test/a\n\n## Heat\n\n<Warning>\n  Never leave the oven open.\n</Warning>\n"
    notes.box.write("Oven.md", f"{oven}\n## Costs\n\nAn hour of baking costs 2 euros.\n")
    notes.reach("researching", QUESTION, profiles="vault")
    assert not re.search("tier|give no claims", agent.call("synthesis")["instructions"])
    warned = claims("Never leave it open.", "Never leave the oven open.", "Oven.md")
    agent.call("synthesis", overview=warned, claims=warned)
    priced = claims("Baking costs 2 euros an hour.", "costs 2 euros", "Oven.md")
    agent.call("synthesis", overview=warned, claims=priced)
    assert "Baking costs" in notes.text("synthesis.md")
    assert "url: https://ovens.test/a" in notes.text("synthesis.md") and notes.box.json("factcheck", notes.root)["ok"]


def test_asking_for_a_finished_finding_leaves_the_set_as_it_is(notes, agent):
    notes.reach("synthesised", QUESTION, profiles="vault")
    assert "not outstanding" in agent.refusal("finding", spawn="01")
    assert notes.document("manifest.md").text("status") == "synthesised"


def test_an_older_dossier_with_folded_quotes_is_still_audited(notes):
    head = '---\ntype: "topic-research"\n---\n\n> [!quote]- Quotes\n> From `Rye.md`:\n>\n'
    notes.box.write_all({"Rye.md": "Rye keeps well.\n", "old/synthesis.md": f"{head}> **1.1** (L1) Rye keeps well.\n"})
    assert notes.box.json("factcheck", "old/synthesis.md")["counts"]["intact"] == 1
