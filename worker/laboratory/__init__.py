"""The statistical tests that a test laboratory runs on a game's draws. No I/O."""
