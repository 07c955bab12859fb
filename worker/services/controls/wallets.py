"""Keeps commands off unknown wallets, since a misspelt name would leave the real one untouched."""

import contextlib
import difflib
from collections.abc import Sequence
from functools import partial

from worker.core.errors import FairsettleError
from worker.core.events.log_entry import Action, Change
from worker.settings import Settings
from worker.stores.ledger.wallets import has_wallet
from worker.stores.postgres.database import Database

_LIFTING = (Action.GAMES_OPEN, Action.LIMITS_CLEAR)


async def is_known(settings: Settings, database: Database, wallet_id: str) -> bool:
    with contextlib.suppress(FairsettleError):  # in an incident, a bad token must stop no control
        if wallet_id in settings.wallets():
            return True
    return await database.ask(partial(has_wallet, wallet_id=wallet_id), deadline=False)


def refuse_unless_lifting(settings: Settings, wallet_id: str, changes: Sequence[Change]) -> None:
    """Refuses changes for an unknown wallet, unless they only remove controls that it has."""
    if not (changes and all(map(_lifts, changes))):
        raise unknown_wallet(settings, wallet_id)


def unknown_wallet(settings: Settings, wallet_id: str) -> FairsettleError:
    near = difflib.get_close_matches(wallet_id.lower(), sorted(settings.wallets()), n=1)
    hint = f"did you mean {near[0]!r}?" if near else "check its spelling."
    return FairsettleError(
        f"no wallet {wallet_id!r} has a token here, or a seed or a bet in the ledger, so nothing "
        f"has changed; {hint} If the wallet is new, first add it to FAIRSETTLE_WALLET_TOKENS"
    )


def _lifts(change: Change) -> bool:
    return change.action in _LIFTING or (change.after is None and change.before is not None)
