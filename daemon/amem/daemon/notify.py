"""systemd's notify protocol: readiness, watchdog and stopping. Without NOTIFY_SOCKET it does nothing."""

import os
import socket
from contextlib import suppress


class Notifier:
    def __init__(self) -> None:
        # Taken out of the environment, so that no child process speaks for the service.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        interval = os.environ.pop("WATCHDOG_USEC", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self.ping_seconds = int(interval) / 2e6 if interval.isdigit() and int(interval) else None

    def send(self, message: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.setblocking(False)
                channel.sendto(message.encode(), self._address)
