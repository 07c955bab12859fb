"""`fairsettle audit`: the monitor's checks, on any engine's exported rounds."""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import click

from worker.cli.audit.report import as_document, show
from worker.cli.audit.spots import with_spots
from worker.cli.known_games import game_named, table_named
from worker.cli.options import read_with
from worker.cli.output import json_option, print_json, printable
from worker.core.drift.audit import Audit
from worker.core.drift.budget import ROUNDS_PER_FALSE_ALARM
from worker.core.drift.checks import coverage
from worker.core.drift.rounds import Rounds
from worker.core.events.fields import FieldError
from worker.files.amounts import AmountFormat
from worker.files.played import NOT_ROUNDS, ROLES, Exported, Played, read_exported
from worker.files.source import FileError
from worker.settings.false_alarms import read_budget

_BATCH = 10_000
_RTP = re.compile(r"([0-9]*[.,]?[0-9]+)\s*(%?)")


def _rtp(value: object) -> float:
    if found := _RTP.fullmatch(str(value).strip()):
        number = found[1].replace(",", ".")
        ratio = float(f"{number}e-2" if found[2] or float(number) > 2 else number)
        if 0.1 <= ratio <= 2:
            return ratio
    raise FieldError("must be from 10% to 200%, written as 96.66, 96.66% or 0.9666")


def _column_options(command: Callable[..., None]) -> Callable[..., None]:
    for role in reversed(ROLES):
        text = f"The column that holds the {role}, or its dotted path in JSON."
        command = click.option(f"--{role}-column", role + "_name", metavar="NAME", help=text)(
            command
        )
    return command


@click.command()
@click.argument("file")
@click.option("--game", "game_id", metavar="GAME", help="Check against this game's paytable.")
@click.option("--spots", type=int, metavar="N", help="Keno: the picks of rounds that give none.")
@click.option("--rtp", type=read_with(_rtp, "rtp"), help="A claimed RTP: 96.66, 96.66% or 0.9666.")
@click.option(
    "--top-prize",
    type=click.FloatRange(min=1),
    metavar="X",
    help="With --rtp: the highest multiplier, which lets a low return be tested too.",
)
@click.option(
    "--exact-payouts",
    is_flag=True,
    help="With --top-prize: payouts are not rounded down, so allow nothing for that.",
)
@click.option(
    "--false-alarms",
    "rounds_per_false_alarm",
    type=read_with(read_budget, "budget"),
    default=f"1 per {ROUNDS_PER_FALSE_ALARM:,} rounds",
    show_default=True,
    help="How many to allow on honest play, also as '1 per year at 1000 bets/s'.",
)
@_column_options
@click.option(
    "--options-column",
    "option_names",
    metavar="NAME",
    multiple=True,
    help="A column that holds a player's option, such as the risk or target. May be repeated.",
)
@click.option("--rows", "rows_at", metavar="PATH", help="The JSON array that holds the rounds.")
@click.option(
    "--decimals",
    type=click.IntRange(0, 30),
    default=0,
    help="Amounts are in major units with this many decimals: 2 reads 2.50 as 250.",
)
@click.option("--decimal-mark", type=click.Choice([".", ","]), help="Settles what 1,250 means.")
@json_option
def command(
    file: str,
    game_id: str | None,
    spots: int | None,
    rtp: float | None,
    top_prize: float | None,
    exact_payouts: bool,
    rounds_per_false_alarm: int,
    option_names: tuple[str, ...],
    rows_at: str | None,
    decimals: int,
    decimal_mark: str | None,
    as_json: bool,
    **columns: str | None,
) -> None:
    """Test a file of played rounds for drift. Exits 1 if there is any.

    FILE is CSV or JSON in play order, or - for standard input. It needs stake_minor and
    payout_minor, and may have player_id, currency, wallet_id and game. Keno needs spots or picks.
    The worker's payout events are read as they are. With neither --game nor --rtp, no paytable
    is assumed.
    """
    if game_id is not None and rtp is not None:
        raise click.UsageError("give --game or --rtp, not both: a game has its own RTP")
    if top_prize is not None and (rtp is None or not rtp < top_prize < math.inf):
        raise click.UsageError("--top-prize needs --rtp, and must be a multiplier above it")
    if exact_payouts and top_prize is None:
        raise click.UsageError(
            "--exact-payouts needs --rtp and --top-prize: only that test allows for rounding"
        )
    if option_names and game_id is not None:
        raise click.UsageError("give --game or --options-column, not both: a game has no options")
    game = None if game_id is None else game_named(game_id)
    if spots is not None:
        if game is None:
            raise click.UsageError("--spots needs --game, to name a keno game")
        table_named(game, spots)
    tables = game.tables() if game else []
    places = {table.spots: place for place, table in enumerate(tables) if table.spots}
    names = {role: name for role in ROLES if (name := columns[role + "_name"])}
    options = () if game else option_names or ("options",)
    rows = read_exported(file, names, AmountFormat(decimals, decimal_mark), options, rows_at)
    rows = _with_named(file, rows, names, option_names)
    rounded = 0
    skipped: Counter[str] = Counter()
    audit = Audit(rounds_per_false_alarm=rounds_per_false_alarm)
    rows = _rounds_only(rows, game_id, skipped)
    if game and game.takes_picks:
        rows = with_spots(file, rows, game, spots)
    for label, numbers, batch in _batches(rows, game_id):
        played = [row.played for row in batch]
        rounded += sum(row.multiplier is not None for row in batch)
        lines, _, stakes, payouts, players, currencies, wallets, *_ = zip(*played, strict=True)
        rounds = Rounds(
            game=label,
            wallet_ids=[wallet or "" for wallet in wallets],
            player_ids=players,
            currencies=[currency or "" for currency in currencies],
            stakes_minor=stakes,
            payouts_minor=payouts,
            tables=tables,
            table_index=[places.get(row.spots or 0, 0) for row in played],
            claimed_rtp=rtp,
            top_prize=top_prize,
            exact_payouts=exact_payouts,
            multipliers=[_multiplier(row) for row in batch],
            options=[_options_label(row) for row in batch],
        )
        audit.add(rounds, numbers, lines)
    if not audit.totals:
        others = "".join(f", {count:,} skipped as {kind}" for kind, count in skipped.items())
        raise FileError(file, None, f"holds no rounds to check{others}")

    checks = coverage(
        tables=bool(tables), rtp=bool(rtp), top_prize=bool(top_prize), players=audit.has_players
    )
    document = as_document(audit, checks, game_id, rtp, skipped)
    document |= {"top_prize": top_prize, "exact_payouts": exact_payouts, "rounded_rounds": rounded}
    if as_json:
        print_json(document)
    else:
        show(document, decimals)
    if audit.alarms:
        sys.exit(1)


def _with_named(
    file: str, rows: Iterable[Exported], names: dict[str, str], option_names: Sequence[str]
) -> Iterator[Exported]:
    """Passes the rows on, and raises at the end if a column that the user named was always empty.

    A misspelt optional column would otherwise switch a check off silently.
    """
    unseen = {2 + ROLES.index(role): (role, name) for role, name in names.items()}
    unseen |= {2 + len(ROLES) + n: ("options", name) for n, name in enumerate(option_names)}
    row = None
    for row in rows:
        if unseen:
            values = (*row.played, *row.options)
            unseen = {place: column for place, column in unseen.items() if values[place] is None}
        yield row
    if row is None:
        return  # the caller says that the file holds no rounds
    for role, name in unseen.values():
        problem = f"no row has a value under '{printable(name)}'; check --{role}-column"
        raise FileError(file, None, problem)


def _rounds_only(
    rows: Iterable[Exported], game_id: str | None, skipped: Counter[str]
) -> Iterator[Exported]:
    for exported in rows:
        row = exported.played
        if row.kind in NOT_ROUNDS:
            skipped[row.kind] += 1
        # Filter only the worker's own events by game: other exports may name it differently.
        elif game_id and row.kind == "payout" and row.game not in (None, game_id):
            skipped["other_game"] += 1
        else:
            yield exported


def _batches(
    rows: Iterable[Exported], game_id: str | None
) -> Iterator[tuple[str, list[int], list[Exported]]]:
    """Yields batches of one game each: its label, the rounds' numbers, and the rows.

    Mixed together, two fair games with different stakes would look like one rigged game.
    """
    numbered = enumerate(rows, 1)
    while True:
        games: defaultdict[str, tuple[list[int], list[Exported]]] = defaultdict(lambda: ([], []))
        for number, row in islice(numbered, _BATCH):
            numbers, played = games[game_id or _label(row.played)]
            numbers.append(number)
            played.append(row)
        if not games:
            return
        for game, (numbers, played) in games.items():
            yield game, numbers, played


def _label(row: Played) -> str:
    """Names a round's game when no paytable is given. Each count of picks is a separate game."""
    spots = f"({row.spot_count} spots)" if row.spot_count else None
    return " ".join(filter(None, (row.game, spots)))


def _options_label(row: Exported) -> str:
    return " / ".join(value or "-" for value in row.options) if any(row.options) else ""


def _multiplier(row: Exported) -> float:
    if row.multiplier is None:
        return row.played.payout_minor / row.played.stake_minor
    return row.multiplier
