"""Writes bets with confluent-kafka's serializers, in the schemas that the project ships."""

import base64
from datetime import datetime
from functools import cache
from pathlib import Path

from confluent_kafka import schema_registry
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from worker.core.events.binary import WriterSchema
from worker.stores.schema_registry.protoc import compile_files

SCHEMAS = Path(__file__).parents[2] / "schemas"
BET_AVSC, BET_PROTO = ((SCHEMAS / name).read_text() for name in ("bet.avsc", "bet.proto"))
_TIMES = ("placed_at", "expires_at")


@cache
def compiled(text, name="bet.proto"):
    return WriterSchema("protobuf", compile_files({name: text}))


@cache
def message_class(schema, name="fairsettle.Bet"):
    pool = DescriptorPool()
    for part in schema.parts:
        pool.AddSerializedFile(base64.b64decode(part))
    return GetMessageClass(pool.FindMessageTypeByName(name))


def for_avro(bet):
    return bet | {name: datetime.fromisoformat(bet[name]) for name in _TIMES if name in bet}


def for_protobuf(bet):
    stake = {"stake_minor": str(bet["stake_minor"])} if "stake_minor" in bet else {}
    return message_class(compiled(BET_PROTO))(**for_avro(bet) | stake)


class Serializer:
    """`format` is avro or protobuf. `headers` has those of the last bet that it wrote."""

    def __init__(self, client, format, by_header=False):
        framing = "header" if by_header else "prefix"
        conf = {
            "schema.id.serializer": getattr(schema_registry, f"{framing}_schema_id_serializer"),
            "subject.name.strategy": schema_registry.topic_subject_name_strategy,
        }
        if format == "avro":
            self._write, self._prepare = AvroSerializer(client, BET_AVSC, conf=conf), for_avro
        else:
            kind = message_class(compiled(BET_PROTO))
            self._write, self._prepare = ProtobufSerializer(kind, client, conf), for_protobuf
        self._topic = format
        self.headers = None

    def __call__(self, bet):
        self.headers = []
        context = SerializationContext(self._topic, MessageField.VALUE, self.headers)
        return self._write(self._prepare(bet), context)

    def place(self, site, bets, partition=0):
        records = [(bet["player_id"].encode(), self(bet), partition) for bet in bets]
        site.send(records, headers=self.headers or None)
        return bets
