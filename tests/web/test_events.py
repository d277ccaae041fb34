"""Events, polled and streamed."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

from amem.home.events import emit
from web.web_support import answer


def test_polling_gives_what_came_after(box, api):
    state = box.open().state
    emit(state, "suggestion", slug="old")
    start = answer(api.get("/events"))
    assert start["events"] == []
    emit(state, "update_waiting", slug="新")
    emit(state, "research_written", path="a")
    news = answer(api.get("/events", params={"after": start["last"]}))
    assert [(event["kind"], event["data"]) for event in news["events"]] == [
        ("update_waiting", {"slug": "新"}),
        ("research_written", {"path": "a"}),
    ]
    assert answer(api.get("/events", params={"after": news["last"], "wait": 0.3})) == {**news, "events": []}


def test_a_waiting_poll_wakes_for_another_connections_event(box, api):
    state = box.open().state
    last = answer(api.get("/events"))["last"]
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(api.get, "/events", params={"after": last, "wait": 60})
        answer(api.get("/events", params={"wait": 0.6}))
        assert not waiting.done()
        emit(state, "suggestion", slug="a")
        assert [event["kind"] for event in answer(waiting.result())["events"]] == ["suggestion"]


def test_an_id_from_before_a_restore_does_not_hide_new_events(api):
    assert answer(api.get("/events", params={"after": 10**9}))["last"] == answer(api.get("/events"))["last"]


def test_the_stream_resumes_and_follows(box, api):
    state = box.open().state
    last = answer(api.get("/events"))["last"]
    emit(state, "suggestion", slug="missed")
    with api.stream("GET", "/events/stream", headers={"Last-Event-ID": str(last)}) as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        lines = stream.iter_lines()

        def frame():
            return dict(line.split(": ", 1) for line in takewhile(bool, lines))

        first = frame()
        assert (first["id"], first["event"]) == (str(last + 1), "suggestion")
        emit(state, "research_written", path="two\n\nlines")
        assert json.loads(frame()["data"])["data"] == {"path": "two\n\nlines"}
