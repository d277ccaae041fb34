"""What `amem status` says is wrong."""

import json
import subprocess

from amem.service.daemon_record import DAEMON_LOCK, DaemonRecord, write_record
from support import AMEM


def test_one_cause_is_said_once_however_many_jobs_it_stops(box):
    home = box.open().home
    with home.turn(DAEMON_LOCK):
        write_record(home, DaemonRecord(1, 0, notices={"set-up": "Mend it.", "index": "Mend it.", "model": "Wait."}))
        # Only another process sees the lock as a daemon's.
        printed = subprocess.run([*AMEM, "status", "--json"], capture_output=True, check=True).stdout
    assert json.loads(printed)["notices"] == ["Mend it.", "Wait."]
