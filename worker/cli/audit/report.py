"""What `audit` found, for scripts and for people."""

from collections.abc import Mapping
from typing import Any

import rich.table
from rich import box
from rich.text import Text

from worker.cli.money import known_decimals
from worker.cli.output import printable, stdout
from worker.core.drift.audit import MOST_OPTIONS, Audit, Totals
from worker.core.drift.band import tolerance
from worker.core.drift.checks import Coverage
from worker.core.money import as_money

_MOST_ALARMS_SHOWN = 20
_MOST_GAMES_SHOWN = 20


def as_document(
    audit: Audit,
    checks: list[Coverage],
    game: str | None,
    claimed_rtp: float | None,
    skipped: Mapping[str, int],
) -> dict[str, Any]:
    currencies = [_currency(name, totals, bool(game)) for name, totals in audit.totals.items()]
    rounds = sum(row["rounds"] for row in currencies)
    games: list[dict[str, Any]] = [
        {
            "game": name or None,
            "rounds": seen.rounds,
            "least_shortfall": seen.least_shortfall(1 / audit.rounds_per_false_alarm),
            "rounding_allowance": seen.rounding_allowance,
        }
        for name, seen in audit.sensitivities.items()
    ]
    shortfalls = [row["least_shortfall"] for row in games]
    return {
        "rounds": rounds,
        # Amounts in different currencies cannot be added, so each RTP is weighted by its rounds.
        "observed_rtp": sum(row["observed_rtp"] * (row["rounds"] / rounds) for row in currencies),
        "verdict": "drift" if audit.alarms else "fair",
        "game": game,
        "claimed_rtp": claimed_rtp,
        "least_shortfall": None if None in shortfalls else max(shortfalls),
        "games": sorted(games, key=lambda row: -row["rounds"]),
        "alarms": [
            {
                "check": alarm.check,
                "round": number,
                "line": line,
                "game": alarm.game or None,
                "wallet_id": alarm.wallet_id or None,
                "player_id": alarm.player_id,
                "evidence": alarm.evidence,
            }
            for number, line, alarm in audit.alarms
        ],
        "alarm_count": audit.alarm_count,
        "rounds_per_false_alarm": audit.rounds_per_false_alarm,
        "checks": [check._asdict() for check in checks],
        "currencies": sorted(currencies, key=lambda row: row["currency"] or ""),
        "skipped": dict(skipped),
        "rounds_not_compared": audit.rounds_not_compared,
        "states_dropped": audit.states_dropped,
    }


def _currency(name: str, totals: Totals, has_table: bool) -> dict[str, Any]:
    return {
        "currency": name or None,
        "rounds": totals.rounds,
        "stake_minor": str(totals.stake_minor),
        "payout_minor": str(totals.payout_minor),
        "observed_rtp": totals.payout_minor / totals.stake_minor,
        "expected_rtp": totals.expected_minor / totals.stake_minor if has_table else None,
        "tolerance": tolerance(totals.variance, totals.stake_minor) if has_table else None,
    }


def show(document: dict[str, Any], places: int) -> None:
    """Prints the findings. `places` are the decimals of the file's amounts, if it has any."""
    totals = rich.table.Table(box=box.ROUNDED, border_style="dim", header_style="bold cyan")
    for heading in ("Currency", "Rounds", "RTP", "Expected", "95% band"):
        totals.add_column(heading, justify="right", overflow="fold")
    for row in document["currencies"]:
        expected = row["expected_rtp"] or document["claimed_rtp"]
        totals.add_row(
            row["currency"] or "-",
            f"{row['rounds']:,}",
            f"{row['observed_rtp']:.2%}",
            f"{expected:.2%}" if expected else "-",
            f"±{row['tolerance']:.2%}" if row["tolerance"] else "-",
        )
    stdout.print(totals)

    checks = rich.table.Table.grid(padding=(0, 2))
    for check in document["checks"]:
        ran = check["ran"]
        cells = check["check"], "ran" if ran else "not run", check["note"]
        checks.add_row(*cells, style=None if ran else "dim")
    stdout.print(checks)
    for kind, count in document["skipped"].items():
        stdout.print(f"Skipped as {kind}: {count:,}", style="dim")
    if rounded := document.get("rounded_rounds"):
        note = f"Amounts were rounded to whole minor units in {rounded:,} of the rounds."
        stdout.print(note, style="dim")
    if left_out := document["rounds_not_compared"]:
        stdout.print(
            f"stake_dependence follows {MOST_OPTIONS:,} sets of options, and left out "
            f"{left_out:,} rounds with others."
        )
    if document["states_dropped"]:
        stdout.print("To bound memory, the least suspect players were forgotten.", style="dim")

    stdout.print()
    for alarm in document["alarms"][:_MOST_ALARMS_SHOWN]:
        labels = ("game", "game"), ("wallet", "wallet_id"), ("player", "player_id")
        who = "".join(f", {name} {printable(alarm[key])}" for name, key in labels if alarm[key])
        if options := alarm["evidence"].get("options"):
            who += f", options {printable(options)}"
        where = f" at round {alarm['round']:,} (line {alarm['line']:,}){who}"
        stdout.print(Text.assemble((alarm["check"], "bold red"), where))
        stdout.print(f"  {alarm['evidence']['summary']}")
        if "payout_minor" in alarm["evidence"]:
            stdout.print(f"  {_amounts(alarm['evidence'], places)}")
    if (more := document["alarm_count"] - _MOST_ALARMS_SHOWN) > 0:
        stdout.print(f"and {more:,} more; see --json")
    for line in _shortfall_lines(document):
        stdout.print(line, soft_wrap=True)
    if document["alarms"]:
        verdict = ("drift", "bold red"), f" in {document['rounds']:,} rounds"
    else:
        verdict = (
            ("fair", "bold green"),
            f": no check that ran fired in {document['rounds']:,} rounds",
        )
    stdout.print(Text.assemble(*verdict))


def _amounts(evidence: dict[str, Any], places: int) -> str:
    currency = evidence["currency"]
    decimals = {currency: places} if places and currency else known_decimals()
    stake, paid = (
        as_money(evidence[f"{x}_minor"], currency, decimals) for x in ("stake", "payout")
    )
    return f"Staked {stake}, paid {paid}"


def _shortfall_lines(document: dict[str, Any]) -> list[str]:
    """Says how much could have been missing from the return without an alarm."""
    start, games = "Least shortfall that this file could have shown", document["games"]
    if not (document["game"] or document.get("top_prize")):
        return [f"{start}: none. To test for a low return, give --game, or --rtp and --top-prize."]
    lines = []
    for row in games[:_MOST_GAMES_SHOWN]:
        where = f" in {printable(row['game'] or 'rounds with no game')}" if len(games) > 1 else ""
        least, allowed = row["least_shortfall"], row["rounding_allowance"]
        if least is None:
            text = "none. These rounds could have passed if nothing had been paid."
        else:
            text = f"about {100 * least:.2f} points of RTP."
        if allowed >= 0.00005:
            text += f" Rounding down is allowed {100 * allowed:.2f} points"
            text += "; if payouts are not rounded, add --exact-payouts."
        lines.append(f"{start}{where}: {text}")
    if len(games) > _MOST_GAMES_SHOWN:
        lines.append(f"and {len(games) - _MOST_GAMES_SHOWN:,} smaller games; see --json")
    return lines
