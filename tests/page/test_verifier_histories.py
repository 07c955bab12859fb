"""The public verifier's verdict on histories and exports that lack a row, or have one changed."""

import copy
import json
import random
from datetime import UTC, datetime
from functools import cache

import msgspec
import pytest
from playwright.async_api import expect

from tests.harness.wallet import Wallet, cancel_of, sha256
from tests.page.steps import PHONE, check_records, cut_off
from worker.core.events.answers import VOIDED, Payout, Source, event_fields
from worker.core.events.identity import verdict_id
from worker.core.events.seeds import Seed
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, receive
from worker.services.history.scan.judge import adjustment_of
from worker.settings import Settings
from worker.stores.archive.export import _row
from worker.stores.archive.lookup import Answered
from worker.stores.ledger.reconciliation import EXPORT_COLUMNS
from worker.web.players import sums_of
from worker.web.verifier import build_verifier

NOW = datetime(2026, 1, 31, tzinfo=UTC)
RULES = Settings({}).rules()
WALLET = Wallet()
SEED = WALLET.new_seed("p-0")["server_seed"]
# Submits each text as a person would, and gives each verdict's mood and words.
JUDGE = """async (texts) => {
    const [report, verdicts] = [document.getElementById("report"), []];
    for (const text of texts) {
        document.getElementById("pasted").value = text;
        document.getElementById("records-form").requestSubmit();
        await new Promise((done) => new MutationObserver((_, observer) => {
            if (report.querySelector(".verdict")) done(observer.disconnect());
        }).observe(report, { childList: true }));
        const verdict = report.querySelector(".verdict");
        verdicts.push([verdict.classList[1], report.textContent]);
    }
    return verdicts;
}"""


def bet(nonce, **changes):
    own = {"bet_id": f"b-{nonce}", "nonce": nonce, "stake_minor": 250, "currency": "EUR"}
    return WALLET.bet("p-0", **own | changes)


def keno(nonce):
    return bet(nonce, game="keno80.v1", picks=[3, 11, 26])


def settle(*messages):
    """The worker's own verdicts."""
    batch = [receive(Source(0, i), json.dumps(each).encode()) for i, each in enumerate(messages)]
    return decide(batch, Facts(seeds={sha256(SEED): Seed("main", "p-0", SEED)}), RULES, NOW)


def plain(value):
    return json.loads(msgspec.json.encode(value))


def lines(*rows):
    return "\n".join(json.dumps(plain(row)) for row in rows)


def revealed(last_nonce):
    return {"commitment": sha256(SEED), "server_seed": SEED, "last_nonce": last_nonce}


def pages_of(bets, size):
    """As the API gives them: newest first."""
    last = max(verdict.nonce for verdict, _ in bets if isinstance(verdict, Payout))

    def shown(verdict, adjustments):
        seed = {"server_seed": SEED, "last_nonce": last} if isinstance(verdict, Payout) else {}
        return event_fields(verdict) | seed | ({"adjustments": adjustments} if adjustments else {})

    def page(start):
        own = bets[::-1][start : start + size]
        body = {"bets": [shown(*each) for each in own], "sums": sums_of(own)}
        body["cursor"] = f"c-{start + size}" if start + size < len(bets) else None
        return plain(body | ({"after": f"c-{start}"} if start else {}))

    return [page(start) for start in range(0, len(bets), size)]


def export_of(bets):
    events = [event for verdict, adjustments in bets for event in (verdict, *adjustments)]
    rows = (_row(event, {sha256(SEED): KNOWN_SEED}) for event in events)
    return [plain(dict(zip(EXPORT_COLUMNS, row, strict=True))) for row in rows]


KNOWN_SEED = msgspec.defstruct("KnownSeed", ["wallet_id", "imported"])("main", False)


def void(payout, returned=250, paid=None, sequence=1):
    owed = returned - int(paid or payout.amount_minor)
    return adjustment_of(payout, payout, owed, VOIDED, sequence, NOW)


@cache
def forty():
    """Forty payouts, and the largest win that is neither the first nor the last."""
    payouts = settle(*map(bet, range(1, 41)))
    return payouts, max(payouts[1:-1], key=lambda payout: payout.pay100)


def varied():
    """Losses, wins, keno, a refusal that was sent again, a correction and voids."""
    _, won = forty()
    last = won.nonce + 2
    messages = [keno(n) if n % 4 == 0 and n != won.nonce else bet(n) for n in range(1, last + 1)]
    refused = [bet(2, bet_id="too-late", expires_at="2020-01-01T00:00Z", contract=2, game=won.game)]
    verdicts = settle(*refused, *messages, bet(1, bet_id="again", currency="JPY"))
    bets = {verdict.bet_id: Answered(verdict, []) for verdict in verdicts}
    unpaid = msgspec.structs.replace(bets[won.bet_id].verdict, amount_minor="0", pay100=0)
    mended = adjustment_of(unpaid, won, int(won.amount_minor), "underpaid", 1, NOW)
    bets[won.bet_id] = Answered(unpaid, [mended, void(won, sequence=2)])
    bets["b-1"].adjustments.append(void(bets["b-1"].verdict))
    return list(bets.values())


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    file = tmp_path_factory.mktemp("histories") / "verify.html"
    file.write_text(build_verifier(RULES.games, {"EUR": 2}), "utf-8")
    return file.as_uri()


@pytest.fixture
async def judge(address, page):
    await page.goto(address)
    await check_records(page, seeds=SEED)
    return lambda texts: page.evaluate(JUDGE, texts)


async def require(judge, *cases):
    """Each case is a mood, the texts that its verdict has, and its rows."""
    verdicts = await judge([lines(*rows) for _, _, rows in cases])
    wrong = [
        (number, verdict)
        for number, ((mood, texts, _), verdict) in enumerate(zip(cases, verdicts, strict=True))
        if verdict[0] != mood or not all(text in verdict[1] for text in texts)
    ]
    assert wrong == []


async def test_missing_nonces_are_named_with_what_they_would_have_paid(judge, page):
    payouts, won = forty()
    rest = [payout for payout in payouts if payout != won]
    prize = f"Nonce {won.nonce} would have paid \u00d7{won.pay100 / 100:g} ("
    assert won.pay100 > 100
    (refused,) = settle(bet(won.nonce, game="roulette"))
    kenos = settle(*map(keno, (1, 2, 3)))
    await require(
        judge,
        ("good", ["All 40 settled bets are verified", "100.00 EUR staked"], payouts),
        ("good", ["This bet is verified"], [won, revealed(40)]),
        ("wary", [f"no bet with nonce {won.nonce}.", prize, "ask the house"], rest),
        ("wary", ["no bet with nonce 1."], payouts[1:]),
        ("wary", ["no bet with nonces 39 to 40."], [*payouts[:-2], revealed(40)]),
        ("good", ["up to nonce 39", "later bets were left out"], payouts[:-1]),
        ("wary", [f"only a refusal for nonce {won.nonce}.", prize], [*rest, refused]),
        ("wary", ["nonce 2.", "depends on the picks"], kenos[::2]),
        ("wary", [f"41 to {2**53 - 2}", "of 250 rounds"], [*payouts, *settle(bet(2**53 - 1))]),
    )
    await page.set_viewport_size(PHONE)
    await check_records(page, lines(*kenos[::2]), SEED)
    await page.get_by_role("button", name="Incomplete").click()
    balls = " ".join(map(str, kenos[1].outcome.balls))
    await expect(page.locator("#opened tbody")).to_contain_text(f"Balls: {balls}")
    assert await cut_off(page) == []


async def test_a_missing_page_is_named(judge):
    payouts, _ = forty()
    newest, middle, oldest = pages_of([Answered(payout, []) for payout in payouts], 15)
    await require(
        judge,
        ("good", ["All 40 settled bets are verifiedCompare"], [oldest, newest, middle]),
        ("wary", ["pages in the middle", "nonces 11 to 25."], [newest, oldest]),
        ("wary", ["newer pages", "nonces 26 to 40."], [middle, oldest]),
        ("wary", ["older pages", "nonces 1 to 10."], [newest, middle]),
    )


async def test_refunds_and_voids_are_checked(judge):
    payouts, won = forty()
    rest = [payout for payout in payouts if payout != won]
    refund, conflict, malformed, cancelled = plain(
        settle(
            *(bet(1, bet_id="r", game="roulette"), bet(2, bet_id="r"), {}),
            cancel_of(bet(3, bet_id="lost")),
        )
    )
    relabelled = plain(won) | {"type": "rejection", "refund": False, "amount_minor": "0"}
    twice = refund | {"bet_id": won.bet_id, "event_id": verdict_id("main", won.bet_id)}
    exported = refund | {"raw_base64": None, "amount_minor": "250", "refund": "TRUE"}
    cases = [
        ("good", ["102.50 EUR staked"], [refund, conflict, malformed]),
        ("bad", ["stake of 2.50 EUR, but 0.01 EUR"], [refund | {"stake_minor": "1"}]),
        ("bad", ["2.50 EUR was staked, but 0.01 EUR"], [exported | {"amount_minor": "1"}]),
        ("bad", ["has no refund"], [refund | {"refund": False}]),
        ("bad", ["moves no money"], [refund, conflict | {"refund": True}]),
        ("bad", ["both a payout and a refund"], [twice]),
        ("bad", ["differ in their stake_minor"], [refund, refund | {"stake_minor": "1"}]),
        ("wary", ["2.50 EUR was refunded", "Compare it with what you staked"], [exported]),
        ("good", ["All 40"], [plain(won) | {"client_seed": "", "player_id": "erased-" + "0" * 32}]),
        ("wary", ["whole stake back"], [cancelled]),
        ("wary", ["first answer is not here"], [conflict]),
        ("wary", ["does not know that reason"], [refund | {"reason": "luck"}]),
        ("good", ["The house voided a bet that had paid"], [void(won)]),
        ("wary", ["does not return the stake of 2.50 EUR"], [void(won, returned=0)]),
        ("wary", ["Adjustment 1 of this bet is missing"], [void(won, sequence=2)]),
    ]
    await require(
        judge,
        *((mood, texts, [*payouts, *rows]) for mood, texts, rows in cases),
        *(
            ("bad", ["would have paid \u00d7"], [*rest, relabelled | {"reason": reason}])
            for reason in ("expired", "bet_id_conflict", "malformed")
        ),
    )


# Another id sends the money elsewhere. With none, a row still says what was staked and paid.
IDS = {"event_id", "wallet_id", "bet_id", "player_id"}
MONEY = {"type", "currency", "amount_minor"}
MONEY_BY_TYPE = {
    "payout": MONEY | {"stake_minor", "adjustments"},
    "adjustment": MONEY,
    "rejection": MONEY | {"stake_minor", "refund"},
}
OTHER_VALUES = {
    "type": ["payout", "rejection", "adjustment"],
    "currency": ["EUR", "JPY"],
    "refund": [True, False],
    "reason": ["expired", "bet_id_conflict", "voided", "overpaid"],
}


def events_in(rows):
    """Each event, at any depth, as its list and its place there."""
    for place, row in enumerate(rows):
        if "type" in row:
            yield rows, place
        yield from events_in(row.get("bets") or row.get("adjustments") or [])


def changes(truth, chance):
    """Copies with one row removed, or one field removed or altered. Each says if money moves."""
    places = list(events_in(truth))
    by_kind = {}
    for number, (rows, place) in enumerate(places):
        row = rows[place]
        kind = row["type"], row.get("reason"), row.get("game"), bool(row.get("pay100"))
        by_kind.setdefault((*kind, "adjustments" in row), []).append(number)

    def copied(number):
        whole = copy.deepcopy(truth)
        return whole, *list(events_in(whole))[number]

    for number in range(len(places)):
        whole, rows, place = copied(number)
        yield f"without {rows.pop(place)}", True, whole
    for number in map(chance.choice, by_kind.values()):
        row = places[number][0][places[number][1]]
        for name, value in row.items():
            is_number = str(value).lstrip("-").isdigit()
            altered = type(value)(int(value) + chance.randint(1, 99)) if is_number else f"{value}0"
            for other in (*OTHER_VALUES.get(name, [altered]), None) if value is not None else ():
                moves = name in MONEY_BY_TYPE[row["type"]] or (name in IDS and other is not None)
                if other != value:
                    whole, rows, place = copied(number)
                    rows[place][name] = other
                    yield f"{name} = {other} in {row}", moves, whole


async def test_no_change_that_moves_money_leaves_a_history_green(judge):
    truth = pages_of(varied(), 5)
    made = list(changes(truth, random.Random(1)))
    made += [(f"without page {i}", True, truth[:i] + truth[i + 1 :]) for i in range(len(truth))]
    honest, *verdicts = await judge([lines(*truth), *(lines(*rows) for *_, rows in made)])
    assert honest[0] == "good", honest
    assert len(made) > 200
    judged = zip(made, verdicts, strict=True)
    assert [what for (what, moves, _), (mood, _) in judged if moves and mood == "good"] == []


async def test_a_change_that_leaves_an_export_green_shows_in_the_sums_to_compare(judge):
    """An export has nothing to prove a losing stake, or that no void or refund was left out."""
    bets = [each for each in varied() if isinstance(each.verdict, Payout)]
    truth = [*export_of(bets), revealed(bets[-1].verdict.nonce)]
    made = [each for each in changes(truth, random.Random(2)) if each[1]]
    honest, *verdicts = await judge([lines(*truth), *(lines(*rows) for *_, rows in made)])

    def sums(text):
        return text[text.index("Compare with your balance") : text.index("Only what you gave")]

    assert honest[0] == "good", honest
    assert len(made) > 100
    green = [
        (w, text) for (w, *_), (mood, text) in zip(made, verdicts, strict=True) if mood == "good"
    ]
    assert [what for what, text in green if sums(text) == sums(honest[1])] == []
    unprovable = ("stake_minor = ", "currency = ", "without {'type': 'adjustment'")
    assert [what for what, _ in green if not what.startswith(unprovable)] == []
