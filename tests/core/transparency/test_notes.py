"""Keys, checkpoints, cosignatures and proof files, against values that Go's libraries accept."""

import pytest

from tests.core.transparency.cosigner import Cosigner
from tests.core.transparency.test_tree import numbered, written
from worker.core.errors import FairsettleError
from worker.core.transparency.notes import (
    LOG,
    WITNESS,
    Checkpoint,
    Key,
    Signer,
)
from worker.core.transparency.proofs import check_proof, write_proof
from worker.core.transparency.tree import UnprovenError
from worker.settings import Settings

LOG_KEY = "example.com/fairsettle+b6d847ed+ATtqJ7zOtqQtYqOo0CpvDXNlMhV3HeJDpjrASKGLWdop"
WITNESS_KEY = "witness.example/w1+0ad7d35e+BIqI4910CfGV/VLbLTy6XXLKZwm/HZQSG/N0iAG0D29c"
TIME = 1769860800
PROOF = (
    "c2sp.org/tlog-proof@v1\nindex 2\n"
    "YcoROfaBWEHVuvLQ0tm9nf7pfImN1ve6DAqpQe5sAes=\n"
    "WkdmL9ijF9lgSaP59HxV3GfKZgUbqjaD27GbL+CaB7A=\n"
    "SFM123z+yWXxX/dF/GJcQdXqJkaTaTAWWCj3PdS2iFQ=\n\n"
    "example.com/fairsettle\n5\nfKo0Xb2JKmZFTWxlEuo8PqPw0+whvj/C4jdXBf049nI=\n\n"
    "— example.com/fairsettle tthH7QMUqJ7joaGuSbLAhyhEMY6GQekIy3PX+572Z9k0/JPn6qe9wihxaLl0tl9kNZ61"
    "iAhLqIwkr01vCrVSEHuG7wQ=\n"
    "— witness.example/w1 CtfTXgAAAABpfe7ALdkNfzk0YfvaPrEGD3M4XxsjflGf6lkqTn7VRhUC0MeAC7GmyH3SfsDX"
    "EMNRHCVjm7jsOw/dUWAi3MjuwR1EBw==\n"
)


def test_we_write_the_reference_keys_and_proof():
    signer, witness = Signer("example.com/fairsettle", bytes(32)), Cosigner(1)
    _, tiles = written(numbered(5))
    checkpoint = witness.cosign(signer.sign(5, tiles.root), TIME)
    assert (str(signer.key), str(witness.key)) == (LOG_KEY, WITNESS_KEY)
    assert write_proof(2, tiles.inclusion(2), checkpoint) == PROOF


def accepted(text):
    index, checkpoint = check_proof(text, b"entry 2", Key.read(LOG_KEY, LOG))
    return index, checkpoint.cosigned_at(Key.read(WITNESS_KEY, WITNESS))


def test_the_reference_proof_is_accepted_and_no_character_of_it_can_change():
    assert accepted(PROOF) == (2, TIME)
    for at, char in enumerate(PROOF):
        try:
            found = accepted(PROOF[:at] + ("B" if char == "A" else "A") + PROOF[at + 1 :])
        except UnprovenError:
            continue
        assert found == (2, None), at  # it has become some other witness's line


def test_a_checkpoint_needs_its_own_logs_signature():
    text = str(Signer("example.com/fairsettle", bytes([7]) * 32).sign(5, bytes(32)))
    with pytest.raises(UnprovenError, match="not signed by"):
        Checkpoint.read(text, Key.read(LOG_KEY, LOG))


@pytest.mark.parametrize("text", [WITNESS_KEY, LOG_KEY.replace("b6d8", "b6d9"), LOG_KEY[:-1], ""])
def test_a_wrong_key_is_refused(text):
    with pytest.raises(FairsettleError, match="not a log's"):
        Key.read(text, LOG)


def witnesses(text):
    names = {"TRANSPARENCY_URL": "log", "TRANSPARENCY_ORIGIN": "a.example/log", "WITNESSES": text}
    return Settings({f"FAIRSETTLE_{name}": v for name, v in names.items()}).transparency().witnesses


@pytest.mark.parametrize("within", [" ", "=", "@", "  \t", " = "])
@pytest.mark.parametrize("between", [",", ", ", "\n", "\r\n", " "])
def test_witnesses_are_read_however_they_are_separated(within, between):
    second = Cosigner(2).key
    text = f"{WITNESS_KEY}{within}https://w.example/a/{between}"
    text += f"{second._replace(kind=LOG)}{within}http://127.0.0.1:7380/add-checkpoint"
    expected = [(Cosigner(1).key, "https://w.example/a"), (second, "http://127.0.0.1:7380")]
    assert list(witnesses(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WITNESS_KEY, "a space, and its http"),
        (f"{WITNESS_KEY} https://user:secret@w.example", "a space, and its http"),
        (f"{WITNESS_KEY[:-1]}A https://w.example", "not a witness's"),
        (f"{WITNESS_KEY} https://a.example,{WITNESS_KEY} https://b.example", "listed twice"),
    ],
)
def test_a_wrong_witness_is_named(text, cause):
    with pytest.raises(FairsettleError, match=cause):
        witnesses(text)


@pytest.mark.parametrize(
    ("env", "named"),
    [
        ({"TRANSPARENCY_URL": "log"}, "ORIGIN is not set"),
        ({"TRANSPARENCY_ORIGIN": "a.example"}, "URL is not set"),
        ({"WITNESSES": f"{WITNESS_KEY} https://w.example"}, "URL is not set"),
        ({"TRANSPARENCY_URL": "log", "TRANSPARENCY_ORIGIN": "our log"}, "no space"),
    ],
)
def test_half_a_setting_does_not_turn_the_log_off(env, named):
    with pytest.raises(FairsettleError, match=named):
        Settings({f"FAIRSETTLE_{name}": value for name, value in env.items()}).transparency()
