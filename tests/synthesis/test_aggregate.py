import csv
import json
import re

import pytest

from amem.search.log import logged_queries
from amem.synthesis.aggregate import tools
from mcp_server.client import connected
from model_stand_in import Failure, ModelStandIn, cut_off
from support import snapshot
from synthesis.planted import HARMLESS, PLANTED, note
from vault_schema.pack import FILES, parse_findings

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
WARMUP = "The warmup job replays the last hour of traffic before a node joins the pool."


@pytest.fixture
def team(box):
    box.write_all(PLANTED)
    return box


def run(box, *args, out="pack", code=0):
    return box.json("aggregate", *(args or ["Atlas"]), "--out", box.vault / out, code=code)


def text(box, name="findings.md"):
    return (box.vault / "pack" / name).read_text()


def claims(box):
    return {claim.text: claim for claim in parse_findings(text(box)).claims}


def test_a_pack_has_its_four_files_and_a_place_for_every_claim(team):
    pack = run(team)
    assert sorted(path.name for path in (team.vault / "pack").iterdir()) == sorted(FILES)
    assert pack["complete"] and len(pack["checks"]) == 6
    blocks = text(team).split("## Claim: ")[1:]
    assert len(blocks) == pack["claims"] == sum(pack["confidence"].values())
    for block in blocks:
        assert re.match(r".+\nStatus: \w+\nConfidence: \w+\nSources: S\d.*\nEvidence:\n- .+ — S\d \(.+:L\d+", block)
    quotes = re.findall(r'^- "(.+)" — S\d \((.+):L(\d+)\)$', text(team), re.M)
    assert len(quotes) > 10
    for quote, path, line in quotes:
        assert quote in PLANTED[path].split("\n")[int(line) - 1]
    assert 200 <= len(text(team, "brief.md").split()) <= 400 and "## Reading order" in text(team, "brief.md")
    assert {"Caching", "Launch"} <= set(pack["subtopics"])
    rows = list(csv.DictReader(text(team, "sources.tsv").splitlines(), delimiter="\t"))
    assert [row["id"] for row in rows] == ["S1", "S2", "S3", "S4"]
    assert list(rows[1].values())[1:5] == ["Atlas/Kickoff.md", "minutes", "2026-01-12", "vault"]
    assert "[[pack/brief|pack]]" in (team.vault / "amem/Packs.md").read_text()
    assert re.match(r"Pack written: .*\nSources processed: 4\nAggregator tool calls: \d+ / budget 25\n", pack["report"])
    assert logged_queries(team.open()) == []


def test_planted_contradictions_and_twins_are_found(team):
    run(team)
    found = claims(team)
    superseded = [claim for claim in found if found[claim].is_superseded]
    assert len(superseded) == 4 and all(found[claim].status == "contradicted" for claim in superseded)
    assert all(any(mark in claim for claim in superseded) for mark in ("300 s", "March 3", "SQL 14", "use Redis"))
    twin = found["Cache keys are prefixed with the tenant id to keep customers apart."]
    assert (twin.sources, twin.confidence) == (["S2", "S3"], "high")


def test_nothing_is_invented_in_sources_without_any(box):
    box.write_all(HARMLESS)
    pack = run(box, "*.md")
    assert pack["claims"] > 3 and pack["contradicted"] == pack["superseded"] == 0


def test_copies_of_one_page_do_not_confirm_each_other(box):
    for name in "abc":
        body = "Jitter on each expiry prevents most stampedes in a busy cache."
        body += " Maybe the cache is 20% too small for the growing spring catalogue index." * (name == "a")
        box.write(
            f"{name}.md", note("Stampedes", body, source=f"https://example.com/p?utm_source={name}", date="2026-01-01")
        )
    run(box, "a", "b", "c")
    twin, hedged = claims(box).values()
    assert (len(twin.sources), twin.confidence, hedged.status, hedged.confidence) == (3, "medium", "uncertain", "low")


def test_a_page_made_from_a_source_does_not_confirm_it(box):
    jitter = "Jitter on each expiry prevents most stampedes."
    warm = "Warming the cache at night shortens the morning peak."
    box.write("raw/post.md", note("Post", f"{jitter}\n\n{warm}"))
    box.write("wiki/page.md", note("Page", jitter, sources="[raw/post.md]"))
    box.write("raw/talk.md", note("Talk", warm))
    run(box, "raw", "wiki")
    found = claims(box)
    assert (found[jitter].confidence, found[jitter].notes) == ("medium", ("The sources draw on one text.",))
    assert found[warm].confidence == "high"


def test_under_three_sources_nothing_is_written(team):
    team.write("Diary.md", note("Diary", "The cache hides a walrus.", amem="private"))
    error = run(team, "Garden.md", "Login.md", "Garden", "Diary.md", code=1)["error"]
    assert "at least 3 sources, and there are 2" in error and "Diary.md: is private" in error
    assert "matches no file" in run(team, "Atlas", "Nowhere", code=1)["error"]
    assert not (team.vault / "pack").exists()


def test_over_thirty_sources_there_is_a_warning_and_the_brief_still_fits(box):
    for n in range(31):
        lines = (
            f"Supplier s{n}x ships part p{n}y{m} from warehouse w{n}z{m} under contract c{n}q{m}." for m in range(5)
        )
        box.write(f"s/{n}.md", note(f"What supplier s{n}x told us", "\n\n".join(lines)))
    pack = run(box, "s")
    assert "31 sources are more than the 30" in pack["notices"][0]
    assert len(text(box, "brief.md").split()) <= 400 and len(pack["calls"]) <= 25 and pack["low_yield"] == []


def test_the_log_counts_the_calls_that_happened(team, monkeypatch):
    made = []
    for name in ("inspect_file", "inspect_section", "search_sources"):
        real = getattr(tools.Environment, name)
        monkeypatch.setattr(tools.Environment, name, lambda *args, f=real: made.append(f.__name__) or f(*args))
    pack = run(team)
    made.append("cross_pack_check")
    assert [call["tool"] for call in pack["calls"]] == made
    assert f"Tool calls: {len(made)} / budget 25" in text(team, "_aggregation_log.md")
    assert re.findall(r"^\| \d+ \| (\w+)\(", text(team, "_aggregation_log.md"), re.M) == made


def test_sources_with_nothing_in_common_are_no_failure(team):
    short = run(team, "Atlas", "--budget", "3", out="b")
    assert (short["stopped"], len(short["calls"])) == ("budget", 3)
    for crop in ("beans", "leeks", "basil"):
        team.write(f"crops/{crop}.md", note(f"How to grow {crop}", f"Fresh {crop} want loose soil and morning sun."))
    thin = run(team, "crops")
    assert thin["complete"] and thin["stopped"] == "nothing_left"
    for shown in (thin["report"], text(team, "_aggregation_log.md")):
        assert "Not met: a claim cites several sources" in shown and "FAILED" not in shown


def test_a_shared_figure_is_one_claim_and_blurbs_are_none(box):
    bodies = {
        "Cold Boots Today": "In this post I go into it.\n\nSnapshots cut the boot time of workers by 64%.",
        "On Cold Boots": "Subscribe to get 20% off a course.\n\nBoot time fell 64% with snapshots in place.",
        "Pricing": "Memory is billed by the second on every plan.",
        "Regions": "Traffic is served from the region nearest to the caller.",
    }
    for number, (title, body) in enumerate(bodies.items()):
        more = f"\n\nIdle pool number {number} wastes 7% of its reserved memory overnight." if number < 1 else ""
        box.write(f"s/{number}.md", note(title, body + more, source=f"https://example.com/{number}"))
    pack = run(box, "s")
    assert claims(box)["Snapshots cut the boot time of workers by 64%."].sources == ["S1", "S2"]
    assert pack["subtopics"] == ["What several sources say", "Cold Boots Today", "Pricing", "Regions"]
    assert not re.search("this post|Subscribe", text(box))


def test_a_long_source_is_skimmed_and_then_drilled_into(team):
    ending = "The cache TTL is 45 seconds. We agreed to renew the support contract for a year."
    team.write("Atlas/Long.md", note("Transcript", "Um.\n\n" * 250 + ending, project="Atlas"))
    run(team, "Atlas", "--budget", "1", out="skim")
    assert "support contract" not in (team.vault / "skim/findings.md").read_text()
    pack = run(team)
    assert "support contract" in text(team)
    assert (pack["calls"][0]["tool"], pack["calls"][0]["arguments"]) == ("inspect_file", "S4")
    assert claims(team)["We agreed to renew the support contract for a year."].evidence[0].first_line == 506


def test_a_topic_skips_the_sources_that_lack_it(team):
    pack = run(team, "Atlas", "Garden.md", "--topic", "session cache")
    assert "S5" in pack["low_yield"] and "Tomatoes" not in text(team)
    empty = run(team, "Atlas", "--topic", "sourdough", out="empty")
    assert empty["claims"] == 0 and not empty["complete"]
    assert "yielded no claim" in (team.vault / "empty/brief.md").read_text()


def test_long_file_names_take_no_room_from_the_brief(box):
    for n in range(10):
        name = f"{n} " + "a very long name " * 8
        box.write(f"{name}.md", note(f"Kiln{n}", f"Kiln{n} fires its w{n}x pots for {n + 2} hours on a low flame."))
    assert run(box, "*.md")["complete"] and text(box, "brief.md").count(" on a low flame.") == 10


def test_the_skim_reaches_the_end_of_a_long_source(box):
    for name in "abc":
        paragraphs = (f"Kiln {name} log {n}: the {name}{n}x shelf holds " + "warm " * 40 + "pots." for n in range(300))
        box.write(f"{name}.md", note(f"Kiln {name}", "\n\n".join(paragraphs)))
    with connected() as agent:
        skim = agent.call("aggregate", sources=["*.md"], out="pack", topic="kiln", evidence=True)
    last = skim["sources"][0]["passages"][-1]
    assert last.startswith("[…]\nKiln a log 29")


def test_a_how_to_is_cited_with_its_code(box):
    recipe = "I wanted to rotate the {0} logs every night on the web host.\n\n"
    recipe += "Here's the recipe that worked:\n\n```sh\nrotate {0}\n\n  reload ``` {0}\n```"
    box.write_all(
        {
            f"{name}.md": note(f"Rotating {name} logs at night", recipe.format(name))
            for name in ("nginx", "caddy", "redis")
        }
    )
    run(box, "*.md")
    claim = next(claim for claim in claims(box).values() if "caddy" in claim.text)
    assert claim.text.endswith("on the web host. … Here's the recipe that worked (code below)")
    assert claim.evidence[1].code == "rotate caddy\n\n  reload ``` caddy"
    assert not run(box, "*.md")["written"]
    poured = box.run("pour", "rotating logs", "--out", "poured.md").stdout
    assert re.search(r'that worked: \[Entry \w{8}\]\(caddy.md "[^"]+"\)\n````sh\nrotate caddy\n', poured)
    assert box.json("factcheck", "poured.md")["ok"]
    box.write("caddy.md", (box.vault / "caddy.md").read_text().replace("rotate caddy", "rotate --all"))
    assert box.json("factcheck", "pack", code=1)["counts"]["changed"] == 1
    assert box.json("factcheck", "poured.md", code=1)["counts"]["changed"] == 1
    run(box, "*.md")
    assert box.json("factcheck", "pack")["ok"] and "rotate --all" in text(box)


def test_running_again_changes_nothing(team):
    run(team, ".")
    before = snapshot(team.vault)
    assert run(team, ".")["written"] == []
    assert snapshot(team.vault) == before


def test_merging_keeps_ids_and_claims_and_flags_what_is_superseded(team):
    run(team, "Kickoff", "Load test", "Warmup runbook")
    old = claims(team)
    team.write("Atlas/Kickoff.md", PLANTED["Atlas/Kickoff.md"].replace("## Caching", "Intro.\n\n## Caching"))
    team.write(
        "Atlas/Warmup runbook.md", note("Warmup runbook", "Nodes now join the pool cold, and fill up as they serve.")
    )
    pack = run(team, "Atlas/2026-04-02 Review.md")
    new = claims(team)
    assert [source["title"] for source in pack["sources"]] == ["Kickoff", "Load test", "Warmup runbook", "Review"]
    assert all(new[claim].sources == old[claim].sources for claim in old if claim != WARMUP)
    assert new["The cache TTL is 300 seconds."].notes[0].startswith("Superseded by S4 (2026-04-02)")
    assert WARMUP not in new and f"## Superseded: {WARMUP}\nWas in: S3" in text(team)
    assert team.json("factcheck", "pack")["counts"]["moved"] == 0
    assert run(team, "Atlas")["written"] == []


def test_merging_erases_what_has_turned_private_and_follows_a_rename(team):
    run(team)
    team.write("Atlas/Kickoff.md", PLANTED["Atlas/Kickoff.md"].replace("type:", "amem: private\ntype:"))
    (team.vault / "Atlas/Warmup runbook.md").rename(team.vault / "Atlas/Warming.md")
    run(team)
    assert not re.search("pizza|300 seconds|already operates", "".join(text(team, name) for name in FILES))
    assert [item.path for item in claims(team)[WARMUP].evidence] == ["Atlas/Warming.md"]
    assert team.json("factcheck", "pack")["ok"]


def test_an_edited_pack_is_kept_and_its_remarks_carry_over(team):
    run(team, "Kickoff", "Load test", "Warmup runbook")
    edited = text(team).replace("Notes: From “Warmup runbook”.", "Notes: Ask Bob about this.")
    team.write("pack/findings.md", edited)
    pack = run(team)
    assert text(team) == edited and "Ask Bob about this." in text(team, "findings.new.md")
    assert "was edited" in pack["notices"][0]


def test_overlaps_with_other_packs_are_named(team):
    assert run(team, out="first")["overlaps"] == []
    assert run(team, "Garden", "Login", "Warmup runbook")["overlaps"] == ["first"]
    assert "Also in the pack first." in claims(team)[WARMUP].notes
    assert (team.vault / "amem/Packs.md").read_text().count("\n- ") == 2


def test_files_outside_the_vault_and_bad_ones_among_them(box):
    raw = box.root / "raw"
    raw.mkdir()
    said = "The pilot customers want an export to spreadsheets before renewal."
    (raw / "a.txt").write_bytes(f"Call\r\n\r\n{said}\r\n".encode("utf-8-sig"))
    (raw / "=b [[x]]  #y.md").write_text(f"\ufeff{said}\n\nThe pilot token is {TOKEN} for the whole year.")
    (raw / "c.md").write_text(note("Call", "Support answers pilot tickets within two working days."))
    (raw / "d.md").write_text(note("Diary", "The pilot hides a walrus in the cellar.", amem="private"))
    (raw / "e.md").write_bytes(bytes(range(256)) * 9)
    pack = box.json("aggregate", "raw", "--out", "out")
    assert [problem["path"] for problem in pack["problems"]] == ["../raw/d.md", "../raw/e.md"]
    written = "".join(path.read_text() for path in (box.root / "out").iterdir())
    assert "(../raw/a.txt:L3)" in written and "Confidence: high" in written
    assert not any(part in written for part in (TOKEN, "walrus", str(box.root), "[[x]]"))
    assert box.json("factcheck", "out")["ok"] and box.json("aggregate", "raw", "--out", "out")["written"] == []
    assert pack["index"] == str(box.home / "Packs.md") and not snapshot(box.vault)
    with connected() as agent:
        for source, out in (("../raw", "pack"), (str(raw / "*"), "pack"), (".", "../out"), (".", ".obsidian/x")):
            assert "not in the vault" in agent.refusal("aggregate", sources=[source], out=out)


def finding(text, source, quote, status="supported"):
    return {"text": text, "subtopic": "Caching", "status": status, "evidence": [{"source": source, "quote": quote}]}


SOUND = finding("The warmup job replays an hour of traffic.", "S4", "replays the last hour of traffic")
INVENTED = [
    finding("The warmup job replays a day of traffic.", "S4", "replays the last day of traffic"),
    finding("The warmup job replays an hour of traffic.", "S9", "replays the last hour of traffic"),
]


def call(tool, source="", pattern=""):
    return {"tool": tool, "source": source, "first_line": 0, "pattern": pattern}


PLAN = {"subtopics": ["Caching"], "next": call("inspect_file", "S4")}


def step(*findings):
    return {"findings": list(findings), "next": call("search_sources", pattern="warmup")}


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_model_steers_the_loop_and_its_inventions_are_dropped(team, provider):
    with ModelStandIn(team, provider) as server:
        server.reply(Failure(429), PLAN, cut_off(step(SOUND)), step(SOUND), Failure(502))
        server.always(step(*INVENTED))
        pack = run(team)
        requests = len(server.requests)
        assert run(team)["written"] == [] and len(server.requests) == requests
    assert json.loads(server.requests[2].input)["result"] == [{"source": "S4", "line": 7, "text": WARMUP}]
    assert [call["tool"] for call in pack["calls"]] == ["inspect_file", "search_sources", "search_sources"]
    assert (pack["writer"], pack["stopped"], list(claims(team))) == ("model", "no_new_information", [SOUND["text"]])
    assert "S4 does not say" in pack["notices"][0] and "`S9` is not one of the sources" in pack["notices"][1]
    assert team.json("factcheck", "pack/brief.md")["counts"]["intact"] == 1
    run(team, "Atlas", "--no-model")
    assert SOUND["text"] in claims(team) and WARMUP not in claims(team) and len(claims(team)) > 10


def test_a_kept_reply_goes_when_a_file_outside_the_vault_turns_private(box):
    raw = box.root / "raw"
    raw.mkdir()
    for name in "abcd":
        (raw / f"{name}.md").write_text(WARMUP)
    with ModelStandIn(box) as server:
        server.reply(PLAN)
        server.always(step(SOUND))
        box.run("aggregate", "raw", "--out", "out")
    assert box.holds(SOUND["text"])
    (raw / "d.md").write_text(note("Diary", WARMUP, amem="private"))
    box.run("aggregate", "raw", "--out", "out", "--no-model")
    assert not box.holds(SOUND["text"])


@pytest.mark.parametrize("replies", [[Failure(401)], [PLAN, Failure(400)], [PLAN, *[step(*INVENTED)] * 4]])
def test_a_failing_model_is_reported_and_the_extractive_writer_takes_over(team, replies):
    with ModelStandIn(team) as server:
        server.reply(*replies)
        pack = run(team)
    assert pack["writer"] == "extractive" and pack["complete"] and "took over" in pack["notices"][-1]
    assert "The model failed after" in text(team, "_aggregation_log.md")


def test_an_agents_findings_are_verified_and_written(team):
    dispute = finding("The cache TTL went from 300 seconds to 10 minutes.", "S2", "TTL is 300 seconds", "contradicted")
    dispute["evidence"].append({"source": "S1", "quote": "TTL to 10 minutes"})
    pack = {"sources": ["Atlas"], "out": "pack"}
    with connected() as agent:
        shown = agent.call("aggregate", **pack, evidence=True)["sources"][3]
        assert (shown["source"], shown["passages"]) == ("S4", [WARMUP])
        refusal = agent.refusal("aggregate", **pack, findings=[SOUND, *INVENTED])
        assert re.findall(r"findings\[(\d)", refusal) == ["1", "2"] and not (team.vault / "pack").exists()
        assert "Writer: agent" in agent.call("aggregate", **pack, findings=[SOUND, dispute])["report"]
    assert sorted(claim.status for claim in claims(team).values()) == ["contradicted", "supported"]
    assert not claims(team)[dispute["text"]].is_superseded
    assert team.json("factcheck", "pack")["counts"]["intact"] == 3


def test_the_writer_chooses_the_brief_and_may_only_lower_confidence(team):
    keys = finding("Keys carry the tenant id.", "S2", "prefixed with the tenant id")
    keys["evidence"].append({"source": "S3", "quote": "prefixed with the tenant id"})
    pack = {"sources": ["Atlas"], "out": "pack"}
    wordy = [{**SOUND, "text": f"The warmup job {word * 140}runs.", "in_brief": True} for word in ("is ", "so ", "up ")]
    with connected() as agent:
        assert re.search(r"brief is \d+ words too long", agent.refusal("aggregate", **pack, findings=wordy))
        assert not (team.vault / "pack").exists()
        agent.call("aggregate", **pack, findings=[{**SOUND, "in_brief": True}, keys])
        assert [claim.confidence for claim in claims(team).values()] == ["medium", "high"]
        agent.call("aggregate", **pack, findings=[{**keys, "in_brief": True, "confidence": "medium"}])
    for _ in ("as written", "after a run with no writer"):
        assert re.findall(r"^- (.+) — ", text(team, "brief.md"), re.M) == [keys["text"]]
        assert claims(team)[keys["text"]].confidence == "medium" and "Confidence says how" in text(team)
        run(team)


def test_an_agent_is_told_of_own_notes_on_its_claims_that_the_pack_lacks(team):
    said = "Keys carry the tenant id, which leaked in our logs."
    team.write_all(
        {"Own.md": f"Tiles dry.\n\n# Leak\n\n{said}", "Hidden.md": f"---\namem: private\n---\n{said} Twice."}
    )
    keys = finding("Keys carry the tenant id.", "S2", "prefixed with the tenant id")
    with connected() as agent:
        notices = agent.call("aggregate", sources=["Atlas"], out="pack", findings=[keys])["notices"]
    assert notices == ["These notes are not in the pack, and speak of its claims: Own.md:L5."]


def test_a_quoted_line_of_code_keeps_its_brackets_through_factcheck_and_a_rerun(box):
    line = 'if [[ "$FILE" == *"$name"* ]]; then'
    notes = {
        "a": f"```bash\n{line}\n  exit 2\nfi\n```\n",
        "b": "Glaze is applied last.\n",
        "c": "Tiles dry for a week.\n",
    }
    box.write_all({f"S/{name}.md": body for name, body in notes.items()})
    with connected() as agent:
        agent.call("aggregate", sources=["S"], out="pack", findings=[finding("It tests the file name.", "S1", line)])
    for _ in ("as written", "after a run with no writer"):
        assert line in text(box) and "It tests the file name." in claims(box) and box.json("factcheck", "pack")["ok"]
        box.run("aggregate", "S", "--out", "pack")


def test_the_brief_hides_no_dispute_and_a_reworded_claim_replaces_its_first_wording(team):
    point = {**finding("The cache TTL is 300 seconds.", "S2", "TTL is 300 seconds"), "in_brief": True}
    dispute = finding("The cache TTL went from 300 seconds to 10 minutes.", "S2", "TTL is 300 seconds", "contradicted")
    dispute["evidence"].append({"source": "S1", "quote": "TTL to 10 minutes"})
    keys = finding("Keys carry the tenant id.", "S2", "prefixed with the tenant id")
    first = {**keys, "text": "Cache keys carry the tenant id."}
    first["evidence"] = [*keys["evidence"], {"source": "S3", "quote": "prefixed with the tenant id"}]
    pack = {"sources": ["Atlas"], "out": "pack"}
    with connected() as agent:
        assert "findings[1] disputes" in agent.refusal("aggregate", **pack, findings=[point, dispute])
        agent.call("aggregate", **pack, findings=[first])
        agent.call("aggregate", **pack, findings=[keys])
    assert list(claims(team)) == [keys["text"]]


def test_a_corrected_finding_loses_the_quote_it_dropped_but_a_new_source_adds_to_it(box):
    box.write_all({f"S/{name}.md": f"Tiles dry for a week in shed {name}.\n" for name in "abc"})
    box.write("Later.md", "Our tiles dry for a week.\n")

    def hand_in(names, *sources):
        drying = finding("Tiles dry.", "S1", "")
        drying["evidence"] = [{"source": source, "quote": "dry for a week"} for source in sources]
        agent.call("aggregate", sources=names, out="pack", findings=[drying])
        return sorted(claims(box)["Tiles dry."].sources)

    with connected() as agent:
        assert hand_in(["S"], "S1", "S2") == ["S1", "S2"]
        assert hand_in(["S"], "S1", "S3") == ["S1", "S3"]
        assert hand_in(["Later.md"], "S4") == ["S1", "S3", "S4"]


def test_a_quoted_row_with_a_link_stays_intact_when_it_is_handed_in_again(box):
    row = "| Kiln | holds forty tiles | [Manual](https://kilns.test/a) |"
    notes = {
        "a": f"| Tool | Size | Docs |\n|---|---|---|\n{row}\n",
        "b": "The kiln holds sixty tiles.\n",
        "c": "Tiles dry.\n",
    }
    box.write_all({f"S/{name}.md": body for name, body in notes.items()})
    dispute = finding("The kiln holds forty or sixty tiles.", "S1", "holds forty tiles", "contradicted")
    dispute["evidence"].append({"source": "S2", "quote": "holds sixty tiles"})
    with connected() as agent:
        for _ in range(2):
            agent.call("aggregate", sources=["S"], out="pack", findings=[dispute])
    assert text(box).count("## Claim:") == 1 and box.json("factcheck", "pack")["counts"]["intact"] == 2


def test_a_sentence_with_an_invisible_character_is_quoted_without_it(box):
    said = "Work is kept in [plans\u2060](https://plans.test) with logs that are checked in.\n"
    box.write_all({"S/a.md": said, "S/b.md": "Glaze is applied last.\n", "S/c.md": "Tiles dry for a week.\n"})
    logs = finding("Logs are checked in.", "S1", "with logs that are checked in")
    wrong = {**logs, "evidence": [{"source": "S2", "quote": quote} for quote in ("is never glazed", "is fired twice")]}
    with connected() as agent:
        assert agent.refusal("aggregate", sources=["S"], out="pack", findings=[wrong]).count("does not say") == 2
        agent.call("aggregate", sources=["S"], out="pack", findings=[logs])
    assert "- Work is kept in plans with logs that are checked in. — S1" in text(box)
    assert box.json("factcheck", "pack")["counts"]["intact"] == 1
    run(box, "S")
    assert logs["text"] in claims(box)


def test_a_source_may_contradict_itself_and_the_brief_cites_both_sides(box):
    box.write_all({f"S/{name}.md": f"Oven {name} is in public beta.\n\nOven {name} is a preview.\n" for name in "abc"})
    dispute = finding("The oven is called a beta and a preview.", "S1", "is in public beta", "contradicted")
    dispute["evidence"].append({"source": "S/a.md", "quote": "is a preview"})
    with connected() as agent:
        agent.call("aggregate", sources=["S"], out="pack", findings=[dispute])
    assert "— S1:L1,3\n" in (box.vault / "pack/brief.md").read_text()


def test_an_agent_may_quote_a_table_code_or_several_items_but_no_comment(box):
    box.write("S/a.md", "| Plan | Price |\n|---|---|\n| The team plan | 40 euros |\n\n%% The walrus plan is free. %%\n")
    box.write("S/b.md", "Warm the cache with this command:\n\n```sh\nwarm --all --rate 5\n```\n")
    box.write("S/c.md", "- Drain the **old** node first.\n- Then stop the proxy.\n")
    findings = [
        finding("The team plan is 40 euros.", "S1", "The team plan | 40"),
        finding("Warm the cache with `warm --all`.", "S2", "Warm the cache with this command: `warm --all --rate 5`"),
        finding("Drain the old node, then stop the proxy.", "S3", "node first.\n- Then stop"),
    ]
    hidden = finding("The walrus plan is free.", "S1", "The walrus plan is free.")
    with connected() as agent:
        assert "does not say" in agent.refusal("aggregate", sources=["S"], out="pack", findings=[hidden])
        agent.call("aggregate", sources=["S"], out="pack", findings=findings)
    assert '"| The team plan | 40 euros |" — S1 (S/a.md:L3)' in text(box) and "  warm --all --rate 5" in text(box)
    assert box.json("factcheck", "pack")["counts"]["intact"] == 3
    run(box, "S")
    assert {one["text"] for one in findings} <= claims(box).keys()


def test_a_brief_links_each_source_at_the_quoted_lines_and_is_checked_through_them(box):
    far = "Tiles dry for a week.\n" + "\nOther things.\n" * 20 + "\nTiles are then fired.\n"
    box.write_all({"S/a (1).md": far, "S/b.md": "Let tiles dry for a week.\n", "S/c.md": "Glaze is applied last.\n"})
    quotes = (("S1", "Tiles dry for a week."), ("S1", "Tiles are then fired."), ("S2", "tiles dry for a week"))
    evidence = [{"source": source, "quote": quote} for source, quote in quotes]
    finding = {"text": "Tiles dry before they are fired.", "subtopic": "Tiles", "evidence": evidence}
    with connected() as agent:
        report = agent.call("aggregate", sources=["S"], out="pack", findings=[finding])["report"]
    assert "Suggested next: amem_factcheck on " in report
    brief = (box.vault / "pack/brief.md").read_text()
    assert "fired. — S1:L1,43; S2:L1\n" in brief and "1. S1 [S/a (1).md](S/a%20%281%29.md)\n" in brief
    assert box.json("factcheck", "pack/brief.md")["counts"]["intact"] == 3
    for cited in ("S1 (S/a (1).md:L1); S2 (S/b.md:L1)", "[S1:L1, L43](S/a%20%281%29.md); [S2:L1](S/b.md)"):
        box.write("pack/brief.md", f"# Brief: S\n\n- Tiles dry before they are fired. — {cited}\n")
        assert box.json("factcheck", "pack/brief.md")["counts"]["intact"] == 3
