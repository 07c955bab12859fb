"""The only code that touches Kafka, as `worker.stores.ledger` is for Postgres.

`cluster` and `fetcher` read by explicit offset. `announcer` writes in transactions, and `publisher`
outside them. `clients` has the options, deadlines and error translation that they share.
"""
