"""Generated calls against the OpenAPI description. The fence keeps what they ask for inside this process."""

import socket
import subprocess

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from http_stand_in import StandIn
from web.web_support import FENCE, THIRD_NOTE, THREE_NOTES, answer

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = 6  # for each call, of each of three kinds


def test_the_fence_stops_connections_lookups_and_programs(box, api):
    with StandIn() as site:
        box.configure(network={"allow_private_hosts": [site.host]})
        answer(api.post("/capture", json={"url": site.url("/")}), 424)
        assert site.requests == []
    for escape in (lambda: socket.getaddrinfo("localhost", 0), lambda: subprocess.run(["true"])):
        with pytest.raises(PermissionError):
            escape()
    assert set(FENCE.stopped) >= {"socket.connect", "socket.getaddrinfo", "subprocess.Popen"}


def test_no_generated_call_meets_a_server_error_or_an_undescribed_answer(box, server, api, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    box.copy_sample()
    box.write_all(THREE_NOTES)
    suggestions = answer(api.get("/suggestions"))["suggestions"]
    draft, other, spare = sorted(suggestions, key=lambda item: THIRD_NOTE in item["notes"])
    [project] = answer(api.get("/projects"))["projects"]
    # Random names are never found, so a third of the calls get real ones and reach the features.
    real = {
        "hash": draft["hash"],
        "revision": None,
        "other_revision": None,
        "file": "SKILL.md",
        "text": answer(api.get(f"/skills/{draft['slug']}"))["text"],
        "note": THIRD_NOTE,
        "targets": [THIRD_NOTE],
        "content": ["Writing/backup-essay"],
        "draft": THIRD_NOTE,
        "project": project["id"],
        "other": spare["slug"],
        "source": project["report"]["used"][0]["id"],
    }
    schema = schemathesis.openapi.from_dict(answer(api.get("/openapi.json")))
    operations = [result.ok() for result in schema.get_all_operations()]
    succeeded = set()

    def fuzz(operation, mode, names):
        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode))
        def call(case):
            for part in (case.path_parameters, case.query, case.body):
                if isinstance(part, dict):
                    part.update({name: names[name] for name in part.keys() & names.keys()})
            if isinstance(case.query, dict) and isinstance(case.query.get("wait"), int | float):
                case.query["wait"] = min(case.query["wait"], 0)
            headers = {"Authorization": api.headers["Authorization"]}
            response = case.call_and_validate(base_url=server.url, headers=headers, checks=CHECKS, timeout=120)
            if response.status_code == 200:
                succeeded.add(operation.path)

        call()

    for operation in operations:
        # A stream has no end to wait for.
        if operation.path == "/v1/events/stream":
            continue
        slug = (other if operation.path.endswith(("dismiss", "undo")) else draft)["slug"]
        corrected = {"add": other["notes"][:1], "drop": draft["notes"][:1], "split": draft["notes"][1:2]}
        verb = operation.path.rpartition("/")[2]
        names = {"notes": corrected.get(verb), "name": f"{verb}-named"}
        if verb in ("projects", "stop", "resume"):
            started = answer(api.post("/projects", json={"draft": THIRD_NOTE, "research": "Server"}))
            own = answer(api.post(f"/projects/{started['id']}/stop")) if verb == "resume" else started
            names |= {"project": own["id"], "research": "Server"}
        fuzz(operation, GenerationMode.POSITIVE, {**real, "slug": slug, **names})
        if operation.body or list(operation.iter_parameters()):
            fuzz(operation, GenerationMode.POSITIVE, {})
            fuzz(operation, GenerationMode.NEGATIVE, {})
    assert {operation.path for operation in operations} - succeeded == {
        "/v1/events/stream",
        "/v1/capture",
        "/v1/tasks/run",
    }
