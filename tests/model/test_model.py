import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from amem.model import ModelError, Rejected, open_model
from amem.tasks import answers
from amem.tasks.configured_model import configured_model
from amem.tasks.task import TaskKind
from model_stand_in import KEY, Failure, ModelStandIn, Text, cut_off, thinker

SCHEMA = {
    "type": "object",
    "properties": {"answer": {"type": "string", "maxLength": 40}, "minimum": {"type": "integer", "minimum": 0}},
    "required": ["answer"],
}
KIND = TaskKind("colour", "Answer.", SCHEMA)
GOOD = {"answer": "teal"}
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture(params=["anthropic", "openai"])
def server(box, request):
    with ModelStandIn(box, request.param) as server:
        yield server


def ask(box, material="Which colour?", check=lambda reply: []):
    return configured_model(box.open()).ask(KIND, material, [], check)


def only_teal(reply):
    return [] if reply["answer"] == "teal" else [f"{reply['answer']} is not in the notes"]


def test_no_model_unless_configured_whatever_keys_lie_around(box, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert open_model(box.open()) is None


def test_the_daemon_gets_a_model_only_if_told_to(box):
    with ModelStandIn(box):
        assert open_model(box.open(), unattended=True) is None
    with ModelStandIn(box, unattended=True):
        assert open_model(box.open(), unattended=True) is not None


def test_importing_is_light():
    code = "import sys, amem.model; print({'httpx2', 'jsonschema'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_reply_is_kept_by_its_input(box, server):
    server.reply(GOOD, {"answer": "red"})
    assert ask(box) == ask(box) == GOOD
    assert len(server.requests) == 1
    assert "minimum" in server.requests[0].schema["properties"]
    assert '"maxLength":40' in server.requests[0].instructions
    assert ask(box, "Which other colour?") == {"answer": "red"}


def test_only_the_latest_replies_are_kept(box, server, monkeypatch):
    monkeypatch.setattr(answers, "MOST_REPLIES", 2)
    server.always(GOOD)
    for question in "abcbc":
        ask(box, question)
    assert len(server.requests) == 3
    ask(box, "a")
    assert len(server.requests) == 4


def test_another_model_is_asked_afresh(box, server):
    server.reply(GOOD, {"answer": "red"})
    ask(box)
    box.configure(model={**server.settings, "name": "other"})
    assert ask(box) == {"answer": "red"}


@pytest.mark.parametrize("status", [429, 500, 503, 529])
def test_a_busy_server_is_tried_three_times(box, server, status):
    server.reply(Failure(status), Failure(status), GOOD)
    assert ask(box) == GOOD
    server.always(Failure(status, "Overloaded"))
    model = open_model(box.open())
    for question in ("a", "b"):
        with pytest.raises(ModelError, match=f"answered {status}: Overloaded"):
            model.ask("Answer.", question, SCHEMA)
    assert len(server.requests) == 6, "a server that is down is left alone for the rest of the run"


@pytest.mark.parametrize("failure", [Failure(400), Failure(401), Failure(404), Failure(429, retry_after="3600")])
def test_a_final_refusal_is_not_repeated(box, server, failure):
    server.reply(failure, GOOD)
    with pytest.raises(ModelError, match=str(failure.status)):
        ask(box)
    assert len(server.requests) == 1


def test_one_bad_request_does_not_end_the_run(box, server):
    server.reply(Failure(400, "the request exceeds the available context size"), GOOD)
    model = open_model(box.open())
    with pytest.raises(ModelError, match="context_tokens"):
        model.ask("Answer.", "long", SCHEMA)
    assert model.ask("Answer.", "short", SCHEMA) == GOOD


@pytest.mark.parametrize(
    ("bad", "reason"),
    [(cut_off(GOOD), "cut off"), (Text("Sure!"), "not valid JSON"), ({"answer": 7}, "does not fit the schema")],
)
def test_a_malformed_reply_is_asked_for_once_more(box, server, bad, reason):
    server.reply(bad, bad, bad, GOOD)
    with pytest.raises(ModelError, match=reason):
        ask(box)
    assert ask(box) == GOOD
    assert reason in server.requests[3].instructions


def test_json_is_found_inside_a_fence_and_after_thinking(box, server):
    server.reply(Text(f"<think>{{hm}}</think>Here:\n```json\n{json.dumps(GOOD)}\n```"))
    assert ask(box) == GOOD


def test_a_failed_check_is_retried_once_with_the_reason(box, server):
    server.reply({"answer": "red"}, GOOD)
    assert ask(box, check=only_teal) == GOOD
    assert "red is not in the notes" in server.requests[1].instructions


def test_a_reply_that_fails_twice_is_rejected_and_not_paid_for_again(box, server):
    server.always({"answer": "red"})
    for _ in range(2):
        with pytest.raises(Rejected) as caught:
            ask(box, check=only_teal)
        assert (caught.value.reply, caught.value.faults) == ({"answer": "red"}, ["red is not in the notes"])
    assert len(server.requests) == 2


def test_the_first_reply_survives_a_retry_that_fails(box, server):
    server.reply({"answer": "red"}, Failure(400), GOOD)
    with pytest.raises(Rejected, match="asking again failed") as caught:
        ask(box, check=only_teal)
    assert caught.value.reply == {"answer": "red"}
    assert ask(box, check=only_teal) == GOOD


def test_a_refusal_is_an_error(box, server):
    server.reply(Text("", "refusal"))
    with pytest.raises(ModelError, match="declined"):
        ask(box)


def test_no_secret_is_sent(box, server):
    server.always(GOOD)
    model = open_model(box.open())
    model.ask(f"Use {TOKEN}.", f"token:\n{TOKEN}", SCHEMA)
    with pytest.raises(Rejected):
        model.ask("Answer.", {"notes": [f"token:\n{TOKEN}"]}, SCHEMA, lambda reply: f"lacks {TOKEN}")
    assert len(server.requests) == 3
    assert TOKEN not in server.sent


def test_the_key_comes_from_the_named_variable_and_is_never_shown(box, monkeypatch):
    with ModelStandIn(box, key_env="MY_KEY") as server:
        with pytest.raises(ModelError, match="holds no key"):
            ask(box)
        monkeypatch.setenv("MY_KEY", KEY)
        server.reply(Failure(401, f"Incorrect API key provided: {KEY}"))
        with pytest.raises(ModelError, match="Incorrect API key") as caught:
            ask(box)
        assert KEY not in str(caught.value)
        assert [request.headers["authorization"] for request in server.requests] == [f"Bearer {KEY}"]


@pytest.mark.parametrize(("command", "cause"), [("false", "status 1"), ("no-such-program", "cannot be run")])
def test_a_failing_key_command_is_named(box, command, cause):
    with ModelStandIn(box, key_command=command), pytest.raises(ModelError, match=cause):
        ask(box)


def test_a_run_stops_at_its_tokens(box):
    with ModelStandIn(box, run_tokens=1000, reply_tokens=100) as server:
        server.always(GOOD)
        model = open_model(box.open())
        with pytest.raises(ModelError, match="run_tokens"):
            for number in range(20):
                model.ask("Answer.", f"question {number}", SCHEMA)
        assert 500 < model.tokens <= 1000


def test_a_run_stops_at_its_retries(box):
    with ModelStandIn(box, run_retries=1) as server:
        server.reply(Failure(503), GOOD, Failure(503), GOOD)
        model = open_model(box.open())
        model.ask("Answer.", "a", SCHEMA)
        with pytest.raises(ModelError, match="503"):
            model.ask("Answer.", "b", SCHEMA)


@pytest.mark.parametrize("limit", ["request_seconds", "run_seconds"])
def test_a_silent_server_is_given_up(box, limit):
    released = threading.Event()
    with ModelStandIn(box, **{limit: 0.3}) as server:
        server.always(lambda request: released.wait(60) and GOOD)
        with pytest.raises(ModelError, match="did not answer within"):
            ask(box)
        released.set()


def test_a_stopped_server_is_reported(box):
    ModelStandIn(box, run_retries=0).close()
    with pytest.raises(ModelError, match="cannot be reached"):
        ask(box)


def test_a_prompt_that_was_cut_or_would_be_is_an_error(box):
    with ModelStandIn(box, context_tokens=4096) as server:
        server.reply(Text(json.dumps(GOOD), prompt_tokens=500))
        with pytest.raises(ModelError, match="read only 500 tokens"):
            ask(box, "word " * 1000)
        with pytest.raises(ModelError, match="too long"):
            ask(box, "word " * 5000)
        assert len(server.requests) == 1


def test_the_newer_name_for_the_reply_limit_is_used_on_request(box):
    with ModelStandIn(box) as server:
        server.reply(Failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."), GOOD)
        assert ask(box) == GOOD
        assert "max_tokens" not in server.requests[1].body


@pytest.mark.parametrize("suffix", ["/", "/v1", "/v1/", "/v1?api-version=2024-10-21"])
def test_the_url_may_be_spelt_in_any_usual_way(box, server, suffix):
    box.configure(model={**server.settings, "url": server.url + suffix})
    server.reply(GOOD)
    assert ask(box) == GOOD


def test_a_model_that_thinks_past_its_limit_gets_room_for_the_rest_of_the_run(box, server):
    server.always(thinker(6000, GOOD))
    model = open_model(box.open())
    assert model.ask("Answer.", "a", SCHEMA) == model.ask("Answer.", "b", SCHEMA) == GOOD
    assert [request.body["max_tokens"] for request in server.requests] == [4000, 16_000, 16_000]
    assert [bool(request.effort) for request in server.requests] == [False, True, True]
    assert not any(request.is_retry for request in server.requests)


@pytest.mark.parametrize("first", [Text("<think>Let me see {", "length"), Text('{"an', "length", thinking_tokens=1300)])
def test_in_a_small_window_thinking_is_turned_off(box, first):
    with ModelStandIn(box, context_tokens=4096) as server:
        server.reply(first, thinker(6000, GOOD))
        assert ask(box) == GOOD
        assert server.requests[1].body["max_tokens"] < 4096


def test_a_hosted_model_that_must_think_works_at_the_default_window(box):
    def answer(request):
        refusal = Failure(400, f"Unsupported value: 'reasoning_effort' does not support '{request.effort}'.")
        return refusal if request.effort else thinker(6000, GOOD)(request)

    with ModelStandIn(box, context_tokens=0) as server:
        server.always(answer)
        assert ask(box) == GOOD
        assert [request.effort for request in server.requests] == [None, "none", "low", None]


def test_a_chosen_effort_is_always_sent(box, server):
    server.always(thinker(50_000, GOOD))
    box.configure(model={**server.settings, "effort": "high"})
    with pytest.raises(ModelError, match=r"on thinking\. Lower `model.effort`"):
        ask(box)
    box.configure(model={**server.settings, "effort": "none"})
    server.reply(Failure(400, "This model does not support that reasoning effort"))
    with pytest.raises(ModelError, match=r"model\.effort"):
        ask(box)
    assert ask(box) == GOOD
    assert [request.effort for request in server.requests] == ["high", "high", "none", "none"]


@pytest.mark.parametrize("taken", ["json_object", None])
def test_a_server_without_json_schema_is_asked_for_less(box, taken):
    def form(request):
        return request.body.get("response_format", {}).get("type")

    refusal = Failure(400, "This response_format type is unavailable now")
    with ModelStandIn(box) as server:
        server.always(lambda request: GOOD if form(request) == taken else refusal)
        model = open_model(box.open())
        assert model.ask("Answer.", "a", SCHEMA) == model.ask("Answer.", "b", SCHEMA) == GOOD
        assert [form(request) for request in server.requests if form(request) != taken] == (
            ["json_schema"] if taken else ["json_schema", "json_object"]
        )


@pytest.mark.parametrize(
    "failure",
    [
        Failure(400, "Your credit balance is too low to access the Anthropic API."),
        Failure(400, "You have reached your specified workspace API usage limits."),
        Failure(402, "Payment is needed"),
        Failure(429, body={"error": {"message": "Capped", "details": {"error_code": "enforced_spend_limit_reached"}}}),
        Failure(429, body={"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}}),
        Failure(200, body={"error": {"code": 402, "message": "Payment is needed"}}),
    ],
)
def test_an_unpaid_account_ends_the_run_at_once(box, server, failure):
    server.always(failure)
    model = open_model(box.open())
    for question in "ab":
        with pytest.raises(ModelError, match="Add credit"):
            model.ask("Answer.", question, SCHEMA)
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [200, 404])
@pytest.mark.parametrize("body", [[{"error": {"message": "No such model"}}], {"error": "No such model"}])
def test_an_error_keeps_its_message_in_any_shape(box, server, status, body):
    server.always(Failure(status, body=body))
    with pytest.raises(ModelError, match="No such model"):
        ask(box)


def test_threads_share_one_model(box, server):
    server.always(lambda request: {"answer": request.input})
    model = configured_model(box.open())
    questions = [str(number) for number in range(12)]
    for _ in range(2):
        with ThreadPoolExecutor(6) as pool:
            replies = pool.map(lambda question: model.ask(KIND, question, [], lambda reply: [])["answer"], questions)
        assert (list(replies), len(server.requests)) == (questions, 12)


def test_a_reply_is_not_kept_if_its_note_turned_private_meanwhile(box, server):
    box.write("a.md", "The colour is teal.")
    vault = box.open()
    under_way, note_id = configured_model(vault), vault.find("a").id
    box.write("a.md", "---\namem: private\n---\nThe colour is teal.")
    box.run("sync")
    server.always(GOOD)
    assert under_way.ask(KIND, "Which colour?", [note_id], only_teal) == GOOD
    assert not box.holds("teal")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"provider": "openai", "name": "m"}, "`url` must name"),
        ({"provider": "anthropic", "name": "m"}, "where the key is"),
        ({"provider": "anthropic", "key_env": "K"}, "`name` must"),
        ({"provider": "anthropic", "name": "m", "key_env": "sk-ant-123"}, "not the key itself"),
    ],
)
def test_an_incomplete_config_is_refused(box, settings, cause):
    box.configure(model=settings)
    assert cause in box.run("check", code=1).stderr
