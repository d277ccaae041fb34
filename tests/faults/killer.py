"""Runs amem and sends itself SIGKILL just before its Nth write of one kind: `killer.py KIND N ARGUMENTS...`.

With N of 0 it runs to the end and prints how many writes of each kind there were.
"""

import json
import os
import signal
import sys
from collections import Counter

from amem.cli.main import main

KINDS = dict.fromkeys(("execute", "executemany", "executescript"), "database")
KINDS |= dict.fromkeys(("write", "fsync", "replace", "rename", "unlink", "mkdir", "rmdir"), "file")
OWNERS = ("posix", "sqlite3", "_io")
kind, fatal, *arguments = sys.argv[1:]
counts = Counter()


def count(frame, event, function):
    if event == "c_call" and (seen := KINDS.get(function.__name__)):
        owner = function.__self__
        if getattr(owner, "__name__", type(owner).__module__) in OWNERS and "importlib" not in frame.f_code.co_filename:
            counts[seen] += 1
            if (seen, counts[seen]) == (kind, int(fatal)):
                os.kill(os.getpid(), signal.SIGKILL)


sys.setprofile(count)
try:
    main(arguments)
finally:
    sys.setprofile(None)
    print(json.dumps(counts))
