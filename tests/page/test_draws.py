"""The public verifier's draw against Python's, the kernel's and published rounds."""

import random

from worker.core.fair.batch import ENGINES
from worker.core.fair.draw import MAX_NONCE, Pool, Scheme, commitment
from worker.core.games.catalog import builtin_games
from worker.web.verifier import build_verifier

STAKE = ("ae1581dc89398cb8fdb84f0a2c64e816", "971f4d5c49eb1111385e9309d105227f")
HOUSEBETS = ("housebets-demo-server-seed-0001", "demo-client")


async def draw_all(page, cases):
    """The commitment and the numbers of each (server seed, client seed, nonce, pools, scheme)."""
    await page.set_content(build_verifier(builtin_games(), {}))
    return await page.evaluate(
        """(cases) => {
            const { commitment, draw } = modules["fair/draw.js"];
            return cases.map(([seed, client, nonce, pools, scheme]) =>
                [commitment(seed), draw(seed, client, Number(nonce), pools, scheme).flat()]);
        }""",
        [[s, c, str(n), [p._asdict() for p in pools], str(by)] for s, c, n, pools, by in cases],
    )


def random_case(rng, length, scheme):
    def text(length):
        alphabet = rng.choice(["0123456789abcdef", "a :-\n\"'é€\u202e\U0001f3b2"])
        return "".join(rng.choices(alphabet, k=length))

    def pool():
        size = rng.choice([1, 2, 15, 40, 80, 255, rng.randint(1, 255)])
        return Pool(rng.randint(1, 256 - size), size, rng.randint(1, min(size, 40)))

    nonce = rng.choice([0, MAX_NONCE, rng.getrandbits(rng.randint(1, 53))])
    pools = [pool() for _ in range(rng.randint(1, 3))]
    return text(length), text(rng.randint(1, 64)), nonce, pools, scheme


async def test_python_c_and_javascript_agree_on_both_schemes(page):
    rng = random.Random(17)
    # The seeds' lengths cross SHA-256's block, past which HMAC hashes its key first.
    cases = [random_case(rng, length, scheme) for length in range(1, 201) for scheme in Scheme]
    drawn = await draw_all(page, cases)
    for (seed, client, nonce, pools, scheme), (hashed, numbers) in zip(cases, drawn, strict=True):
        assert hashed == commitment(seed)
        for name, engine in ENGINES.items():
            assert list(engine([(seed, client, nonce)], pools, scheme)) == numbers, (name, scheme)


async def test_stakes_draw_gives_the_rounds_that_other_houses_publish(page):
    rounds = [(*STAKE, 0), (*STAKE, 1), (*HOUSEBETS, 1)]
    drawn = await draw_all(page, [(*seeds, [Pool(1, 40, 10)], Scheme.STAKE) for seeds in rounds])
    first, second, third = (numbers for _, numbers in drawn)
    assert sorted(first) == [1, 7, 9, 12, 14, 16, 21, 23, 30, 39]
    assert sorted(second) == [1, 6, 11, 12, 13, 22, 24, 29, 34, 35]
    assert third == [29, 8, 16, 12, 23, 4, 9, 39, 1, 35]
