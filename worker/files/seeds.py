"""Reads a file of server seeds.

A seed is hashed exactly as given, so a doubtful one is refused, never repaired.
"""

import re
from collections.abc import Iterator

from worker.core.events import fields
from worker.core.events.bet import DEFAULT_WALLET
from worker.core.events.seeds import Seed
from worker.core.fair.draw import commitment
from worker.files.columns import Column
from worker.files.rows import at_least_one, read_rows
from worker.files.source import FileError

# A spreadsheet drops a number's leading zeros and keeps 15 of its digits.
_NUMBER = re.compile(
    r"[0-9]+([.,][0-9]+)?[eE][-+][0-9]+|[1-9][0-9]{0,14}0*([.,]0+)?|[0-9]{1,3}([,.][0-9]{3})+"
)
SPREADSHEET_MARK = re.compile(r"""^'|^=".*"$|^#[A-Z/0]+[!?]$|^#N/A$|^#{3,}$|\ufffd""")
_IF_MEANT = "or if the seed really is so, give it in JSON Lines"


def _exact_cell(cell: str) -> str:
    if cell != cell.strip():
        raise fields.FieldError(f"begins or ends with white space; remove it, {_IF_MEANT}")
    if not cell.isprintable() and not re.search("[\ud800-\udfff]", cell):
        raise fields.FieldError(f"holds a line break or an unseen mark; remove it, {_IF_MEANT}")
    if _NUMBER.fullmatch(cell):
        raise fields.FieldError(
            "looks like a number that a spreadsheet has shortened; "
            f"export it again from a column formatted as text, {_IF_MEANT}"
        )
    if SPREADSHEET_MARK.search(cell):
        raise fields.FieldError(
            f"looks altered by a spreadsheet or an editor; export the bare text, {_IF_MEANT}"
        )
    return cell


_COLUMNS = (
    Column("server_seed", fields.server_seed, from_cell=_exact_cell),
    Column("player_id", fields.identifier, aliases=("player",)),
    Column("wallet_id", fields.identifier, required=False, aliases=("wallet",)),
    Column("server_seed_hash", fields.seed_hash, required=False, aliases=("commitment",)),
)


def read_seeds(path: str) -> Iterator[tuple[str, Seed]]:
    """Each row's commitment and seed. A seed may be repeated, but only for the same owner."""
    return ((name, seed) for _, name, seed in _read(path))


def read_new_seeds(path: str) -> Iterator[Seed]:
    """The seeds of a file to import, refusing any that a commitment would give away."""
    lines: dict[str, int] = {}
    for line, name, seed in at_least_one(_read(path), path, "seeds"):
        try:
            fields.new_server_seed(seed.secret)
        except fields.FieldError as error:
            raise FileError(path, line, f"server_seed {error}") from None
        if other := lines.get(seed.secret.lower()) or lines.get(commitment(name)):
            raise FileError(
                path,
                line,
                f"of this server_seed and line {other}'s, one is the commitment of the other, "
                "which gives it away; use unrelated random seeds",
            )
        lines[name] = line
        yield seed


def _read(path: str) -> Iterator[tuple[int, str, Seed]]:
    owners: dict[str, tuple[int, str, str]] = {}
    for line, (secret, player_id, wallet_id, expected) in read_rows(path, _COLUMNS):
        name, seed = commitment(secret), Seed(wallet_id or DEFAULT_WALLET, player_id, secret)
        if expected not in (None, name):
            problem = "server_seed does not hash to the commitment beside it; export the row again"
            raise FileError(path, line, problem)
        first_line, *owner = owners.setdefault(name, (line, seed.wallet_id, player_id))
        if owner != [seed.wallet_id, player_id]:
            raise FileError(
                path,
                line,
                f"line {first_line} gives this server_seed to another wallet or player; "
                "give each player a seed of their own",
            )
        yield line, name, seed
