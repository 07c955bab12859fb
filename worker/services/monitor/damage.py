"""Turns damaged data into alarms, so that one bad row cannot stop the others being checked.

They are alarms of the `rederivation` check, with one open at a time for each game and subject.
"""

import contextlib
from collections.abc import AsyncIterator, Collection, Mapping
from enum import StrEnum

from worker.core.drift.checks import Alarm, Check
from worker.core.drift.states import key_of
from worker.core.events.answers import Source
from worker.core.events.seeds import SealedSeed
from worker.core.games.catalog import Game
from worker.services.vault.keyring import Keyring
from worker.stores.ledger import monitor as store
from worker.stores.ledger import seeds
from worker.stores.postgres.database import Transaction

UNKNOWN_GAME = "unknown"  # a forged name must not become a metric's label


class Subject(StrEnum):
    """What is damaged, and the alarm's summary."""

    ROW = "A ledger row cannot be a verdict, and is not counted. Run `fairsettle replay`."
    ADJUSTMENT = "An adjustment cannot be real, and is not counted. Run `fairsettle replay`."
    SEED = "A seed's row was altered and does not open. Run `fairsettle replay --apply`."
    GAME = "A game's recorded definition was altered. Run `fairsettle replay --apply`."
    GAP = "A row of `nonce_gaps` fits no game or seed, and was passed over."
    STATE = "A check's saved state was damaged. The check has started afresh."
    FIGURES = "A row of `rtp_totals` or `rtp_buckets` is damaged. Use `fairsettle report` for now."


class Damage:
    """The damaged data that one pass has found."""

    def __init__(self, tx: Transaction) -> None:
        self.games: dict[str, Game] = {}
        self.alarms: dict[str, Alarm] = {}
        self._tx = tx

    def label(self, game: str) -> str:
        return game if game in self.games else UNKNOWN_GAME

    def note(self, subject: Subject, game: str, **evidence: str | int | Source) -> None:
        game = self.label(game)
        key = key_of(Check.REDERIVATION, game, subject.name.lower())
        details = {"summary": subject.value, **evidence}
        self.alarms.setdefault(key, Alarm(key, Check.REDERIVATION, game, None, None, 0, details))

    @contextlib.asynccontextmanager
    async def contained(
        self, subject: Subject, game: str, **evidence: Source
    ) -> AsyncIterator[None]:
        """If the block fails on its data, undoes its writes and notes an alarm."""
        try:
            async with store.savepoint(self._tx):
                yield
        except store.DamagedDataError as error:
            self.note(subject, game, cause=str(error), **evidence)


async def find_secrets(
    tx: Transaction, keyring: Keyring, commitments: Collection[str]
) -> dict[str, str | None]:
    return await open_secrets(tx, keyring, await seeds.find(tx, commitments))


async def open_secrets(
    tx: Transaction, keyring: Keyring, stored: Mapping[str, SealedSeed]
) -> dict[str, str | None]:
    """Decrypts each seed's secret, or gives None for a damaged seed.

    A missing vault key raises instead, since it is not damage.
    """
    secrets = {name: keyring.find_secret(seed) for name, seed in stored.items()}
    if None in secrets.values():
        keyring.require(await seeds.key_ids(tx))
    return secrets
