"""Erasing players from one of the archive's files."""

from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from tests.core.events.test_erasure import KEYS, erasure, two_payouts
from worker.core.events.answers import Source
from worker.core.events.erasure import Erasures
from worker.stores.archive import store as module
from worker.stores.archive import tables
from worker.stores.archive.access import ArchiveError, DamagedFileError
from worker.stores.archive.store import Store
from worker.stores.ledger.archived_bets import player_hash
from worker.stores.ledger.players import Player

IDS = ["p-1", "p-3", "p-4", "p-5", "p-7"]  # their pseudonyms are in another order
ERASURES = Erasures([erasure(each, below=90, day=n) for n, each in enumerate(IDS)], KEYS)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_ROWS_PER_GROUP", 16)
    monkeypatch.setattr(module, "_ROWS_PER_PAGE", 5)
    model = replace(two_payouts()[0], settled_at=datetime(2026, 1, 1, tzinfo=UTC))
    events = [
        replace(model, player_id=f"p-{n % 10}", event_id=f"{n:032x}", source=Source(0, n))
        for n in range(100)
    ]
    store = Store(str(tmp_path))
    (file,) = store.write_table("s", "verdicts", tables.from_events("verdicts", events))
    return store, file, tables.verdicts_in(store.read_table(file))


def test_erased_rows_leave_their_place_and_every_row_is_still_found(stored):
    store, file, events = stored
    copy = store.erase("s", file, IDS, ERASURES)

    kept = [event for event in events if not ERASURES.covers(event)]
    moved = [ERASURES.scrub(event) for event in events if ERASURES.covers(event)]
    moved.sort(key=lambda event: event.player_id)
    assert (len(moved), tables.verdicts_in(store.read_table(copy))) == (45, kept + moved)
    for name in {event.player_id for event in kept + moved}:
        theirs = [event for event in kept + moved if event.player_id == name]
        assert store.find_events(copy, "player_id", [name]) == theirs
    players = [Player("main", "p-1"), Player("main", "p-2"), Player("other", "p-2")]
    assert list(store.count(copy, players).values()) == [1, 10, 0]
    assert store.erase("s", copy, IDS, ERASURES) is copy

    parts = list(store.indexes([copy], only_erased=True))
    assert [used.event_id for part in parts for used in part.ids] == [e.event_id for e in moved]
    everyone = {player_hash("main", event.player_id) for event in kept + moved}
    assert set().union(*(part.players for part in parts)) == everyone


def test_no_copy_is_made_of_a_changed_file_or_kept_if_it_lacks_rows(stored, monkeypatch):
    store, file, _ = stored
    with pytest.raises(DamagedFileError, match="has been changed"):
        store.erase("s", replace(file, sha256="0" * 64), IDS, ERASURES)

    write = module._write_parquet
    monkeypatch.setattr(module, "_write_parquet", lambda *a: write(*a[:2], list(a[2])[:-1]))
    with pytest.raises(ArchiveError, match="does not give its rows back"):
        store.erase("s", file, IDS, ERASURES)
    assert store.paths() == [file.path]
