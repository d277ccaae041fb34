import pytest

from mcp_server.client import connected
from topics.services import STORAGE, Services
from vault_schema.topic import parse_document


class Research:
    """A topic called `tea`, driven through the CLI, with every service on loopback."""

    def __init__(self, box, services):
        self.box = box
        self.services = services
        self.root = box.vault / "meta/research/topics/tea"
        self.findings = self.root / "findings"
        self.configure()

    def configure(self, **topics):
        self.box.configure(**self.services.settings(**topics))

    def brief(self, *questions, profiles="web"):
        flags = [part for question in questions or [STORAGE] for part in ("--question", question)]
        return self.box.json("topic", "brief", "Green tea", "--slug", "tea", "--profile", profiles, *flags)

    def outlined(self, *questions, profiles="web"):
        self.brief(*questions, profiles=profiles)
        return self.json("outline")

    def reach(self, status, *questions, profiles="arxiv"):
        self.brief(*questions, profiles=profiles)
        for verb in ("outline", "conduct", "synthesise", "finalise"):
            if self.status != status:
                self.json(verb)

    def json(self, verb, *args, code=0):
        return self.box.json("topic", verb, "tea", *args, code=code)

    def run(self, verb, *args, code=0):
        return self.box.run("topic", verb, "tea", *args, code=code)

    def text(self, name):
        (path,) = self.root.glob(name)
        return path.read_text("utf-8")

    def document(self, name):
        return parse_document(self.text(name))

    def edit(self, name, old, new):
        (path,) = self.root.glob(name)
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new), "utf-8")

    def names(self, pattern="[!.]*.md"):
        return sorted(path.name for path in self.findings.glob(pattern))

    @property
    def status(self):
        return self.document("manifest.md").text("status")


class Writer:
    """An agent that writes the documents of `tea` over MCP. With no claims, a call asks for the assignment."""

    def __init__(self, agent):
        self._agent = agent

    def call(self, document, **arguments):
        return self._agent.call("topic_write", topic="tea", document=document, **arguments)

    def refusal(self, document, **arguments):
        return self._agent.refusal("topic_write", topic="tea", document=document, **arguments)


@pytest.fixture
def agent(tea):
    with connected() as client:
        yield Writer(client)


@pytest.fixture
def tea(box):
    with Services() as services:
        yield Research(box, services)
