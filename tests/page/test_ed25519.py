"""The page's SHA-512, Ed25519 and proofs, held against published values and the worker's own."""

import hashlib
import itertools
import random

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from tests.core.transparency.test_notes import LOG_KEY, PROOF, WITNESS_KEY
from worker.web.bundle import bundle
from worker.web.page import STATIC

P, ORDER = 2**255 - 19, 2**252 + 27742317777372353535851937790883648493
# RFC 8032, section 7.1, tests 1 to 3: the public key, the message and the signature.
RFC = [
    (
        "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
        "",
        "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
        "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
    ),
    (
        "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
        "72",
        "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
        "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00",
    ),
    (
        "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025",
        "af82",
        "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac"
        "18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a",
    ),
]


async def run(page, function, given):
    """Calls a function of `given`, which sees the exports of the modules that check a proof."""
    script = bundle(STATIC / "fair/transparency/proofs.js", STATIC)
    return await page.evaluate(
        f"""(given) => {{ {script}
            const all = Object.assign({{}}, ...Object.values(modules));
            const {{ sha512, isSigned, checkProof, cosignedAt, readKey, hex, utf8 }} = all;
            const bytes = (text) => Uint8Array.from(text.match(/../g) ?? [], (d) => `0x${{d}}`);
            return ({function})(given);
        }}""",
        given,
    )


def little(number):
    return number.to_bytes(32, "little")


def random_cases(rng):
    """Honest signatures, each also with a bit changed, with S too large, and of a wrong length."""
    for _ in range(12):
        private = Ed25519PrivateKey.from_private_bytes(rng.randbytes(32))
        key, message = private.public_key().public_bytes_raw(), rng.randbytes(rng.randrange(1, 300))
        yield (honest := (key, message, signature := private.sign(message)))
        for place, part in enumerate(honest):
            flipped = int.from_bytes(part) ^ 1 << rng.randrange(8 * len(part))
            yield *honest[:place], flipped.to_bytes(len(part)), *honest[place + 1 :]
        s = int.from_bytes(signature[32:], "little")
        yield key, message, signature[:32] + little(s + ORDER)
        yield key, message, signature + b"\0"


def odd_points(rng):
    """Points of order 1, 2, 4 and 8 in each of their spellings, and a y that is off the curve."""
    eighth = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
    ys = (1, P + 1, P - 1, 0, P, eighth, P - eighth, 2)
    points = [little(y | sign << 255) for y in ys for sign in (0, 1)]
    for key, r in itertools.product(points, repeat=2):
        yield key, rng.randbytes(8), r + little(0)
    yield little(1), b"", little(1) + little(ORDER)


def is_signed(key, message, signature):
    try:
        Ed25519PublicKey.from_public_bytes(key).verify(signature, message)
    except InvalidSignature:
        return False
    return True


async def test_the_page_agrees_with_the_published_values_and_with_the_worker(page):
    rng = random.Random(28)
    texts = [rng.randbytes(length) for length in range(260)]
    digests = await run(
        page, "(all) => all.map((text) => hex(sha512(bytes(text))))", [t.hex() for t in texts]
    )
    assert digests == [hashlib.sha512(text).hexdigest() for text in texts]

    verify = "(cases) => cases.map((parts) => isSigned(...parts.map(bytes)))"
    assert await run(page, verify, RFC) == [True] * 3
    for cases in (list(random_cases(rng)), list(odd_points(rng))):
        expected = [is_signed(*case) for case in cases]
        assert set(expected) == {True, False}
        assert await run(page, verify, [[part.hex() for part in c] for c in cases]) == expected

    read = """([proof, entries, log, witness]) => entries.map((entry) => {
        try {
            const { index, checkpoint } = checkProof(proof, utf8(entry), readKey(log, all.LOG));
            return `${index} at ${cosignedAt(checkpoint, readKey(witness, all.WITNESS))}`;
        } catch (error) { return error.message }
    })"""
    assert await run(page, read, [PROOF, ["entry 2", "entry 3"], LOG_KEY, WITNESS_KEY]) == [
        "2 at 1769860800",
        "the proof does not lead from the entry to the checkpoint",
    ]
