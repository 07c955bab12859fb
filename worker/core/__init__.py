"""The rules: pure functions and values, with no I/O, clock or randomness."""
