"""A draw's public record, and the check that anyone can make of it."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from worker.core.draws.beacon import QUICKNET
from worker.core.draws.record import MOST_CARDS, Draw, Entry, State, are_in_order, digest_of
from worker.core.draws.result import play
from worker.core.draws.stuck import rests_on_a_relay, why_stuck
from worker.core.draws.witnessing import is_witnessed, timely_witnesses
from worker.core.errors import FairsettleError
from worker.core.events.bet import MAX_CARDS
from worker.core.fair.draw import commitment
from worker.core.games.catalog import Game
from worker.core.games.definition import parse_rules
from worker.core.games.hall import Hall
from worker.core.transparency.receipts import Check

NO_BEACON = (
    "This draw has no beacon. Someone with the vault key and the database could have foreseen the "
    "balls for a list of tickets, and bought the last ticket to suit them."
)
_OTHER_BEACON = "The beacon is not drand's quicknet. Whoever has its key could foresee the balls."
_ON_A_RELAYS_WORD = (
    "The draw was cancelled after its close, on a relay's word that it named a wrong chain. "
    "Compare the record's `real_chain` with what that beacon's makers publish."
)
_KEY = re.compile("[0-9a-f]{16}")  # with a line break, one could hide a ticket from the digest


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


def warning_of(draw: Draw) -> str | None:
    if draw.beacon is None:
        return NO_BEACON
    if rests_on_a_relay(draw.beacon):
        return _ON_A_RELAYS_WORD
    return None if draw.beacon.chain == QUICKNET else _OTHER_BEACON


def doubts_about(record: PublicRecord, known: Mapping[str, Game | Hall]) -> list[str]:
    """What `check_record` cannot rule out, with these games and halls known."""
    doubts = [warning] if (warning := warning_of(record)) else []
    if _known_as(_rules_of(record), known) is None:
        doubts.append(
            f"{record.game} is not built in or in FAIRSETTLE_GAMES_DIR, so its rules were taken "
            "from the record. Compare them with what players were offered."
        )
    if record.jackpot_paid_minor and record.jackpot_follows:
        doubts.append(
            "The pot before this draw was taken from the record. It must be the pot after draw "
            f"{record.jackpot_follows!r}."
        )
    return doubts


def check_record(
    record: PublicRecord, known: Mapping[str, Game | Hall], shown_commitment: str | None = None
) -> list[Check]:
    """Checks the record of a draw that was settled, or was cancelled after its close.

    The house wrote both the rules and their fingerprint, so an id in `known` is held to those
    rules. The result is recomputed only if every other check passes.
    """
    if record.state not in (State.SETTLED, State.CANCELLED) or record.tickets is None:
        raise FairsettleError(f"the draw is {record.state}, and only a settled one has a result")
    rules, tickets = _rules_of(record), record.tickets
    checks = [
        Check(
            f"The rules match their fingerprint{_shares(rules, record.currency)}",
            (rules.id, rules.fingerprint) == (record.game, record.fingerprint),
        ),
        Check(
            "The server seed matches the commitment",
            record.server_seed is not None and commitment(record.server_seed) == record.commitment,
        ),
        Check("The tickets match their digest", digest_of(tickets) == record.tickets_digest),
        Check("The tickets fit the rules, and add up to the sales", _fit(record, rules, tickets)),
    ]
    if same_id := _known_as(rules, known):
        is_same = same_id.fingerprint == rules.fingerprint
        checks.insert(1, Check(f"The rules are those of {rules.id}", is_same))
    if record.jackpot and record.state is State.SETTLED and not record.jackpot_follows:
        is_new = not int(record.jackpot.before_minor)
        checks.append(Check("The pot was empty, since no draw had it before", is_new))
    if shown_commitment is not None:
        checks.append(Check("It has the commitment given", shown_commitment == record.commitment))
    beacon = record.beacon
    if record.state is State.CANCELLED:
        is_stuck = bool(beacon and record.decided_at and why_stuck(beacon, record.decided_at))
        return [*checks, Check("Its beacon was wrong, so it could never have played", is_stuck)]
    if beacon:
        is_signed = beacon.chain.has_signed(beacon.round, beacon.signature or "")
        checks.append(Check(f"The beacon signed round {beacon.round}", is_signed))
        closed_second = max(record.closes_at, _closed_at(record)).timestamp()
        was_later = is_signed and closed_second < beacon.chain.due_second(beacon.round)
        checks.append(Check("That round was due after the close", was_later))
        if latest := beacon.latest_at_close:
            is_real = beacon.chain.has_signed(latest.round, latest.signature)
            claim = "The round that it names as the latest at the close is an earlier one"
            checks.append(Check(claim, is_real and beacon.is_unknown_at(latest)))
    if witnessing := record.witnessing:
        names = ", ".join(timely_witnesses(record, witnessing)) or "none"
        claim = (
            f"Most of its witnesses cosigned the list before that round: {names}. Compare their "
            f"keys with those that they publish: {', '.join(witnessing.witnesses)}"
        )
        checks.append(Check(claim, is_witnessed(record, witnessing)))
    if all(check.holds for check in checks):
        same = replace(
            play(record, rules, tickets, _closed_at(record)).draw, decided_at=record.decided_at
        )
        if record.guarantees_minor is None:  # release 0.2.0 did not write it
            same = replace(same, guarantees_minor=None)
        checks.append(
            Check("The balls, the winners and the prizes follow from these", same == record)
        )
    return checks


def _rules_of(record: PublicRecord) -> Game | Hall:
    return parse_rules(record.rules, "the record's rules")


def _known_as(rules: Game | Hall, known: Mapping[str, Game | Hall]) -> Game | Hall | None:
    """Release 0.2.0 let a hall have a solo game's id, so only like is compared with like."""
    same_id = known.get(rules.id)
    return same_id if isinstance(same_id, Hall) == isinstance(rules, Hall) else None


def _shares(rules: Game | Hall, currency: str) -> str:
    if not isinstance(rules, Hall):
        return ""
    shares = (
        f"{stage.name} {stage.share / 100:g}%"
        + (" or its guarantee" if currency in stage.guaranteed_minor else "")
        + (f" within {stage.within_calls} calls" if stage.within_calls else "")
        for stage in rules.stages
    )
    pot = rules.jackpot
    jackpot = f", jackpot {pot.share / 100:g}% within {pot.within_calls} calls" if pot else ""
    return f", and give these shares of the sales: {', '.join(shares)}{jackpot}"


def _closed_at(draw: Draw) -> datetime:
    return draw.closed_at or draw.closes_at


def _fit(draw: Draw, rules: Game | Hall, tickets: list[Entry]) -> bool:
    return (
        bool((tickets and draw.price_minor) or not isinstance(rules, Hall))
        and (draw.prize_cap_minor is None or not isinstance(rules, Hall))
        and are_in_order(tickets)
        and all(0 <= t.number <= MOST_CARDS - t.cards for t in tickets)
        and all(_fits(ticket, draw, rules) for ticket in tickets)
        and (len(tickets), sum(int(t.stake_minor) for t in tickets))
        == (draw.ticket_count, int(draw.sales_minor))
    )


def _fits(ticket: Entry, draw: Draw, rules: Game | Hall) -> bool:
    stake_minor = int(ticket.stake_minor)
    if not _KEY.fullmatch(ticket.key):
        return False
    if stake_minor < 1 or (
        draw.price_minor and stake_minor != ticket.cards * int(draw.price_minor)
    ):
        return False
    if isinstance(rules, Hall):
        return 1 <= ticket.cards <= MAX_CARDS and not ticket.picks
    is_ascending = list(ticket.picks) == sorted(set(ticket.picks))
    return ticket.cards == 1 and is_ascending and not rules.check_picks(ticket.picks)
