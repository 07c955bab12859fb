"""The bodies of /v1/rtp and /v1/games."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, TypedDict

from msgspec import Meta

from worker.core.events.answers import Digits
from worker.core.fair.draw import Pool, Scheme
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall, ShownJackpot, ShownStage
from worker.core.money import Decimals
from worker.core.rtp.figures import Rtp
from worker.core.rtp.returns import OutcomeCount, outcome_counts, returns
from worker.core.rtp.totals import Total, TotalKey, add_together
from worker.core.settlement.rules import Rules
from worker.services.controls.listing import ControlList, list_controls
from worker.stores.ledger.alarms import StoredAlarm, count_game_wide, list_alarms
from worker.stores.ledger.corrected_counts import CorrectedCounts
from worker.stores.ledger.figures import read_sums, trails, windows
from worker.stores.ledger.monitor import readable_games
from worker.stores.postgres.database import Database


class Band(TypedDict):
    """RTP over some rounds. `tolerance` is half the width of the 1.96-sigma band."""

    rounds: int
    observed_rtp: float
    expected_rtp: float
    tolerance: float


class GameReturn(TypedDict):
    """One game in one currency. `expected_rtp` allows for rounding, at the stakes played.
    `windows` has those of hour, day, 30d and all that hold a round. `trail` is cumulative.
    """

    game: str
    currency: str
    rounds: int
    stake_minor: Digits
    payout_minor: Digits
    observed_rtp: float
    expected_rtp: float
    theoretical_rtp: float
    windows: dict[str, Band]
    trail: list[Band]
    outcomes: list[OutcomeCount]


class DamagedReturn(TypedDict):
    """A game and currency whose totals have an impossible value, and so are not in `returns`."""

    game: str
    currency: str


class RtpReport(TypedDict):
    returns: list[GameReturn]
    outcomes: list[OutcomeCount]
    damaged: list[DamagedReturn]
    alarms: list[StoredAlarm]
    game_wide_alarms: Annotated[
        int, Meta(description="Open alarms that name no wallet. One wallet's `alarms` omit them.")
    ]


class DrawPool(TypedDict):
    """`size` consecutive numbers starting at `first`, of which `take` are drawn."""

    first: int
    size: int
    take: int


class Paytable(TypedDict):
    """Multipliers in hundredths, indexed by completed lines or by hits. Bingo has no `spots`."""

    spots: int | None
    pay100: tuple[int, ...]


class HallRules(TypedDict):
    min_players: int
    strips: bool
    stages: list[ShownStage]
    jackpot: ShownJackpot | None


class GameRules(TypedDict):
    id: str
    kind: Annotated[str, Meta(description="bingo, keno or hall. A hall has only tickets.")]
    scheme: Scheme
    fingerprint: str
    closed: Annotated[bool, Meta(description="For this wallet; to an operator, for all.")]
    pools: list[DrawPool]
    tables: Annotated[list[Paytable], Meta(description="A hall has none.")]
    lines: Annotated[
        list[tuple[int, ...]] | None,
        Meta(description="Solo bingo's: each line's or picture's cells, on a card row by row."),
    ]
    hall: HallRules | None


class GameList(TypedDict):
    games: list[GameRules]
    controls: Annotated[ControlList, Meta(description="A wallet sees those that bind it.")]


async def rtp_body(
    database: Database,
    games: Mapping[str, Game],
    wallet_id: str | None,
    counts: CorrectedCounts | None = None,
    decimals: Decimals | None = None,
) -> RtpReport:
    async with database.transaction("REPEATABLE READ") as tx:
        totals = (await read_sums(tx, wallet_id)).net
        alarms = await list_alarms(tx, wallet_id, decimals)
        # `read_sums` gives a damaged game and currency no amounts.
        damaged = {(key.game, key.currency) for key, total in totals.items() if total.rounds} - {
            (key.game, key.currency) for key, total in totals.items() if total.stake_minor
        }
        game_wide = await count_game_wide(tx)
        recent, trail = await windows(tx, wallet_id), await trails(tx, wallet_id)
        totals = add_together(totals, await (counts or CorrectedCounts()).moves(tx, wallet_id))
        games = await readable_games(tx, games)
    parts: defaultdict[tuple[str, str], dict[TotalKey, Total]] = defaultdict(dict)
    for each, total in totals.items():
        parts[each.game, each.currency][each] = total
    entries: list[GameReturn] = [
        {
            "game": entry.game,
            "currency": entry.currency,
            "rounds": entry.rounds,
            "stake_minor": str(entry.stake_minor),
            "payout_minor": str(entry.payout_minor),
            "observed_rtp": entry.observed,
            "expected_rtp": entry.expected,
            "theoretical_rtp": entry.theoretical,
            "windows": {name: _band(rtp) for name, rtp in recent.get(key, {}).items()},
            "trail": [_band(rtp) for rtp in trail.get(key, [])],
            "outcomes": outcome_counts(parts[key], games),
        }
        for entry in returns(totals, games)
        for key in [(entry.game, entry.currency)]
    ]
    return {
        "returns": entries,
        "outcomes": outcome_counts(totals, games),
        "damaged": [{"game": game, "currency": currency} for game, currency in sorted(damaged)],
        "alarms": alarms,
        "game_wide_alarms": game_wide,
    }


def games_body(rules: Rules, wallet_id: str | None) -> GameList:
    """Builds the body of /v1/games: what a client needs to offer, derive and price a round."""
    return {
        "games": [
            _game_rules(game, rules.is_closed(wallet_id, name))
            for name, game in rules.catalog.items()
        ],
        "controls": list_controls(rules, wallet_id),
    }


def _game_rules(game: Game | Hall, is_closed: bool) -> GameRules:
    hall: HallRules | None = None
    if isinstance(game, Hall):
        scheme, pools, tables = Scheme.STAKE, [Pool(1, game.balls, game.balls)], []
        hall = {
            "min_players": game.min_players,
            "strips": game.strips,
            "stages": [stage.shown(game.shape) for stage in game.stages],
            "jackpot": game.jackpot.shown() if game.jackpot else None,
        }
    else:
        scheme, pools, tables = game.scheme, list(game.pools), game.tables()
    return {
        "id": game.id,
        "kind": game.kind,
        "scheme": scheme,
        "fingerprint": game.fingerprint,
        "closed": is_closed,
        "pools": [{"first": p.first, "size": p.size, "take": p.take} for p in pools],
        "tables": [{"spots": t.spots, "pay100": t.pay100} for t in tables],
        "lines": None if isinstance(game, Hall) else list(game.named_lines.values()) or None,
        "hall": hall,
    }


def _band(rtp: Rtp) -> Band:
    return {
        "rounds": rtp.rounds,
        "observed_rtp": rtp.observed_rtp,
        "expected_rtp": rtp.expected_rtp,
        "tolerance": rtp.tolerance,
    }
