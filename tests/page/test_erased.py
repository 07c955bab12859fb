"""A bet's check, after its player has been erased."""

import json
from asyncio import to_thread

from playwright.async_api import expect

from tests.harness.wallet import cancel_of, on_contract_2
from tests.page.steps import link, look_up
from tests.services.archive.steps import get

ANN, CLIENT_SEED = "ann@example.org", "lucky-seven"


def play_and_erase(site):
    worker = site.start_worker()
    site.import_seeds([site.wallet.new_seed(ANN)])

    def bet(bet_id, **changes):
        placed = site.wallet.bet(ANN, bet_id=bet_id, client_seed=CLIENT_SEED)
        return on_contract_2(placed, metadata={"note": "number-12"}) | changes

    refused = [bet("refused", game="roulette"), cancel_of(bet("cancelled"))]
    site.place([bet("paid"), bet("altered"), *refused])
    site.send([(None, json.dumps(bet("nobody's", player_id=[ANN])).encode())])
    site.drain()
    site.ask("erase", "--wallet", "main", "--player", ANN, "--apply")
    site.tamper("UPDATE verdicts SET player_id = 'p-1' WHERE bet_id = 'altered'")
    return worker


async def test_an_untouched_bet_passes_and_no_check_shows_the_player(site, page):
    worker = await to_thread(play_and_erase, site)
    await page.goto(link(site))
    for bet_id, heading in (
        ("refused", "This refusal was announced"),
        ("paid", "every other field are as announced"),
        ("nobody's", "This refusal was announced"),
        ("altered", "This bet fails verification"),
        ("cancelled", "This refusal was announced"),
    ):
        await expect(await look_up(page, bet_id)).to_contain_text(heading)
        told = await to_thread(get, worker, f"/v1/announced/main/{bet_id}")
        shown = await page.locator("#round").inner_text() + str(told)
        assert [word for word in (ANN, CLIENT_SEED, "number-12") if word in shown] == []
