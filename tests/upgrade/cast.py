"""What the fixture's generator and the upgrade test both know: its key, players and game."""

from pathlib import Path

from tests.harness.site import Site
from tests.harness.wallet import sha256

FIXTURE = Path(__file__).parent / "0.1.0"
VAULT_KEY = "5a" * 32
SECRETS = {
    **{player: sha256(player) for player in ("ann", "bob", "revealed", "unpublished")},
    "long": sha256("long") + sha256("seed"),  # 128 characters, which 0.1.0 imported
}


class BareSite(Site):
    """A site with the fixture's key and game, an empty database and no topics."""

    def __init__(self, kafka, postgres, directory):
        games = Path(__file__).parent / "games"
        super().__init__(kafka, postgres, directory, vault_key=VAULT_KEY, games_dir=games)

    def __enter__(self):
        self.postgres.create_database(self.name)
        return self


def bet(player, nonce, **changes):
    return {
        "bet_id": f"{player}-{nonce}",
        "wallet_id": "main",
        "player_id": player,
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
