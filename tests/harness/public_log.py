"""A site's public log, as its tests turn it on, wait for it and read it."""

import contextlib
import json
from datetime import UTC, datetime
from urllib.parse import quote

from tests.core.transparency import plain
from tests.harness.site import TOKENS
from worker.cli.wiring import open_vault
from worker.local.process import holds_within
from worker.services.transparency.log import PublicLog, obtain_keys
from worker.services.transparency.publishing import Checkpointer
from worker.services.transparency.writer import Writer
from worker.services.vault.kept_secrets import KeptSecrets
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher
from worker.stores.transparency.files import LogFiles
from worker.stores.transparency.journal import Journal

ORIGIN = "example.com/fairsettle"
_COMPLETE_AT = "SELECT (head::jsonb ->> 'complete_at')::timestamptz FROM public_log"


def keep_log(site, **settings):
    """Workers that start from now on keep a log, in the folder that this returns."""
    folder = site.directory / "public-log"
    site.configure(**{"transparency_url": folder, "transparency_origin": ORIGIN} | settings)
    return folder


def log_key(site):
    return site.cli("transparency", "key").stdout.removesuffix("\n")


def await_logged(site, timeout_seconds=120):
    """Waits until the log has all that has been announced by now."""
    now = datetime.now(UTC)
    assert holds_within(timeout_seconds, lambda: (site.sql(_COMPLETE_AT)[0][0] or now) > now), [
        worker.output()[-3000:] for worker in site.workers if worker.running
    ]


def checkpoint(folder):
    return (folder / "checkpoint").read_text()


def entries(folder):
    """Those under the published checkpoint, once plain code has found its root above them."""
    return plain.published(lambda path: _read(folder / path))


def _read(path):
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def ask_receipt(worker, bet_id, wallet_id="main", token="operator"):
    path = f"/v1/receipts/{wallet_id}/{quote(bet_id, safe='')}"
    return worker.request("GET", path, TOKENS[token])


def settled_reply(worker, *bet):
    """The first reply that is not 202."""
    worker.wait_until(lambda: ask_receipt(worker, *bet).status != 202)
    return ask_receipt(worker, *bet)


def receipt(worker, bet_id, wallet_id="main"):
    reply = settled_reply(worker, bet_id, wallet_id)
    assert reply.status == 200, reply.text
    return reply.json


def verify_receipt(site, document, key, *options, expect=0):
    path = site.directory / "receipt.json"
    path.write_text(json.dumps(document, indent=1))
    return site.ask("verify", "--receipt", path, "--key", key, *options, expect=expect)


def check(site, *options, kept=None, expect=0):
    if kept:
        (path := site.directory / "kept").write_text(kept)
        options = (*options, "--checkpoint", path)
    return site.ask("transparency", "check", *options, expect=expect)


@contextlib.asynccontextmanager
async def writers(site):
    """Yields a function that takes the log over, as another worker would."""
    settings = site.settings
    kafka, wanted = settings.kafka(), settings.transparency()
    async with (
        open_vault(settings) as (database, vault),
        Cluster(kafka) as cluster,
        contextlib.aclosing(Publisher(kafka, kafka.topics.transparency)) as publisher,
    ):
        keys = await obtain_keys(KeptSecrets(database, cluster, vault), wanted)

        async def take_over():
            log, journal = PublicLog(keys, LogFiles(wanted.url)), Journal(cluster, keys.journal)
            writer = await Writer(log, database, journal, publisher).take_over()
            return writer, lambda: Checkpointer(writer, database, []).publish(None)

        yield take_over
