"""The API answers only from a database that holds all that Kafka does."""

from tests.harness.site import TOKENS


def test_a_restored_database_gives_503_until_a_replay_has_mended_it(site):
    site.seat(2)
    backup = site.dump()
    worker = site.start_worker()
    (bet,) = site.place([site.wallet.bet("p-0")], 0)
    site.drain()
    site.reveal(bet["server_seed_hash"])
    paths = (f"/v1/bets/main/{bet['bet_id']}", f"/v1/seeds/{bet['server_seed_hash']}", "/v1/rtp")

    def statuses(worker):
        return {worker.request("GET", p, TOKENS["main"]).status for p in (*paths, "/readyz/api")}

    assert statuses(worker) == {200}
    site.restore(backup)
    assert statuses(worker) == {503}  # at once, not at the worker's next periodic check
    assert worker.request("GET", paths[0]).status == 401
    newcomer = site.start_worker(ready=False)
    newcomer.wait_until(lambda: '"started"' in newcomer.output())
    assert statuses(newcomer) == {503}

    site.replay("--apply")
    worker.wait_until(lambda: statuses(worker) == {200})
    assert worker.request("GET", paths[1], TOKENS["main"]).json["revealed"]


def test_a_hold_on_one_partition_leaves_the_api_ready(site):
    site.seat(1)
    site.place(site.wallet.bets(5), 0)
    site.kafka.move_offsets(site.group, site.topics.bets, {0: 5})
    worker = site.start_worker(ready=False)
    worker.wait_until(lambda: worker.holds() == {"partition 0": "offsets_ahead"})

    assert worker.request("GET", "/readyz").status == 503
    assert worker.request("GET", "/readyz/api").json == {"ready": True, "problems": []}
    assert worker.request("POST", "/v1/seeds", TOKENS["main"], {"player_id": "p"}).status == 201
