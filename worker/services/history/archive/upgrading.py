"""Takes over an archive that release 0.2.0 wrote: logs its manifests, and indexes its ids."""

import asyncio

from worker.services.controls.log import read_log, sync_log
from worker.services.history.archive import catalogue
from worker.stores.archive.access import Archive, ArchiveError
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import segments
from worker.stores.ledger.segments import logged_manifests
from worker.stores.postgres.database import Database


async def upgrade_archive(cluster: Cluster, database: Database, archive: Archive) -> None:
    """Safe to kill and to repeat. It opens the archive only if a segment lacks its index."""
    if not (due := await database.ask(segments.read_unindexed)):
        return
    try:
        await sync_log(cluster, database)  # a killed run may have logged, and not published
        log = await read_log(cluster, database, catalogue.ACTIONS)
        store = await database.ask(archive.open)
        keeper = catalogue.Keeper(
            cluster, database, store, lambda: database.transaction(deadline=False), {}
        )
        latest = (await catalogue.survey(store, database, log)).segments
        if not logged_manifests(log):
            await keeper.log(latest)
        names = {segment.name for segment in due}
        for segment in (segment for segment in latest if segment.name in names):
            await keeper.finish(segment, await asyncio.to_thread(store.contents, segment.files))
    except ArchiveError as error:
        raise ArchiveError(
            "the schema is current, but workers hold until the archive has been read once: "
            f"{error}. Then migrate again or, after a restore, run "
            "`fairsettle replay --since-backup --apply`"
        ) from None
