"""The old import path of names that live in `worker.registry`."""

from worker.registry import known_games, offer_games, published_games, use_game

__all__ = ["known_games", "offer_games", "published_games", "use_game"]
