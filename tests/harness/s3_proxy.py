"""A loopback proxy in front of the S3 server, which a test can make fussy, silent or lossy."""

import http.client
import ssl
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.managed.certificates import Authority
from worker.local.ports import HOST

_NEWER_CHECKSUMS = ("x-amz-trailer", "x-amz-checksum-", "x-amz-sdk-checksum-", "aws-chunked")


class S3Proxy:
    """It speaks TLS, since some clients send checksum trailers only then.

    `mood` is honest; fussy, to refuse trailers and their headers; silent; or lossy, to drop every
    upload halfway.
    """

    def __init__(self, s3, directory):
        self.mood = "honest"
        self.upstream = s3.address
        self.closed = threading.Event()
        self.ca_file, pair_file = directory / "ca.pem", directory / "proxy.pem"
        authority = Authority("the proxy's authority")
        self.ca_file.write_text(authority.pem)
        pair_file.write_text("".join(authority.issue("proxy")))
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(pair_file)
        self._server = ThreadingHTTPServer((HOST, 0), _handler(self))
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.address = f"{HOST}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()


def _handler(proxy):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def relay(self):
            self.close_connection = True
            size = int(self.headers.get("Content-Length", 0))
            if proxy.mood == "silent":
                proxy.closed.wait()
            elif proxy.mood == "fussy" and any(
                each in str(self.headers).lower() for each in _NEWER_CHECKSUMS
            ):
                self.rfile.read(size)
                self.send_error(400, "checksum trailers are not supported")
            else:
                with (
                    suppress(OSError, http.client.HTTPException),
                    closing(http.client.HTTPConnection(proxy.upstream, timeout=60)) as server,
                ):
                    self.pass_on(server, self.rfile.read(size))

        def pass_on(self, server, body):
            headers = {name: value for name, value in self.headers.items() if name != "Expect"}
            if proxy.mood == "lossy" and self.command == "PUT":
                server.request(self.command, self.path, body[: len(body) // 2], headers)
                return
            server.request(self.command, self.path, body, headers)
            response = server.getresponse()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name.lower() not in ("transfer-encoding", "connection"):
                    self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(response.read())

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

        def log_message(self, *_):
            pass

    return Handler
