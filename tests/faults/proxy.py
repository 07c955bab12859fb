"""A relay in front of Postgres that can cut a connection just after a batch sent COMMIT."""

import selectors
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from worker.local.ports import HOST


class PostgresRelay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False
    request_queue_size = 128

    def __init__(self, url):
        super().__init__((HOST, 0), _Connection)
        parts = urlsplit(url)
        self.target = (parts.hostname, parts.port)
        self.url = url.replace(f":{parts.port}/", f":{self.server_address[1]}/")
        self.armed = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            socket.create_connection(self.server.target) as postgres,
            selectors.DefaultSelector() as selector,
        ):
            for source, sink in ((self.request, postgres), (postgres, self.request)):
                source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                selector.register(source, selectors.EVENT_READ, sink)
            copied = False
            while True:
                for key, _ in selector.select():
                    if not (data := key.fileobj.recv(1 << 20)):
                        return
                    key.data.sendall(data)
                    if key.data is postgres and b"COMMIT" in data:
                        if copied and self.server.armed.is_set():
                            self.server.armed.clear()
                            return
                        copied = False
                    elif key.data is postgres:
                        copied = copied or b"COPY " in data
