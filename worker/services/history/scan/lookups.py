"""What a narrow scan looks up in the topics' indexes, and in the ledger.

A look-up may give too much, since the scan applies its own range and filters. It must never give
too little.
"""

import sys
import zlib
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from worker.core.events.bet import Bet, Ticket
from worker.core.events.binary import Binary
from worker.core.events.decode import read_bet
from worker.core.events.erasure import is_pseudonym
from worker.core.events.lenient import read_as_released
from worker.services.history.context import Context
from worker.services.history.scan.evidence import Output
from worker.services.history.scan.index import Entries, Index, entries_of
from worker.services.history.scan.plan import Plan, offsets_of
from worker.services.history.scope import Place, place_at, place_of, source_at
from worker.services.writer_schemas import WriterSchemas
from worker.stores.kafka.draw_topics import tickets_in
from worker.stores.kafka.outputs import heading_in
from worker.stores.kafka.records import Batch, Message, frames_in
from worker.stores.ledger.players import places_naming

# Fetching one bet by itself costs about as much as reading this many in a row.
_BETS_A_FETCH = 100
_FEW_BETS = 1000
_MOST_BETS = 500_000
_ANYONE = -1
"""The player's key of a message whose schema is not kept. It may be, by the next scan."""


def _hash(player_id: str | None) -> int:
    return zlib.crc32((player_id or "").encode(errors="surrogatepass"))


def _fitted(number: int) -> int:
    """Anything may be written to a topic. No range holds a number outside these limits."""
    return number if 0 <= number < sys.maxsize else -1


def _stamp_keys(message: Message) -> list[tuple[int]]:
    return [(_fitted(message.timestamp_ms),)]


def _player_keys(schemas: WriterSchemas, message: Message) -> set[tuple[int]]:
    if frame := frames_in([message]).get(message.offset):
        if (reader := schemas.at_hand(frame.schema_id)) is None:
            return {(_ANYONE,)}
        return {(_hash(getattr(read_bet(None, Binary(frame, reader)), "player_id", None)),)}
    readings = [read_bet(message.value)]
    if not isinstance(readings[0], Bet | Ticket):  # or the old reading names no other player
        readings.append(read_as_released(message.value))
    return {(_hash(getattr(reading, "player_id", None)),) for reading in readings}


def _answer_keys(message: Message) -> list[tuple[int, int]]:
    heading = heading_in(message)
    return [(_fitted(place_of(heading.source)), _hash(heading.player_id))] if heading else []


def _ticket_keys(message: Message) -> list[tuple[int, int]]:
    return [
        (_fitted(place_of(ticket.source)), int(ticket.accepted_at.timestamp()))
        for ticket in tickets_in(Batch([message], message.offset + 1))
    ]


_STAMPS = Index("stamps", 1, _stamp_keys)
_ANSWERS = Index("answers", 2, _answer_keys)
_TICKETS = Index("tickets", 2, _ticket_keys)


def _within(keys: Entries, wanted: range) -> NDArray[np.bool_]:
    return (keys >= wanted.start) & (keys < wanted.stop)


async def last_stamped(
    context: Context, partition: int, start: int, end: int, stamps_ms: range
) -> int | None:
    """Finds the last of these offsets of the bets topic that has one of these timestamps."""
    last, topic = None, context.cluster.settings.topics.bets
    async for entries in entries_of(context, _STAMPS, topic, partition, start, end):
        if len(offsets := entries[_within(entries[:, 1], stamps_ms), 0]):
            last = int(offsets[-1])
    return last


def answers_to(
    context: Context, output: Output, start: int, places: range | Sequence[Place]
) -> AsyncGenerator[Batch]:
    """Reads the events for these places, from offset `start` to the topic's very end."""
    wanted = places if isinstance(places, range) else np.array(places, np.int64)

    def is_wanted(entries: Entries) -> NDArray[np.bool_]:
        found = entries[:, 1]
        return _within(found, wanted) if isinstance(wanted, range) else np.isin(found, wanted)

    end = output.bounds.end
    return _read(context, _ANSWERS, output.topic, output.partition, start, end, is_wanted)


def tickets_bought(
    context: Context, partition: int, start: int, end: int, places: range, seconds: range
) -> AsyncGenerator[Batch]:
    """Reads, between two offsets of the accepted topic, the tickets of these places and times."""

    def is_wanted(entries: Entries) -> NDArray[np.bool_]:
        return _within(entries[:, 1], places) & _within(entries[:, 2], seconds)

    topic = context.cluster.settings.topics.accepted
    return _read(context, _TICKETS, topic, partition, start, end, is_wanted)


async def _read(
    context: Context,
    index: Index,
    topic: str,
    partition: int,
    start: int,
    end: int,
    is_wanted: Callable[[Entries], NDArray[np.bool_]],
) -> AsyncGenerator[Batch]:
    async for entries in entries_of(context, index, topic, partition, start, end):
        offsets = entries[is_wanted(entries), 0].tolist()
        async for batch in context.cluster.read_at(topic, partition, offsets):
            yield batch


async def pick_player(context: Context, plan: Plan) -> Plan:
    """Narrows a plan to the places where a message, an event or a row names the scope's player.

    The plan is left whole if those are many, or if the player has been erased: the topics know such
    a player by another id.
    """
    player_id = context.scope.player_id
    if player_id is None or is_pseudonym(player_id) or not plan.selected or plan.start >= plan.end:
        return plan
    start, end = offsets_of(plan)
    most = min(_MOST_BETS, max(_FEW_BETS, (end - start) // _BETS_A_FETCH))
    picked: set[Place] = set()
    async with aclosing(_places_of(context, plan, player_id, most + 1)) as finding:
        async for places in finding:
            picked.update(place for place in places if plan.start <= place < plan.end)
            if len(picked) > most:
                return plan
    return replace(plan, picked=tuple(sorted(picked)))


async def _places_of(
    context: Context, plan: Plan, player_id: str, limit: int
) -> AsyncGenerator[Iterable[Place]]:
    span = source_at(plan.partition, plan.start), source_at(plan.partition, plan.end)
    async with context.database.transaction(deadline=False) as tx:
        sources = await places_naming(tx, context.scope.wallet_id, player_id, *span, limit)
    yield map(place_of, sources)

    wanted, first = _hash(player_id), place_at(plan.epoch, 0)
    start, end = offsets_of(plan)
    on_log = plan.log.start if plan.log.end else end
    dumped = context.spool.dumped(plan.partition, start, min(end, on_log))
    await context.schemas.load()
    keys_of, theirs = partial(_player_keys, context.schemas), {(wanted,), (_ANYONE,)}
    yield (first + at for at, sent in dumped if theirs & keys_of(Message(at, 0, sent, b"")))
    topic = context.cluster.settings.topics.bets
    async for found in entries_of(
        context, Index("players", 1, keys_of), topic, plan.partition, max(start, on_log), end
    ):
        yield (first + found[np.isin(found[:, 1], (wanted, _ANYONE)), 0]).tolist()

    for output in plan.outputs:
        start, end = await output.seek(plan.start), output.bounds.end
        async for found in entries_of(context, _ANSWERS, output.topic, plan.partition, start, end):
            yield found[found[:, 2] == wanted, 1].tolist()
