"""Compiles a registry's Protobuf files into descriptors that need nothing else.

A registry gives a file as text, or as a descriptor in base64 if a client registered it so. Not
every registry can turn the one into the other, so protoc does, in a process of its own.
"""

import base64
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from worker.core.errors import UnavailableError
from worker.core.events.binary import SchemaError, extra_missing

_FILE_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)*", re.ASCII)
_BUILT_IN = Path(__file__).with_name("protos")
_TIMEOUT_SECONDS = 30
_MOST_QUOTED = 200


def compile_files(files: Mapping[str, str]) -> tuple[str, ...]:
    """Takes files by name, the schema's own last. Returns them and their imports, in base64."""
    try:
        from google.protobuf.descriptor_pb2 import FileDescriptorSet
        from google.protobuf.message import DecodeError
        from google.type import date_pb2
    except ModuleNotFoundError:
        raise extra_missing("protobuf") from None
    if find_spec("grpc_tools") is None:
        raise extra_missing("protobuf")
    if not all(map(_FILE_NAME.fullmatch, files)):
        raise SchemaError("has a reference whose name is not a plain relative path")

    with tempfile.TemporaryDirectory() as scratch:
        folder, given, places = Path(scratch), FileDescriptorSet(), []
        for number, (name, text) in enumerate(files.items()):
            try:
                given.file.add().MergeFromString(base64.b64decode(text, validate=True))
                given.file[-1].name = name
            except (ValueError, DecodeError):
                del given.file[-1]
                (folder / f"{number}.proto").write_text(text, "utf-8")
                places.append(f"{name}={number}.proto")
        (folder / "given").write_bytes(given.SerializeToString())
        # What a registry has built in. grpc_tools adds google/protobuf itself.
        places += [f"google/type={Path(date_pb2.__file__).parent}", f"={_BUILT_IN}"]
        _run(folder, *(f"--proto_path={place}" for place in places), list(files)[-1])
        compiled = FileDescriptorSet.FromString((folder / "compiled").read_bytes())
    return tuple(base64.b64encode(file.SerializeToString()).decode() for file in compiled.file)


def _run(folder: Path, *arguments: str) -> None:
    sets = "--descriptor_set_in=given", "--descriptor_set_out=compiled", "--include_imports"
    command = [sys.executable, "-P", "-m", "grpc_tools.protoc", *sets, *arguments]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise UnavailableError(f"protoc took over {_TIMEOUT_SECONDS} seconds") from None
    lines = done.stderr.decode(errors="replace").replace("\0", "").splitlines()
    complaint = next((line for line in lines if "warning" not in line), "")[:_MOST_QUOTED]
    if done.returncode == 1 and not complaint.startswith(("Traceback", "compiled", "given")):
        raise SchemaError(f"is not valid Protobuf: {complaint}")
    if done.returncode:  # our own failure, which is no ground to refuse a bet
        raise UnavailableError(f"protoc ended with status {done.returncode}: {complaint}")
