"""Old verdicts as Parquet files, in a folder or on S3.

A *segment* is a stretch of one partition that leaves the ledger in one step. `store` reads and
writes its files, in a `folder` or a `bucket` and within `deadlines`. `tables` says what is in them.
Those need the `archive` extra, so the rest reach them through `access`. `lookup`, `sums` and
`export` answer the same queries for archived bets as the ledger does for the others.

The run that moves verdicts here is in `worker.services.history.archive`.
"""
