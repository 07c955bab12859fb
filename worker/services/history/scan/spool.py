"""What a replay must remember, kept in a temporary SQLite file so that its memory stays flat."""

import sqlite3
import sys
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec
from msgspec import Struct

from worker.core.errors import FairsettleError
from worker.core.events.answers import Adjustment, Event, Payout, Source, Verdict
from worker.core.events.seeds import SealedSeed
from worker.files.dump import Dumped
from worker.services.history.scope import place_of, source_at


class Case(Struct):
    """All that is known of one offset of the bets topic: its message, rows and events."""

    source: Source
    message: bytes | None = None
    """None if neither the topic nor the dump has it. A tombstone is empty."""
    row: Verdict | None = None
    events: list[Verdict] = []
    adjustment_rows: list[Adjustment] = []
    adjustment_events: list[Adjustment] = []
    lines_are_wrong: bool = False
    traceparent: str | None = None
    """The message's trace header."""
    schema_header: bytes | None = None


_ROWS_AT_ONCE = 500
_DIGEST_BYTES = 8
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -32768;
CREATE TABLE cases (partition INTEGER, place INTEGER, is_late INTEGER, body BLOB);
CREATE INDEX cases_in_order ON cases (partition, place);
CREATE TABLE verdicts (
    event_id TEXT, partition INTEGER, place INTEGER, commitment TEXT, nonce INTEGER, body BLOB
);
CREATE INDEX verdicts_by_id ON verdicts (event_id);
CREATE INDEX verdicts_by_nonce ON verdicts (commitment, nonce) WHERE commitment IS NOT NULL;
CREATE TABLE compared (partition INTEGER, place INTEGER, digests BLOB);
CREATE INDEX compared_in_order ON compared (partition, place);
CREATE TABLE wanted (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE seeds (commitment TEXT PRIMARY KEY, body BLOB) WITHOUT ROWID;
CREATE TABLE dump (
    partition INTEGER, offset INTEGER, timestamp_ms INTEGER, value BLOB,
    PRIMARY KEY (partition, offset)
);
"""
_encode = msgspec.json.Encoder().encode
_decode_case = msgspec.json.Decoder(Case).decode
_decode_event = msgspec.json.Decoder(Event).decode
_decode_verdict = msgspec.json.Decoder(Verdict).decode
_decode_seed = msgspec.json.Decoder(SealedSeed).decode


def digest(row: Verdict) -> bytes:
    return sha256(_encode(row)).digest()[:_DIGEST_BYTES]


def row_changed(partition: int) -> FairsettleError:
    return FairsettleError(
        f"a row of partition {partition} was changed after this run had compared it; find out who "
        "can write to the ledger, then run `fairsettle replay`"
    )


def _join(source: Source, parts: list[tuple[int, bytes]]) -> tuple[Case, bool]:
    walked = [_decode_case(body) for is_late, body in parts if not is_late]
    case = walked[0] if walked else Case(source)
    for event in (_decode_event(body) for is_late, body in parts if is_late):
        if isinstance(event, Adjustment):
            case.adjustment_events.append(event)
        else:
            case.events.append(event)
    return case, bool(walked)


class Spool:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # SQLite removes the file, even after SIGKILL
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add_cases(self, cases: Iterable[Case]) -> None:
        rows = [(c.source.partition, place_of(c.source), False, _encode(c)) for c in cases]
        self._db.executemany("INSERT INTO cases VALUES (?, ?, ?, ?)", rows)

    def add_late(self, events: Iterable[Event]) -> None:
        """Adds events that the scan met out of order. Each joins the case of its source."""
        rows = [(e.source.partition, place_of(e.source), True, _encode(e)) for e in events]
        self._db.executemany("INSERT INTO cases VALUES (?, ?, ?, ?)", rows)

    def add_compared(self, partition: int, start: int, rows: Iterable[Verdict]) -> None:
        """Keeps a digest of each row that the scan has seen, to hold a later read against."""
        digests = b"".join(map(digest, rows))
        self._db.execute("INSERT INTO compared VALUES (?, ?, ?)", [partition, start, digests])

    def compared(self, partition: int) -> Iterator[bytes]:
        """Yields those digests, in the order of their rows."""
        query = "SELECT digests FROM compared WHERE partition = ? ORDER BY place"
        for (digests,) in self._db.execute(query, [partition]):
            yield from (
                digests[at : at + _DIGEST_BYTES] for at in range(0, len(digests), _DIGEST_BYTES)
            )

    def require_compared(self, row: Verdict) -> None:
        query = (
            "SELECT digests FROM compared WHERE partition = ? AND place <= ? ORDER BY place DESC"
        )
        found = self._db.execute(query, [row.source.partition, place_of(row.source)]).fetchone()
        if not found or digest(row) not in found[0]:
            raise row_changed(row.source.partition)

    def hand_over(self) -> Iterator[tuple[str, list[Any]]]:
        """Yields all that a scan has added, for another spool's `take_in`."""
        for table in ("cases", "verdicts", "compared"):
            cursor = self._db.execute(f"SELECT * FROM {table} ORDER BY rowid")
            while rows := cursor.fetchmany(_ROWS_AT_ONCE):
                yield table, rows

    def take_in(self, table: str, rows: list[Any]) -> None:
        self._db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def count_cases(self) -> int:
        query = "SELECT count(*) FROM (SELECT DISTINCT partition, place FROM cases)"
        return int(self._db.execute(query).fetchone()[0])

    def cases(
        self, partition: int, start: int = -sys.maxsize, end: int = sys.maxsize
    ) -> Iterator[tuple[Case, bool]]:
        """Yields the partition's cases in order, each with whether the scan spooled it.

        One that the scan did not spool has only late events.
        """
        query = (
            "SELECT place, is_late, body FROM cases "
            "WHERE partition = ? AND place >= ? AND place < ? ORDER BY place, rowid"
        )
        for place, group in groupby(
            self._db.execute(query, [partition, start, end]), itemgetter(0)
        ):
            yield _join(source_at(partition, place), [part[1:] for part in group])

    def case_at(self, source: Source) -> Case:
        """Reads one case. It has no row if the scan found agreement there, or never got there."""
        query = "SELECT is_late, body FROM cases WHERE partition = ? AND place = ? ORDER BY rowid"
        parts = self._db.execute(query, [source.partition, place_of(source)]).fetchall()
        return _join(source, parts)[0]

    def places(self, partition: int, start: int, end: int) -> set[int]:
        """Finds the places in the range that have a case."""
        query = "SELECT place FROM cases WHERE partition = ? AND place >= ? AND place < ?"
        return {place for (place,) in self._db.execute(query, [partition, start, end])}

    def remember(self, verdicts: Iterable[Verdict]) -> None:
        """Keeps, for `recall`, verdicts that stand but may be missing from the ledger."""
        rows = [
            (
                *(v.event_id, v.source.partition, place_of(v.source)),
                *((v.server_seed_hash, v.nonce) if isinstance(v, Payout) else (None, None)),
                _encode(v),
            )
            for v in verdicts
        ]
        self._db.executemany("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?)", rows)

    def recall(self, event_id: str, nonce: tuple[str, int] | None) -> list[Verdict]:
        query = "SELECT body FROM verdicts WHERE event_id = ? OR (commitment = ? AND nonce = ?)"
        rows = self._db.execute(query, [event_id, *(nonce or (None, None))])
        return [_decode_verdict(body) for (body,) in rows]

    def want(self, names: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO wanted VALUES (?)", zip(names))

    def wants(self, *names: str) -> bool:
        """Whether any of these names is wanted. With no names, whether any name at all is."""
        where = f"WHERE name IN ({', '.join('?' * len(names))})" if names else ""
        return bool(self._db.execute(f"SELECT 1 FROM wanted {where} LIMIT 1", names).fetchone())

    def add_seeds(self, seeds: Iterable[SealedSeed]) -> None:
        rows = [(seed.commitment, _encode(seed)) for seed in seeds]
        self._db.executemany("INSERT OR REPLACE INTO seeds VALUES (?, ?)", rows)

    def seeds(self, commitments: Iterable[str]) -> dict[str, SealedSeed]:
        query = "SELECT * FROM seeds WHERE commitment IN (SELECT value FROM json_each(?))"
        rows = self._db.execute(query, [_encode(list(commitments)).decode()])
        return {commitment: _decode_seed(body) for commitment, body in rows}

    def all_seeds(self) -> Iterator[SealedSeed]:
        return (_decode_seed(body) for (body,) in self._db.execute("SELECT body FROM seeds"))

    def add_dump(self, messages: Iterable[Dumped]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO dump VALUES (?, ?, ?, ?)", messages)

    def dumped(self, partition: int, start: int, end: int) -> Iterator[tuple[int, bytes | None]]:
        return self._from_dump("offset, value", partition, start, end, "ORDER BY offset")

    def count_dumped(self, partition: int, start: int, end: int) -> int:
        return int(self._from_dump("count(*)", partition, start, end).fetchone()[0])

    def first_dumped(self, partition: int, end: int, since_ms: int = -1) -> int | None:
        stamped = f"AND timestamp_ms >= {since_ms:d}"
        first: int | None = self._from_dump("min(offset)", partition, 0, end, stamped).fetchone()[0]
        return first

    def last_dumped(self, partition: int, end: int, stamps_ms: range | None = None) -> int | None:
        stamped = ""
        if stamps_ms is not None:
            stamped = f"AND timestamp_ms BETWEEN {stamps_ms.start:d} AND {stamps_ms.stop - 1:d}"
        last: int | None = self._from_dump("max(offset)", partition, 0, end, stamped).fetchone()[0]
        return last

    def _from_dump(
        self, columns: str, partition: int, start: int, end: int, rest: str = ""
    ) -> sqlite3.Cursor:
        where = "partition = ? AND offset >= ? AND offset < ?"
        query = f"SELECT {columns} FROM dump WHERE {where} {rest}"
        return self._db.execute(query, [partition, start, end])
