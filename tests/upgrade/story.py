"""Plays the wallet and the operator to a release. Every row and event comes from its own code."""

import json

from tests.upgrade.cast import SECRETS, player_id


class Story:
    def __init__(self, site, release):
        self.site, self.release = site, release

    def cli(self, *arguments, expect=0):
        return self.release.cli(self.site.env, *arguments, expect=expect)

    def mend(self, reason, *options):
        self.cli("replay", "--apply", "--by", "operator", "--reason", reason, *options)

    def import_seeds(self, *players, expect=0):
        file = self.site.directory / "seeds.jsonl"
        rows = [
            {"wallet_id": "main", "player_id": player_id(p), "server_seed": SECRETS[p]}
            for p in players
        ]
        file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        self.cli("seeds", "import", file, expect=expect)

    def start_worker(self):
        return self.site.start_worker(program=self.release.program)

    def start_faulty_worker(self, source):
        launcher = self.release.directory / "faulty.py"
        launcher.write_text(source)
        return self.site.start_worker(program=(str(launcher),), monitor="off")
