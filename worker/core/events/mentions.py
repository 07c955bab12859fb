"""What erasing a player does to operators' records: the log, past runs and alarms.

These are evidence, so only what names the player changes. A record has fields, which say exactly
whom they mean, and a reason in free text, which does not.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from worker.core.events.erasure import WORD, Erasure, possible_ids, pseudonym
from worker.core.events.log_entry import LogEntry

_FIELDS = ("subject", "before", "after")


class Renaming(NamedTuple):
    wallet_id: str
    player_id: str
    pseudonym: str

    def in_fields(self, value: Any) -> Any:
        """Replaces the `player_id` at any depth, unless it stands beside another `wallet_id`."""
        if isinstance(value, list):
            return list(map(self.in_fields, value))
        if not isinstance(value, dict):
            return value
        fields = {name: self.in_fields(each) for name, each in value.items()}
        wallet_id = fields.get("wallet_id") or self.wallet_id
        if (wallet_id, fields.get("player_id")) == (self.wallet_id, self.player_id):
            fields["player_id"] = self.pseudonym
            if "key" in fields:  # an alarm's key ends in the player's id
                fields["key"] = f"{fields['key'].rpartition('/')[0]}/{self.pseudonym}"
        return fields

    def in_text(self, text: str, only_after: str = "") -> str:
        """Replaces the id wherever it stands as a word of its own."""
        word = rf"(?<!{WORD})({only_after}){re.escape(self.player_id)}(?![\w@+-]|\.\w)"
        return re.sub(word, rf"\g<1>{self.pseudonym}", text)

    def in_reason(self, reason: str, about: Any) -> str:
        """Replaces the id where it means this player. `about` has the record's fields."""
        if self.in_fields(about) != about:
            return self.in_text(reason)
        if (wallets := set(_values(about, "wallet_id"))) and self.wallet_id not in wallets:
            return reason
        # A plain word or number, unlike "p-17", may mean anything.
        letters = sum(map(str.isalpha, self.player_id))
        is_plain = letters in (0, len(self.player_id))
        return self.in_text(reason, r"(?i:player(?:[ _]?id)?)\W{1,3}" if is_plain else "")

    def in_log(self, entries: Sequence[LogEntry]) -> list[LogEntry]:
        """Returns the entries that name the player, rewritten."""
        # A run's last entry repeats the reason of its first, which alone says whom it was about.
        about = defaultdict(list)
        for entry in entries:
            about[_occasion(entry)].append(_fields(entry))
        return [
            clean
            for entry in entries
            for reason in [self.in_reason(entry.reason, about[_occasion(entry)])]
            if (clean := replace(entry, reason=reason, **self.in_fields(_fields(entry)))) != entry
        ]


def mentioned(record: dict[str, Any]) -> set[str]:
    """Lists every player id that a record may have, in its fields or in its reason."""
    return {*_values(record, "player_id"), *possible_ids(record["reason"] or "")}


def more_erased(one: LogEntry, other: LogEntry, erasures: Sequence[Erasure]) -> LogEntry | None:
    """Of two copies of an entry, returns the one that more of the erasures have reached.

    It returns None if they differ in any other way. It needs no key, so neither does the log.
    """
    if one == other:
        return one
    own = [each for each in erasures if one.id in each.entries or each.keyed_by is None]

    def progress(entry: LogEntry) -> list[int]:
        text = msgspec.json.encode(entry).decode()
        return [text.count(each.pseudonym) for each in reversed(own)]

    older, newer = sorted((one, other), key=progress)
    # What each pseudonym may have replaced. One that has no key can be checked.
    ids, replaced = mentioned(asdict(older)), {}
    for each in own:
        known = [re.escape(i) for i in ids if pseudonym(each.wallet_id, i) == each.pseudonym]
        replaced[each.pseudonym] = ".+" if each.keyed_by else "|".join([each.pseudonym, *known])
    return newer if own and _is_rewritten(asdict(older), asdict(newer), replaced) else None


def _is_rewritten(old: Any, new: Any, replaced: dict[str, str], name: str = "") -> bool:
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return all(_is_rewritten(old[key], new[key], replaced, key) for key in old)
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return all(_is_rewritten(a, b, replaced) for a, b in zip(old, new, strict=True))
    if old == new or not (isinstance(old, str) and isinstance(new, str)):
        return bool(old == new)
    if name == "key":
        start, _, end = new.rpartition("/")
        return end in replaced and old.rpartition("/")[0] == start
    parts = re.split(f"({'|'.join(map(re.escape, replaced))})", new)
    pattern = "".join(f"(?:{replaced[p]})" if p in replaced else re.escape(p) for p in parts)
    return name in ("reason", "player_id") and bool(re.fullmatch(pattern, old, re.DOTALL))


def _fields(entry: LogEntry) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in _FIELDS}


def _occasion(entry: LogEntry) -> tuple[object, str]:
    return entry.subject.get("run_id", entry.id), entry.reason


def _values(value: Any, name: str) -> Iterator[str]:
    """Yields the text of each field with this name, at any depth."""
    if isinstance(value, dict):
        if isinstance(value.get(name), str):
            yield value[name]
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _values(each, name)
