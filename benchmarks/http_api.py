"""What the HTTP API costs an idle daemon, and how its calls compare with the command line. Linux only.

python benchmarks/http_api.py VAULT [QUERY]    The vault is copied first.
"""

import shutil
import statistics
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import httpx2
from harness import ScratchHome

from amem.home.home import Home
from amem.web.address import read_address, read_token

IDLE_SECONDS = 30


def median_ms(action, runs):
    return 1000 * statistics.median(timeit.repeat(action, number=1, repeat=runs + 1)[1:])


def measure(scratch, daemon, query):
    home = Home(scratch.path)
    headers = {"Authorization": f"Bearer {read_token(home)}"}
    api = httpx2.Client(base_url=f"{read_address(home).url}/v1", headers=headers, trust_env=False, timeout=600)

    def get(path, **parameters):
        return api.get(path, params=parameters).raise_for_status()

    def report_idle(label, wait):
        before = daemon.cpu_seconds()
        wait()
        share = (daemon.cpu_seconds() - before) / IDLE_SECONDS
        print(f"Idle, {label}: {daemon.megabytes():.0f} MB, {share:.2%} of a core", flush=True)

    long_poll = partial(get, "/events", wait=IDLE_SECONDS)
    report_idle("never called", partial(time.sleep, IDLE_SECONDS))
    get("/status")
    get("/events")
    report_idle("the plugin waiting", long_poll)
    for path in ("/status", "/suggestions", "/skills", "/projects"):
        print(f"{path}: {median_ms(partial(get, path, fresh=False), 5):.0f} ms")
    command = median_ms(partial(scratch.run, "recall", query, "--no-log"), 3)
    print(f"amem recall: {command:.0f} ms")
    for fresh in (True, False):
        call = median_ms(partial(get, "/search", q=query, log=False, fresh=fresh), 9)
        print(f"/search, fresh={fresh}: {call:.0f} ms, {command / call:.0f} times as fast")
    api.post("/pour", json={"topic": query}).raise_for_status()
    report_idle("after those calls and a pour", long_poll)


def main(vault, query="restore a database backup"):
    with tempfile.TemporaryDirectory() as root:
        scratch = ScratchHome(Path(root), shutil.copytree(vault, Path(root, "vault"), copy_function=shutil.copyfile))
        scratch.run("init", "--vault", scratch.vault)
        scratch.run("sync")
        with scratch.daemon() as daemon:
            measure(scratch, daemon, query)


if __name__ == "__main__":
    main(*sys.argv[1:])
