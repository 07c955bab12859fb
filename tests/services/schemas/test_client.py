"""Asking a registry: what is a refusal, what is a hold, and the settings that lead there."""

import base64

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference

from tests.harness.registries import Front
from tests.managed.certificates import Authority
from worker.core.errors import FairsettleError, HoldError
from worker.core.events.binary import MAX_REFERENCES, MAX_SCHEMA_BYTES, SchemaError
from worker.settings import Settings
from worker.stores.schema_registry.client import fetch_schema


def settings(url, **others):
    named = {f"FAIRSETTLE_SCHEMA_REGISTRY_{k.upper()}": v for k, v in others.items()}
    return Settings({"FAIRSETTLE_SCHEMA_REGISTRY_URL": url} | named).schema_registry()


@pytest.fixture
def front():
    with Front() as registry:
        yield registry


def register(front, subject, text, kind="AVRO", *references):
    named = [SchemaReference(name, name, 1) for name in references]
    return str(front.client.register_schema(subject, Schema(text, kind, named)))


async def test_only_a_clear_answer_refuses_a_bet(front):
    with pytest.raises(SchemaError, match="is not in the schema registry"):
        await fetch_schema(settings(front.url), "7")
    with pytest.raises(HoldError, match="answers 404"):
        await fetch_schema(settings(f"{front.url}/wrong/path"), "7")
    with pytest.raises(HoldError, match="answers 404 for /subjects/gone"):
        await fetch_schema(settings(front.url), register(front, "a", '"x"', "AVRO", "gone"))
    for front.status in (200, 302, 401, 403, 429, 500):
        with pytest.raises(HoldError):
            await fetch_schema(settings(front.url), "7")


async def test_schemas_that_cannot_be_used(front):
    chain = register(front, "s0", '"int"')
    for n in range(MAX_REFERENCES + 1):
        chain = register(front, f"s{n + 1}", f'{{"type": "int", "n": {n}}}', "AVRO", f"s{n}")
    register(front, "../up.proto", 'syntax = "proto3";', "PROTOBUF")
    for schema_id, why in (
        (chain, "references"),
        (register(front, "large", '"int"' + " " * MAX_SCHEMA_BYTES), "bytes"),
        (register(front, "huge", '"int"' + " " * 9 * MAX_SCHEMA_BYTES), "bytes"),
        (register(front, "json", "{}", "JSON"), "neither Avro nor Protobuf"),
        (register(front, "bad", "message {", "PROTOBUF"), "not valid Protobuf"),
        (register(front, "deep", "message A {" * 99 + "}" * 99, "PROTOBUF"), "not valid Protobuf"),
        (register(front, "up", "message A {}", "PROTOBUF", "../up.proto"), "plain relative path"),
    ):
        with pytest.raises(SchemaError, match=why):
            await fetch_schema(settings(front.url), schema_id)


async def test_a_login_and_tls(tmp_path):
    ours, other = Authority("ours"), Authority("other")
    (pem := tmp_path / "server.pem").write_text("".join(ours.issue("registry")))
    tls = dict(zip(("cert", "key"), ours.issue("worker"), strict=True), ca=ours.pem)
    with Front(pem, ours.pem) as front:
        front.login = "Basic " + base64.b64encode(b"key:hush/+@ ").decode()
        schema_id = register(front, "a", '"int"')
        url = front.url.replace("//", "//key:hush/+@%20@")
        assert (await fetch_schema(settings(url, **tls), schema_id)).parts == ('"int"',)
        for wrong, why in (
            (settings(url.replace("key", "who"), **tls), "refuses our login"),
            (settings(url, **tls | {"ca": other.pem}), "SCHEMA_REGISTRY_CA"),
            (settings(url, ca=ours.pem), "does not answer"),
        ):
            with pytest.raises(HoldError, match=why) as raised:
                await fetch_schema(wrong, schema_id)
            shown = f"{raised.value} {wrong}"
            assert "hush" not in shown
            assert wrong.login not in shown


@pytest.mark.parametrize(
    ("url", "others"),
    [
        ("key:hush@host", {}),
        ("https://hush@host", {}),
        ("http://a:1,http://b:1", {}),
        ("http://key:hush@host", {"ca": "x"}),
        ("https://key:hush@host", {"cert": "x"}),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(url, others):
    with pytest.raises(FairsettleError, match="FAIRSETTLE_SCHEMA_REGISTRY_") as raised:
        settings(url, **others)
    assert "hush" not in str(raised.value)
