"""`transparency check`, when somebody has changed the ledger, the archive or the log."""

import hashlib
import json
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.harness.public_log import (
    await_logged,
    check,
    checkpoint,
    keep_log,
    settled_reply,
)
from tests.services.archive.steps import archive, forget_on_kafka, kafka_ends
from tests.services.draws import steps as draws
from worker.local.process import holds_within

APPLY = ("--apply", "--reason", "a test")


@pytest.fixture
def folder(site):
    folder = keep_log(site)
    site.seat(3)
    site.start_worker()
    site.place(site.wallet.bets(20))
    site.drain()
    await_logged(site)
    return folder


def found(report):
    return sorted((each["kind"], each["bet_id"] or "") for each in report["differences"])


def test_rows_that_were_altered_removed_or_added_are_named(site, folder):
    for bet_id in ("b-6", "b-10"):
        site.ask("void", "--bet", bet_id, *APPLY)
    site.seat(1)
    site.place([site.wallet.bet("p-3")])
    site.drain()
    site.ask("erase", "--wallet", "main", "--player", "p-3", *APPLY)
    record, _ = draws.play(site)
    await_logged(site)
    kept = checkpoint(folder)
    site.tamper(
        "UPDATE verdicts SET payout_minor = payout_minor + 1 WHERE bet_id = 'b-1';"
        "UPDATE verdicts SET player_id = 'p-9' WHERE bet_id = 'b-2';"
        # As an erasure would leave it, but none was made.
        f"UPDATE verdicts SET player_id = 'erased-{'0' * 32}', client_seed = '' "
        "WHERE bet_id = 'b-3';"
        "DELETE FROM verdicts WHERE bet_id = 'b-4';"
        "CREATE TEMP TABLE copy AS SELECT * FROM verdicts WHERE bet_id = 'b-5';"
        "UPDATE copy SET bet_id = 'forged', source_partition = 99, nonce = 999;"
        "INSERT INTO verdicts SELECT * FROM copy;"
        "DELETE FROM adjustments WHERE bet_id = 'b-6';"
        "UPDATE adjustments SET amount_minor = amount_minor + 1;"
        "UPDATE verdicts SET player_id = '', client_seed = '' WHERE bet_id = 'b-8';"
        "UPDATE verdicts SET decided_at = '20000-01-01' WHERE bet_id = 'b-9';"
        "UPDATE verdicts SET funding = 'stolen' WHERE bet_id = 'b-7';"
        "UPDATE draw_records SET value = replace(value, '\"balls\":[', '\"balls\":[1,') "
        f"WHERE key = 'draw/{record['draw_id']}/2'"
    )
    out = site.directory / "differences.jsonl"
    report = check(site, "--out", out, kept=kept, expect=1)
    expected = {
        "altered": ("b-1", "b-10", "b-2", "b-3", "b-8"),
        "not_in_log": ("", "forged"),
        "removed": ("", "b-4", "b-6", "b-7", "b-9"),
        "unreadable": ("b-7", "b-9"),
    }
    assert found(report) == [(kind, bet) for kind, bets in expected.items() for bet in bets]
    assert {each["draw_id"] for each in report["differences"]} == {None, record["draw_id"]}
    assert list(map(json.loads, out.read_text().splitlines())) == report["differences"]
    assert not report["log_is_behind"]
    assert "bet b-4 of wallet main" in site.cli("transparency", "check", expect=1).stdout
    for bet_id in ("b-1", "b-2", "b-3", "b-7", "b-8", "b-10"):
        assert settled_reply(site.workers[-1], bet_id).status == 409


def test_rows_of_a_file_whose_manifest_was_written_again_are_named(site, folder):
    ends = kafka_ends(site)
    archive(site)
    forget_on_kafka(site, ends)
    assert check(site)["compared"] == 20
    path = max(site.archive.rglob("*.parquet"), key=lambda each: pq.read_metadata(each).num_rows)
    table = pq.ParquetFile(path).read()
    first, second, third, *rest = rows = table.to_pylist()
    rows = [first | {"payout_minor": first["payout_minor"] + 1}, third, third, *rest]
    rows.append(third | {"bet_id": "forged"})
    old_sum = hashlib.sha256(path.read_bytes()).hexdigest()
    pq.write_table(pa.Table.from_pylist(rows, table.schema), path)
    new_sum = hashlib.sha256(path.read_bytes()).hexdigest()
    for manifest in site.archive.glob("manifests/*"):
        manifest.write_text(manifest.read_text().replace(old_sum, new_sum))
    named = [
        *(("altered", first["bet_id"]), ("not_in_log", third["bet_id"])),
        *(("not_in_log", "forged"), ("removed", second["bet_id"])),
    ]
    assert found(check(site, expect=1)) == [*named, ("unreadable", "")]

    site.tamper(
        f"UPDATE archived_segments SET manifest = replace(manifest::text, '{old_sum}', '{new_sum}')"
    )
    report = check(site, expect=1)
    assert found(report) == named
    assert report["differences"][0]["held_in"] == str(path.relative_to(site.archive))


def test_a_revision_that_nothing_logged_and_an_unreadable_file_are_named(site, folder):
    archive(site)
    manifest = max(site.archive.glob("manifests/*"), key=rows_listed)
    (file,) = (listing := json.loads(manifest.read_text()))["files"]
    table = pq.ParquetFile(site.archive / file["path"]).read()
    first, *rest = table.to_pylist()
    other = file | {"path": file["path"].replace(".parquet", "f.parquet")}
    later = manifest.with_name(manifest.name.replace("-r1", "-r2"))
    later.write_text(json.dumps(listing | {"revision": 2, "files": [other]}))

    def with_first(**changes):
        rows = pa.Table.from_pylist([first | changes, *rest], table.schema)
        pq.write_table(rows, site.archive / other["path"])
        return found(check(site, expect=1))

    assert with_first(pay100=first["pay100"] + 1) == [
        ("altered", first["bet_id"]),
        ("unreadable", ""),
    ]
    assert ("removed", first["bet_id"]) in with_first(server_seed_hash=None)
    later.unlink()
    assert check(site)["ok"]


def rows_listed(manifest):
    return sum(file["rows"] for file in json.loads(manifest.read_text())["files"])


def test_a_range_compares_only_its_own_verdicts(site, folder):
    middle = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=1)
    assert holds_within(5, lambda: datetime.now(UTC) > middle)
    later = site.place(site.wallet.bets(5))
    site.drain()
    await_logged(site)
    site.tamper(f"DELETE FROM verdicts WHERE bet_id = '{later[0]['bet_id']}'")
    assert check(site, "--until", middle.isoformat())["compared"] == 20
    report = check(site, "--since", middle.isoformat(), expect=1)
    assert (report["compared"], found(report)) == (4, [("removed", later[0]["bet_id"])])


def test_a_log_that_was_altered_or_taken_back_is_named(site, folder):
    old = checkpoint(folder)
    site.place(site.wallet.bets(300))
    site.drain()
    await_logged(site)
    site.stop_workers()
    new, bundle = checkpoint(folder), folder / "tile/entries/000"

    def fault(**options):
        (difference,) = check(site, expect=1, **options)["differences"]
        assert difference["kind"] == "log_altered"
        return difference["detail"]

    assert check(site, kept=old.replace("\n", "\r\n").strip())["ok"]
    assert "not signed by" in fault(kept=old.replace("\n24\n", "\n23\n"))
    bundle.write_bytes((sound := bundle.read_bytes())[:-1] + bytes([sound[-1] ^ 1]))
    assert fault() == "tile/entries/000 has been altered"
    bundle.write_bytes(sound)
    (folder / "checkpoint").write_text(old)
    assert fault(kept=new) == "the log has shrunk from 324 entries to 24"
    (folder / "checkpoint").unlink()
    assert "there is no checkpoint" in fault()


def test_whoever_can_write_to_postgres_cannot_have_a_forged_row_copied_to_the_log(site, folder):
    site.stop_workers()
    site.tamper(
        "UPDATE verdicts SET bet_id = 'forged' WHERE bet_id = 'b-1';"
        """UPDATE public_log SET head = replace(head, '"copying":false', '"copying":true')"""
    )
    assert site.sql("""SELECT FROM public_log WHERE head LIKE '%"copying":true%'""")
    site.start_worker()
    await_logged(site)
    assert found(check(site, expect=1)) == [("not_in_log", "forged"), ("removed", "b-1")]
