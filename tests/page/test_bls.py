"""The page's check of a beacon's signature, held against @noble/curves and the worker's own."""

import hashlib
import json
import os
import shutil
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest

from tests.conftest import needing
from tests.core.draws.pure import LATER_ROUND, LATER_SIGNATURE, ROUND, SIGNATURE
from tests.wallets.npm import fetch_with_npm, with_node
from worker.core.draws.beacon import QUICKNET, Chain
from worker.web.page import STATIC

pytestmark = pytest.mark.slow

# Each package's release, and the SHA-512 of its archive.
NOBLE = {
    ("curves", "1.9.7"): (
        "gbKGcRUYIjA3/zCCNaWDciTMFI0dCkvou3TL8Zmy5Nc7sJ47a0jtOeZoTaMxkuqRo9cRhjOdZJXegxYE5FN/xw=="
    ),
    ("hashes", "1.8.0"): (
        "jCs9ldd7NwzpgXDIf6P3+NrHh9/sD6CQdxHyjQI+h/6rDNo88ypBxxz45UDuZHz9r3tNz7N/VInSVoVdtXEI4A=="
    ),
}
# RFC 9380, appendix J.9.1: each message, and the x of the point that it hashes to.
RFC_TAG = "QUUX-V01-CS02-with-BLS12381G1_XMD:SHA-256_SSWU_RO_"
RFC_XS = {
    "": "052926add2207b76ca4fa57a8734416c8dc95e24501772c8"
    "14278700eed6d1e4e8cf62d9c09db0fac349612b759e79a1",
    "abc": "03567bc5ef9c690c2ab2ecdf6a96ef1c139cc0b2f284dca0"
    "a9a7943388a49a3aee664ba5379a7655d3c68900be2f6903",
    "abcdef0123456789": "11e0b079dea29a68f0383ee94fed1b940995272407e3bb91"
    "6bbf268c263ddd57a6a27200a784cbc248e84f357ce82d98",
    "q128_" + "q" * 128: "15f68eaa693b95ccb85215dc65fa81038d69629f70aeee0d"
    "0f677cf22285e7bf58d7cb86eefe8f2e9bc3f8cb84fac488",
    "a512_" + "a" * 512: "082aabae8b7dedb0e78aeb619ad3bfd9277a2f77ba7fad20"
    "ef6aabdc6c31d19ba5a6d12283553294c1825c4b3ca2dcfe",
}
REAL_ROUNDS = [
    [QUICKNET.public_key, ROUND, SIGNATURE],
    [QUICKNET.public_key, LATER_ROUND, LATER_SIGNATURE],
]


def install(name, release, digest, folder):
    pack = ["pack", f"@noble/{name}@{release}"]
    fetched = fetch_with_npm(f"noble-{name}-{release}", f"@noble/{name}", pack)
    archive = fetched / f"noble-{name}-{release}.tgz"
    assert b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode() == digest
    (target := folder / "node_modules/@noble" / name).mkdir(parents=True)
    subprocess.run(["tar", "-xzf", archive, "-C", target, "--strip-components=1"], check=True)


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bls")
    with needing("noble"):
        for package, digest in NOBLE.items():
            install(*package, digest, folder)
        env = with_node(dict(os.environ))
    shutil.copytree(STATIC / "fair", folder / "fair")
    (folder / "package.json").write_text('{"type": "module"}')
    script = shutil.copy(Path(__file__).with_name("against_noble.mjs"), folder)
    asked = json.dumps({"rounds": REAL_ROUNDS, "tag": RFC_TAG, "messages": list(RFC_XS)})
    return json.loads(subprocess.check_output(["node", script, asked], env=env))


def verdicts(answer):
    """What the page, the library and the worker say."""
    key, number, signature = answer["given"]
    return answer["page"], answer["noble"], Chain(key, 0, 1).has_signed(number, signature)


def test_a_message_hashes_to_the_point_that_the_rfc_and_the_library_give(answers):
    assert [answer["page"][0] for answer in answers["vectors"]] == list(RFC_XS.values())
    for answer in answers["vectors"] + answers["hashes"]:
        assert answer["page"] == answer["noble"]


def test_a_point_is_read_or_refused_as_the_library_does(answers):
    assert {answer["page"] is None for answer in answers["points"]} == {True, False}
    for answer in answers["points"]:
        assert answer["page"] == answer["noble"]


def test_all_three_accept_a_true_signature(answers):
    assert [answer["given"] for answer in answers["genuine"][-2:]] == REAL_ROUNDS
    assert set(map(verdicts, answers["genuine"])) == {(True, True, True)}


def test_all_three_refuse_a_false_signature(answers):
    said = {name: verdicts(answer) for name, answer in answers["forged"].items()}
    assert said
    assert {name: each for name, each in said.items() if each != (False, False, False)} == {}
