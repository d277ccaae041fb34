import json
import os
import pty
import re
import subprocess

import pytest

from amem.errors import AmemError
from amem.search.log import logged_queries
from amem.synthesis.pour.run import pour
from mcp_server.client import connected
from model_stand_in import Failure, ModelStandIn, cut_off
from support import AMEM, snapshot
from synthesis.planted import HARMLESS, PLANTED, note

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
DECISION = "We decided to use Redis for the session cache because the team already operates it."


@pytest.fixture
def team(box):
    box.write_all(PLANTED)
    return box


def paths(poured):
    return {entry["path"] for entry in poured["entries"]}


def test_planted_decisions_dates_and_contradictions_are_found(team):
    before = snapshot(team.vault)
    poured = team.json("pour", "caching")
    sections = poured["sections"]
    assert [(claim["date"], claim["author"], claim["text"]) for claim in sections["decisions"]] == [
        ("2026-01-12", "Alice", DECISION),
        ("2026-04-02", "Alice", "We switched from Redis to Memcached for the session cache."),
    ]
    # From `published` rather than `created`, a `date`, and the file name.
    assert {claim["date"] for [claim] in sections["summary"]} >= {"2025-06-01", "2026-01-12", "2026-04-02"}
    assert [one["kind"] for one in sections["contradictions"]] == ["number", "decision"]
    review = next(entry["short_id"] for entry in poured["entries"] if entry["title"] == "Review")
    assert {one["superseded_by"] for one in sections["contradictions"]} == {review}
    assert not re.search("pizza|Tomatoes|public launch", poured["markdown"])
    assert re.findall(r"^#+ (.*)", poured["markdown"], re.M) == [
        *("Pour: caching", "Summary", "Key Decisions", "Contradictions", "Knowledge Gaps", "Sources")
    ]
    assert "Writer: extractive" in poured["markdown"]
    assert snapshot(team.vault) == before


def test_the_summary_is_a_reading_list_with_links_and_without_what_is_superseded(team):
    poured = team.json("pour", "caching")
    item = r"\*\*\[\[Clippings/Cache stampedes\|Cache stampedes\]\], by Carol, note dated 2025-06-01:\*\* A cache "
    assert re.search(
        item + r'.+ once\. \[Entry \w{8}\]\(Clippings/Cache%20stampedes\.md "Cache stampedes"\)\n', poured["markdown"]
    )
    assert not any("300 seconds" in claim["text"] for [claim] in poured["sections"]["summary"])


def test_a_passage_comes_once_and_with_the_heading_that_it_speaks_of(box):
    box.write("Reviews.md", "Code review finds faults early.\n")
    for name in ("Tools", "Tools again"):
        box.write(f"{name}.md", "Many tools exist.\n\n## Gauge\n\n" + "Gauge tracks code review for each team. " * 3)
    box.write("Teams.md", "## Code review\n\nEach team sets aside an hour for code review.\n")
    markdown = box.json("pour", "code review")["markdown"]
    assert markdown.count("under “Gauge”:** Gauge tracks") == 1


def test_a_how_to_is_listed_with_the_command_that_does_the_job(box):
    steps = {"Install it": "apt install tarsnap", "Archive the photos": "tarsnap -c photos", "Prune": "rm -r old"}
    for name in "ab":
        body = "".join(f"{step} on host {name}:\n\n```sh\n{code}\n```\n\n" for step, code in steps.items())
        box.write(f"{name}.md", note(f"Using tarsnap on {name}", body))
    poured = box.json("pour", "tarsnap", "--refine", "prune")
    assert [claim["code"] for [claim] in poured["sections"]["summary"]] == ["tarsnap -c photos"] * 2
    assert poured["refinements"][0]["sections"]["summary"][0][0]["code"] == "rm -r old"


def test_a_clipping_is_dated_as_such_and_decides_nothing(box):
    for name, dates in (("a", {"created": "2026-03-01"}), ("b", {"created": "2026-03-01", "published": "2019-05-02"})):
        body = f"We decided to use a cache in front of service {name} last year."
        box.write(f"{name}.md", note(f"Cache {name}", body, source=f"https://example.com/{name}", **dates))
    poured = box.json("pour", "cache")
    sections = poured["sections"]
    assert "b]], note dated 2019-05-02:" in poured["markdown"] and ", clipped 2026-03-01:" in poured["markdown"]
    assert sections["decisions"] == sections["gaps"] == []


def test_the_timeline_holds_events_and_never_a_bare_title(box):
    box.write("a.md", note("Ferry", "The ferry was taken out of service in March 2024.", date="2025-01-05"))
    box.write(
        "b.md", note("Board", "The ferry needs a second engine before summer.", date="2025-02-06", type="minutes")
    )
    box.write("c.md", note("Ferry fares", "Ferry fares are the same on every day (May 2025).", date="2025-06-07"))
    timeline = box.json("pour", "ferry")["sections"]["timeline"]
    assert [(event["date"], event["text"][-11:]) for event in timeline] == [
        ("2024-03", "March 2024."),
        ("2025-02-06", "ore summer."),
    ]


def test_words_in_another_order_must_keep_their_form(box):
    box.write("a.md", note("Ledgers", "Event sourcing keeps every change as a record."))
    box.write("b.md", note("Meetups", "Open source events draw many new contributors each year."))
    box.write("c.md", note("An open source editor", "## Events\n\nEach plugin may listen for a saved file."))
    assert paths(box.json("pour", "event sourcing")) == {"a.md"}


def test_a_passing_mention_and_a_decision_on_something_else_are_left_out(box):
    box.write("a.md", note("Compost", "I first met compost as a child on a farm. Compost needs air to rot well."))
    box.write("b.md", note("Shed", "The shed stands between the hedge and the compost."))
    decided = (
        "- Buy a bigger compost fork for the spring\n- Paint the fence green (compost stains it)\n"
        '- Use only leaves for the compost\n- Write a post on "how to move from Leaves to straw compost"'
    )
    box.write("c.md", note("Club", f"## Decisions\n\n{decided}"))
    sections = box.json("pour", "compost")["sections"]
    assert [claim["text"] for [claim] in sections["summary"]] == ["Compost needs air to rot well."]
    assert [claim["text"] for claim in sections["decisions"]] == ["Use only leaves for the compost"]


def test_a_jotting_an_anecdote_or_a_pointer_is_no_key_passage(box):
    box.write_all(
        {
            "Backups.md": "Choose between one disk and two disks.\n",
            "Backups at home.md": "Last winter I wrote about backups for a club magazine.\n",
            "Backups in short.md": "Backups of servers differ, see the page on servers.\n",
            "Backups offsite.md": "Backups must leave the building once a week.\n",
        }
    )
    sections = box.json("pour", "backups")["sections"]
    assert [claim["text"] for [claim] in sections["summary"]] == ["Backups must leave the building once a week."]
    assert {claim["label"] for claim in sections["also"]} == {"Backups", "Backups at home", "Backups in short"}


def test_code_comes_with_the_heading_that_says_what_it_is_for(box):
    box.write("Rsync.md", "## Delete what the source lacks\n\n```sh\nrsync -a --delete a/ b/\n```\n")
    box.write("Rsync speed.md", "Rsync sends only the blocks that have changed.\n")
    poured = box.json("pour", "rsync")
    shown = {claim["text"]: claim["code"] for [claim] in poured["sections"]["summary"]}
    assert shown["Delete what the source lacks"] == "rsync -a --delete a/ b/"
    box.write("Redirected.md", poured["markdown"])
    assert box.json("factcheck", "Redirected.md")["ok"]


def test_code_never_follows_a_sentence_that_does_not_introduce_it(box):
    body = "## Start\n\n```sh\nrsync --init\n```\n\n## Limits\n\nRsync cannot copy between two remote hosts.\n"
    box.write_all({"Rsync.md": body, "Rsync speed.md": "Rsync sends only the blocks that have changed.\n"})
    shown = {claim["text"]: claim["code"] for [claim] in box.json("pour", "rsync")["sections"]["summary"]}
    assert shown["Rsync cannot copy between two remote hosts."] == ""


def test_only_a_known_date_is_shown(box):
    box.write_all({f"{n}.md": note(f"Jotting {n}", f"Line {n}.", created="2026-06-23") for n in range(50)})
    body = "A kiln fires {} at great heat."
    box.write("Own.md", note("Own", body.format("bricks"), created="2026-06-23"))
    box.write("Saved.md", note("Kiln", body.format("tiles"), created="2026-06-23", source="https://example.com/a"))
    box.write("2023-06-07.md", note("Day", body.format("jugs"), created="2026-06-23"))
    box.write("2026-04-16 page.md", note("Page", body.format("pots"), source="https://example.com/b"))
    box.write("Kiln types.md", note("Kiln types", body.format("cups"), created="2026-06-23"))
    poured = box.json("pour", "kiln")
    dates = {entry["title"]: entry["date"] for entry in poured["entries"]}
    assert dates == {"Own": None, "Kiln types": None, "Kiln": None, "Day": "2023-06-07", "Page": "2026-04-16"}
    assert not re.search("2026-06-23|clipped", poured["markdown"])


def test_a_section_on_the_topic_is_quoted_and_an_employer_is_no_author(box):
    body = "- **Author:** Ann Lee (@ann, [[Acme]])\n\n## Slow cooling\n\nThe door stays shut until the next morning."
    box.write("Firing.md", note("Firing", body, source="https://example.com/a"))
    box.write("Glaze.md", "Slow cooling keeps a thick glaze from cracking.")
    claims = {claim["label"]: claim for [claim] in box.json("pour", "slow cooling")["sections"]["summary"]}
    claim = claims["Firing"]
    assert (claim["text"], claim["author"]) == ("The door stays shut until the next morning.", "Ann Lee")


def test_a_note_of_many_top_headings_goes_by_its_file_name(box):
    body = "# Plans\n\nA kiln fires bricks at great heat.\n\n# Costs\n\nThe gas is paid for by the studio."
    box.write_all({"Kiln notes.md": body, "Kiln types.md": "A kiln fires cups at great heat."})
    assert {claim["label"] for [claim] in box.json("pour", "kiln")["sections"]["summary"]} == {
        "Kiln notes",
        "Kiln types",
    }


def test_a_passing_mention_says_so_and_runs_into_no_label_below_it(box):
    item = "Kiln shelves should be washed with a thin coat of clay slip"
    box.write_all(
        {"Studio.md": f"- {item}  \nGood care of the wheels  \n- Oil them", "Shop.md": "We sell kiln shelves at cost."}
    )
    poured = box.json("pour", "kiln shelves")
    assert item in [claim["text"] for [claim] in poured["sections"]["summary"]]
    assert "**[[Studio]], in passing:**" in poured["markdown"]


def test_a_tool_s_name_and_a_link_in_an_aside_are_not_on_the_topic(box):
    tool = "# Trying glaze-test-rig\n\n## Glaze mixing\n\nThe rig stirs a bucket in ten minutes."
    aside = "The shop is closed on Monday (ask [[Acme]] about the glaze test)."
    box.write_all({"Rig.md": tool, "Glaze test.md": aside, "Tiles.md": "A glaze test needs three fired tiles."})
    markdown = box.json("pour", "glaze test")["markdown"]
    assert "Rig" not in markdown and "never written" not in markdown


def test_a_listed_decision_is_shown_whole(box):
    item = "Kiln rental: the studio doubled its price in May. We will buy our own."
    box.write_all({"Minutes.md": f"## Decisions\n\n- {item}", "Kiln.md": "Kiln rental costs ten pounds a day."})
    assert [claim["text"] for claim in box.json("pour", "kiln rental")["sections"]["decisions"]] == [item]


def test_a_passage_is_no_byline_callout_or_sequel(box):
    box.write_all(
        {
            "Ferries.md": "## Summary\nBoats shuttling back between two fixed shores. Ferries carry all for a fee.\n",
            "Ferries today.md": "## Summary\nLong magazine article by Ann Lee, 2026-05-05.\n",
            "Ferries abroad.md": "> [!note]\n> Ferries need a pass in May.\n\nFerries link all of the isles.\n",
        }
    )
    openings = {claim["text"][:12] for [claim] in box.json("pour", "ferries")["sections"]["summary"]}
    assert openings == {"Boats shuttl", "Ferries link"}


def test_plural_initials_name_the_singular_and_a_retelling_is_listed_once(box):
    title = "Run a local LLM on old office laptops"
    box.write("Page.md", note(title, "A local LLM needs eight gigabytes of memory."))
    box.write("Digest.md", note(f"Source: {title}", "A local LLM wants little.", sources="[Page.md]"))
    box.write("List.md", note("Awesome local LLM tools", "- one\n- two"))
    poured = box.json("pour", "local LLMs")
    assert len(paths(poured)) == 2 and "Awesome local LLM tools [Entry" in poured["markdown"]


def test_the_tail_of_a_description_used_as_a_title_is_not_its_subject(box):
    title = "acme/kiln: A build tool for large repositories of any language and any size."
    title += " It has plugins, caching, workers and a dashboard."
    box.write("Kiln.md", f'---\ntitle: "{title}"\n---\nKiln was begun as a weekend project by two engineers.\n')
    box.write_all({f"Caching {n}.md": f"Caching saves a trip to server {n}." for n in "ab"})
    assert "Kiln.md" not in paths(box.json("pour", "caching"))


def test_a_side_with_no_author_is_named_by_its_title(box):
    for title, day, seconds in (("Plan", "2026-01-05", 300), ("Audit", "2026-02-05", 60)):
        box.write(f"{title}.md", note(title, f"The cache TTL is {seconds} seconds.", date=day))
    [conflict] = box.json("pour", "cache")["sections"]["contradictions"]
    assert [side["label"] for side in conflict["sides"]] == ["2026-01-05, Plan", "2026-02-05, Audit"]


def test_a_noun_in_er_is_not_named_by_its_verb(box):
    box.write_all({f"{name}.md": f"The resolver on {name} caches every answer for an hour." for name in ("ash", "elm")})
    box.write("Quarrel.md", "We resolved the quarrel over a cup of tea.")
    assert paths(box.json("pour", "resolvers")) == {"ash.md", "elm.md"}


def test_logs_that_repeat_a_word_do_not_crowd_out_the_note_on_it(box):
    box.write_all({f"{n}.md": f"Saved by hooks: hooks, hooks, job{n}a job{n}b." for n in range(30)})
    filler = " ".join(f"Step s{n}x follows." for n in range(300))
    box.write("Guide.md", note("A long and thorough guide to hooks", f"Hooks run before each commit is made. {filler}"))
    assert "Hooks run before each commit" in box.run("pour", "hooks").stdout


def test_a_title_lends_a_section_the_topics_first_word_but_not_its_last(box):
    section = "## {}\n\n```bash\n{}\n```\n"
    box.write("Kiln in manual mode.md", section.format("Quiet fans", "kiln fans --low"))
    box.write("Kiln.md", section.format("Vents", "kiln vents --open"))
    box.write("Quiet mode.md", "Quiet mode halves the speed of every pump at night.\n")
    box.write("Quiet mode at home.md", "Quiet mode lets the neighbours sleep through a long firing.\n")
    box.write("Kiln vents.md", "Kiln vents let the fumes out during the first hour.\n")
    box.write("Old kiln vents.md", "Kiln vents rust through after about ten winters outside.\n")
    assert "kiln fans --low" not in box.json("pour", "quiet mode")["markdown"]
    assert "kiln vents --open" in box.json("pour", "kiln vents")["markdown"]


def test_a_shared_stem_a_tag_or_a_longer_name_is_not_the_topic(box):
    box.write("a.md", note("Masking", "Card tokenization replaces each number with a random stand-in."))
    box.write("b.md", note("Tokens", "Each request to the model costs about two thousand tokens."))
    box.write("c.md", note("Climbing", "Gyms need more holds for climbing down safely.", tags="[tokenization]"))
    box.write("d.md", note("Tools", "The fast-tokenization-kit package was installed on every laptop."))
    assert paths(box.json("pour", "tokenization")) == {"a.md"}


def test_gaps_are_facts_of_the_vault(team):
    gaps = "\n".join(team.json("pour", "caching")["sections"]["gaps"])
    assert "Who is on call for the cache at weekends?" in gaps
    assert "Capacity model" in gaps and "Warmup runbook" not in gaps


def test_nothing_is_invented_in_a_vault_without_any(box):
    box.write_all(HARMLESS)
    poured = box.json("pour", "cache")
    assert len(poured["entries"]) == 3
    assert [poured["sections"][name] for name in ("decisions", "contradictions", "timeline")] == [[], [], []]
    assert not re.search(r"## (Timeline|Key Decisions|Contradictions)|20\d\d-", poured["markdown"])
    assert poured["single_author"] and "single perspective" in poured["markdown"]


def test_every_citation_resolves_to_its_lines(team):
    poured = team.json("pour", "caching", "--graph")
    for short_id in set(re.findall(r"\[Entry (\w{8})", poured["markdown"])):
        assert team.json("show", short_id)["path"] in paths(poured)
    quotes = [quote for claim in poured["sections"]["decisions"] for quote in claim["quotes"] if quote["exact"]]
    assert quotes
    for quote in quotes:
        assert quote["text"] in team.json("show", f"{quote['entry']}:{quote['lines'][0]}-{quote['lines'][1]}")["text"]


@pytest.mark.parametrize("topic", ["sourdough", "cache of viking silver coins", "water rights", "catching", "???"])
def test_a_topic_that_the_vault_lacks_gets_nothing_found(team, topic):
    poured = team.json("pour", topic)
    assert (poured["status"], poured["entries"]) == ("nothing_found", [])
    assert "Nothing found" in poured["markdown"]


@pytest.mark.parametrize("topic", ["decisions made about caching", "what's the full picture on the cache?", "cahce"])
def test_a_topic_may_be_put_in_many_ways(team, topic):
    assert DECISION in team.run("pour", topic).stdout


def test_one_entry_is_shown_instead_of_a_synthesis(team):
    text = team.run("pour", "stampede").stdout
    assert re.search(r"\[Entry \w{8}\]\(.+\) \[feed\] · Carol · 2025-06-01 · similarity \d+%", text)
    assert "> Adding random jitter" in text and "Only 1 entry found" in text and "## Summary" not in text


def test_passes_stay_within_seven_unlogged_searches(team):
    names = ("Zephyr", "Quill", "Harbor", "Nimbus")
    for name in names:
        body = "The cache feeds [[Zephyr]], [[Quill]] and [[Harbor]] and follows ADR-12 in every region."
        team.write(
            f"cache {name}.md", note("Cache", f"{body} The cache owner is called {name}.", tags=f"[domain/{name}-api]")
        )
        team.write(f"{name}.md", note(name, f"The {name} service renders invoices for the finance team."))
    team.write("adr.md", note("ADR-12", "ADR-12 requires that every region can work alone for a day."))
    poured = team.json("pour", "caching")
    steps = [search["step"] for search in poured["searches"]]
    assert steps == ["curated", "broad", "follow-up", "follow-up", "tag", "tag", "gap"]
    found_by = {entry["path"]: entry["found_by"] for entry in poured["entries"]}
    assert (found_by["Login.md"], found_by["Clippings/Cache stampedes.md"]) == ("tag", "broad")
    assert len(found_by) == len(poured["entries"]) and "follow-up" in found_by.values()
    assert f"Retrieved {len(found_by)} unique entries across 7 search passes.\nTag expansion:" in poured["markdown"]
    assert logged_queries(team.open()) == []


def test_the_gap_pass_follows_a_reference(box):
    box.write_all({f"{n}.md": note("Cache", f"The cache in zone {n} follows [[Isolation rule]].") for n in "abcde"})
    box.write("Isolation rule.md", note("Isolation rule", "The isolation rule says that a region must work alone."))
    assert "Isolation rule.md" in paths(box.json("pour", "cache"))


def test_own_writing_is_not_drowned_by_clippings(box):
    for n in range(25):
        body = f"Cache tip {n}: the cache of vendor v{n}x wants cache size {n} and flag f{n}y."
        box.write(f"Clippings/{n}.md", note(f"Cache cache {n}", body, source=f"https://example.com/{n}"))
    box.write("Mine.md", note("Thoughts", "Our own cache should stay small and boring for another year or two."))
    poured = box.json("pour", "cache")
    assert (poured["entries"][0]["path"], poured["entries"][0]["found_by"]) == ("Mine.md", "curated")


def test_project_scopes_every_search(team):
    poured = team.json("pour", "caching", "--project", "atlas", "--graph")
    assert len(paths(poured)) == 4 and all(path.startswith("Atlas/") for path in paths(poured))


def test_graph_is_opt_in_and_marks_its_entries(box):
    box.write_all(
        {"a.md": "The cache is warmed by [[b]] before each deploy.", "c.md": "The cache lives on a separate host."}
    )
    box.write("b.md", "A nightly job replays an hour of recorded traffic.")
    plain = box.json("pour", "cache", "--sources")
    assert not re.search("structurally|Provenance|graph expansion", plain["markdown"])
    poured = box.json("pour", "cache", "--graph")
    a, b = (next(entry for entry in poured["entries"] if entry["path"] == path) for path in ("a.md", "b.md"))
    assert (b["provenance"], b["depth"], b["parent_id"]) == ("graph", 1, a["id"])
    marked = f'[Entry {b["short_id"]}, structurally related](b.md "{b["title"]}") (linked to [Entry {a["short_id"]}])'
    assert marked in poured["markdown"]
    assert "Sources: 3 entries cited inline — 2 search, 1 structurally-related" in poured["markdown"]
    assert f"| graph (via {a['short_id']}) |" in box.run("pour", "cache", "--graph", "--sources").stdout


def test_the_sources_table_is_only_there_on_request(team):
    assert "| Short ID |" not in team.run("pour", "caching").stdout
    row = r"\| \d \| \w{8} \| \[minutes\] \| Alice \| 2026-01-12 \| "
    row += r"We decided to use Redis for the session \.\.\. \| \d+% \|"
    assert re.search(row, team.run("pour", "caching", "--sources").stdout)


def test_refinements_add_what_was_not_said(team):
    text = team.run(
        "pour", "caching", "--sources", "--refine", "cookies", "--refine", "launch", "--refine", "jazz"
    ).stdout
    _, cookies, launch, jazz = text.split("## Refinement: ")
    assert "signed cookies" in cookies and "### Additional Sources" in cookies
    assert "March 3, 2026 against 9 April 2026" in launch and "TTL" not in launch
    assert "Nothing found" in jazz
    assert "at most 5" in team.run("pour", "caching", *["--refine", "x"] * 6, code=1).stderr


def test_a_terminal_is_asked_for_the_topic_and_for_up_to_five_refinements(team):
    team.run("pour", code=2)
    ours, theirs = pty.openpty()
    process = subprocess.Popen([*AMEM, "pour"], stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, b"caching\n" + b"cookies\n" * 6)
    shown = b""
    while b"Synthesis complete" not in shown:
        shown += os.read(ours, 65536)
    assert process.wait() == 0
    os.close(ours)
    assert shown.count(b"## Refinement: cookies") == 5 and shown.count(b"# Pour: caching") == 1


def test_note_text_stays_text_and_secrets_and_private_notes_stay_out(box):
    box.write(
        "a.md",
        note(
            "Cache <img src=x> **[Entry 00000000]",
            f"The cache token is {TOKEN} for now.\n\n"
            "The cache <script>x</script> is hostile.\n\nThe cache is tagged #ops by the deploy job.",
        ),
    )
    box.write("b.md", note("Cache b", "The cache keeps rendered pages for one whole day."))
    box.write("c.md", note("Cache c", "The cache hides a walrus in the cellar.", amem="private"))
    shown = box.run("pour", "cache", "--sources", "--out", "p.md", "--json").stdout + (box.root / "p.md").read_text()
    assert TOKEN not in shown and "walrus" not in shown
    assert not re.search(r"<img|<script| #ops|\[Entry 0{8}", (box.root / "p.md").read_text())
    assert box.json("factcheck", "p.md")["ok"]
    assert TOKEN not in box.run("pour", "token", "--json").stdout


def test_a_saved_pour_is_quiet_and_never_its_own_source(team):
    file = team.vault / "Caching.md"
    first = team.json("pour", "caching", "--out", file)
    before = snapshot(team.vault)
    assert team.json("pour", "caching", "--out", file)["markdown"] == first["markdown"]
    assert snapshot(team.vault) == before
    assert team.json("pour", "caching", "--out", team.vault / "Garden.md")["path"].endswith("Garden.new.md")
    assert (team.vault / "Garden.md").read_text() == PLANTED["Garden.md"]
    with pytest.raises(AmemError, match="not in the vault"):
        pour(team.open(), "caching", out="../elsewhere.md")


def claim(entries, text, quote):
    source = next(entry["source"] for entry in entries if any(quote in passage for passage in entry["passages"]))
    return {"text": text, "evidence": [{"source": source, "quote": quote}]}


def sound(entries):
    return claim(
        entries,
        "On 2026-01-12 Alice decided on Redis for the session cache.",
        "decided to use Redis for the session cache",
    )


def synthesis(*claims):
    empty = ("steps", "timeline", "decisions", "contradictions", "gaps")
    return {"summary": [{"claims": list(claims)}], **{name: [] for name in empty}}


def inventions(entries):
    good = sound(entries)
    support = good["evidence"][0]
    return {
        "does not say": {**good, "evidence": [{**support, "quote": "Redis is the fastest cache there is"}]},
        "not one of the sources": {**good, "evidence": [{**support, "source": "deadbeef"}]},
        "the number 12": {**good, "text": "The team decided to use Redis for the session cache on 12 nodes."},
        "`MongoDB` is not": {**good, "text": "The team decided to use MongoDB for the session cache."},
        "no citation of its own": {**good, "text": "The team uses Redis for the session cache [Entry deadbeef]."},
    }


def model_writes(make):
    return lambda request: make(json.loads(request.input)["entries"])


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_model_writes_the_prose_once(team, provider):
    team.write("Secret.md", note("Cache keys", f"The cache password is {TOKEN} today."))
    team.write("Diary.md", note("Cache diary", "The cache hides a walrus in the cellar.", amem="private"))
    with ModelStandIn(team, provider) as server:
        server.reply(Failure(429), Failure(503), model_writes(lambda entries: synthesis(sound(entries))))
        poured = team.json("pour", "caching")
        assert team.json("pour", "caching") == poured and len(server.requests) == 3
        assert team.json("factcheck", team.json("pour", "caching", "--out", "Caching.md")["path"])["ok"]
        assert team.json("pour", "caching", "--no-model")["writer"] == "extractive"
    assert TOKEN not in server.sent and "walrus" not in server.sent
    assert poured["writer"] == "model" and "Alice decided on Redis for the session cache. [Entry" in poured["markdown"]
    assert len(poured["sections"]["contradictions"]) == 2, "what amem can show is not lost"


def test_a_kept_reply_goes_when_a_note_that_it_saw_turns_private_and_only_then(team):
    with ModelStandIn(team) as server:
        server.always(model_writes(lambda entries: synthesis(sound(entries))))
        team.run("pour", "caching")
    (team.home / "cache/model").mkdir()
    (team.home / "cache/model/earlier.json").write_text('"A reply that an earlier version kept"')
    for path, is_kept in (("Garden.md", True), ("Atlas/Kickoff.md", False)):
        team.write(path, note("Gone", "Nothing.", amem="private"))
        team.run("sync")
        assert team.holds("Alice decided on Redis") == is_kept and not team.holds("an earlier version")


def test_what_a_model_invents_is_retried_once_then_dropped_and_reported(team):
    with ModelStandIn(team) as server:
        server.always(model_writes(lambda entries: synthesis(sound(entries), *inventions(entries).values())))
        poured = team.json("pour", "caching")
    assert [request.is_retry for request in server.requests] == [False, True]
    assert [len(paragraph) for paragraph in poured["sections"]["summary"]] == [1]
    assert len(poured["notices"]) == 5 and not re.search("MongoDB|deadbeef|fastest", poured["markdown"])


@pytest.mark.parametrize(
    "reply",
    [Failure(500), Failure(429), cut_off(synthesis()), model_writes(lambda e: synthesis(*inventions(e).values()))],
)
def test_a_failing_model_is_reported_and_the_extractive_writer_takes_over(team, reply):
    extractive = team.run("pour", "caching").stdout
    with ModelStandIn(team) as server:
        server.always(reply)
        result = team.run("pour", "caching")
    assert result.stdout == extractive and "the extractive writer took over" in result.stderr


def test_evidence_is_cut_to_a_small_context_window(team):
    for n in range(15):
        team.write(
            f"c{n}.md",
            note(
                f"Cache {n}",
                "\n\n".join(f"The cache of shard s{n}x{m} holds " + "warm " * 40 + "rows." for m in range(9)),
            ),
        )
    with ModelStandIn(team, context_tokens=4096) as server:
        server.always(Failure(400))
        team.run("pour", "caching")
    assert len(server.requests) == 1 and len(server.requests[0].input) < 5600


def test_an_agent_is_told_exactly_which_claims_failed(team):
    with connected() as agent:
        entries = agent.call("pour", topic="caching", evidence=True)["entries"]
        invented = inventions(entries)
        refusal = agent.refusal("pour", topic="caching", synthesis=synthesis(sound(entries), *invented.values()))
        for number, (fault, reason) in enumerate(zip(refusal.split("summary[0].")[1:], invented, strict=True), 1):
            assert fault.startswith(f"claims[{number}]") and reason in fault
        assert "$.summary" in agent.refusal("pour", topic="caching", synthesis={"summary": []})
        one_sided = {**synthesis(sound(entries)), "contradictions": [sound(entries)]}
        assert "both sides" in agent.refusal("pour", topic="caching", synthesis=one_sided)
        poured = agent.call("pour", topic="caching", synthesis=synthesis(sound(entries)), out="Caching.md")
        assert "not in the vault" in agent.refusal("pour", topic="caching", out="../Caching.md")
    assert "Alice decided on Redis" in (team.vault / "Caching.md").read_text()
    (team.root / "plain.md").write_text(poured["markdown"])
    assert poured["writer"] == "agent" and team.json("factcheck", "plain.md")["ok"]


def test_an_agent_cites_any_note_and_answers_a_question_in_steps(team):
    team.write("Chores.md", "Water the ferns on every second day.\n")
    team.write("Diary.md", note("Diary", "Water the ferns on every second day.", amem="private"))
    step = {"text": "Water the ferns.", "evidence": [{"source": "Chores.md", "quote": "Water the ferns on"}]}
    hidden = {**step, "evidence": [{"source": "Diary.md", "quote": "Water the ferns on"}]}
    with connected() as agent:
        entries = agent.call("pour", topic="caching", evidence=True)["entries"]
        more = agent.call("pour", topic="caching", follow_ups=["ferns"], evidence=True)["entries"]
        assert [entry["path"] for entry in more] == [*(entry["path"] for entry in entries), "Chores.md"]
        written = {**synthesis(sound(entries)), "steps": [step]}
        text = agent.call("pour", topic="caching", title="How do we cache?", synthesis=written, out="p.md")["markdown"]
        assert "not one of" in agent.refusal("pour", topic="caching", synthesis={**written, "steps": [hidden]})
    assert text.startswith("# Pour: How do we cache?") and "## Steps\n\n1. Water the ferns. [Entry" in text
    assert "--sources" not in text and team.json("factcheck", "p.md")["ok"]


def test_an_excerpt_keeps_a_lead_in_with_its_list(box):
    filler = "\n\n".join(f"Remark {n} is on " + "other " * 60 + "things." for n in range(200))
    for name in "ab":
        box.write(f"{name}.md", f"{filler}\n\nA runbook {name} should cover:\n\n- alarms\n- owners\n\n{filler}")
    with connected() as agent:
        entry = agent.call("pour", topic="runbook", evidence=True)["entries"][0]
    assert any(passage.endswith("should cover:\nalarms\nowners") for passage in entry["passages"])


def test_an_agent_searches_further_and_writes_the_timeline_and_gaps_in_any_language(team):
    asked = {"topic": "caching", "follow_ups": ["signed cookies"]}
    with connected() as agent:
        entries = agent.call("pour", **asked, evidence=True)["entries"]
        translated = claim(entries, "每次登录后都会更换签名。", "signed cookies that rotate after every login")
        written = {**synthesis(translated), "gaps": ["No entry measures Memcached."]}
        undated = {**written, "timeline": [{"date": "2024-01-12", **sound(entries)}]}
        assert "its date is neither" in agent.refusal("pour", **asked, synthesis=undated)
        dated = {**written, "timeline": [{"date": "2026-01-12", **sound(entries)}]}
        text = agent.call("pour", **asked, synthesis=dated)["markdown"]
    assert "每次登录后都会更换签名。 [Entry" in text and "- **2026-01-12:** On 2026-01-12 Alice decided" in text
    assert "## Knowledge Gaps\n\n- No entry measures Memcached.\n- **Left open:**" in text


def test_steps_are_grouped_and_each_has_its_whole_quotes_under_it(team):
    warning = "<Warning>\n  Never water the [ferns](https://ferns.test) at noon.\n</Warning>"
    team.write(
        "Chores.md", f"**Be gentle. Water the ferns.** They like it.\n\n{warning}\n\n## Costs\n\nWater is dear.\n"
    )
    steps = [
        {"stage": stage, "text": text, "evidence": [{"source": "Chores.md", "quote": text}]}
        for stage, text in (("Morning", "Water the ferns."), ("Noon", "Never water the ferns at noon."))
    ]
    with connected() as agent:
        entries = agent.call("pour", topic="caching", evidence=True)["entries"]
        poured = agent.call(
            "pour", topic="caching", synthesis={**synthesis(sound(entries)), "steps": steps}, out="p.md"
        )
    text = (team.vault / "p.md").read_text()
    assert "### Morning\n\n1. Water" in text and "### Noon\n\n2. Never" in text and "See also" not in text
    assert f"Retrieved {len(poured['entries'])} unique entries" in text
    assert '**Step 1: Water the ferns.**\n- "**Be gentle. Water the ferns.**" — ' in text
    assert team.json("factcheck", "p.md")["ok"]


def test_a_side_of_a_contradiction_has_no_author_or_day_of_clipping_and_is_listed_once(team):
    said = "A commenter says that caching never helps."
    team.write("Thread.md", note("Thread", said, source="https://forum.test/1", author="Ann", created="2026-03-01"))
    sides = [{"source": "Thread.md", "quote": said}, {"source": "Atlas/Kickoff.md", "quote": "TTL is 300 seconds"}]
    dispute = {"text": "The notes differ on caching.", "evidence": sides}
    with connected() as agent:
        written = synthesis(sound(agent.call("pour", topic="caching", evidence=True)["entries"]))
        agent.call("pour", topic="caching", synthesis={**written, "contradictions": [dispute]}, out="p.md")
    body, appendix = (team.vault / "p.md").read_text().split("## Evidence")
    assert f"\n  - **Thread:** {said} [" in body and "\n  - **2026-01-12, Kickoff:** The cache TTL" in body
    assert appendix.count(said) == appendix.count("**The notes differ on caching.**") == 1


def test_a_series_of_logs_gives_way_to_notes_on_the_topic(box):
    said = "Kilns need a slow start. Kilns crack when they are rushed in the cold."
    log = f"# Session\n\n{said}\n\n## Decisions\n\n- blue-glaze test kilns (item 4): write a post about them.\n"
    box.write_all({f"logs/{n}.md": log.replace("rushed", f"rushed {n} times") + f"\nRun r{n}." for n in range(5)})
    box.write("Kilns.md", "Kilns are ovens that are hot enough to fire clay.\n")
    poured = box.json("pour", "kilns")
    assert len(paths(poured)) > 1 and "logs/" not in poured["markdown"]
