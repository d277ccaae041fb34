"""The daemon's log: bounded, for its owner alone, and free of secrets."""

import logging
import os
import sys
import traceback
from typing import Any

from loguru import logger

from amem.home.home import Home
from amem.text.escaping import visible
from amem.text.secrets import redact

LOG_BYTES = 1_000_000
KEPT_LOGS = 3
_FORMAT = "{time:YYYY-MM-DD HH:mm:ss} {level: <7} {message}"


def start_logging(home: Home) -> None:
    logger.remove()
    logger.configure(patcher=_make_safe)
    # launchd keeps stderr in a file that nothing trims.
    logger.add(sys.stderr, format=_FORMAT, level="ERROR" if os.environ.get("AMEM_SERVICE") == "launchd" else "INFO")
    logger.add(
        home.logs / "daemon.log",
        format=_FORMAT,
        rotation=LOG_BYTES,
        retention=KEPT_LOGS,
        encoding="utf-8",
        opener=lambda path, flags: os.open(path, flags, 0o600),
    )
    logging.basicConfig(handlers=[_Forwarder()], level=logging.WARNING, force=True)
    # It warns of each periodic job that it skips while a long one runs, which is as intended.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)


def _make_safe(record: Any) -> None:
    message = record["message"]
    if failure := record["exception"]:
        # loguru's own traceback would show the values of variables, and escape redaction.
        message, record["exception"] = f"{message}\n{''.join(traceback.format_exception(*failure))}".rstrip(), None
    record["message"] = visible(redact(message)).replace("\n", "\n    ")


class _Forwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = "ERROR" if record.levelno >= logging.ERROR else "WARNING"
        logger.opt(exception=record.exc_info).log(level, "{}: {}", record.name, record.getMessage())
