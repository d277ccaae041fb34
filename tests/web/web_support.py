"""Callers of the API and the review page, and notes that make a suggestion."""

import os
import shutil
import socket
import sys
from contextlib import contextmanager

import httpx2

from amem.home.home import Home
from amem.web.address import read_address, read_token
from support import wait_for

FIRST_NOTES = ("Ops/Restore a Postgres dump.md", "Ops/Restoring a Postgres dump on staging.md")
THIRD_NOTE = "Ops/Postgres dump restore after the outage.md"


def restore_note(title, intro, database, *steps):
    """The same four commands, in the words of `steps`."""
    commands = (
        f"sudo systemctl stop {database}-app",
        f"createdb {database}",
        f"pg_restore --no-owner -d {database} {database}.dump",
        f"psql -d {database} -c 'select count(*) from users'",
    )
    listed = (
        f"{number}. {step}:\n\n   ```bash\n   {command}\n   ```\n"
        for number, (step, command) in enumerate(zip(steps, commands, strict=True), 1)
    )
    return "\n".join([f"# {title}\n", f"{intro} See [[Databases]].\n", *listed])


TWO_NOTES = {
    "Databases.md": "# Databases\n\nWe run three of them.\n",
    FIRST_NOTES[0]: restore_note(
        "Restore a Postgres dump",
        "The shop lost its orders in March, and this brought them back from the nightly dump.",
        "shop",
        "Stop the application, so that nothing writes meanwhile",
        "Create an empty database",
        "Restore the dump into it",
        "Check that the rows are there",
    ),
    FIRST_NOTES[1]: restore_note(
        "Restoring a Postgres dump on staging",
        "Testers want fresh data before every release, so we load a copy of production.",
        "staging",
        "Stop the service on the test machine first",
        "Create the target database from scratch",
        "Restore from yesterday's dump file",
        "Verify by counting the accounts",
    ),
}
THIRD_TEXT = restore_note(
    "Postgres dump restore after the outage",
    "A failed disk took the wiki down on a Sunday. These were the moves that worked.",
    "wiki",
    "Stop whatever still holds a connection",
    "Create a blank database under the old name",
    "Restore it, leaving ownership out",
    "Check the number of users against last week",
)
THREE_NOTES = {**TWO_NOTES, THIRD_NOTE: THIRD_TEXT}
EXTRA_STEP = "\n5. Refresh the planner's statistics:\n\n   ```bash\n   vacuumdb --analyze-only --all\n   ```\n"


def add_a_step(box):
    for path in (*FIRST_NOTES, THIRD_NOTE):
        box.write(path, THREE_NOTES[path] + EXTRA_STEP)


def client(home=None):
    """Waits until the home is served."""
    home = home or Home()
    address = wait_for(lambda: read_address(home))
    headers = {"Authorization": f"Bearer {read_token(home)}"}
    return httpx2.Client(base_url=f"{address.url}/v1", headers=headers, trust_env=False, timeout=120)


def answer(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def launch_chromium(playwright):
    quiet = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


class Fence:
    """While it is up, this process reaches only some ports of 127.0.0.1, looks up no name and starts no program."""

    def __init__(self):
        self.ports = None
        self.stopped = []
        sys.addaudithook(self._audit)

    @contextmanager
    def around(self, monkeypatch, *ports):
        # `connect` resolves a name before it tells the audit hook.
        for name in ("connect", "connect_ex"):
            monkeypatch.setattr(socket.socket, name, self._checked(getattr(socket.socket, name)))
        self.ports, self.stopped = set(ports), []
        try:
            yield self
        finally:
            self.ports = None

    def _checked(self, connect):
        def checked(sock, address):
            self._audit("socket.connect", (sock, address))
            return connect(sock, address)

        return checked

    def _audit(self, event, arguments):
        if self.ports is None:
            return
        if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
            allowed = arguments[1] in [None, *(("127.0.0.1", port) for port in self.ports)]
        elif event.startswith(("socket.getaddrinfo", "socket.gethostby", "socket.getnameinfo")):
            allowed = event == "socket.getaddrinfo" and arguments[0] in ("127.0.0.1", b"127.0.0.1")
        else:
            allowed = event not in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system", "os.fork")
        if not allowed:
            self.stopped.append(event)
            raise PermissionError(os.strerror(1))


FENCE = Fence()
