"""A segment's verdicts and adjustments as Arrow tables. The columns are those of its files."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import asdict, replace

from worker.core.events.answers import Adjustment, Event, Payout, Source, Verdict, metadata_as_text
from worker.core.events.erasure import Erasures
from worker.core.events.identity import (
    ALL_CONTENT_FIELDS,
    CANCEL_FINGERPRINT,
    ERASED_FINGERPRINT,
    fingerprint_content,
)
from worker.core.rtp.groups import Corrections, Group
from worker.core.rtp.periods import BY_DAY, Split
from worker.stores.ledger.archived_bets import Index, Used, player_hash
from worker.stores.ledger.reconciliation import Selection
from worker.stores.ledger.rows import adjustment_from_row, card_numbers, verdict_from_row
from worker.stores.ledger.segments import Kind

Table = pa.Table

_TEXT, _TIME, _MINOR = pa.string(), pa.timestamp("us", "UTC"), pa.decimal128(38)
_NUMBERS = pa.list_(pa.uint8())
_SHARED = {
    **{"wallet_id": _TEXT, "bet_id": _TEXT, "player_id": _TEXT, "decided_at": _TIME},
    **{"event_id": _TEXT, "game": _TEXT, "currency": _TEXT},
    **{"source_partition": pa.int32(), "source_epoch": pa.int32(), "source_offset": pa.int64()},
    **{"round_id": _TEXT, "funding": _TEXT, "metadata": _TEXT},
}
_VERDICT = {
    **{"stake_minor": _MINOR, "payout_minor": _MINOR},
    **{"pay100": pa.int32(), "outcome_count": pa.int16()},
    **dict.fromkeys(("card", "balls", "lines", "picks", "hits"), _NUMBERS),
    **{"server_seed_hash": _TEXT, "client_seed": _TEXT, "nonce": pa.int64(), "placed_at": _TIME},
    **{"reason": _TEXT, "detail": _TEXT, "fingerprint": _TEXT, "raw": pa.binary()},
    **{"traceparent": _TEXT, "draw_id": _TEXT},
}
_ADJUSTMENT = {
    **{"amount_minor": _MINOR, "reason": _TEXT},
    **{"sequence": pa.int32(), "pay100": pa.int32(), "outcome": _TEXT},
}
SCHEMAS: dict[Kind, pa.Schema] = {
    "verdicts": pa.schema(_SHARED | _VERDICT),
    "adjustments": pa.schema(_SHARED | _ADJUSTMENT),
}
SUMMED_COLUMNS = (
    *("decided_at", "wallet_id", "game", "currency", "funding", "reason", "picks"),
    *("outcome_count", "stake_minor", "payout_minor", "source_epoch", "source_offset", "draw_id"),
    "nonce",
)
"""The columns of a verdict that `groups` and `corrections` need."""

# A player's bets lie together, so a history reads little and repeated values take little room.
_FILE_ORDER = [(name, "ascending") for name in ("wallet_id", "player_id", "source_offset")]
_BET_ORDER = [("source_epoch", "ascending"), ("source_offset", "ascending")]
_INDEXED_COLUMNS = ["event_id", "fingerprint", *ALL_CONTENT_FIELDS]
INDEX_COLUMNS = list(dict.fromkeys([*_INDEXED_COLUMNS, "wallet_id", "bet_id", "reason"]))
"""The columns of a verdict that `index_of` needs."""
_AT_ONCE = 4000
_PAGE_BYTES = 12 * 2**20


@dataclass(frozen=True)
class Contents:
    verdicts: pa.Table
    adjustments: pa.Table

    def select(self, selection: Selection) -> "Contents":
        return Contents(_select(self.verdicts, selection), _select(self.adjustments, selection))

    def select_rounds(self, selection: Selection) -> "Contents":
        """Selects verdicts, but keeps every adjustment.

        RTP counts an adjustment with its round, no matter when it was made.
        """
        return Contents(_select(self.verdicts, selection), self.adjustments)

    def from_place(self, source: Source) -> "Contents":
        """Leaves out the verdicts before this place."""
        epoch, offset = self.verdicts["source_epoch"], self.verdicts["source_offset"]
        within = pc.and_(pc.equal(epoch, source.epoch), pc.greater_equal(offset, source.offset))
        later = pc.or_(pc.greater(epoch, source.epoch), within)
        return Contents(self.verdicts.filter(later), self.adjustments)

    def groups(self, split: Split = BY_DAY) -> list[Group]:
        """Groups the verdicts."""
        keys = _group_keys(self.verdicts, split)
        counted = keys.group_by(keys.column_names, use_threads=False).aggregate([([], "count_all")])
        return [_group(split, **row) for row in counted.to_pylist()]

    def corrections(self, split: Split = BY_DAY) -> Corrections:
        """Files each adjustment under its round, if that is among the verdicts."""
        offsets = self.adjustments["source_offset"].combine_chunks()
        rounds = self.verdicts.filter(pc.is_in(self.verdicts["source_offset"], offsets))
        places = zip(*(rounds[f"source_{x}"].to_pylist() for x in ("epoch", "offset")), strict=True)
        groups = (_group(split, **row) for row in _group_keys(rounds, split).to_pylist())
        by_place = dict(zip(places, groups, strict=True))
        return [
            (by_place[place].adjusted_by(each), each)
            for each in adjustments_in(self.adjustments)
            if (place := (each.source.epoch, each.source.offset)) in by_place
        ]

    def round_groups(self, split: Split = BY_DAY) -> list[Group]:
        """Groups the verdicts, and files the adjustments under their rounds."""
        return self.groups(split) + [group for group, _ in self.corrections(split)]

    def money_groups(self, split: Split) -> list[Group]:
        """Groups the verdicts, and dates each adjustment by when it was made."""
        return self.groups(split) + [
            Group(
                "adjustment",
                period=split.period_of(a.adjusted_at),
                wallet_id=a.wallet_id,
                game=a.game,
                currency=a.currency,
                funding=a.funding or "cash",
            ).adjusted_by(a)
            for a in self.all_adjustments()
        ]

    def ticket_groups(self, selection: Selection, split: Split) -> list[Group]:
        """Groups tickets' payouts and adjustments in the selection, each by when it was made."""
        is_paid = pc.and_(self.verdicts["draw_id"].is_valid(), self.verdicts["reason"].is_null())
        paid = Contents(self.verdicts.filter(is_paid), _select(self.adjustments, selection))
        return paid.select(selection).groups(split) + [
            replace(group, period=split.period_of(adjustment.adjusted_at))
            for group, adjustment in paid.corrections(split)
        ]

    def all_adjustments(self) -> list[Adjustment]:
        return adjustments_in(self.adjustments)

    def pages(self) -> Iterator[list[Verdict]]:
        """Yields the verdicts in the order of their bets."""
        order = pc.sort_indices(self.verdicts, _BET_ORDER)
        for start in range(0, len(order), _AT_ONCE):
            yield verdicts_in(self.verdicts.take(order[start : start + _AT_ONCE]))

    def index(self) -> Index:
        return index_of(self.verdicts)


def index_of(table: pa.Table) -> Index:
    is_settled, of_round = table["reason"].is_null(), ["server_seed_hash", "nonce"]
    refused = table.select([*of_round, "wallet_id"]).filter(pc.invert(is_settled)).drop_null()
    named = table.select(_INDEXED_COLUMNS).filter(table["bet_id"].is_valid())
    return Index(
        ids=[_used(row) for page in named.to_batches(_AT_ONCE) for row in page.to_pylist()],
        players=_players(table),
        played=_runs(table.select(of_round).filter(is_settled)),
        refused=list(zip(*refused.to_pydict().values(), strict=True)),
    )


def index_of_erased(table: pa.Table) -> Index:
    """The part of the verdicts' index that an erasure changes: the players, and erased payouts."""
    erased = table.filter(pc.equal(table["client_seed"], ""))
    return index_of(erased)._replace(players=_players(table))


def from_events(kind: Kind, events: Sequence[Event]) -> pa.Table:
    """Makes a table of verdicts, or of adjustments. Reading it gives the same events back."""
    rows = list(map(_row, events))
    columns = [_column([row.get(f.name) for row in rows], f.type) for f in SCHEMAS[kind]]
    return pa.table(columns, SCHEMAS[kind])


def join(kind: Kind, tables: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables) if tables else SCHEMAS[kind].empty_table()


def by_day(table: pa.Table) -> Iterator[tuple[date, pa.Table]]:
    """Splits a table by the day in UTC, and puts each part in a file's order."""
    days = table["decided_at"].cast(pa.date32())
    for day in days.unique().sort():
        yield day.as_py(), table.filter(pc.equal(days, day)).sort_by(_FILE_ORDER)


def verdicts_in(table: pa.Table) -> list[Verdict]:
    return list(map(_verdict, table.to_pylist()))


def adjustments_in(table: pa.Table) -> list[Adjustment]:
    """Reads the adjustments, sorted so that each bet's are in sequence."""
    return list(map(_adjustment, table.sort_by("sequence").to_pylist()))


def events_in(kind: Kind, table: pa.Table) -> list[Event]:
    return [_event(kind, row) for row in table.to_pylist()]


def pages_in(kind: Kind, table: pa.Table) -> Iterator[list[Event]]:
    return (events_in(kind, page) for page in table.to_batches(_AT_ONCE))


def repaged(pages: Iterable[pa.Table], most_rows: int) -> Iterator[pa.Table]:
    """Makes pages of at most so many rows, or of fewer if the rows are large."""
    parts, rows, size = list[pa.Table](), 0, 0
    cut = (each.slice(at, most_rows) for each in pages for at in range(0, len(each), most_rows))
    for page in cut:
        if parts and (rows + len(page) > most_rows or size > _PAGE_BYTES):
            yield pa.concat_tables(parts)
            parts, rows, size = [], 0, 0
        parts.append(page)
        rows, size = rows + len(page), size + page.get_total_buffer_size()
    if parts:
        yield pa.concat_tables(parts)


def scrubbed(
    kind: Kind, pages: Iterable[pa.Table], player_ids: Collection[str | None], erasures: Erasures
) -> Iterator[pa.Table]:
    """Applies the erasures to the rows that have one of these ids.

    The rows that change come last, sorted anew. In a file's order, a row that stayed in its place
    would show between which two ids its player's had been.
    """
    wanted, moved = pa.array(player_ids, _TEXT), []
    for page in pages:
        clean, stays = [], np.ones(len(page), bool)
        if rows := pc.indices_nonzero(pc.is_in(page["player_id"], wanted)).to_pylist():
            for row, event in zip(rows, events_in(kind, page.take(rows)), strict=True):
                if (erased := erasures.scrub(event)) != event:
                    stays[row] = False
                    clean.append(erased)
        moved += [(key, from_events(kind, list(run))) for key, run in groupby(clean, _owner)]
        yield page.filter(stays) if clean else page
    yield from (rows for _, rows in sorted(moved, key=itemgetter(0)))


def _owner(event: Event) -> tuple[str, str]:
    return event.wallet_id or "", event.player_id or ""


def _players(table: pa.Table) -> set[int]:
    owners = table.group_by(["wallet_id", "player_id"], use_threads=False).aggregate([])
    return set(map(player_hash, *owners.to_pydict().values()))


def _row(event: Event) -> dict[str, Any]:
    row, source = asdict(event), event.source
    row["source_partition"], row["source_epoch"] = source.partition, source.epoch
    row["source_offset"], row["metadata"] = source.offset, metadata_as_text(event.metadata)
    if isinstance(event, Payout):
        outcome = event.outcome
        row["decided_at"], row["payout_minor"] = event.settled_at, event.amount_minor
        row["outcome_count"], row["card"] = outcome.count, card_numbers(outcome)
        row["balls"], row["lines"], row["hits"] = outcome.balls, outcome.lines, outcome.hits
    elif isinstance(event, Adjustment):
        row["decided_at"] = event.adjusted_at
        row["outcome"] = msgspec.json.encode(event.outcome).decode()
    else:
        row["decided_at"], row["reason"] = event.rejected_at, event.reason.value
    return row


def _used(row: dict[str, Any]) -> Used:
    if not (content := row["fingerprint"]):
        row["picks"] = row["picks"] and tuple(row["picks"])
        content = fingerprint_content(row) if row["client_seed"] else ERASED_FINGERPRINT
    return Used(row["event_id"], content, bool(row["funding"]) or content == CANCEL_FINGERPRINT)


def _event(kind: Kind, row: dict[str, Any]) -> Event:
    return _verdict(row) if kind == "verdicts" else _adjustment(row)


def _verdict(row: dict[str, Any]) -> Verdict:
    commitment = row["server_seed_hash"] and bytes.fromhex(row["server_seed_hash"])
    return verdict_from_row(
        row | {"event_id": bytes.fromhex(row["event_id"]), "commitment": commitment}
    )


def _adjustment(row: dict[str, Any]) -> Adjustment:
    return adjustment_from_row(row | {"adjusted_at": row["decided_at"]})


def _column(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if kind == _MINOR:
        return pa.array(values, _TEXT).cast(kind)
    if kind != _NUMBERS:
        return pa.array(values, kind)
    # A byte for each number is how Arrow lays out a list of them, and bytes convert far faster.
    packed = pa.array([None if each is None else bytes(each) for each in values], pa.binary())
    validity, offsets, data = packed.buffers()
    numbers = pa.Array.from_buffers(pa.uint8(), packed.total_values_length, [None, data])
    return pa.Array.from_buffers(kind, len(packed), [validity, offsets], children=[numbers])


def _select(table: pa.Table, selection: Selection) -> pa.Table:
    times = table["decided_at"]
    mask = pc.and_(pc.greater_equal(times, selection.since), pc.less(times, selection.until))
    for name, wanted in (("wallet_id", selection.wallet_id), ("game", selection.game)):
        if wanted is not None:
            mask = pc.and_(mask, pc.equal(table[name], wanted))
    return table.filter(mask)


def _group_keys(table: pa.Table, split: Split) -> pa.Table:
    is_in_hall = pc.and_(table["draw_id"].is_valid(), table["picks"].is_null())
    is_winner = pc.and_(is_in_hall, pc.greater(table["payout_minor"], pa.scalar(0, _MINOR)))
    return pa.table(
        {
            "at": pc.floor_temporal(table["decided_at"], split.minutes, "minute"),
            "stake": table["stake_minor"],
            "payout": table["payout_minor"],
            **{x: table[x].fill_null("") for x in ("reason", "wallet_id", "game", "currency")},
            "funding": table["funding"].fill_null("cash"),
            "is_ticket": table["draw_id"].is_valid(),
            "draw_id": table["draw_id"].fill_null(""),
            "winner": pc.if_else(is_winner, table["nonce"], -1).fill_null(-1),
            "spots": pc.list_value_length(table["picks"]).fill_null(0),
            "outcome_count": table["outcome_count"].fill_null(0),
        }
    )


def _group(
    split: Split, at: datetime, stake: Any, payout: Any, count_all: int = 1, **keys: Any
) -> Group:
    each = int(stake or 0)
    return Group(
        "rejection" if keys["reason"] else "payout",
        period=split.period_of(at),
        band=bisect_right(split.edges, each),
        stake_mod_100=each % 100,
        answers=count_all,
        without_stake=count_all if stake is None else 0,
        stake_minor=count_all * each,
        stake_squares=count_all * each**2,
        amount_minor=count_all * int(payout or 0),
        **keys,
    )


def _runs(rounds: pa.Table) -> list[tuple[str, int, int]]:
    """Finds each seed's runs of consecutive nonces, as (commitment, first, last)."""
    if not rounds:
        return []
    seeds = rounds["server_seed_hash"].combine_chunks().dictionary_encode()
    seed, nonce = seeds.indices.to_numpy(), rounds["nonce"].to_numpy()
    order = np.lexsort((nonce, seed))
    seed, nonce = seed[order], nonce[order]
    breaks = np.flatnonzero((np.diff(seed) != 0) | (np.diff(nonce) != 1))
    firsts, lasts = np.append(0, breaks + 1), np.append(breaks, len(nonce) - 1)
    names = seeds.dictionary.take(seed[firsts]).to_pylist()
    return list(zip(names, nonce[firsts].tolist(), nonce[lasts].tolist(), strict=True))
