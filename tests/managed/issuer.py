"""An OAuth token endpoint on loopback, and a broker that checks the signatures of its tokens."""

import base64
import json
import secrets
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote_plus

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.managed.certificates import Authority
from worker.local.kafka import Kafka
from worker.local.ports import HOST

CLIENT_ID, SECRET = "fair:settle", "hush +/%\N{LATIN SMALL LETTER E WITH ACUTE}"
SCOPE = "kafka.read kafka.write"
_CLASSES = "org.apache.kafka.common.security.oauthbearer"


class Issuer(ThreadingHTTPServer):
    def __init__(self, directory):
        super().__init__((HOST, 0), _Handler)
        self.authority = Authority("issuer")
        (directory / "issuer.pem").write_text("".join(self.authority.issue("issuer")))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(directory / "issuer.pem")
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self._key = rsa.generate_private_key(65537, 2048)
        self.life_seconds = 3600
        self.reply = None  # a status and a body, in place of its own
        self.issued = []
        self.requests = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def settings(self):
        return {
            "kafka_oauth_url": f"https://{HOST}:{self.server_port}/token",
            "kafka_oauth_client_id": CLIENT_ID,
            "kafka_oauth_client_secret": SECRET,
            "kafka_oauth_scope": SCOPE,
            "kafka_oauth_ca": self.authority.pem,
        }

    def public_keys(self):
        modulus = _base64(self._key.public_key().public_numbers().n.to_bytes(256))
        return {"keys": [{"kty": "RSA", "kid": "1", "alg": "RS256", "n": modulus, "e": "AQAB"}]}

    def token(self, **changes):
        now = int(time.time())
        claims = {"iss": "issuer", "aud": "kafka", "sub": "worker", "jti": secrets.token_hex(8)}
        claims |= {"iat": now - 60, "exp": now + self.life_seconds + 1} | changes
        parts = ({"alg": "RS256", "kid": "1"}, claims)
        signed = ".".join(_base64(json.dumps(part).encode()) for part in parts)
        signature = self._key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        self.issued.append(f"{signed}.{_base64(signature)}")
        return self.issued[-1]

    def answer(self, authorization, form):
        self.requests += 1
        if self.reply:
            return self.reply
        login = base64.b64decode(authorization.removeprefix("Basic ")).decode()
        if [unquote_plus(part) for part in login.split(":")] != [CLIENT_ID, SECRET]:
            return 401, {"error": "invalid_client", "error_description": login}
        if form != {"grant_type": "client_credentials", "scope": SCOPE}:
            return 400, {"error": "invalid_scope"}
        return 200, {"access_token": self.token(), "expires_in": self.life_seconds}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, answer = self.server.answer(self.headers["Authorization"], form)
        body = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class TokenKafka(Kafka):
    """It ends each session when its token expires, as managed services do."""

    def __init__(self, directory, issuer):
        self._authority = Authority("brokers")
        (directory / "broker.pem").write_text("".join(self._authority.issue("broker")))
        (keys := directory / "keys.json").write_text(json.dumps(issuer.public_keys()))
        listener = "listener.name.token.oauthbearer"
        settings = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": "../broker.pem",
            "listener.name.token.sasl.enabled.mechanisms": "OAUTHBEARER",
            f"{listener}.sasl.jaas.config": f"{_CLASSES}.OAuthBearerLoginModule required;",
            f"{listener}.sasl.server.callback.handler.class": (
                f"{_CLASSES}.OAuthBearerValidatorCallbackHandler"
            ),
            "connections.max.reauth.ms": "3600000",
            "sasl.oauthbearer.jwks.endpoint.url": keys.as_uri(),
            "sasl.oauthbearer.expected.issuer": "issuer",
            "sasl.oauthbearer.expected.audience": "kafka",
            "sasl.oauthbearer.clock.skew.seconds": "0",
        }
        super().__init__(directory, overrides=settings, listeners={"TOKEN": "SASL_SSL"})
        allowed = f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys.as_uri()}"
        self.nodes[0].java_options += (allowed,)

    def settings(self):
        return {
            "kafka": self.nodes[0].listener_address("TOKEN"),
            "kafka_security": "sasl_ssl",
            "kafka_sasl_mechanism": "OAUTHBEARER",
            "kafka_ca": self._authority.pem,
        }


def _base64(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
