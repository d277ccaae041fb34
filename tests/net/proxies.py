"""A proxy on loopback that speaks HTTP (RFC 9110, CONNECT) and SOCKS5 (RFC 1928, 1929) on one port.

Whatever it is asked for, it connects only to the one loopback port that it was given.
"""

import select
import socket
import socketserver
import threading
from contextlib import suppress


class ProxyStandIn(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, site_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.site_port = site_port
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.asked = []  # the hosts, as the client named them
        self.logins = []
        self.refuses = False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first = self.rfile.read(1)
        opening = self._socks() if first == b"\x05" else self._http(first)
        if self.server.refuses:
            return
        with socket.create_connection(("127.0.0.1", self.server.site_port)) as site, suppress(ConnectionError):
            site.sendall(opening)
            while True:
                source = select.select([site, self.request], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                (self.request if source is site else site).sendall(data)

    def _http(self, first):
        lines = [first + self.rfile.readline(), *iter(self.rfile.readline, b"\r\n")]
        method, target, _ = lines[0].decode().split()
        self.server.asked.append(target.removeprefix("http://").partition(":")[0])
        self.server.logins += [line.split()[-1] for line in lines if line.lower().startswith(b"proxy-authorization")]
        if self.server.refuses:
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        elif method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        return b"" if method == "CONNECT" else b"".join([*lines, b"\r\n"])

    def _socks(self):
        method = self._counted()[:1]
        self.wfile.write(b"\x05" + method)
        if method == b"\x02":
            self.rfile.read(1)
            self.server.logins.append((self._counted(), self._counted()))
            self.wfile.write(b"\x01\x00")
        is_name = self.rfile.read(4)[3] == 3
        self.server.asked.append(self._counted().decode() if is_name else socket.inet_ntoa(self.rfile.read(4)))
        self.rfile.read(2)
        self.wfile.write(bytes([5, 2 if self.server.refuses else 0, 0, 1, 0, 0, 0, 0, 0, 0]))
        return b""

    def _counted(self):
        return self.rfile.read(self.rfile.read(1)[0])
