"""amem beside qmd and basic-memory over MCP, each on its own copy of one vault, and beside an empty MCP server.

Both peers run in keyword mode. Install them first: qmd needs Node.js 22 and basic-memory Python 3.12.

    npm install --ignore-scripts --prefix /tmp/qmd @tobilu/qmd
    python3.12 -m venv /tmp/bm && /tmp/bm/bin/pip install basic-memory
    python benchmarks/peers.py --qmd /tmp/qmd/node_modules/.bin/qmd --basic-memory /tmp/bm/bin/basic-memory
"""

import argparse
import asyncio
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import (
    AMEM,
    SAVE_TEXT,
    SHARED,
    ScratchHome,
    measure,
    percentile,
    scratch_environment,
    seconds_until,
    unique_word,
)
from mcp import Client, StdioServerParameters

WARM_UP, SEARCHES = 5, 60
SAVES = 20
RESULTS = 5
EMPTY_SERVER = "from mcp.server import MCPServer; MCPServer('empty').run()"


@dataclass
class Tool:
    name: str
    command: list[str]
    environment: dict[str, str]
    search: Callable[[str], tuple[str, dict[str, object]]]

    def client(self) -> Client:
        # The shell only drops the server's log.
        arguments = ["-c", 'exec "$@" 2>/dev/null', "sh", *self.command]
        return Client(StdioServerParameters(command="/bin/sh", args=arguments, env=self.environment))

    async def ask(self, client: Client, query: str) -> str:
        result = await client.call_tool(*self.search(query))
        if result.is_error:
            raise RuntimeError(f"{self.name}: {result.content}")
        return str(result.content)


async def start_seconds(*tools: Tool) -> list[float]:
    """The best of five for each, taking turns so that they meet the same machine."""

    async def once(tool: Tool) -> float:
        start = time.perf_counter()
        async with tool.client() as client:
            await client.list_tools()
            return time.perf_counter() - start

    rounds = [[await once(tool) for tool in tools] for _ in range(5)]
    return [min(times) for times in zip(*rounds, strict=True)]


async def warm_search_seconds(tool: Tool, client: Client) -> float:
    """No query is asked twice: each is a note's folder and the first word of its name."""
    notes = sorted((SHARED / "data/til/vault").glob("*/*.md"))
    queries = sorted({f"{note.parent.name.replace('-', ' ')} {note.stem.split('-')[0]}" for note in notes})
    samples, answered = [], 0
    for query in random.Random(1).sample(queries, WARM_UP + SEARCHES):
        start = time.perf_counter()
        answer = await tool.ask(client, query)
        samples.append(time.perf_counter() - start)
        answered += ".md" in answer or "permalink" in answer
    if answered < SEARCHES * 0.8:
        raise RuntimeError(f"{tool.name} answered only {answered} queries")
    return statistics.median(samples[WARM_UP:])


async def save_seconds(tool: Tool, client: Client, vault: Path) -> float:
    samples = []
    for word in map(unique_word, range(SAVES)):
        name = f"saved-{len(samples):03}"
        (vault / f"{name}.md").write_text(SAVE_TEXT.format(word=word))
        start = time.perf_counter()
        while name not in await tool.ask(client, word):
            if time.perf_counter() - start > 120:
                raise TimeoutError(f"{tool.name} never found a saved note")
            await asyncio.sleep(0.02)
        samples.append(time.perf_counter() - start)
        await asyncio.sleep(1)
    return percentile(samples, 0.95)


async def compare(tool: Tool, cold: float, vault: Path | None) -> dict[str, float]:
    figures = {"cold index": cold, "start to tools/list": (await start_seconds(tool))[0]}
    async with tool.client() as client:
        figures["warm search"] = await warm_search_seconds(tool, client)
        if vault:
            figures["save to searchable p95"] = await save_seconds(tool, client, vault)
    print(f"{tool.name}: " + ", ".join(f"{name} {value:.4f} s" for name, value in figures.items()), flush=True)
    return figures


def copy_vault(root: Path) -> Path:
    vault = shutil.copytree(SHARED / "data/til/vault", root / "vault", copy_function=shutil.copyfile)
    for folder in (vault, *vault.glob("*/")):
        folder.chmod(0o755)
    return vault


async def run_amem(root: Path) -> dict[str, float]:
    home = ScratchHome(root, copy_vault(root))
    home.run("init", "--vault", home.vault)
    tool = Tool(
        "amem", [AMEM, "mcp"], home.environment, lambda query: ("amem_recall", {"query": query, "limit": RESULTS})
    )
    figures = await compare(tool, home.run("sync")[0], home.vault)
    with home.daemon():
        async with tool.client() as client:
            figures["warm search"] = await warm_search_seconds(tool, client)
    print(f"  warm search beside the daemon, which is compared: {figures['warm search']:.4f} s")
    ours, empty = await start_seconds(
        tool, Tool("empty", [sys.executable, "-c", EMPTY_SERVER], home.environment, tool.search)
    )
    print(f"  start: {ours / empty:.2f} x an empty server ({empty:.3f} s)")
    with home.daemon():
        delays = []
        for word in map(unique_word, range(SAVES, 2 * SAVES)):
            (home.vault / f"{word}.md").write_text(SAVE_TEXT.format(word=word))
            delays.append(seconds_until(lambda word=word: home.holds(word)))
            time.sleep(1)
    by_daemon = percentile(delays, 0.95)
    print(f"  save to searchable p95 by the daemon alone: {by_daemon:.3f} s; the slower of the two is compared")
    figures["save to searchable p95"] = max(by_daemon, figures["save to searchable p95"])
    return figures


async def run_qmd(root: Path, program: str) -> dict[str, float]:
    def search(query: str) -> tuple[str, dict[str, object]]:
        return "query", {"searches": [{"type": "lex", "query": query}], "rerank": False, "limit": RESULTS}

    environment = scratch_environment(root)
    cold, _ = measure([program, "collection", "add", str(copy_vault(root)), "--name", "vault"], environment)
    # qmd does not watch files.
    return await compare(Tool("qmd", [program, "mcp"], environment, search), cold, None)


async def run_basic_memory(root: Path, program: str) -> dict[str, float]:
    vault = copy_vault(root)
    environment = scratch_environment(
        root,
        BASIC_MEMORY_HOME=str(vault),
        BASIC_MEMORY_DEFAULT_SEARCH_TYPE="text",
        HF_HUB_OFFLINE="1",
        BASIC_MEMORY_AUTO_UPDATE="false",
        BASIC_MEMORY_NO_PROMOS="1",
    )
    cold, _ = measure([program, "reindex", "--search"], environment)
    tool = Tool(
        "basic-memory",
        [program, "mcp"],
        environment,
        lambda query: ("search_notes", {"query": query, "page_size": RESULTS}),
    )
    return await compare(tool, cold, vault)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--qmd", help="the qmd program")
    parser.add_argument("--basic-memory", help="the basic-memory program")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours = await run_amem(Path(folder) / "amem")
        for name, run, program in (("qmd", run_qmd, arguments.qmd), ("bm", run_basic_memory, arguments.basic_memory)):
            if program:
                theirs = await run(Path(folder) / name, program)
                print("  amem takes " + ", ".join(f"{ours[key] / theirs[key]:.2f} x for {key}" for key in theirs))


if __name__ == "__main__":
    asyncio.run(main())
