"""The checker's own reading of the operators' log. It shares no code with the worker."""

from datetime import datetime

from tests.faults.derive import top_pay100


def refusals(history, bet, decided_at):
    """The reasons for which the controls may refuse this bet, and those for which they must.

    A change may bind from the time of its entry, and must once its command has returned.
    """
    now = datetime.fromisoformat(decided_at)
    made = [entry for entry in history.controls if entry["at"] <= now]
    binding = sum(entry["returned"] < now for entry in made)
    found = [_reasons(made[:count], bet) for count in range(binding, len(made) + 1)]
    return set.union(*found), set.intersection(*found)


def _reasons(entries, bet):
    closed, limits, currencies = {}, {}, {}
    for entry in entries:
        subject, action = entry["subject"], entry["action"]
        if all(value in (None, bet.get(name)) for name, value in subject.items()):
            kind = closed if action.startswith("games") else limits
            (currencies if action == "limits currencies" else kind)[str(subject)] = entry["after"]
    stake, reasons = bet["stake_minor"], set()
    if any(after["closed"] for after in closed.values()):
        reasons.add("game_disabled")
    if any(after and bet["currency"] not in after["currencies"] for after in currencies.values()):
        reasons.add("stake_out_of_range")
    for after in filter(None, limits.values()):
        low, high, win = (after[f"{name}_minor"] for name in ("min_stake", "max_stake", "max_win"))
        is_over_cap = win and stake * top_pay100(bet) > 100 * int(win)
        if (low and stake < int(low)) or (high and stake > int(high)) or is_over_cap:
            reasons.add("stake_out_of_range")
    return reasons
