"""Decides a batch's tickets and pay orders, as a pure function.

A ticket is answered in two steps. `sell` accepts it, which moves no money. Once its draw is
decided, a worker puts a *pay order* for it on the bets topic, and `pay` gives the verdict. So that
verdict has an offset of its own, and is recorded and announced exactly once like any other.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from worker.core.draws.record import MOST_CARDS, Draw, Entry, State, key_of
from worker.core.draws.result import Result, deal_rows
from worker.core.errors import HoldError, HoldReason
from worker.core.events.answers import (
    Acceptance,
    Payout,
    Reason,
    Rejection,
    Verdict,
    metadata_from_text,
)
from worker.core.events.bet import BetKey, Malformed, PayOrder, Ticket
from worker.core.events.identity import acceptance_id, verdict_id
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.games.outcome import Outcome
from worker.core.settlement.decide import Refusal, decide, refuse_by_terms, refuse_by_time
from worker.core.settlement.facts import Facts, Received
from worker.core.settlement.rules import Rules

_CLOSED = Reason.DRAW_CLOSED, "the draw has closed; offer the next one"


class Sold(NamedTuple):
    """A ticket that is waiting for its verdict."""

    ticket: Acceptance
    fingerprint: str


@dataclass
class OnSale:
    draw: Draw
    rules: Game | Hall
    cards_sold: int


class Sale(NamedTuple):
    sold: list[Sold]
    rest: list[Received]
    """The messages left for `settlement.decide`. Each refused ticket carries its reason."""


@dataclass
class DrawFacts:
    """What a batch needs to know of draws. It is empty for nearly every solo batch."""

    waiting: dict[BetKey, Sold] = field(default_factory=dict)
    """Tickets of unfinished draws that have one of the batch's ids. Some may have a verdict."""
    on_sale: dict[str, OnSale] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)


class Decided(NamedTuple):
    verdicts: list[Verdict]
    sold: list[Sold]


def decide_all(
    batch: Sequence[Received], facts: Facts, draws: DrawFacts, rules: Rules, now: datetime
) -> Decided:
    """Pays and sells the batch's tickets, and leaves the rest to `settlement.decide`."""
    if not (draws.waiting or draws.on_sale):
        return Decided(decide(batch, facts, rules, now), [])
    due = {key: sold for key, sold in draws.waiting.items() if key not in facts.answered}
    verdicts = pay(batch, due, draws.results, now)
    facts.answered |= {key: sold.fingerprint for key, sold in due.items()}
    sold, rest = sell(batch, draws.on_sale, facts, rules, now)
    verdicts += decide(rest, facts, rules, now)
    return Decided(sorted(verdicts, key=lambda verdict: verdict.source.offset), sold)


def sell(
    batch: Sequence[Received],
    draws: Mapping[str, OnSale],
    facts: Facts,
    rules: Rules,
    now: datetime,
) -> Sale:
    """Accepts each ticket that is the first message under its id, and that its draw can take.

    It adds what it sells to `draws` and `facts`, so that later messages under those ids are repeats
    or conflicts. `facts` must have the draws' seeds.
    """
    sale, seen = Sale([], []), set[BetKey]()
    to_deal: defaultdict[str, dict[int, Entry]] = defaultdict(dict)  # by place in `sale.sold`
    for received in batch:
        ticket = received.reading
        if isinstance(ticket, PayOrder):
            continue
        if isinstance(ticket, Malformed):
            sale.rest.append(received)
            continue
        key = ticket.wallet_id, ticket.bet_id
        is_first = key not in seen and key not in facts.answered
        seen.add(key)
        if not (is_first and isinstance(ticket, Ticket) and ticket.draw_id in draws):
            sale.rest.append(received)
        elif refusal := _refuse(ticket, draws[ticket.draw_id], facts, rules, now):
            refused = replace(ticket, reason=refusal[0], detail=refusal[1])
            sale.rest.append(replace(received, reading=refused))
        else:
            on_sale = draws[ticket.draw_id]
            entry = Entry(on_sale.cards_sold, ticket.cards, key_of(ticket.client_seed), "0")
            to_deal[ticket.draw_id][len(sale.sold)] = entry
            sale.sold.append(Sold(_accept(received, ticket, on_sale, now), ticket.fingerprint))
            on_sale.cards_sold += ticket.cards
            facts.answered[key] = ticket.fingerprint

    for draw_id, entries in to_deal.items():
        if isinstance(hall := draws[draw_id].rules, Hall):
            secret = facts.seeds[draws[draw_id].draw.commitment].secret
            dealt = deal_rows(hall, secret, list(entries.values()))
            for place, cards in zip(entries, dealt, strict=True):
                accepted, content = sale.sold[place]
                sale.sold[place] = Sold(replace(accepted, cards=cards), content)
    return sale


def _refuse(
    ticket: Ticket, on_sale: OnSale, facts: Facts, rules: Rules, now: datetime
) -> Refusal | None:
    draw, seed = on_sale.draw, facts.seeds.get(on_sale.draw.commitment)
    if draw.state is State.CANCELLED:
        return Reason.DRAW_CANCELLED, "the draw has been cancelled; offer the next one"
    if draw.state is not State.OPEN or now >= draw.closes_at or seed is None or seed.revealed:
        return _CLOSED
    if on_sale.cards_sold + ticket.cards > MOST_CARDS:
        return Reason.DRAW_CLOSED, f"the draw is sold out at {MOST_CARDS:,} cards"
    if (ticket.game, ticket.currency) != (draw.game, draw.currency):
        return Reason.INVALID_FIELD, f"game and currency must be {draw.game} and {draw.currency}"
    game = None if isinstance(on_sale.rules, Hall) else on_sale.rules
    if game and ticket.cards != 1:
        return Reason.INVALID_FIELD, "cards is for a hall; send a keno ticket for each set of picks"
    if not game and ticket.picks:
        return Reason.INVALID_FIELD, "picks has no place in a hall, which deals the cards"
    if draw.price_minor and ticket.stake_minor != (cost := int(draw.price_minor) * ticket.cards):
        return Reason.STAKE_OUT_OF_RANGE, f"stake_minor must be the price times the cards: {cost}"
    terms = rules.terms(ticket.wallet_id, draw.game, draw.currency)
    return refuse_by_terms(ticket, game, rules, terms) or refuse_by_time(ticket, now)


def _accept(received: Received, ticket: Ticket, on_sale: OnSale, now: datetime) -> Acceptance:
    draw = on_sale.draw
    return Acceptance(
        event_id=acceptance_id(ticket.wallet_id, ticket.bet_id),
        wallet_id=ticket.wallet_id,
        bet_id=ticket.bet_id,
        player_id=ticket.player_id,
        game=draw.game,
        currency=draw.currency,
        stake_minor=str(ticket.stake_minor),
        draw_id=draw.draw_id,
        server_seed_hash=draw.commitment,
        client_seed=ticket.client_seed,
        nonce=on_sale.cards_sold,
        picks=ticket.picks,
        source=received.source,
        accepted_at=now,
        placed_at=ticket.placed_at,
        round_id=ticket.round_id,
        funding=ticket.funding,
        metadata=metadata_from_text(ticket.metadata),
        traceparent=received.traceparent,
    )


def entry_of(ticket: Acceptance | Payout) -> Entry:
    cards = ticket.cards if isinstance(ticket, Acceptance) else ticket.outcome.cards
    key = key_of(ticket.client_seed)
    count = len(cards) if cards else 1  # a keno ticket has no cards, and counts as one
    return Entry(ticket.nonce, count, key, ticket.stake_minor, ticket.picks or ())


def pay(
    batch: Sequence[Received],
    due: Mapping[BetKey, Sold],
    results: Mapping[str, Result],
    now: datetime,
) -> list[Verdict]:
    """Gives a verdict for each pay order whose ticket is in `due` and whose draw is decided.

    `due` must leave out the tickets that have a verdict. Any other pay order answers nothing.
    """
    orders: defaultdict[str, dict[BetKey, Received]] = defaultdict(dict)
    for received in batch:
        if isinstance(order := received.reading, PayOrder):
            sold = due.get(key := (order.wallet_id, order.bet_id))
            if sold and sold.fingerprint == order.fingerprint and sold.ticket.draw_id in results:
                orders[sold.ticket.draw_id].setdefault(key, received)

    verdicts: list[Verdict] = []
    for draw_id, of_draw in orders.items():
        result = results[draw_id]
        playing: list[tuple[Received, Acceptance, Entry]] = []
        for key, received in of_draw.items():
            if entry := _listed(ticket := due[key].ticket, result):
                playing.append((received, ticket, entry))
            else:
                verdicts.append(_refund(received, due[key], result.draw, now))
        outcomes = result.outcomes_of([entry for _, _, entry in playing])
        for (received, ticket, entry), outcome in zip(playing, outcomes, strict=True):
            verdicts.append(_payout(received, ticket, entry, outcome, result, now))
    return verdicts


def redraw(payouts: Sequence[Payout], result: Result) -> list[Payout]:
    """Recomputes payouts of one draw. A payout that is not on the draw's list is left out."""
    listed = [
        (payout, entry)
        for payout in payouts
        if (payout.game, payout.currency) == (result.draw.game, result.draw.currency)
        and payout.server_seed_hash == result.draw.commitment
        and (entry := result.by_number.get(payout.nonce))
        and (entry.key, entry.stake_minor) == (key_of(payout.client_seed), payout.stake_minor)
        and entry.picks == (payout.picks or ())
    ]
    outcomes = result.outcomes_of([entry for _, entry in listed])
    return [
        replace(
            p, amount_minor=str(result.amount_minor(e)), pay100=result.pay100(e), outcome=outcome
        )
        for (p, e), outcome in zip(listed, outcomes, strict=True)
    ]


def _listed(ticket: Acceptance, result: Result) -> Entry | None:
    """Finds the ticket on the draw's list, which was published before the balls.

    It is missing if the draw was cancelled, or if a restore lost it until the list was fixed.
    """
    entry, own = result.by_number.get(ticket.nonce), entry_of(ticket)
    if entry is None or entry.key != own.key:
        return None
    if entry != own:
        raise HoldError(
            HoldReason.ROW_DAMAGED,
            f"ticket {ticket.nonce} of draw {ticket.draw_id} is not as the draw's list has it; "
            "run `fairsettle replay`, then again with --apply",
        )
    return entry


def _payout(
    order: Received, t: Acceptance, entry: Entry, outcome: Outcome, result: Result, now: datetime
) -> Payout:
    amount_minor = str(result.amount_minor(entry))
    # Positional, as in `settlement.decide`, since keywords would double this call's cost.
    return Payout(
        verdict_id(t.wallet_id, t.bet_id), t.wallet_id, t.bet_id, t.player_id, t.game,
        t.currency, t.stake_minor, amount_minor, result.pay100(entry), outcome,
        t.server_seed_hash, t.client_seed, t.nonce, order.source, now, t.placed_at, t.picks,
        t.round_id, t.funding, t.metadata, t.traceparent, t.draw_id,
    )  # fmt: skip


def _refund(order: Received, sold: Sold, draw: Draw, now: datetime) -> Rejection:
    ticket, reason, detail = sold.ticket, Reason.DRAW_CLOSED, "the draw closed without this ticket"
    if draw.state is State.CANCELLED:
        reason = Reason.DRAW_CANCELLED
        detail = f"the draw was cancelled, because {draw.cancelled_because}"
    echoed = (
        *("wallet_id", "bet_id", "player_id", "game", "currency", "stake_minor", "draw_id"),
        *("server_seed_hash", "nonce", "round_id", "funding", "metadata", "traceparent"),
    )
    return Rejection(
        **{name: getattr(ticket, name) for name in echoed},
        event_id=verdict_id(ticket.wallet_id, ticket.bet_id),
        reason=reason,
        detail=detail,
        refund=True,
        fingerprint=sold.fingerprint,
        source=order.source,
        rejected_at=now,
        raw=b"",
    )
