"""Quix Streams with its PostgreSQL sink, given our decoder, kernel and event encoder.

Tuned: bytes in and out, so it parses no JSON of its own; checkpoints of 10,000 bets; one sink for
both tables, so one transaction per partition and checkpoint; no schema checks or metadata columns;
a producer that lingers; a consumer that does not sleep when its queue fills. It is left
at-least-once, which spares it Kafka's transactions.
"""

import math
import os
import sys
from urllib.parse import urlsplit

from quixstreams import Application, message_context
from quixstreams.models import Serializer
from quixstreams.sinks.community.postgresql import PostgreSQLSink

from benchmarks.peers.settling import rows_of, settler, table_of
from worker.core.events.answers import encode_event

_CHECKPOINT_BETS = 10_000


class _EventSerializer(Serializer):
    def __call__(self, value, ctx):
        return encode_event(value)


def main(directory, players, bets):
    env, settle = os.environ, settler(int(players))
    # A last checkpoint that is not full would wait for its interval, on the clock.
    divides = int(bets) % _CHECKPOINT_BETS == 0
    app = Application(
        broker_address=env["FAIRSETTLE_KAFKA"],
        consumer_group=env["FAIRSETTLE_GROUP"],
        auto_offset_reset="earliest",
        auto_create_topics=False,
        state_dir=directory,
        commit_every=_CHECKPOINT_BETS,
        commit_interval=math.inf if divides else 1.0,
        consumer_poll_timeout=0.05,
        consumer_extra_config={"fetch.queue.backoff.ms": 10},
        producer_extra_config={"linger.ms": 50},
        loglevel="WARNING",
    )
    url = urlsplit(env["FAIRSETTLE_DATABASE_URL"])
    sink = PostgreSQLSink(
        host=url.hostname,
        port=url.port,
        dbname=url.path[1:],
        user=url.username,
        password=url.password,
        table_name=lambda item: table_of(item.value),
        schema_auto_update=False,
        include_metadata=False,
        on_conflict_do_nothing=True,  # or a redelivery would stop it for good
    )

    def settle_message(value):
        context = message_context()
        return settle(context.partition, context.offset, value)

    source = app.topic(env["FAIRSETTLE_TOPIC_BETS"], value_deserializer="bytes")
    payouts = app.topic(env["FAIRSETTLE_TOPIC_PAYOUTS"], value_serializer=_EventSerializer())
    # One chain, because Quix Streams copies each value where a dataframe branches.
    frame = app.dataframe(source).apply(settle_message)
    frame = frame.to_topic(payouts)
    frame.apply(rows_of, expand=True).sink(sink)
    app.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
