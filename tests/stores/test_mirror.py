"""Tables and their topics, kept the same through a restore and through a topic's loss."""

import asyncio

import pytest

from worker.cli.migrate import prepare
from worker.cli.wiring import open_vault
from worker.core.errors import HoldError
from worker.core.events.log_entry import FAIRSETTLE, Action, Change
from worker.services.caller.mirror import catch_up, publish
from worker.services.controls import log
from worker.services.controls.log import Audit, logged, read_log, read_unread, restore_log, sync_log
from worker.services.registry import sync_games, use_game
from worker.services.standing.holds import require_erasures_done
from worker.services.vault.erasing import KnownErasures
from worker.services.vault.kept_secrets import KeptSecrets
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import draws, operator_log
from worker.stores.ledger.operator_log import write_entry

CLOSE = Change(Action.GAMES_CLOSE, {"game": "keno80.v1", "wallet_id": None}, None, {"closed": True})
FLOORS = Change(Action.OUTPUTS, {}, None, {})


def run(site, work):
    async def opened():
        kafka = site.settings.kafka()
        async with open_vault(site.settings) as (database, vault), Cluster(kafka) as cluster:
            return await work(cluster, database, vault)

    return asyncio.run(opened())


def on_log(site, function, *arguments, **options):
    return run(site, lambda *stores: function(*stores[:2], *arguments, **options))


async def write(cluster, database, *changes):
    async with logged(cluster, database) as tx:
        for change in changes:
            await write_entry(tx, FAIRSETTLE, change)


def test_a_topic_that_is_recreated_or_truncated_is_filled_again_with_or_without_a_mark(site):
    topics = site.topics.log, site.topics.draws, site.topics.seeds, site.topics.games

    async def fill(cluster, database, vault):
        await write(cluster, database, CLOSE)
        async with database.transaction() as tx:
            await draws.add(tx, {"list/a/0000": "[]"})
        await publish(cluster, database)
        await vault.create("main", "p-0")
        await use_game(cluster.settings, database, site.settings.rules().games["keno80.v1"])

    async def sync(cluster, database, vault):
        await sync_log(cluster, database)
        await catch_up(cluster, database)
        await publish(cluster, database)
        await vault.check()
        await vault.publish_queued()
        await sync_games(cluster, database)

    def records():
        return [[(r.key, r.value) for r in site.kafka.read(topic)] for topic in topics]

    def recreate():
        site.kafka.delete_topics(*topics)
        asyncio.run(prepare(site.settings))

    def recreate_unmarked():
        site.script("DELETE FROM topic_marks")
        recreate()

    def truncate():
        for topic in topics:
            site.kafka.configure(topic, "cleanup.policy", "delete")
            site.kafka.expire(topic, site.kafka.ends(topic))

    def lose_the_end():
        recreate()
        ids = run(site, lambda cluster, *_: asyncio.gather(*map(cluster.topic, topics)))
        for mirror, topic in zip(("log", "draws", "seeds", "games"), ids, strict=True):
            as_if = "UPDATE topic_marks SET topic_id = $2, start = 0, position = 1"
            site.sql(f"{as_if} WHERE mirror = $1", mirror, topic.id)

    run(site, fill)
    whole = records()
    assert list(map(len, whole)) == [1] * 4
    for loss in (lambda: None, recreate_unmarked, recreate, truncate, lose_the_end):
        loss()
        for _ in range(2):  # the second time sends nothing
            run(site, sync)
        assert records() == whole, loss.__name__


def test_the_log_is_read_on_from_its_mark_and_a_whole_read_finds_what_lies_below(site):
    def actions(*wanted):
        return [entry.action for entry in on_log(site, read_log, *wanted)]

    def tables():
        return [site.sql(f"TABLE {name} ORDER BY 1") for name in ("operator_log", "topic_marks")]

    on_log(site, write, FLOORS)
    backup = site.dump()
    on_log(site, write, CLOSE, FLOORS)
    assert (len(site.kafka.read(site.topics.log)), site.sql("TABLE unpublished_entries")) == (3, [])

    site.restore(backup)
    restored = tables()
    assert actions([Action.GAMES_CLOSE]) == [Action.GAMES_CLOSE]
    assert (len(actions()), tables()) == (3, restored)
    on_log(site, restore_log)
    assert len(site.sql("TABLE operator_log")) == 3

    site.tamper("UPDATE operator_log SET reason = 'x' WHERE action = 'games close'")
    on_log(site, write, FLOORS)  # which reads nothing below the mark
    with pytest.raises(HoldError, match="has been altered"):
        actions()
    site.script("INSERT INTO unpublished_entries SELECT id FROM operator_log")
    with pytest.raises(HoldError, match="has been altered"):
        on_log(site, sync_log)
    site.tamper("DELETE FROM operator_log WHERE reason = 'x'")
    on_log(site, sync_log, whole=True)
    assert len(site.sql("TABLE operator_log")) == len(site.kafka.read(site.topics.log)) == 4


def test_past_entries_are_not_read_again_and_yet_an_audit_finds_any_change_to_them(
    site, monkeypatch
):
    decoded, audit = [], Audit()
    for module in (log, operator_log):
        monkeypatch.setattr(
            module, "_decode", lambda text, decode=module._decode: decoded.append(1) or decode(text)
        )

    async def decodes(work):
        decoded.clear()
        await work
        return len(decoded)

    async def story(cluster, database, vault):
        subjects = [{"wallet_id": "main", "pseudonym": f"erased-{n:032x}"} for n in range(40)]
        past = [Change(Action.ERASE, subject, None, {"marks": {}}) for subject in subjects]
        await write(cluster, database, CLOSE, *past)
        with pytest.raises(HoldError, match="older than an erasure"):
            await require_erasures_done(database)
        done = "INSERT INTO erasures SELECT id FROM operator_log WHERE action = 'erase'"
        await asyncio.to_thread(site.script, done)
        known = KnownErasures(KeptSecrets(database, cluster, vault))
        assert len((await known.open()).all) == 40
        assert await decodes(audit.sync(cluster, database)) > 80
        for work in (
            write(cluster, database, FLOORS),
            audit.sync(cluster, database),
            read_log(cluster, database, [Action.OUTPUTS]),
            read_unread(cluster, database),
            require_erasures_done(database),
            known.open(),
        ):
            assert await decodes(work) < 10, work
        await write(cluster, database, past[0])
        assert len((await known.open()).all) == 41

        for is_new in (False, True):
            await audit.sync(cluster, database)
            await write(cluster, database, FLOORS)
            row = f"serial = (SELECT {'max' if is_new else 'min'}(serial) FROM operator_log)"
            altering = f"UPDATE operator_log SET reason = 'x' WHERE {row}"
            await asyncio.to_thread(site.tamper, altering)
            for _ in range(2):
                with pytest.raises(HoldError, match="has been altered"):
                    await audit.sync(cluster, database)
            for _ in range(3):  # the same entry, whose row comes back with a later number
                deleting = f"DELETE FROM operator_log WHERE {row}"
                await asyncio.to_thread(site.tamper, deleting)
                await audit.sync(cluster, database)
                assert len(await database.ask(operator_log.read_entries)) == 44 + is_new
                row = "serial = (SELECT max(serial) FROM operator_log)"

    run(site, story)
