"""The public log as a process finds it: its keys, its files, and what stops it."""

from dataclasses import dataclass
from enum import StrEnum

from worker.core.transparency.entries import LogKeys
from worker.core.transparency.notes import Checkpoint, Key
from worker.core.transparency.tiles import Tiles
from worker.core.transparency.tree import EMPTY_ROOT
from worker.services.vault.kept_secrets import KeptSecrets
from worker.settings.transparency import TransparencySettings
from worker.stores.transparency.files import LogFiles

SECRET = "transparency"


class Stop(StrEnum):
    """Why the log cannot go on truthfully. docs/transparency.md has the way out of each."""

    LOST = "log_lost"
    FORKED = "log_forked"
    FOREIGN = "log_foreign"


async def obtain_keys(secrets: KeptSecrets, settings: TransparencySettings) -> LogKeys:
    return LogKeys(settings.origin, (await secrets.obtain(SECRET)).key)


async def find_keys(secrets: KeptSecrets, settings: TransparencySettings) -> LogKeys | None:
    """Returns None if the log has never been started."""
    secret = await secrets.current(SECRET)
    return LogKeys(settings.origin, secret.key) if secret else None


@dataclass(frozen=True)
class PublicLog:
    keys: LogKeys
    files: LogFiles

    @property
    def key(self) -> Key:
        return self.keys.signer.key

    def checkpoint_in(self, data: bytes) -> Checkpoint:
        return Checkpoint.read(data.decode(errors="replace"), self.key)

    def tiles(self, checkpoint: Checkpoint | None) -> Tiles:
        """Blocks, as do its methods: use them in `files.run`."""
        size, root = (checkpoint.size, checkpoint.root) if checkpoint else (0, EMPTY_ROOT)
        return Tiles(size, root, self.files.read)
