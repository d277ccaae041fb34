"""Heavy passes run in this process, which exits, so that the idle daemon stays small.

It reads one request as JSON on stdin and writes one reply as JSON on stdout.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from amem.errors import AmemError, explain
from amem.vault.plain import plain_data
from amem.vault.reconcile import reconcile
from amem.vault.vault import Vault, with_vault


class Workers:
    """Starts workers and waits for them. After `stop`, none runs."""

    def __init__(self, home_path: Path) -> None:
        self._environment = {**os.environ, "AMEM_HOME": str(home_path)}
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, **request: Any) -> dict[str, Any]:
        with self._lock:
            if self._stopped:
                raise AmemError("amem is stopping.")
            command = [sys.executable, "-P", "-m", __name__]
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=self._environment)
            self._running.add(process)
        try:
            stdout, stderr = process.communicate(json.dumps(request).encode())
        finally:
            with self._lock:
                self._running.discard(process)
        if process.returncode:
            details = stderr.decode("utf-8", "replace").strip()[-3000:]
            raise AmemError(f"A background pass ended with status {process.returncode}.", details)
        reply = json.loads(stdout)
        if "error" in reply:
            raise AmemError(reply["error"], reply["advice"])
        return reply

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._running:
                process.kill()


def _work(vault: Vault, request: dict[str, Any]) -> Any:
    if request["job"] == "index":
        return reconcile(vault, request["hints"])
    os.nice(5)
    if request["job"] == "tasks":
        from amem.skills.asking import run_model

        return run_model(vault, unattended=True)
    from amem.service.sync import derive
    from amem.skills.find.clusters import has_drifted

    report = derive(vault, thorough=request["thorough"], unattended=True)
    drifted = not request["thorough"] and has_drifted(vault)
    return {**plain_data(report), "drifted": drifted, "has_tasks": _has_tasks_for_model(vault)}


def _has_tasks_for_model(vault: Vault) -> bool:
    if vault.config.model.provider == "none" or not vault.config.model.unattended:
        return False
    from amem.skills.task_kinds import open_kinds

    return bool(open_kinds(vault))


def main() -> None:
    request = json.load(sys.stdin)
    try:
        with redirect_stdout(sys.stderr):
            reply = plain_data(with_vault(lambda vault: _work(vault, request), catch_up=False))
    except Exception as error:
        if (known := explain(error)) is None:
            raise
        reply = {"error": known.cause, "advice": known.advice}
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    main()
