"""Closed games, limits and allowed currencies, as operators' commands have left them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from worker.core.events.log_entry import Action, LogEntry, reading

CONTROL_ACTIONS = (
    *(Action.GAMES_CLOSE, Action.GAMES_OPEN),
    *(Action.LIMITS_SET, Action.LIMITS_CLEAR, Action.LIMITS_CURRENCIES),
)


class Closure(NamedTuple):
    game: str
    wallet_id: str | None
    """None means every wallet. In a `LimitScope` too, None means every wallet or game."""


class LimitScope(NamedTuple):
    currency: str
    wallet_id: str | None
    game: str | None


class Limit(NamedTuple):
    """Bounds on a bet's stake and top prize. None means no bound."""

    min_stake_minor: int | None = None
    max_stake_minor: int | None = None
    max_win_minor: int | None = None

    def as_digits(self) -> dict[str, str | None]:
        return {name: None if n is None else str(n) for name, n in self._asdict().items()}

    @classmethod
    def from_digits(cls, digits: Mapping[str, str | None]) -> Self:
        return cls(*(int(text) if (text := digits[name]) else None for name in cls._fields))


def strictest(limits: Iterable[Limit]) -> Limit:
    """The limit that allows only what each of these allows."""
    lows, highs, wins = zip(Limit(), *limits, strict=True)
    return Limit(
        max(filter(None, lows), default=None),
        min(filter(None, highs), default=None),
        min(filter(None, wins), default=None),
    )


@dataclass(frozen=True)
class Controls:
    closed: frozenset[Closure] = frozenset()
    limits: Mapping[LimitScope, Limit] = field(default_factory=dict)
    currencies: Mapping[str | None, frozenset[str]] = field(default_factory=dict)
    """The allowed currencies, by wallet. The key None applies to every wallet."""

    @property
    def wallets(self) -> set[str]:
        """The wallets that have a control of their own."""
        named = [each.wallet_id for each in self.closed] + [each.wallet_id for each in self.limits]
        return set(filter(None, [*named, *self.currencies]))

    @classmethod
    def from_log(cls, entries: Iterable[LogEntry]) -> Self:
        """Builds the controls from the operators' log. The latest entry on each subject wins."""
        closed: set[Closure] = set()
        limits: dict[LimitScope, Limit] = {}
        currencies: dict[str | None, frozenset[str]] = {}
        for entry in sorted(entries, key=lambda entry: (entry.at, entry.id)):
            subject, after = entry.subject, entry.after
            with reading(entry):
                match entry.action:
                    case Action.GAMES_CLOSE:
                        closed.add(Closure(**subject))
                    case Action.GAMES_OPEN:
                        closed.discard(Closure(**subject))
                    case Action.LIMITS_SET if after:
                        limits[LimitScope(**subject)] = Limit.from_digits(after)
                    case Action.LIMITS_CLEAR:
                        limits.pop(LimitScope(**subject), None)
                    case Action.LIMITS_CURRENCIES if after:
                        currencies[subject["wallet_id"]] = frozenset(after["currencies"])
                    case Action.LIMITS_CURRENCIES:
                        currencies.pop(subject["wallet_id"], None)
        return cls(frozenset(closed), limits, currencies)
