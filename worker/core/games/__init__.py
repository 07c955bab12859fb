"""The games: rules, paytables and exact odds.

`worker.core.fair` turns seeds into numbers. A game says which numbers to draw, and what they win.
`bingo` and `keno` pay fixed odds, behind the protocol in `game`, and a `hall` pays shares of its
sales. `definition` reads them all from TOML files, such as those in `builtin/`.
"""
