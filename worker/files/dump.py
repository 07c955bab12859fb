"""Reads a dump of the bets topic, as `kcat -C -J` writes it: one JSON object per line."""

import json
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from worker.files.source import MAX_LINE, FileError, open_text

_MAKE_ONE = "make the archive with: kcat -C -e -J -t TOPIC"


class Dumped(NamedTuple):
    partition: int
    offset: int
    timestamp_ms: int
    value: bytes | None


def read_dump(path: str, topic: str) -> Iterator[Dumped]:
    with open_text(path) as (_, text):
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise FileError(path, number, f"the line is past the limit of 8 MiB; {_MAKE_ONE}")
            # kcat's own remarks, where its stderr was captured too, begin with a per cent sign.
            if line.strip() and not line.startswith("%"):
                try:
                    yield _read_line(line, topic)
                except (ValueError, RecursionError) as error:
                    raise FileError(path, number, f"{error}; {_MAKE_ONE}") from None


def _read_line(line: str, topic: str) -> Dumped:
    try:
        record = json.loads(line, strict=False)
    except json.JSONDecodeError:
        raise ValueError("this is not JSON") from None
    if not isinstance(record, dict):
        raise ValueError("this is not a JSON object")
    if record.get("topic", topic) != topic:
        raise ValueError(f"this is from another topic than {topic}")
    numbers = {name: record.get(name) for name in ("partition", "offset")}
    numbers["ts"] = record.get("ts", -1)
    for name, value in numbers.items():
        if type(value) is not int or not (-1 if name == "ts" else 0) <= value < 2**48:
            raise ValueError(f'"{name}" is missing or is not a whole number')
    payload = record.get("payload", False)
    if payload is not None and not isinstance(payload, str):
        raise ValueError('"payload" must be the message as a string, or null')
    value = None if payload is None else payload.encode("utf-8", "surrogateescape")
    return Dumped(record["partition"], record["offset"], record.get("ts", -1), value)
