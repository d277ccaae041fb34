"""How the cost of research.md grows: a save against the first run, and ten times the sources against one.

    python benchmarks/distill.py [--sources 200] [--words 10000]

The sources are generated: words drawn by their English frequency, plus a subject's jargon. The draft cites a tenth
of them and borrows a sentence from another tenth. Times are CPU seconds in one process, as the daemon works.
Exits 1 if a ratio misses its target.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import yaml

from amem.distill.run import distill
from amem.distill.sync import RESEARCH
from amem.vault.vault import Vault

SOURCE_WORDS = 1500
MOST_FOR_A_SAVE = 0.1
MOST_FOR_TEN_TIMES = 12


class Prose:
    def __init__(self) -> None:
        self.random = random.Random(7)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
        made_up = ["".join(self.random.choices(syllables, k=3)) for _ in range(28_000)]
        self._words = "the of and to a in is that for it with as on be at by this are or from".split() + made_up
        # Zipf's law, as in natural language.
        self._weights = list(accumulate(1 / rank for rank in range(2, len(self._words) + 2)))
        self._jargon = self.random.sample(self._words[3000:], 400)

    def sentence(self) -> str:
        words = self.random.choices(self._words, cum_weights=self._weights, k=self.random.randint(10, 22))
        words += self.random.sample(self._jargon, 2)
        self.random.shuffle(words)
        return " ".join(words).capitalize() + "."

    def paragraphs(self, words: int) -> list[str]:
        return [" ".join(self.sentence() for _ in range(4)) for _ in range(words // 72)]

    def title(self) -> str:
        return " ".join(self.random.sample(self._words[500:8000], 5)).title()


def make_project(folder: Path, sources: int, words: int) -> Path:
    prose = Prose()
    draft = prose.paragraphs(words)
    (folder / "research-bench/raw").mkdir(parents=True)
    entries = []
    for number in range(sources):
        title, paragraphs = prose.title(), prose.paragraphs(SOURCE_WORDS)
        (folder / f"research-bench/raw/{number}.md").write_text("\n\n".join(paragraphs))
        url = f"https://site{number % 17}.example/posts/{number}"
        entries.append({"title": title, "original_path": url, "origin": "web", "uri_full": f"raw/{number}.md"})
        if number % 10 < 2 and number < 400:
            borrowed = f"See {url}." if number % 10 else paragraphs[3].partition(". ")[0] + "."
            draft[number % len(draft)] += f" {borrowed}"
    (folder / "research-bench/index.yaml").write_text(yaml.safe_dump({"sources": entries}))
    (folder / "draft.md").write_text("\n\n".join(draft))
    return folder / "draft.md"


def cpu_seconds(action: Callable[[], object]) -> float:
    # A file written this instant is always read again.
    time.sleep(0.05)
    start = time.process_time()
    action()
    return time.process_time() - start


def measure(root: Path, sources: int, words: int) -> tuple[float, float]:
    """The first run, and the middle one of five saves."""
    draft = make_project(root / "project", sources, words)
    (root / "home/wiki").mkdir(parents=True)
    (root / "home/config.yaml").write_text(yaml.safe_dump({"content": [str(draft.parent)]}))
    os.environ["AMEM_HOME"] = str(root / "home")
    prose, saves = Prose(), []
    with Vault() as vault:
        first = cpu_seconds(lambda: RESEARCH.catch_up(vault))
        for number in range(5):
            paragraphs = draft.read_text().split("\n\n")
            paragraphs[number] += f" {prose.sentence()}"
            draft.write_text("\n\n".join(["A new first line.", *paragraphs]))
            saves.append(cpu_seconds(lambda: RESEARCH.catch_up(vault)))
        idle = cpu_seconds(lambda: RESEARCH.catch_up(vault))
        used = len(distill(vault, [draft]).used)
    save = sorted(saves)[2]
    print(f"{sources:5} sources: first run {first:6.2f} s, a save {save:.3f} s, no change {idle:.3f} s; {used} used")
    return first, save


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sources", type=int, default=200)
    parser.add_argument("--words", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        first, save = measure(Path(scratch, "one"), options.sources, options.words)
        larger_first, larger_save = measure(Path(scratch, "ten"), options.sources * 10, options.words)
    growth = (larger_first / first, larger_save / save)
    print(f"a save / the first run: {save / first:.3f} (at most {MOST_FOR_A_SAVE})")
    print(f"ten times the sources: first run x{growth[0]:.1f}, a save x{growth[1]:.1f} (at most {MOST_FOR_TEN_TIMES})")
    return int(save / first > MOST_FOR_A_SAVE or max(growth) > MOST_FOR_TEN_TIMES)


if __name__ == "__main__":
    sys.exit(main())
