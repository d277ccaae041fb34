"""Several writers at once."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

from faults.outcome import assert_equals_a_rebuild, assert_nothing_half_written, generated_files
from mcp_server.client import connected
from support import AMEM, Box, snapshot, wait_for

DISK = "Server/Find what fills the disk.md"


def settle(box):
    wait_for(lambda: (box.json("status")["daemon"] or {}).get("caught_up"))


def test_daemon_cli_and_mcp_write_at_once(box):
    box.copy_sample()
    essay = box.vault / "Writing/backup-essay"

    def by_cli():
        for words in [["sync"], ["compile-skill", DISK, "--recurring"], ["distill", essay]] * 2:
            done = subprocess.run([*AMEM, *words], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr

    def by_mcp():
        with connected() as agent:
            for number in range(4):
                agent.call("compile_skill", targets=[DISK], recurring=True)
                note = box.write(f"scratch {number}.md", "A passing thought on [[Home]].")
                agent.call("distill", content=[str(essay)])
                note.unlink()

    daemon = box.start_daemon()
    with ThreadPoolExecutor(3) as pool:
        for job in [pool.submit(writer) for writer in (by_cli, by_cli, by_mcp)]:
            job.result()
    settle(box)
    daemon.terminate()
    assert daemon.wait(20) == 0
    assert "WARNING" not in (box.root / "daemon.log").read_text()
    assert len(list(box.claude.glob("skills/*"))) == 1
    assert len(list(box.vault.glob("amem/skill-drafts/*.md"))) == 3
    assert not [path for path in generated_files(box) if ".new." in path.name]
    assert_nothing_half_written(box)
    assert_equals_a_rebuild(box)


def test_a_second_home_that_only_indexes_never_touches_the_vault(box, monkeypatch):
    box.copy_sample()
    box.run("sync")
    (box.root / "laptop").mkdir()
    laptop = Box(box.root / "laptop")
    laptop.configure(vault=str(box.vault), content=[str(box.vault / "Writing")], generate=False)
    box.write("Writing/backup-essay/outline.md", 'Mention "Tape Storage in the Home".')
    before = snapshot(box.vault)
    with monkeypatch.context() as patch:
        patch.setenv("AMEM_HOME", str(laptop.home))
        assert laptop.json("sync")["written"] == []
        assert len(laptop.json("clusters")["clusters"]) == 2
        assert laptop.json("recall", "tape storage")["results"]
    assert snapshot(box.vault) == before
    assert len(box.json("sync")["written"]) == 1


def test_a_new_home_knows_the_generated_files_for_amems_own(box, monkeypatch):
    box.copy_sample()
    box.run("sync")
    before = snapshot(box.vault)
    monkeypatch.setenv("AMEM_HOME", str(box.root / "new home"))
    box.run("init", "--vault", box.vault, "--content", box.vault / "Writing")
    assert box.json("sync")["written"] == []
    assert snapshot(box.vault) == before
