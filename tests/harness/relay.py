"""A drand relay on loopback, with a key of its own, that a test can make late or dishonest."""

import hashlib
import json
import re
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from worker.local.ports import HOST

TAG = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"
_V1 = r"(?:/[0-9a-f]{64})?/(?:public/(\d+|latest)|info)"
_V2 = r"/v2/(?:beacons/\w+|chains/[0-9a-f]{64})/(?:rounds/(\d+|latest)|info)"


class Relay:
    """`mood` is honest, down, or lying: with the next round's signature.

    A relay that is `ahead_seconds` ahead makes everyone else's clock that much too slow.
    """

    def __init__(self, mood="honest", genesis=None, secret=None):
        self.mood = mood
        self.asked = 0
        self.ahead_seconds = 0
        self.on_request = lambda: None
        self.genesis = genesis or int(time.time()) - 1000
        self.secret = secret or Scalar(secrets.randbits(200) + 1)
        self.key = (G2Point() * self.secret).to_compressed_bytes().hex()
        self._server = ThreadingHTTPServer((HOST, 0), _handler(self))
        self.url = f"http://{HOST}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def settings(self, delay_seconds):
        chain = {"beacon_key": self.key, "beacon_genesis": self.genesis, "beacon_period": 1}
        return {"beacon_url": self.url, "beacon_delay": delay_seconds, **chain}

    @property
    def latest(self):
        return int(time.time() + self.ahead_seconds) - self.genesis + 1

    def signature(self, number):
        message = hashlib.sha256(number.to_bytes(8, "big")).digest()
        return (G1Point.hash_to_curve(message, TAG) * self.secret).to_compressed_bytes().hex()

    def answer(self, path):
        self.asked += 1
        self.on_request()
        if self.mood == "down":
            return 503, {}
        if not (route := re.fullmatch(_V1, path) or re.fullmatch(_V2, path)):
            return 404, {}
        if route[1] is None:
            return 200, {"public_key": self.key, "period": 1, "genesis_time": self.genesis}
        number = self.latest if route[1] == "latest" else int(route[1])
        if number > self.latest:
            return 425, {}
        return 200, {"round": number, "signature": self.signature(number + (self.mood == "lying"))}


def _handler(relay):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = relay.answer(self.path)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    return Handler
