"""What happened to the site that 0.1.0 wrote: incidents that put something in each table."""

from tests.harness.kafka_client import WAIT_SECONDS
from tests.harness.wallet import record, sha256
from tests.upgrade import story
from tests.upgrade.cast import SECRETS, bet, one_of_each_game

# The release, with a bug that pays two bets wrongly. A replay then has something to adjust.
_FAULTY_LAUNCHER = """\
from msgspec.structs import replace

from worker.cli import main
from worker.core.settlement import decide

play = decide._play


def faulty(bet, *arguments):
    payout = play(bet, *arguments)
    if bet.bet_id == "ann-2":
        return replace(payout, amount_minor=str(int(payout.amount_minor) + 50))
    if bet.bet_id == "ann-3":
        return replace(payout, outcome=replace(payout.outcome, balls=payout.outcome.balls[::-1]))
    return payout


decide._play = faulty
main()
"""


class Story(story.Story):
    def tell(self):
        self.cli("migrate")
        self.import_seeds("ann", "bob", "revealed", "long")
        self.pay_wrongly_and_adjust()
        self.lose_bets()
        self.play()
        self.tamper()
        self.cli("replay")
        self.leave_a_seed_unpublished()

    def pay_wrongly_and_adjust(self):
        site = self.site
        self.start_faulty_worker(_FAULTY_LAUNCHER)
        site.place([bet("ann", nonce) for nonce in range(1, 5)], 0)
        site.place([bet("bob", 1)], 1)
        site.drain()
        site.stop_workers()
        worker = self.start_worker()
        worker.wait_until(lambda: site.sql("SELECT FROM alarms"))
        site.stop_workers()
        self.mend("a faulty release", "--claw-back")

    def lose_bets(self):
        site = self.site
        site.place([bet("bob", 2)], 1)
        site.kafka.expire(site.topics.bets, {1: site.kafka.ends(site.topics.bets)[1]})
        self.mend("retention was too short", "--acknowledge-loss")

    def play(self):
        site = self.site
        worker = self.start_worker()
        site.place([bet("long", nonce) for nonce in (1, 2, 3, 5)] + one_of_each_game("bob", 3), 1)
        site.place([bet("revealed", 1), bet("revealed", 2)], 0)
        site.drain()
        self.cli("seeds", "reveal", sha256(SECRETS["revealed"]))

        repeat, conflict = bet("ann", 1), bet("ann", 4, stake_minor=7)
        site.place([repeat, conflict, bet("ann", 5, game="roulette"), bet("revealed", 3)], 0)
        site.send([(None, b"\xff not a bet", 0)])
        wallet = site.kafka.producer(transactional_id="wallet")
        wallet.init_transactions(WAIT_SECONDS)
        for nonce, end in ((6, wallet.commit_transaction), (7, wallet.abort_transaction)):
            wallet.begin_transaction()
            site.send([record(bet("ann", nonce), 0)], wallet)
            end(WAIT_SECONDS)
        site.place([bet("ann", 8)], 0)
        site.drain()
        watched = "SELECT sum(rounds) = (SELECT count(*) FROM settlements) FROM rtp_buckets"
        worker.wait_until(lambda: site.sql(f"{watched} WHERE span = 'all'")[0][0])
        site.stop_workers()

    def tamper(self):
        self.site.tamper("UPDATE verdicts SET payout_minor = 1000000 WHERE bet_id = 'bob-3'")
        self.mend("a row was altered")

    def leave_a_seed_unpublished(self):
        kafka, topic = self.site.kafka, self.site.topics.seeds
        kafka.configure(topic, "max.message.bytes", 1)
        self.import_seeds("unpublished", expect=2)
        kafka.configure(topic, "max.message.bytes", 1048588)  # the broker's default
