"""Batches, the budget and the gate, with no server."""

import asyncio

import pytest

from worker.web.budget import SHARE, Budget
from worker.web.replies import RequestError
from worker.web.sharing import Batcher, shared
from worker.web.shedding import Gate


async def started(*work):
    """Tasks that have run as far as they can."""
    tasks = list(map(asyncio.ensure_future, work))
    for _ in range(10):
        await asyncio.sleep(0)
    return tasks


async def test_items_that_come_during_a_batch_form_the_next_and_share_only_its_error():
    batches, go = [], asyncio.Event()

    async def double(items):
        batches.append(items)
        await go.wait()
        if 0 in items:
            raise ValueError("the first batch fails")
        return [2 * item for item in items]

    batcher = Batcher(double)
    first = await started(batcher.submit(0), batcher.submit(1))
    impatient, *rest = await started(*map(batcher.submit, (2, 3, 4)))
    impatient.cancel()
    go.set()
    assert {type(e) for e in await asyncio.gather(*first, return_exceptions=True)} == {ValueError}
    assert await asyncio.gather(*rest) == [6, 8]
    assert batches == [[0, 1], [2, 3, 4]]


async def test_a_shared_reading_is_never_older_than_its_request():
    readings, go, truth = [], asyncio.Event(), "old"

    async def read():
        readings.append(seen := truth)
        await go.wait()
        return seen

    ask = shared(read)
    early = await started(ask())
    truth = "new"
    late = await started(*(ask() for _ in range(20)))
    go.set()
    assert await asyncio.gather(*early, *late) == ["old"] + ["new"] * 20
    assert readings == ["old", "new"]


async def test_work_is_charged_for_running_and_the_next_waits_until_that_is_repaid():
    now, go = 0, asyncio.Event()
    budget = Budget(lambda: now)

    async def work(seconds):
        nonlocal now
        await go.wait()
        now += seconds
        return seconds

    (first,) = await started(budget.run(work(0.02)))
    now += 1000
    assert budget.rest_seconds == 0
    go.set()
    assert await first == 0.02
    assert budget.rest_seconds == pytest.approx(0.02 / SHARE - 0.02, abs=0.011)
    (second,) = await started(budget.run(work(0)))
    assert not second.done()
    now += 0.02 / SHARE
    assert await second == 0


async def test_a_deadline_inside_charged_work_still_ends_it():
    async def work():
        async with asyncio.timeout(0):
            await asyncio.Event().wait()

    with pytest.raises(TimeoutError):
        await Budget().run(work())


async def test_callers_take_turns_and_only_a_full_line_is_refused():
    gate, go, served = Gate(Budget(), at_once=1, most_waiting=4), asyncio.Event(), []

    async def request(caller):
        async with gate.turn(caller):
            served.append(caller)
            await go.wait()

    *admitted, refused, other = await started(*map(request, "aaaaaab"))
    assert (served, refused.exception().status) == (["a"], 429)
    go.set()
    await asyncio.gather(*admitted, other)
    assert "".join(served) == "aabaaa"


async def test_a_request_that_waits_too_long_is_refused_and_keeps_no_place():
    now = 0
    budget = Budget(lambda: now)
    gate = Gate(budget, at_once=1, most_waiting=1, patience_seconds=0)

    async def request(seconds=0):
        nonlocal now
        async with gate.turn("a"):
            now += seconds

    async with gate.turn("b"):
        with pytest.raises(RequestError, match="too many requests waiting"):
            await request()
    await budget.spend(request(1))
    with pytest.raises(RequestError, match="too many requests waiting"):
        await request()
    now += 1 / SHARE
    await request()
