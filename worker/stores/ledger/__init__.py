"""The product's queries, by feature. Each module runs its `.sql` file in the caller's transaction.

The tables are in `worker/stores/postgres/schema.sql`. To *take a turn* is to take a lock that lasts
until the transaction ends.
"""
