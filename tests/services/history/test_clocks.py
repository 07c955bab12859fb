"""Ranges of time on a topic that keeps the wallets' own timestamps, some of them wrong."""

from datetime import UTC, datetime, timedelta

from tests.harness.wallet import record
from tests.services.history.steps import delete_verdict, write_archive


def place_stamped(site, *errors_minutes):
    """Settles a bet on partition 0 for each error of the wallet's clock. Returns the time after."""
    producer = site.kafka.producer()
    for minutes in errors_minutes:
        key, value = record(site.wallet.bet())
        stamp = datetime.now(UTC) + timedelta(minutes=minutes)
        producer.produce(site.topics.bets, value, key, 0, timestamp=int(stamp.timestamp() * 1000))
    assert producer.flush(60) == 0
    site.drain()
    return datetime.now(UTC)


def test_a_wrong_stamp_hides_no_bet(site, worker, tmp_path):
    site.kafka.configure(site.topics.bets, "retention.ms", -1)
    site.kafka.configure(site.topics.bets, "message.timestamp.type", "CreateTime")
    site.seat(2)
    first = place_stamped(site, -50, 30, -49, -48, 0)  # b-1 to b-5
    second = place_stamped(site, -300, -300, 0, 30)  # b-6 to b-9
    place_stamped(site, 0, 0)
    site.tamper("UPDATE verdicts SET payout_minor = 1000000 WHERE bet_id = 'b-4'")

    def found(*arguments):
        summary = site.replay(*arguments, expect=1)
        return summary["checked"], summary["differences"]

    long_ago = ("--since", "1h", "--until", "40m")
    assert found(*long_ago) == (4, {"altered_row": 1})

    # At the range's two ends, with a wrong stamp and no row: only their events place them.
    delete_verdict(site, "b-6")
    delete_verdict(site, "b-9")
    assert found("--from-offset", 4, "--since", first.isoformat()) == (7, {"missing_row": 2})
    assert found("--until", second.isoformat()) == (9, {"altered_row": 1, "missing_row": 2})

    archive = write_archive(site, tmp_path / "bets.jsonl")
    site.past.expire(site.topics.bets)
    assert found(*long_ago, "--archive", archive) == (4, {"altered_row": 1})
    assert found("--since", first.isoformat()) == (6, {"missing_row": 2})

    site.replay("--apply")
    site.past.expire(site.topics.payouts)  # now only the rows say when
    assert site.replay("--since", first.isoformat())["checked"] == 6
