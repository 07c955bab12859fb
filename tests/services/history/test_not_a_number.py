"""A numeric column can hold NaN, and some can hold Infinity. Replay finds and repairs them."""

import csv

from tests.services.archive.steps import archive, forget_on_kafka, kafka_ends
from tests.services.draws import steps as draws
from tests.services.history.steps import dry_run, rows, state

TOTALS = """
SELECT partition, wallet_id, game, currency, spots, outcome_count,
       rounds, stake_minor, payout_minor, rounding_nano
FROM {} ORDER BY 1, 2, 3, 4, 5, 6
"""


def spoil(table, column, bet_id):
    return f"UPDATE {table} SET {column} = 'NaN' WHERE bet_id = '{bet_id}';"


def test_rows_are_put_back_as_they_were_announced(site, bets):
    site.ask("void", "--bet", "b-3", "--apply", "--reason", "a test")
    for partition in (0, 1):  # or the altered void would also look like a lost one
        site.place(site.wallet.bets(1), partition)
    _, (paid, *_) = draws.play(site, count=2)
    (waiting,) = draws.buy(site, draws.open_draw(site), count=1)
    site.stop_workers()
    totals, events = rows(site, TOTALS.format("rtp_totals")), state(site)[1]
    site.tamper(
        spoil("verdicts", "payout_minor", "b-4")
        + spoil("verdicts", "stake_minor", "b-35")
        + spoil("verdicts", "stake_minor", "b-61")
        + spoil("verdicts", "payout_minor", paid["bet_id"])
        + spoil("adjustments", "amount_minor", "b-3")
    )

    out = site.directory / "differences.csv"
    assert dry_run(site, "--out", out)["differences"] == {"altered_row": 5}
    assert {row["ledger_minor"] for row in csv.DictReader(out.open())} >= {"NaN"}
    assert site.ask("void", "--bet", "b-4", "--bet", "b-3", expect=1)["unproven"] == 1

    site.tamper(spoil("tickets", "stake_minor", waiting["bet_id"]))
    assert site.replay("--apply")["mended"] == {"altered_row": 5, "altered_draw": 1}
    assert (rows(site, TOTALS.format("rtp_totals")), state(site)[1]) == (totals, events)
    assert len(site.sql("SELECT FROM quarantine WHERE content::text LIKE '%\"NaN\"%'")) == 5
    assert site.replay()["differences"] == {}


def test_a_row_with_no_event_left_is_reported_and_never_trusted(site, bets):
    site.stop_workers()
    site.ask("void", "--bet", "b-3", "--apply", "--reason", "a test")
    site.ask(
        "erase", "--wallet", "main", "--player", bets[4]["player_id"], "--apply", "--reason", "-"
    )
    forget_on_kafka(site, kafka_ends(site))
    site.tamper(
        spoil("verdicts", "stake_minor", "b-4")
        + spoil("verdicts", "payout_minor", "b-5")
        + spoil("verdicts", "stake_minor", "b-61")
        + spoil("adjustments", "amount_minor", "b-3")
    )
    events = state(site)[1]
    assert dry_run(site)["differences"] == {"cannot_tell": 4}
    assert site.replay("--apply", expect=1)["differences"] == {"cannot_tell": 4}
    assert state(site)[1] == events


def test_totals_are_counted_again_from_the_rows_and_the_archive(site, bets):
    archive(site)
    for partition in (0, 1):
        site.place(site.wallet.bets(10), partition)
    site.drain()
    site.stop_workers()

    def totals():
        return [rows(site, TOTALS.format(table)) for table in ("rtp_totals", "archived_totals")]

    right = totals()
    for on_first, on_second in (
        ("rtp_totals SET payout_minor = 'NaN'", "rtp_totals SET stake_taken_back_minor = 'NaN'"),
        ("rtp_totals SET stake_minor = '-Infinity'", "rtp_totals SET rounding_nano = 1e90"),
        (
            "archived_totals SET payout_minor = 'NaN'",
            "archived_totals SET stake_minor = 'Infinity'",
        ),
    ):
        site.script(
            f"UPDATE {on_first} WHERE partition = 0; UPDATE {on_second} WHERE partition = 1"
        )
        assert dry_run(site)["differences"] == {"wrong_totals": 2}
        assert site.replay("--apply")["mended"] == {"wrong_totals": 2}
        assert totals() == right
        assert not site.sql("SELECT FROM rtp_total_sums WHERE damaged > 0")
    assert site.replay()["differences"] == {}
