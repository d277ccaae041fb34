"""Starting a daemon, and reading its index directly: any command would bring that up to date itself."""

import json
import sqlite3
from contextlib import closing

from support import wait_for

THIRD_NOTE = "Server/HTTPS certificate for nginx with certbot.md"


def query(box, sql):
    try:
        with closing(sqlite3.connect(f"file:{box.home}/cache/index.db?mode=ro", uri=True)) as db:
            return db.execute(sql).fetchall()
    except sqlite3.OperationalError:
        return []


def indexed(box):
    return dict(query(box, "select path, body from notes join texts using (key)"))


def record(box):
    file = box.home / "daemon.json"
    return json.loads(file.read_text()) if file.exists() else {}


def start(box, **options):
    daemon = box.start_daemon(**options)
    wait_for(lambda: record(box).get("caught_up") and record(box)["pid"] == daemon.pid)
    return daemon
