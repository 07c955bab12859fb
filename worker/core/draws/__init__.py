"""The rules of shared draws, in which many tickets play on the same balls.

Nothing here has I/O, a clock or randomness. `worker.services.caller` does the I/O that opens,
closes and pays draws by these rules. Solo bets are decided in `worker.core.settlement`.
"""
