"""Prints a shared draw, and the result of checking its public record."""

from datetime import UTC

from msgspec.structs import astuple
from rich.text import Text

from worker.cli.known_games import known_rules
from worker.cli.money import money
from worker.cli.output import print_checks, print_json, printable, stdout, warn
from worker.cli.tables import labelled
from worker.core.draws.public import check_record, doubts_about
from worker.core.draws.record import Draw, Pot
from worker.files.draw_records import read_draw_record

_MOST_WINNERS = 10


def print_draw(draw: Draw) -> None:
    facts = labelled()
    price = f", at {money(draw.price_minor, draw.currency)} each" if draw.price_minor else ""
    closes_at = (draw.closed_at or draw.closes_at).astimezone(UTC)
    rows = {
        "Draw": draw.draw_id,
        "Game": f"{draw.game} in {draw.currency}{price}",
        "State": f"{draw.state}, because {draw.cancelled_because}"
        if draw.cancelled_because
        else draw.state,
        "Closes": f"{closes_at:%Y-%m-%d %H:%M:%S} UTC",
        "Only for": draw.wallets and ", ".join(draw.wallets),
        "Prize cap": draw.prize_cap_minor and _cap(draw, draw.prize_cap_minor),
        "Commitment": draw.commitment,
        "Beacon": draw.beacon and f"round {draw.beacon.round}",
        "Witnesses": draw.witnessing
        and ", ".join(k.partition("+")[0] for k in draw.witnessing.witnesses),
        "Tickets": f"{draw.ticket_count:,}",
        "Sales": money(draw.sales_minor, draw.currency),
        "Server seed": draw.server_seed,
        "Balls": draw.balls and " ".join(map(str, draw.balls)),
    }
    for name, value in rows.items():
        if value:
            facts.add_row(name, Text(printable(value)))
    for stage in draw.stages:
        more = " and others" if stage.winners[_MOST_WINNERS:] else ""
        cards = ", ".join(map(str, stage.winners[:_MOST_WINNERS])) + more
        won = f"{money(stage.prize_minor, draw.currency)} on call {stage.call}, to card {cards}"
        unwon = f"not won within {stage.call} calls"
        name = stage.name[:1].upper() + stage.name[1:]  # capitalize() would spoil "letter T"
        facts.add_row(Text(printable(name)), Text(won if cards else unwon))
    if draw.jackpot:
        facts.add_row("Jackpot", Text(_pot(draw, draw.jackpot)))
    if draw.balls and draw.house_minor:
        facts.add_row("House", Text(money(draw.house_minor, draw.currency)))
    stdout.print(facts)


def _cap(draw: Draw, cap_minor: str) -> str:
    cut = f", which kept back {money(draw.cut_minor or 0, draw.currency)}"
    return money(cap_minor, draw.currency) + cut * (draw.cut_minor not in (None, "0"))


def _pot(draw: Draw, pot: Pot) -> str:
    before, added, paid, after = (money(each, draw.currency) for each in astuple(pot))
    return f"{before}, {added} added, {paid} paid, {after} left" if draw.balls else before


def verify_draw(path: str, expected_commitment: str | None, as_json: bool) -> bool:
    """Checks a public record, prints the result, and returns whether every check passed."""
    record, known = read_draw_record(path), known_rules()
    checks = check_record(record, known, expected_commitment)
    warning = " ".join(doubts_about(record, known)) or None
    holds = all(check.holds for check in checks)
    if as_json:
        listed = [check._asdict() for check in checks]
        print_json({"draw_id": record.draw_id, "ok": holds, "checks": listed, "warning": warning})
        return holds
    print_draw(record)
    stdout.print()
    print_checks(checks)
    if warning:
        warn(warning.removesuffix("."))
    return holds
