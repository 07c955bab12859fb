"""What erasing a player does to an event. `mentions` has the rule for operators' records.

An erasure is an entry of the operators' log. It holds the player's pseudonym and not their id. The
pseudonym is an HMAC of the id under a secret that the vault keeps. So whatever comes back from
Kafka or a backup is still recognised, and yet nobody without the vault key can test a guess.
"""

import copy
import hmac
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Self, TypeVar
from uuid import UUID

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace

from worker.core.events.answers import (
    FIRST_POSITION,
    Acceptance,
    Adjustment,
    Event,
    Payout,
    Position,
    Rejection,
    Source,
    position_of,
)
from worker.core.events.bet import MAX_ID_BYTES
from worker.core.events.framing import from_zigzag, is_binary, varint_at
from worker.core.events.log_entry import Action, LogEntry, reading
from worker.core.fair.hashing import sha256_hex

E = TypeVar("E", Payout, Rejection, Adjustment, Acceptance, Payout | Rejection, Event)

Keys = Mapping[str, bytes | None]
"""The key of each secret, by the secret's commitment. None if the secret is lost."""

WORD = r"[\w.@+-]"
_PSEUDONYM = re.compile(r"erased-[0-9a-f]{32}")


def keyed_pseudonym(key: bytes, wallet_id: str, player_id: str) -> str:
    """The player's id once erased. The ledger and the archive store it: never change this."""
    return "erased-" + hmac.digest(key, f"{wallet_id}\0{player_id}".encode(), "sha256").hex()[:32]


def pseudonym(wallet_id: str, player_id: str) -> str:
    """The pseudonym that release 0.2.0 gave, with no key. What it stored needs this unchanged."""
    if is_pseudonym(player_id):
        return player_id
    return "erased-" + sha256_hex(f"player\0{wallet_id}\0{player_id}")[:32]


def is_pseudonym(player_id: str) -> bool:
    """Whether it has a pseudonym's form. A wallet may use such an id too."""
    return bool(_PSEUDONYM.fullmatch(player_id))


def is_erased(event: Event) -> bool:
    """Whether it is a payout whose client seed is gone. No bet can have an empty one."""
    return isinstance(event, Payout) and not event.client_seed


def erased(event: E, player_id: str | None) -> E:
    """Copies the event with this `player_id`, and no client seed, metadata or raw message."""
    changes: dict[str, object] = {"player_id": player_id, "metadata": UNSET}
    if isinstance(event, Payout | Acceptance):
        changes["client_seed"] = ""
    elif isinstance(event, Rejection):
        changes["raw"] = b""
    return replace(event, **changes)


def possible_ids(text: str) -> set[str]:
    """Lists a text's possible player ids: its words, and its parts between quotes or spaces."""
    spaced = [part.strip(".,;:!?()'\"") for part in text.split()]
    return {*re.split(r'\\*"', text), *spaced, *re.findall(f"{WORD}+", text)} - {""}


def possible_binary_ids(raw: bytes) -> Iterator[str]:
    """Yields whatever Avro or Protobuf may have written as a player id, with no schema to go by.

    That is, at each byte: a number, a text of that number's length, or a UUID.
    """
    for start in range(len(raw)):
        if len(fixed := raw[start : start + 16]) == 16:
            yield str(UUID(bytes=fixed))
        with suppress(ValueError):
            written, end = varint_at(raw, start)
            for number in (written, from_zigzag(written)):
                yield str(number)
                if 0 < number <= MAX_ID_BYTES:
                    yield raw[end : end + number].decode(errors="replace")


class Erasure(Struct, frozen=True):
    """A log entry's id and time, with the fields of its `subject` and `after`."""

    id: str
    at: datetime
    wallet_id: str
    pseudonym: str
    marks: dict[int, Position]
    """The erasure covers the bets below this epoch and offset, for each partition."""
    keyed_by: str | None = None
    """The commitment of the secret behind the pseudonym. Release 0.2.0 used none."""
    entries: frozenset[str] = frozenset()
    """The ids of the log entries that it rewrote. Release 0.2.0 did not list them."""
    reads_binary: bool = False
    """Whether it looked for the id in binary messages. Release 0.2.0 did not."""

    @classmethod
    def of(cls, entry: LogEntry) -> Self:
        fields = {"id": entry.id, "at": entry.at, **entry.subject, **(entry.after or {})}
        with reading(entry):
            return msgspec.convert(fields, cls, str_keys=True)

    def reaches(self, source: Source) -> bool:
        return position_of(source) < self.marks.get(source.partition, FIRST_POSITION)


class Erasures:
    """Erasures in the log's order. Without their `keys` they can be listed, but not applied."""

    def __init__(self, erasures: Iterable[Erasure] = (), keys: Keys | None = None) -> None:
        self.all = sorted(erasures, key=lambda each: (each.at, each.id))
        self.keys = keys or {}
        self._secrets: defaultdict[str, set[str | None]] = defaultdict(set)  # by wallet
        self._places: defaultdict[str, list[int]] = defaultdict(list)  # in `all`, by pseudonym
        for place, each in enumerate(self.all):
            self._secrets[each.wallet_id].add(each.keyed_by)
            self._places[each.pseudonym].append(place)

    @classmethod
    def from_log(cls, entries: Iterable[LogEntry], keys: Keys | None = None) -> Self:
        return cls((Erasure.of(entry) for entry in entries if entry.action == Action.ERASE), keys)

    @property
    def secrets(self) -> set[str]:
        """The commitments of the secrets whose `keys` it needs."""
        return {secret for secrets in self._secrets.values() for secret in secrets if secret}

    def with_keys(self, keys: Keys) -> Self:
        keyed = copy.copy(self)
        keyed.keys = keys
        return keyed

    def of_player(self, wallet_id: str, player_id: str) -> list[Erasure]:
        return [self.all[place] for place in self._find(wallet_id, [player_id])]

    def has_erased(self, wallet_id: str, player_id: str) -> bool:
        """Whether this is an erased player's id, or their pseudonym."""
        return bool(self.of_player(wallet_id, player_id) or self._named(wallet_id, player_id))

    def covers(self, event: Event | Acceptance) -> bool:
        """Whether the event is an erased player's, be it as it was sent or as it was erased.

        A wallet may use any id, so a pseudonym alone does not make an event an erased one.
        """
        if not (self.all and event.player_id):
            return False
        places = self._find(event.wallet_id, [event.player_id])
        if not isinstance(event, Acceptance) and event == erased(event, event.player_id):
            places += self._named(event.wallet_id, event.player_id)
        return any(self.all[place].reaches(event.source) for place in places)

    def has_scrubbed(self, event: Event) -> bool:
        """Whether the event is as one of these erasures would have left it."""
        if not self.all or event != erased(event, event.player_id):
            return False
        if event.player_id is not None:
            return is_pseudonym(event.player_id) and self.covers(event)
        return isinstance(event, Rejection) and any(e.reaches(event.source) for e in self.all)

    def scrub(self, event: E) -> E:
        """Returns the event with its player erased, or unchanged if no erasure covers it."""
        if not self.all:
            return event
        if not event.player_id:
            # The message had no player id that could be read, but may have one in it all the same.
            is_named = isinstance(event, Rejection) and self._is_in_raw(event)
            return erased(event, None) if is_named else event
        # A pseudonym may have been erased in its turn, as an id that a wallet used.
        name, done = event.player_id, -1
        while (place := self._next(event, [name], done)) is not None:
            name, done = self.all[place].pseudonym, place
        return event if done < 0 else erased(event, name)

    def _is_in_raw(self, event: Rejection) -> bool:
        if self._next(event, possible_ids(event.raw.decode(errors="replace")), -1) is not None:
            return True
        able = {at for at, e in enumerate(self.all) if e.reads_binary and e.reaches(event.source)}
        if not (able and is_binary(event.raw)):
            return False
        return not able.isdisjoint(self._find(event.wallet_id, set(possible_binary_ids(event.raw))))

    def _next(self, event: Event | Acceptance, ids: Iterable[str], after: int) -> int | None:
        """Finds the first later erasure of one of these ids that reaches the event."""
        later = (place for place in self._find(event.wallet_id, ids) if place > after)
        return next((place for place in later if self.all[place].reaches(event.source)), None)

    def _find(self, wallet_id: str | None, ids: Iterable[str]) -> list[int]:
        """Finds the erasures of these ids. With no `wallet_id`, it looks in every wallet."""
        return sorted(
            place
            for player_id in ids
            for wallet in ([wallet_id] if wallet_id else self._secrets)
            for secret in self._secrets.get(wallet, ())
            if (name := self._pseudonym(secret, wallet, player_id))
            for place in self._named(wallet, name)
            if self.all[place].keyed_by == secret
        )

    def _named(self, wallet_id: str | None, name: str) -> list[int]:
        places = self._places.get(name, ())
        return [place for place in places if wallet_id in (None, self.all[place].wallet_id)]

    def _pseudonym(self, secret: str | None, wallet_id: str, player_id: str) -> str | None:
        if secret is None:
            return pseudonym(wallet_id, player_id)
        key = self.keys[secret]
        return None if key is None else keyed_pseudonym(key, wallet_id, player_id)
