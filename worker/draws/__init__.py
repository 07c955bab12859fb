"""Shared draws, in which many tickets play on the same balls. No I/O, clock or randomness.

`worker.caller` opens, closes and pays draws with these rules.
"""
