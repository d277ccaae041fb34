import json

import pytest
from mcp.types import ElicitResult

from amem.mcp.replies import MAX_REPLY_BYTES
from http_stand_in import StandIn, html
from mcp_server.client import connected

DISK = "Server/Find what fills the disk.md"
ERAS = ["legacy", "auto"]


@pytest.fixture
def agent(box):
    box.copy_sample()
    with connected() as agent:
        yield agent


def test_tools_and_prompts_are_described(agent):
    tools = {tool.name: tool for tool in agent.ask("list_tools").tools}
    assert all(tool.description and tool.annotations.destructive_hint is not None for tool in tools.values())
    assert tools["amem_recall"].annotations.read_only_hint
    assert not tools["amem_compile_skill"].annotations.read_only_hint
    assert not {"consent", "drafted"} & set(tools["amem_compile_skill"].input_schema["properties"])
    for prompt in agent.ask("list_prompts").prompts:
        arguments = {argument.name: "zebra" for argument in prompt.arguments}
        text = agent.ask("get_prompt", prompt.name, arguments).messages[0].content.text
        assert "zebra" in text
        assert {word.rstrip(",.") for word in text.replace("(", " ").split() if word.startswith("amem_")} <= set(tools)


def test_recall_read_links_and_clusters(box, agent):
    hit = agent.call("recall", query="what fills the disk?")["results"][0]
    assert hit["path"] == DISK
    first, last = hit["lines"]
    assert agent.call("read", note=hit["id"][:8], first_line=first, last_line=last)["text"] == hit["text"]
    assert [link["path"] for link in agent.call("links", note=DISK)["back"]] == ["Server/Home server.md"]
    assert [cluster["qualifies"] for cluster in agent.call("clusters")["clusters"]] == [True, True]
    box.write("new.md", "A quillwort grows here.")
    assert agent.call("recall", query="quillwort")["results"][0]["path"] == "new.md"
    assert "private" in agent.refusal("read", note="Notes/Journal.md")
    assert "No note is called" in agent.refusal("read", note="../home/config.yaml")


def test_replies_are_bounded(box, agent):
    box.write("long.md", "学习 is a long line. " * 20_000 + "\n" + "line\n" * 1000)
    reply = agent.call("read", note="long")
    assert (reply["truncated"], reply["lines"], reply["total_lines"]) == (True, [1, 1], 1001)
    assert agent.call("read", note="long", first_line=2)["lines"] == [2, 401]
    assert len(json.dumps(reply, ensure_ascii=False).encode()) <= MAX_REPLY_BYTES


def test_an_embedded_picture_is_read_without_its_data(box, agent):
    picture, dot = "![plot](data:image/png;base64,{})", "A dot is `data:image/gif;base64,R0lGODlh`."
    box.write("plot.md", f"Before.\n{picture.format('iVBORw0K+/' * 9000)} Beside.\n{dot}\n")
    reply = agent.call("read", note="plot")
    assert reply["text"] == f"Before.\n{picture.format('[data left out]')} Beside.\n{dot}"
    assert (reply["lines"], reply["total_lines"]) == ([1, 3], 3)
    assert agent.call("read", note="plot", first_line=3)["text"] == dot


def test_a_client_that_cannot_ask_gets_a_draft(box, agent):
    result = agent.call("compile_skill", targets=[DISK], recurring=True)
    assert (result["status"], "df -h" in result["text"]) == ("draft", True)
    assert not box.claude.exists()
    rejected = agent.call("compile_skill", targets=["Notes/Zettelkasten.md"])
    assert (rejected["status"], rejected["checks"]["procedural"]["ok"]) == ("rejected", False)


@pytest.mark.parametrize("mode", ERAS)
def test_only_the_users_yes_installs(box, mode):
    box.copy_sample()
    answers, questions = [("decline", None), ("accept", {"install": False}), ("accept", {})], []

    async def user(context, request):
        questions.append(request.message)
        action, content = answers[len(questions) - 1]
        return ElicitResult(action=action, content=content)

    with connected(elicitation_callback=user, mode=mode) as agent:
        agent.call("compile_skill", targets=[DISK], recurring=True, install=False)
        assert questions == []
        results = [agent.call("compile_skill", targets=[DISK], recurring=True) for _ in answers]
        assert [result["status"] for result in results] == ["draft", "draft", "installed"]
        assert agent.call("factcheck", target=results[-1]["slug"])["ok"]
    (installed,) = box.claude.glob("skills/*/SKILL.md")
    assert installed.read_text().partition("<!-- amem")[0].strip() in questions[-1]
    # All that Claude Code shows of it.
    checked, risk = questions[-1].split("\n")[:2]
    assert checked.startswith("Outline, commands verified, not reviewed. Install") and "amem skills show" in risk


@pytest.mark.parametrize("mode", ERAS)
def test_a_yes_does_not_cover_a_text_that_changed_meanwhile(box, mode):
    box.copy_sample()
    questions = []

    async def user(context, request):
        questions.append(request.message)
        if len(questions) == 1:
            (draft,) = (box.vault / "amem/skill-drafts").glob("*disk*.md")
            draft.write_text(draft.read_text().replace("## Steps", "Take care.\n\n## Steps"))
        return ElicitResult(action="accept", content={"install": len(questions) == 1})

    with connected(elicitation_callback=user, mode=mode) as agent:
        agent.ask("call_tool", "amem_compile_skill", {"targets": [DISK], "recurring": True})
    assert questions
    assert not any("Take care" in file.read_text() for file in box.claude.glob("skills/*/SKILL.md"))


def test_the_agent_writes_a_skill(agent):
    evidence = agent.call("skill_evidence", targets=[DISK])
    written = {"targets": [DISK], "recurring": True, "description": evidence["description"]}
    assert "ncdu" in agent.refusal("compile_skill", body=evidence["draft"].replace("df -h", "ncdu /"), **written)
    body = evidence["draft"].replace("See which file system is full", "Find the full file system")
    assert "Find the full file system" in agent.call("compile_skill", body=body, **written)["text"]


def test_the_agent_writes_a_synthesis(agent):
    topic = "photo library backups"
    assert "[Entry " in agent.call("pour", topic=topic)["markdown"]
    entries = agent.call("pour", topic=topic, evidence=True)["entries"]
    source = next(entry["source"] for entry in entries if "lost album" in entry["path"])

    def synthesis(text):
        evidence = [{"source": source, "quote": "We decided to keep photo library backups for 90 days."}]
        return {"summary": [{"claims": [{"text": text, "evidence": evidence}]}]}

    assert "365" in agent.refusal("pour", topic=topic, synthesis=synthesis("Backups are kept for 365 days."))
    poured = agent.call("pour", topic=topic, synthesis=synthesis("Backups are kept for 90 days."))
    assert (poured["writer"], "Backups are kept for 90 days" in poured["markdown"]) == ("agent", True)


def test_the_agent_writes_findings(box, agent):
    pack = {"sources": ["Decisions"], "out": "Packs/photos"}
    evidence = agent.call("aggregate", evidence=True, **pack)
    source = next(item["source"] for item in evidence["sources"] if item["path"].endswith("database.md"))

    def findings(quote):
        return [
            {
                "text": "The library has 40,000 photos.",
                "subtopic": "Size",
                "evidence": [{"source": source, "quote": quote}],
            }
        ]

    assert "Nothing was written" in agent.refusal("aggregate", findings=findings("It holds 40,000 cats."), **pack)
    agent.call("aggregate", findings=findings("The library holds about 40,000 photos."), **pack)
    assert "The library has 40,000 photos" in (box.vault / "Packs/photos/findings.md").read_text()
    assert agent.call("factcheck", target="Packs/photos")["ok"]
    assert "not in the vault" in agent.refusal("aggregate", sources=["Decisions"], out=str(box.root / "outside"))


def test_distill_stays_within_reach(box, agent):
    assert len(agent.call("distill", content=["Writing/backup-essay"])["used"]) == 3
    assert "not in the vault" in agent.refusal("distill", content=[str(box.home)])


def test_capture_needs_leave_for_a_local_address(box, agent):
    article = "".join(
        f"<p>Paragraph {n} explains at some length how a kettle is descaled with vinegar.</p>" for n in range(9)
    )
    with StandIn() as site:
        url = site.route(
            "/kettle", html(f"<html><head><title>Descale a kettle</title></head><body>{article}</body></html>")
        )
        assert "private" in agent.refusal("capture", target=url)
        assert site.requests == []
        box.configure(network={"allow_private_hosts": [site.host]})
        assert "vinegar" in (box.vault / agent.call("capture", target=url)["path"]).read_text()
        url = site.route("/again", html(f"<title>Again</title><body>{article}<footer>Ask the porter</footer>"))
        assert "Ask the porter" in (box.vault / agent.call("capture", target=url, whole=True)["path"]).read_text()


def test_the_agent_writes_a_topic(agent):
    question = "How long are photo library backups kept?"
    slug = agent.call("topic", action="brief", topic="Backups", questions=[question], profiles=["vault"])["slug"]
    assert agent.call("topic_write", topic=slug, document="outline")["instructions"]
    agent.call(
        "topic_write", topic=slug, document="outline", focus_areas=[{"question": question, "profiles": ["vault"]}]
    )
    quote = "We decided to keep photo library backups for 90 days."
    for document in ("finding", "synthesis"):
        task = agent.call("topic_write", topic=slug, document=document)
        source = next(item["id"] for item in task["evidence"] if quote in item["text"])
        claim = {"text": "Backups are kept for 90 days.", "quotes": [{"source": source, "quote": quote}]}
        written = {"topic": slug, "document": document, "spawn": task["spawn"], "overview": [claim]}
        assert "365" in agent.refusal(
            "topic_write", claims=[{**claim, "text": "Backups are kept for 365 days."}], **written
        )
        agent.call("topic_write", claims=[claim], **written)
    agent.call("topic", action="finalise", topic=slug)
    assert [topic["status"] for topic in agent.call("topic", action="list")["topics"]] == ["complete"]


def test_the_middle_of_a_private_key_is_not_handed_out(box, agent):
    line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
    box.write("key.md", "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *[line] * 5, "-----END " + "PRIVATE KEY-----"]))
    assert line not in agent.call("read", note="key", first_line=3, last_line=4)["text"]
