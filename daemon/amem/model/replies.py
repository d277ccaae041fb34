"""Replies kept by their input, one file each, so that asking again is free and gives the same text."""

import hashlib
import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

_MOST_REPLIES = 5000


class ReplyCache:
    """Everything here may fail or vanish: that only costs a request."""

    def __init__(self, cache: Path) -> None:
        self._folder = cache / "model"
        # The cache is purged when a note turns private. A reply that was under way then must not be stored after it.
        self._witness = self._folder / "generation"
        self._generation = None
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError), self._witness.open("x") as file:
                file.write(os.urandom(8).hex())
            self._generation = self._witness.read_bytes()
        self._pruned = False

    @staticmethod
    def key(*request: Any) -> str:
        return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()

    def get(self, key: str) -> Any:
        try:
            return json.loads((self._folder / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None

    def put(self, key: str, reply: Any) -> None:
        with suppress(OSError):
            if self._witness.read_bytes() != self._generation:
                return
            temporary = self._folder / f"{key}.{os.getpid()}.{threading.get_ident()}"
            temporary.write_text(json.dumps(reply))
            temporary.replace(self._folder / f"{key}.json")
            self._prune()

    def _prune(self) -> None:
        if self._pruned:
            return
        self._pruned = True
        files = [path for path in self._folder.iterdir() if path != self._witness]
        if len(files) > _MOST_REPLIES:
            for path in sorted(files, key=lambda path: path.stat().st_mtime)[: len(files) - _MOST_REPLIES]:
                path.unlink()
