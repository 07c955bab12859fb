"""Whether the public log is published, up to date and cosigned."""

from datetime import UTC, datetime, timedelta

from worker.core.transparency.tiles import CHECKPOINT_PATH
from worker.doctor.report import Finding, Findings
from worker.services.transparency.log import PublicLog, find_keys
from worker.services.vault.kept_secrets import KeptSecrets
from worker.services.vault.keyring import Keyring
from worker.services.vault.vault import Vault
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.public_log import read_head
from worker.stores.postgres.database import Database
from worker.stores.transparency.files import LogFiles

_MOST_BEHIND = timedelta(minutes=5)
_WHY = "if a worker is settling partition 0, its log says why"


async def check_transparency(cluster: Cluster, database: Database, settings: Settings) -> Findings:
    _, head = await database.ask(read_head)
    if (wanted := settings.transparency()) is None:
        if head:
            mend = "set FAIRSETTLE_TRANSPARENCY_URL and FAIRSETTLE_TRANSPARENCY_ORIGIN"
            yield Finding("warning", f"a public log was kept, and is not being checked; {mend}")
        yield Finding("ok", "no public log is kept")
        return
    files = LogFiles(wanted.url)
    published = await files.run(lambda: files.read(CHECKPOINT_PATH))
    async with Vault.open(database, cluster.settings, Keyring(settings.vault_key())) as vault:
        keys = await find_keys(KeptSecrets(database, cluster, vault), wanted)
    if keys is None or head is None or head.key != str(keys.signer.key):
        if keys and published is not None:
            PublicLog(keys, files).checkpoint_in(published)  # raises if it is another log's
        yield Finding("warning", f"no worker has begun the log {wanted.origin} yet; {_WHY}")
        return
    log = PublicLog(keys, files)
    recorded = log.checkpoint_in(head.checkpoint.encode())
    checkpoint = None if published is None else log.checkpoint_in(published)
    if not await files.run(lambda: log.tiles(checkpoint).extends(recorded.size, recorded.root)):
        lacks = f"{files.url} lacks the checkpoint of {recorded.size:,} entries that was published"
        yield Finding("failed", f"{lacks}; every worker must have the same folder or bucket")
    if not head.complete_at or datetime.now(UTC) - head.complete_at > _MOST_BEHIND:
        since = f" since {head.complete_at:%Y-%m-%d %H:%M} UTC" if head.complete_at else " yet"
        yield Finding("warning", f"the log has not been up to date{since}; {_WHY}")
    for key, _ in wanted.witnesses:
        if recorded.cosigned_at(key) is None:
            yield Finding("failed", f"{key.name} has not cosigned the last checkpoint; {_WHY}")
    if not wanted.witnesses:
        yield Finding("warning", "only a witness proves the log's times; set FAIRSETTLE_WITNESSES")
    yield Finding("ok", f"{recorded.size:,} entries at {files.url}, cosigned by every witness")
