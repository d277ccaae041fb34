"""A scratch vault with its home, driven as a user would drive it."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from amem.cli.main import main
from amem.vault.reconcile import catch_up_index
from amem.vault.vault import Vault

REPOSITORY = Path(__file__).resolve().parent.parent
SHARED_DATA = REPOSITORY.parent / "shared" / "data"
AMEM = [sys.executable, "-m", "amem"]
needs_shared_data = pytest.mark.skipif(
    not SHARED_DATA.is_dir(), reason="the evaluation data is not beside the checkout"
)


def copy_tree(source, target):
    """Contents only: the source may have no write bits."""
    for path in source.rglob("*"):
        if path.is_file():
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return result


class Box:
    def __init__(self, root):
        self.root = root
        self.home = root / "home"
        self.vault = root / "vault"
        self.claude = root / "claude"
        self._settings = {}
        self._vaults = []
        self._daemons = []
        self.home.mkdir(exist_ok=True)
        (self.vault / ".obsidian").mkdir(parents=True, exist_ok=True)
        self.configure(vault=str(self.vault))

    def configure(self, **settings):
        self._settings.update(settings)
        (self.home / "config.yaml").write_text(self._config_text(), "utf-8")

    def _config_text(self):
        return yaml.safe_dump(self._settings, allow_unicode=True)

    def write(self, path, content):
        file = self.vault / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def write_all(self, notes):
        for path, content in notes.items():
            self.write(path, content)

    def copy_sample(self):
        copy_tree(REPOSITORY / "sample_vault", self.vault)
        self.configure(content=[str(self.vault / "Writing")])

    def open(self):
        """An up-to-date Vault, closed at the end of the test."""
        vault = Vault()
        self._vaults.append(vault)
        catch_up_index(vault)
        return vault

    def run(self, *args, code=0, stdin=None):
        """The real CLI, in this process. The result has `stdout` and `stderr`. `code=None` allows 0 or 1."""
        result = CliRunner().invoke(main, [str(arg) for arg in args], input=stdin, catch_exceptions=False)
        assert result.exit_code in ((0, 1) if code is None else (code,)), result.output
        return result

    def json(self, *args, code=0, stdin=None):
        return json.loads(self.run(*args, "--json", code=code, stdin=stdin).stdout)

    def holds(self, text):
        """Whether any file in the home has this text."""
        return any(text.encode() in content for _, content in snapshot(self.home).values())

    def start_daemon(self, command=(*AMEM, "run"), **options):
        """`amem run` as a process of its own, stopped at the end of the test. Its output goes to daemon.log."""
        if (self.home / "config.yaml").read_text("utf-8") == self._config_text():
            self.configure(watch={"pause_seconds": 0.15, **self._settings.get("watch", {})})
        with (self.root / "daemon.log").open("ab") as log:
            daemon = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
        self._daemons.append(daemon)
        return daemon

    def close(self):
        for daemon in self._daemons:
            daemon.terminate()
            try:
                daemon.wait(20)
            except subprocess.TimeoutExpired:
                daemon.kill()
        for vault in self._vaults:
            vault.close()
