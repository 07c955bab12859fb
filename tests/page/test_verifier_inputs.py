"""The public verifier on seeds as people paste them, and on exports as spreadsheets save them."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest

from tests.harness.wallet import sha256
from tests.page.steps import check_records, tally
from worker.core.games.catalog import builtin_games
from worker.files.table import write_table
from worker.web.verifier import build_verifier

DATA = Path(__file__).parents[1] / "data/verifier"
SEED = "50d858e0985ecc7f60418aaf0cc5ab587f42c2570a884095a9e8ccacd0f6545c"
GAME = builtin_games()["bingo75.v1"]
BETS = 8


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    file = tmp_path_factory.mktemp("verifier") / "verify.html"
    file.write_text(build_verifier(builtin_games(), {}), "utf-8")
    return file.as_uri()


def payouts(client_seed="tulip", stake=250):
    pays = [GAME.play((SEED, client_seed, nonce), None)[1] for nonce in range(BETS)]
    assert any(pays)
    return [
        {"type": "payout", "wallet_id": "main", "bet_id": f"b-{nonce}"}
        | {"event_id": sha256(f"verdict\0main\0b-{nonce}")[:32]}
        | {"game": GAME.id, "currency": "EUR", "stake_minor": stake, "refund": False}
        | {"amount_minor": stake * pay100 // 100, "pay100": pay100, "nonce": nonce}
        | {"server_seed_hash": sha256(SEED), "client_seed": client_seed}
        for nonce, pay100 in enumerate(pays)
    ]


@pytest.fixture
def export(tmp_path):
    def write(rows):
        with write_table(tmp_path / "export.csv", list(rows[0])) as write_row:
            for row in rows:
                write_row(list(row.values()))
        return (tmp_path / "export.csv").read_bytes().decode()

    return write


def resaved(text, delimiter=",", **changes):
    """The text as a spreadsheet saves it, with each changed cell made from the one before."""
    rows, out = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))), io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    for row in rows:
        writer.writerow(row | {"refund": "FALSE"} | {n: f(row[n]) for n, f in changes.items()})
    return out.getvalue()


def file(content, name="export.csv"):
    content = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


async def conclusion(page, *given, **named):
    verdict = await check_records(page, *given, **named)
    mood = (await verdict.get_attribute("class")).removeprefix("verdict ")
    return mood, await page.locator("#report").text_content()


async def test_a_seed_is_repaired_where_its_commitment_proves_it(address, page):
    await page.goto(address)
    bets, hashed = json.dumps(payouts()), sha256(SEED)
    rotated = {
        "revealed": {"commitment": hashed, "revealed": True, "server_seed": SEED},
        "active": {"commitment": sha256("active"), "revealed": False},
        "next": {"commitment": sha256("next"), "revealed": False},
    }
    for text, seeds, said in [
        (bets, SEED.upper(), "in lower case"),
        (bets, f"another\n{SEED[:40]}\n{SEED[40:]}\n", "without its spaces and line breaks"),
        (bets, f"Server seed: 0x{SEED}", "without its 0x"),
        (bets, json.dumps({"server_seed": SEED.upper(), "commitment": hashed}), "in lower case"),
        (bets, f"server_seed;commitment\n{hashed};{SEED}", "swapped"),
        (bets, json.dumps(rotated, indent=2), "verified"),
        (f"{bets}\n{json.dumps(rotated)}", "", "verified"),
        (f"{bets}\n{SEED}", "", "verified"),
        (json.dumps([bet | {"server_seed": f"{SEED}\n"} for bet in payouts()]), "", "verified"),
        (json.dumps([bet | {"server_seed": f"0x{SEED}"} for bet in payouts()]), "", "its 0x"),
    ]:
        mood, report = await conclusion(page, text, seeds)
        assert (mood, said in report) == ("good", True), report

    decoded = "fe8d7a873dc48961a6af334c996b2cb3ce37149d5ce9c9253952a54c6a92c1ad"
    spelt = "7692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed"
    for text, seeds, said in [
        (bets, hashed, "is a commitment"),
        (json.dumps([bet | {"server_seed": SEED[:50]} for bet in payouts()]), "", "only 50"),
        (bets, json.dumps({"server_seed": spelt, "commitment": decoded}), "decoded from hex"),
        (json.dumps(payouts()[0] | {"server_seed_hash": decoded}), spelt, "decoded from hex"),
    ]:
        mood, report = await conclusion(page, text, seeds)
        assert (mood, said in report) == ("wary", True), report

    mood, report = await conclusion(page, json.dumps(payouts()[0] | {"server_seed": "another"}))
    assert mood == "bad"
    assert [word for word in ("was due", "gives", "Pays") if word in report] == []


async def test_an_export_is_read_however_it_was_saved(address, page, export):
    await page.goto(address)
    true = export(payouts('=1;"2",\t\u00e9'))
    large = export(payouts(stake=2_500_000))
    header, *rows = resaved(true, ";").splitlines()
    titled = header.replace("_", " ").title()
    for text in [
        true,
        true + true,
        resaved(true, "\t"),
        "\ufeff" + resaved(true, ";"),
        "\r\n".join(["sep=;", header, *rows]),
        "\n".join(["My bets;;;", ";;;", titled, *rows[:3], ";" * 12, *rows[3:]]),
        "\n".join([*rows[:3], header, *rows[3:]]),
        "\n".join(f"{line};;" for line in (header, *rows)),
        resaved(export(payouts("12345")), ";"),
        resaved(true, nonce="{}.0".format, type=" {} ".format),
        resaved(
            large, stake_minor=lambda n: f"{int(n):,}", amount_minor=lambda n: f"{int(n):,}.00"
        ),
        resaved(large, ";", stake_minor=lambda _: "2.500.000"),
        resaved(large, "\t", stake_minor=lambda _: "2\u00a0500\u00a0000"),
    ]:
        mood, report = await conclusion(page, seeds=SEED, files=[file(text)])
        assert (mood, await tally(page)) == ("good", (0, 0, BETS, 0)), report

    first = "0" * 63 + "1"
    await check_records(page, seeds=first, files=[DATA / "semicolon-export.csv"])
    assert await tally(page) == (0, 0, 6, 0)

    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    for unread, said in [
        (file((DATA / "windows-1252-export.csv").read_bytes()), "not UTF-8"),
        (file(true.encode("utf-16")), "not UTF-8"),
        (file(workbook.getvalue(), "Bets.XLSX"), "save it as CSV"),
        (file("", "empty.csv"), "is empty"),
    ]:
        mood, report = await conclusion(page, seeds=first, files=[unread])
        assert (mood, said in report) == ("wary", True), report
        mood, report = await conclusion(page, seeds=SEED, files=[file(true, "true.csv"), unread])
        assert (mood, await tally(page)) == ("wary", (0, 1, BETS, 0))


async def test_what_a_spreadsheet_changed_is_not_taken_for_fraud(address, page, export):
    await page.goto(address)
    changed = {
        "1234567890123456789": "1.23456789012346E+018",
        "1234567890123456788": "1,23457E+18",
        "1234567890123456787": "1234567890123450000",
        "007": "7",
        "tulip": " tulip",
        "3-4": "04-Mar",
        "1/2": "02.01.2026",
        "true": "TRUE",
        "=lucky": "#NAME?",
        "'quoted": "'quoted",
        "Gl\u00fcck": "Gl\u00c3\u00bcck",
        "\u798f": "?",
    }
    texts = [
        resaved(export(payouts(seed)), client_seed=lambda _, saved=saved: saved)
        for seed, saved in changed.items()
    ]
    large = export(payouts(stake=1234567890123456789))
    for write in (lambda n: f"{int(n):.14E}" if int(n) else n, lambda n: n[:15].ljust(len(n), "0")):
        texts.append(resaved(large, stake_minor=write, amount_minor=write))
    for text in texts:
        mood, report = await conclusion(page, seeds=SEED, files=[file(text)])
        assert (mood, "spreadsheet" in report) == ("wary", True), (text, report)
        assert await tally(page) == (0, BETS, 0, 0), text
    one_id = resaved(export(payouts()), bet_id=lambda _: "1.23457E+18")
    mood, report = await conclusion(page, seeds=SEED, files=[file(one_id)])
    assert (mood, "turned its bet_id" in report) == ("wary", True), report

    def unpaid(client_seed):
        return export([bet | {"amount_minor": 0, "pay100": 0} for bet in payouts(client_seed)])

    for text in (unpaid("007"), resaved(unpaid("tulip"), ";"), resaved(unpaid(sha256("")[:16]))):
        assert (await conclusion(page, seeds=SEED, files=[file(text)]))[0] == "bad"
