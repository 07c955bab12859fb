import pytest

from tests.conftest import needing
from tests.harness.witness import Client, Witness, build_programs


@pytest.fixture(scope="session")
def go_programs():
    with needing("Go"):
        return build_programs()


@pytest.fixture
def go_client(go_programs, tmp_path):
    return Client(go_programs, tmp_path)


@pytest.fixture
def litewitness(go_programs, tmp_path):
    with Witness(go_programs, tmp_path / "witness", "witness.example/w1") as witness:
        yield witness
