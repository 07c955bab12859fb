"""Builds deploy/Dockerfile with buildah, which needs no daemon and no registry.

Debian roots from debootstrap stand in for the two base images, under the same build arguments that
an operator with a mirror would set.
"""

import json
import math
import os
import shutil
import ssl
from pathlib import Path

from tests.deploy.containers import ROOT, output
from worker.local.cache import CannotFetchError, cache_directory, fetch_once
from worker.local.process import ChildProcess, ProcessError

_POLICY = {"default": [{"type": "insecureAcceptAnything"}]}  # every image is made here
_REMEDY = "run the tests as root, after `apt-get install buildah debootstrap`"


def fetch_roots():
    """Returns a folder with the roots `run` and `build`."""
    if os.geteuid() != 0 or not all(map(shutil.which, ("buildah", "debootstrap"))):
        raise CannotFetchError("buildah", "it must be installed, and run as root", _REMEDY)
    folder = cache_directory() / "debian-roots"
    try:
        fetch_once(folder, "a Debian root", lambda: _bootstrap(folder))
    except (ProcessError, OSError) as error:
        raise CannotFetchError("buildah", error, _REMEDY) from error
    return folder


def _bootstrap(folder):
    def run(*command):
        ChildProcess(command[0], command, folder.with_suffix(".log")).run(math.inf)

    def install(root, *packages):
        options = ("--yes", "--no-install-recommends", "--option=Dpkg::Options::=--force-unsafe-io")
        run("chroot", root, "apt-get", "install", *options, *packages)
        run("chroot", root, "apt-get", "clean")

    run("debootstrap", "--variant=minbase", "bookworm", folder / "run")
    shutil.copy("/etc/hosts", folder / "run/etc/hosts")
    install(folder / "run", "python3", "python-is-python3")
    run("cp", "--archive", folder / "run", folder / "build")
    install(folder / "build", "python3-venv", "python3-dev", "gcc", "libc6-dev")


class Builder:
    """Keeps its images and containers in `directory`."""

    def __init__(self, roots, directory):
        self._roots = roots
        self._policy = directory / "policy.json"
        self._policy.write_text(json.dumps(_POLICY))
        self.program = [
            *("buildah", "--storage-driver=vfs"),
            *("--root", directory / "storage", "--runroot", directory / "run"),
        ]

    def buildah(self, command, *arguments):
        takes_images = command in ("from", "commit", "build")
        policy = ["--signature-policy", self._policy] if takes_images else []
        return output(*self.program, command, *policy, *arguments).strip()

    def build(self, tag):
        bases = {"BUILD_IMAGE": self._base("build"), "RUN_IMAGE": self._base("run")}
        self.buildah(
            "build",
            *("--isolation=chroot", "--pull-never", "--file", ROOT / "deploy/Dockerfile"),
            *(f"--build-arg={name}={image}" for name, image in bases.items()),
            *("--tag", tag, ROOT),
        )

    def _base(self, name):
        container = self.buildah("from", "scratch")
        self.buildah("copy", container, self._roots / name, "/")
        variables = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin"}
        if name == "build":  # pip must reach the index as it does on this machine
            self.buildah("copy", container, ssl.get_default_verify_paths().cafile, "/site-ca.pem")
            variables["PIP_CERT"] = "/site-ca.pem"
            if index := os.environ.get("PIP_INDEX_URL"):
                variables["PIP_INDEX_URL"] = index
        self.buildah("config", *(f"--env={k}={v}" for k, v in variables.items()), container)
        self.buildah("commit", "--rm", container, f"localhost/{name}")
        return f"localhost/{name}"


class Container:
    """A container of the image. It shares this machine's network."""

    def __init__(self, builder, tag):
        self._builder = builder
        self.config = json.loads(builder.buildah("inspect", "--type=image", tag))["OCIv1"]["config"]
        self._name = builder.buildah("from", "--pull-never", tag)
        self.root = Path(builder.buildah("mount", self._name))

    def command(self, env, *words):
        """The command line that runs `words` inside it, as the image's own user."""
        options = [f"--env={name}={value}" for name, value in env.items()]
        return [*self._builder.program, "run", "--isolation=chroot", *options, self._name, *words]
