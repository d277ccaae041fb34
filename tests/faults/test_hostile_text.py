"""Text made to be slow, run under a cap on CPU time and memory. A quadratic pattern would need hours."""

import resource
import subprocess

import pytest

from support import AMEM

CPU_SECONDS = 120
MEMORY_BYTES = 3 * 2**30
LINE_CHARS = 300_000
RUNS = ["[", "[[", "![](", "`", "` ", "``x", "<", "<a ", "<!--", "*a ", "_", "$"]
RUNS += ["%%", "{{", "> ", "- ", "#", ". ", '"a ', "a-", "a.", "a/", "1", " ", "\\", "学"]


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))

    done = subprocess.run([*AMEM, *arguments], capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode in (0, 1), f"{arguments[0]} ended with {done.returncode}"
    assert "Traceback" not in done.stderr, done.stderr[-2000:]
    return done.stdout


@pytest.mark.parametrize("runs", [RUNS[start::4] for start in range(4)], ids=lambda runs: "".join(runs))
def test_long_lines(box, runs):
    lines = [run * (LINE_CHARS // len(run)) + " widget" for run in runs]
    steps = "1. Install the widget:\n\n```bash\nwidget install\n```\n\n2. Start it:\n\n```bash\nwidget start\n```\n\n"
    for number, line in enumerate(lines):
        box.write(
            f"notes/{number}.md",
            f"# Install the widget\n\n{steps}[[{number + 1}]] #tag\n\n{line}\n\n```\n{line}\n```\n",
        )
        box.write(f"properties/{number}.md", f"---\ntitle: x{line[:200_000]}\nsource: '{line[:50_000]}'\n---\nprivate")
    box.write("draft/d.md", "I rely on [[0]] and [[1]].\n\n" + "\n\n".join(lines))
    assert f"{2 * len(runs) + 1} notes" in capped("sync")
    assert "notes/" in capped("recall", "install widget")
    capped("compile-skill", "notes", "--recurring", "--draft")
    capped("pour", "install widget")
    capped("aggregate", str(box.vault / "notes"), "--out", str(box.vault / "pack"))
    capped("distill", str(box.vault / "draft"), "--research", str(box.vault / "notes"))


def test_yaml_bombs_are_refused_one_by_one(box):
    laughs = "k0: &k0 [x, x]\n" + "".join(f"k{n}: &k{n} [*k{n - 1}, *k{n - 1}, *k{n - 1}]\n" for n in range(1, 60))
    box.write_all({"laughs.md": f"---\n{laughs}---\n", "deep.md": f"---\na: {'[' * 100_000}\n---\n", "fine.md": "x"})
    box.write("project/research-x/index.yaml", laughs)
    box.write("project/draft.md", "x")
    box.configure(content=[str(box.vault / "project")])
    report = capped("sync")
    assert all(name in report for name in ("laughs.md:", "deep.md:", "index.yaml", "4 notes"))
