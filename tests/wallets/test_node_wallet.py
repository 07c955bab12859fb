"""The Node wallet, built from `schemas/` as its README says, against a real worker."""

import json
import re
import shutil

import pytest

from tests.conftest import needing
from tests.wallets.documents import SCHEMAS
from tests.wallets.npm import install, npm

EXAMPLE = SCHEMAS.parent / "examples/node-wallet"
LOCK = EXAMPLE / "package-lock.json"


@pytest.fixture
def copy(tmp_path):
    """The example with its packages installed, and the schemas where it looks for them."""
    with needing("the Node wallet's packages"):
        modules = install(EXAMPLE, "node-wallet", "the Node wallet's packages")
    shutil.copytree(SCHEMAS, tmp_path / "schemas")
    built = shutil.ignore_patterns("node_modules", "types", "dist")
    copy = shutil.copytree(EXAMPLE, tmp_path / "examples/node-wallet", ignore=built)
    (copy / "node_modules").symlink_to(modules)
    return copy


def test_its_lock_file_names_no_registry():
    packages = json.loads(LOCK.read_text())["packages"]
    assert "node_modules/kafkajs" in packages
    assert [name for name, package in packages.items() if "resolved" in package] == []


@pytest.mark.slow
def test_it_is_paid_what_the_ledger_says(copy, site):
    npm(copy, "run", "build")
    worker, stake = site.start_worker(), 10**29 + 1

    # The wallet would crash on these, if it read aborted records.
    producer = site.kafka.producer(transactional_id=site.name)
    producer.init_transactions()
    for _ in range(2):
        producer.begin_transaction()
        site.kafka.send(site.topics.payouts, [(None, b"aborted", p) for p in (0, 1)], producer)
        producer.abort_transaction()

    printed = npm(copy, "start", "p-7", str(stake), **site.env, FAIRSETTLE_HTTP=worker.address)

    paid = dict(site.sql("SELECT round_id, payout_minor::text FROM settlements"))
    assert sorted(re.findall(r"(round-\d): (\w+) of (\d+)", printed)) == [
        ("round-1", "payout", paid["round-1"]),
        ("round-2", "payout", paid["round-2"]),
        ("round-3", "refund", str(stake)),
    ]
    assert printed.endswith(f"changed by {sum(map(int, paid.values())) - 2 * stake}\n")


@pytest.mark.slow
def test_its_build_fails_if_a_schema_no_longer_fits_it(copy):
    for name, field in (("payout", "amount_minor"), ("bet-2", "expires_at")):
        schema = copy.parents[1] / f"schemas/{name}.schema.json"
        schema.write_text(schema.read_text().replace(f'"{field}"', '"renamed"'))
    errors = npm(copy, "run", "build", expect_failure=True)
    assert "'amount_minor' does not exist" in errors
    assert "'expires_at' does not exist" in errors
