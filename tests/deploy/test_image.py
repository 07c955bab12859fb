"""The real image: built from deploy/Dockerfile, and settling bets as its own user."""

import shutil

import psutil
import pytest

from tests.conftest import needing
from tests.deploy.containers import output
from tests.deploy.image import Builder, Container, fetch_roots
from tests.harness.tiers import untimed
from tests.harness.worker import Worker
from worker.local.ports import HOST, free_port

pytestmark = pytest.mark.slow
TAG = "localhost/fairsettle"
USER = 10001


@pytest.fixture(scope="module")
def container(tmp_path_factory):
    with needing("buildah"):
        roots = fetch_roots()
    directory = tmp_path_factory.mktemp("image")
    builder = Builder(roots, directory)
    with untimed():  # pip downloads the dependencies
        builder.build(TAG)
    yield Container(builder, TAG)
    shutil.rmtree(directory)


def files_of(container):
    """Those that belong to the image's user, outside /tmp."""
    return output(
        "find", container.root, "-uid", str(USER), "-not", "-path", f"{container.root}/tmp/*"
    )


def test_the_image_settles_bets_as_its_own_user(container, site):
    entrypoint, default = container.config["Entrypoint"], container.config["Cmd"]
    env = site.env | {"FAIRSETTLE_HTTP": f"{HOST}:{free_port()}"}
    output(*container.command(env, *entrypoint, "migrate"))
    site.seat(5)
    site.place(site.wallet.bets(200))

    worker = Worker(env, site.directory / "container.log")
    worker.command = list(map(str, container.command(env, *entrypoint, *default)))
    with worker:
        worker.wait_until(worker.is_ready)
        site.drain()
        assert ("python",) not in worker.metric("kernel_info")
        assert worker.request("GET", "/verify").status == 200
        (process,) = (
            each
            for each in psutil.Process(worker.pid).children(recursive=True)
            if each.name() == "fairsettle"
        )
        assert tuple(process.uids()) == (USER,) * 3
        process.terminate()
        assert worker.wait() == 0

    assert len(site.payouts()) == 200
    assert site.replay()["checked"] == 200
    assert files_of(container) == ""


def test_the_image_has_no_compiler_and_no_source(container):
    assert (container.root / "opt/fairsettle/bin/fairsettle").is_file()
    for path in ("usr/bin/gcc", "source", "opt/fairsettle/bin/pip"):
        assert not (container.root / path).exists()
