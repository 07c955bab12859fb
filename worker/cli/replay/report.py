"""A replay's summary, for a terminal."""

from rich import box
from rich.table import Column, Table

from worker.cli.money import each_currency, money
from worker.cli.output import printable, stdout
from worker.services.history.findings import UNMENDABLE, Kind, Summary

_MEANINGS = {
    Kind.UNDERPAID: "paid less than the round gives",
    Kind.OVERPAID: "paid more than the round gives",
    Kind.WRONG_OUTCOME: "right amount, wrong card or balls",
    Kind.UNANSWERED: "no verdict anywhere",
    Kind.UNANNOUNCED: "in the ledger, never sent",
    Kind.MISSING_ROW: "sent, but not in the ledger",
    Kind.ALTERED_ROW: "the ledger differs from what was sent",
    Kind.FORGED_ROW: "never sent, and fits no bet",
    Kind.MISSING_SEED: "sealed on Kafka, not in the database",
    Kind.MISSING_REVEAL: "revealed on Kafka, not in the database",
    Kind.ALTERED_SEED: "the stored seed does not open",
    Kind.WRONG_TOTALS: "RTP totals differ from the rows",
    Kind.HELD_PARTITION: "workers are waiting for a replay",
    Kind.LOST_BETS: "bets or their verdicts are gone",
    Kind.ANSWERED_TWICE: "two events; settle it with the wallet",
    Kind.OTHER_BET: "the verdict is not for the message there",
    Kind.CANNOT_TELL: "cannot tell: evidence has expired",
    Kind.MISSING_SEGMENT: "archived, but unknown to the ledger",
    Kind.MISSING_ERASURE: "erased, but back in the database or the archive",
    Kind.MISSING_DRAW: "a draw's record or ticket is only on Kafka",
    Kind.ALTERED_DRAW: "a draw's record or ticket differs from Kafka's",
    Kind.ALTERED_GAME: "a game's recorded rules have been changed",
    Kind.DAMAGED_FILE: "a file of the archive is missing or changed",
    Kind.ARCHIVED_WRONG: "archived, and does not fit its seed or its event",
}
_FLAGS = {Kind.OVERPAID: "--claw-back", Kind.LOST_BETS: "--acknowledge-loss"}


def print_summary(summary: Summary) -> None:
    found = sum(summary.differences.values())
    verdict = f"{found:,} differences" if found else "no differences"
    stdout.print(f"Checked {summary.checked:,} messages: {verdict}", style="bold")
    if found:
        stdout.print(_kinds(summary))
    if summary.largest:
        stdout.print(_largest(summary))
        stdout.print(f"Net owed to players: {each_currency(summary.net_minor, signed=True)}")
    for note in summary.notes:
        stdout.print(f"Note: {note}.", style="yellow", soft_wrap=True)
    if summary.resent:
        stdout.print(f"Resent {summary.resent:,} events.")
    stdout.print(f"Recorded as run {summary.run_id}." if summary.run_id else "Nothing was changed.")
    left = [Kind(kind) for kind, n in summary.differences.items() if summary.mended.get(kind) != n]
    if summary.left_held:
        stdout.print("To lift a hold, replay with no range and no filter, or with --since-backup.")
    elif any(kind not in UNMENDABLE for kind in left):
        stdout.print("To repair, run the same command with --apply --reason 'WHY'.")
    for kind in filter(_FLAGS.__contains__, left):
        stdout.print(f"{kind} is repaired only with {_FLAGS[kind]} as well.")


def _kinds(summary: Summary) -> Table:
    owed_column = Column("Owed", overflow="fold")
    table = Table("Kind", "Found", "Repaired", owed_column, "Meaning", box=box.SIMPLE_HEAD)
    for kind, count in summary.differences.items():
        owed = each_currency(summary.net_minor_by_kind.get(kind, {}), signed=True)
        mended = summary.mended.get(kind, 0)
        table.add_row(kind, f"{count:,}", f"{mended:,}", owed, _MEANINGS[Kind(kind)])
    return table


def _largest(summary: Summary) -> Table:
    table = Table(box=box.SIMPLE_HEAD, title="The largest (--out lists all)", title_justify="left")
    for heading in ("Wallet", "Player", "Bet", "Kind", "Owed"):
        table.add_column(heading, overflow="fold")
    for each in summary.largest:
        ids = (printable(text or "") for text in (each.wallet_id, each.player_id, each.bet_id))
        table.add_row(*ids, each.kind, money(each.owed_minor, each.currency, signed=True))
    return table
