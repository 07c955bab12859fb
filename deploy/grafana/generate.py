"""The source of dashboards/*.json. `make dashboards` writes them.

Series that come from the ledger are equal on every replica, so they are read through `max`.
The panels limit every series to the installation that is chosen in the menu.
"""

from pathlib import Path

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.cog.encoder import JSONEncoder

from deploy.grafana.panels import bars, board, choice, graph, stat, style
from deploy.grafana.public_log import log_panels

FOLDER = Path(__file__).with_name("dashboards")

GAME = 'game="$game"'
MONEY = f'{GAME}, currency="$currency"'
WINDOW = f'{MONEY}, window="$window"'


def _in_its_band(title: str, prefix: str, labels: str):
    observed, expected, tolerance = (
        f"max({prefix}_rtp_window{part}_ratio{{{labels}}})"
        for part in ("", "_expected", "_tolerance")
    )
    lines = {
        "Observed": observed,
        "Expected": expected,
        "Upper": f"{expected} + {tolerance}",
        "Lower": f"clamp_min({expected} - {tolerance}, 0)",
    }
    help = "The band is 1.96 sigma. Honest play leaves it now and then; alarms do not use it."
    return (
        graph(title, help, "percentunit", lines)
        .span(24)
        .override_by_name("Upper", style(lineWidth=0, fillBelowTo="Lower", fillOpacity=15))
        .override_by_name("Lower", style(lineWidth=0))
        .override_by_name("Expected", style(lineStyle={"fill": "dash", "dash": [6, 6]}))
    )


def _distance(legend: str, prefix: str, labels: str):
    observed, expected, tolerance = (
        f"{prefix}_rtp_window{part}_ratio{{{labels}}}" for part in ("", "_expected", "_tolerance")
    )
    query = f"max by ({legend}) (({observed} - {expected}) / ({tolerance} > 0))"
    help = "In tolerances: the band is -1 to 1."
    return graph("Distance from expectation", help, "none", {"{{" + legend + "}}": query})


def rtp() -> Dashboard:
    played, due = (
        f"max by (count) (fairsettle_rounds{part}_total{{{GAME}}})" for part in ("", "_expected")
    )
    evidence = {"{{check}}": f"max by (check) (fairsettle_drift_evidence_ratio{{{GAME}}})"}
    panels = [
        stat("Checks firing", "In any game. See `fairsettle alarms list`.", "none",
             "sum(check_game:fairsettle_drift_alarm:max)", red_from=1),
        stat("Observed RTP", "Payouts over stakes, for all time.", "percentunit",
             f"max(fairsettle_rtp_observed_ratio{{{MONEY}}})").decimals(2),
        stat("Expected RTP", "After rounding down, for the stakes played.", "percentunit",
             f"max(fairsettle_rtp_expected_ratio{{{MONEY}}})").decimals(2),
        stat("Exact RTP", "Of the tables played, before rounding.", "percentunit",
             f"max(fairsettle_rtp_theoretical_ratio{{{MONEY}}})").decimals(2),
        stat("Rounds", "Settled in this game and currency.", "short",
             f"max(fairsettle_settlements_total{{{MONEY}}}"
             f" - fairsettle_settlements_taken_back_total{{{MONEY}}})"),
        stat("Monitor's last pass", "How long ago the checks last ran.", "s",
             ":fairsettle_monitor_age_seconds:min", red_from=300),
        _in_its_band("RTP in its band: $window", "fairsettle", WINDOW),
        bars("Evidence now", "A check fires at 100%.", "percentunit", evidence, red_from=1),
        graph("Evidence over time", "A steady climb dates a fault.", "percentunit", evidence)
        .min(0)
        .max(1),
        graph("Outcomes against expectation",
              "Rounds over expected rounds, by bingo's lines or keno's hits (of any number of "
              "picks), for counts expected at least 10 times.",
              "percentunit", {"{{count}}": f"{played} / ({due} >= 10)"}),
        _distance("window", "fairsettle", MONEY),
    ]  # fmt: skip
    dashboard = (
        board("fairsettle-rtp", "fairsettle: RTP")
        .with_variable(choice("game", "fairsettle_rtp_observed_ratio"))
        .with_variable(choice("currency", f"fairsettle_rtp_observed_ratio{{{GAME}}}"))
        .with_variable(choice("window", "fairsettle_rtp_window_ratio"))
    )
    return _with(dashboard, panels)


def wallets() -> Dashboard:
    ratio = "fairsettle_wallet_rtp_window_ratio"
    alarms = "wallet_check_game:fairsettle_wallet_drift_alarm:max"
    evidence = {"{{wallet}}": f"max by (wallet) (fairsettle_wallet_drift_evidence_ratio{{{GAME}}})"}
    panels = [
        stat("Wallets with an alarm", "In any game. See `fairsettle alarms list`.", "none",
             f"count(max by (wallet) ({alarms}) == 1) or 0 * max(fairsettle_wallet_alarms_omitted)",
             red_from=1).span(6),
        stat("Alarms not shown", "Past the cap on series. `fairsettle alarms list` has them.",
             "none", "max(fairsettle_wallet_alarms_omitted)", red_from=1).span(6),
        stat("Wallets not shown", "Their RTP is past the cap, FAIRSETTLE_METRICS_WALLETS.", "none",
             "max(fairsettle_wallets_omitted)").span(6),
        stat("Monitor's last pass", "Every figure here is at least this old.", "s",
             ":fairsettle_monitor_age_seconds:min", red_from=300).span(6),
        graph("RTP by wallet: $window", "Payouts over stakes.", "percentunit",
              {"{{wallet}}": f"max by (wallet) ({ratio}{{{WINDOW}}})"}),
        _distance("wallet", "fairsettle_wallet", WINDOW),
        bars("Evidence now", "The higher of `outcomes` and `return`, which fire at 100%.",
             "percentunit", evidence, red_from=1),
        graph("Checks firing by wallet", "In any game.", "none",
              {"{{wallet}}": f"sum by (wallet) ({alarms}) or 0 * max by (wallet) ({ratio})"}),
        _in_its_band("$wallet in its band: $window", "fairsettle_wallet",
                     f'{WINDOW}, wallet="$wallet"'),
    ]  # fmt: skip
    dashboard = (
        board("fairsettle-wallets", "fairsettle: wallets")
        .with_variable(choice("game", ratio))
        .with_variable(choice("currency", f"{ratio}{{{GAME}}}"))
        .with_variable(choice("window", ratio))
        .with_variable(choice("wallet", f"{ratio}{{{MONEY}}}"))
    )
    return _with(dashboard, panels)


def halls() -> Dashboard:
    def by_game(name: str) -> dict[str, str]:
        return {"{{game}}": f'max by (game) (fairsettle_{name}{{currency="$currency"}})'}

    panels = [
        graph("Pots", "Held for players, in minor units, by the pot's name. A drop is a win.",
              "locale", by_game("jackpot_minor")).span(24).min(0),
        graph("Jackpots paid", "By pots, in minor units, for all time.", "locale",
              by_game("jackpots_paid_minor_total")),
        graph("Guarantees paid", "What the house added to prizes, in minor units, for all time.",
              "locale", by_game("guarantees_paid_minor_total")),
    ]  # fmt: skip
    currency = choice("currency", "fairsettle_guarantees_paid_minor_total")
    return _with(board("fairsettle-halls", "fairsettle: halls").with_variable(currency), panels)


def pipeline() -> Dashboard:
    settled = "game_currency:fairsettle_settlements:max_rate5m"
    lag = "partition:fairsettle_lag_offsets:max"
    buckets = "le:fairsettle_bet_to_payout_seconds_bucket:sum_rate5m"
    latency = {f"p{p}": f"histogram_quantile({p / 100}, {buckets})" for p in (50, 99)}
    job = 'job="fairsettle"'
    panels = [
        stat("Workers ready", "Those whose /readyz passes.", "none",
             "sum(fairsettle_ready) or vector(0)"),
        stat("Holds", "Work that waits for an operator. See docs/replay.md.", "none",
             "count(max by (partition) (fairsettle_held) == 1) or 0 * max(fairsettle_ready)",
             red_from=1),
        stat("Bets a second", "Settled, over five minutes.", "short", f"sum({settled})"),
        stat("Lag", "Offsets not yet answered.", "short", f"sum({lag})"),
        stat("Bet to payout, p99", "From the bet's Kafka timestamp.", "s", latency["p99"]),
        stat("Refused", "Of all answers, over five minutes.", "percentunit",
             ":fairsettle_rejected_share:ratio_rate5m", red_from=0.05),
        graph("Bets a second", "Repeats are counted and not answered.", "short",
              {"{{game}}": f"sum by (game) ({settled})",
               "repeats": "max(rate(fairsettle_repeats_total[5m]))"}),
        graph("Bet to payout", "Until the answer's commit, over all workers.", "s", latency),
        graph("Lag by partition", "Offsets not yet answered.", "short", {"{{partition}}": lag}),
        graph("Rejections a second", "By reason.", "short",
              {"{{reason}}": "reason:fairsettle_rejections:max_rate5m"}),
        graph("Partitions by worker", "A step is a rebalance.", "none",
              {"{{instance}}": "fairsettle_partitions"}),
        graph("Retries a second", "Work that failed and began again.", "short",
              {"{{instance}}": "rate(fairsettle_retries_total[5m])"}),
        graph("Monitor's lag", "Offsets recorded but not yet checked.", "short",
              {"lag": "max(fairsettle_monitor_lag_offsets)"}),
        graph("Time to scrape", "Mostly the time to read the ledger's totals.", "s",
              {"{{instance}}": f"scrape_duration_seconds{{{job}}}"}),
    ]  # fmt: skip
    return _with(board("fairsettle-pipeline", "fairsettle: pipeline"), panels)


def transparency() -> Dashboard:
    return _with(board("fairsettle-transparency", "fairsettle: public log"), log_panels())


def _with(dashboard: Dashboard, panels: list) -> Dashboard:
    for number, panel in enumerate(panels, start=1):
        dashboard.with_panel(panel.id(number))
    return dashboard


def dashboard_files() -> dict[str, str]:
    encode = JSONEncoder(sort_keys=True, indent=2).encode
    boards = rtp, wallets, halls, pipeline, transparency
    return {f"{make.__name__}.json": encode(make().build()) + "\n" for make in boards}


if __name__ == "__main__":
    for name, text in dashboard_files().items():
        (FOLDER / name).write_text(text)
