"""`audit` on the shapes that real houses export."""

import json
import random
from pathlib import Path

import pytest

EXPORTS = Path(__file__).parents[1] / "data/exports"
NESTED = "--stake-column", "data.amount", "--payout-column", "data.payout"
CLAIM = "--rtp", "98.98", "--top-prize", "5.6"
ROWS = '[{"stake": 100, "payout": 0},\n{"stake": 100, "payout": 396}]'


@pytest.mark.parametrize(
    ("name", "options", "rtp", "note"),
    [
        ("nested", NESTED, 0.6, "fair"),
        ("rows-in-object", (), 1.98, "fair"),
        ("zero-stake", (), 1, "Skipped as zero_stake: 1"),
        ("float-noise", ("--decimals", 8), 194 / 196, "Amounts were rounded"),
    ],
)
def test_real_shapes(cli, name, options, rtp, note):
    command = "audit", EXPORTS / f"audit-{name}.json", *options
    code, out, _ = cli(*command, "--json")
    assert (code, json.loads(out)["rounds"], json.loads(out)["observed_rtp"]) == (0, 2, rtp)
    shown = cli(*command)[1]
    assert note in shown
    assert "Least shortfall that this file could have shown: none" in shown


@pytest.mark.parametrize(
    ("text", "options", "rounds"),
    [
        (f'# export\n{{"tags": [{{"a": 1}}, 2], "result": {{"bets": {ROWS}}}}}', (), 2),
        (f'{{"rows": {ROWS}}}\n{{"rows": []}}\n{{"rows": {ROWS}}}', (), 4),
        (f'[{{"rows": {ROWS}}}, {{"rows": {ROWS}}}]', (), 4),
        (f'{{"days": [{{"bets": {ROWS}}}, {{"bets": {ROWS}}}]}}', ("--rows", "days.bets"), 4),
        (f'{{"stake": 100, "payout": 198, "rows": {ROWS}}}', (), 1),
        (f'{{"stake": 1, "payout": 0, "rows": {ROWS}}}', ("--rows", "rows"), 2),
        (f'{{"type": "rejection", "picks": []}}\n{ROWS}', (), 2),
        ('{"edges": [{"data": {"Amount": 100, "payout": 198}}]}', NESTED, 1),
        ('{"data.amount": 100, "data": {"amount": 7, "payout": 198}}', NESTED, 1),
        ('{"legs": [{"bet": 100}], "payout": 198}', ("--stake-column", "legs.0.bet"), 1),
    ],
)
def test_where_rows_may_be(audit, text, options, rounds):
    _, report = audit(text, *options)
    assert (report["rounds"], report["observed_rtp"]) == (rounds, 1.98)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (f'{{"a": {ROWS}, "b": {ROWS}}}', (), "line 2: a second array"),
        (f'{{"rows": {ROWS}', (), "cut short"),
        (f'{{"rows": {ROWS[:-1]}', (), "cut short"),
        (f'{{"rows": {ROWS}}}', ("--rows", "bets"), "check --rows"),
        ('{"rows": [\r\n{"stake": 1},\r\n{"stake": 1, "payout": 0}]}', (), "line 2: payout_minor"),
        ('{"rows": [{"stake": 1, "payout": 0},\r7]}', (), "line 2: the row is not an object"),
        ('{"rows": [{"stake": 1, "stake": 2, "payout": 0}]}', (), "given twice"),
        ('{"rows": [{"amount": 1}]}', (), "found no rows with stake_minor and payout_minor"),
        ('{"stake": 2.5, "payout": 0}', (), "add --decimals 2"),
        ('{"stake": 9.8e-7, "payout": 0}', ("--decimals", 2), "raise --decimals"),
        ("stake,payout\n1,2.5055", ("--decimals", 2), "raise --decimals"),
        ("stake,payout\n1.23E-05,0", ("--decimals", 8), "digits may be lost"),
        (ROWS, ("--options-column", "risk"), "check --options-column"),
        ("stake,payout,risk", ("--options-column", "risk"), "holds no rounds"),
        (ROWS, ("--rtp", 98, "--exact-payouts"), "needs --rtp and --top-prize"),
    ],
)
def test_what_is_doubtful_is_refused(audit, text, options, message):
    code, error = audit(text, *options)
    assert code == 2
    assert message in error


@pytest.mark.parametrize(
    ("text", "decimals", "stake", "payout"),
    [
        ("stake,payout\n0.30000000000000004,0.28999999999999998", 2, 30, 29),
        ("stake,payout\n1e-07,1.98E-7", 8, 10, 19),
        ('{"stake": 100, "payout": 110.00000000000001}', 0, 100, 110),
        ('{"stake": 0.106, "payout": 0.212}', 2, 11, 22),
        ('{"rows": [{"stake": 1e+21, "payout": 100000000000000000001}]}', 0, 10**21, 10**20 + 1),
    ],
)
def test_floats(audit, text, decimals, stake, payout):
    (totals,) = audit(text, "--decimals", decimals)[1]["currencies"]
    assert (totals["stake_minor"], totals["payout_minor"]) == (str(stake), str(payout))


def test_our_own_rounding_is_not_held_against_exact_payouts(audit):
    options = "--rtp", 99, "--top-prize", 1.98, "--exact-payouts", "--decimals", 8
    rows = '{"stake": 1e-8, "payout": 1.98e-8}\n{"stake": 1e-8, "payout": 0}\n' * 500
    assert audit(rows, *options)[0] == 0
    assert audit(rows.replace("1.98", "1.00"), *options)[0] == 1


def test_the_short_plinko_table_is_found_only_with_exact_payouts(cli, tmp_path):
    rng, pays = random.Random(1), (560, 210, 110, 100, 50, 100, 110, 210, 560)
    slots = (4 if rng.random() < 0.0201 else rng.getrandbits(8).bit_count() for _ in range(200_000))
    (tmp_path / "plinko").write_text("stake,payout\n" + "".join(f"100,{pays[s]}\n" for s in slots))
    code, out, _ = cli("audit", tmp_path / "plinko", *CLAIM)
    assert code == 0
    assert "Rounding down is allowed 1.00 points" in out
    code, out, _ = cli("audit", tmp_path / "plinko", *CLAIM, "--exact-payouts")
    assert code == 1
    assert "below the claimed RTP" in out


def dice(rigged=False):
    """Larger stakes choose the safer target."""
    rng, rows = random.Random(1), ["stake,payout,target"]
    for _ in range(6000):
        target = rng.choice((2, 10))
        stake = rng.randrange(100, 1000) * (10 if target == 2 else 1)
        chance = 0.99 / target * (0.5 if rigged and stake > 6000 else 1)
        rows.append(f"{stake},{stake * target * (rng.random() < chance)},{target}")
    return "\n".join(rows)


def test_mixed_options_ring_until_they_are_named(audit):
    (alarm,) = audit(dice())[1]["alarms"]
    assert "--options-column" in alarm["evidence"]["summary"]
    assert audit(dice(), "--options-column", "target")[0] == 0
    assert audit(dice().replace("target", "options"))[0] == 0
    (alarm,) = audit(dice(rigged=True), "--options-column", "target")[1]["alarms"]
    assert (alarm["check"], alarm["evidence"]["options"]) == ("stake_dependence", "2")


def test_endless_options_are_counted_and_the_return_still_covers_them(audit):
    rows = "".join(f"100,0,{target}\n" for target in range(1200))
    code, report = audit("stake,payout,options\n" + rows, *CLAIM)
    assert (code, report["rounds_not_compared"]) == (1, 200)


def test_spots_as_pandas_writes_them(audit):
    plain, pandas = (
        audit(f"stake,payout,spots\n100,0,{spots}", "--game", "keno80.v1") for spots in ("3", "3.0")
    )
    assert plain == pandas
    assert plain[0] == 0


def test_the_other_columns_are_found_beside_a_nested_stake(audit):
    games = [("dice", "usdt", 2.5, 4.95), ("limbo", "btc", 0.001, 0)]
    names = ("game", "currency", "amount", "payout")
    rows = [{"id": 1, "data": dict(zip(names, each, strict=True))} for each in games]
    _, found = audit(json.dumps(rows), "--stake-column", "data.amount", "--decimals", 8)
    assert [row["game"] for row in found["games"]] == ["dice", "limbo"]
    assert [row["currency"] for row in found["currencies"]] == ["BTC", "USDT"]


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ('[{"gameName": "dice", "amount": 0.01, "payout": 0}]', "--stake-column"),
        ('{"stake": 1, "won": 0}', "--payout-column"),
        ("amount,payout\n1,0\n", "--stake-column"),
        ("amount,won\n1,0\n", "--stake-column"),
        ('{"stake": 1, "payout": 0, "player": {"id": 7}}', "--player-column"),
    ],
)
def test_a_column_that_is_not_found_names_its_option(audit, text, option):
    code, said = audit(text, "--decimals", 8)
    assert (code, option in said) == (2, True)
