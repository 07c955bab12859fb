"""Postgres itself: connections, the schema, migrations and rights.

The product's queries are in `worker.stores.ledger`.
"""
