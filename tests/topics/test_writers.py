"""A model and an agent as writers: the same verifier stands between them and the disk."""

import re

import pytest

from model_stand_in import Failure, ModelStandIn
from support import snapshot
from topics.services import STORAGE, WATER, Work

HUMIDITY = "Above 60 percent relative humidity, storage halves the catechins of green tea in five months."
SAID = "Damp storage, above 60 percent humidity, halves the catechins in five months."
INVENTED = {"text": "Storage doubles catechins.", "quotes": [{"source": "S1", "quote": "Storage doubles catechins."}]}


def claim(text=SAID, quote=HUMIDITY, source="S1", heading=""):
    return {"text": text, "quotes": [{"source": source, "quote": quote}], "heading": heading}


def writer(*extra):
    def reply(request):
        wanted = request.schema["properties"]
        if "focus_areas" in wanted:
            return {"focus_areas": [{"question": STORAGE, "profiles": ["arxiv"]}]}
        claims = [{"text": SAID, "quotes": [{"source": "S1", "quote": HUMIDITY}]}, *extra]
        return {"claims": claims} | (
            {"follow_ups": ["Does humidity matter in storage?"]} if "follow_ups" in wanted else {}
        )

    return reply


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_model_writes_prose_and_what_it_invents_is_left_out(tea, provider):
    tea.brief("Anything?", profiles="arxiv web")
    with ModelStandIn(tea.box, provider) as model:
        model.always(writer(INVENTED))
        assert tea.json("outline")["focus_areas"] == [{"question": STORAGE, "profiles": ["arxiv"]}]
        result = tea.json("conduct", "--depth", 2)
        assert tea.json("synthesise")["status"] == "synthesised"
        requests = len(model.requests)
        assert not tea.json("synthesise")["changed"] and len(model.requests) == requests
    assert 'claim 2 ("Storage doubles catechins."): quote 1' in result["warnings"][0]
    assert tea.document("findings/*.levels/2-1.md").text("question") == "Does humidity matter in storage?"
    assert len(tea.services.searches()) == 2
    for name, quotes in (("findings/01-*.md", "findings/01-*.md"), ("synthesis.md", "synthesis-quotes.md")):
        assert SAID in tea.text(name) and f" {HUMIDITY}\n" in tea.text(quotes) and "doubles" not in tea.text(name)
        assert tea.document(name).text("writer") == "model"
    assert tea.document("synthesis.md").sections["overview"].startswith(f"{SAID} [(1)](http")


@pytest.mark.parametrize("reply", [Failure(401), {"claims": [INVENTED], "follow_ups": []}])
def test_when_the_model_fails_the_extracts_stand_in_and_that_is_said(tea, reply):
    tea.brief(profiles="arxiv")
    with ModelStandIn(tea.box, "anthropic") as model:
        model.always(lambda request: reply)
        assert "the model's outline was not used" in tea.json("outline")["warnings"][0]
        assert "the model's text was not used" in tea.json("conduct")["warnings"][0]
    assert tea.document("findings/01-*.md").text("writer") == "extracts" and "humidity" in tea.text("findings/01-*.md")


def test_a_long_source_is_cut_to_fit_a_small_window(tea):
    tea.services.papers[0] = Work("1", "Storage of green tea", "Some filler goes here. " * 3000 + HUMIDITY)
    tea.outlined(profiles="arxiv")
    with ModelStandIn(tea.box, "openai") as model:
        model.always(writer())
        assert tea.json("conduct")["warnings"] == []
        assert HUMIDITY in model.sent


def test_an_agent_writes_a_whole_set(tea, agent):
    tea.brief(profiles="arxiv")
    tea.configure(breadth=1)
    assert STORAGE in agent.call("outline")["context"]["brief"]["questions"]
    areas = [{"question": STORAGE, "profiles": ["web"]}, {"question": "See http://x.test", "profiles": ["arxiv"]}]
    refusal = agent.refusal("outline", focus_areas=areas)
    assert re.search("there are 2 focus .*; focus area 1 must .*; focus area 2 may h", refusal)
    agent.call("outline", focus_areas=[{"question": STORAGE, "profiles": ["arxiv"]}])

    first = agent.call("finding", depth=2)
    assert (first["kind"], first["context"]["cap"]) == ("level-note", 4) and HUMIDITY in first["evidence"][0]["text"]
    assert agent.call("finding", depth=2) == first and len(tea.services.searches()) == 1
    accepted = agent.call("finding", spawn=first["spawn"], claims=[claim()], open_questions=["Is cold storage better?"])
    (second,) = accepted["remaining"]
    agent.call("finding", spawn=second, depth=2)
    agent.call("finding", spawn=second, claims=[])
    last = agent.call("finding", depth=2)
    assert (last["kind"], last["context"]["notes"][0]["claims"], len(tea.services.searches())) == ("finding", [SAID], 2)
    assert agent.call("finding", spawn=last["spawn"], claims=[claim()])["remaining"] == []
    assert tea.status == "researching" and "- [x]" in tea.text("outline.md")
    assert agent.call("finding")["next_step"] == "call amem_topic_write with `document: synthesis`"

    assert HUMIDITY in agent.call("synthesis")["evidence"][0]["text"]
    refusal = agent.refusal("synthesis", overview=[claim(source="S2")], claims=[claim(heading="Round 1")])
    assert re.search("overview claim 1 .* not among the evidence; findings claim 1 .* rounds of research", refusal)
    agent.call("synthesis", overview=[claim()], claims=[claim(heading="Damp")], open_questions=["What about oolong?"])
    assert f"### Damp\n\n{SAID}" in tea.text("synthesis.md") and "- What about oolong?" in tea.text("synthesis.md")
    assert tea.json("finalise")["status"] == "complete"


def test_an_agent_that_follows_the_advice_can_rewrite_a_finished_dossier(tea, agent):
    tea.reach("complete")
    assert "`document: finding` first to reopen it" in agent.refusal("synthesis")
    assert agent.call("finding")["reopened_from"] == "complete"
    assert agent.call("synthesis")["kind"] == "synthesis"


def test_a_hand_in_is_all_or_nothing_and_names_each_fault(tea, agent):
    tea.outlined(profiles="arxiv")
    spawn = agent.call("finding")["spawn"]
    before = snapshot(tea.root)
    claims = [
        claim(),
        claim(quote=HUMIDITY.replace("60", "80")),
        claim(SAID.replace("60", "80")),
        claim("TeaCorp found it."),
        {"text": SAID, "quotes": []},
        claim("It is a source.", 'kind: "source"'),
    ]
    refusal = agent.refusal("finding", spawn=spawn, claims=claims, open_questions=["a?", "b?\nc?", "d?", "e?", "f?"])
    expected = [
        ("claim 2", "the quote is not in .sources/"),
        ("claim 3", "the number 80 is not in the cited text"),
        ("claim 4", "`TeaCorp` is not in"),
        ("claim 5", "needs 1 to 8 quotes"),
        ("claim 6", "the quote is not in"),
        ("follow-up 2", "one line"),
        ("there are 5", "the cap is 4"),
    ]
    faults = refusal.partition("Nothing was written: ")[2].split("; ")
    for fault, (start, said) in zip(faults, expected, strict=True):
        assert fault.startswith(start) and said in fault
    assert snapshot(tea.root) == before


def test_an_agent_can_write_only_the_file_that_it_was_assigned(tea, agent):
    tea.outlined(STORAGE, WATER, profiles="arxiv")
    spawn = agent.call("finding")["spawn"]
    before = snapshot(tea.box.vault)
    for other in ("../brief", "../../../../note", "02-which-water-temperature-suits-green-tea-arxiv", "\0"):
        assert "has not been assigned" in agent.refusal("finding", spawn=other, claims=[])
    assert snapshot(tea.box.vault) == before
    tea.edit("outline.md", STORAGE, STORAGE.replace("?", "? 绿茶"))
    assert "has changed" in agent.refusal("finding", spawn=spawn, claims=[claim()])
    tea.edit("outline.md", "? 绿茶", "?")
    agent.call("finding", spawn=spawn, claims=[claim(f"# <b>{SAID}</b> [[storage]]")])
    assert "<b>" not in tea.text("findings/01-*.md") and "[[" not in tea.text("findings/01-*.md")
    assert "has not been assigned" in agent.refusal("finding", spawn=spawn, claims=[claim()])
    assert tea.json("synthesise")["warnings"] == [] and len(tea.names()) == 1
