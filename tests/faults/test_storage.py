"""Full and read-only disks, unreadable files, and damaged databases."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from amem.home.state import back_up_state
from faults.outcome import assert_equals_a_rebuild, assert_nothing_half_written, outcome
from support import AMEM


@pytest.fixture
def sample(box):
    box.copy_sample()
    return box


def without_privileges(*arguments):
    """File permissions do not bind root until it gives up these capabilities."""
    prefix = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    return subprocess.run([*prefix, *AMEM, *arguments], capture_output=True, text=True)


@pytest.fixture
def small_disk():
    mounted = []

    def mount(folder):
        held = folder.rename(folder.with_suffix(".held"))
        folder.mkdir()
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder], capture_output=True).returncode:
            pytest.skip("needs the right to mount a tmpfs")
        mounted.append(folder)
        shutil.copytree(held, folder, dirs_exist_ok=True)

    yield mount
    for folder in mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize(("place", "free_bytes"), [("vault", 0), ("vault", 4096), ("home", 0), ("home", 300_000)])
@pytest.mark.needs("mount")
def test_a_full_disk(sample, small_disk, place, free_bytes):
    folder = getattr(sample, place)
    small_disk(folder)
    filler = folder / ".filler"
    filler.write_bytes(bytes(shutil.disk_usage(folder).free - free_bytes))
    message = sample.run("sync", code=1).stderr
    assert "space" in message
    filler.unlink()
    assert_nothing_half_written(sample)
    assert len(outcome(sample)["files"]) == 4
    assert_equals_a_rebuild(sample)


@pytest.mark.needs("setpriv")
def test_a_read_only_vault(sample):
    folders = [sample.vault, *(path for path in sample.vault.rglob("*") if path.is_dir())]
    for folder in folders:
        folder.chmod(0o555)
    refused = without_privileges("sync")
    assert (refused.returncode, "Permission denied" in refused.stderr, "Traceback" in refused.stderr) == (
        1,
        True,
        False,
    )
    assert "certbot" in without_privileges("recall", "certbot").stdout
    assert "is not writable" in without_privileges("doctor").stdout
    for folder in folders:
        folder.chmod(0o755)
    assert len(outcome(sample)["files"]) == 4
    assert_equals_a_rebuild(sample)


@pytest.mark.needs("setpriv")
def test_unreadable_is_not_deleted(sample):
    before = outcome(sample)
    locked = (sample.vault / "Clippings", sample.vault / "Home.md")
    for path in locked:
        path.chmod(0)
    report = without_privileges("sync")
    for path in locked:
        path.chmod(0o755)
    assert report.returncode == 0
    assert "Clippings: cannot be read" in report.stdout
    assert "Home.md: cannot be read" in report.stdout
    assert "withdrew" not in report.stdout
    assert outcome(sample) == before


def overwrite_from(file, start):
    data = file.read_bytes()
    file.write_bytes(data[:start] + b"\xa5" * (len(data) - start))


DAMAGE = {
    "header": lambda file: overwrite_from(file, 0),
    "pages": lambda file: overwrite_from(file, min(8192, file.stat().st_size // 2)),
    "cut": lambda file: os.truncate(file, file.stat().st_size // 2),
    "emptied": lambda file: os.truncate(file, 0),
}


@pytest.mark.parametrize("damage", [*DAMAGE, "deleted"])
@pytest.mark.parametrize("files", ["*", "index.db", "all but the index"])
def test_a_damaged_cache_is_rebuilt(sample, damage, files):
    before = outcome(sample)
    for file in (sample.home / "cache").rglob("*"):
        if file.is_file() and (files == "*" or (file.name == "index.db") == (files == "index.db")):
            DAMAGE.get(damage, os.unlink)(file)
    assert outcome(sample) == before


def test_a_cache_of_another_version_is_rebuilt(sample):
    before = outcome(sample)
    with closing(sqlite3.connect(sample.home / "cache/index.db")) as db:
        db.executescript("drop table links; pragma user_version = 999")
    assert outcome(sample) == before


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_state_is_set_aside_and_restored(sample, damage):
    sample.run("sync")
    sample.run("skills", "dismiss", sample.json("clusters")["clusters"][0]["slug"])
    with sample.open() as vault:
        back_up_state(vault.home, vault.state, force=True)
    before = outcome(sample)
    DAMAGE[damage](sample.home / "state.db")
    damaged = (sample.home / "state.db").read_bytes()
    assert "restored from its last backup" in sample.run("sync").stderr
    assert outcome(sample) == before
    (aside,) = sample.home.glob("state.damaged-*.db")
    assert aside.read_bytes() == damaged
    assert aside.name in sample.run("status").stdout


def test_a_newer_state_is_refused_and_left_alone(sample):
    sample.run("sync")
    with closing(sqlite3.connect(sample.home / "state.db")) as db:
        db.execute("pragma user_version = 999")
    before = (sample.home / "state.db").read_bytes()
    assert "Upgrade amem" in sample.run("sync", code=1).stderr
    assert (sample.home / "state.db").read_bytes() == before
