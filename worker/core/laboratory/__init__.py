"""The statistical tests that a test laboratory runs on a game's draws. No I/O.

They test the randomness of balls and cards. `worker.core.drift` tests what was paid, for drift.
"""
