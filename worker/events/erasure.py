"""What stands in an erased player's place."""

import re

from worker.fair.hashing import sha256_hex

_PSEUDONYM = re.compile(r"erased-[0-9a-f]{32}")


def pseudonym(wallet_id: str, player_id: str) -> str:
    """The player's id once erased. The ledger and the archive store it: never change this."""
    if _PSEUDONYM.fullmatch(player_id):
        return player_id
    return "erased-" + sha256_hex(f"player\0{wallet_id}\0{player_id}")[:32]
