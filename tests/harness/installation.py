"""fairsettle as a user installs it: in an environment of its own, away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

from tests.harness.tiers import untimed

ROOT = Path(__file__).parents[2]
PACKAGED = ("pyproject.toml", "README.md")


class Installation:
    def __init__(self, directory):
        self.directory = directory
        self.source = directory / "source"
        self.python = directory / "venv" / "bin" / "python"
        self.program = self.python.with_name("fairsettle")
        # Not a clone, which would miss changes that are not committed yet.
        built = shutil.ignore_patterns("*.so", "__pycache__")
        shutil.copytree(ROOT / "worker", self.source / "worker", ignore=built)
        for name in PACKAGED:
            shutil.copy(ROOT / name, self.source)
        self.run(sys.executable, "-m", "venv", "--without-pip", "venv")

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.directory, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def pip(self, *arguments):
        return self.run(sys.executable, "-m", "pip", "--python", self.python, *arguments)

    def install(self, requirement):
        locked = ("--constraint", ROOT / "constraints.txt")
        with untimed():
            self.pip("install", "--no-compile", *locked, requirement)

    def build_wheel(self):
        """By way of a source distribution, which must therefore be whole too."""
        with untimed():  # it downloads setuptools
            self.run(sys.executable, "-m", "build", "--outdir", "dist", self.source)
        return next(self.directory.glob("dist/*.whl"))

    def commit(self):
        """The source's git URL."""
        git = ["git", "-C", self.source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for step in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "--message=Test"]):
            self.run(*git, *step)
        return f"git+file://localhost{quote(str(self.source))}"  # older pips need the host
