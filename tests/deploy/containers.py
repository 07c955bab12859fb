"""Runs a container's command as a plain process. Only addresses and mount paths are changed."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from worker.local.ports import HOST, free_port
from worker.local.process import ChildProcess

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()


def instructions(name):
    """Of the stage that is shipped."""
    return re.findall(rf"^{name} (.*)$", DOCKERFILE.rpartition("\nFROM ")[2], re.MULTILINE)


ENTRYPOINT, CMD = (json.loads(instructions(name)[-1]) for name in ("ENTRYPOINT", "CMD"))
IMAGE_ENV = dict(line.split("=", 1) for line in instructions("ENV") if not line.startswith("PATH="))


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Network:
    """A free loopback port for each (container, port), so that a wrong port leads nowhere."""

    def __init__(self, names, outside=()):
        """`outside` has the addresses of servers that are no container's."""
        self._outside = outside
        self.ports = defaultdict(free_port)
        self.open = set()
        """What a container listens on for others. On loopback the difference would not show."""
        self.called = set()
        hosts = "|".join(map(re.escape, [*names, "0.0.0.0", HOST]))
        self._address = re.compile(rf"\b({hosts}):(\d+)")

    def address(self, name, port):
        return f"{HOST}:{self.ports[name, port]}"

    def translate(self, text, inside):
        def replace(match):
            if match[0] in self._outside:
                return match[0]
            host, port = match[1], int(match[2])
            if host == "0.0.0.0":
                self.open.add((inside, port))
            elif host != HOST:
                self.called.add((host, port))
            return self.address(inside if host in ("0.0.0.0", HOST) else host, port)

        return self._address.sub(replace, text)


class Container:
    """Its files are under `root`, where the caller puts what it mounts and nothing else."""

    def __init__(self, name, network, root, command, env):
        root.mkdir(parents=True)
        self.name, self.network, self.root = name, network, root
        self._command, self._env = command, env

    def path(self, inside):
        path = self.root / inside.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def translate(self, word):
        word = self.network.translate(word, self.name)
        if found := re.fullmatch(r"(--[\w.-]+=)?(/.*)", word):
            return f"{found[1] or ''}{self.root}{found[2]}"
        return word

    @property
    def env(self):
        programs = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        return {"PATH": programs} | {k: self.translate(v) for k, v in self._env.items()}

    def process(self, *program):
        """`program` stands for the entrypoint of an image that is not ours."""
        command = [*program, *map(self.translate, self._command)]
        log = self.root.with_suffix(".log")
        return ChildProcess(self.name, command, log, env=self.env, cwd=self.root)

    def succeeds(self, command, **env):
        words = [self.translate(word) for word in command]
        return not subprocess.run(words, env=self.env | env, capture_output=True).returncode
