"""What a settled draw owes, with a jackpot or a cap too. It shares no code with the worker.

Draws are their public records, and tickets their accepted events, in the order of their sale.
"""

import json
import tomllib
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from tests.core.draws import plain
from tests.faults.derive import KENOS

GAMES_DIR = Path(__file__).with_name("games")
POT_HALLS = {
    hall["id"]: hall
    for path in sorted(GAMES_DIR.glob("*.toml"))
    for hall in [tomllib.loads(path.read_text(), parse_float=Decimal)]
}
_STRIP = 6


class Played(NamedTuple):
    balls: list
    amounts: list
    pot: tuple = (0, 0, 0, 0)
    """Before, added, paid and after."""
    cut: int = 0


def latest_draws(records):
    """Takes the draws topic as pairs of key and value. Gives each draw's last record, by its id."""
    steps = sorted((key, value) for key, value in records if key.startswith("draw/"))
    return {draw["draw_id"]: draw for draw in (json.loads(value) for _, value in steps)}


def play(draw, signature, tickets):
    """It takes the record's word for the pot before the draw, which `check_pots` tests."""
    if draw["game"] in POT_HALLS:
        return _play_for_pot(draw, signature, tickets)
    balls, amounts = plain.play(draw["game"], draw["server_seed"], signature, tickets)
    cap = int(draw.get("prize_cap_minor") or sum(amounts))
    if sum(amounts) <= cap:
        return Played(balls, amounts)
    return Played(balls, _cut(draw["game"], balls, tickets, amounts, cap), cut=sum(amounts) - cap)


def _play_for_pot(draw, signature, tickets):
    hall, sales = POT_HALLS[draw["game"]], _sales(tickets)
    listed = "".join(
        f"{t['nonce']} {len(t['cards'])} {plain.sha256(t['client_seed'])[:16]} {t['stake_minor']}\n"
        for t in tickets
    )
    take = plain.taker(draw["server_seed"], plain.sha256(plain.sha256(listed) + signature), 0)
    balls, amounts = take(range(1, 91), 90), [0] * len(tickets)
    call_of = {ball: call for call, ball in enumerate(balls, 1)}
    cards = [
        (owner, sorted(max(call_of[number] for number in row) for row in rows))
        for owner, ticket in enumerate(tickets)
        for rows in ticket["cards"]
    ]

    def share_out(prize, owners):
        for place, owner in enumerate(owners):
            amounts[owner] += prize // len(owners) + (place < prize % len(owners))

    percent, given = 0, 0
    for stage in hall["stages"]:
        call = min(rows[stage["lines"] - 1] for _, rows in cards)
        winners = [owner for owner, rows in cards if rows[stage["lines"] - 1] == call]
        percent += stage["share"]
        share_out(prize := int(sales * percent // 100) - given, winners)
        given += prize

    jackpot, before = hall["jackpot"], _pot(draw)[0]
    seed = jackpot["seed_minor"].get(draw["currency"], 0)
    at_stake = max(before, seed) + int(sales * jackpot["share"] // 100)
    share_out(paid := at_stake if call <= jackpot["within_calls"] else 0, winners)
    return Played(balls[:call], amounts, (before, at_stake - before, paid, at_stake - paid))


def _cut(game, balls, tickets, in_full, cap):
    """The lowest multiplier is paid in full while every higher one could be paid as much."""
    amounts, stakes, multipliers = list(in_full), {}, {}
    for n, ticket in enumerate(tickets):
        table = KENOS[game]["pays"][str(len(ticket["picks"]))]
        if multiplier := table.get(str(len(set(ticket["picks"]) & set(balls)))):
            stakes[n], multipliers[n] = int(ticket["stake_minor"]), multiplier
    while (lowest := min(multipliers[n] for n in stakes)) * sum(stakes.values()) <= cap:
        cap -= sum(in_full[n] for n in stakes if multipliers[n] == lowest)
        stakes = {n: stake for n, stake in stakes.items() if multipliers[n] > lowest}
    staked = sum(stakes.values())
    for n, stake in stakes.items():
        amounts[n] = cap * stake // staked
    odd = cap - sum(amounts[n] for n in stakes)
    while odd:
        for n in [n for n in stakes if amounts[n] < in_full[n]][:odd]:
            amounts[n] += 1
            odd -= 1
    return amounts


def check_books(draw, played, tickets, paid):
    """Yields what is wrong with a settled draw's record. `paid` is the sum of its payouts."""
    sales, prizes, house = (int(draw[f"{name}_minor"]) for name in ("sales", "prizes", "house"))
    before, _, _, after = pot = _pot(draw)
    cut, cap = int(draw.get("cut_minor") or 0), int(draw.get("prize_cap_minor") or prizes)
    commitment, growth = plain.sha256(draw["server_seed"]), after - before
    in_strips = tickets if draw["game"] in POT_HALLS else []
    holds = {
        "its seed is not the one committed": draw["commitment"] == commitment,
        "its balls are not the plain draw's": draw["balls"] == played.balls,
        "its sales are not its tickets' stakes": sales == _sales(tickets),
        "its payouts do not add up to its prizes": paid == prizes == sum(played.amounts),
        "its sales are not prizes, house and the pot's growth": sales == prizes + house + growth,
        "its pot is not the plain draw's": pot == played.pot,
        "it pays more than its cap": prizes <= cap,
        "it was cut, and not to its cap": cut == played.cut and (not cut or prizes == cap),
        "a strip has a number twice": all(map(_is_in_strips, in_strips)),
    }
    yield from (f"draw {draw['draw_id']}: {fault}" for fault, ok in holds.items() if not ok)


def _is_in_strips(ticket):
    cards = ticket["cards"]
    strips = (cards[at : at + _STRIP] for at in range(0, len(cards), _STRIP))
    return all(
        len({number for card in strip for row in card for number in row}) == 15 * len(strip)
        for strip in strips
    )


def check_pots(records):
    """Yields each break in a pot's chain. Only the last turn's draw may be unsettled."""
    draws, had_a_turn = latest_draws(records), set()
    for name, turns in _turns(records).items():
        if list(turns) != list(range(1, len(turns) + 1)):
            yield f"the turns at {name} are numbered {list(turns)}"
        left = None, 0
        for number, draw_id in turns.items():
            draw = draws.get(draw_id)
            if not draw or pot_name(draw) != name or draw_id in had_a_turn:
                yield f"turn {number} at {name} is not due to draw {draw_id}"
            elif draw["state"] == "settled":
                if (found := (draw["jackpot_follows"], _pot(draw)[0])) != left:
                    yield f"draw {draw_id} found {name} as {found}, and it was left as {left}"
                left = draw_id, _pot(draw)[3]
            elif (draw["state"], number) != ("closed", max(turns)):
                yield f"turn {number} at {name} went to draw {draw_id}, which is {draw['state']}"
            had_a_turn.add(draw_id)
    for draw_id, draw in draws.items():
        before, added, paid, after = pot = _pot(draw)
        if min(pot) < 0 or before + added - paid != after:
            yield f"the pot of draw {draw_id} does not add up: {pot}"
        has_played = draw["state"] == "settled" and pot_name(draw)
        if (has_played or added or paid) and not (has_played and draw_id in had_a_turn):
            yield f"draw {draw_id} moved a pot out of turn"


def pots_left(records):
    """What each pot holds, by its name."""
    draws = latest_draws(records)
    return {
        name: _pot(draws[draw_id])[3]
        for name, turns in _turns(records).items()
        for draw_id in turns.values()
        if draws[draw_id]["state"] == "settled"
    }


def pot_name(draw):
    hall = POT_HALLS.get(draw["game"])
    return hall and f"{hall['jackpot'].get('pot', hall['id'])}/{draw['currency']}"


def counts(records):
    """A zero means that something went untested."""
    settled = [draw for draw in latest_draws(records).values() if draw["state"] == "settled"]
    pots = list(map(_pot, settled))
    return {
        "pots carried": sum(before > 0 for before, *_ in pots),
        "pots won": sum(paid > 0 for _, _, paid, _ in pots),
        "keno draws cut": sum(int(draw["cut_minor"] or 0) > 0 for draw in settled),
    }


def _turns(records):
    turns = defaultdict(dict)
    for key, draw_id in sorted(records):
        if key.startswith("pot/"):
            name, number = key.removeprefix("pot/").rsplit("/", 1)
            turns[name][int(number)] = draw_id
    return turns


def _pot(draw):
    pot = draw.get("jackpot") or {}
    return tuple(int(pot.get(f"{name}_minor", 0)) for name in ("before", "added", "paid", "after"))


def _sales(tickets):
    return sum(int(ticket["stake_minor"]) for ticket in tickets)
