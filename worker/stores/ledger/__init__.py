"""The product's queries, by feature. Each module runs its `.sql` file in the caller's transaction.

The tables are in `worker/stores/postgres/schema.sql`. A `take_lock` takes a lock that lasts
until the transaction ends.
"""
