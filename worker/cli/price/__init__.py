"""`fairsettle price`: what a card is worth in mid-draw."""

import re
import unicodedata
from collections import defaultdict
from typing import Any

import click
import numpy as np

from worker.cli.known_games import game_named
from worker.cli.output import json_option, print_json
from worker.cli.price.answer import add_split, future_answer, hall_answer, solo_answer
from worker.cli.price.report import show
from worker.core.errors import FairsettleError
from worker.core.pricing.hall import MAX_CARDS, Hall
from worker.core.pricing.horizon import Question
from worker.core.pricing.layouts import ticket90
from worker.core.pricing.scenarios import MAX_SCENARIOS, hall_future, solo_future
from worker.core.pricing.solo import Solo
from worker.core.pricing.values import DEFAULT_PRECISION, Effort, hall_path, price_hall
from worker.files.position import read_position

_WHOLE_POT = "prizes"


class _Finite(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        # click's range check lets NaN through.
        if np.isnan(number := super().convert(value, param, ctx)):
            self.fail("must be a number", param, ctx)
        return number


@click.command()
@click.argument("file", required=False)
@click.option("--path", is_flag=True, help="Add the value at the start and after each ball.")
@click.option("--card", "ids", multiple=True, metavar="ID", help="Choose a card; repeat for a set.")
@click.option("--holder", metavar="NAME", help="Choose this holder's cards.")
@click.option(
    "--split",
    "pot",
    is_flag=False,
    flag_value=_WHOLE_POT,
    metavar="[POT]",
    help="Divide POT minor units by value; without POT, the prizes.",
)
@click.option("--ahead", type=int, metavar="K", help="Add the future value, K balls on.")
@click.option("--marks", metavar="N,N", help="Given that these numbers come in those balls.")
@click.option("--gains", type=int, metavar="N", help="Given exactly N new marks in those balls.")
@click.option("--strike", type=_Finite(0, 1e31), metavar="X", help="Add a call and a put at X.")
@click.option(
    "--precision",
    type=_Finite(0, 1, min_open=True),
    default=DEFAULT_PRECISION,
    show_default=True,
    metavar="P",
    help="The largest standard error in a hall, as a part of the pot.",
)
@click.option(
    "--scenarios",
    type=click.IntRange(100, MAX_SCENARIOS),
    metavar="N",
    help="How many a simulated future draws.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Of the simulation; 0 by default.")
@click.option("--simulate", is_flag=True, help="Simulate even what could be exact.")
@click.option(
    "--deal",
    type=click.IntRange(1, MAX_CARDS),
    metavar="N",
    help="Write a hall of N 90-ball tickets, to use as a FILE.",
)
@json_option
def command(
    file: str | None,
    path: bool,
    ids: tuple[str, ...],
    holder: str | None,
    pot: str | None,
    ahead: int | None,
    marks: str | None,
    gains: int | None,
    strike: float | None,
    precision: float,
    scenarios: int | None,
    seed: int,
    simulate: bool,
    deal: int | None,
    as_json: bool,
) -> None:
    """Value a card, or a hall of cards, after the balls drawn so far.

    FILE is JSON, or - for standard input: {"game", "card", "drawn"} for one card, or
    {"balls", "cards": [{"id", "rows"}], "drawn", "prizes": {"line", "bingo"}} for a hall.
    """
    if deal and file is None:
        print_json(_dealt(deal, seed))
        return
    if deal or file is None:
        raise click.UsageError("give either FILE or --deal N; FILE comes before a bare --split")
    if ahead is None and (marks, gains, strike, scenarios) != (None,) * 4:
        raise click.UsageError("--marks, --gains, --strike and --scenarios need --ahead K")
    question = None if ahead is None else Question(ahead, _numbers(marks), gains)
    position, effort = read_position(file, game_named), Effort(precision, seed, simulate)

    if isinstance(position, Solo):
        if ids or holder or pot:
            raise FairsettleError("--card, --holder and --split are for a hall, not for one card")
        future = question and solo_future(position, question, effort, scenarios)
        answer = solo_answer(position, path)
    else:
        _check_open(position, path and question is None)
        chosen, pot_minor = _chosen(position, ids, holder), _pot_minor(position, pot)
        if question and not chosen and len(position.cards) > 1:
            raise FairsettleError("--ahead needs a card or a set; add --card ID or --holder NAME")
        future = question and hall_future(position, chosen or [0], question, effort, scenarios)
        sets = {holder or "chosen": chosen} if chosen else _holdings(position)
        steps = hall_path(position, sets, effort) if path else [price_hall(position, sets, effort)]
        answer = hall_answer(position, sets, steps, effort, path)
        if pot_minor is not None:
            add_split(answer, sets, steps[-1], pot_minor)
    if question and future:
        answer["future"] = future_answer(future, question, strike)
    if as_json:
        print_json(answer)
    else:
        show(answer, only_sets=bool(ids or holder))


def _dealt(count: int, seed: int) -> dict[str, object]:
    random = np.random.default_rng(seed)
    terms = {"layout": "bingo90", "card_price": 100, "shares": {"line": 0.3, "bingo": 0.7}}
    cards = [{"id": f"t{n}", "rows": ticket90(random)} for n in range(1, count + 1)]
    return {**terms, "drawn": [], "cards": cards}


def _numbers(text: str | None) -> frozenset[int]:
    parts = (text or "").replace(",", " ").split()
    if not all(re.fullmatch("[0-9]{1,3}", part) for part in parts):
        raise click.UsageError("--marks takes numbers with commas between, such as 5,17")
    return frozenset(37 if part == "00" else int(part) for part in parts)  # roulette's 00


def _check_open(hall: Hall, may_be_over: bool) -> None:
    if (ending := hall.ending()) and not may_be_over:
        call, winners = ending
        names = ", ".join(repr(hall.cards[card].id) for card in winners[:5])
        names += f" and {len(winners) - 5} more" if len(winners) > 5 else ""
        raise FairsettleError(
            f"the game is already over: {names or 'no card'} took Bingo by call {call}; "
            "give fewer balls, or see how it went with --path"
        )


def _holdings(hall: Hall) -> dict[str, list[int]]:
    holdings = defaultdict(list)
    for place, card in enumerate(hall.cards):
        if card.holder is not None:
            holdings[card.holder].append(place)
    return dict(holdings)


def _chosen(hall: Hall, ids: tuple[str, ...], holder: str | None) -> list[int]:
    if holder is not None:
        if ids:
            raise click.UsageError("give --card or --holder, not both")
        if not (held := _holdings(hall).get(unicodedata.normalize("NFC", holder))):
            raise FairsettleError(f"no card has the holder {holder!r}")
        return held
    places = {card.id: place for place, card in enumerate(hall.cards)}
    if unknown := [id for id in ids if id not in places]:
        raise FairsettleError(f"no card has the id {unknown[0]!r}; give one id to each --card")
    return sorted({places[id] for id in ids})


def _pot_minor(hall: Hall, pot: str | None) -> int | None:
    if pot is None:
        return None
    if pot == _WHOLE_POT and hall.pot.denominator == 1:
        return hall.pot.numerator
    if not re.fullmatch("[0-9]{1,31}", pot):
        raise FairsettleError("the pot must be whole minor units; name it, as in --split 12550")
    return int(pot)
