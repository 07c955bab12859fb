"""A small wallet for fairsettle, to be copied. It needs aiohttp and aiokafka, and no fairsettle.

`books` keeps the money, `topics` and `api` talk to the worker, `verify` and `reconcile` check it,
and `__main__` puts the steps in order. docs/kafka-wallets.md walks through them.
"""
