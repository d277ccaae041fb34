"""amem as a user service, one per home: a systemd unit on Linux, a launchd agent on macOS."""

import os
import plistlib
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from amem.errors import AmemError, NotFound, Unavailable
from amem.home.files import write_atomic
from amem.home.home import Home, claude_environment
from amem.net.certificates import CERTIFICATE_VARIABLES
from amem.service.daemon_record import running_daemon
from amem.service.setup import AMEM_COMMAND, bundled

PROOF_SECONDS = 30
_COMMAND = (*AMEM_COMMAND, "run")
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")


class Systemd:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.name = f"{_service_name(home)}.service"
        self.file = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "systemd/user" / self.name
        self.log_hint = f"`journalctl --user -u {self.name}`"
        self.advice = "To keep it running after you log out: `loginctl enable-linger`."

    def definition(self) -> bytes:
        template = (bundled("systemd") / "amem.service").read_text("utf-8")
        command = " ".join(_systemd_word(word).replace("$", "$$") for word in _COMMAND)
        settings = [f"Environment={_systemd_word(f'{k}={v}')}" for k, v in _environment(self._home, "systemd").items()]
        lines = [line for line in template.splitlines() if not line.startswith(("#", "Environment="))]
        start = next(number for number, line in enumerate(lines) if line.startswith("ExecStart="))
        lines[start : start + 1] = [f"ExecStart={command}", *settings]
        return os.fsencode("\n".join(lines) + "\n")

    def start(self) -> None:
        for action in (["daemon-reload"], ["enable", self.name], ["restart", self.name]):
            _manage("systemctl", "--user", *action)

    def stop(self) -> None:
        _manage("systemctl", "--user", "disable", "--now", self.name, check=False)


class Launchd:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.name = f"local.{_service_name(home)}"
        self.file = Path("~/Library/LaunchAgents").expanduser() / f"{self.name}.plist"
        self.log_hint = str(home.logs / "launchd.log")
        self.advice = "It starts whenever you log in."

    def definition(self) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.name,
                "ProgramArguments": list(_COMMAND),
                "EnvironmentVariables": _environment(self._home, "launchd"),
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                # Without this, reading a note that iCloud has evicted fails, where a terminal would download it.
                "MaterializeDatalessFiles": True,
                # Any other type throttles CPU and disk, and the Obsidian pane waits on this process.
                "ProcessType": "Interactive",
                "Nice": 5,
                "StandardErrorPath": self.log_hint,
            }
        )

    def start(self) -> None:
        self.stop()
        _manage("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.file))

    def stop(self) -> None:
        _manage("launchctl", "bootout", f"gui/{os.getuid()}/{self.name}", check=False)
        # `bootout` can return while the agent still runs, and `bootstrap` fails until it has gone.
        deadline = time.monotonic() + PROOF_SECONDS
        while (daemon := running_daemon(self._home)) and daemon.as_service and time.monotonic() < deadline:
            time.sleep(0.1)


@dataclass(frozen=True)
class Installed:
    name: str
    file: Path
    pid: int
    advice: str


def service_manager(home: Home) -> Systemd | Launchd:
    return Launchd(home) if sys.platform == "darwin" else Systemd(home)


def install_service(home: Home, manager: Systemd | Launchd) -> Installed:
    """Start the service, and wait until that process itself has read the vault."""
    if (daemon := running_daemon(home)) and not daemon.as_service:
        raise AmemError(f"`amem run` already runs for this home (process {daemon.pid}).", "Stop it first.")
    home.create()
    home.logs.mkdir(exist_ok=True)
    # A proxy's address may hold a password.
    write_atomic(manager.file, manager.definition(), mode=0o600)
    started = time.time()
    manager.start()
    deadline = time.monotonic() + PROOF_SECONDS
    while time.monotonic() < deadline:
        daemon = running_daemon(home)
        if daemon and daemon.started_at >= started and daemon.vault_readable is not None:
            if daemon.vault_readable:
                return Installed(manager.name, manager.file, daemon.pid, manager.advice)
            advice = f"It runs as {Path(sys.executable).resolve()}, and carries on by itself once it can."
            raise Unavailable(f"The service runs, but cannot read the vault. {daemon.notices.get('vault', '')}", advice)
        time.sleep(0.1)
    advice = f"See {manager.log_hint}. On macOS, answer the system's question about folder access."
    raise Unavailable(f"The service did not read the vault within {PROOF_SECONDS} seconds.", advice)


def uninstall_service(manager: Systemd | Launchd) -> Path:
    if not manager.file.exists():
        raise NotFound(f"No service is installed for this home ({manager.file}).", "Check AMEM_HOME.")
    manager.stop()
    manager.file.unlink()
    return manager.file


def _service_name(home: Home) -> str:
    if home.path == Path("~/.amem").expanduser().resolve():
        return "amem"
    return f"amem-{home.label}"


def _environment(home: Home, manager: str) -> dict[str, str]:
    # A service reads no shell profile, so the current values are written into its definition.
    return {
        "AMEM_HOME": str(home.path),
        "PATH": os.environ.get("PATH", os.defpath),
        "AMEM_SERVICE": manager,
        **claude_environment(),
        **{name: value for name, value in os.environ.items() if name.lower() in _PROXY_VARIABLES},
        **{name: os.path.abspath(path) for name in CERTIFICATE_VARIABLES if (path := os.environ.get(name))},
    }


def _systemd_word(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("%", "%%").replace("\n", "\\n") + '"'


def _manage(*command: str, check: bool = True) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, stdin=subprocess.DEVNULL)
        if done.returncode == 0:
            return
        fault = done.stderr.strip() or f"exit status {done.returncode}"
    except (OSError, subprocess.TimeoutExpired) as error:
        fault = str(error)
    if check:
        advice = "Run this from a login session. Where there is no service manager, start `amem run` yourself."
        raise Unavailable(f"`{' '.join(command)}` failed: {fault.rstrip('.')}.", advice)
