"""Bets that retention has taken from the topic."""

from tests.services.history.steps import assert_whole, assert_work_resumes, dry_run, write_archive


def test_a_range_that_is_partly_eaten_says_so(site, bets, tmp_path):
    archive = write_archive(site, tmp_path / "bets.jsonl")
    site.past.expire(site.topics.bets, {0: 12})

    for arguments in ((), ("--since", "1h")):
        (note,) = dry_run(site, *arguments, expect=0)["notes"]
        assert note.startswith("partition 0: retention has eaten part of the range")
    assert "12 verdicts were checked without their message" in site.replay()["notes"][0]
    assert site.replay("--from-offset", 12)["notes"] == []
    summary = site.replay("--archive", archive)
    assert (summary["checked"], summary["notes"]) == (64, [])

    site.tamper("UPDATE verdicts SET payout_minor = 1000000 WHERE bet_id = 'b-3'")
    assert site.replay("--apply")["mended"] == {"altered_row": 1}
    assert_whole(site)


def test_an_archive_closes_an_expired_gap_only_if_it_holds_all_of_it(site, bets, tmp_path):
    site.stop_workers()
    site.place([*site.wallet.bets(5), bets[0]], 0)
    whole = write_archive(site, tmp_path / "whole.jsonl")
    holed = write_archive(site, tmp_path / "holed.jsonl", lambda record: record.offset != 36)
    site.past.expire(site.topics.bets)
    site.start_worker(ready=False)

    assert site.replay("--apply", "--archive", holed, expect=1)["differences"] == {"lost_bets": 1}
    holed.write_text(f"{whole.read_text()}cut sho")
    assert "line 71" in site.replay("--apply", "--archive", holed, expect=2)
    assert len(site.payouts()) == 60

    found = dry_run(site, "--archive", whole)["differences"]
    assert found == {"unanswered": 5, "held_partition": 1}
    assert site.replay("--apply", "--archive", whole)["mended"] == found
    assert site.sql("SELECT * FROM acknowledged_losses") == []
    assert_work_resumes(site)
