import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
BINGO = "--game", "bingo75.v1"
KENO = "--game", "keno80.v1"


@pytest.mark.parametrize(
    ("engine", "options", "check"),
    [
        (["honest", "--stakes", "1-unit"], BINGO, None),
        (["honest", "--stakes", "doubling", "--csv"], (), None),
        (["skimmed", "--size", "0.2"], BINGO, "outcomes"),
        (["withheld"], BINGO, "outcomes"),
        (["honest", *KENO], KENO, None),
        (["honest", *KENO, "--spots", "20", "--csv"], KENO, None),
        (["skimmed", *KENO, "--size", "0.2"], KENO, "outcomes"),
        (["withheld", *KENO, "--spots", "3"], KENO, "outcomes"),
        (["leaked-seed"], BINGO, "player"),
        (["leaked-seed"], ("--rtp", "96.66"), "player"),
        (["scripted-slot", "--csv"], (), "stake_dependence"),
    ],
)
def test_audit_judges_what_simulate_writes(cli, audit, engine, options, check):
    code, report = audit(cli("simulate", "--rounds", 12_000, "--engine", *engine)[1], *options)
    assert report["rounds"] == 12_000
    assert (code, report["verdict"]) == ((1, "drift") if check else (0, "fair"))
    assert not check or check in {alarm["check"] for alarm in report["alarms"]}


def test_refunded_top_prizes_are_left_out_of_the_history_and_missed_there(cli, audit):
    code, report = audit(cli("simulate", "--rounds", 20_000, "--engine", "refunded")[1], *BINGO)
    assert 19_900 < report["rounds"] < 20_000
    assert code == 1
    assert "Top prizes are rarer" in report["alarms"][0]["evidence"]["summary"]


def test_a_smaller_budget_needs_more_rounds(cli, audit):
    rounds = cli("simulate", "--rounds", 20_000, "--engine", "withheld")[1]
    usual = audit(rounds, *BINGO)[1]
    strict = audit(rounds, *BINGO, "--false-alarms", "1 per year at 1000 bets/s")[1]
    assert [each["rounds_per_false_alarm"] for each in (usual, strict)] == [10**8, 31_557_600_000]
    assert usual["alarms"][0]["round"] < strict["alarms"][0]["round"]


def test_a_seed_fixes_the_history(cli):
    one, same, other = (
        cli("simulate", "--engine", "honest", "--rounds", 50, "--seed", seed) for seed in (1, 1, 2)
    )
    assert one == same != other


@pytest.mark.parametrize("rtp", ["96.66", "96.66%", "0.9666", "96,66 %"])
def test_a_claim_however_written(audit, rtp):
    _, report = audit("stake_minor,payout_minor\n100,0\n", "--rtp", rtp)
    assert report["claimed_rtp"] == 0.9666
    assert [c["check"] for c in report["checks"] if c["ran"]] == ["return", "stake_dependence"]


def test_named_columns_and_decimal_amounts(audit):
    text = "Export\nEinsatz;Gewinn\n2,50;3,75\n1;1,49\n"
    names = "--stake-column", "Einsatz", "--payout-column", "Gewinn"
    code, report = audit(text, *BINGO, *names, "--decimals", 2)
    assert (code, report["observed_rtp"]) == (1, 524 / 350)
    assert [(alarm["round"], alarm["line"]) for alarm in report["alarms"]] == [(2, 4)]


@pytest.mark.parametrize(("tail", "skipped"), [("Total,300,550", {"total": 1}), ("```", {})])
def test_what_follows_the_rounds_is_no_round(audit, tail, skipped):
    code, report = audit(f"player,stake,payout\na,100,0\nb,100,150\nc,100,400\n{tail}\n", *BINGO)
    assert (code, report["rounds"], report["skipped"]) == (0, 3, skipped)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("stake,payout,spots\n100,387,1\n100,975,2\n", ()),
        ('stake,payout,picks\n100,387,7\n100,975,"[7, 80]"\n', ()),
        ("stake,payout,picks\n100,387,{7}\n100,975,7 80\n", ()),
        ("stake,payout,picks\n100,387,1\n100,975,2\n", ("--spots-column", "picks")),
        ("stake,payout,spots\n100,387,1\n100,975,\n", ("--spots", 2)),
        ('{"stake":100,"payout":387,"picks":[7]}{"stake":100,"payout":975,"picks":[7,80]}', ()),
    ],
)
def test_each_keno_round_is_held_to_its_own_table(audit, text, options):
    code, report = audit(text, *KENO, *options)
    assert (code, report["rounds"]) == (0, 2)
    assert audit(text.replace("975", "387"), *KENO, *options)[0] == 1


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("note", "3", "line 2: keno80.v1 needs each round's picks"),
        ("picks", "red", "line 2: keno80.v1 needs each round's picks"),
        ("spots", "21", "line 2: keno80.v1 has no table for 21"),
        ("picks", "3", "give --spots-column if that is a count"),
    ],
)
def test_kenos_table_is_never_guessed(audit, column, cell, message):
    text = f"stake,payout,{column}\n100,0,{cell}\n"
    code, error = audit(text, *KENO)
    assert code == 2
    assert message in error
    assert audit(text, *BINGO)[0] == 0


def test_spot_counts_are_checked_apart_when_no_game_is_named(cli, audit):
    def rounds(spots, stakes):
        options = "--rounds", 3000, "--spots", spots, "--stakes", stakes
        return cli("simulate", "--engine", "honest", *KENO, *options)[1].splitlines()

    pairs = zip(rounds(2, "flat"), rounds(3, "even"), strict=True)
    mixed = "\n".join(row for pair in pairs for row in pair)
    assert audit(mixed)[0] == audit(mixed, *KENO)[0] == 0
    assert audit(mixed.replace("spots", "unknown"))[0] == 1


def test_currencies_are_not_added(audit):
    _, report = audit(f"stake_minor,payout_minor,currency\n{10**30},0,eth\n100,150,EUR\n", *BINGO)
    assert [row["observed_rtp"] for row in report["currencies"]] == [0, 1.5]
    assert report["observed_rtp"] == 0.75


def test_reads_the_workers_events(cli, audit):
    _, events, _ = cli("settle", EXAMPLES / "bets.jsonl", "--seeds", EXAMPLES / "seeds.jsonl")
    other = {"type": "payout", "game": "other.v1", "stake_minor": "7", "amount_minor": "9"}
    code, report = audit(events + json.dumps(other), *BINGO)
    assert (code, report["rounds"]) == (0, events.count('"type":"payout"'))
    assert report["skipped"] == {"rejection": events.count('"type":"rejection"'), "other_game": 1}


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("", (), "holds no rounds"),
        ("2.50,0\n", (), "line 2: stake_minor is not whole minor units"),
        ("0,0\n", (), "holds no rounds to check, 1 skipped as zero_stake"),
        ("1,0\n", ("--player-column", "usr"), "check --player-column"),
        ("1,0\n", (*BINGO, "--rtp", "96"), "not both"),
        ("1,0\n", ("--rtp", "9666"), "96.66%"),
        ("1,0\n", ("--top-prize", "500"), "needs --rtp"),
    ],
)
def test_what_cannot_be_checked_is_never_called_fair(audit, rows, options, message):
    code, error = audit("stake_minor,payout_minor\n" + rows, *options)
    assert code == 2
    assert message in error
