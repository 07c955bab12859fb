"""Schema registries on loopback: Apicurio, and a front for the one in confluent-kafka."""

import json
import os
import re
import ssl
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from confluent_kafka.schema_registry import SchemaRegistryClient, SchemaRegistryError

from tests.harness.worker import request
from worker.local.cache import CannotFetchError, cache_directory, fetch_once
from worker.local.kafka_jars import fetch_jars
from worker.local.ports import HOST, free_port
from worker.local.process import ChildProcess, ProcessError
from worker.local.programs import find_program

_VERSION = "3.3.3"
_API = "/apis/ccompat/v7"


def find_apicurio():
    """The command that starts it, up to its options, and its jar."""
    download = cache_directory() / f"apicurio-{_VERSION}"
    target = download / "unpacked"

    def unpack():
        with tarfile.open(next(download.glob("libs/*.tar.gz"))) as bundle:
            bundle.extractall(target, filter="data")

    try:
        artifact = f"io.apicurio:apicurio-registry-app:{_VERSION}:tar.gz:all"
        fetch_jars(download, f"Apicurio Registry {_VERSION}", [artifact])
        fetch_once(target, "its jars", unpack)
    except (ProcessError, OSError) as error:
        raise CannotFetchError("Apicurio", error, "give Maven a mirror that has it") from error
    return find_program("java", oldest_major=21), target / "quarkus-run.jar"


class Apicurio(ChildProcess):
    """It keeps its schemas in memory."""

    def __init__(self, java, jar, directory):
        options = {"quarkus.otel.sdk.disabled": "true", "apicurio.import.work-dir": directory}
        for interface in ("http", "management"):
            options[f"quarkus.{interface}.host"] = HOST
            options[f"quarkus.{interface}.port"] = free_port()
        self._address = f"{HOST}:{options['quarkus.http.port']}"
        self.url = f"http://{self._address}{_API}"
        flags = ["-Xmx400m", "-XX:TieredStopAtLevel=1", *(f"-D{k}={v}" for k, v in options.items())]
        command, env = [java, *flags, "-jar", jar], {"PATH": os.defpath}
        super().__init__("Apicurio", command, directory / "apicurio.log", env=env, cwd=directory)

    def __enter__(self):
        self.start()
        self.wait_until(self._answers)
        self.client = SchemaRegistryClient({"url": self.url})
        return self

    def __exit__(self, *_):
        self.kill()

    def _answers(self):
        try:
            return request(self._address, "GET", f"{_API}/subjects").status == 200
        except OSError:
            return False


class Front:
    """Serves confluent-kafka's in-memory registry, which has the GUIDs that Apicurio lacks.

    A test can have it answer only with a `status`, ask for a `login`, or hang until `awake`.
    """

    def __init__(self, pem_file=None, client_ca=None):
        self.client = SchemaRegistryClient.new_client({"url": "mock://"})
        self.status = self.login = None
        self.asked = []
        self.awake = threading.Event()
        self.awake.set()
        self._server = ThreadingHTTPServer((HOST, 0), _handler(self))
        if pem_file:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem_file)
            context.load_verify_locations(cadata=client_ca)
            context.verify_mode = ssl.CERT_REQUIRED
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if pem_file else ''}://{HOST}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, login):
        self.asked.append(path)
        self.awake.wait()
        if self.status or login != self.login:
            return self.status or 401, {}
        try:
            if found := re.fullmatch(r"/schemas/ids/(\d+)", path):
                return 200, self.client.get_schema(int(found[1])).to_dict()
            if found := re.fullmatch(r"/schemas/guids/(.+)", path):
                return 200, self.client.get_schema_by_guid(found[1]).to_dict()
            if found := re.fullmatch(r"/subjects/(.+)/versions/(\d+)\?deleted=true", path):
                version = self.client.get_version(unquote(found[1]), int(found[2]))
                return 200, version.schema.to_dict()
        except SchemaRegistryError:
            return 404, {"error_code": 40403 if path.startswith("/schemas") else 40402}
        return (200, ["AVRO", "PROTOBUF"]) if path == "/schemas/types" else (404, {})


def _handler(front):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = front.answer(self.path, self.headers["Authorization"])
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    return Handler
