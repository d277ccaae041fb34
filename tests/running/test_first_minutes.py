"""What a newcomer runs first: scripts/demo, the tests, and `amem init` on a terminal."""

import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from amem.home.home import Home
from amem.service.daemon_record import running_daemon
from support import AMEM, REPOSITORY

LINUX, FLATPAK = ".config", ".var/app/md.obsidian.Obsidian/config"
SNAP, MACOS = "snap/obsidian/current/.config", "Library/Application Support"


def test_the_demo_shows_a_save_turning_into_a_suggestion_on_one_screen(tmp_path, monkeypatch):
    # A checkout whose .venv is the running one, so that nothing is installed.
    (tmp_path / "scripts").mkdir()
    shutil.copy(REPOSITORY / "scripts/demo", tmp_path / "scripts")
    (tmp_path / "scripts/dev-env").symlink_to(shutil.which("true"))
    (tmp_path / ".venv").symlink_to(sys.prefix)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.delenv("AMEM_HOME")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    shown = subprocess.check_output(["scripts/demo"], text=True, stderr=subprocess.STDOUT)
    lines = shown.replace(str(tmp_path.resolve()), "/tmp").splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 100
    before, after = shown.split("You save a third")
    assert "0 clusters qualify" in before
    (draft,) = tmp_path.glob("*/wiki/amem/skill-drafts/*.md")
    assert f"wrote amem/skill-drafts/{draft.name}" in after
    assert "- Server/HTTPS certificate" in after and "sudo certbot --nginx" in after
    assert list(Path.home().iterdir()) == []


@pytest.mark.parametrize(("options", "code", "said"), [([], 0, "1 skipped, "), (["--require-needs"], 1, "Failed: ")])
def test_a_missing_program_is_named_and_fails_only_when_required(tmp_path, options, code, said):
    marked = "tests/net/test_proxies.py::test_tls_checks_the_name_although_the_connection_is_by_address"
    command = [sys.executable, "-m", "pytest", marked, "-p", "no:cacheprovider"]
    environment = {**os.environ, "PATH": str(tmp_path)}
    done = subprocess.run([*command, *options], cwd=REPOSITORY, env=environment, capture_output=True, text=True)
    assert done.returncode == code
    assert f"{said}no openssl: install the package openssl" in done.stdout


@pytest.fixture
def new_home(box, manager_calls):
    (box.home / "config.yaml").unlink()
    return box


def obsidian_lists(config_folder, content):
    file = Path.home() / config_folder / "obsidian/obsidian.json"
    file.parent.mkdir(parents=True)
    file.write_text(content if isinstance(content, str) else json.dumps({"vaults": dict(enumerate(content))}))


def init_on_a_terminal(answers, *options, code=0):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([*AMEM, "init", *options], stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    # The end of input makes a question too many fail at once.
    os.write(ours, "".join(f"{answer}\n" for answer in answers).encode() + b"\x04")
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    assert process.wait() == code, shown.decode()
    return shown.decode().replace("\r", "")


def test_enter_takes_the_last_used_vault_and_every_offer(new_home):
    obsidian_lists(LINUX, [{"path": str(new_home.vault), "ts": 1, "open": True}])
    init_on_a_terminal([""] * 4)
    assert Home().vault == new_home.vault and running_daemon(Home()).as_service
    assert (new_home.vault / ".obsidian/plugins/amem/main.js").exists()
    assert "amem" in json.loads((new_home.claude / ".claude.json").read_text())["mcpServers"]


def test_the_vaults_of_every_kind_of_install_are_offered_once_and_no_means_no(new_home, manager_calls):
    root = new_home.root
    for used, (name, place) in enumerate({"a": LINUX, "b": FLATPAK, "c": SNAP, "d": MACOS}.items()):
        (root / name).mkdir()
        odd = [{"path": str(root / "gone"), "ts": 9}, {"path": str(root / "a"), "ts": "?"}, {"path": 1}, None]
        obsidian_lists(place, [*odd, {"path": str(root / name), "ts": used}])
    shown = init_on_a_terminal(["2", "n", "n", "n"])
    assert f"1. {root}/d\n  2. {root}/c\n  3. {root}/b\n  4. {root}/a\n  5. {new_home.home}/wiki" in shown
    assert Home().vault == root / "c"
    assert not (manager_calls.exists() or new_home.claude.exists() or (root / "c/.obsidian").exists())
    assert f"1. {root}/c  (in use now)" in init_on_a_terminal(["", "n", "n", "n"])
    assert Home().vault == root / "c"


def test_broken_lists_leave_the_default_wiki(new_home):
    for place, text in {LINUX: '{"vaults": {', FLATPAK: "[]", SNAP: '{"vaults": []}', MACOS: "{}"}.items():
        obsidian_lists(place, text)
    init_on_a_terminal(["", "n", "n", "n"])
    assert Home().vault == new_home.home / "wiki" and Home().vault.is_dir()


def test_a_typed_path_is_asked_for_until_it_is_a_folder(new_home):
    (Path.home() / "My notes").mkdir()
    assert init_on_a_terminal(["7", "typo", " ", "~/My notes", "n", "n", "n"]).count("not a folder") == 3
    assert Home().vault == Path.home() / "My notes"


def test_a_failed_offer_is_reported_and_the_others_go_on(new_home):
    for manager in (new_home.root / "bin").iterdir():
        manager.unlink()
    shown = init_on_a_terminal([new_home.vault, "y", "y", "y"], code=1)
    assert "start `amem run` yourself" in shown and "but `amem service install` failed" in shown
    assert (new_home.vault / ".obsidian/plugins/amem").is_dir() and (new_home.claude / ".claude.json").exists()


@pytest.mark.parametrize("options", [["--json"], ["--sample"], ["--vault", "vault"]])
def test_it_asks_nothing_when_given_a_vault_or_asked_for_json(new_home, options):
    assert "?" not in init_on_a_terminal([], *options)


def test_it_asks_nothing_without_a_terminal(new_home):
    obsidian_lists(LINUX, [{"path": str(new_home.vault)}])
    assert "?" not in new_home.run("init").stdout
    assert Home().vault == new_home.home / "wiki"
