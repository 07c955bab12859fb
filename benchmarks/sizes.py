"""How much each part does. The defaults are the sizes that the targets are stated for."""

from dataclasses import dataclass, field


def _size(default, meaning):
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Sizes:
    players: int = _size(10_000, "players, wherever --seeds does not apply")
    bets: int = _size(300_000, "backlog, binary, transparency: bets at a turn; a third warm up")
    backlog_turns: int = _size(5, "backlog, transparency: turns of each contender")
    turns: int = _size(3, "other parts: turns of each contender; latency has one more")
    turn_bets: int = _size(100_000, "history, partitions, bare COPY: bets at each turn")
    partitions: int = _size(128, "partitions: the larger number of them")
    seconds: int = _size(10, "the time that a load, or idleness, is watched for")
    rows: int = _size(10_000_000, "scale: the larger ledger; the smaller is a tenth")
    scale_bets: int = _size(200_000, "scale: bets settled on a ledger at each turn")
    history_rows: int = _size(1_000_000, "history: the larger ledger; the smaller is a tenth")
    growth_bets: int = _size(300_000, "growth: the longer history; the shorter is a tenth")
    erasures: int = _size(
        5000, "growth: the larger number of past erasures; the smaller is a tenth"
    )
    backlog: int = _size(3_000_000, "memory, replay: the larger backlog; the smaller is a tenth")
    seeds: int = _size(1_000_000, "memory, replay: active seeds in the larger backlog")
    hall_cards: int = _size(100_000, "hall: its cards, and the solo bets that it is held against")
    cycles: int = _size(10, "archive: cycles of settling and archiving; at least 4")
    cycle_bets: int = _size(1_000_000, "archive: bets settled in each cycle")


SMALL = {
    "players": 1000,
    "bets": 20_000,
    "backlog_turns": 1,
    "turns": 1,
    "turn_bets": 10_000,
    "partitions": 8,
    "seconds": 2,
    "rows": 200_000,
    "scale_bets": 10_000,
    "history_rows": 100_000,
    "growth_bets": 20_000,
    "erasures": 200,
    "backlog": 30_000,
    "seeds": 10_000,
    "hall_cards": 3000,
    "cycles": 4,
    "cycle_bets": 20_000,
}
