"""What some tests need besides Python. `@pytest.mark.needs("ffmpeg")` skips a test where that is missing."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

TOOLS = Path(os.environ.get("TEST_TOOLS") or Path(__file__).resolve().parent.parent / ".ci/tools")
CLAUDE = TOOLS / "claude-code/node_modules/.bin/claude"
EMBEDDING_MODEL = TOOLS / "embedding-model"

# name: (is it here, how to get it)
NEEDS = {
    "chromium": (shutil.which("chromium"), "install the package chromium"),
    "ffmpeg": (shutil.which("ffmpeg"), "install the package ffmpeg"),
    "git": (shutil.which("git"), "install the package git"),
    "mount": (shutil.which("mount"), "install the package mount"),
    "openssl": (shutil.which("openssl"), "install the package openssl"),
    # Only root needs it, to give up its right to ignore file permissions.
    "setpriv": (os.geteuid() != 0 or shutil.which("setpriv"), "install the package util-linux"),
    "systemd-analyze": (shutil.which("systemd-analyze"), "install the package systemd (Linux only)"),
    "Claude Code": (CLAUDE.exists(), "install npm, then run .ci/install-claude-code"),
    "embedding model": (
        EMBEDDING_MODEL.is_dir() and find_spec("onnxruntime"),
        "install the `neural` extra, then run .venv/bin/python .ci/fetch-models",
    ),
}
