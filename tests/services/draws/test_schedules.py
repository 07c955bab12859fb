"""Schedules that clash or cannot open their draws."""

import pytest

from tests.services.draws.steps import open_draw
from worker.local.process import ProcessError

CALLER = "a-token-that-runs-draws"
HALL = 'id = "ours"\nkind = "hall"\nballs = 90\nmin_players = 2\n'
HALL += '[[stages]]\nname = "house"\nlines = 3\n'


def test_a_second_schedule_does_not_change_the_first(site):
    terms = ("draws", "schedule", "--game", "hall90.v1", "--currency", "EUR", "--every", "1h")
    first = site.ask(*terms, "--price", 50)
    assert site.ask(*terms, "--price", 50) == first
    assert "--stop hall90.v1-EUR" in site.ask(*terms, "--price", 500, expect=2)
    worker = site.start_worker(draw_tokens=CALLER)
    body = {"game": "hall90.v1", "currency": "EUR", "every": "2h", "price_minor": 50}
    assert worker.request("POST", "/v1/schedules", CALLER, body).status == 409
    assert site.ask("draws", "schedule") == first

    site.ask(*terms, "--price", 500, "--name", "dear")
    site.ask("draws", "schedule", "--stop", "hall90.v1-EUR")
    both = site.ask(*terms, "--price", 60)["schedules"]
    assert {s["name"]: s["price_minor"] for s in both} == {"hall90.v1-EUR": "60", "dear": "500"}


def test_a_schedule_whose_file_was_changed_or_removed_is_not_silent(site, tmp_path):
    (games := tmp_path / "games").mkdir()
    (games / "ours.toml").write_text(HALL + "share = 80\n")
    site.configure(games_dir=games)
    worker = site.start_worker()
    (games / "ours.toml").write_text(HALL + "share = 90\n")
    open_draw(site, "ours")  # which fixes the rules that the worker lacks
    terms = ("--game", "ours", "--currency", "EUR", "--price", 50, "--every", "1h")
    site.ask("draws", "schedule", *terms)
    worker.wait_until(lambda: worker.metric("schedules_failing") == {(): 1})
    (said,) = (line for line in worker.logs() if line.get("activity") == "schedule ours-EUR")
    assert "put its file back" in said["detail"]
    site.stop_workers()

    (games / "ours.toml").write_text(HALL + "share = 80\n")
    with pytest.raises(ProcessError, match="put its file back"):
        site.start_worker()

    (games / "ours.toml").unlink()
    worker = site.start_worker()
    worker.wait_until(lambda: worker.metric("schedules_failing") == {(): 1})
    assert "needs the game ours" in site.doctor(expect=1)["draws"]
