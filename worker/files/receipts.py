"""A receipt as the API gives it, and a checkpoint as the public log does."""

from worker.core.transparency.receipts import read_json
from worker.files.source import FileError, open_text

_MAX_CHARACTERS = 4 * 1024 * 1024


def read_receipt(path: str) -> dict[str, object]:
    """Reads it only as far as JSON. Whatever else is wrong with it is for the check to find."""
    advice = "save the reply to GET /v1/receipts/WALLET/BET_ID once its status is 200"
    try:
        document = read_json(_read(path, "receipt").encode())
    except ValueError as error:
        raise FileError(path, None, f"is not a receipt ({error}); {advice}") from None
    if not document.keys() & {"event", "entry", "proof"}:
        raise FileError(path, None, f"is not a receipt; {advice}")
    return document


def read_checkpoint(path: str) -> bytes:
    """An editor or a shell may have changed its line endings, or dropped the last."""
    lines = _read(path, "checkpoint").strip().splitlines()
    if not any(line.startswith("— ") for line in lines):
        raise FileError(path, None, "is not a checkpoint; save the log's `checkpoint` file whole")
    return "".join(f"{line.rstrip()}\n" for line in lines).encode(errors="replace")


def _read(path: str, what: str) -> str:
    with open_text(path) as (_, stream):
        text = stream.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise FileError(path, None, f"is too long for a {what}, at over 4 MiB")
    return text
