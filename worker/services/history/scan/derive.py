"""Works out what a settled bet or ticket should have paid, with the worker's own rules."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from worker.core.draws.decide import redraw
from worker.core.errors import FairsettleError
from worker.core.events.answers import Payout, Source, metadata_as_text
from worker.core.events.bet import Bet, Reading
from worker.core.events.erasure import is_erased
from worker.core.events.grouping import solo_payouts
from worker.core.events.seeds import Seed
from worker.core.games.catalog import Game
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, Received
from worker.core.settlement.rules import Rules
from worker.services.history.context import Context
from worker.services.history.scan.seeds import find_seeds


async def derive_payouts(
    context: Context, paid: Iterable[tuple[Payout, Reading | None]]
) -> dict[Source, Payout]:
    """Works out the correct payouts, and leaves out any that cannot be derived.

    A solo bet is decided again from the reading beside it or, with None, from what its payout
    says. A ticket's payout follows from its draw.
    """
    bets: list[Received] = []
    by_draw: defaultdict[str, list[Payout]] = defaultdict(list)
    for payout, reading in paid:
        if not payout.draw_id:
            bets.append(_as_settled(payout, reading or _bet_of(payout)))
        elif not is_erased(payout):
            by_draw[payout.draw_id].append(payout)
    commitments = {bet.reading.server_seed_hash for bet in bets if isinstance(bet.reading, Bet)}
    async with context.database.transaction() as tx:
        seeds = await find_seeds(context, tx, commitments)
    rights = _derive(bets, seeds, context.rules.games, datetime.now(UTC))
    for draw_id, tickets in by_draw.items():
        async with context.database.transaction() as tx:
            results = await context.results.of(tx, [draw_id])
        if draw_id in results:
            rights |= {right.source: right for right in redraw(tickets, results[draw_id])}
    return rights


def _bet_of(payout: Payout) -> Bet:
    return Bet(
        *(payout.wallet_id, payout.bet_id, payout.player_id, payout.game, payout.currency),
        *(int(payout.stake_minor), payout.server_seed_hash, payout.client_seed, payout.nonce),
        *(payout.placed_at, payout.picks),
        round_id=payout.round_id,
        funding=payout.funding,
        metadata=metadata_as_text(payout.metadata),
    )


def _as_settled(payout: Payout, reading: Reading) -> Received:
    """Prepares a paid bet for `_derive`.

    Its expiry is dropped, since it had not expired when it was settled.
    """
    if isinstance(reading, Bet) and reading.expires_at:
        reading = replace(reading, expires_at=None)
    return Received(payout.source, b"", reading, traceparent=payout.traceparent)


def _derive(
    bets: Sequence[Received], seeds: Mapping[str, Seed], games: Mapping[str, Game], now: datetime
) -> dict[Source, Payout]:
    """Works out each bet's correct payout.

    Today's reveals, limits and disabled games are ignored, because a verdict is final.
    """
    facts = Facts({name: Seed(s.wallet_id, s.player_id, s.secret) for name, s in seeds.items()})
    verdicts = decide(bets, facts, Rules(games), now)
    payouts = {verdict.source: verdict for verdict in verdicts if isinstance(verdict, Payout)}
    if len(bets) > 1:
        # `decide` pays only one of two bets that share an id or a nonce. Both were paid all the
        # same, so derive each bet that has no payout by itself.
        for bet in (bet for bet in bets if bet.source not in payouts):
            payouts |= _derive([bet], _only(seeds, bet), games, now)
    return payouts


def require_games(payouts: Sequence[Payout], games: Mapping[str, Game]) -> None:
    if unknown := {payout.game for payout in solo_payouts(payouts)} - games.keys():
        raise FairsettleError(
            f"bets were settled on the game {min(unknown)!r}, which this process does not have"
        )


def _only(seeds: Mapping[str, Seed], bet: Received) -> dict[str, Seed]:
    name = getattr(bet.reading, "server_seed_hash", "")
    return {name: seeds[name]} if name in seeds else {}
