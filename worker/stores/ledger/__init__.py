"""The only code that touches Postgres, as `worker.stores.kafka` is for Kafka.

`database` gives connections and transactions. Most other modules wrap the named queries of one file
in `sql/`, and run them in the caller's transaction. The tables are in `schema.sql`.

To *take a turn* is to take a lock that lasts until the transaction ends.
"""
