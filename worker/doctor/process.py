"""The checks that need no server."""

from worker.core.fair.batch import ENGINE_NAME, check_engine
from worker.core.settlement.rules import Rules
from worker.doctor.report import Finding, Findings
from worker.files.games import load_games
from worker.settings import Settings


async def check_names(settings: Settings) -> Findings:
    for variable, near in settings.strangers().items():
        if near:
            yield Finding("failed", f"{variable} is not a setting; did you mean {near}?")
        else:
            yield Finding("warning", f"{variable} is not a setting, and is ignored; unset it")
    yield Finding("ok", "all can be read")


async def check_tokens(settings: Settings) -> Findings:
    owners = list(settings.tokens().values())
    wallets, operators = set(owners) - {None}, owners.count(None)
    if not wallets:
        yield Finding(
            "warning",
            "no wallet has a token, so none can create or reveal a seed over HTTP; "
            "set FAIRSETTLE_WALLET_TOKENS",
        )
    if not operators:
        yield Finding(
            "warning",
            "no operator has a token, so nobody can see every wallet on the page; "
            "set FAIRSETTLE_OPERATOR_TOKENS",
        )
    yield Finding("ok", f"wallets: {len(wallets)}, operators: {operators}")


async def check_kernel(rules: Rules | None) -> Findings:
    for game in (rules.games if rules else load_games(None)).values():
        check_engine(game.pools, game.scheme)
    if ENGINE_NAME == "python":
        yield Finding(
            "warning",
            "the C kernel was not built, so the slower Python draw serves; install a C compiler "
            "and Python's headers, then install fairsettle again",
        )
    yield Finding("ok", f"{ENGINE_NAME}, which agrees with the reference draw")


async def check_budget(settings: Settings) -> Findings:
    rounds = settings.rounds_per_false_alarm()
    yield Finding("ok", f"its budget is one false alarm in {rounds:,} honest rounds")
