"""Other people's software for public logs: torchwood's witness, and Tessera's client and fsck."""

import base64
import json
import math
import os
import re
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.harness.worker import request
from worker.local.cache import CannotFetchError, cache_directory, fetch_once
from worker.local.ports import HOST, free_port
from worker.local.process import ChildProcess, ProcessError, Server
from worker.local.programs import find_program

SOURCE = Path(__file__).with_name("go")
_QUICKLY = ("-gcflags=all=-N -l -dwarf=false", "-ldflags=-s -w", "-buildvcs=false")


def build_programs():
    """Returns the folder that holds litewitness, witnessctl and logtool."""
    sources = b"".join((SOURCE / name).read_bytes() for name in ("go.mod", "go.sum", "main.go"))
    folder = cache_directory() / f"log-tools-{sha256(sources).hexdigest()[:12]}"

    def fill():
        with tempfile.TemporaryDirectory() as scratch:
            env = os.environ | {"GOPATH": scratch, "GOCACHE": f"{scratch}/built", "GOWORK": "off"}
            env |= {"CGO_ENABLED": "0", "GOGC": "400"}
            command = [find_program("go"), "build", *_QUICKLY, "-modcacherw", "-o", f"{folder}/"]
            log = folder.with_name(f"{folder.name}.log")
            ChildProcess("go", [*command, ".", "tool"], log, env=env, cwd=SOURCE).run(math.inf)

    try:
        fetch_once(folder, "a witness and a log client, to build with Go,", fill)
    except ProcessError as error:
        raise CannotFetchError("Go's modules", error, "set GOPROXY") from error
    return folder


class Witness(Server):
    """A litewitness. It keeps its key, address and memory when it is stopped and started."""

    def __init__(self, programs, directory, name):
        directory.mkdir()
        self.name, self.address = name, f"{HOST}:{free_port()}"
        self._programs, self._directory = programs, directory
        self._agent = self._child("logtool", "agent", "agent.sock")

    def __exit__(self, *_):
        self.kill()
        self._agent.kill()

    def start(self):
        self._agent.start()
        self._agent.wait_until(self._agent.output)
        key = ("-ssh-agent", "agent.sock", "-key", self._agent.output().strip())
        self.process = self._child("litewitness", "-name", self.name, "-listen", self.address, *key)
        self.process.start()
        self.process.wait_until(self._answers)
        (self.key,) = re.findall(r"vkey=(\S+)", self.process.output())

    @property
    def setting(self):
        """Its part of FAIRSETTLE_WITNESSES."""
        return f"{self.key} http://{self.address}"

    def add_log(self, key):
        origin = key.partition("+")[0]
        self._control("add-log", "-origin", origin)
        self._control("add-key", "-origin", origin, "-key", key)

    def seen(self):
        """The size and root of the last checkpoint that it cosigned, of its only log."""
        log = json.loads(self._control("list-logs"))
        return log["size"], base64.b64decode(log["root_hash"])

    def _answers(self):
        with suppress(OSError):
            return request(self.address, "GET", "/").status == 200

    def _child(self, program, *arguments):
        """It runs in our folder, since a socket's whole path might be too long."""
        command, log = [self._programs / program, *arguments], self._directory / f"{program}.log"
        return ChildProcess(program, command, log, cwd=self._directory)

    def _control(self, *arguments):
        command = [self._programs / "witnessctl", *arguments]
        return subprocess.check_output(command, cwd=self._directory, text=True)


class RefusedError(Exception):
    pass


class Client:
    """The commands of go/main.go. Each reads a log's folder as a plain web server gives it."""

    def __init__(self, programs, directory):
        self._program, self._file = programs / "logtool", directory / "for-logtool"

    def follow(self, folder, key, kept, indexes=()):
        self._file.write_text(str(kept))
        with _served(folder) as url:
            return self._ask("follow", url, key, self._file, *indexes)

    def fsck(self, folder, key):
        with _served(folder) as url:
            return self._ask("fsck", url, key)["size"]

    def check_proof(self, proof, entry, key, *witnesses):
        """`entry` is in base64."""
        self._file.write_text(proof)
        return self._ask("proof", self._file, entry, key, *witnesses)

    def _ask(self, *arguments):
        command = [self._program, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        if done.returncode == 1:
            raise RefusedError(done.stderr)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class _WebServer(ThreadingHTTPServer):
    request_queue_size = 64  # fsck asks for many tiles at once


@contextmanager
def _served(folder):
    with _WebServer((HOST, 0), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}/"
        finally:
            server.shutdown()
