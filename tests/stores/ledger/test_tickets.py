"""A ticket's checksum spares its row the full check, and hides nothing that the check finds."""

import pytest
from msgspec.structs import replace

from tests.core.draws.pure import offer, opened, ticket
from worker.core.draws.decide import entry_of
from worker.core.errors import HoldError
from worker.stores.ledger import tickets

SOLD, _ = offer(opened(), [ticket(n, cards=1 + n) for n in range(3)])
ACCEPTED = [each.ticket for each in SOLD]
KEYS = [(each.wallet_id, each.bet_id) for each in ACCEPTED]
EDITS = (
    *(f"{name} = {name} || '0'" for name in ("bet_id", "wallet_id", "player_id", "fingerprint")),
    *(f"{name} = {name} + 1" for name in ("cards", "stake_minor", "source_partition")),
    "number = number - 1, cards = cards + 1",
    "entry = replace(entry, '75', '7500')",
    "event = replace(event, 'EUR', 'GBP')",
    "event = replace(event, 'p2', 'thief'), player_id = 'thief', checksum = NULL",
)


async def test_rows_read_the_same_with_a_checksum_or_without(database):
    async with database.transaction() as tx:
        assert await tickets.most_cards(tx) == 1
        await tickets.add_sold(tx, SOLD)
        assert await tickets.most_cards(tx) == 3
        for count in range(4):
            await tickets.note_acknowledged(tx, ACCEPTED[:count])
            found = await tickets.find_tickets(tx, [*KEYS, ("w", "unknown")])
            assert [found.pop(key) for key in KEYS] == [
                replace(each, was_checked=n < count) for n, each in enumerate(SOLD)
            ]
            assert not found
            assert await tickets.entries(tx, "d") == list(map(entry_of, ACCEPTED))


async def test_an_edit_of_any_column_shows(database):
    async with database.transaction() as tx:
        for edit in EDITS:
            await tx.execute("DELETE FROM tickets")
            await tickets.note_acknowledged(tx, ACCEPTED)
            await tx.execute(f"UPDATE tickets SET {edit} WHERE bet_id = 't2'")
            await assert_refused(tx)


@pytest.mark.parametrize("change", [{"event_id": "0" * 32}, {"stake_minor": "075"}])
async def test_an_unsound_ticket_from_the_topic_is_not_passed_as_checked(database, change):
    async with database.transaction() as tx:
        await tickets.note_acknowledged(tx, [*ACCEPTED[:2], replace(ACCEPTED[2], **change)])
        await assert_refused(tx)


async def assert_refused(tx):
    with pytest.raises(HoldError, match="altered"):
        await tickets.entries(tx, "d")
    (key,) = await tickets.altered(tx, "d")
    try:
        found = await tickets.find_tickets(tx, [key])
    except HoldError:
        return
    assert not found[key].is_intact
