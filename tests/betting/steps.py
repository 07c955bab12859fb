"""What a wallet with no access to Kafka does."""

import json
from urllib.parse import urlencode

from tests.harness.site import TOKENS
from tests.harness.wallet import on_contract_2


def new_bet(site, *player, **changes):
    return on_contract_2(site.wallet.bet(*player), **changes)


def post(worker, message, wait=30, token=None):
    token = token or TOKENS[message["wallet_id"]]
    return worker.request("POST", f"/v1/bets?wait={wait}", token, message)


def page(worker, wallet="main", token=None, **query):
    path = f"/v1/answers/{wallet}?{urlencode(query)}"
    return worker.request("GET", path, token or TOKENS[wallet])


class Reader:
    """Follows one wallet's feed, through whichever worker it is given."""

    def __init__(self, wallet="main", cursor=""):
        self.wallet, self.cursor, self.events = wallet, cursor, []

    def read(self, worker, **query):
        reply = page(worker, self.wallet, cursor=self.cursor, **query)
        assert reply.status == 200, reply.text
        self.cursor = reply.json["cursor"]
        self.events += reply.json["events"]
        return reply.json

    def catch_up(self, worker, **query):
        while self.read(worker, **query)["more"]:
            pass
        return self.events


def announced(site, wallet="main"):
    events = [event for topic in site.topics.outputs for event in site.events(topic)]
    return [event for event in events if event["wallet_id"] == wallet]


def in_any_order(events):
    return sorted(json.dumps(event, sort_keys=True) for event in events)


def await_waiting(worker, count):
    worker.wait_until(lambda: worker.metric("http_waiting") == {(): count})
