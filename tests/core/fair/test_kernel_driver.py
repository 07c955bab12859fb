"""The kernel's C alone: under ASan and UBSan, and on an emulated ARM."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.core.fair.kernel_cases import boundary_cases, cannot_run
from worker.core.fair.draw import Scheme, draw, hop, unit_number

SOURCES = Path(__file__).parents[3] / "worker/core/fair/c"
DRIVER = Path(__file__).with_name("kernel_driver.c")
SANITIZE = ("-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
ARM_COMPILER, ARM_EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"


def build(compiler, flags, program):
    files = [DRIVER, SOURCES / "draw.c", SOURCES / "sha256.c"]
    warnings = ["-Wall", "-Wextra", "-Werror"]
    subprocess.run([compiler, *flags, *warnings, "-I", SOURCES, *files, "-o", program], check=True)


def run(command, requests=b""):
    # The kernel allocates nothing, and the leak checker cannot run in many containers.
    env = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run(command, input=requests, capture_output=True, env=env, check=False)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout


def engines_of(command):
    return run(command).decode().split()


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    if not shutil.which("cc"):
        cannot_run("there is no C compiler")
    program = tmp_path_factory.mktemp("kernel") / "driver"
    build("cc", SANITIZE, program)
    return [program]


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    if not (shutil.which(ARM_COMPILER) and shutil.which(ARM_EMULATOR)):
        pytest.skip("needs Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user")
    program = tmp_path_factory.mktemp("kernel") / "driver"
    build(ARM_COMPILER, ["-O3", "-static"], program)
    return [ARM_EMULATOR, "-cpu", "max", program]


@pytest.fixture(params=["sanitized", "arm"])
def driver(request):
    return request.getfixturevalue(request.param)


def test_arm_has_both_engines(arm):
    assert engines_of(arm) == ["armv8-sha2", "portable"]


@pytest.mark.parametrize("scheme", Scheme)
def test_every_engine_draws_as_the_reference_does(driver, scheme):
    number = list(Scheme).index(scheme)
    requests, expected = bytearray(), bytearray()
    for rounds, pools in boundary_cases():
        for server, client, nonce in rounds:
            parts = [server.encode(), client.encode(), b"".join(map(bytes, pools))]
            requests += b"d %d %d %d %d %d:" % (number, nonce, *map(len, parts)) + b"".join(parts)
            expected += draw(server, client, nonce, pools, scheme)
    engines = engines_of(driver)
    assert "portable" in engines
    for engine in engines:
        assert run([*driver, engine], requests) == expected, engine


def rounding_edges():
    """Around each step from one index to the next. No seed is known that hashes to these."""
    for remaining in (1, 2, 3, 7, 15, 38, 74, 75, 80, 128, 254, 255):
        for index in range(remaining + 1):
            step = index * 2**64 // remaining
            half = 1 << max(0, step.bit_length() - 54)  # of the gap between doubles there
            ties = [(step // half + halves) * half for halves in range(-3, 4)]
            for digest in {near + by for near in (step, *ties) for by in (-1, 0, 1)}:
                if 0 <= digest < 2**64:
                    yield digest, remaining


def test_hop_index_rounds_as_the_reference_does(driver):
    edges = list(rounding_edges())
    expected = bytes(hop(list(range(n)), unit_number(d.to_bytes(8, "big"))) for d, n in edges)
    assert expected != bytes(d * n >> 64 for d, n in edges), "no edge tells rounded from exact"
    assert run([*driver, "portable"], b"".join(b"h %d %d" % edge for edge in edges)) == expected
