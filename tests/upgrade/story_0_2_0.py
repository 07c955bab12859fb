"""What happened to the site that 0.2.0 wrote: an archive, an erasure, voids, controls and draws.

Kafka has forgotten what the first archive run took, and still has what the second took.
"""

import json

from tests.harness.wallet import cancel_of, on_contract_2, sha256
from tests.services.archive.steps import forget_on_kafka, kafka_ends
from tests.services.draws.steps import PRICE
from tests.upgrade import story
from tests.upgrade.cast import ERASED, SECRETS, bet, one_of_each_game, ticket

_BY = ("--by", "operator")
# The release, with a bug that overpays one bet. A replay then has something to adjust.
_FAULTY_LAUNCHER = """\
from msgspec.structs import replace

from launch import main
from worker.core.settlement import decide
from worker.services.stream import settler

play_all = decide._play_all


def overpaid(payout):
    amount_minor = int(payout.amount_minor) + int(payout.stake_minor)
    return replace(payout, pay100=payout.pay100 + 100, amount_minor=str(amount_minor))


def faulty(*arguments):
    return [overpaid(p) if p.bet_id == "ann-2" else p for p in play_all(*arguments)]


decide._play_all = faulty
settler.require_right_amounts = lambda *_: None
main()
"""


class Story(story.Story):
    def tell(self):
        self.cli("migrate")
        self.import_seeds("ann", "bob", "eve", "revealed")
        self.pay_wrongly_and_adjust()
        self.worker = self.start_worker()
        self.play_what_kafka_forgets()
        forgotten = kafka_ends(self.site)
        self.archive()
        self.play_what_kafka_keeps()
        self.archive()
        self.play_what_stays_live()
        self.act("erase", "--wallet", "main", "--player", ERASED, "--apply", reason="she asked")
        self.leave_tickets_waiting()
        forget_on_kafka(self.site, forgotten)
        self.cli("replay")

    def act(self, *arguments, reason):
        self.cli(*arguments, *_BY, "--reason", reason)

    def settle(self, on_first, on_second=()):
        self.site.place(on_first, 0)
        self.site.place(on_second, 1)
        self.site.drain()

    def await_monitor(self):
        self.worker.wait_until(lambda: self.worker.metric("monitor_lag_offsets") == {(): 0})

    def archive(self):
        self.await_monitor()
        self.cli("archive", "--before", "0s", "--to", self.site.archive, "--apply", *_BY)
        assert not self.site.sql("SELECT FROM verdicts")

    def sell(self, game, players, closes_in="10m"):
        terms = ("--game", game, "--currency", "EUR", "--price", PRICE, "--closes-in", closes_in)
        draw = json.loads(self.cli("draws", "open", *terms, "--json").stdout)
        tickets = [ticket(draw, player) for player in players]
        self.settle(tickets[:1], tickets[1:])
        return draw["draw_id"]

    def play_draw(self, game, players):
        draw_id = self.sell(game, players)
        self.act("draws", "close", draw_id, reason="sold out")
        finished = "SELECT FROM draws WHERE draw_id = $1 AND step = 3"
        self.worker.wait_until(lambda: self.site.sql(finished, draw_id))
        self.site.drain()

    def pay_wrongly_and_adjust(self):
        self.start_faulty_worker(_FAULTY_LAUNCHER)
        self.settle([bet("ann", nonce) for nonce in range(1, 5)], [bet("bob", 1)])
        self.site.stop_workers()
        self.mend("a faulty release", "--claw-back")

    def play_what_kafka_forgets(self):
        conflict, refused = bet("ann", 4, stake_minor=7), bet("ann", 5, game="roulette")
        self.settle([bet("eve", 1), conflict, refused], [bet("bob", 2), bet("revealed", 1)])
        self.act("void", "--bet", "bob-2", "--apply", reason="a mistaken stake")
        self.cli("seeds", "reveal", sha256(SECRETS["revealed"]))

    def play_what_kafka_keeps(self):
        own = {"funding": "bonus", "round_id": "r-1", "metadata": {"note": "é"}}
        self.site.send([(None, b"\xff not a bet", 0)])
        self.settle(
            [on_contract_2(bet("eve", 2), **own), cancel_of(bet("ann", 6)), bet("revealed", 3)],
            one_of_each_game("bob", 3),
        )
        self.play_draw("hall90.v1", ("ann", "eve", "bob"))

    def play_what_stays_live(self):
        self.act("games", "close", "keno40-low.v1", reason="under review")
        self.act("limits", "set", "--currency", "EUR", "--max-stake", 5000, reason="the licence")
        self.settle(
            [bet("ann", 7), bet("ann", 8, stake_minor=5001), bet("eve", 3), bet("eve", 4)],
            [bet("bob", 20), bet("bob", 21, game="keno40-low.v1", picks=[7])],
        )
        self.act("void", "--bet", "ann-7", "--apply", reason="a mistaken stake")
        self.act("void", "--bet", "eve-3", "--player", ERASED, "--apply", reason=f"{ERASED} rang")
        self.play_draw("keno80.v1", ("ann", "bob"))

    def leave_tickets_waiting(self):
        """Their draw's closing time will have passed when the snapshot is used."""
        self.await_monitor()
        self.sell("hall90.v1", ("ann", "bob"), closes_in="30s")
        self.site.stop_workers()
        assert len(self.site.sql("SELECT FROM draws WHERE step = 0")) == 1
