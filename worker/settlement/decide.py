"""A verdict for each message, as a function of values: no I/O, no clock, no randomness."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from worker.events.answers import Payout, Reason, Rejection, Source, Verdict
from worker.events.bet import MAX_MESSAGE_BYTES, Bet, BetKey, FlawedBet, Malformed
from worker.events.identity import conflict_id, fingerprint, malformed_id, verdict_id
from worker.events.seeds import is_given_away
from worker.fair.batch import draw_batch
from worker.games.catalog import Game
from worker.games.outcome import Outcome
from worker.money import payout_minor
from worker.settlement.facts import Facts, Received
from worker.settlement.rules import Rules

Refusal = tuple[Reason, str]

_CONFLICT = (
    Reason.BET_ID_CONFLICT,
    "bet_id already has a verdict, for other content; give a new bet a new bet_id",
)


def decide(batch: Sequence[Received], facts: Facts, rules: Rules, now: datetime) -> list[Verdict]:
    """Verdicts for the messages, in their order. A repeat gets none."""
    # A game's rounds are drawn together at the end. Until then its id holds each payout's place.
    verdicts: list[Rejection | str] = []
    playable: defaultdict[str, list[tuple[Bet, Source]]] = defaultdict(list)
    first: dict[BetKey, Bet | FlawedBet] = {}
    # Kept apart from `facts`, which may cover a whole file and be too large to copy each batch.
    conflicts: set[str] = set()
    played: set[tuple[str, int]] = set()
    for received in batch:
        bet = received.reading
        if isinstance(bet, Malformed):
            verdicts.append(_reject_malformed(received, bet, now))
            continue

        key = (bet.wallet_id, bet.bet_id)
        if key in first or key in facts.answered:
            earlier = fingerprint(first[key]) if key in first else facts.answered[key]
            if fingerprint(bet) == earlier:
                continue
            conflict = conflict_id(bet)
            if conflict not in conflicts and conflict not in facts.conflicts:
                conflicts.add(conflict)
                verdicts.append(_reject(received, bet, _CONFLICT, now))
            continue

        first[key] = bet
        if isinstance(bet, FlawedBet):
            verdicts.append(_reject(received, bet, (Reason(bet.reason), bet.detail), now))
        elif refusal := _refuse_by_rules(bet, rules) or _refuse_by_seed(bet, facts, played):
            verdicts.append(_reject(received, bet, refusal, now))
        else:
            played.add((bet.server_seed_hash, bet.nonce))
            playable[bet.game].append((bet, received.source))
            verdicts.append(bet.game)

    payouts = {
        game_id: iter(_play_all(bets, rules.games[game_id], facts, now))
        for game_id, bets in playable.items()
    }
    return [next(payouts[each]) if isinstance(each, str) else each for each in verdicts]


def _refuse_by_rules(bet: Bet, rules: Rules) -> Refusal | None:
    game = rules.games.get(bet.game)
    if game is None:
        return Reason.UNKNOWN_GAME, f"game must be one of: {', '.join(sorted(rules.games))}"
    if bet.game in rules.disabled_games:
        return Reason.GAME_DISABLED, "game has been disabled by the operator; offer another"
    if problem := game.check_picks(bet.picks):
        return Reason.INVALID_FIELD, problem
    lowest, highest = rules.stake_range(bet.game, bet.currency)
    if not lowest <= bet.stake_minor <= highest:
        return (
            Reason.STAKE_OUT_OF_RANGE,
            f"stake_minor must be from {lowest} to {highest} for this game and currency",
        )
    return None


def _refuse_by_seed(bet: Bet, facts: Facts, played: set[tuple[str, int]]) -> Refusal | None:
    seed = facts.seeds.get(bet.server_seed_hash)
    if seed is None:
        return Reason.UNKNOWN_SEED, "server_seed_hash is not in the vault; create a seed first"
    if seed.wallet_id != bet.wallet_id or seed.player_id != bet.player_id:
        return (
            Reason.SEED_NOT_OWNED,
            "server_seed_hash belongs to another wallet or player; use this player's own seed",
        )
    if seed.revealed:
        why = "gives its over-long seed away" if is_given_away(seed.secret) else "has been revealed"
        return Reason.SEED_REVEALED, f"server_seed_hash {why}; create a new seed"
    turn = (bet.server_seed_hash, bet.nonce)
    if turn in played or turn in facts.played:
        return Reason.NONCE_REUSED, "nonce has been played on this seed; use the next one"
    return None


def _play_all(
    bets: list[tuple[Bet, Source]], game: Game, facts: Facts, now: datetime
) -> list[Payout]:
    # The seeds and the nonce are all that the draw is given: no player, stake or past result.
    rounds = [(facts.seeds[b.server_seed_hash].secret, b.client_seed, b.nonce) for b, _ in bets]
    outcomes = game.outcomes(draw_batch(rounds, game.pools), [bet.picks for bet, _ in bets])
    return [
        _play(bet, game, outcome, source, now)
        for (bet, source), outcome in zip(bets, outcomes, strict=True)
    ]


def _play(bet: Bet, game: Game, outcome: Outcome, source: Source, now: datetime) -> Payout:
    pay100 = game.pay100(outcome, len(bet.picks) if bet.picks else None)
    # By position: Python would gather so many keywords in a dict, which doubles this call's cost.
    return Payout(
        verdict_id(bet.wallet_id, bet.bet_id),
        bet.wallet_id,
        bet.bet_id,
        bet.player_id,
        bet.game,
        bet.currency,
        stake_minor=f"{bet.stake_minor}",
        amount_minor=f"{payout_minor(bet.stake_minor, pay100)}",
        pay100=pay100,
        outcome=outcome,
        server_seed_hash=bet.server_seed_hash,
        client_seed=bet.client_seed,
        nonce=bet.nonce,
        source=source,
        settled_at=now,
        placed_at=bet.placed_at,
        picks=bet.picks,
    )


def _reject(received: Received, bet: Bet | FlawedBet, refusal: Refusal, now: datetime) -> Rejection:
    reason, detail = refusal
    return Rejection(
        event_id=verdict_id(bet.wallet_id, bet.bet_id) if reason.refunds else conflict_id(bet),
        reason=reason,
        detail=detail,
        refund=reason.refunds,
        wallet_id=bet.wallet_id,
        bet_id=bet.bet_id,
        player_id=bet.player_id,
        game=bet.game,
        currency=bet.currency,
        stake_minor=None if bet.stake_minor is None else str(bet.stake_minor),
        server_seed_hash=bet.server_seed_hash,
        nonce=bet.nonce,
        fingerprint=fingerprint(bet),
        source=received.source,
        rejected_at=now,
        raw=received.raw[:MAX_MESSAGE_BYTES],
    )


def _reject_malformed(received: Received, message: Malformed, now: datetime) -> Rejection:
    return Rejection(
        event_id=malformed_id(received.source, received.raw),
        reason=Reason.MALFORMED,
        detail=message.detail,
        refund=False,
        wallet_id=message.wallet_id,
        player_id=message.player_id,
        source=received.source,
        rejected_at=now,
        raw=received.raw[:MAX_MESSAGE_BYTES],
    )
