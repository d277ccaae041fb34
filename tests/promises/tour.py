"""Every command, MCP tool, prompt and HTTP route, run once on the sample vault, with a record of what each answered."""

import json
from contextlib import suppress

import click
import httpx2

from amem.cli.main import main
from http_stand_in import StandIn, html
from mcp_server.client import connected
from model_stand_in import ModelStandIn
from support import wait_for
from tasks.answers import job
from web.web_support import client

DISK = "Server/Find what fills the disk.md"
SPARE = "Server/Home server.md"
SUBJECT = "certbot nginx certificate"
SOURCES = ["Server", "Decisions"]
ESSAY = "Writing/backup-essay"
PAGE = "".join(f"<p>Paragraph {n} explains at some length how to descale a kettle with vinegar.</p>" for n in range(9))
# These need a service manager; tests/running has them.
NOT_TOURED = {"amem service install", "amem service uninstall"}


def commands(context=None):
    """(path, command) for each command that can be run."""
    context = context or click.Context(main, info_name="amem", **main.context_settings)
    if not isinstance(context.command, click.Group):
        return [(context.command_path, context.command)]
    children = ((name, context.command.get_command(context, name)) for name in context.command.list_commands(context))
    return [found for name, child in children for found in commands(click.Context(child, context, name))]


class Tour:
    def __init__(self, box, probe="Notes/Journal.md"):
        """`probe` is a note that every reader is also asked for, and may refuse."""
        self.box, self.probe = box, probe
        self.answers = []  # (name, JSON or None, text)
        self.tools, self.prompts, self.openapi = [], [], {}

    def run(self):
        with StandIn() as site:
            self.page = site.route("/p", html(f"<html><head><title>Descale</title></head><body>{PAGE}</body></html>"))
            self.box.configure(network={"allow_private_hosts": [site.host]})
            self._commands()
            self._tools()
            daemon = self.box.start_daemon()
            wait_for(lambda: (self.box.json("status")["daemon"] or {}).get("caught_up"))
            self._cli("status")
            self._cli("ui --no-open")
            with client() as self._api:
                self._routes()
            daemon.terminate()
            daemon.wait()
        self.answers += [(name, None, "") for name in ("amem run", "amem mcp")]
        self._assert_nothing_was_left_out()
        return self

    def _assert_nothing_was_left_out(self):
        routes = {f"{verb.upper()} {path}" for path, verbs in self.openapi["paths"].items() for verb in verbs}
        everything = {name for name, _ in commands()} | {tool.name for tool in self.tools} | routes
        everything |= {f"prompt {prompt.name}" for prompt in self.prompts}
        assert everything - {name for name, _, _ in self.answers} == NOT_TOURED

    def _cli(self, words, *arguments, once=False, may_fail=False, stdin=None):
        """As JSON and, unless that would change something twice, as text."""
        name = max((name for name, _ in commands() if f"amem {words} ".startswith(f"{name} ")), key=len)
        code = None if may_fail else 0
        result = self.box.run(*words.split(), *arguments, "--json", code=code, stdin=stdin)
        text = "" if once else self.box.run(*words.split(), *arguments, code=code).output
        self.answers.append((name, json.loads(result.stdout), result.output + text))
        return json.loads(result.stdout)

    def _commands(self):
        cli, vault = self._cli, self.box.vault
        for words in ("init", "sync", "doctor", "check", "graph", "clusters --all", "skills list", "plugin install"):
            cli(words)
        self.answers.append(("amem graph", None, self.box.run("graph", "--graphml").output))
        for secret in cli("secrets list")["secrets"][:1]:
            cli("secrets clear --undo", secret["place"], once=True)
        cli("secrets list", self.probe, may_fail=True)
        cli("secrets clear", f"{self.probe}:1", once=True, may_fail=True)
        for words in ("links", "show"):
            cli(words, "Home server")
            cli(words, self.probe, may_fail=True)
        cli("recall --graph", SUBJECT)
        cli("recall --show-log")
        self.slug = next(cluster["slug"] for cluster in cli("clusters")["clusters"] if "certbot" in cluster["notes"][0])
        cli("compile-skill --recurring", self.probe, may_fail=True)
        cli("compile-skill --recurring", DISK)
        cli("compile-skill --redact", self.slug)
        for words in ("skills show", "skills diff", "factcheck"):
            cli(words, self.slug)
        self._tasks_and_corrections()
        for verb in ("remove", "dismiss", "undo", "show", "approve", "remove"):
            cli(f"skills {verb}", self.slug, once=True)
        for words in ("skills review", "skills hook", "connect claude --hook"):
            cli(words)
        self.answers.append(("amem skills record-use", None, self.box.run("skills", "record-use", stdin="{}").output))
        cli("distill", vault / ESSAY)
        cli("distill", vault / "Server", "--research", vault)
        cli("distill", vault / self.probe, "--research", vault, "--per-draft", may_fail=True)
        cli("pour --graph --sources", SUBJECT, "--refine", "renewal", "--out", vault / "pour.md")
        cli("pour", "photo library backups")
        self.box.write_all({f"Ferry {n}.md": f"The ferry got a new engine in May 202{n}." for n in (1, 2)})
        cli("pour", "ferry")
        cli("aggregate", *(vault / source for source in SOURCES), "--out", vault / "pack", may_fail=True)
        for target in ("pour.md", "pack", f"{ESSAY}/research.md"):
            cli("factcheck", vault / target)
        cli("factcheck", vault / self.probe, may_fail=True)
        cli("capture", self.page)
        cli("topic brief", "TLS", "--profile", "vault", "--question", f"How to get a {SUBJECT}?", once=True)
        for verb in ("outline", "outstanding", "conduct", "synthesise", "finalise"):
            cli(f"topic {verb}", "tls", once=True)
        cli("topic outstanding")

    def _tasks_and_corrections(self):
        cli, slug = self._cli, self.slug
        tasks, report = cli("tasks list")["tasks"], cli("clusters --all")
        for task in tasks:
            cli("tasks show", task["id"])
        jobs = [job(tasks[0], cluster["notes"], cluster["slug"]) for cluster in report["clusters"]]
        jobs += (job(tasks[0], [note["path"]], f"runbook-{n}") for n, note in enumerate(report["how_tos"]))
        cli("tasks answer", tasks[0]["id"], once=True, stdin=json.dumps({"jobs": jobs}))
        cli("skills add", slug, self.probe, once=True, may_fail=True)
        cli("skills drop", slug, self.probe, once=True, may_fail=True)
        for verb, *words in (
            ("add", SPARE),
            ("split", SPARE, "--name", "spare"),
            ("merge", "spare"),
            ("drop", SPARE),
            ("rename", slug),
        ):
            cli(f"skills {verb}", slug, *words, once=True)
        cli("skills show", slug)

    def _tools(self):
        calls = [
            ("recall", {"query": SUBJECT, "graph": True}),
            *((tool, {"note": note}) for tool in ("read", "links") for note in ("Home server", self.probe)),
            ("clusters", {"include_rejected": True}),
            *(
                (tool, {"targets": [t]})
                for tool in ("skill_evidence", "compile_skill")
                for t in (self.slug, self.probe)
            ),
            ("factcheck", {"target": self.slug}),
            *(("pour", {"topic": SUBJECT, "evidence": evidence}) for evidence in (False, True)),
            *(("aggregate", {"sources": SOURCES, "out": "pack", "evidence": evidence}) for evidence in (False, True)),
            ("distill", {"content": [ESSAY]}),
            ("capture", {"target": self.page}),
            ("topic", {"action": "outline", "topic": "tls", "questions": ["How does certbot renew a certificate?"]}),
            ("topic_write", {"topic": "tls", "document": "finding"}),
        ]
        with connected() as agent:
            self.tools, self.prompts = agent.ask("list_tools").tools, agent.ask("list_prompts").prompts

            for prompt in self.prompts:
                result = agent.ask("get_prompt", prompt.name, {one.name: self.probe for one in prompt.arguments or ()})
                self.answers.append((f"prompt {prompt.name}", None, result.messages[0].content.text))

            def call(tool, **arguments):
                result = agent.ask("call_tool", f"amem_{tool}", arguments)
                assert not result.is_error or self.probe in str(arguments), result.content
                self.answers.append((f"amem_{tool}", result.structured_content, result.content[0].text))
                return result.structured_content

            for tool, arguments in calls:
                call(tool, **arguments)
            evidence = call("skill_evidence", targets=[DISK])
            writing = next(
                task
                for task in self.box.json("tasks", "list")["tasks"]
                if task["notes"] == [DISK] and task["kind"] == "write"
            )
            skill = {"description": evidence["description"], "body": evidence["draft"], "references": []}
            call("tasks_answer", id=writing["id"], answer=skill)
            for task in call("tasks_list")["tasks"]:
                call("tasks_show", id=task["id"])

    def _http(self, verb, route, body=None, **query):
        path = route.format(slug=self.slug, project=query.pop("project", ""))
        reply = self._api.request(verb, path, json=body, params=query)
        assert reply.is_success or self.probe in query.values(), reply.text
        self.answers.append((f"{verb} /v1{route}", reply.json(), reply.text))
        return reply.json()

    def _run_tasks(self):
        """What the model is sent counts as an answer too."""
        with ModelStandIn(self.box) as model:
            self._http("POST", "/tasks/run")
            wait_for(lambda: not self._http("GET", "/tasks")["run"]["running"])
            self._http("POST", "/tasks/stop")
        self.answers.append(("POST /v1/tasks/run", None, model.sent))
        self.box.configure(model={})

    def _routes(self):
        http = self._http
        self.openapi = self._api.get("/openapi.json").json()
        for route in ("/status", "/events", "/clusters", "/suggestions", "/skills/{slug}", "/skills/{slug}/rendered"):
            http("GET", route)
        http("GET", "/search", q=SUBJECT, graph=True)
        for route in ("/note", "/note/links", "/note/neighbourhood", "/note/overview"):
            for note in ("Home server", self.probe):
                http("GET", route, note=note)
        for note in (f"{ESSAY}/draft.md", "HTTPS certificate for nginx with certbot"):
            http("GET", "/note/overview", note=note, fresh=False)
        http("GET", "/challenge", nonce="n" * 16)
        draft = http("POST", "/drafts", {"targets": [self.slug]})
        http("POST", "/skills/{slug}/edit", {"hash": draft["hash"], "text": http("GET", "/skills/{slug}")["text"]})
        http("POST", "/skills/{slug}/approve", {"hash": draft["hash"]})
        http("POST", "/skills/{slug}/remove")
        http("GET", "/skills")
        http("POST", "/skills/{slug}/restore", {"hash": http("GET", "/skills/{slug}/history")["versions"][0]["hash"]})
        for route in ("/skills", "/skills/{slug}/history", "/tasks"):
            http("GET", route)
        self._run_tasks()
        for route in ("/review", "/skills/{slug}/remove", "/skills/{slug}/dismiss", "/skills/{slug}/undo"):
            http("POST", route)
        for verb, body in (
            ("add", {"notes": [SPARE]}),
            ("split", {"notes": [SPARE], "name": "spare"}),
            ("merge", {"other": "spare"}),
            ("drop", {"notes": [SPARE]}),
            ("rename", {"name": self.slug}),
        ):
            http("POST", f"/skills/{{slug}}/{verb}", body)
        http("POST", "/distill", {"content": [ESSAY]})
        project = next(item for item in http("GET", "/projects")["projects"] if "backup-essay" in item["folder"])
        decision = {"source": project["report"]["used"][0]["id"], "decision": "include"}
        http("POST", "/projects/{project}/sources", decision, project=project["id"])
        for role in ("draft", "research"):
            http("GET", "/projects/places", role=role, limit=100)
        started = http("POST", "/projects", {"draft": DISK, "research": "."})
        http("GET", "/projects/{project}/sources", project=started["id"], limit=100)
        stopped = http("POST", "/projects/{project}/stop", project=started["id"])
        http("GET", "/projects")
        http("POST", "/projects/{project}/resume", project=stopped["id"])
        for topic in (SUBJECT, "ferry"):
            http("POST", "/pour", {"topic": topic})
        http("POST", "/capture", {"url": self.page})
        streamed = []
        with self._api.stream("GET", "/events/stream?after=0", timeout=2) as stream, suppress(httpx2.ReadTimeout):
            streamed.extend(stream.iter_lines())
        self.answers.append(("GET /v1/events/stream", None, "\n".join(streamed)))
        self._api.headers["Authorization"] = "Bearer " + http("POST", "/tickets")["url"].partition("ticket=")[2]
        http("POST", "/session")
