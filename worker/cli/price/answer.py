"""The answer of `price`, as `--json` prints it."""

from typing import Any

from worker.core.pricing.futures import Future
from worker.core.pricing.hall import Hall
from worker.core.pricing.horizon import Question
from worker.core.pricing.solo import Solo
from worker.core.pricing.split import split
from worker.core.pricing.values import Effort, Prices, Sets, Value

Answer = dict[str, Any]


def solo_answer(solo: Solo, path: bool) -> Answer:
    value = solo.value()
    answer: Answer = {
        "game": solo.game.id,
        "method": "exact",
        "value": float(value),
        "value_exact": f"{value.numerator}/{value.denominator}",
        "drawn": solo.drawn,
        "draws_left": solo.game.draws - len(solo.drawn),
    }
    return answer | ({"path": list(map(float, solo.path()))} if path else {})


def hall_answer(hall: Hall, sets: Sets, steps: list[Prices], effort: Effort, path: bool) -> Answer:
    """Builds the answer for a hall. The last of `steps` holds the current prices."""

    def priced(values: list[Value]) -> Answer:
        amount, stderr = values[-1].amount, values[-1].stderr
        entry: Answer = {"value": float(amount), "stderr": stderr}
        if not steps[-1].playouts:
            entry["value_exact"] = f"{amount.numerator}/{amount.denominator}"
        if path:
            entry["path"] = [float(value.amount) for value in values]
            entry["path_stderr"] = [value.stderr for value in values]
        return entry

    ids, playouts = [card.id for card in hall.cards], sum(step.playouts for step in steps)
    return {
        "method": "simulated" if playouts else "exact",
        "precise": all(step.precise for step in steps),
        **({"playouts": playouts, "seed": effort.seed} if playouts else {}),
        "prizes": {"line": float(hall.line), "bingo": float(hall.bingo)},
        "drawn": hall.drawn,
        "line_won_by": [ids[card] for card in hall.line_winners()],
        "unclaimed": float(steps[-1].unclaimed),
        "cards": [
            {"id": id, **priced([step.cards[place] for step in steps])}
            for place, id in enumerate(ids)
        ],
        "sets": [
            {"id": name, "cards": [ids[card] for card in cards]}
            | priced([step.sets[name] for step in steps])
            for name, cards in sets.items()
        ],
    }


def add_split(answer: Answer, sets: Sets, prices: Prices, pot_minor: int) -> None:
    *parts, unclaimed = split(pot_minor, [*(v.amount for v in prices.cards), prices.unclaimed])
    answer |= {"pot_minor": str(pot_minor), "unclaimed_minor": str(unclaimed)}
    for entry, part in zip(answer["cards"], parts, strict=True):
        entry["amount_minor"] = str(part)
    for entry, cards in zip(answer["sets"], sets.values(), strict=True):
        entry["amount_minor"] = str(sum(parts[card] for card in cards))


def future_answer(future: Future, question: Question, strike: float | None) -> Answer:
    mean = future.mean()
    answer: Answer = {
        "ahead": question.ahead,
        "method": "exact" if future.method == "exact" else "simulated",
        "nested": future.method == "nested",
        "chance": float(future.chance),
        "value": mean.value,
        "stderr": mean.stderr,
        "sd": future.sd(),
        "noise": future.noise(),
        "quantiles": {str(part): future.quantile(part / 100) for part in (5, 25, 50, 75, 95)},
        "distribution": [{"value": v, "probability": p} for v, p in future.distribution()],
    }
    if strike is not None:
        call, put = future.call(strike), future.put(strike)
        answer |= {"strike": strike, "call": call._asdict(), "put": put._asdict()}
    return answer
