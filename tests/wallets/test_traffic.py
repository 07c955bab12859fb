"""`openapi.yaml` and `asyncapi.yaml` say all that a real worker does, and no more."""

import json

import pytest
from confluent_kafka.admin import ConfigResource

from tests.harness.site import Site
from tests.harness.wallet import sha256
from tests.wallets.documents import ASYNCAPI, operations
from tests.wallets.traffic import Traffic
from worker.core.events.answers import Reason
from worker.web.page import RECORD_PATH, VERIFIER_PATH, page_routes

CHANNELS = ASYNCAPI["channels"]


@pytest.fixture(scope="module")
def traffic(kafka, postgres, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("traffic")) as site:
        return Traffic(site)


def bodies(traffic, path):
    return [e.body for e in traffic.exchanges if (e.route[1], e.status) == (path, 200)]


def events(traffic, channel):
    return [json.loads(record.value) for record in traffic.records[channel]]


def reply_errors(exchange):
    response = operations()[exchange.route]["responses"][str(exchange.status)]
    errors = response["content"][exchange.headers.get_content_type()]["schema"].errors(
        exchange.body
    )
    for name in {"Retry-After", "WWW-Authenticate", *response.node.get("headers", ())}:
        if name in response.node.get("headers", ()):
            errors += response["headers"][name]["schema"].errors(exchange.headers[name])
        elif name in exchange.headers:
            errors.append(f"{name} is not documented")
    return errors


def record_errors(message, record):
    is_json = "contentType" not in message.node and record.value.startswith((b"{", b"["))
    is_binary = message.node.get("contentType") == "application/octet-stream"
    text = record.value.decode("latin-1" if is_binary else "utf-8")
    errors = message["payload"].errors(json.loads(text) if is_json else text)
    errors += message["bindings"]["kafka"]["key"].errors(record.key and record.key.decode())
    if "headers" in message.node:
        return errors + message["headers"].errors(
            {k: v.decode() for k, v in record.headers.items()}
        )
    return errors + list(record.headers)


def test_the_documented_routes_are_the_workers(traffic):
    page = {route.path for route in page_routes()} | {VERIFIER_PATH, RECORD_PATH}
    served = {(verb, path) for verb, path in traffic.routes if verb != "HEAD" and path not in page}
    assert served == operations().keys()


def test_the_documented_statuses_are_those_that_come(traffic):
    documented = {
        (route, int(status))
        for route, operation in operations().items()
        for status in operation["responses"].node.keys() - {"default"}
    }
    assert {(e.route, e.status) for e in traffic.exchanges} == documented


def test_every_reply_fits(traffic):
    assert [
        (e.route, e.status, errors) for e in traffic.exchanges if (errors := reply_errors(e))
    ] == []


def test_a_request_is_taken_for_malformed_exactly_when_its_schema_says_so(traffic):
    for exchange in (e for e in traffic.exchanges if e.sent):
        schema = operations()[exchange.route]["requestBody"]["content"]["application/json"][
            "schema"
        ]
        assert bool(schema.errors(exchange.sent)) == (exchange.status in (400, 413)), exchange


def test_the_replies_leave_no_part_of_a_schema_untried(traffic):
    report = bodies(traffic, "/v1/rtp")[0]
    assert all(
        [report["alarms"], report["outcomes"], *map(report["returns"][0].get, ("windows", "trail"))]
    )
    bets = bodies(traffic, "/v1/bets/{wallet}/{bet_id}")
    assert {"server_seed", "adjustments", "picks", "placed_at", "refund"} <= set().union(*bets)
    assert traffic.exchanges[-1].body["problems"]


@pytest.mark.parametrize("channel", CHANNELS.node)
def test_every_record_is_one_of_its_channels_messages_and_each_of_them_comes(traffic, channel):
    messages, seen = CHANNELS[channel]["messages"], set()
    for record in traffic.records[channel]:
        errors = {name: record_errors(messages[name], record) for name in messages.node}
        fitting = {name for name in errors if not errors[name]}
        assert len(fitting) == (record.value != b"{}"), errors
        seen |= fitting
    assert seen == messages.node.keys()


def test_the_records_are_of_every_kind(traffic):
    assert {(e["type"], e.get("reason"), e["game"]) for e in events(traffic, "payouts")} >= {
        ("payout", None, "bingo75.v1"),
        ("payout", None, "keno80.v1"),
        *(("adjustment", why, "bingo75.v1") for why in ("overpaid", "underpaid", "wrong_outcome")),
    }
    assert {e["reason"] for e in events(traffic, "rejected")} == set(Reason)
    assert {bool(e["revealed_at"]) for e in events(traffic, "seeds")} == {True, False}
    defined = {r.key.decode(): sha256(r.value.decode()) for r in traffic.records["games"]}
    listed = {g["id"]: g["fingerprint"] for g in bodies(traffic, "/v1/games")[0]["games"]}
    assert {"bingo75.v1", "keno80.v1"} <= defined.keys()
    assert defined.items() <= listed.items()


def test_each_kind_of_answer_returns_the_wallets_own_data_and_verdicts_its_trace(traffic):
    returned = {
        (event["type"], event["round_id"], event["metadata"]["table"], "traceparent" in r.headers)
        for r in traffic.records["payouts"] + traffic.records["rejected"]
        if "metadata" in (event := json.loads(r.value))
    }
    assert returned == {
        ("payout", "r-1", 7, True),
        ("rejection", "r-1", 7, True),
        ("adjustment", "r-1", 7, False),
    }


def test_the_topics_are_compacted_as_documented(traffic):
    for channel, topic in traffic.topics.items():
        (config,) = traffic.site.kafka.admin.describe_configs(
            [ConfigResource("topic", topic)]
        ).values()
        documented = CHANNELS[channel]["bindings"]["kafka"]["topicConfiguration"].node
        assert documented["cleanup.policy"] == [config.result()["cleanup.policy"].value]


def test_a_receipts_events_are_those_on_the_topics(traffic):
    receipts = bodies(traffic, "/v1/receipts/{wallet}/{bet_id}")
    shown = [part["event"] for each in receipts for part in (each, *each["adjustments"])]
    assert {event["type"] for event in shown} == {"payout", "rejection", "adjustment"}
    sent = events(traffic, "payouts") + events(traffic, "rejected")
    assert [event for event in shown if event not in sent] == []


# Each check and each kind of log entry fills these in its own way. `decimals` is by currency.
# A receipt's `event` may lack what was erased, and the test above holds it to the topics'.
OPEN_OBJECTS = {"evidence", "subject", "before", "after", "decimals", "event"}


def with_a_new_field(value):
    """Copies of the value, each with a field added to one of its objects."""
    if isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in with_a_new_field(value[0]))
    elif isinstance(value, dict):
        yield value | {"new": 1}
        for key in value.keys() - OPEN_OBJECTS:
            yield from (value | {key: changed} for changed in with_a_new_field(value[key]))


def test_an_undocumented_field_would_be_caught_at_any_depth(traffic):
    shapes = {
        (e.route, e.status, *e.body): e for e in traffic.exchanges if isinstance(e.body, dict)
    }
    for exchange in shapes.values():
        for body in with_a_new_field(exchange.body):
            assert reply_errors(exchange._replace(body=body)), body
    payout = CHANNELS["payouts"]["messages"]["payout"]["payload"]
    assert all(map(payout.errors, with_a_new_field(events(traffic, "payouts")[0])))
