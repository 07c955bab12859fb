"""The files of `schemas/`, read so strictly that a field they do not name is an error.

As published they allow other fields, so that a wallet's validator survives a new one.
"""

import json
import re
from functools import cache
from pathlib import Path

import yaml
from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012

SCHEMAS = Path(__file__).parents[2] / "schemas"


@cache
def load(name):
    parse = yaml.safe_load if name.endswith(".yaml") else json.loads
    return parse((SCHEMAS / name).read_text())


def _closed(node, is_part=False):
    """A part may be extended, so it is closed where it is used and not where it is defined."""
    if isinstance(node, list):
        return [_closed(item, is_part) for item in node]
    if not isinstance(node, dict):
        return node
    closed = {key: _closed(value, key == "allOf") for key, value in node.items()}
    if not is_part and node.keys() & {"$ref", "properties"}:
        closed["unevaluatedProperties"] = False
    return closed


@cache
def _registry():
    return Registry().with_resources(
        (path.name, DRAFT202012.create_resource(_closed(load(path.name), is_part=True)))
        for path in SCHEMAS.iterdir()
        if path.suffix in (".json", ".yaml")
    )


class Place:
    """A node of a document, which knows its own address."""

    def __init__(self, name, *keys):
        self.name, self.keys, self.node = name, keys, load(name)
        for key in keys:
            self.node = self.node[key]

    def __getitem__(self, key):
        """The child, or whatever it refers to within the document."""
        child = Place(self.name, *self.keys, key)
        if child.node.get("$ref", "").startswith("#/"):
            return Place(self.name, *child.node["$ref"].split("/")[1:])
        return child

    def errors(self, value):
        """How the value breaks the schema that stands here."""
        pointer = "".join("/" + key.replace("/", "~1") for key in self.keys)
        validator = Draft202012Validator(
            {"$ref": f"{self.name}#{pointer}"},
            registry=_registry(),
            format_checker=Draft202012Validator.FORMAT_CHECKER,
        )
        return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(value)]


OPENAPI, ASYNCAPI = Place("openapi.yaml"), Place("asyncapi.yaml")


def operations():
    """By method and path."""
    return {
        (method.upper(), path): OPENAPI["paths"][path][method]
        for path, item in OPENAPI["paths"].node.items()
        for method in item.keys() - {"parameters"}
    }


def route_of(method, path):
    (route,) = [
        (verb, template)
        for verb, template in operations()
        if verb == method
        and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path.split("?")[0])
    ]
    return route
