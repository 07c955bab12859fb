"""Whether every currency in play has a cap on wins, and every keno draw one on its prizes."""

from dataclasses import replace

from worker.core.draws.record import Draw, State
from worker.core.draws.schedules import schedules_in
from worker.core.rtp.figures import KENO_DRAWS
from worker.core.settlement.controls import Controls
from worker.core.settlement.rules import Rules
from worker.doctor.report import Finding, Findings
from worker.services.controls.caps import Play, currencies_in_play, uncapped_games
from worker.services.controls.log import read_log
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import draws
from worker.stores.ledger.wallets import solo_currencies, solo_wallets
from worker.stores.postgres.database import Database


async def check_caps(
    cluster: Cluster, database: Database, rules: Rules, settings: Settings
) -> Findings:
    log = await read_log(cluster, database)
    rules = replace(rules, controls=Controls.from_log(log))
    async with database.transaction(deadline=False) as tx:
        unfinished = await draws.find(tx, [each.draw_id for each in await draws.unfinished(tx)])
        drawn = {(t.game.removesuffix(KENO_DRAWS), t.currency) for t in await draws.read_totals(tx)}
        drawn |= {(draw.game, draw.currency) for draw in unfinished.values()}
        drawn |= {(each.game, each.currency) for each in schedules_in(log).values()}
        play = Play(settings.wallets() | await solo_wallets(tx), await solo_currencies(tx), drawn)

    currencies = currencies_in_play(rules, play)
    for currency in currencies:
        if uncapped := uncapped_games(rules, play, currency):
            (wallet_id, games), *others = uncapped.items()
            whom = "any other wallet" if wallet_id is None else f"wallet {wallet_id!r}"
            more = f", nor for {len(others)} more" if others else ""
            yield Finding(
                "failed",
                f"{currency} has no cap on wins for {whom} on {', '.join(games)}{more}; "
                f"run `fairsettle limits set --currency {currency} --max-win N --reason WHY`",
            )
    on_sale = [draw for draw in unfinished.values() if draw.state is State.OPEN]
    offers = {f"the schedule {name}": each for name, each in schedules_in(log).items()}
    for name, each in (offers | {f"draw {draw.draw_id}": draw for draw in on_sale}).items():
        is_scheduled = isinstance(each, Draw) and f"the schedule {each.schedule}" in offers
        if each.game in rules.games and not (each.prize_cap_minor or is_scheduled):
            yield Finding(
                "warning",
                f"{name} of {each.game} has no cap on what it pays in all, so tickets with the "
                "same picks multiply the top prize; give keno draws a --prize-cap",
            )
    lists = [rules.currencies(wallet_id) for wallet_id in play.wallets] or [rules.currencies(None)]
    if None in lists:
        yield Finding(
            "warning",
            "any currency is taken, so a bet in a new one would have no cap on wins; "
            "list yours with `fairsettle limits currencies`",
        )
    yield Finding("ok", f"wins are capped in {', '.join(currencies) or 'every currency taken'}")
