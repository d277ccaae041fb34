"""The life of the daemon's process: one per home, in the foreground, until SIGTERM."""

import signal
import threading
import time
from contextlib import ExitStack

from loguru import logger

from amem import __version__
from amem.daemon.logs import start_logging
from amem.daemon.notify import Notifier
from amem.daemon.scheduler import Scheduler
from amem.errors import AmemError
from amem.home.home import Home
from amem.home.lock import Busy
from amem.service.daemon_record import DAEMON_LOCK, remove_record, running_daemon

# `amem status` takes the lock for a moment to see whether it is free.
_LOCK_WAIT_SECONDS = 1
_CLOCK_JUMP_SECONDS = 5


def run_daemon() -> None:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        # From a thread, since the interrupted code may hold the event's own lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    home = Home()
    home.create()
    with ExitStack() as stack:
        try:
            stack.enter_context(home.turn(DAEMON_LOCK, _LOCK_WAIT_SECONDS))
        except Busy:
            other = running_daemon(home)
            process = f" (process {other.pid})" if other else ""
            raise AmemError(f"amem already runs for {home.path}{process}.", "Commands work beside it.") from None
        notifier = Notifier()
        start_logging(home)
        logger.info("amem {} serves {}.", __version__, home.vault)
        stack.callback(remove_record, home)
        scheduler = Scheduler(home)
        scheduler.start()
        stack.callback(scheduler.stop)
        # Before the first scan ends: systemd waits only 90 seconds.
        notifier.send("READY=1")
        _serve_http(home, scheduler, stack)
        _wait(stop, scheduler, notifier, home.config.watch.poll_seconds)
        notifier.send("STOPPING=1")
        logger.info("Stopping.")


def _serve_http(home: Home, scheduler: Scheduler, stack: ExitStack) -> None:
    from amem.web.server import start_server

    server = start_server(home, scheduler.graph)
    stack.callback(server.stop)
    scheduler.notice("HTTP API", str(server.problem) if server.problem else None)
    if server.url:
        logger.info("The HTTP API is at {}; `amem ui` opens the review page.", server.url)


def _wait(stop: threading.Event, scheduler: Scheduler, notifier: Notifier, tick_seconds: float) -> None:
    tick_seconds = min(tick_seconds, notifier.ping_seconds or tick_seconds)
    while True:
        if notifier.ping_seconds and scheduler.is_alive():
            notifier.send("WATCHDOG=1")
        before = time.time()
        if stop.wait(tick_seconds):
            return
        if abs(time.time() - before - tick_seconds) > _CLOCK_JUMP_SECONDS:
            logger.info("The machine slept or its clock was set; catching up.")
            scheduler.restart_schedule()
