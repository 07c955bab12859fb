"""Follows the ledger and applies the drift checks. Settlement never waits for it."""
