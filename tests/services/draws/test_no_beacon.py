"""A draw that insiders could foresee opens only if the operator has asked for one."""

from tests.services.draws.steps import assert_paid_rightly, await_finish, buy, open_draw

CALLER = "a-token-that-runs-draws"
KENO = {"game": "keno80.v1", "currency": "EUR"}
OPTIONS = ("--game", "keno80.v1", "--currency", "EUR")
SETTING = "FAIRSETTLE_BEACON_URL"


def test_without_the_setting_nothing_opens_and_open_draws_still_finish(site):
    draw = open_draw(site, beacon_url="none")
    assert draw["beacon"] is None
    site.ask("draws", "schedule", *OPTIONS, "--every", "1h", "--name", "early", beacon_url="none")
    site.configure(beacon_url="", draw_tokens=CALLER)
    worker = site.start_worker()

    assert SETTING in site.ask("draws", "open", *OPTIONS, expect=2)
    assert SETTING in site.ask("draws", "schedule", *OPTIONS, "--every", "1h", expect=2)
    for path, body in (("/v1/draws", KENO), ("/v1/schedules", KENO | {"every": "1h"})):
        reply = worker.request("POST", path, CALLER, body)
        assert (reply.status, SETTING in reply.json["detail"]) == (409, True)
    worker.wait_until(lambda: worker.metric("schedules_failing") == {(): 1})
    (said,) = (line for line in worker.logs() if line.get("activity") == "schedule early")
    assert SETTING in said["detail"]
    assert site.doctor(expect=1)["draws"].startswith("failed: the schedule early opens no draw")
    assert [len(site.sql(f"SELECT FROM {table}")) for table in ("draws", "seeds")] == [1, 1]

    tickets = buy(site, draw)
    site.ask("draws", "close", draw["draw_id"])
    assert_paid_rightly(site, await_finish(site, draw), tickets)
    assert site.ask("draws", "schedule", "--stop", "early") == {"schedules": []}
    worker.wait_until(lambda: worker.metric("schedules_failing") == {(): 0})
