"""The public log's tree and formats, which are C2SP's, and what we put in it.

`tree`, `tiles`, `notes` and `proofs` know nothing of bets. `entries` and `receipts` are ours.
"""
