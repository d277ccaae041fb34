"""File events, turned into hints: "look here". Nothing is decided from an event."""

import errno
import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from unicodedata import normalize

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.observers.polling import PollingObserver

from amem.settings.config import Config
from amem.vault.obsidian_settings import SETTINGS_FILES
from amem.vault.scan import is_hidden

# A path in the vault as text, or a Path outside it, where there is nothing to index.
Hint = str | Path
EVERYTHING = ""

# Opening and closing are left out, or amem's own reads would wake it.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirAttribEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
LIMIT_NOTICE = (
    "The system's limit on file watches is reached, so amem polls instead. To raise it: "
    "`sudo sysctl fs.inotify.max_user_watches=524288 fs.inotify.max_user_instances=512`, then restart amem."
)


class Watcher:
    """Watches each folder; its value is the hint for that folder as a whole."""

    def __init__(self, config: Config, home_path: Path, on_hint: Callable[[Hint], None]) -> None:
        self.watching: list[Path] = []
        self.hit_limit = False
        self._config = config
        self._home_path = home_path
        self._on_hint = on_hint
        self._observer: BaseObserver | None = None
        self._watched: object = None
        self._limit_alarm = _LimitAlarm(self)

    @property
    def polls(self) -> bool:
        return self.hit_limit or self._config.watch.mode == "poll"

    def ensure(self, folders: Mapping[Path, Hint]) -> bool:
        """Watch afresh if a folder has come, gone or been replaced, or watching has died. True if it did."""
        present = {folder: (place, inode) for folder, place in folders.items() if (inode := _identity(folder))}
        observer = self._observer
        alive = observer and observer.is_alive() and all(emitter.is_alive() for emitter in observer.emitters)
        if alive and self._watched == (present, self.polls):
            return False
        try:
            self._start({folder: place for folder, (place, _) in present.items()})
        except OSError as error:
            self.stop()
            if self.polls or error.errno not in (errno.ENOSPC, errno.EMFILE):
                raise
            self.hit_limit = True
            return self.ensure(folders)
        self._watched = (present, isinstance(self._observer, PollingObserver))
        self.watching = list(present)
        return True

    def _start(self, folders: Mapping[Path, Hint]) -> None:
        self.stop()
        logging.getLogger("watchdog").addHandler(self._limit_alarm)
        observer = self._observer = (
            PollingObserver(timeout=self._config.watch.poll_seconds) if self.polls else Observer()
        )
        settings = {f"{self._config.obsidian_folder}/{name}" for name in SETTINGS_FILES}
        for folder, place in folders.items():
            handler = _Handler(folder, place, settings, self._home_path, self._on_hint)
            observer.schedule(handler, str(folder), recursive=True, event_filter=_EVENTS)
        observer.start()

    def stop(self) -> None:
        logging.getLogger("watchdog").removeHandler(self._limit_alarm)
        observer, self._observer, self.watching = self._observer, None, []
        if observer:
            observer.stop()
            if observer.is_alive():
                observer.join(5)


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


class _Handler(events.FileSystemEventHandler):
    def __init__(
        self, folder: Path, place: Hint, settings: set[str], home_path: Path, on_hint: Callable[[Hint], None]
    ) -> None:
        self._folder = folder
        self._place = place
        self._settings = settings
        # A home inside a watched folder would otherwise wake the daemon with its own writes.
        is_inside = home_path != folder and home_path.is_relative_to(folder)
        self._home_prefix = normalize("NFC", f"{home_path.relative_to(folder)}/") if is_inside else "\0"
        self._on_hint = on_hint

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._on_hint(self._place)
            return
        for absolute in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            # By depth, not by length: macOS may spell the folder's accents otherwise than the config does.
            path = "/".join(absolute.split("/")[len(self._folder.parts) :])
            if self._place == EVERYTHING and path in self._settings:
                self._on_hint(EVERYTHING)
            elif not is_hidden(path) and not normalize("NFC", path).startswith(self._home_prefix):
                self._on_hint(
                    self._folder / path if isinstance(self._place, Path) else f"{self._place}/{path}".strip("/")
                )


class _LimitAlarm(logging.Handler):
    """Once it runs, watchdog reports a folder that it cannot watch only in its log."""

    def __init__(self, watcher: Watcher) -> None:
        super().__init__(logging.WARNING)
        self._watcher = watcher

    def emit(self, record: logging.LogRecord) -> None:
        errors = (value for value in record.args or () if isinstance(value, OSError))
        if any(error.errno in (errno.ENOSPC, errno.EMFILE) for error in errors):
            self._watcher.hit_limit = True
