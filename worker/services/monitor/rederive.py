"""Derives a sample of ledger rows again by the plain Python path. One mismatch is an alarm."""

import contextlib
import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from worker.core.draws.record import State
from worker.core.drift.checks import Alarm, Check
from worker.core.drift.states import key_of
from worker.core.events.answers import VOIDED, Adjustment, Payout, Source, Verdict
from worker.core.events.erasure import is_erased
from worker.core.events.grouping import solo_payouts
from worker.core.games.catalog import Game
from worker.core.money import payout_minor
from worker.services.monitor.damage import UNKNOWN_GAME, Damage, Subject, find_secrets
from worker.services.monitor.rests import step
from worker.services.vault.keyring import Keyring
from worker.stores.ledger import draws
from worker.stores.ledger import monitor as store
from worker.stores.ledger.monitor import Round, Span
from worker.stores.ledger.replay_rows import adjustments_of
from worker.stores.postgres.database import Transaction

_ROWS_PER_PASS = 24
_MOST_NEW = 20
_LONGEST_WALLET_ID = 256  # only an altered row has more, and a key must fit its index


class _Problem(NamedTuple):
    text: str
    amounts: tuple[int | None, ...] = ()
    """What was paid and what was due, if they differ."""


async def check_sample(
    tx: Transaction,
    rounds: Sequence[Round],
    ends: Sequence[Source],
    games: Mapping[str, Game],
    keyring: Keyring,
    damage: Damage,
) -> list[Alarm]:
    """Derives a random sample of new and old rows again, and returns alarms for the mismatches.

    New rows would show a faulty release, and old ones tampering.
    """
    rows = await _read(tx, _choose(rounds, ends), damage)
    sampled = [row for row in rows if isinstance(row, Payout)]
    payouts = [payout for payout in solo_payouts(sampled) if not is_erased(payout)]

    secrets = await find_secrets(tx, keyring, {payout.server_seed_hash for payout in payouts})
    alarms = []
    for ticket in (payout for payout in sampled if payout.draw_id):
        async with step(), damage.contained(Subject.ROW, ticket.game, source=ticket.source):
            if problem := await _ticket_problem(tx, ticket):
                alarms.append(_alarm(ticket, damage.label(ticket.game), problem))
    for payout in payouts:
        name, game = payout.server_seed_hash, games.get(payout.game)
        if (secret := secrets.get(name)) is None and name in secrets:
            damage.note(Subject.SEED, payout.game, commitment=name)
            continue
        async with step():
            if _fits(payout, secret, game):
                continue
        # Nearly every row fits as it stands, so adjustments are looked up only for the rest.
        async with damage.contained(Subject.ROW, payout.game, source=payout.source):
            adjustments = await adjustments_of(tx, payout.wallet_id, payout.bet_id)
            if problem := _problem(payout, adjustments, secret, game):
                alarms.append(_alarm(payout, damage.label(payout.game), problem))
    return alarms


def _choose(rounds: Sequence[Round], ends: Sequence[Source]) -> list[Span]:
    new = random.sample(rounds, min(len(rounds), _MOST_NEW))
    spans = [Span(r.partition, r.epoch, r.offset, r.offset + 1) for r in new]
    if played := [end for end in ends if end.offset > 0]:
        weights = [end.offset for end in played]
        for end in random.choices(played, weights, k=_ROWS_PER_PASS - len(new)):
            spans.append(Span(end.partition, end.epoch, random.randrange(end.offset), end.offset))
    return spans


async def _read(tx: Transaction, spans: Sequence[Span], damage: Damage) -> list[Verdict]:
    """Reads each span's first verdict: all at once, or one by one if any is damaged."""
    if not spans:
        return []
    with contextlib.suppress(store.DamagedDataError):
        async with step(), store.savepoint(tx):
            return await store.first_verdicts(tx, spans)
    rows = []
    for span in spans:
        start = Source(span.partition, span.start, span.epoch)
        async with step(), damage.contained(Subject.ROW, UNKNOWN_GAME, at_or_after=start):
            rows += await store.first_verdicts(tx, [span])
    return rows


async def _ticket_problem(tx: Transaction, payout: Payout) -> _Problem | None:
    """Compares a ticket's payout with its draw's published balls and prizes."""
    found = await draws.find(tx, [payout.draw_id or ""])
    if (draw := found.get(payout.draw_id or "")) is None or draw.state is not State.SETTLED:
        return _Problem("its draw is unknown, or was not played")
    record = await draws.read_published(tx, draw)
    adjustments = await adjustments_of(tx, payout.wallet_id, payout.bet_id)
    paid, last = _as_corrected(payout, adjustments)
    if paid != (right := record.owed_for(payout)):
        return _Problem("it did not pay what its draw gives", (paid, right))
    return None if last.outcome.balls == record.balls else _Problem("its balls are not its draw's")


def _as_corrected(payout: Payout, adjustments: list[Adjustment]) -> tuple[int, Payout | Adjustment]:
    """What was paid in all, a void aside, and the event that has the last word on the outcome."""
    events: list[Payout | Adjustment] = [payout, *(a for a in adjustments if a.reason != VOIDED)]
    return sum(int(event.amount_minor) for event in events), events[-1]


def _fits(payout: Payout, secret: str | None, game: Game | None) -> bool:
    try:
        return _problem(payout, [], secret, game) is None
    except store.DATA_ERRORS:
        return False


def _problem(
    payout: Payout, adjustments: list[Adjustment], secret: str | None, game: Game | None
) -> _Problem | None:
    if secret is None or game is None or game.check_picks(payout.picks):
        return _Problem("its seed, its game or its picks are unknown")
    outcome, pay100 = game.play((secret, payout.client_seed, payout.nonce), payout.picks)
    right = payout_minor(int(payout.stake_minor), pay100)
    paid, last = _as_corrected(payout, adjustments)
    if paid != right:
        return _Problem("it did not pay what its round gives", (paid, right))
    if (last.outcome, last.pay100) != (outcome, pay100):
        return _Problem("its outcome is not its round's")
    return None


def _alarm(payout: Payout, game: str, problem: _Problem) -> Alarm:
    amounts = zip(
        ("payout_minor", "payout_minor_expected"), map(str, problem.amounts), strict=False
    )
    return Alarm(
        # The third part keeps it apart from the keys of `damage`, whatever a wallet is called.
        key=key_of(Check.REDERIVATION, game, "wallet", payout.wallet_id[:_LONGEST_WALLET_ID]),
        check=Check.REDERIVATION,
        game=game,
        wallet_id=payout.wallet_id,
        player_id=None,
        round=0,
        evidence={
            "summary": f"A ledger row fails to derive again: {problem.text}. "
            "Run `fairsettle replay`.",
            "bet_id": payout.bet_id,
            "source": payout.source,
            **dict(amounts),
        },
    )
