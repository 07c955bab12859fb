"""Betting over HTTP: `placing` puts a bet on the bets topic, and `feed` serves a wallet's answers.

Neither decides or stores anything, so replay, a rebuild and the guarantee know nothing of them.
Both give only what is on the output topics, where no restore can undo it. `tail` follows those
topics for all of a process's callers, so it does not matter which worker settles a bet.
"""
