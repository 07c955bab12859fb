"""Gives each message its verdict, as a pure function: no I/O, no clock, no randomness."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache

from msgspec.structs import replace

from worker.core.events.answers import Payout, Reason, Rejection, Verdict, metadata_from_text
from worker.core.events.bet import (
    MAX_MESSAGE_BYTES,
    Bet,
    FlawedBet,
    Malformed,
    PayOrder,
    Remarks,
    Ticket,
    Wager,
)
from worker.core.events.identity import conflict_id, fingerprint, malformed_id, verdict_id
from worker.core.events.seeds import is_given_away
from worker.core.games.catalog import Game
from worker.core.games.outcome import Outcome
from worker.core.money import payout_minor
from worker.core.settlement.facts import Facts, Received, changed_wallet
from worker.core.settlement.repeats import Answered
from worker.core.settlement.rules import Rules, Terms

Refusal = tuple[Reason, str]

_CONFLICT = (
    Reason.BET_ID_CONFLICT,
    "bet_id already has a verdict, for other content; give a new bet a new bet_id",
)


class Desk:
    """Takes a batch's tickets and pay orders. This one knows no draw: see `draws.decide`."""

    def sell(self, received: Received, ticket: Ticket) -> Refusal | None:
        """Sells a ticket whose id is free, or says why not."""
        return Reason.DRAW_CLOSED, "draw_id names no draw that is open; offer the next one"

    def take_order(self, received: Received, order: PayOrder) -> None:
        """Notes a pay order. One that is passed over is sent again."""


_NO_DRAWS = Desk()
_Playable = list[tuple[Bet, Received]]


class Checked:
    """A batch whose refusals are known, and whose other bets have yet to be played.

    `draw` is a step of its own, so that a worker can give it to another core.
    """

    def __init__(
        self,
        verdicts: Sequence[Rejection | str],
        playable: Mapping[str, _Playable],
        facts: Facts,
        games: Mapping[str, Game],
        now: datetime,
    ) -> None:
        """In `verdicts`, a game's id stands for the payout of its next bet in `playable`."""
        self._verdicts, self._playable, self._games, self._now = verdicts, playable, games, now
        # The draw is given only the seeds and the nonce: no player, stake or past result.
        seeds = facts.seeds
        self._rounds = {
            game: [(seeds[b.server_seed_hash].secret, b.client_seed, b.nonce) for b, _ in bets]
            for game, bets in playable.items()
        }

    def draw(self) -> dict[str, bytes]:
        """Draws each game's rounds together."""
        return {game: self._games[game].draw_all(rounds) for game, rounds in self._rounds.items()}

    def verdicts(self, drawn: Mapping[str, bytes]) -> list[Verdict]:
        payouts = {
            game: iter(_pay_all(bets, self._games[game], drawn[game], self._now))
            for game, bets in self._playable.items()
        }
        return [next(payouts[each]) if isinstance(each, str) else each for each in self._verdicts]


def decide(
    batch: Sequence[Received], facts: Facts, rules: Rules, now: datetime, desk: Desk = _NO_DRAWS
) -> list[Verdict]:
    """Returns the messages' verdicts, in their order. A repeat gets none, nor does a sold ticket.

    If a bet and its cancel both arrive, the first gets the verdict and the second is a repeat.
    """
    checked = check(batch, facts, rules, now, desk)
    return checked.verdicts(checked.draw())


def check(
    batch: Sequence[Received], facts: Facts, rules: Rules, now: datetime, desk: Desk = _NO_DRAWS
) -> Checked:
    """The first step of `decide`: finds the repeats, the refusals and the bets to play."""
    verdicts: list[Rejection | str] = []
    playable: defaultdict[str, _Playable] = defaultdict(list)
    answered, terms_for = Answered(facts), cache(rules.terms)
    nonces: defaultdict[str, set[int]] = defaultdict(set)  # played in this batch, by seed
    for received in batch:
        bet = received.reading
        if received.remarks and changed_wallet(received) and answered.was_repeat(received.former):
            continue
        if isinstance(bet, Malformed):
            verdicts.append(_reject_malformed(received, bet, now))
            continue
        if isinstance(bet, PayOrder):
            desk.take_order(received, bet)
            continue

        key = (bet.wallet_id, bet.bet_id)
        if key in answered.first or key in facts.answered:
            if not (answered.is_repeat(bet) or answered.was_repeat(received.former)):
                answered.conflicts.add(conflict_id(bet))
                verdicts.append(_reject(received, bet, _CONFLICT, now))
            continue

        answered.first[key] = bet
        if not isinstance(bet, Bet):
            if refusal := desk.sell(received, bet) if isinstance(bet, Ticket) else _flaw_of(bet):
                verdicts.append(_reject(received, bet, refusal, now))
            continue
        played = nonces[bet.server_seed_hash]
        if refusal := (
            _refuse_by_name(bet, received.remarks, rules)
            or refuse_by_terms(
                bet, rules.games[bet.game], rules, terms_for(bet.wallet_id, bet.game, bet.currency)
            )
            or _refuse_by_seed(bet, facts, played)
            or refuse_by_time(bet, now)
        ):
            verdicts.append(_reject(received, bet, refusal, now))
        else:
            played.add(bet.nonce)
            playable[bet.game].append((bet, received))
            verdicts.append(bet.game)

    if not rules.keeps_raw:
        verdicts = [each if isinstance(each, str) else replace(each, raw=b"") for each in verdicts]
    return Checked(verdicts, playable, facts, rules.games, now)


def _flaw_of(bet: FlawedBet) -> Refusal:
    return Reason(bet.reason), bet.detail


def _refuse_by_name(bet: Bet, remarks: Remarks | None, rules: Rules) -> Refusal | None:
    if remarks and remarks.game_id in rules.games and remarks.game_id != bet.game:
        return Reason.INVALID_FIELD, "game is missing and game_id is not read; send it as game"
    if bet.game not in rules.games:
        return Reason.UNKNOWN_GAME, f"game must be one of: {', '.join(sorted(rules.games))}"
    return None


def refuse_by_terms(
    bet: Bet | Ticket, game: Game | None, rules: Rules, terms: Terms
) -> Refusal | None:
    """Checks a bet against the operator's controls. `game` is None for a hall: it has no table."""
    if terms.is_closed:
        return Reason.GAME_DISABLED, "game has been disabled by the operator; offer another"
    if game and (problem := game.check_picks(bet.picks)):
        return Reason.INVALID_FIELD, problem
    if not terms.takes_currency:
        allowed = ", ".join(sorted(rules.currencies(bet.wallet_id) or ["none"]))
        return Reason.STAKE_OUT_OF_RANGE, f"currency is not allowed; this wallet may use: {allowed}"
    lowest, highest = terms.min_stake_minor, terms.max_stake_minor
    if not lowest <= bet.stake_minor <= highest:
        return (
            Reason.STAKE_OUT_OF_RANGE,
            f"stake_minor must be from {lowest} to {highest} for this game and currency",
        )
    if game and terms.max_win_minor is not None:
        highest = terms.highest_stake(game.table_for(bet.picks))
        if bet.stake_minor > highest:
            return (
                Reason.STAKE_OUT_OF_RANGE,
                f"stake_minor must be at most {highest} for this bet, so that its top prize is "
                f"within the cap of {terms.max_win_minor}",
            )
    return None


def _refuse_by_seed(bet: Bet, facts: Facts, played: set[int]) -> Refusal | None:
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
    if bet.nonce in played or (bet.server_seed_hash, bet.nonce) in facts.played:
        highest = max(bet.nonce, facts.highest_nonces.get(bet.server_seed_hash, 0), *played)
        return (
            Reason.NONCE_REUSED,
            f"nonce has been played on this seed, where the highest played is {highest}; "
            "use a higher one",
        )
    return None


def refuse_by_time(bet: Bet | Ticket, now: datetime) -> Refusal | None:
    if bet.expires_at is not None and now > bet.expires_at:
        return Reason.EXPIRED, "expires_at had passed when the bet was decided"
    return None


def _pay_all(bets: _Playable, game: Game, numbers: bytes, now: datetime) -> list[Payout]:
    outcomes, pays = game.score_all(numbers, [bet.picks for bet, _ in bets])
    return [
        _payout(bet, outcome, pay100, received, now)
        for (bet, received), outcome, pay100 in zip(bets, outcomes, pays, strict=True)
    ]


def _payout(bet: Bet, outcome: Outcome, pay100: int, received: Received, now: datetime) -> Payout:
    stake_minor, amount_minor = f"{bet.stake_minor}", f"{payout_minor(bet.stake_minor, pay100)}"
    # Positional on purpose: Python would gather this many keywords in a dict, doubling the cost.
    return Payout(
        verdict_id(bet.wallet_id, bet.bet_id),
        bet.wallet_id,
        bet.bet_id,
        bet.player_id,
        bet.game,
        bet.currency,
        stake_minor,
        amount_minor,
        pay100,
        outcome,
        bet.server_seed_hash,
        bet.client_seed,
        bet.nonce,
        source=received.source,
        settled_at=now,
        placed_at=bet.placed_at,
        picks=bet.picks,
        round_id=bet.round_id,
        funding=bet.funding,
        metadata=metadata_from_text(bet.metadata),
        traceparent=received.traceparent,
    )


def _reject(received: Received, bet: Wager, refusal: Refusal, now: datetime) -> Rejection:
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
        server_seed_hash=None if isinstance(bet, Ticket) else bet.server_seed_hash,
        nonce=None if isinstance(bet, Ticket) else bet.nonce,
        fingerprint=fingerprint(bet),
        source=received.source,
        rejected_at=now,
        raw=received.raw[:MAX_MESSAGE_BYTES],
        round_id=bet.round_id,
        funding=bet.funding,
        metadata=metadata_from_text(bet.metadata),
        traceparent=received.traceparent,
        draw_id=None if isinstance(bet, Bet) else bet.draw_id,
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
        traceparent=received.traceparent,
    )
