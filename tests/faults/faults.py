"""Each kind of fault. It strikes an arena under load, and undoes only what it did itself."""

import itertools
import secrets
import signal
from functools import partial

from tests.faults.archiving import ARCHIVING
from tests.faults.incidents import INCIDENTS
from tests.faults.operators import OPERATIONS, void_killed
from tests.faults.rigged_worker import STEPS, TAKEOVER_STEPS
from tests.harness.raw_requests import quota
from tests.harness.site import TOKENS
from tests.harness.wallet import record
from tests.inputs import wire

MOST_PARTITIONS = 40


def kill_at(step, arena):
    if step in TAKEOVER_STEPS:
        arena.spring(step, signal.SIGKILL, provoke=arena.random.choice(arena.workers).stop)
    else:
        arena.spring(step, signal.SIGKILL)


def kill_at_random(arena):
    arena.random.choice(arena.workers).kill()


def freeze_at(step, arena):
    """The others must get past its partitions, and its locks, while it sleeps."""
    worker = arena.spring(step, signal.SIGSTOP)
    arena.site.drain()
    worker.send_signal(signal.SIGCONT)
    worker.wait_until(lambda: worker.metric("partitions")[()] and worker.is_ready())


def join_and_leave(arena):
    leaver = arena.random.choice(arena.workers)
    newcomer = arena.start_worker()
    newcomer.wait_until(newcomer.is_ready)
    assert leaver.stop() == 0


def add_partition(arena):
    site = arena.site
    count = len(site.kafka.partitions(site.topics.bets))
    if count < MOST_PARTITIONS:
        site.kafka.add_partitions(site.topics.bets, count + 1)
        with arena.traffic.lock:
            site.place(site.wallet.bets(20), count)


def restart_postgres(how, arena):
    retries = arena.retries()
    getattr(arena.site.postgres, how)()
    arena.wait_for(
        lambda: arena.retries() > retries and not all(w.is_ready() for w in arena.workers)
    )
    arena.site.postgres.start()


def cut_after_commit(arena):
    arena.relay.armed.set()
    arena.wait_for(lambda: not arena.relay.armed.is_set())


def restart_kafka(arena):
    arena.kafka.kill()
    arena.kafka.start()


def lose_broker(arena):
    """Work must go on while it is away."""
    node = arena.random.choice(arena.kafka.nodes)
    node.kill()
    arena.traffic.send(100)
    arena.site.drain()
    node.start()
    arena.wait_for(arena.site.kafka.is_in_sync)


def refuse_payouts(arena):
    site, retries = arena.site, arena.retries()
    site.kafka.configure(site.topics.payouts, "max.message.bytes", 100)
    arena.traffic.send(100)
    ends = site.kafka.ends(site.topics.bets)
    arena.wait_for(lambda: arena.retries() > retries or site.has_answered(ends))
    site.kafka.configure(site.topics.payouts, "max.message.bytes", 1_048_588)


def commit_unanswered(arena):
    """The commit lies unread at the brokers until its deadline is past. It may yet land."""
    worker = arena.spring("committing", signal.SIGSTOP)
    for node in arena.kafka.nodes:
        node.process.send_signal(signal.SIGSTOP)
    seen = len(worker.output())
    worker.send_signal(signal.SIGCONT)
    try:
        worker.wait_until(lambda: "cannot announce" in worker.output()[seen:])
    finally:
        for node in arena.kafka.nodes:
            node.process.send_signal(signal.SIGCONT)


def _crash_with_marks_apart(arena):
    """Leaves no worker running, and one batch recorded that may or may not have been announced."""
    while len(arena.workers) > 1:
        assert arena.workers[0].stop() == 0
    arena.spring(arena.random.choice(["recorded", "announced"]), signal.SIGKILL)


def rewind_offsets(arena):
    site = arena.site
    _crash_with_marks_apart(arena)
    announced = dict(site.sql("SELECT partition, announced FROM partitions"))
    moved = {p: arena.random.choice([0, offset // 2, offset]) for p, offset in announced.items()}
    site.kafka.move_offsets(site.group, site.topics.bets, moved)


def delete_offsets(arena):
    _crash_with_marks_apart(arena)
    arena.site.kafka.delete_group(arena.site.group)


def rename_group(arena):
    _crash_with_marks_apart(arena)
    arena.site.configure(group=f"renamed-{secrets.token_hex(4)}")


def _holds_with(arena, reasons, **settings):
    worker = arena.start_worker(**settings)
    worker.wait_until(lambda: reasons & set(worker.holds().values()))
    assert worker.stop() == 0


def wrong_key(arena):
    _holds_with(arena, {"wrong_vault_key"}, vault_key="77" * 32)


def older_database(arena):
    """One worker is pointed at a backup that holds no verdict."""
    site = arena.site
    backup = f"{site.name}_backup"
    tables = ("verdicts", "settlement_lines", "partitions")
    site.restore(site.dump(*(f"--exclude-table-data={table}" for table in tables)), backup)
    _holds_with(arena, {"ledger_behind"}, database_url=site.postgres.url(backup))
    site.postgres.drop_database(backup)


def fetch_quota(arena):
    """Large enough to keep up with the steady traffic, and too small for this burst."""
    site = arena.site
    with quota(site, "consumer_byte_rate", 400_000):
        with arena.traffic.lock:
            site.place([site.wallet.bet(padding="x" * 20_000) for _ in range(250)], 0)
        site.drain()


def awkward_batches(arena):
    """Record batches that a broker takes, and that Python's clients cannot read."""
    site = arena.site
    with arena.traffic.lock:
        records = list(map(record, site.wallet.bets(20)))
    for pack, some in (
        (wire.little_endian_snappy, records[:10]),
        (wire.sharing_an_offset, records[10:]),
    ):
        wire.append(site, arena.random.choice([0, 1]), pack(some))


def collide(arena):
    """Ids and nonces on two partitions at once, in opposite orders so that batches deadlock."""
    site = arena.site
    with arena.traffic.lock:
        bets = site.wallet.bets(300)
        changes = itertools.cycle([{}, {"stake_minor": 5}, {"game": "roulette"}, None])
        twins = [
            bet | ({"bet_id": f"{bet['bet_id']} twin"} if change is None else change)
            for bet, change in zip(bets, changes, strict=False)
        ]
        site.send([*(record(bet, 0) for bet in bets), *(record(bet, 1) for bet in twins[::-1])])


def reveal_in_flight(arena):
    """Once the secret is out, no more bets may settle on it."""
    site, worker = arena.site, arena.random.choice(arena.workers)
    with arena.traffic.lock:
        player = arena.random.choice(sorted(site.wallet.current))
        commitment = site.wallet.current[player]
        site.place([site.wallet.bet(player) for _ in range(1500)])
        reveal = partial(worker.request, "POST", f"/v1/seeds/{commitment}/reveal", TOKENS["main"])
        arena.wait_for(lambda: reveal().status == 200)
        count = "SELECT count(*) FROM verdicts WHERE commitment = $1 AND reason IS NULL"
        settled = site.sql(count, bytes.fromhex(commitment))
        site.place([site.wallet.bet(player)])
        site.import_seeds([site.wallet.new_seed(player)])
    site.drain()
    assert site.sql(count, bytes.fromhex(commitment)) == settled


def abort_wallet_transaction(arena):
    site = arena.site
    producer = site.kafka.producer(transactional_id=f"{site.name}.wallet")
    producer.init_transactions()
    for end in (
        producer.abort_transaction,
        producer.commit_transaction,
        producer.abort_transaction,
    ):
        with arena.traffic.lock:
            bets = site.wallet.bets(30)
        producer.begin_transaction()
        site.send(map(record, bets), producer)
        end()


FAULTS = {
    **{f"kill at {step}": partial(kill_at, step) for step in STEPS},
    **{f"freeze at {step}": partial(freeze_at, step) for step in STEPS[: STEPS.index("noted")]},
    "stop postgres": partial(restart_postgres, "stop"),
    "kill postgres": partial(restart_postgres, "kill"),
    **{
        fault.__name__.replace("_", " "): fault
        for fault in (
            *(kill_at_random, join_and_leave, add_partition, cut_after_commit, restart_kafka),
            *(lose_broker, refuse_payouts, commit_unanswered, rewind_offsets, delete_offsets),
            *(rename_group, wrong_key, older_database, collide, reveal_in_flight),
            *(abort_wallet_transaction, fetch_quota, awkward_batches, *OPERATIONS, *INCIDENTS),
            *ARCHIVING,
        )
    },
}
ALONE = (*INCIDENTS, *ARCHIVING, void_killed)
"""These change history themselves, which one run may do at a time."""
