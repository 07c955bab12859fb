"""What erasing a player does to an event, and to a record that names them.

An erasure is an entry of the operators' log. It holds the player's pseudonym and not their id. The
pseudonym is a hash of the id, so whatever comes back from Kafka or a backup is still recognised.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, Self, TypeVar

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace

from worker.events.answers import Adjustment, Event, Payout, Rejection, Source
from worker.events.log_entry import Action, LogEntry
from worker.fair.hashing import sha256_hex

E = TypeVar("E", Payout, Rejection, Adjustment, Payout | Rejection, Event)

_PSEUDONYM = re.compile(r"erased-[0-9a-f]{32}")
_WORD = r"[\w.@+-]"


def pseudonym(wallet_id: str, player_id: str) -> str:
    """The player's id once erased. The ledger and the archive store it: never change this."""
    if _PSEUDONYM.fullmatch(player_id):
        return player_id
    return "erased-" + sha256_hex(f"player\0{wallet_id}\0{player_id}")[:32]


def is_erased(event: Event) -> bool:
    """Whether it is a payout whose client seed is gone. No bet can have an empty one."""
    return isinstance(event, Payout) and not event.client_seed


def erased(event: E, player_id: str | None) -> E:
    """Copies the event with this `player_id`, and no client seed, metadata or raw message."""
    changes: dict[str, object] = {"player_id": player_id, "metadata": UNSET}
    if isinstance(event, Payout):
        changes["client_seed"] = ""
    elif isinstance(event, Rejection):
        changes["raw"] = b""
    return replace(event, **changes)


def without_id(text: str, player_id: str, stand_in: str) -> str:
    """Replaces the id wherever it stands as a word of its own."""
    return re.sub(rf"(?<!{_WORD}){re.escape(player_id)}(?![\w@+-]|\.\w)", stand_in, text)


class Erasure(Struct, frozen=True):
    """A log entry's id and time, with the fields of its `subject` and `after`."""

    id: str
    at: datetime
    wallet_id: str
    pseudonym: str
    seeds_until: datetime
    """The erasure covers the seeds that were made by this time."""
    marks: dict[int, tuple[int, int]]
    """The erasure covers the bets below this epoch and offset, for each partition."""

    def reaches(self, source: Source) -> bool:
        return (source.epoch, source.offset) < self.marks.get(source.partition, (0, 0))


class Erasures:
    def __init__(self, erasures: Iterable[Erasure] = ()) -> None:
        self.all = sorted(erasures, key=lambda each: each.at)
        self._wallets = sorted({each.wallet_id for each in self.all})
        self._latest = {(each.wallet_id, each.pseudonym): each for each in self.all}

    @classmethod
    def from_log(cls, entries: Iterable[LogEntry]) -> Self:
        return cls(
            msgspec.convert(
                {"id": e.id, "at": e.at, **e.subject, **(e.after or {})}, Erasure, str_keys=True
            )
            for e in entries
            if e.action == Action.ERASE
        )

    def find(self, wallet_id: str | None, player_id: str) -> Iterator[Erasure]:
        """Finds a player's latest erasure, by id or pseudonym.

        With no `wallet_id`, it yields one for each wallet that erased this id.
        """
        for wallet in [wallet_id] if wallet_id else self._wallets:
            if erasure := self._latest.get((wallet, pseudonym(wallet, player_id))):
                yield erasure

    def covers(self, event: Event) -> bool:
        return self._covering(event, [event.player_id] if event.player_id else []) is not None

    def scrub(self, event: E) -> E:
        """Returns the event with its player erased, or unchanged if no erasure covers it."""
        if not self.all:
            return event
        if event.player_id:
            erasure = self._covering(event, [event.player_id])
            return erased(event, erasure.pseudonym) if erasure else event
        # The message had no player id that could be read, but may have one in it all the same.
        raw = event.raw.decode(errors="replace") if isinstance(event, Rejection) else ""
        return erased(event, None) if self._covering(event, _possible_ids(raw)) else event

    def scrub_entry(self, entry: LogEntry) -> LogEntry:
        if not self.all:
            return entry
        parts = {name: getattr(entry, name) for name in ("reason", "subject", "before", "after")}
        return replace(entry, **self.scrub_record(parts, entry.at))

    def scrub_record(self, record: dict[str, Any], made_at: datetime) -> dict[str, Any]:
        """Replaces each erased `player_id`, at any depth, and each such id in the `reason`."""
        named: set[str] = set()

        def stand_in(wallet_id: str | None, player_id: str) -> str | None:
            found = self.find(wallet_id, player_id)
            return next((erasure.pseudonym for erasure in found if made_at <= erasure.at), None)

        def scrub(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(scrub, value))
            if not isinstance(value, dict):
                return value
            fields = {name: scrub(each) for name, each in value.items()}
            player_id = fields.get("player_id")
            if isinstance(player_id, str) and (
                name := stand_in(fields.get("wallet_id"), player_id)
            ):
                named.add(player_id)
                fields["player_id"] = name
                if "key" in fields:  # an alarm's key ends in the player's id
                    fields["key"] = f"{fields['key'].rpartition('/')[0]}/{name}"
            return fields

        scrubbed: dict[str, Any] = scrub(record)
        for word in sorted(named | _possible_ids(record["reason"] or "")):
            if record["reason"] and (name := stand_in(None, word)):
                scrubbed["reason"] = without_id(scrubbed["reason"], word, name)
        return scrubbed

    def _covering(self, event: Event, ids: Iterable[str]) -> Erasure | None:
        found = (erasure for each in ids for erasure in self.find(event.wallet_id, each))
        return next((erasure for erasure in found if erasure.reaches(event.source)), None)


def _possible_ids(text: str) -> set[str]:
    """Lists a text's possible player ids: its words, and its parts between quotes or spaces."""
    spaced = [part.strip(".,;:!?()'\"") for part in text.split()]
    return {*re.split(r'\\*"', text), *spaced, *re.findall(f"{_WORD}+", text)} - {""}
