"""Fails when aiokafka has changed a private part that `kafka.internals` relies on."""

import inspect
import re
from pathlib import Path

import aiokafka.client
import aiokafka.conn
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import ProducerClosed
from aiokafka.producer import sender

from worker.stores.kafka import internals


def test_the_patched_names_are_still_the_ones_in_use():
    assert "return BACKOFF_OVERRIDE" in inspect.getsource(sender.AddPartitionsToTxnHandler)
    assert " AddOffsetsToTxnHandler(" in inspect.getsource(sender.Sender)
    assert "self.handle_response(" in inspect.getsource(sender.BaseHandler.do)
    assert " MetadataRequest(" in inspect.getsource(aiokafka.client.AIOKafkaClient)
    assert " OAuthAuthenticator(" in inspect.getsource(aiokafka.conn.AIOKafkaConnection)
    assert "self._sasl_oauth_token_provider =" in inspect.getsource(
        aiokafka.conn.OAuthAuthenticator.__base__
    )
    request = aiokafka.client.MetadataRequest(["topic"]).prepare({3: (0, 12)})
    assert request.allow_auto_topic_creation is False


async def test_clients_give_up_their_connections(kafka):
    consumer = AIOKafkaConsumer(bootstrap_servers=kafka.bootstrap)
    admin = AIOKafkaAdminClient(bootstrap_servers=kafka.bootstrap)
    for owner, stop in ((consumer, consumer.stop), (admin, admin.close)):
        await owner.start()
        client = internals.client_of(owner)
        await client.force_metadata_update()
        transports = internals.transports_of(client)
        assert {each.get_extra_info("peername")[1] for each in transports} == {
            int(kafka.bootstrap.rpartition(":")[2])
        }
        await stop()


async def test_unsent_records_can_be_dropped(site):
    bootstrap = site.env["FAIRSETTLE_KAFKA"]
    async with AIOKafkaProducer(bootstrap_servers=bootstrap, linger_ms=60_000) as producer:
        sending = await producer.send(site.topics.bets, b"never sent")
        internals.drop_unsent(producer)
        with pytest.raises(ProducerClosed):
            await sending


def test_no_other_file_reaches_into_aiokafka():
    private = re.compile(r"(?<!self)(?<!cls)\._(?!_|make\b|replace\b|asdict\b|fields\b)\w+")
    for path in Path(internals.__file__).parents[2].rglob("*.py"):
        if (
            "import" in (text := path.read_text())
            and "aiokafka" in text
            and path.stem != "internals"
        ):
            assert private.findall(re.sub(r"from worker\S+ import", "", text)) == [], path
