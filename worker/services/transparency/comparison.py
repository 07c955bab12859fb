"""Sets the log's entries against those of the ledger and the archive, in a temporary file."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from worker.core.draws.witnessing import draw_id_in
from worker.core.transparency.entries import EVENT_KINDS, Kind, kind_of, lasting_part, second_of
from worker.stores.transparency.journal import BetName

_SUBJECTS = {Kind.VERDICT: "verdict", Kind.ADJUSTMENT: "adjustment"}
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE logged (lasting PRIMARY KEY, entry, place, is_due) WITHOUT ROWID;
    CREATE TABLE held (lasting, entry, is_erased, wallet_id, bet_id, holder);
    CREATE TABLE unheld (entry PRIMARY KEY, place, wallet_id, bet_id) WITHOUT ROWID;
    CREATE INDEX unheld_bets ON unheld (bet_id, wallet_id);
"""
_UNLOGGED = "FROM held WHERE lasting NOT IN (SELECT lasting FROM logged)"


class Difference(Struct, frozen=True, kw_only=True):
    kind: Literal["altered", "removed", "not_in_log", "unreadable", "log_altered"]
    detail: str
    wallet_id: str | None = None
    bet_id: str | None = None
    draw_id: str | None = None
    decided_at: datetime | None = None
    index: int | None = None
    """Of the log's entry."""
    held_in: str | None = None
    """`ledger`, or a file of the archive."""


class Held(NamedTuple):
    entry: bytes
    is_erased: bool
    wallet_id: str | None
    bet_id: str | None
    holder: str


class Comparison:
    def __init__(self) -> None:
        self._spool = sqlite3.connect("", check_same_thread=False)
        self._spool.executescript(_TABLES)

    def close(self) -> None:
        self._spool.close()

    def add_logged(self, entries: Iterable[tuple[int, bytes]], *, is_due: bool) -> None:
        """An entry is due if it was logged before the ledger was read, which must then have it."""
        rows = ((lasting_part(entry), entry, index, is_due) for index, entry in entries)
        self._spool.executemany("INSERT OR IGNORE INTO logged VALUES (?, ?, ?, ?)", rows)

    def add_held(self, held: Iterable[Held]) -> None:
        rows = ((lasting_part(each.entry), *each) for each in held)
        self._spool.executemany("INSERT INTO held VALUES (?, ?, ?, ?, ?, ?)", rows)

    def any_unlogged(self) -> bool:
        return self._spool.execute(f"SELECT 1 {_UNLOGGED} LIMIT 1").fetchone() is not None

    def find_unheld(self) -> int | None:
        """Finds the entries that nothing holds. Returns the earliest one's second, if any."""
        self._spool.execute("CREATE INDEX held_entries ON held (lasting)")
        self._spool.execute(
            "INSERT INTO unheld (entry, place) SELECT entry, place FROM logged "
            "WHERE is_due AND lasting NOT IN (SELECT lasting FROM held)"
        )
        entries = self._spool.execute("SELECT entry FROM unheld")
        return min((second_of(entry) for (entry,) in entries), default=None)

    def name_unheld(self, named: Iterable[tuple[bytes, BetName]]) -> bool:
        """Takes the bets' ids of some entries. Returns whether any more are wanted."""
        rows = ((*bet, entry) for entry, bet in named)
        self._spool.executemany("UPDATE unheld SET wallet_id = ?, bet_id = ? WHERE entry = ?", rows)
        unnamed = self._spool.execute("SELECT 1 FROM unheld WHERE bet_id IS NULL LIMIT 1")
        return unnamed.fetchone() is not None

    def differences(self) -> Iterator[Difference]:
        """Call `find_unheld` first."""
        ask, columns = self._spool.execute, "held.entry, is_erased, wallet_id, bet_id, holder"
        for *row, index in ask(
            f"SELECT {columns}, place FROM held JOIN logged USING (lasting) "
            "WHERE held.entry <> logged.entry AND NOT is_erased"
        ):
            what = "has another player, client seed, metadata or message than was logged"
            yield _difference("altered", Held(*row), what, index)
        for row in ask(
            f"SELECT {columns} FROM held WHERE lasting IN (SELECT lasting FROM logged) "
            "GROUP BY lasting HAVING count(*) > 1"
        ):
            yield _difference("not_in_log", Held(*row), "is held more than once", None)
        for held in map(Held._make, ask(f"SELECT {columns} {_UNLOGGED}")):
            if (index := self._take_original(held)) is None:
                yield _difference("not_in_log", held, "is not in the log", None)
            else:
                yield _difference("altered", held, "is not as it was logged", index)
        for entry, index, *bet in ask("SELECT * FROM unheld ORDER BY place"):
            gone = Held(entry, False, bet[0], bet[1], "")
            yield _difference("removed", gone, "is in the log, and nowhere else", index)

    def _take_original(self, held: Held) -> int | None:
        """Finds an entry of the same bet and kind that nothing holds, and strikes it off."""
        found = self._spool.execute(
            "SELECT entry, place FROM unheld WHERE bet_id = ? AND wallet_id = ? "
            "AND substr(entry, 1, 1) = ?",
            (held.bet_id, held.wallet_id, kind_of(held.entry)),
        ).fetchone()
        if found:
            self._spool.execute("DELETE FROM unheld WHERE entry = ?", found[:1])
        return found and int(found[1])


def _difference(
    kind: Literal["altered", "removed", "not_in_log"], held: Held, what: str, index: int | None
) -> Difference:
    is_event = kind_of(held.entry) in EVENT_KINDS
    return Difference(
        kind=kind,
        detail=f"the {_SUBJECTS.get(Kind(kind_of(held.entry)), 'step of the draw')} {what}",
        wallet_id=held.wallet_id,
        bet_id=held.bet_id,
        draw_id=None if is_event else draw_id_in(held.entry),
        decided_at=datetime.fromtimestamp(second_of(held.entry), UTC),
        index=index,
        held_in=held.holder or None,
    )
