"""Finding draws among many."""

from tests.harness.site import TOKENS
from tests.services.archive.steps import get
from tests.services.draws.steps import await_finish, open_draw


def test_draws_are_listed_by_game_and_state(site):
    worker = site.start_worker()
    games = ("hall90.v1", "keno80.v1", "hall90.v1", "keno80.v1", "hall90.v1")
    draws = [open_draw(site, game) for game in games]
    ids = [draw["draw_id"] for draw in draws]
    site.ask("draws", "cancel", ids[0])
    site.ask("draws", "close", ids[1])
    for draw in draws[:2]:
        await_finish(site, draw)

    for wanted, places in (
        ({"game": "hall90.v1"}, [4, 2, 0]),
        ({"state": "open"}, [4, 3, 2]),
        ({"state": "settled"}, [1]),
        ({"state": "cancelled", "game": "hall90.v1"}, [0]),
        ({"state": "closed"}, []),
        ({"game": "nothing"}, []),
    ):
        query = "&".join(f"{name}={value}" for name, value in wanted.items())
        options = [f"--{name}={value}" for name, value in wanted.items()]
        for found in (get(worker, f"/v1/draws?{query}"), site.ask("draws", "list", *options)):
            assert [draw["draw_id"] for draw in found["draws"]] == [ids[n] for n in places]
    page = get(worker, path := "/v1/draws?game=hall90.v1&limit=2")
    older = get(worker, f"{path}&cursor={page['cursor']}")
    assert ([draw["draw_id"] for draw in older["draws"]], older["cursor"]) == ([ids[0]], None)
    assert worker.request("GET", "/v1/draws?state=paid", TOKENS["main"]).status == 400
