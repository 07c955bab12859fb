"""A draw's public record, and the check that anyone can make of it."""

from datetime import datetime
from typing import Annotated, NamedTuple

from msgspec import Meta
from msgspec.structs import replace

from worker.core.draws.beacon import QUICKNET
from worker.core.draws.record import MOST_CARDS, Draw, Entry, State, are_in_order, digest_of
from worker.core.draws.result import settle
from worker.core.draws.stuck import rests_on_a_relay, why_stuck
from worker.core.errors import FairsettleError
from worker.core.fair.draw import commitment
from worker.core.games.catalog import Game
from worker.core.games.definition import parse_rules
from worker.core.games.hall import Hall

NO_BEACON = (
    "This draw has no beacon. Someone with the vault key and the database could have foreseen the "
    "balls for a list of tickets, and bought the last ticket to suit them."
)
_OTHER_BEACON = "The beacon is not drand's quicknet. Whoever has its key could foresee the balls."
_ON_A_RELAYS_WORD = (
    "The draw was cancelled after its close, on a relay's word that it named a wrong chain. "
    "Compare the record's `real_chain` with what that beacon's makers publish."
)


class PublicRecord(Draw, frozen=True, kw_only=True):
    """All that is needed to recompute a draw. It names no player."""

    rules: Annotated[str, Meta(description="The game file, in its canonical spelling.")]
    tickets: Annotated[list[Entry], Meta(description="Once it has closed.")] | None
    warning: Annotated[str, Meta(description="What the record cannot rule out.")] | None = None
    values: (
        Annotated[
            list[list[float]],
            Meta(description="On request: each card's worth before the first ball and after each."),
        ]
        | None
    ) = None


class Check(NamedTuple):
    claim: str
    holds: bool


def warning_of(draw: Draw) -> str | None:
    if draw.beacon is None:
        return NO_BEACON
    if rests_on_a_relay(draw.beacon):
        return _ON_A_RELAYS_WORD
    return None if draw.beacon.chain == QUICKNET else _OTHER_BEACON


def check_record(record: PublicRecord, shown_commitment: str | None = None) -> list[Check]:
    """Checks the record of a draw that was settled, or was cancelled after its close.

    The result is recomputed only if every other check passes.
    """
    if record.state not in (State.SETTLED, State.CANCELLED) or record.tickets is None:
        raise FairsettleError(f"the draw is {record.state}, and only a settled one has a result")
    rules, tickets = parse_rules(record.rules, "the record's rules"), record.tickets
    checks = [
        Check(
            "The rules are those that it opened with",
            (rules.id, rules.fingerprint) == (record.game, record.fingerprint),
        ),
        Check(
            "The server seed matches the commitment",
            commitment(record.server_seed or "") == record.commitment,
        ),
        Check("The tickets match their digest", digest_of(tickets) == record.tickets_digest),
        Check("The tickets fit the rules, and add up to the sales", _fit(record, rules, tickets)),
    ]
    if shown_commitment is not None:
        checks.append(Check("It has the commitment given", shown_commitment == record.commitment))
    beacon = record.beacon
    if record.state is State.CANCELLED:
        is_stuck = bool(beacon and record.decided_at and why_stuck(beacon, record.decided_at))
        return [*checks, Check("Its beacon was wrong, so it could never have played", is_stuck)]
    if beacon:
        is_signed = beacon.chain.has_signed(beacon.round, beacon.signature or "")
        checks.append(Check(f"The beacon signed round {beacon.round}", is_signed))
        was_later = is_signed and max(record.closes_at, _closed_at(record)) < beacon.due_at
        checks.append(Check("That round was due after the close", was_later))
        if latest := beacon.latest_at_close:
            is_real = beacon.chain.has_signed(latest.round, latest.signature)
            claim = "The round that it names as the latest at the close is an earlier one"
            checks.append(Check(claim, is_real and beacon.is_unknown_at(latest)))
    if all(check.holds for check in checks):
        right = settle(record, rules, tickets, _closed_at(record))
        same = replace(right, decided_at=record.decided_at, expected_minor=record.expected_minor)
        checks.append(
            Check("The balls, the winners and the prizes follow from these", same == record)
        )
    return checks


def _closed_at(draw: Draw) -> datetime:
    return draw.closed_at or draw.closes_at


def _fit(draw: Draw, rules: Game | Hall, tickets: list[Entry]) -> bool:
    return (
        bool(tickets or not isinstance(rules, Hall))
        and are_in_order(tickets)
        and all(0 <= t.number <= MOST_CARDS - t.cards for t in tickets)
        and all(_fits(ticket, draw, rules) for ticket in tickets)
        and (len(tickets), sum(int(t.stake_minor) for t in tickets))
        == (draw.ticket_count, int(draw.sales_minor))
    )


def _fits(ticket: Entry, draw: Draw, rules: Game | Hall) -> bool:
    stake_minor = int(ticket.stake_minor)
    if stake_minor < 1 or (
        draw.price_minor and stake_minor != ticket.cards * int(draw.price_minor)
    ):
        return False
    if isinstance(rules, Hall):
        return ticket.cards >= 1 and not ticket.picks
    is_ascending = list(ticket.picks) == sorted(set(ticket.picks))
    return ticket.cards == 1 and is_ascending and not rules.check_picks(ticket.picks)
