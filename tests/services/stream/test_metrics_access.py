"""/metrics shows every wallet's turnover, so a wallet may not read it."""

from tests.harness.site import TOKENS
from tests.harness.worker import request
from worker.local.ports import HOST, free_port


def test_metrics_need_an_operators_token_except_on_their_own_address(site):
    own = f"{HOST}:{free_port()}"
    worker = site.start_worker(metrics_http=own)
    tokens = (None, "a-token-that-nobody-has", TOKENS["main"], TOKENS["operator"])
    replies = [worker.request("GET", "/metrics", token) for token in tokens]
    assert [reply.status for reply in replies] == [401, 401, 403, 200]
    assert ["fairsettle_ready" in reply.text for reply in replies] == [False, False, False, True]

    assert "fairsettle_ready 1" in request(own, "GET", "/metrics").text
    for address in (own, worker.address):
        for path in ("/healthz", "/readyz", "/readyz/api"):
            assert request(address, "GET", path).status == 200
    for path in ("/", "/verify", "/v1/rtp"):
        assert request(own, "GET", path, TOKENS["operator"]).status == 404

    second = site.cli("run", expect=2, http=f"{HOST}:{free_port()}", metrics_http=own)
    assert f"cannot listen on {own}" in second.stderr
    assert "change FAIRSETTLE_METRICS_HTTP" in second.stderr
    assert "METRICS_HTTP must be host:port" in site.doctor(1, metrics_http="9464")["settings"]
    assert worker.stop() == 0
