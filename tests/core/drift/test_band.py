import pytest

from tests.core.drift.histories import BINGO, KENO
from worker.core.drift.band import round_moments, tolerance


@pytest.mark.parametrize(("games", "points"), [(50_000, 4.90862), (1_000_000, 1.09760)])
def test_the_regulators_example(games, points):
    assert 100 * tolerance(games * 5.6**2, games) == pytest.approx(points, abs=5e-6)


def test_rounding_lowers_the_expected_return():
    expected, _ = round_moments([BINGO], [0] * 4, [1, 2, 3, 11])
    assert expected / [1, 2, 3, 11] == pytest.approx([0.82364, 0.96662, 0.91896, 0.95362], abs=5e-6)


@pytest.mark.parametrize("stake", [1, 99, 100, 257, 10**30 - 1])
def test_moments_match_exact_arithmetic(stake):
    tables = [BINGO, KENO[9]]
    for table, mean, variance in zip(
        tables, *round_moments(tables, [0, 1], [stake] * 2), strict=True
    ):
        paid = list(zip(table.probabilities, [stake * p // 100 for p in table.pay100], strict=True))
        exact = sum(chance * amount for chance, amount in paid)
        assert mean == pytest.approx(float(exact))
        assert variance == pytest.approx(float(sum(c * (a - exact) ** 2 for c, a in paid)))
