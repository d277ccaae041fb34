"""Stand-ins for systemctl and launchctl, which start what the unit or agent names."""

import os
import signal
import sys
from contextlib import suppress

import pytest

STAND_IN = r"""
import os, pathlib, plistlib, shlex, signal, subprocess, sys
user, arguments = pathlib.Path.home(), sys.argv[1:]
with open(user / "calls", "a") as calls:
    print(*arguments, file=calls)
if "restart" in arguments:
    lines = (user / ".config/systemd/user" / arguments[-1]).read_text().replace("%%", "%").splitlines()
    values = lambda key: [shlex.split(line.partition("=")[2]) for line in lines if line.startswith(key)]
    command, environment = values("ExecStart=")[0], dict(value[0].split("=", 1) for value in values("Environment="))
elif "bootstrap" in arguments:
    agent = plistlib.loads(pathlib.Path(arguments[-1]).read_bytes())
    command, environment = agent["ProgramArguments"], agent["EnvironmentVariables"]
else:
    if {"disable", "bootout"} & set(arguments) and (user / "pid").exists():
        os.kill(int((user / "pid").read_text()), signal.SIGTERM)
    sys.exit()
quiet = subprocess.DEVNULL
service = subprocess.Popen(command, env={"HOME": str(user), **environment}, stdout=quiet, stderr=quiet)
(user / "pid").write_text(str(service.pid))
"""


@pytest.fixture
def manager_calls(box, monkeypatch):
    (box.root / "bin").mkdir()
    for name in ("systemctl", "launchctl"):
        (box.root / "bin" / name).write_text(f"#!{sys.executable}\n{STAND_IN}")
        (box.root / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(box.root / "bin"))
    yield box.root / "user/calls"
    with suppress(OSError):
        os.kill(int((box.root / "user/pid").read_text()), signal.SIGTERM)
