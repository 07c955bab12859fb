"""The page while something is wrong with the installation, and after it has been mended."""

import signal
from asyncio import to_thread

import pytest
from playwright.async_api import expect

from tests.harness.site import Site
from tests.page.steps import PHONE, link, look_up


@pytest.fixture(scope="module")
def site(chromium, kafka, postgres, tmp_path_factory):
    """The worker that serves the page runs no monitor."""
    with Site(kafka, postgres, tmp_path_factory.mktemp("incidents")) as site:
        site.start_worker(monitor="off")
        site.seat(1)
        site.place([site.wallet.bet(bet_id="first")], 0)
        site.drain()
        site.reveal(site.wallet.current["p-0"])
        yield site
    site.remove()


async def test_a_monitor_that_is_off_is_never_no_alarms(site, page):
    await to_thread(site.script, "UPDATE monitor_progress SET passed_at = '2026-01-31 12:00Z'")
    await page.set_viewport_size(PHONE)
    await page.goto(link(site, bet="first"))
    status = page.get_by_role("status")
    await expect(status).to_have_text("Monitor is not running")
    await expect(page.locator("#pipeline")).to_contain_text("FAIRSETTLE_MONITOR")
    await expect(page.locator("#freshness")).to_contain_text("Monitor 2026-01-31 12:00:00 UTC")

    await page.locator("#players").scroll_into_view_if_needed()
    assert await page.evaluate("scrollY") > PHONE["height"]
    for part in (status, page.locator("#freshness")):
        await expect(part).to_be_in_viewport(ratio=1)

    await to_thread(site.start_worker)  # any worker's monitor will do
    await expect(status).to_have_text("Pipeline runningNo alarms")


async def test_kafka_down_shows_and_verifies_nothing(site, kafka, page):
    (broker,) = (node.process for node in kafka.nodes)
    broker.send_signal(signal.SIGSTOP)
    try:
        await page.goto(link(site, bet="first"))
        await expect(page.get_by_role("status")).to_contain_text("Kafka does not answer")
        await expect(page.locator("#status .good")).to_have_count(0)
        await expect(page.locator("#round .verdict")).to_contain_text("Only partly checked")
        await expect(page.locator(".unchecked")).to_contain_text("Kafka, which does not answer")
    finally:
        broker.send_signal(signal.SIGCONT)
    await expect(await look_up(page, "first")).to_contain_text("Verified")


async def test_an_expired_event_is_not_a_pass(site, page):
    site.kafka.expire(site.topics.payouts, site.kafka.ends(site.topics.payouts))
    await page.goto(link(site, bet="first"))
    await expect(page.locator("#round .verdict")).to_contain_text("Only partly checked")
    await expect(page.locator(".unchecked")).to_contain_text("has expired")


async def test_a_partition_held_on_another_worker_shows(site, page):
    if len(site.workers) < 2:
        await to_thread(site.start_worker)
    ours, theirs = site.workers
    await to_thread(site.import_seeds, [site.wallet.new_seed("p-1")])

    def shares():
        return [set(worker.metric("lag_offsets")) for worker in (ours, theirs)]

    await to_thread(ours.wait_until, lambda: sorted(map(len, shares())) == [1, 1])
    ((partition,),) = shares()[1]
    # Only the worker that meets a damaged seed knows of it.
    await to_thread(site.tamper, "UPDATE seeds SET sealed = 'x' || sealed WHERE player_id = 'p-1'")
    site.place([site.wallet.bet("p-1")], int(partition))
    await to_thread(theirs.wait_until, theirs.holds)
    await page.goto(link(site))
    await expect(page.get_by_role("status")).to_have_text("Settlement is stalled")
    await expect(page.locator("#pipeline")).to_contain_text(f"Partition {partition}")

    # This hold shows in the ledger, so any worker can name it.
    mending = f"UPDATE partitions SET mending = true WHERE partition = {partition}"
    await to_thread(site.script, mending)
    await expect(page.get_by_role("status")).to_have_text("Settlement is held")
    await expect(page.locator("#pipeline")).to_contain_text(f"{partition} · replay_unfinished")
    assert ours.holds() == {}


async def test_a_hold_that_stops_the_api_is_named_beside_the_old_figures(site, page):
    await page.goto(link(site))
    await expect(page.locator("#headline")).to_contain_text("Observed")
    await to_thread(site.script, "UPDATE partitions SET recorded = 0, announced = 0")
    await expect(page.get_by_role("status")).to_contain_text("Out of date")
    await expect(page.locator("#pipeline")).to_contain_text("ledger_behind")
    await expect(page.locator("#headline")).to_contain_text("Observed")
