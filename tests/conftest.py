"""Every test gets its own HOME, AMEM_HOME and CLAUDE_CONFIG_DIR, and none of this machine's keys."""

import os

import pytest
from hypothesis import settings

from support import Box

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated_home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE", "OPENAI_", "AMEM_", "XDG_", "NOTIFY_", "WATCHDOG_")):
            monkeypatch.delenv(name)
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("AMEM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def box(tmp_path):
    box = Box(tmp_path)
    yield box
    box.close()
