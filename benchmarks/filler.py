"""Grows a ledger far faster than settling could, with copies of one real row under random ids.

The indexes stay in place, so their pages split as they do in service; rebuilt ones would be
tidier than any real ledger's. Each pass is sorted, and its commitments sort as its ids do, so it
sweeps both random indexes once instead of jumping about in them. `settlement_lines` is left alone:
its one index only ever grows at its ends.
"""

from concurrent.futures import ThreadPoolExecutor

from benchmarks.report import require

_ROWS_PER_PASS = 500_000
_CONNECTIONS = 2
_UNUSED_PARTITION = 1000  # no worker or monitor reads it
_VARIED = {
    "source_partition": str(_UNUSED_PARTITION),
    "source_offset": "{start} + row_number() OVER ()",
    "bet_id": "id::text",
    "player_id": "'player-' || floor(random() * {players})",
    "decided_at": "model.decided_at + ({start} + row_number() OVER ()) * interval '1 microsecond'",
    "commitment": "uuid_send(id) || uuid_send(id)",
}
_COLUMNS = """
SELECT attname FROM pg_attribute
WHERE attrelid = 'verdicts'::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
"""
_PASS = """
SET synchronous_commit = off; SET work_mem = '128MB';
INSERT INTO verdicts ({columns}) SELECT {values}
FROM (SELECT * FROM verdicts WHERE reason IS NULL LIMIT 1) AS model,
     (SELECT gen_random_uuid() AS id FROM generate_series(1, {count}) ORDER BY 1) AS ids
"""


def fill(site, rows, players):
    """Adds rows of so many players, up to `rows` in all. Returns how many there are."""
    columns = [name for (name,) in site.sql(_COLUMNS)]
    values = ", ".join(_VARIED.get(name, f"model.{name}") for name in columns)
    present, passes = _count(site), []
    while present < rows:
        # A pass much larger than the index would fill it in order, which packs it too well.
        count = min(rows - present, present, _ROWS_PER_PASS)
        varied = values.format(start=present, players=players)
        passes.append(_PASS.format(columns=", ".join(columns), values=varied, count=count))
        present += count
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        list(pool.map(site.script, passes))
    site.script("VACUUM ANALYZE verdicts")  # or autovacuum would start on it during the measuring
    require(_count(site) == present, "the ledger was not filled")
    return present


def _count(site):
    return site.sql("SELECT count(*) FROM verdicts")[0][0]
