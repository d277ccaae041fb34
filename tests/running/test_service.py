"""The user service. No service manager runs in tests: a stand-in starts what the unit or agent names."""

import os
import plistlib
import subprocess

import pytest

from amem.home.home import Home
from amem.service.daemon_record import running_daemon
from amem.service.user_service import Launchd, Systemd, install_service, uninstall_service
from support import REPOSITORY, wait_for


@pytest.mark.parametrize(("kind", "verb"), [(Systemd, "--user enable amem-"), (Launchd, "bootstrap gui/")])
def test_install_waits_for_proof_and_uninstall_stops_it(box, manager_calls, kind, verb):
    home = Home()
    installed = install_service(home, kind(home))
    assert verb in manager_calls.read_text()
    assert (running_daemon(home).pid, running_daemon(home).vault_readable) == (installed.pid, True)
    assert str(box.claude).encode() in installed.file.read_bytes()
    assert installed.file.stat().st_mode & 0o077 == 0
    uninstall_service(kind(home))
    wait_for(lambda: not running_daemon(home))
    assert not installed.file.exists()


def test_install_fails_when_the_service_cannot_read_the_vault(box, manager_calls):
    box.configure(vault=str(box.root / "denied"))
    assert "cannot read the vault" in box.run("service", "install", code=1).stderr


def test_without_a_service_manager(box, monkeypatch):
    monkeypatch.setenv("PATH", str(box.root))
    assert "No service is installed" in box.run("service", "uninstall", code=1).stderr
    assert "start `amem run` yourself" in box.run("service", "install", code=1).stderr


def test_each_home_has_its_own_service(box):
    assert Systemd(Home(box.root / "user/.amem")).name == "amem.service"
    assert len({Systemd(Home(box.root / name)).name for name in ("a", "b")}) == 2
    assert plistlib.loads(Launchd(Home()).definition())["EnvironmentVariables"]["AMEM_HOME"] == str(box.home)


def test_the_service_gets_the_shells_proxies_and_certificates_and_nothing_unset(box, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    monkeypatch.setenv("https_proxy", "http://me:100%25@127.0.0.1:3128")
    monkeypatch.setenv("NO_PROXY", "wiki.test")
    monkeypatch.setenv("SSL_CERT_FILE", "root.pem")
    unit, agent = Systemd(Home()).definition().decode(), plistlib.loads(Launchd(Home()).definition())
    assert 'Environment="https_proxy=http://me:100%%25@127.0.0.1:3128"' in unit
    assert "NoNewPrivileges" not in unit, "it would bind `model.key_command` too"
    variables = agent["EnvironmentVariables"]
    assert (variables["NO_PROXY"], variables["SSL_CERT_FILE"]) == ("wiki.test", os.path.abspath("root.pem"))
    assert (agent["MaterializeDatalessFiles"], agent["ProcessType"]) == (True, "Interactive")
    box.run("connect", "claude", "--yes")
    assert "CLAUDE_CONFIG_DIR" not in unit + str(variables) + (box.root / "user/.claude.json").read_text()


@pytest.mark.needs("systemd-analyze")
def test_the_units_pass_systemds_own_check(box):
    def verify(text):
        (box.root / "amem.service").write_bytes(text)
        command = ["systemd-analyze", "--user", "verify", "--recursive-errors=no", "./amem.service"]
        return subprocess.run(command, env={**os.environ, "XDG_RUNTIME_DIR": str(box.root)}, capture_output=True)

    shipped = (REPOSITORY / "systemd/amem.service").read_bytes()
    for unit in (shipped, Systemd(Home(box.root / 'odd "name" 100% $HOME')).definition()):
        assert verify(unit).returncode == 0
    assert verify(shipped.replace(b"WatchdogSec", b"WatchdogSecs")).returncode != 0
