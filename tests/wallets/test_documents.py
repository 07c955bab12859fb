"""The two documents against their formats' own schemas. `test_traffic` holds them to a worker."""

import json
import re
import tomllib

import pytest
from jsonschema import Draft7Validator
from openapi_spec_validator import OpenAPIV31SpecValidator

from tests.conftest import needing
from tests.wallets.asyncapi_specs import meta_schema
from tests.wallets.documents import ASYNCAPI, OPENAPI, SCHEMAS, operations
from worker.core.events.answers import Reason
from worker.core.events.table import FIELDS
from worker.settings import Settings


def test_the_openapi_document_is_valid():
    OpenAPIV31SpecValidator(OPENAPI.node, base_uri=(SCHEMAS / OPENAPI.name).as_uri()).validate()


@pytest.mark.slow
def test_the_asyncapi_document_is_valid():
    with needing("AsyncAPI"):
        validator = Draft7Validator(meta_schema(ASYNCAPI.node["asyncapi"]))
    validator.validate(ASYNCAPI.node)
    assert not validator.is_valid(ASYNCAPI.node | {"operations": {"o": {"action": "publish"}}})


def test_both_have_the_packages_version():
    project = tomllib.loads((SCHEMAS.parent / "pyproject.toml").read_text())["project"]
    assert {d["info"].node["version"] for d in (OPENAPI, ASYNCAPI)} == {project["version"]}


def test_the_channels_are_the_default_topics_and_each_has_its_operation():
    names = Settings({"FAIRSETTLE_KAFKA": "127.0.0.1:9092"}).kafka().topics
    topics = vars(names) | {"log": names.log, "draws": names.draws, "schemas": names.schemas}
    topics["transparency"] = names.transparency
    assert set(topics.values()) == set(names.all)
    assert {name: c["address"] for name, c in ASYNCAPI["channels"].node.items()} == topics
    listed = ASYNCAPI["operations"]
    actions = {
        listed[name]["channel"].keys[-1]: listed[name].node["action"] for name in listed.node
    }
    assert actions == dict.fromkeys(topics, "send") | {"bets": "receive"}


def kinds_of(sent):
    messages = ASYNCAPI["channels"]["bets"]["messages"]
    return [name for name in messages.node if not messages[name]["payload"].errors(sent)]


def test_the_reference_shows_each_message_and_lists_each_field_and_reason():
    page = (SCHEMAS.parent / "docs/messages.md").read_text()
    shown = map(json.loads, re.findall(r"```json\n(.*?)```", page, re.DOTALL))
    assert [kinds_of(sent) for sent in shown][:3] == [["bet"], ["bet2"], ["cancel"]]
    assert [field.name for field in FIELDS if f"`{field.name}`" not in page] == []
    rows = re.findall(r"^\| (`.*`) \| (true|false) \|", page, re.MULTILINE)
    listed = {
        name.strip("`"): refund == "true" for names, refund in rows for name in names.split(", ")
    }
    assert listed == {reason: reason.refunds for reason in Reason}


def test_the_examples_fit_their_schemas():
    messages = ASYNCAPI["channels"]["bets"]["messages"]
    for name in messages.node:
        for example in messages[name].node["examples"]:
            assert kinds_of(example["payload"]) == [name]
    posts = [operation for (method, _), operation in operations().items() if method == "POST"]
    for body in (post["requestBody"]["content"]["application/json"] for post in posts):
        assert body["schema"].errors(body.node["example"]) == []
        takes_bets = "/v1/bets" in body.keys
        assert (
            bool(body["schema"].errors(body.node["example"] | {"client_seed": "x"})) != takes_bets
        )
