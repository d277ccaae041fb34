"""Every test gets its own HOME, AMEM_HOME and CLAUDE_CONFIG_DIR, and none of this machine's keys."""

import os
from collections import Counter

import pytest
from hypothesis import settings

from needs import NEEDS
from support import Box

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--require-needs", action="store_true", help="Fail, not skip, a test whose program is missing.")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(name): the test needs a program or model that tests/needs.py lists")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        (name,) = marker.args
        present, how_to_get = NEEDS[name]
        if not present:
            stop = pytest.fail if item.config.getoption("--require-needs") else pytest.skip
            stop(f"no {name}: {how_to_get}")


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if reasons:
        terminalreporter.section("skipped tests, and what they need")
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count:4} skipped, {reason}")


@pytest.fixture(autouse=True)
def isolated_home(tmp_path, monkeypatch):
    prefixes = ("ANTHROPIC_", "CLAUDE", "OPENAI_", "AMEM_", "XDG_", "NOTIFY_", "WATCHDOG_")
    for name in list(os.environ):
        if name.startswith(prefixes) or name.lower().endswith("_proxy"):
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
