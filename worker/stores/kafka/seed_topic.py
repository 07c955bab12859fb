"""The compacted topic of sealed seeds, from which the vault can be rebuilt."""

import contextlib

import msgspec

from worker.core.events.seeds import SealedSeed
from worker.stores.kafka.records import Batch

_decode = msgspec.json.Decoder(SealedSeed).decode


def seed_record(seed: SealedSeed) -> tuple[str, bytes]:
    return seed.commitment, msgspec.json.encode(seed)


def seeds_in(batch: Batch) -> list[SealedSeed]:
    seeds = []
    for message in batch.messages:
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):  # a tombstone, or not ours
            seeds.append(_decode(message.value or b""))
    return seeds
