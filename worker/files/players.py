"""Reads a file of players to erase. That cannot be undone, so a doubtful id is refused."""

import re

from worker.core.events import fields
from worker.files.columns import Column, trimmed
from worker.files.rows import at_least_one, read_rows
from worker.files.seeds import SPREADSHEET_MARK
from worker.files.source import FileError

_REFORMATTED_NUMBER = re.compile(
    r"[0-9]+([.,][0-9]+)?[eE][-+][0-9]+|[0-9]+[.,]0+|[0-9]{1,3}([,. '\u2019\xa0\u202f][0-9]{3})+"
)


def _exact_cell(cell: str) -> str:
    if (text := trimmed(cell)) == "```":
        raise fields.FieldError("is a Markdown fence; remove the line")
    is_unseen = not text.isprintable() and not re.search("[\ud800-\udfff]", text)
    if _REFORMATTED_NUMBER.fullmatch(text) or SPREADSHEET_MARK.search(text) or is_unseen:
        raise fields.FieldError(
            "looks altered by a spreadsheet or an editor; export it again from a column formatted "
            "as text, or if the id really is so, give it in JSON Lines"
        )
    return text


_COLUMNS = (
    Column("player_id", fields.identifier, aliases=("player",), from_cell=_exact_cell),
    Column("wallet_id", fields.identifier, False, aliases=("wallet",), from_cell=_exact_cell),
)


def read_players(path: str, wallet_id: str | None, most: int) -> dict[tuple[str, str], int]:
    """Finds each wallet and player, with the first line that has them.

    With a `wallet_id`, the rows need name no wallet, and may name no other.
    """
    lines: dict[tuple[str, str], int] = {}
    for line, (player_id, own) in at_least_one(read_rows(path, _COLUMNS), path, "players"):
        if not (wallet := own or wallet_id):
            raise FileError(path, line, "wallet_id is missing; fill it in, or give --wallet")
        if wallet_id not in (None, wallet):
            problem = "wallet_id is not that of --wallet; remove the row, or leave out --wallet"
            raise FileError(path, line, problem)
        lines.setdefault((wallet, player_id), line)
        if len(lines) > most:
            raise FileError(path, line, f"one run erases at most {most:,} players; split the file")
    return lines
