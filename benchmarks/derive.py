"""A bingo round's 63 HMACs: by the kernel, in plain Python, and the hashing alone."""

import hashlib
import timeit

from benchmarks.bets import seeds_of
from benchmarks.report import Row, at_least, require
from worker.core.fair.batch import ENGINE_NAME, ENGINES
from worker.core.games.catalog import builtin_games

_ROUNDS, _PYTHON_ROUNDS = 2000, 200
_BLOCK_BYTES = 64


def measure(stack, sizes):
    pools = next(iter(builtin_games().values())).pools
    rounds = [(s.secret, name[:16], n) for n, (name, s) in enumerate(seeds_of(_ROUNDS).items())]
    sample, micros = rounds[:_PYTHON_ROUNDS], {}
    for name, engine in ENGINES.items():
        require(engine(sample, pools) == ENGINES["python"](sample, pools), f"{name} draws wrongly")
        batch = sample if name == "python" else rounds
        micros[name] = _best_micros(engine, batch, pools) / len(batch)
        yield Row(f"a round, engine {name}", f"{micros[name]:.2f} us")

    blocks = 2 * sum(pool.take for pool in pools)  # an inner and an outer one for each HMAC
    floor = _best_micros(hashlib.sha256, bytes(blocks * _BLOCK_BYTES * _ROUNDS)) / _ROUNDS
    yield Row(f"{blocks} SHA-256 blocks at OpenSSL's bulk rate", f"{floor:.2f} us")
    yield at_least("speed against plain Python", micros["python"] / micros[ENGINE_NAME], 25)
    yield Row("time against that floor", f"{micros[ENGINE_NAME] / floor:.2f}x", "aim: 1.00x")


def _best_micros(work, *arguments):
    return min(timeit.repeat(lambda: work(*arguments), number=1, repeat=15)) * 1e6
