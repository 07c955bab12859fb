"""The provably fair draw: from two seeds and a nonce to the numbers of a round.

`draw` is the reference, and `batch` runs the C kernel in its place where that was built. Nothing
here knows of cards or prizes: `worker.core.games` says which numbers to draw, and what they win.
"""
