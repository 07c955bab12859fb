"""Works out what a settled bet should have paid, with the worker's own `decide`."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from worker.core.errors import FairsettleError
from worker.core.events.answers import Payout, Source, Verdict, metadata_as_text
from worker.core.events.bet import Bet, Reading
from worker.core.events.grouping import solo_payouts
from worker.core.events.seeds import Seed
from worker.core.games.catalog import Game
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, Received
from worker.core.settlement.rules import Rules


def bet_of(payout: Payout) -> Bet:
    return Bet(
        *(payout.wallet_id, payout.bet_id, payout.player_id, payout.game, payout.currency),
        *(int(payout.stake_minor), payout.server_seed_hash, payout.client_seed, payout.nonce),
        *(payout.placed_at, payout.picks),
        round_id=payout.round_id,
        funding=payout.funding,
        metadata=metadata_as_text(payout.metadata),
    )


def as_settled(payout: Verdict, reading: Reading) -> Received:
    """Prepares a paid bet for `derive`.

    Its expiry is dropped, since it had not expired when it was settled.
    """
    if isinstance(reading, Bet) and reading.expires_at:
        reading = replace(reading, expires_at=None)
    return Received(payout.source, b"", reading, traceparent=payout.traceparent)


def derive(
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
            payouts |= derive([bet], _only(seeds, bet), games, now)
    return payouts


def require_games(payouts: Sequence[Payout], games: Mapping[str, Game]) -> None:
    if unknown := {payout.game for payout in solo_payouts(payouts)} - games.keys():
        raise FairsettleError(
            f"bets were settled on the game {min(unknown)!r}, which this process does not have"
        )


def _only(seeds: Mapping[str, Seed], bet: Received) -> dict[str, Seed]:
    name = getattr(bet.reading, "server_seed_hash", "")
    return {name: seeds[name]} if name in seeds else {}
