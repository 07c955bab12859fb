"""What the snapshots' stories and the upgrade tests both know: the key, players and game."""

from pathlib import Path

from tests.harness.site import Site
from tests.harness.wallet import sha256
from tests.services.draws.steps import PRICE

SNAPSHOTS = Path(__file__).parent
VAULT_KEY = "5a" * 32
ERASED = "eve@example.org"
SECRETS = {
    **{player: sha256(player) for player in ("ann", "bob", "eve", "revealed", "unpublished")},
    "long": sha256("long") + sha256("seed"),  # 128 characters, which 0.1.0 imported
}


class BareSite(Site):
    """A site with the snapshots' key and game, an empty database and no topics."""

    def __init__(self, kafka, postgres, directory):
        games = Path(__file__).parent / "games"
        super().__init__(kafka, postgres, directory, vault_key=VAULT_KEY, games_dir=games)
        self.configure(beacon_url="")  # as on a site of 0.2.0 with no beacon, which refuses `none`

    def __enter__(self):
        self.postgres.create_database(self.name)
        return self


def player_id(player):
    """The erased player's id is in no bet id or client seed, so that it can be searched for."""
    return ERASED if player == "eve" else player


def ticket(draw, player):
    return {
        **{"contract": 2, "wallet_id": "main", "player_id": player_id(player)},
        **{"bet_id": f"{player}-{draw['draw_id']}", "client_seed": f"chosen-by-{player}"},
        **{"draw_id": draw["draw_id"], "game": draw["game"]},
        **{"currency": "EUR", "stake_minor": PRICE},
        **({"cards": 1} if draw["game"].startswith("hall") else {"picks": [7]}),
    }


def bet(player, nonce, **changes):
    return {
        "bet_id": f"{player}-{nonce}",
        "wallet_id": "main",
        "player_id": player_id(player),
        "stake_minor": 100 + nonce,
        "currency": "EUR",
        "server_seed_hash": sha256(SECRETS[player]),
        "client_seed": f"chosen-by-{player}",
        "nonce": nonce,
    } | changes


def one_of_each_game(player, nonce):
    return [
        bet(player, nonce),
        bet(player, nonce + 1, game="keno80.v1", picks=[3, 14, 15, 65, 79], currency="JPY"),
        bet(player, nonce + 2, game="house-keno.v1", picks=[7]),
    ]
