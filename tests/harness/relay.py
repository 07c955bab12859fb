"""A drand relay on loopback, with a key of its own, that a test can make late or dishonest."""

import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from worker.local.ports import HOST

TAG = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"


class Relay:
    """`mood` is honest, down, or lying: with the next round's signature."""

    def __init__(self, mood="honest"):
        self.mood = mood
        self.asked = 0
        self.genesis = int(time.time()) - 1000
        self._key = Scalar(secrets.randbits(200) + 1)
        self._server = ThreadingHTTPServer((HOST, 0), _handler(self))
        self.url = f"http://{HOST}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def settings(self, delay_seconds):
        key = (G2Point() * self._key).to_compressed_bytes().hex()
        chain = {"beacon_key": key, "beacon_genesis": self.genesis, "beacon_period": 1}
        return {"beacon_url": self.url, "beacon_delay": delay_seconds, **chain}

    def signature(self, number):
        message = hashlib.sha256(number.to_bytes(8, "big")).digest()
        return (G1Point.hash_to_curve(message, TAG) * self._key).to_compressed_bytes().hex()

    def answer(self, number):
        self.asked += 1
        if self.mood == "down":
            return 503, {}
        if self.genesis + number - 1 > time.time():
            return 425, {}
        return 200, {"round": number, "signature": self.signature(number + (self.mood == "lying"))}


def _handler(relay):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = relay.answer(int(self.path.removeprefix("/public/")))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    return Handler
