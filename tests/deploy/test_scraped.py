"""The shipped rules and dashboards, on a real Prometheus that scrapes two workers."""

import asyncio
import contextlib
import json
import re
import shutil
import subprocess
from math import isfinite
from pathlib import Path
from string import Template

import aiohttp
import pytest
import yaml

from tests.conftest import needing
from tests.core.draws.rooms import FILES
from tests.faults.derive import derive
from tests.harness.prometheus import Prometheus
from tests.harness.public_log import keep_log, log_key
from tests.harness.site import TOKENS, Site
from tests.harness.wallet import Wallet
from tests.harness.witness import Witness, build_programs
from tests.services.draws import steps
from worker.local.demo_wallet import DemoWallet
from worker.local.ports import HOST, free_port
from worker.local.process import holds_within
from worker.stores.kafka.publisher import Publisher

DEPLOY = Path(__file__).parents[2] / "deploy"
DASHBOARDS = sorted(DEPLOY.glob("grafana/dashboards/*.json"))
BETS = 2000
WAIT_SECONDS = 90


@pytest.fixture(scope="module")
def witness(tmp_path_factory):
    with needing("Go"):
        programs = build_programs()
    with Witness(programs, tmp_path_factory.mktemp("witness") / "w1", "w1.example") as witness:
        yield witness


@pytest.fixture(scope="module")
def site(prometheus_installed, kafka, postgres, witness, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("scraped")) as site:
        (games := site.directory / "games").mkdir()
        (games / "quick.toml").write_text(FILES["quick.v1"])
        site.configure(games_dir=games)
        keep_log(site, witnesses=witness.setting)
        witness.add_log(log_key(site))
        site.targets = [f"{HOST}:{free_port()}" for _ in range(2)]
        for worker in [site.start_worker(False, metrics_http=each) for each in site.targets]:
            worker.wait_until(worker.is_ready)
        yield site
    site.remove()


@pytest.fixture(scope="module")
def prometheus(site):
    folder = shutil.copytree(DEPLOY / "prometheus", site.directory / "prometheus")
    config = yaml.safe_load((folder / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["scrape_configs"][0]["static_configs"][0]["targets"] = site.targets
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    with Prometheus(folder) as server:
        server.wait_until(server.is_ready)
        server.wait_until(lambda: values(server, "sum(up)") == [2])
        asyncio.run(play(site, server))
        steps.play(site, "quick.v1")  # a hall with a jackpot and a guarantee
        yield server


async def play(site, prometheus):
    """In two halves with scrapes between them, since a rate needs a counter to be seen growing."""
    headers = {"Authorization": f"Bearer {TOKENS['main']}"}
    async with (
        aiohttp.ClientSession(site.workers[0].url, headers=headers) as http,
        contextlib.aclosing(Publisher(site.settings.kafka(), site.topics.bets)) as publisher,
    ):
        wallet = DemoWallet(http, publisher)
        await wallet.seat_players(20)
        for total in (BETS // 2, BETS):
            await wallet.place_bets(BETS // 2)
            seen = f"count(sum by (instance) (fairsettle_settlements_total) == {total})"
            await asyncio.to_thread(
                prometheus.wait_until, lambda seen=seen: values(prometheus, seen) == [2]
            )


def values(prometheus, expression):
    return [sample.value for sample in prometheus.query(expression) if isfinite(sample.value)]


def firing(prometheus):
    return [sample.labels for sample in prometheus.query('ALERTS{alertstate="firing"}')]


def first_choices(prometheus, dashboard):
    """Each of the dashboard's menus, at the value that Grafana would open it on."""
    chosen = {}
    for menu in dashboard["templating"]["list"]:
        if menu["type"] == "query":
            query = Template(menu["query"]).substitute(chosen)
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", query).groups()
            prometheus.wait_until(lambda series=series: prometheus.query(series), WAIT_SECONDS)
            chosen[menu["name"]] = prometheus.api(f"label/{label}/values", {"match[]": series})[0]
    return chosen


def queries(prometheus, file):
    dashboard = json.loads(file.read_text())
    chosen = first_choices(prometheus, dashboard)
    return [
        (panel["title"], Template(target["expr"]).substitute(chosen))
        for panel in dashboard["panels"]
        for target in panel["targets"]
    ]


def test_the_metrics_pass_promtool(site, prometheus, promtool):
    prometheus.wait_until(lambda: prometheus.query("fairsettle_rtp_window_ratio"), WAIT_SECONDS)
    text = site.workers[0].scrape()
    done = subprocess.run(
        [promtool, "check", "metrics"], input=text, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.parametrize("file", DASHBOARDS, ids=lambda file: file.stem)
def test_every_panel_has_data(prometheus, file):
    wanted = queries(prometheus, file)

    def empty():
        return [(title, query) for title, query in wanted if not values(prometheus, query)]

    assert wanted
    assert holds_within(WAIT_SECONDS, lambda: not empty()), empty()


def test_every_metric_in_a_rule_exists(prometheus):
    rules = "".join(file.read_text() for file in DEPLOY.glob("prometheus/rules/*.yml"))
    named = set(re.findall(r"(?<![:\w])fairsettle_\w+", rules))
    # These have no series until there is a hold, an alarm, or an archive.
    absent = {"fairsettle_held", "fairsettle_wallet_drift_alarm", "fairsettle_archive_up"}
    # A worker first reads this one some seconds after it starts.
    prometheus.wait_until(lambda: prometheus.query("fairsettle_topic_retention_seconds"))
    assert named - set(prometheus.api("label/__name__/values")) == absent


def test_two_replicas_do_not_double_the_rounds(site, prometheus):
    rounds = dict(queries(prometheus, DEPLOY / "grafana/dashboards/rtp.json"))["Rounds"]
    ((played,),) = site.sql("SELECT count(*) FROM settlements WHERE game = 'bingo75.v1'")
    assert values(prometheus, rounds) == [played]


def test_two_replicas_do_not_double_a_halls_money(site, prometheus):
    shown = dict(queries(prometheus, DEPLOY / "grafana/dashboards/halls.json"))
    (draw,) = site.sql("SELECT draw_id FROM draws")
    record = steps.show(site, draw)
    pot = {name: int(amount) for name, amount in record["jackpot"].items()}
    assert values(prometheus, shown["Pots"]) == [pot["after_minor"]]
    assert values(prometheus, shown["Jackpots paid"]) == [pot["paid_minor"]]
    # The full house's share is 60% of the sales, and it is guaranteed 700.
    assert values(prometheus, shown["Guarantees paid"]) == [700 - int(record["sales_minor"]) * 0.6]


def test_a_leaked_seed_fires_an_alert_until_it_is_acknowledged(site, prometheus):
    assert firing(prometheus) == []
    site.seat(1)
    (secret,) = (row["server_seed"] for row in site.wallet.seeds.values())
    rounds = [site.wallet.bet(stake_minor=100, currency="USD") for _ in range(400)]
    site.place([bet for bet in rounds if derive(secret, bet)[1] > 0])

    def players():
        return [labels for labels in firing(prometheus) if labels.get("check") == "player"]

    assert holds_within(WAIT_SECONDS, lambda: len(players()) >= 2)
    assert sorted((a["alertname"], a["game"], a.get("wallet")) for a in players()) == [
        ("FairsettleDrift", "bingo75.v1", None),
        ("FairsettleWalletDrift", "bingo75.v1", "main"),
    ]

    site.drain()
    site.workers[0].wait_until(lambda: site.workers[0].metric("monitor_lag_offsets") == {(): 0})
    alarms = site.workers[0].request("GET", "/v1/rtp", TOKENS["operator"]).json["alarms"]
    assert [alarm["player_id"] for alarm in alarms if alarm["check"] == "player"] == ["p-0"]
    site.cli("alarms", "ack", *(alarm["id"] for alarm in alarms), "--reason", "a drill")
    assert holds_within(WAIT_SECONDS, lambda: not players())


def brand(site, wallet, rounds, wins_lost):
    """A wallet's bets, of which that share of the winners got another client seed, and lose."""
    (seed,) = wallet.seat(1)
    site.import_seeds([seed])
    bets = [wallet.bet(stake_minor=100, currency="CHF") for _ in range(rounds)]
    for bet in bets:
        if wallet.random.random() < wins_lost:
            while derive(seed["server_seed"], bet)[1]:
                bet["client_seed"] += "+"
    return bets


def test_an_alert_names_the_drifting_wallet_alone(site, prometheus):
    honest, drifting = Wallet(2, "honest"), Wallet(0, "drifting")
    site.place(brand(site, honest, 6000, 0) + brand(site, drifting, 6000, 0.19))
    site.drain()

    def rtps():
        series = 'fairsettle_wallet_rtp_window_ratio{currency="CHF", window="all"}'
        return {
            s.labels["wallet"]: s.value for s in prometheus.query(f"max by (wallet) ({series})")
        }

    def named():
        return {(a["alertname"], a["wallet"]) for a in firing(prometheus) if "wallet" in a}

    paid = "SELECT wallet_id, avg(payout_minor)::float8 / 100 FROM settlements"
    true = dict(site.sql(f"{paid} WHERE currency = 'CHF' GROUP BY 1"))
    assert true == pytest.approx({"honest": 0.988, "drifting": 0.8}, abs=0.03)
    assert holds_within(WAIT_SECONDS, lambda: rtps() == pytest.approx(true)), rtps()
    assert holds_within(WAIT_SECONDS, named)
    assert named() == {("FairsettleWalletDrift", "drifting")}

    alarms = site.workers[0].request("GET", "/v1/rtp", TOKENS["operator"]).json["alarms"]
    assert {alarm["wallet_id"] for alarm in alarms} - {None} == {"drifting"}
    site.cli("alarms", "ack", *(alarm["id"] for alarm in alarms), "--reason", "a drill")
    assert holds_within(WAIT_SECONDS, lambda: not named())


def test_a_witness_that_is_down_starts_its_alert_and_ends_it_on_return(site, prometheus, witness):
    def named():
        alerts = prometheus.query('ALERTS{alertname="FairsettleWitnessDown"}')
        return [alert.labels["witness"] for alert in alerts]

    witness.kill()
    site.seat(1)
    assert holds_within(WAIT_SECONDS, lambda: named() == [witness.name])
    witness.start()
    assert holds_within(WAIT_SECONDS, lambda: not named())
