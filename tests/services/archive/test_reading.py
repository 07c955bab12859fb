"""Reading the archive in parts, and while a run adds to it."""

import asyncio
import io
from datetime import UTC, datetime

import pyarrow as pa
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from tests.harness.site import TOKENS
from tests.services.archive.steps import archive, get
from tests.services.history.steps import play
from worker.stores.archive.access import Archive
from worker.stores.archive.folder import Folder
from worker.stores.archive.store import Store, _write_parquet
from worker.stores.ledger.segments import File
from worker.stores.postgres.database import Database
from worker.web.access import Access
from worker.web.budget import Budget
from worker.web.shedding import shed_load
from worker.web.totals import Totals


def test_finding_rows_takes_one_request_for_each_group_that_has_them(tmp_path, monkeypatch):
    numbers, now = range(50_000), datetime.now(UTC)
    columns = {"nonce": numbers, "bet_id": map(str, numbers), "lines": ([n, 1] for n in numbers)}
    table = pa.table({name: list(values) for name, values in columns.items()})
    store, sink = Store(str(tmp_path)), io.BytesIO()
    _write_parquet(sink, table.schema, [table])
    store.write("file", data := sink.getvalue())
    file = File("file", "verdicts", len(table), len(data), "", now, now)
    spans, read = [], Folder.read
    monkeypatch.setattr(Folder, "read", lambda *given: spans.append(given[2]) or read(*given))

    assert len(store.find(file, "bet_id", ["none"])) == 0
    for_keys = len(spans)
    assert store.find(file, "bet_id", ["7", "8", "20000"]).equals(table.take([7, 8, 20_000]))
    assert len(spans) == 2 * for_keys + 2


async def test_totals_count_once_what_is_archived_while_they_are_added_up(site):
    def archive_all():
        worker.wait_until(lambda: archive(site)["waiting"] == 0)

    def prepare():
        play(site)
        archive_all()
        site.place(site.wallet.bets(10))
        site.drain()
        return get(worker, "/v1/totals/main")["rows"]

    class Overtaken(Archive):
        async def read(self, url, work):
            await asyncio.to_thread(archive_all)
            return await super().read(url, work)

    worker = await asyncio.to_thread(site.start_worker)
    expected = await asyncio.to_thread(prepare)
    access, budget = Access(site.settings.tokens()), Budget()
    async with Database.connect(site.env["FAIRSETTLE_DATABASE_URL"]) as database:
        app = web.Application(middlewares=[shed_load(access, budget)])
        app.add_routes(Totals(database, Overtaken(), access, budget).routes())
        async with TestClient(TestServer(app)) as client:
            headers = {"Authorization": f"Bearer {TOKENS['main']}"}
            reply = await client.get("/v1/totals/main", headers=headers)
            assert (await reply.json())["rows"] == expected
    assert await asyncio.to_thread(site.sql, "SELECT FROM verdicts") == []
