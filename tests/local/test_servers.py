import asyncio

import asyncpg
import psutil
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from worker.local.kafka import Kafka
from worker.local.ports import HOST
from worker.local.postgres import Postgres
from worker.local.process import ProcessError


async def query(url, statement, **options):
    connection = await asyncpg.connect(url, **options)
    try:
        return await connection.fetchval(statement)
    finally:
        await connection.close()


async def test_postgres_keeps_a_commit_through_a_crash(postgres_installed, tmp_path):
    with Postgres(tmp_path / "a name with spaces") as server:
        await query(server.url(), "CREATE TABLE kept AS SELECT 'é' AS letter")
        server.kill()
        server.start()
        assert "automatic recovery" in server.process.output()
        assert await query(server.url(), "SELECT letter FROM kept") == "é"


async def test_postgres_wants_its_password(postgres):
    with pytest.raises(asyncpg.InvalidPasswordError):
        await query(postgres.url(), "SELECT 1", password="another")


async def test_databases_come_and_go(postgres):
    postgres.create_database("passing")
    assert await query(postgres.url("passing"), "SHOW server_encoding") == "UTF8"
    postgres.drop_database("passing")
    with pytest.raises(asyncpg.InvalidCatalogNameError):
        await query(postgres.url("passing"), "SELECT 1")


def test_kafka_listens_on_loopback_only(kafka):
    sockets = psutil.Process(kafka.nodes[0].process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {HOST}


async def test_postgres_listens_on_loopback_only(postgres):
    assert await query(postgres.url(), "SHOW listen_addresses") == HOST


def test_a_broker_that_cannot_start_says_why(kafka_installed, tmp_path):
    with pytest.raises(ProcessError, match=r"Invalid value many for configuration num\.partitions"):
        Kafka(tmp_path, overrides={"num.partitions": "many"}).start()


@pytest.mark.slow
async def test_three_brokers_take_back_a_killed_node_with_its_data(kafka_installed, tmp_path):
    with Kafka(tmp_path, brokers=3) as cluster:
        admin = AIOKafkaAdminClient(bootstrap_servers=cluster.bootstrap)
        await admin.start()
        await admin.create_topics([NewTopic("kept", 1, cluster.replication_factor)])
        await admin.close()
        async with AIOKafkaProducer(
            bootstrap_servers=cluster.bootstrap, enable_idempotence=True
        ) as producer:
            await producer.send_and_wait("kept", b"before")

        node = cluster.nodes[0]
        node.kill()
        node.start()

        async with AIOKafkaConsumer(
            "kept", bootstrap_servers=node.address, auto_offset_reset="earliest"
        ) as consumer:
            async with asyncio.timeout(60):
                assert (await consumer.getone()).value == b"before"
    assert not any(node.running for node in cluster.nodes)
