"""The SDK's real client, talking to `amem mcp` over stdio."""

import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from support import AMEM


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def ask(self, method, *arguments):
        return self._portal.call(getattr(self._client, method), *arguments)

    def call(self, tool, **arguments):
        result = self.ask("call_tool", f"amem_{tool}", arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.ask("call_tool", f"amem_{tool}", arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(**options):
    server = StdioServerParameters(command=AMEM[0], args=[*AMEM[1:], "mcp"], env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Agent(portal, client)
