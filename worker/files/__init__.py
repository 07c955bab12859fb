"""Reads the files that users give to commands, and writes the tables that they ask for.

No other package parses a user's file. Rows are streamed, and ambiguous input is refused. The
Parquet files that fairsettle keeps for itself belong to `worker.stores.archive`.
"""
