import socket
import subprocess
import sys

import pytest

from worker.local.ports import HOST, free_port, remembered_port

TAKE_PORTS = "from worker.local.ports import free_port; print(*(free_port() for _ in range(400)))"


def test_a_port_is_remembered_until_something_else_takes_it(tmp_path):
    port = remembered_port(tmp_path / "port")
    assert remembered_port(tmp_path / "port") == port
    with socket.create_server((HOST, port)):
        assert remembered_port(tmp_path / "port") != port


def test_no_port_is_handed_out_twice_by_processes_side_by_side():
    """None of the ports is bound, as while a server boots. Random picks would share about 20."""
    command = [sys.executable, "-c", TAKE_PORTS]
    takers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    ports = [port for taker in takers for port in taker.communicate()[0].split()]
    assert len(set(ports)) == 1200


@pytest.mark.parametrize("note", [b"32767", b"", b"soon", b"-1", b"70000", b"\xff\xfe"])
def test_the_last_port_or_a_damaged_note_of_it_starts_afresh(tmp_path, monkeypatch, note):
    monkeypatch.setenv("FAIRSETTLE_CACHE", str(tmp_path))
    (tmp_path / "last-port").write_bytes(note)
    assert str(free_port()) == (tmp_path / "last-port").read_text()


def test_a_cache_that_cannot_be_written_still_gives_no_port_twice(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FAIRSETTLE_CACHE", str(tmp_path / "file" / "cache"))
    assert len({free_port() for _ in range(500)}) == 500
