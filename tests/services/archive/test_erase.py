"""An erased player stays erased, and the money stays."""

import json
import re
from datetime import UTC, datetime, timedelta

import pyarrow.parquet as pq
import pytest

from tests.harness.wallet import cancel_of, on_contract_2
from tests.services.archive.steps import (
    archive,
    archive_check,
    figures,
    files,
    forget_on_kafka,
    get,
    history,
    kafka_ends,
    windows,
)
from tests.services.history.steps import play, rows, state

PLAYER, CLIENT_SEED, NOTE = "ann/ü@example.org", "lucky-seven", "lives-at-number-12"
ERASE = ("erase", "--wallet", "main", "--player", PLAYER)
APPLY = ("--apply", "--reason", f"asked for by {PLAYER}.")


def play_as_ann(site):
    """Sends one of each kind of message that can name her. Returns those that name a bet."""

    def bet(**changes):
        placed = site.wallet.bet(PLAYER, client_seed=CLIENT_SEED, **changes)
        return on_contract_2(placed, funding="cash", metadata={"note": NOTE})

    paid, cancelled = bet(), bet()
    bets = [paid, bet(), bet(game="roulette"), paid | {"stake_minor": 7}]
    bets += [cancel_of(cancelled), cancelled]
    site.place([*bets, *(site.wallet.bet("p-1") for _ in range(3))])
    cut_short = json.dumps({"player_id": PLAYER, "note": NOTE}, ensure_ascii=False)[:-1]
    site.send(
        [(None, cut_short.encode(), 0), (None, json.dumps({"player_id": PLAYER}).encode(), 1)]
    )
    site.drain()
    site.ask("void", "--bet", paid["bet_id"], "--player", PLAYER, "--apply", "--reason", PLAYER)
    return bets


def raise_alarms(site):
    """One is acknowledged, and so is on Kafka too."""
    raising = (
        'INSERT INTO alarms (key, "check", game, wallet_id, player_id, evidence) '
        "VALUES ($1, 'player', 'bingo75.v1', 'main', $2, '{\"summary\": \"Wins.\"}') RETURNING id"
    )
    keys = [f"player/bingo75.v1/main/{c}/{PLAYER.replace('/', '%2F')}" for c in ("EUR", "JPY")]
    ((first,),), _ = (site.sql(raising, key, PLAYER) for key in keys)
    site.cli("alarms", "ack", first, "--reason", f"spoke to {PLAYER}")


def traces(site):
    """Where her id, client seed or metadata can still be read, as text or as bytes."""
    words = ("example.org", CLIENT_SEED, NOTE)
    words += tuple(word.encode().hex() for word in words)
    places = {"Postgres": site.dump().decode()}
    for path in files(site):
        is_table = path.suffix == ".parquet"
        places[path.name] = str(pq.read_table(path).to_pylist() if is_table else path.read_text())
    for topic in (site.topics.seeds, site.topics.log):  # as compaction leaves them
        places[topic] = str({record.key: record.value for record in site.kafka.read(topic)})
    return {name: word for name, text in places.items() for word in words if word in text}


def money(site):
    return {name: found for name, found in figures(site).items() if name != "export"}


@pytest.fixture
def worker(site):
    worker = site.start_worker()
    play(site)
    site.import_seeds([site.wallet.new_seed(PLAYER)])
    return worker


def test_a_rebuild_from_the_archive_and_truncated_topics_finds_the_player_nowhere(site, worker):
    messages = play_as_ann(site)
    ends = kafka_ends(site)
    archive(site)
    messages += play_as_ann(site)
    raise_alarms(site)
    site.tamper(f"UPDATE verdicts SET nonce = 99 WHERE bet_id = '{messages[-5]['bet_id']}'")
    assert site.replay("--apply")["mended"] == {"altered_row": 1}
    backup, seen, before = site.dump(), money(site), state(site)
    windows(site, worker)
    others, announced = history(worker, "p-1"), (site.payouts(), site.rejections())
    assert len(traces(site)) >= 5

    found = {"verdicts": 6, "adjustments": 1, "alarms": 2, "seeds": 1, "archived_verdicts": 6}
    assert (site.ask(*ERASE)["found"], state(site)) == (found, before)
    site.kafka.configure(site.topics.payouts, "retention.ms", 30 * 24 * 3600 * 1000)
    done = site.ask(*ERASE, *APPLY)
    name = done["pseudonym"]
    assert (done["found"], traces(site)) == (found, {})
    until = {each["topic"]: each["until"] for each in done["on_kafka"]}
    left = datetime.fromisoformat(until[site.topics.payouts]) - datetime.now(UTC)
    assert (round(left / timedelta(days=1)), until[site.topics.rejected]) == (30 + 7, None)

    assert (money(site), history(worker, "p-1")) == (seen, others)
    assert [len(history(worker, each)) for each in (PLAYER.replace("ü", "%C3%BC"), name)] == [0, 8]
    bet_id = messages[-6]["bet_id"]
    shown = get(worker, f"/v1/bets/main/{bet_id}")
    assert (shown["player_id"], shown["client_seed"], "metadata" in shown) == (name, "", False)
    assert get(worker, f"/v1/announced/main/{bet_id}")["events"][0].items() <= shown.items()
    assert site.ask("void", "--bet", messages[-5]["bet_id"], expect=1)["unproven"] == 1
    site.place(messages)
    site.drain()
    assert (site.payouts(), site.rejections()) == announced
    assert site.replay("--apply")["differences"] == {}
    site.stop_workers()

    site.restore(backup)
    assert "older than an erasure" in site.doctor(expect=1)["holds"]
    assert site.replay(expect=1)["differences"]["missing_erasure"] == 1
    site.replay("--since-backup", "--apply")
    assert (traces(site), money(site), site.replay()["differences"]) == ({}, seen, {})

    forget_on_kafka(site, ends)
    site.lose_database()
    site.replay("--apply")
    worker = site.start_worker()
    windows(site, worker)
    assert (traces(site), money(site), site.replay()["differences"]) == ({}, seen, {})
    assert rows(site, "SELECT player_id, reason FROM alarms") == [(name, f"spoke to {name}")]

    forget_on_kafka(site, kafka_ends(site))
    assert site.replay()["differences"] == {}


def test_an_erasure_is_safe_to_kill_and_holds_a_restored_database(site, worker):
    play_as_ann(site)
    archive(site)
    play_as_ann(site)
    site.reveal(site.wallet.current[PLAYER])  # so that the seeds give no reason to hold
    backup, seen = site.dump(), money(site)
    for step in ("rows erased", "erasure committed", "file rewritten", "committed"):
        site.kill_at(step, *ERASE, *APPLY)
    site.ask(*ERASE, *APPLY)
    assert (traces(site), money(site), site.replay()["differences"]) == ({}, seen, {})

    site.restore(backup)
    worker.wait_until(lambda: "ledger_behind" in worker.holds().values())
    site.replay("--since-backup", "--apply")
    worker.wait_until(worker.is_ready)
    assert (traces(site), site.replay()["differences"]) == ({}, {})

    site.import_seeds([site.wallet.new_seed(PLAYER)])  # she comes back, as a new player
    (bet,) = site.place([site.wallet.bet(PLAYER)])
    site.drain()
    assert site.replay("--apply")["differences"] == {}
    assert get(worker, f"/v1/bets/main/{bet['bet_id']}")["player_id"] == PLAYER


def test_one_run_erases_a_file_of_players_or_none_of_them(site, worker):
    messages = play_as_ann(site)
    site.ask("void", "--player", "p-3", "--apply", "--reason", f"p-3 and {PLAYER} collude")
    archive(site)
    messages += play_as_ann(site)
    path, backup, seen, before = site.directory / "list", site.dump(), money(site), state(site)
    erase = ("erase", "--players", path, "--apply", "--reason", f"{PLAYER} and p-3 asked")
    listed = f"wallet_id,player_id\nmain,{PLAYER}\nmain,p-3\nother,p-1\nmain,p-3\n"
    path.write_text(f"{listed}main,1.2E+15\n")
    assert "line 6: player_id looks altered" in site.ask(*erase, expect=2)
    path.write_text(f"{listed}Main,p-2\n")
    assert "no wallet 'Main'" in site.ask(*erase, expect=2)
    assert "either" in site.ask(*erase, "--player", "p-1", expect=2)
    assert state(site) == before

    path.write_text(listed)
    others, announced = history(worker, "p-1"), (site.payouts(), site.rejections())
    done = site.ask(*erase)
    assert (done["players"], done["lines_not_found"], done["found"]["seeds"]) == (3, [4], 2)
    assert (traces(site), money(site), history(worker, "p-1")) == ({}, seen, others)
    name = site.ask("erase", "--wallet", "main", "--player", "p-3")["pseudonym"]
    assert (history(worker, "p-3"), bool(history(worker, name))) == ([], True)
    manifests = [each.name for each in files(site) if each.suffix == ".json"]
    assert max(each.rpartition("-")[2] for each in manifests) == "r2.json"  # one pass for all
    assert "has not finished" not in archive_check(site)
    site.place(messages)
    site.drain()
    assert (site.payouts(), site.rejections()) == announced
    site.stop_workers()

    for lose in (lambda: site.restore(backup), site.lose_database):
        lose()
        site.replay("--apply")
        assert (traces(site), money(site), site.replay()["differences"]) == ({}, seen, {})
        assert not re.search(r"\bp-3\b", site.dump().decode())


def test_a_row_that_only_looks_erased_is_put_back_and_never_paid(site, worker):
    play_as_ann(site)
    name = site.ask(*ERASE, *APPLY)["pseudonym"]
    site.stop_workers()
    announced = site.payouts()
    disguise = f"player_id = '{name}', client_seed = '', payout_minor = 10 ^ 6"
    site.tamper(f"UPDATE verdicts SET {disguise} WHERE bet_id = 'b-3'")
    repeat = "source_partition = 0 AND source_offset = 30"  # a message with no verdict of its own
    site.tamper(
        "CREATE TEMP TABLE forged AS SELECT * FROM verdicts WHERE bet_id = 'b-3';"
        "UPDATE forged SET source_offset = 30, bet_id = 'forged', nonce = 999, lines = '',"
        " outcome_count = 0, event_id = md5('')::bytea; INSERT INTO verdicts TABLE forged"
    )
    assert site.replay("--apply")["mended"] == {"altered_row": 1, "forged_row": 1}
    assert (site.payouts(), rows(site, f"SELECT FROM verdicts WHERE {repeat}")) == (announced, [])


def test_rejections_can_leave_the_message_out_and_refunds_are_still_tested(site):
    site.seat(1)
    worker = site.start_worker(raw_bodies="off", disabled_games="bingo75.v1")
    site.place([site.wallet.bet(client_seed="c", note=NOTE) for _ in range(3)])
    site.send([(None, NOTE.encode())])
    site.drain()
    worker.wait_until(lambda: len(site.sql("SELECT FROM refunded_rounds")) == 3)
    assert [rejection["raw_base64"] for rejection in site.rejections()] == [""] * 4
    assert traces(site) == {}
    assert site.replay()["differences"] == {}
