"""A model and an agent as writers: the same verifier stands between them and the disk."""

import pytest

from amem.errors import Conflict, NotFound
from amem.topics import agent
from amem.topics.checks import Claim, Support, Unverified
from amem.topics.outline import Proposal, outline
from model_stand_in import Failure, ModelStandIn
from support import snapshot
from topics.services import STORAGE, WATER, Work

HUMIDITY = "Above 60 percent relative humidity, storage halves the catechins of green tea in five months."
SAID = "Damp storage, above 60 percent humidity, halves the catechins in five months."
INVENTED = {"text": "Storage doubles catechins.", "quotes": [{"source": "S1", "quote": "Storage doubles catechins."}]}


def claim(text=SAID, quote=HUMIDITY, source="S1", heading=""):
    return Claim(text, [Support(source, quote)], heading)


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
    for name in ("findings/01-*.md", "synthesis.md"):
        assert f"{SAID}\n\n> {HUMIDITY}\n" in tea.text(name) and "doubles" not in tea.text(name)
        assert tea.document(name).text("writer") == "model"
    assert tea.document("synthesis.md").sections["overview"].startswith(SAID)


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


def test_an_agent_writes_a_whole_set(tea):
    tea.brief(profiles="arxiv")
    vault = tea.box.open()
    assert STORAGE in agent.assign_outline(vault, "tea", breadth=1).context["brief"]["questions"]
    with pytest.raises(Unverified) as caught:
        outline(
            vault, "tea", breadth=1, proposals=[Proposal(STORAGE, ["web"]), Proposal("See http://x.test", ["arxiv"])]
        )
    assert [fault[:18] for fault in caught.value.faults] == [
        "there are 2 focus ",
        "focus area 1 must ",
        "focus area 2 may h",
    ]
    outline(vault, "tea", proposals=[Proposal(STORAGE, ["arxiv"])])

    first = agent.assign_finding(vault, "tea", depth=2)
    assert (first.kind, first.context["cap"]) == ("level-note", 4) and HUMIDITY in first.evidence[0].text
    assert agent.assign_finding(vault, "tea", depth=2) == first and len(tea.services.searches()) == 1
    (second,) = agent.hand_in_finding(vault, "tea", first.spawn, [claim()], ["Is cold storage better?"]).remaining
    agent.assign_finding(vault, "tea", second, depth=2)
    agent.hand_in_finding(vault, "tea", second, [])
    last = agent.assign_finding(vault, "tea", depth=2)
    assert (last.kind, last.context["notes"][0]["claims"], len(tea.services.searches())) == ("finding", [SAID], 2)
    assert agent.hand_in_finding(vault, "tea", last.spawn, [claim()]).remaining == []
    assert tea.status == "researching" and "- [x]" in tea.text("outline.md")
    with pytest.raises(NotFound, match="Nothing in tea is left"):
        agent.assign_finding(vault, "tea")

    assert HUMIDITY in agent.assign_synthesis(vault, "tea").evidence[0].text
    with pytest.raises(Unverified, match=r"findings claim 1 .* rounds of research"):
        agent.hand_in_synthesis(vault, "tea", [claim()], [claim(heading="Round 1")])
    with pytest.raises(Unverified, match=r"overview claim 1 .* not among the evidence"):
        agent.hand_in_synthesis(vault, "tea", [claim(source="S2")], [claim()])
    agent.hand_in_synthesis(vault, "tea", [claim()], [claim(heading="Damp")], ["What about oolong?"])
    assert f"### Damp\n\n{SAID}" in tea.text("synthesis.md") and "- What about oolong?" in tea.text("synthesis.md")
    assert tea.json("finalise")["status"] == "complete"


def test_a_hand_in_is_all_or_nothing_and_names_each_fault(tea):
    tea.outlined(profiles="arxiv")
    vault = tea.box.open()
    spawn = agent.assign_finding(vault, "tea").spawn
    before = snapshot(tea.root)
    claims = [
        claim(),
        claim(quote=HUMIDITY.replace("60", "80")),
        claim(SAID.replace("60", "80")),
        claim("Coffee beats cocoa."),
        Claim(SAID, []),
        claim("It is a source.", 'kind: "source"'),
    ]
    with pytest.raises(Unverified) as caught:
        agent.hand_in_finding(vault, "tea", spawn, claims, ["a?", "b?\nc?", "d?", "e?", "f?"])
    expected = [
        ("claim 2", "the quote is not in .sources/"),
        ("claim 3", "the number 80 is not in the cited text"),
        ("claim 4", "too few of its words"),
        ("claim 5", "needs 1 to 8 quotes"),
        ("claim 6", "the quote is not in"),
        ("follow-up 2", "one line"),
        ("there are 5", "the cap is 4"),
    ]
    for fault, (start, said) in zip(caught.value.faults, expected, strict=True):
        assert fault.startswith(start) and said in fault
    assert snapshot(tea.root) == before


def test_an_agent_can_write_only_the_file_that_it_was_assigned(tea):
    tea.outlined(STORAGE, WATER, profiles="arxiv")
    vault = tea.box.open()
    spawn = agent.assign_finding(vault, "tea").spawn
    before = snapshot(tea.box.vault)
    for other in ("../brief", "../../../../note", "02-which-water-temperature-suits-green-tea-arxiv", "\0"):
        with pytest.raises(NotFound):
            agent.hand_in_finding(vault, "tea", other, [])
    assert snapshot(tea.box.vault) == before
    tea.edit("outline.md", STORAGE, STORAGE.replace("?", "? 绿茶"))
    with pytest.raises(Conflict, match="has changed"):
        agent.hand_in_finding(vault, "tea", spawn, [claim()])
    tea.edit("outline.md", "? 绿茶", "?")
    agent.hand_in_finding(vault, "tea", spawn, [claim(f"# <b>{SAID}</b> [[storage]]")])
    assert "<b>" not in tea.text("findings/01-*.md") and "[[" not in tea.text("findings/01-*.md")
    with pytest.raises(NotFound):
        agent.hand_in_finding(vault, "tea", spawn, [claim()])
    assert tea.json("synthesise")["warnings"] == [] and len(tea.names()) == 1
