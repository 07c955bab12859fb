"""What most commands start with: loads the settings, opens Postgres and the vault, tunes Python."""

import contextlib
import gc
import os
import resource
import sys
from collections.abc import AsyncIterator

from worker.logs import set_library_level
from worker.services.vault.keyring import Keyring
from worker.services.vault.vault import Vault
from worker.settings import Settings
from worker.stores.postgres.database import Database
from worker.stores.postgres.installation import require_installation

set_library_level()  # a command says what failed in one line of its own


def load_settings() -> Settings:
    return Settings(dict(os.environ))


def relax_collector() -> None:
    """Makes the garbage collector run less often.

    A batch makes many lists and no cycles, and by default Python would scan them over and over.
    """
    gc.freeze()
    gc.set_threshold(200_000, 10, 10)


def favour_loop() -> None:
    """Makes a CPU-bound thread give up the GIL sooner, so that the event loop is not kept waiting.

    A batch takes the GIL again after each system call, and by default would wait 5 ms every time.
    """
    sys.setswitchinterval(0.0002)


def allow_many_connections() -> None:
    """Raises the limit on open files, often 1,024, so that waiting callers do not use them up."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError):  # macOS gives a hard limit that it does not allow
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


@contextlib.asynccontextmanager
async def open_database(settings: Settings, connections: int = 16) -> AsyncIterator[Database]:
    url, timeout_seconds = settings.database_url(), settings.timeout_seconds()
    async with Database.connect(url, timeout_seconds, connections) as database:
        async with database.transaction() as tx:
            await require_installation(tx, settings.installation())
        yield database


@contextlib.asynccontextmanager
async def open_vault(
    settings: Settings, connections: int = 16
) -> AsyncIterator[tuple[Database, Vault]]:
    kafka, keyring = settings.kafka(), Keyring(settings.vault_key())
    async with (
        open_database(settings, connections) as database,
        Vault.open(database, kafka, keyring) as vault,
    ):
        yield database, vault
