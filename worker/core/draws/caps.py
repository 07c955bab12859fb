"""The cap on what a keno draw pays in all."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from worker.core.draws.record import Entry
from worker.core.games.catalog import Game
from worker.core.money import payout_minor

_MOST_WORK = 10_000_000  # sampled draws, times the different sets of picks
_LEAST_SAMPLES, _MOST_SAMPLES = 40, 4000


def cut_amounts(
    game: Game, entries: Sequence[Entry], balls: Sequence[int], cap_minor: int
) -> dict[int, int]:
    """Gives, by ticket number, what the cut tickets are paid. If none is, the prizes fit the cap.

    A multiplier is paid in full if every higher one could then be paid as much. The tickets of the
    others share all that is left, by stake. So a higher multiplier never pays less than a lower.
    """
    called, by_pay100 = frozenset(balls), defaultdict(list)
    for entry in entries:
        if pay100 := game.table_for(entry.picks).pay100[len(called.intersection(entry.picks))]:
            stake = int(entry.stake_minor)
            by_pay100[pay100].append((entry.number, stake, payout_minor(stake, pay100)))
    tiers = sorted(by_pay100.items())
    winners = [ticket for _, tickets in tiers for ticket in tickets]
    if sum(prize for _, _, prize in winners) <= cap_minor:
        return {}
    left, stakes, paid_in_full = cap_minor, sum(stake for _, stake, _ in winners), 0
    for pay100, tickets in tiers:
        if pay100 * stakes > 100 * left:
            break
        left -= sum(prize for _, _, prize in tickets)
        stakes -= sum(stake for _, stake, _ in tickets)
        paid_in_full += len(tickets)

    cut = sorted(winners[paid_in_full:])
    amounts = {number: left * stake // stakes for number, stake, _ in cut}
    odd = left - sum(amounts.values())
    while odd:  # one each, to the tickets that were sold first, but to none beyond its own prize
        cut = [ticket for ticket in cut if amounts[ticket[0]] < ticket[2]]
        for number, _, _ in cut[:odd]:
            amounts[number] += 1
        odd -= len(cut[:odd])
    return amounts


def share_kept(game: Game, entries: Sequence[Entry], cap_minor: int) -> float:
    """The part of the tickets' mean prizes that the cap lets through.

    That is the mean of `min(1, cap / total)` over draws that are weighted by their total. Such a
    draw is sampled by choosing a win in proportion to its part of the mean, and then balls that
    give that win. So even the rarest prizes count. It is exact if all tickets have the same picks.
    """
    staked: Counter[tuple[int, ...]] = Counter()
    for entry in entries:
        staked[entry.picks] += int(entry.stake_minor)
    most = sum(stake * game.table_for(picks).top_pay100 for picks, stake in staked.items())
    if most <= 100 * cap_minor:
        return 1.0

    all_picks, stakes = list(staked), np.array(list(staked.values()), float)
    spots = np.array(list(map(len, all_picks)))
    pays, shares = np.zeros((2, spots.max() + 1, spots.max() + 1))
    for count in set(spots.tolist()):
        table = game.table(count)
        pays[count, : count + 1] = np.array(table.pay100) / 100
        shares[count, : count + 1] = table.shares
    is_picked = np.zeros((len(spots), game.balls + 1), np.uint8)
    is_picked[np.repeat(np.arange(len(spots)), spots), np.concatenate(all_picks)] = 1
    by_ball = np.ascontiguousarray(is_picked.T)

    samples = min(max(_MOST_WORK // len(spots), _LEAST_SAMPLES), _MOST_SAMPLES)
    random, board, kept = np.random.default_rng(0), np.arange(1, game.balls + 1), 0.0
    for ticket, hits, weight in _wins(stakes[:, None] * shares[spots], pays[spots], samples):
        picked, others = (random.permutation(board[is_picked[ticket, 1:] == n]) for n in (1, 0))
        balls = np.concatenate([picked[:hits], others[: game.draws - hits]])
        total = stakes @ pays[spots, by_ball[balls].sum(axis=0, dtype=np.uint8)]
        kept += weight * min(1.0, cap_minor / float(total))
    return kept


def _wins(means: np.ndarray, pays: np.ndarray, samples: int) -> list[tuple[int, int, float]]:
    """Spreads the samples over the wins: each a set of picks, a count of hits, and a weight."""
    tickets, hits = np.nonzero(means)
    order = np.argsort(pays[tickets, hits], kind="stable")
    weights = (means[tickets, hits] / means.sum())[order]
    if each := samples // len(order):
        chosen, weights = np.repeat(order, each), np.repeat(weights / each, each)
    else:
        places = np.searchsorted(weights.cumsum(), (np.arange(samples) + 0.5) / samples)
        chosen, weights = order[places], np.full(samples, 1 / samples)
    return list(zip(tickets[chosen].tolist(), hits[chosen].tolist(), weights.tolist(), strict=True))
