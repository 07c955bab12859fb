"""How far back each output topic has every event that was ever sent to it.

A rebuild takes a missing event for one that was never sent, and answers the bet. That is right only
if the topic has lost nothing, and a recreated topic looks as whole as the first. So the operators'
log says, for each topic id and partition, the place from which the topic has every event: its
*floor*. A worker logs it before it first announces there, and so it outlasts the database.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from worker.core.events.answers import FIRST_POSITION, Position, Source
from worker.core.events.log_entry import FAIRSETTLE, Action, Change, LogEntry
from worker.services.controls.log import logged
from worker.stores.kafka.cluster import Cluster, Committed
from worker.stores.kafka.outputs import first_timely
from worker.stores.ledger.marks import Marks, Note
from worker.stores.ledger.operator_log import write_entry
from worker.stores.postgres.database import Database


class Floors(NamedTuple):
    """One partition's floors on the payouts and rejected topics."""

    places: tuple[Source | None, ...] = (None, None)
    """None for a topic that is not the first, and whose floor nobody has logged."""
    are_logged: bool = False
    log_has_others: bool = False
    """Whether the log names output topics that are no more."""


def find_floors(
    marks: Marks, group: Committed | None, outputs_id: str, log: Iterable[LogEntry]
) -> Floors:
    known: dict[str, Position] = {}
    for entry in (entry for entry in log if entry.action == Action.OUTPUTS):
        for topic_id, places in (entry.after or {}).items():
            if place := places.get(str(marks.partition)):
                known[topic_id] = max(known.get(topic_id, FIRST_POSITION), tuple(place))
    ids = outputs_id.split("+")
    if not known and outputs_are_original(marks, group, outputs_id):
        return Floors((Source(marks.partition, 0),) * len(ids))
    places = [
        Source(marks.partition, known[i][1], known[i][0]) if i in known else None for i in ids
    ]
    return Floors(tuple(places), all(places), bool(known.keys() - set(ids)))


def outputs_are_original(marks: Marks, group: Committed | None, outputs_id: str) -> bool:
    """Whether neither the ledger nor the group's offset knows of earlier output topics."""
    note = Note.read(group.note) if group else None
    if note and note.outputs_id != outputs_id:
        return False
    return marks.outputs_original and marks.outputs_id == outputs_id


async def log_floors(cluster: Cluster, database: Database, found: Mapping[Marks, Floors]) -> None:
    """Logs the floors that are not logged yet. The ledger must lack no answer of these partitions.

    A recreated topic has every event from its first one on, or else from the `recorded` mark.
    """
    topics, floors = cluster.settings.topics, []
    for marks, known in ((marks, each) for marks, each in found.items() if not each.are_logged):
        named = (topics.payouts, topics.rejected), marks.outputs_id.split("+"), known.places
        for topic, topic_id, floor in zip(*named, strict=True):
            if floor is None:
                start, stable, _ = await cluster.bounds(topic, marks.partition)
                floor = await first_timely(cluster, topic, marks.partition, start, stable)
            floors.append((topic_id, floor or Source(marks.partition, marks.recorded, marks.epoch)))
    await _log(cluster, database, floors)


async def raise_floors(cluster: Cluster, database: Database, marks: Marks) -> None:
    """Logs that either topic may lack events below the `recorded` mark."""
    recorded = Source(marks.partition, marks.recorded, marks.epoch)
    await _log(cluster, database, [(each, recorded) for each in marks.outputs_id.split("+")])


async def _log(cluster: Cluster, database: Database, floors: list[tuple[str, Source]]) -> None:
    after: dict[str, dict[str, list[int]]] = {}
    for topic_id, floor in floors:
        after.setdefault(topic_id, {})[str(floor.partition)] = [floor.epoch, floor.offset]
    if after:
        async with logged(cluster, database) as tx:
            await write_entry(tx, FAIRSETTLE, Change(Action.OUTPUTS, {}, None, after))
