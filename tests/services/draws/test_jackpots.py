"""A jackpot's pot through overlapping draws, a cancel, a void, a restore and a rebuild."""

from itertools import pairwise

import pytest

from tests.core.draws.rooms import FILES, PLAIN
from tests.services.archive.steps import archive, kafka_ends
from tests.services.draws.steps import (
    assert_paid_rightly,
    await_finish,
    buy,
    open_draw,
    show,
    verify,
)

# Six tickets win the first within nine calls once in a million draws, and the second always.
RARE, SURE = (
    FILES["quick.v1"].replace("quick.v1", name).replace("calls = 21", f"calls = {calls}")
    for name, calls in (("rare.v1", 9), ("sure.v1", 29))
)
HALLS = {
    name: PLAIN["quick.v1"] | {"jackpot": PLAIN["quick.v1"]["jackpot"] | {"within_calls": calls}}
    for name, calls in (("rare.v1", 9), ("sure.v1", 29))
}
SEED, ADDED = 150, 23  # 7.77% of twelve cards


@pytest.fixture(autouse=True)
def games(site, tmp_path):
    (games := tmp_path / "games").mkdir()
    (games / "rare.toml").write_text(RARE)
    (games / "sure.toml").write_text(SURE + 'pot = "rare.v1"\n')
    site.configure(games_dir=games)
    return games


def sell(site, game="rare.v1"):
    draw = open_draw(site, game)
    return draw, buy(site, draw)


def finish(site, draw, tickets):
    site.ask("draws", "close", draw["draw_id"])
    record = await_finish(site, draw)
    assert_paid_rightly(site, record, tickets, HALLS[draw["game"]])
    return record


def pot(record):
    return tuple(map(int, record["jackpot"].values()))


def held(site):
    query = "SELECT pot, currency, after_minor FROM jackpots ORDER BY turn DESC LIMIT 1"
    return list(map(tuple, site.sql(query)))


def assert_one_chain(records):
    chain = sorted(records, key=lambda record: record["decided_at"])
    for earlier, later in pairwise(chain):
        assert (later["jackpot_follows"], pot(later)[0]) == (earlier["draw_id"], pot(earlier)[3])


def test_a_pot_is_carried_past_a_cancel_and_a_void_until_it_is_won(site):
    worker = site.start_worker()
    first, cancelled, second = (sell(site) for _ in range(3))
    records = [finish(site, *first)]
    assert pot(records[0]) == (0, SEED + ADDED, 0, SEED + ADDED)
    assert pot(show(site, second[0])) == (SEED + ADDED, 0, 0, SEED + ADDED)
    site.ask("draws", "cancel", cancelled[0]["draw_id"])
    site.ask("void", "--bet", first[1][0]["bet_id"], "--apply", "--reason", "a test")
    records.append(finish(site, *second))
    assert held(site) == [("rare.v1", "EUR", SEED + 2 * ADDED)]
    worker.wait_until(
        lambda: list(worker.metric("jackpot_minor").values()) == [SEED + 2 * ADDED],
    )

    records.append(finish(site, *sell(site, "sure.v1")))
    assert pot(records[-1]) == (SEED + 2 * ADDED, ADDED, SEED + 3 * ADDED, 0)
    assert_one_chain(records)
    assert records[1]["draw_id"] in verify(site, records[-1])["warning"]
    worker.wait_until(lambda: sum(worker.metric("jackpots_paid_minor_total").values()))
    assert sum(worker.metric("jackpots_paid_minor_total").values()) == SEED + 3 * ADDED
    assert sum(worker.metric("guarantees_paid_minor_total").values()) == 3 * (700 - 180)
    assert site.replay()["differences"] == {}


def test_draws_that_close_together_take_turns_and_the_pot_outlives_the_database(site):
    site.start_worker()
    site.start_worker()
    sales = [sell(site) for _ in range(5)]
    site.stop_workers()
    backup = site.dump()
    for draw, _ in sales[:3]:
        site.ask("draws", "close", draw["draw_id"])
    site.start_worker(ready=False)
    site.start_worker()
    records = [finish(site, *each) for each in sales[:3]]
    site.stop_workers()
    assert held(site) == [("rare.v1", "EUR", SEED + 3 * ADDED)]

    site.restore(backup)
    site.replay("--since-backup", "--apply")
    site.start_worker()
    records.append(finish(site, *sales[3]))
    accounts, ends = site.ask("report", "--draws"), kafka_ends(site)
    assert archive(site)["verdicts"] == 24
    assert site.ask("report", "--draws")["rows"] == accounts["rows"]
    site.stop_workers()
    site.lose_database()
    site.replay("--apply")
    assert held(site) == [("rare.v1", "EUR", SEED + 4 * ADDED)]
    assert ends == kafka_ends(site)
    site.start_worker()
    records.append(finish(site, *sales[4]))
    assert_one_chain(records)
    assert (pot(records[-1])[3], site.replay()["differences"]) == (SEED + 5 * ADDED, {})


def test_a_pot_that_was_altered_in_the_database_is_found_and_mended(site):
    site.start_worker()
    finish(site, *sell(site))
    site.stop_workers()
    site.tamper("UPDATE draw_records SET value = replace(value, '\"173\"', '\"99173\"')")
    assert site.replay("--apply")["mended"].keys() == {"altered_draw"}
    assert held(site) == [("rare.v1", "EUR", SEED + ADDED)]


def test_doctor_names_a_pot_that_no_game_plays_for(site, games):
    site.start_worker()
    finish(site, *sell(site))
    site.configure(disabled_games="rare.v1")
    assert "holds" not in site.doctor()["draws"]
    (games / "sure.toml").unlink()
    assert "the jackpot of rare.v1 holds 1.73 EUR" in site.doctor()["draws"]
