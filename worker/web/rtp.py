"""The bodies of /v1/rtp and /v1/games."""

from collections.abc import Mapping

from worker.games.catalog import Game
from worker.ledger.alarms import list_alarms
from worker.ledger.database import Database
from worker.ledger.figures import trails, windows
from worker.ledger.games import all_games
from worker.ledger.totals import read_totals
from worker.settlement.totals import outcome_counts, returns


async def rtp_body(
    database: Database, games: Mapping[str, Game], wallet_id: str | None
) -> dict[str, object]:
    async with database.transaction("REPEATABLE READ") as tx:
        totals, alarms = await read_totals(tx, wallet_id), await list_alarms(tx, wallet_id)
        recent, trail = await windows(tx, wallet_id), await trails(tx, wallet_id)
        games = await all_games(tx, games)
    entries = [
        {
            "game": entry.game,
            "currency": entry.currency,
            "rounds": entry.rounds,
            "stake_minor": str(entry.stake_minor),
            "payout_minor": str(entry.payout_minor),
            "observed_rtp": entry.observed,
            "expected_rtp": entry.expected,
            "theoretical_rtp": entry.theoretical,
            "windows": {name: rtp._asdict() for name, rtp in recent.get(key, {}).items()},
            "trail": [rtp._asdict() for rtp in trail.get(key, [])],
        }
        for entry in returns(totals, games)
        for key in [(entry.game, entry.currency)]
    ]
    return {"returns": entries, "outcomes": outcome_counts(totals, games), "alarms": alarms}


async def games_body(database: Database, games: Mapping[str, Game]) -> dict[str, object]:
    """All that a client needs to derive a round and price it."""
    async with database.transaction() as tx:
        games = await all_games(tx, games)
    return {
        "games": [
            {
                "id": game.id,
                "kind": game.kind,
                "fingerprint": game.fingerprint,
                "pools": [pool._asdict() for pool in game.pools],
                "tables": [{"spots": t.spots, "pay100": t.pay100} for t in game.tables()],
            }
            for game in games.values()
        ]
    }
