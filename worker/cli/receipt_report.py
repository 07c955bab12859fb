"""Checks a receipt, and prints the result."""

from collections.abc import Sequence

from rich.text import Text

from worker.cli.output import print_checks, print_json, printable, stdout, warn
from worker.cli.tables import labelled
from worker.core.errors import FairsettleError
from worker.core.transparency.notes import LOG, WITNESS, Key
from worker.core.transparency.receipts import check_receipt
from worker.files.receipts import read_receipt

_SHOWN = (
    *("type", "wallet_id", "bet_id", "player_id", "game", "currency"),
    *("stake_minor", "amount_minor", "reason", "server_seed_hash", "client_seed", "nonce"),
)


def verify_receipt(path: str, key: str, witnesses: Sequence[str], as_json: bool) -> bool:
    """Returns whether every check passed."""
    keys = _key("--key", key, LOG), [_key("--witness", each, WITNESS) for each in witnesses]
    checked = check_receipt(read_receipt(path), *keys)
    if as_json:
        listed, warning = [check._asdict() for check in checked.checks], " ".join(checked.doubts)
        print_json({"ok": checked.holds, "checks": listed, "warning": warning or None})
        return checked.holds
    if checked.event:
        facts = labelled()
        for name in _SHOWN:
            if (value := checked.event.get(name)) is not None:
                facts.add_row(name, Text(printable(str(value))))
        stdout.print(facts, "")
    print_checks(checked.checks)
    for doubt in checked.doubts:
        warn(doubt.removesuffix("."))
    return checked.holds


def _key(option: str, text: str, kind: int) -> Key:
    try:
        return Key.read(text.strip(), kind)
    except FairsettleError as error:
        raise FairsettleError(f"{option}: {error}") from None
