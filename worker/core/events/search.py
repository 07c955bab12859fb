"""Looks for the bet in a message that could not be read as one, so that its stake can be refunded.

The bet may be in a wrapper that we do not know, in a list, or in JSON that is broken. What is found
here is never played: nobody can say what the rest of the message meant.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from worker.core.events.document import MAX_DEPTH, DocumentError, Object, parse
from worker.core.events.envelopes import MOST_WRAPPINGS, without_prefix
from worker.core.events.keys import Keys, keys_in

_MOST_TOKENS = 5000  # many times what a wrapped bet has, and quick to read
_BET_ID = re.compile(r"bet_?id", re.IGNORECASE)
_WALLET_ID = re.compile(r'wallet_?id(?![\\"]*+\s*+:\s*+(?:null|\\*+"\\*+"))', re.IGNORECASE)
_TOKEN = re.compile(
    r"""([{}\[\]])|("(?:[^"\\]++|\\.)*+"?|'[^'\\]*+'|[^\s"'{}\[\]:,]++)\s*+(?=([:,}\]])?)""",
    re.DOTALL,
)
_UNREADABLE = False  # which no field takes


class Found(NamedTuple):
    bets: list[Keys]
    """Each object that has a `bet_id`."""
    wallets: list[object]
    """Every `wallet_id`, on those objects or around them."""
    may_hide_a_wallet: bool
    """Whether a `wallet_id` may be in a part that was cut off or could not be read."""


def search(message: bytes) -> Found:
    text = without_prefix(message).decode(errors="surrogateescape")
    bets, wallets, is_whole = list[Keys](), list[object](), True
    budget = iter(range(_MOST_TOKENS))
    todo: list[tuple[object, int]] = [(text, 0)]
    while todo:
        value, wrappings = todo.pop()
        if isinstance(value, str) and wrappings <= MOST_WRAPPINGS and _BET_ID.search(value):
            values, is_closed = _readable_parts(value, budget)
            is_whole &= is_closed
            todo.append((values, wrappings + 1))
        elif isinstance(value, list):
            todo += [(each, wrappings) for each in value]
        elif isinstance(value, Object):
            keys = keys_in(value)
            wallets += [each for each in keys.values("wallet_id") if each != ""]
            if keys.values("bet_id"):
                bets.append(keys)
            # An id inside a bet, or in metadata, may well be another bet's.
            elif not keys.values("stake_minor"):
                todo += [(v, wrappings) for k, v in value.pairs if k.lower() != "metadata"]
    return Found(bets, wallets, not is_whole or bool(_WALLET_ID.search(text)))


def _readable_parts(text: str, budget: Iterator[int]) -> tuple[list[object], bool]:
    """Parses what it can of text that may be broken JSON, and says if every bracket was closed."""
    outermost: list[object] = []
    open_now: list[list[object] | Object] = [outermost]
    has_key = False

    def add(value: object) -> None:
        if isinstance(inside := open_now[-1], list):
            inside.append(value)
        elif has_key:
            inside.pairs[-1] = inside.pairs[-1][0], value

    for token in _TOKEN.finditer(text):
        if next(budget, None) is None or len(open_now) > MAX_DEPTH:
            return outermost, False
        bracket, word, mark = token.groups()
        if mark == ":" and isinstance(inside := open_now[-1], Object):
            inside.pairs.append((str(_scalar(word)), _UNREADABLE))
        elif bracket in ("{", "["):
            opened: list[object] | Object = Object([]) if bracket == "{" else []
            add(opened)
            open_now.append(opened)
        elif bracket and len(open_now) > 1:
            open_now.pop()
        elif word and (mark or len(open_now) == 1):  # with no mark after it, it may have been cut
            add(_scalar(word))
        has_key = mark == ":" and isinstance(open_now[-1], Object)
    return outermost, len(open_now) == 1


def _scalar(word: str) -> object:
    if word.startswith("'"):  # as Python prints a dict
        return word[1:-1]
    with suppress(DocumentError):
        return parse(word)[0]
    return _UNREADABLE
