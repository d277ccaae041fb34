"""CPU time of vectors and searches on a copy of a vault, against indexing it: recall.py VAULT [QUERY...]"""

import random
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from amem.home.home import Home
from amem.search.recall import recall
from amem.search.sync import VECTORS
from amem.vault.products import Changes
from amem.vault.reconcile import catch_up_index
from amem.vault.vault import Vault


def cpu_seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def measure(vault: Vault, queries: list[str]) -> dict[str, float]:
    seconds = {"index": cpu_seconds(lambda: catch_up_index(vault))}
    for name in ("fit the vectors", "nothing changed"):
        seconds[name] = cpu_seconds(partial(VECTORS.catch_up, vault, Changes(thorough=True)))
    entries = random.Random(1).choices(vault.index.entries(), k=50)
    (vault.root / "benchmark.md").write_text(vault.index.text(entries[0].key), "utf-8")
    catch_up_index(vault)
    seconds["fold in one save"] = cpu_seconds(partial(VECTORS.catch_up, vault, Changes(thorough=False)))
    searches = [partial(recall, vault, query, log=False) for query in queries or [entry.title for entry in entries]]
    searches[0]()
    seconds["warm search, median"] = statistics.median(map(cpu_seconds, searches))
    return seconds


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for note in Path(sys.argv[1]).rglob("*.md"):
            copy = Path(folder, "wiki", note.relative_to(sys.argv[1]))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(note, copy)
        with Vault(Home(Path(folder).resolve())) as vault:
            seconds = measure(vault, sys.argv[2:])
            print(f"{vault.index.count():,} notes")
    for name, value in seconds.items():
        print(f"{name:22}{value * 1000:9.1f} ms{value / seconds['index']:9.4f} × index")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory {peak // (2**20 if sys.platform == 'darwin' else 2**10)} MB")


if __name__ == "__main__":
    main()
