"""CPU time of finding clusters on a copy of a vault, against indexing it: clusters.py VAULT"""

import random
import resource
import shutil
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from recall import cpu_seconds

from amem.home.home import Home
from amem.skills.find.clusters import count_clusters
from amem.skills.find.sync import CLUSTERS
from amem.vault.products import Changes
from amem.vault.reconcile import catch_up_index
from amem.vault.vault import Vault

SAVES = 20


def measure(vault: Vault) -> dict[str, float]:
    seconds = {"index": cpu_seconds(lambda: catch_up_index(vault))}
    for name in ("first pass", "nothing changed"):
        seconds[name] = cpu_seconds(partial(CLUSTERS.catch_up, vault, Changes(thorough=True)))
    saves = []
    for entry in random.Random(1).choices(vault.index.entries(), k=SAVES):
        with (vault.root / entry.path).open("a", encoding="utf-8") as file:
            file.write(f"\nThen restart it:\n\n```sh\nsystemctl restart unit{time.time_ns()}\n```\n")
        catch_up_index(vault)
        saves.append(cpu_seconds(partial(CLUSTERS.catch_up, vault)))
    return {**seconds, "one save, median": statistics.median(saves), "one save, slowest": max(saves)}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(sys.argv[1], Path(scratch, "wiki"), copy_function=shutil.copyfile)
        with Vault(Home(Path(scratch))) as vault:
            seconds = measure(vault)
            print(f"{vault.index.count():,} notes, {count_clusters(vault, 'all'):,} clusters")
    for name, value in seconds.items():
        print(f"{name:18} {value:8.4f} s  {value / seconds['index']:7.4f} x index")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
