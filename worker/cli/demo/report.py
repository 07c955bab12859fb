"""What the demo found, for a terminal or as JSON."""

from collections.abc import Awaitable, Callable, Mapping
from urllib.parse import quote, urlencode

from msgspec import Struct

from worker.cli.card import render_round
from worker.cli.demo.hall import DemoHall
from worker.cli.demo.receipt import DemoReceipt
from worker.cli.money import money
from worker.cli.output import multiplier, stderr, stdout
from worker.core.events.answers import Payout
from worker.core.fair.draw import commitment
from worker.core.games.catalog import Game, builtin_games
from worker.core.money import payout_minor
from worker.local.demo_tally import SIGMAS, DemoCounts, GameReturn
from worker.local.demo_wallet import CURRENCY, DemoWallet
from worker.local.worker_process import WorkerProcess
from worker.services.history.findings import Summary


class DemoReport(Struct):
    bets: int
    payouts: int
    mismatches: int
    seconds: float
    returns: list[GameReturn]
    best: Payout
    server_seed: str
    verified: bool
    replay: Summary
    hall: DemoHall
    receipt: DemoReceipt

    @property
    def passed(self) -> bool:
        return (
            self.payouts == self.bets
            and self.verified
            and self.hall.verified
            and self.receipt.verified
            and not (self.mismatches or self.replay.differences)
        )


async def build_report(
    wallet: DemoWallet,
    tally: DemoCounts,
    games: Mapping[str, Game],
    bets: int,
    seconds: float,
    replay: Summary,
    hall: DemoHall,
    receipt_of: Callable[[Payout], Awaitable[DemoReceipt]],
) -> DemoReport:
    """Reveals the seed of the best round, and checks that round as its player would."""
    if (best := tally.best) is None:
        raise RuntimeError("no payout has been read")
    secret, game = await wallet.rotate_seed(best.player_id), games[best.game]
    outcome, pay100 = game.play((secret, best.client_seed, best.nonce), best.picks)
    return DemoReport(
        bets=bets,
        payouts=tally.payouts,
        mismatches=tally.mismatches,
        seconds=seconds,
        returns=tally.returns(),
        best=best,
        server_seed=secret,
        replay=replay,
        hall=hall,
        receipt=await receipt_of(best),
        verified=commitment(secret) == best.server_seed_hash
        and outcome == best.outcome
        and payout_minor(int(best.stake_minor), pay100) == int(best.amount_minor),
    )


def print_report(report: DemoReport) -> None:
    best = report.best
    keno = f" --game {best.game} --picks {','.join(map(str, best.picks))}" if best.picks else ""
    stdout.print(f"\nThe best card: {best.player_id}, {multiplier(best.pay100)}", style="bold")
    stdout.print(render_round(builtin_games()[best.game], best.outcome, best.picks))
    _check(report.verified, "Its seed is revealed, fits the commitment, and deals this card:")
    stdout.print(
        f"fairsettle verify --server-seed {report.server_seed} "
        f"--client-seed {best.client_seed} --nonce {best.nonce}{keno}\n",
        soft_wrap=True,
        style="dim",
    )
    _check(
        report.payouts == report.bets,
        f"{report.bets:,} bets, {report.payouts:,} payouts read from Kafka, "
        f"in {report.seconds:.1f} s",
    )
    _check(not report.mismatches, f"{report.mismatches:,} of them differ from the ledger")
    for each in report.returns:
        low, high = each.chance_range
        stdout.print(
            f"\n{each.game}: observed RTP {each.observed_rtp:.2%} "
            f"against the exact {each.theoretical_rtp:.2%}",
            style="bold",
        )
        staked, paid = money(each.stake_minor, CURRENCY), money(each.payout_minor, CURRENCY)
        stdout.print(f"  {each.rounds:,} rounds staked {staked} and paid {paid}")
        stdout.print(f"  For these stakes chance allows {low:.2%} to {high:.2%} ({SIGMAS} sigma)")
    stdout.print()
    found = sum(report.replay.differences.values())
    _check(
        not found,
        f"A replay derived {report.replay.checked:,} bets again: {found or 'no'} differences",
    )
    _print_hall(report.hall)
    stdout.print("\nThe best card's receipt, from the public log", style="bold")
    for claim, holds in report.receipt.checks:
        _check(holds, claim)
    _check(report.receipt.verified, "It checks offline, and has the amount that was paid")


def _print_hall(hall: DemoHall) -> None:
    record = hall.record
    owners = {
        payout.nonce + place: payout.player_id
        for payout in hall.payouts
        for place in range(payout.outcome.count)
    }
    sales = money(record.sales_minor, record.currency)
    stdout.print(f"\n{record.game}: a hall of {len(owners)} cards sold for {sales}", style="bold")
    for stage in record.stages:
        winners = " and ".join(dict.fromkeys(owners.get(card, "?") for card in stage.winners))
        prize = money(stage.prize_minor, record.currency)
        stdout.print(f"  {stage.name.capitalize()} on call {stage.call}: {prize} to {winners}")
    _check(hall.verified, "Its public record verifies, and its payouts add up to its prizes")
    stdout.print(record.warning or "", style="dim")


def print_addresses(env: Mapping[str, str], worker: WorkerProcess, best: Payout) -> None:
    # The token goes in the fragment, which a browser never sends. An operator's token is read-only.
    token = env["FAIRSETTLE_OPERATOR_TOKENS"]
    link = urlencode(
        {"token": token, "wallet": best.wallet_id, "bet": best.bet_id}, quote_via=quote
    )
    stderr.print("\nStill betting. Ctrl-C stops everything.", style="bold")
    stderr.print(f"Page     {worker.url}/#{link}", soft_wrap=True)
    stderr.print(f"Metrics  http://{env['FAIRSETTLE_METRICS_HTTP']}/metrics", soft_wrap=True)
    stderr.print(f"API      {worker.url}/v1/rtp", soft_wrap=True)
    stderr.print(f"Kafka    {env['FAIRSETTLE_KAFKA']}", soft_wrap=True)
    stderr.print(f"Postgres {env['FAIRSETTLE_DATABASE_URL'].rpartition('@')[2]}", soft_wrap=True)
    stderr.print(f"Tokens, keys and passwords: . {worker.log.with_name('env')}", soft_wrap=True)


def _check(passed: bool, claim: str) -> None:
    stdout.print("ok    " if passed else "FAILED", style="green" if passed else "red", end=" ")
    stdout.print(claim)
