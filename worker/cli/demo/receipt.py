"""The demo's last step: fetches a bet's receipt, and checks it as its player would."""

import aiohttp
from msgspec import Struct

from worker.core.errors import FairsettleError
from worker.core.events.answers import Payout
from worker.core.transparency.notes import Key
from worker.core.transparency.receipts import Check, check_receipt, read_json
from worker.polling import polling

_POLL_SECONDS = 0.1
_STALL_SECONDS = 90


class DemoReceipt(Struct):
    key: str
    checks: list[Check]
    verified: bool


async def check_own_receipt(http: aiohttp.ClientSession, key: Key, bet: Payout) -> DemoReceipt:
    async for _ in polling(_POLL_SECONDS, _STALL_SECONDS):
        async with http.get(f"/v1/receipts/{bet.wallet_id}/{bet.bet_id}") as response:
            if response.status == 200:
                checked = check_receipt(read_json(await response.read()), key)
                is_own = (checked.event or {}).get("amount_minor") == bet.amount_minor
                return DemoReceipt(str(key), checked.checks, checked.holds and is_own)
    raise FairsettleError("the public log gave no receipt; see the worker's log")
