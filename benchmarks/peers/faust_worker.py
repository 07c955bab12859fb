"""The usual Faust worker: an agent that takes one event, plain `hmac`, a transaction per bet."""

import os
import sys
from functools import cache

import asyncpg
import faust


@cache
def _insert(table, *columns):
    values = ", ".join(f"${n}" for n in range(1, len(columns) + 1))
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({values}) ON CONFLICT DO NOTHING"


def main(directory, players, _bets):
    sys.modules["worker.core.fair._kernel"] = None  # before the imports below, so that Python draws
    from benchmarks.peers.settling import rows_of, settler, table_of
    from worker.core.events.answers import encode_event

    env, settle = os.environ, settler(int(players))
    app = faust.App(
        env["FAIRSETTLE_GROUP"],
        broker=f"kafka://{env['FAIRSETTLE_KAFKA']}",
        datadir=directory,
        key_serializer="raw",
        value_serializer="raw",
        web_enabled=False,
        topic_disable_leader=True,
        topic_allow_declare=False,
        broker_commit_interval=0.2,  # the drain waits for the last commit; the default is 2.8
    )
    payouts = app.topic(env["FAIRSETTLE_TOPIC_PAYOUTS"])

    @app.agent(app.topic(env["FAIRSETTLE_TOPIC_BETS"]))
    async def settle_each(bets):
        connection = await asyncpg.connect(env["FAIRSETTLE_DATABASE_URL"])
        async for event in bets.events():
            message = event.message
            payout = settle(message.partition, message.offset, event.value)
            async with connection.transaction():
                for row in rows_of(payout):
                    await connection.execute(_insert(table_of(row), *row), *row.values())
            await payouts.send(key=event.key, value=encode_event(payout))

    faust.Worker(app, loglevel="warning", quiet=True).execute_from_commandline()


if __name__ == "__main__":
    main(*sys.argv[1:])
