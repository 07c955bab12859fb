"""A batch that runs on the Faust agent always reports back to the pipeline that waits for it."""

import asyncio

import pytest

from worker.core.errors import FairsettleError
from worker.services.stream.app import _Job


async def test_a_cancellation_that_a_library_leaks_fails_the_batch():
    async def leak():
        raise asyncio.CancelledError

    job = _Job(leak, asyncio.get_running_loop().create_future())
    await asyncio.wait([asyncio.create_task(job.run())])
    assert job.done.done()
    with pytest.raises(FairsettleError, match="cancelled"):
        job.done.result()
