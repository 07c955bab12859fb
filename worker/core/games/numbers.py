"""The check that a card, a ticket and a run of balls have in common."""

from collections.abc import Iterable


def numbers_problem(numbers: Iterable[int], board: range, name: str) -> str | None:
    """Names the first number that is off the board or repeated, if there is one."""
    seen: set[int] = set()
    for number in numbers:
        if number not in board:
            return f"{name} holds {number}; the balls are {board[0]} to {board[-1]}"
        if number in seen:
            return f"{name} holds {number} twice; a number can appear only once"
        seen.add(number)
    return None
