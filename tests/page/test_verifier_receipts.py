"""The verifier, in a real Chromium, says of a receipt what `verify --receipt` says."""

from datetime import timedelta
from decimal import Decimal

import msgspec
import pytest
from msgspec import Raw
from msgspec.structs import replace
from playwright.async_api import expect

from tests.core.draws.pure import CLOSES, NOW, called, offer, opened, paid, ticket
from tests.harness.browser import INSECURE_HOST
from tests.page.logged import KEY, KEYS, WITNESSES, Log
from tests.page.steps import MARKUP, PHONE, check_records, cut_off, overprinted
from worker.core.events.answers import Adjustment, encode_event, event_fields
from worker.core.games.catalog import builtin_rules
from worker.core.transparency.entries import Kind, commitment_entry, make_entry
from worker.core.transparency.notes import LOG, Signer, to_base64
from worker.core.transparency.receipts import check_receipt, read_json, without_personal
from worker.web.verifier import build_verifier

A, B, C = (witness.key for witness in WITNESSES)
LONG = 2**53 + 1
METADATA = f'{{"id":{LONG},"rate":1.50,"__proto__":[1e400,-0.0,true,null,"é\\"]"]}}'

SOLD, _ = offer(opened(), [ticket(0), ticket(2)])
TICKET, _ = paid(SOLD, called(opened(), SOLD))
PAYOUT = replace(
    TICKET, event_id="1" * 32, draw_id=None, bet_id=MARKUP, metadata=Raw(METADATA.encode())
)
_, (REFUND,) = offer(opened(), [ticket(1, stake_minor=1)])
OLD = replace(PAYOUT, event_id="2" * 32, settled_at=NOW - timedelta(days=1))
EARLY = replace(PAYOUT, event_id="3" * 32)
VOID = Adjustment(
    *("4" * 32, PAYOUT.event_id, 1, "voided", "w", MARKUP, "p0", PAYOUT.game, "EUR", "-3", 0),
    *(PAYOUT.outcome, PAYOUT.source, CLOSES),
)


def sealed(event):
    return KEYS.seal(encode_event(event))


BEGUN, COMMITTED = make_entry(Kind.BEGUN, NOW), commitment_entry(PAYOUT.server_seed_hash, NOW)
OTHER_SEED = commitment_entry("ab" * 32, NOW)
ENTRIES = [
    *(BEGUN, sealed(EARLY).entry, COMMITTED, OTHER_SEED),
    *(b"%d" % number for number in range(1100)),
    *(sealed(event).entry for event in (OLD, PAYOUT, TICKET, REFUND, VOID)),
]
COSIGNED = Log(ENTRIES, [(witness, int(CLOSES.timestamp())) for witness in WITNESSES[:2]])
write = msgspec.json.Encoder(decimal_format="number").encode


def logged(entry, log=COSIGNED):
    return {"entry": to_base64(entry), "proof": log.proof(entry)}


def receipt_of(verdict, *adjustments, is_erased=False):
    def part(event):
        texts, fields = sealed(event), event_fields(event)
        return logged(texts.entry) | {
            "event": without_personal(fields) if is_erased else fields,
            "public": texts.public.decode(),
            "personal": None if is_erased else texts.personal.decode(),
        }

    rest = {
        "commitment": None if verdict is REFUND else logged(COMMITTED),
        "begun": logged(BEGUN),
        "adjustments": list(map(part, adjustments)),
    }
    return read_json(write(part(verdict) | rest))


def altered(value):
    """The JSON value, with each of its parts changed in turn. A long list has its first changed."""
    if isinstance(value, dict):
        yield value | {"extra": 1}
        for name, part in value.items():
            yield {other: each for other, each in value.items() if other != name}
            yield from (value | {name: changed} for changed in altered(part))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in altered(value[0]))
        yield [*value, 1]
    elif isinstance(value, str):
        for line in (lines := value.split("\n")):
            middle = len(line) // 2
            other = line[:middle] + ("2" if line[middle:].startswith("1") else "1")
            if line or len(lines) == 1:
                yield value.replace(line, other + line[middle + 1 :], 1)
    elif isinstance(value, int | Decimal) and not isinstance(value, bool):
        yield from (value - 1 if value < 10**20 else value * 10, str(value))
    else:
        yield 1


async def give_keys(page, key=KEY, witnesses=()):
    await page.get_by_role("button", name="A receipt").click()
    await page.get_by_label("The log's key").fill(str(key))
    await page.get_by_label("Witnesses' keys").fill("\n".join(map(str, witnesses)))


async def check(page, text=None):
    if text is not None:
        await page.get_by_label("Paste a receipt").fill(text)
    await page.get_by_role("button", name="Check the receipt").click()
    return page.locator("#proved .verdict")


async def assert_as_the_command(page, receipts, holds, key=KEY, witnesses=(A, B)):
    """Each gets the command's checks and doubts, in its words."""
    await give_keys(page, key, witnesses)
    results = await page.evaluate(
        """async (texts) => {
            const [form, proved] = ["#receipt-form", "#proved"].map((s) => document.querySelector(s));
            const results = [];
            for (const text of texts) {
                form.querySelector("textarea").value = text;
                form.requestSubmit();
                await new Promise((done) => {
                    new MutationObserver((_, it) => done(it.disconnect())).observe(proved, { childList: true });
                });
                const items = [...proved.querySelectorAll("li")].map((li) => [li.className, li.textContent]);
                results.push([proved.querySelector(".verdict").classList[1], items]);
            }
            return results;
        }""",  # noqa: E501
        [write(receipt).decode() for receipt in receipts],
    )
    for receipt, (mood, items) in zip(receipts, results, strict=True):
        checked = check_receipt(receipt, key, witnesses)
        assert checked.holds == holds, receipt
        assert mood == ("bad" if not holds else "wary" if checked.doubts else "good"), items
        expected = [["passed", each.claim] for each in checked.checks if each.holds]
        expected += [["unchecked", doubt.removesuffix(".")] for doubt in checked.doubts]
        if not holds:
            why = checked.checks[-1].claim.removeprefix("The receipt holds: ")
            is_shape = why.startswith(("Object ", "Expected "))  # msgspec's words
            mark, text = items.pop()
            assert mark == "failed"
            assert text.endswith("is not as a receipt has it" if is_shape else why)
        assert items == expected


@pytest.fixture
def verifier(tmp_path):
    (file := tmp_path / "verify.html").write_text(build_verifier(builtin_rules(), {"EUR": 2}))
    return file


async def test_an_honest_receipt_passes_and_any_change_fails(page, verifier):
    await page.goto(verifier.as_uri())
    adjusted, erased = receipt_of(PAYOUT, VOID), receipt_of(PAYOUT, VOID, is_erased=True)
    respelled = read_json(write(adjusted).replace(b'"rate":1.50', b'"rate":15e-1'))
    honest = [*map(receipt_of, (PAYOUT, TICKET, REFUND, OLD)), adjusted, erased, respelled]
    await assert_as_the_command(page, honest, True)
    await assert_as_the_command(page, honest, True, witnesses=())

    mixed = [
        receipt_of(EARLY),
        receipt_of(TICKET, VOID),
        receipt_of(VOID),
        receipt_of(PAYOUT, VOID, VOID),
        adjusted | {"commitment": None},
        adjusted | {"commitment": logged(OTHER_SEED)},
        adjusted | {"begun": logged(COMMITTED)},
        adjusted | {"begun": logged(BEGUN, Log(ENTRIES[:5]))},
        erased | {"event": erased["event"] | {"player_id": "p0"}},
        erased | {"entry": to_base64(sealed(PAYOUT).entry + b"\0")},
    ]
    await assert_as_the_command(page, [*mixed, *altered(adjusted)], False)
    await assert_as_the_command(page, [adjusted], False, witnesses=[A, C])
    await assert_as_the_command(page, [adjusted], False, key=Signer(KEY.name, bytes(32)).key)


async def test_a_link_gives_the_keys_and_a_file_the_receipt_over_plain_http(page, verifier):
    url, text = f"http://{INSECURE_HOST}/verify", write(receipt_of(PAYOUT, VOID)).decode()
    await page.route(url, lambda route: route.fulfill(path=verifier))
    await page.set_viewport_size(PHONE)
    await page.goto(f"{url}#log_key={KEY}&witness={A}&witness={B._replace(kind=LOG)}")
    assert await page.evaluate("crypto.subtle") is None
    file = {"name": "r.json", "mimeType": "application/json", "buffer": text.encode("utf-8-sig")}
    await page.get_by_label("Or choose its file").set_input_files(file)
    verdict = await check(page)
    await expect(verdict).to_contain_class("good")
    await expect(verdict).to_contain_text("The link filled in a key")
    await expect(page.locator("#proved h2")).to_have_text(f"Bet {MARKUP}")
    assert await cut_off(page) + await overprinted(page) == []

    for given, keys, words in (
        (text[:-9], [KEY], "Copy all of it"),
        ('{"status": "pending"}', [KEY], "was not ready"),
        (encode_event(PAYOUT).decode(), [KEY], "Check any other record under"),
        (text, [""], "Enter the log's key"),
        (text, [A], "not a log's"),
        (text, [KEY, [A, str(B)[:-1]]], "Witness 2: that is not"),
    ):
        await give_keys(page, *keys)
        await expect(verdict).to_have_count(0)
        await expect(await check(page, given)).to_contain_text(words)
        await expect(verdict).to_contain_text("Nothing was checked")
    await expect(await check_records(page, text)).to_contain_text("This is a receipt")
