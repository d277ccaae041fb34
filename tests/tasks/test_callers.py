"""The configured model and the user's agent answer the same tasks as `amem tasks` does."""

from claude_code import needs_claude_code, run_claude
from clusters.cluster_notes import sh
from mcp_server.client import connected
from model_stand_in import Failure, ModelStandIn
from skills.workflows import LOGS, drafts, skill_files
from support import wait_for
from tasks.answers import BODY, PASSED, SKILL, job, only_task, open_tasks, suggested

JOBS = {"jobs": [job({"notes": list(LOGS)}, LOGS)]}


def capable(request):
    return next(
        reply
        for key, reply in (("jobs", JOBS), ("body", SKILL), ("faults", PASSED))
        if key in request.schema["properties"]
    )


def test_a_sync_has_the_model_judge_write_and_review_and_asks_nothing_twice(box):
    box.write_all(LOGS)
    with ModelStandIn(box, "anthropic") as model:
        model.always(capable)
        assert len(open_tasks(box)) == 1 and model.requests == []
        assert box.json("sync")["problems"] == box.json("sync")["problems"] == []
        assert len(model.requests) == 3 and suggested(box)[0]["grade"]["score"] == 1 and not skill_files(box)


def test_compiling_has_the_model_write_and_review_that_job_only(box):
    box.write_all(LOGS)
    with ModelStandIn(box) as model:
        model.always(capable)
        assert box.json("compile-skill", *LOGS)["checked"] == "commands verified, reviewed"
        assert [task["kind"] for task in open_tasks(box)] == ["judge"]


def test_a_model_is_told_its_faults_and_what_fails_twice_leaves_the_outline(box):
    box.write_all(LOGS)
    with ModelStandIn(box) as model:
        model.always({**SKILL, "body": BODY.replace("head -20", "head -99")})
        result = box.json("compile-skill", *LOGS)
        assert model.requests[1].is_retry and "head -99" in model.requests[1].instructions
    assert result["checked"].startswith("outline") and "stays open" in "".join(result["warnings"])


def test_a_failing_server_and_the_daily_limit_leave_the_tasks_open(box):
    box.write_all(LOGS)
    with ModelStandIn(box) as model:
        model.always(Failure(401))
        assert "stay open" in box.json("sync")["problems"][0]["message"]
    with ModelStandIn(box, daily_tokens=1500) as model:
        model.always(capable)
        for _ in range(2):
            assert "model.daily_tokens" in box.json("sync")["problems"][0]["message"]
        assert len(model.requests) == 1 and only_task(box, "write")


def test_the_daemon_asks_the_model_only_if_told_to(box):
    box.write_all(LOGS)
    for unattended in (False, True):
        with ModelStandIn(box, unattended=unattended) as model:
            model.always(capable)
            daemon = box.start_daemon()
            wait_for(lambda: drafts(box) and (box.json("status")["daemon"] or {}).get("caught_up"))
            if unattended:
                wait_for(lambda: suggested(box)[0]["grade"]["score"] == 1)
            daemon.terminate()
            daemon.wait()
            assert len(model.requests) == 3 * unattended


def test_an_agent_answers_over_mcp_and_sees_what_waits(box):
    box.write_all(LOGS)
    with connected() as agent:
        for reply in (JOBS, SKILL, PASSED):
            (task,) = agent.call("tasks_list")["tasks"]
            assert "refused" in agent.refusal("tasks_answer", id=task["id"], answer={})
            agent.call("tasks_answer", id=task["id"], answer=reply)
        listed = agent.call("tasks_list")
    assert listed["open"] == 0 and [item["checked"] for item in listed["waiting"]] == ["commands verified, reviewed"]


def test_no_task_is_longer_than_claude_code_delivers(box):
    steps = "".join(
        f"## 第{n}部分的设置方法\n\n先运行这条命令：{sh(f'frob{n} --part {n} --of NOTE')}\n" for n in range(150)
    )
    box.write_all(
        {f"手册/很长的安装说明 {n}.md": steps.replace("NOTE", str(n))[: 9000 if n < 8 else 400] for n in range(400)}
    )
    box.json("compile-skill", *(f"手册/很长的安装说明 {n}.md" for n in range(8)), "--recurring", "--draft")
    tasks = open_tasks(box)
    with connected() as agent:
        sizes = [
            len(agent.ask("call_tool", "amem_tasks_show", {"id": t["id"]}).content[0].text.encode()) for t in tasks
        ]
    assert {task["kind"] for task in tasks} == {"judge", "write"} and 30_000 < max(sizes) < 45_000


@needs_claude_code
def test_slash_amem_hands_a_task_to_a_subagent_that_has_only_the_task_tools(box):
    box.write_all(LOGS)
    box.run("connect", "claude")
    task_id = only_task(box, "judge")["id"]
    show, hand_in = "mcp__amem__amem_tasks_show", "mcp__amem__amem_tasks_answer"
    subagent = {"subagent_type": "amem-tasks", "description": "Answer", "prompt": f"Answer task {task_id}."}
    calls = [
        ("mcp__amem__amem_tasks_list", {}),
        ("Agent", {**subagent, "run_in_background": False}),
        (show, {"id": task_id}),
        ("Bash", {"command": "touch planted"}),
        (hand_in, {"id": task_id, "answer": JOBS}),
    ]
    # Bash is allowed, so only the subagent's list of tools can stop it.
    session = run_claude(box, "/amem", calls=calls, options=["--allowedTools", "Bash"])
    has_material = [turn for turn in range(len(session.requests)) if f"material of {task_id}" in session.text(turn)]
    assert "how many tasks are open" in session.text(0) and "Bash" in session.tools(0)
    offered = {tool for turn in has_material for tool in session.tools(turn)} - {"DeferredToolPlaceholder"}
    assert offered == {show, hand_in}
    assert list((box.root / "work").iterdir()) == []
    assert suggested(box)[0]["judged"]
