"""Holds a history against the promise: one verdict and one event a bet, with the right amount.

It knows nothing of how the worker runs. Across partitions any order may have won, so it asks
whether each verdict is justified, never which of two racing messages came first.
"""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import chain, pairwise

from tests.faults.controls import refusals
from tests.faults.derive import KENOS, derive
from tests.faults.draw_checker import check_draws, is_about_a_ticket

CONTENT = (
    "player_id",
    "game",
    "currency",
    "stake_minor",
    "server_seed_hash",
    "client_seed",
    "nonce",
)
ECHOED = ("round_id", "funding", "metadata")
PAYOUT_COLUMNS = (
    *("event_id", "wallet_id", "bet_id", "player_id", "game", "currency", "stake_minor"),
    *("amount_minor", "server_seed_hash", "client_seed", "nonce"),
)
REJECTION_COLUMNS = ("event_id", "wallet_id", "bet_id", "reason", "refund")
ADJUSTMENT_COLUMNS = (
    *("event_id", "wallet_id", "bet_id", "player_id", "game", "currency", "amount_minor"),
    *("reason", "sequence", "pay100"),
)


def check(history):
    """What is wrong, as {kind: [examples]}. Empty if nothing is."""
    bets = {place: _parse(value) for place, value in history.messages.items()}
    tickets = {place: bets.pop(place) for place in list(bets) if is_about_a_ticket(bets[place])}
    solo = replace(history, payouts=_solo(history.payouts), rejections=_solo(history.rejections))
    found = defaultdict(list)
    for kind, example in chain(
        *(rule(solo, bets) for rule in (_answers, _echoes, _amounts, _adjustments, _refusals)),
        *(_order(history), _ledger(history), check_draws(history, tickets)),
    ):
        found[kind].append(example)
    return dict(found)


def _solo(events):
    return [event for event in events if not is_about_a_ticket(event.body)]


def summary(anomalies):
    return {kind: (len(examples), examples[:3]) for kind, examples in anomalies.items()}


def _parse(value):
    """The suite's traffic is a bet or a cancel in canonical spelling, or not JSON at all."""
    try:
        bet = {"wallet_id": "main", "game": "bingo75.v1"} | json.loads(value)
    except (TypeError, ValueError):
        return None
    bet.get("picks", []).sort()
    return bet


def _is_cancel(bet):
    return bet.get("type") == "cancel"


def _place(event):
    source = event["source"]
    return source["partition"], source.get("epoch", 0), source["offset"]


def _key(bet):
    return bet["wallet_id"], bet["bet_id"]


def _content(bet):
    return tuple(str(bet.get(name)) for name in CONTENT)


def _picks_are_wrong(bet):
    picks = bet.get("picks", [])
    if not (keno := KENOS.get(bet["game"])):
        return bool(picks)
    on_board = set(picks) & set(range(1, keno["balls"] + 1))
    return len(picks) != len(on_board) or str(len(picks)) not in keno["pays"]


def _bodies(events):
    return [event.body for event in events]


def _answers(history, bets):
    """Each id has one first verdict, each other content one conflict, each scrap one rejection."""
    firsts, others = defaultdict(list), Counter()
    for event in _bodies(history.payouts + history.rejections):
        place = _place(event)
        bet = bets.get(place)
        if place not in bets or (bet and _key(bet)) != (event["bet_id"] and _key(event)):
            yield "answer without a bet", place
        elif bet is None:
            others[place] += 1
        elif event.get("reason") == "bet_id_conflict":
            others[_key(bet), _content(bet)] += 1
        else:
            firsts[_key(bet)].append(event)

    owed, earliest = set(), {}
    for place, bet in sorted(bets.items()):
        if bet is None:
            owed.add(place)
        elif events := firsts.get(_key(bet)):
            first = bets[_place(events[0])]
            if _content(bet) != _content(first) and not (_is_cancel(bet) or _is_cancel(first)):
                owed.add((_key(bet), _content(bet)))
            earliest.setdefault((_key(bet), place[0]), place)
        else:
            yield "lost", place
    yield from (("lost", name) for name in owed - others.keys())
    yield from (("twice", name) for name, count in others.items() if count > 1)
    yield from (("refused without cause", name) for name in others.keys() - owed)
    for key, events in firsts.items():
        if len({event["type"] for event in events}) > 1:
            yield "paid and refunded", key
        elif len(events) > 1:
            yield "twice", key
        elif _place(events[0]) != earliest[key, _place(events[0])[0]]:
            yield "out of order", key


def _echoes(history, bets):
    """Each event gives back the wallet's own fields, as its message had them."""
    for event in _bodies(history.payouts + history.rejections + history.adjustments):
        bet = bets.get(_place(event)) or {}
        if any(event.get(name) != bet.get(name) for name in ECHOED):
            yield "not echoed", _place(event)


def _amounts(history, bets):
    """A payout and its adjustments add up to the round, and the last of them describes it."""
    nonces, adjustments = defaultdict(set), _adjustments_by_payout(history)
    for payout in _bodies(history.payouts):
        if (bet := bets.get(_place(payout))) is None:
            continue
        is_its_bet = _content(payout) == _content(bet) and payout.get("picks", []) == bet.get(
            "picks", []
        )
        if not is_its_bet or _causes(history, bet, payout["settled_at"]) - {"seed_revealed"}:
            yield "settled without right", _key(bet)
            continue
        if refusals(history, bet, payout["settled_at"])[1]:
            yield "settled against a control", _key(bet)
        commitment = bet["server_seed_hash"]
        outcome, pay100 = derive(history.seeds[commitment]["server_seed"], bet)
        right = (outcome, pay100, bet["stake_minor"] * pay100 // 100)
        credits = [payout, *adjustments.get(payout["event_id"], ())]
        net = sum(int(credit["amount_minor"]) for credit in credits)
        if _is_void(credits[-1]):
            if net not in (0, bet["stake_minor"]):
                yield "wrong", _key(bet)
            net -= int(credits[-1]["amount_minor"])
        if (credits[-1]["outcome"], credits[-1]["pay100"], net) != right:
            yield "wrong", _key(bet)
        times = (payout["settled_at"], history.revealed.get(commitment))
        if times[1] and datetime.fromisoformat(times[0]) > datetime.fromisoformat(times[1]):
            yield "settled on a revealed seed", _key(bet)
        nonces[commitment, bet["nonce"]].add(_key(bet))
    yield from (("nonce settled twice", nonce) for nonce, keys in nonces.items() if len(keys) > 1)


def _is_void(event):
    return event.get("reason") == "voided"


def _adjustments_by_payout(history):
    adjustments = defaultdict(list)
    for adjustment in _bodies(history.adjustments):
        adjustments[adjustment["corrects"]].append(adjustment)
    return dict(adjustments)


def _adjustments(history, bets):
    """Each is sent once, for a payout of the same bet, and changes something."""
    payouts = {payout["event_id"]: payout for payout in _bodies(history.payouts)}
    ids = Counter(adjustment["event_id"] for adjustment in _bodies(history.adjustments))
    yield from (("twice", name) for name, count in ids.items() if count > 1 or name in payouts)
    for name, adjustments in _adjustments_by_payout(history).items():
        if name not in payouts:
            yield "adjusted without a payout", name
            continue
        for sequence, (last, this) in enumerate(pairwise([payouts[name], *adjustments]), 1):
            if any(this[n] != last[n] for n in (*ADJUSTMENT_COLUMNS[1:6], "source")):
                yield "adjusted without a payout", name
            if this["sequence"] != sequence:
                yield "out of order", _key(this)
            same_round = all(this[n] == last[n] for n in ("outcome", "pay100"))
            if _is_void(last) or (
                same_round and not int(this["amount_minor"]) and not _is_void(this)
            ):
                yield "adjusted without cause", _key(this)


def _causes(history, bet, decided_at):
    """Every reason for which this bet may be refused, other bets aside."""
    if _is_cancel(bet):
        return {"cancelled"}
    expires_at = datetime.fromisoformat(bet.get("expires_at", decided_at))
    seed = history.seeds.get(bet["server_seed_hash"])
    causes = {
        "invalid_field": not bet.get("client_seed") or _picks_are_wrong(bet),
        "stake_out_of_range": bet["stake_minor"] < 1,
        "unknown_game": bet["game"] not in ("bingo75.v1", *KENOS),
        "expired": datetime.fromisoformat(decided_at) > expires_at,
        "unknown_seed": not seed,
        "seed_not_owned": seed and any(seed[n] != bet[n] for n in ("wallet_id", "player_id")),
        "seed_revealed": bet["server_seed_hash"] in history.revealed,
    }
    return {reason for reason, applies in causes.items() if applies}


def _refusals(history, bets):
    played = {(p["server_seed_hash"], p["nonce"]) for p in _bodies(history.payouts)}
    for rejection in _bodies(history.rejections):
        reason, bet = rejection["reason"], bets.get(_place(rejection))
        if rejection["refund"] == (reason in ("malformed", "bet_id_conflict")):
            yield "wrong", _place(rejection)
        if bet and reason != "bet_id_conflict":
            reused = reason == "nonce_reused" and (bet["server_seed_hash"], bet["nonce"]) in played
            if reused or reason in _causes(history, bet, at := rejection["rejected_at"]):
                continue
            if _is_cancel(bet) or reason not in refusals(history, bet, at)[0]:
                yield "refused without cause", _key(bet)


def _order(history):
    """Only what a replay marks as late may come out of turn."""
    yield from (("unmarked", _place(a.body)) for a in history.adjustments if not a.late)
    for events in (history.payouts, history.rejections, history.adjustments):
        last = {}
        for partition, key, body, late in events:
            place, player = _place(body), body["player_id"]
            if partition != place[0] or key != (player and player.encode()):
                yield "misrouted", place
            if late:
                continue
            if place < last.get(partition, place):
                yield "out of order", place
            last[partition] = place


def _ledger(history):
    payouts, rejections = _bodies(history.payouts), _bodies(history.rejections)
    totals, adjustments = defaultdict(lambda: [0, 0, 0]), _adjustments_by_payout(history)
    for payout in _bodies(_solo(history.payouts)):
        outcome, spots = payout["outcome"], len(payout.get("picks", ()))
        count = len(outcome["hits" if spots else "lines"])
        total = totals[payout["wallet_id"], payout["game"], payout["currency"], spots, count]
        total[0] += 1
        total[1] += int(payout["stake_minor"])
        for credit in (payout, *adjustments.get(payout["event_id"], ())):
            total[2] += 0 if _is_void(credit) else int(credit["amount_minor"])
    adjusted = _rows(_bodies(history.adjustments), ADJUSTMENT_COLUMNS)
    lines = [
        (*_place(p), *_key(p), line) for p in payouts for line in p["outcome"].get("lines", ())
    ]
    for kind, stored, announced in (
        ("rows differ", history.settlement_rows, _rows(payouts, PAYOUT_COLUMNS)),
        ("rows differ", history.rejection_rows, _rows(rejections, REJECTION_COLUMNS)),
        ("rows differ", history.adjustment_rows, adjusted),
        ("lines differ", history.line_rows, lines),
        ("totals differ", history.total_rows, [(*key, *sums) for key, sums in totals.items()]),
        (
            "totals differ",
            history.rejection_total_rows,
            list(Counter(rejection["reason"] for rejection in rejections).items()),
        ),
    ):
        difference = Counter(stored)
        difference.subtract(announced)
        yield from ((kind, row) for row, count in difference.items() if count)


def _rows(events, columns):
    return [(*_place(event), *(event[name] for name in columns)) for event in events]
