"""Draws a batch of rounds: by the C kernel where it was built, and otherwise by the reference."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Protocol

from worker.core.errors import FairsettleError
from worker.core.fair import hashing
from worker.core.fair.draw import MAX_NONCE, Pool, Scheme, draw

RoundSeeds = tuple[str, str, int]
"""(server seed, client seed, nonce)"""


class Engine(Protocol):
    def __call__(
        self, rounds: Sequence[RoundSeeds], pools: Sequence[Pool], scheme: Scheme = ..., /
    ) -> bytes: ...


def _by_reference(
    rounds: Sequence[RoundSeeds], pools: Sequence[Pool], scheme: Scheme = Scheme.DEFAULT
) -> bytes:
    return b"".join(draw(*seeds, pools, scheme) for seeds in rounds)


def _find_engines() -> dict[str, Engine]:
    try:
        from worker.core.fair._kernel import draw_all, engine_names
    except ImportError:
        return {"python": _by_reference}

    def by_kernel(
        engine: int,
        rounds: Sequence[RoundSeeds],
        pools: Sequence[Pool],
        scheme: Scheme = Scheme.DEFAULT,
    ) -> bytes:
        return draw_all(tuple(rounds), bytes(chain(*pools)), engine, list(Scheme).index(scheme))

    compiled: dict[str, Engine] = {
        name: partial(by_kernel, index) for index, name in enumerate(engine_names())
    }
    return {**compiled, "python": _by_reference}


ENGINES = _find_engines()
"""The engines that can run on this machine, fastest first."""
ENGINE_NAME = next(iter(ENGINES))


def draw_batch(
    rounds: Sequence[RoundSeeds], pools: Sequence[Pool], scheme: Scheme = Scheme.DEFAULT
) -> bytes:
    """Draws each round as `draw` would, and joins the results."""
    return ENGINES[ENGINE_NAME](rounds, pools, scheme)


def check_engine(pools: Sequence[Pool], scheme: Scheme = Scheme.DEFAULT) -> None:
    """Raises if the kernel disagrees with the reference, as a miscompiled one might.

    The test seeds' lengths cross every SHA-256 block boundary.
    """
    rounds = [("k" * size, "c" * size, MAX_NONCE >> size % 54) for size in range(1, 130)]
    hashes_right = all(
        hashing.sha256_hex(text) == hashing.by_reference(text) for text, *_ in rounds
    )
    if not hashes_right or draw_batch(rounds, pools, scheme) != _by_reference(
        rounds, pools, scheme
    ):
        raise FairsettleError(
            f"the {ENGINE_NAME} kernel disagrees with the reference draw; "
            "install fairsettle again, with another compiler"
        )
