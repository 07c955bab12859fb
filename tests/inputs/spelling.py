"""Ways to write a bet. Each gives a function from a good bet's fields to a message's bytes."""

import json


def bet(*repeated, **changes):
    """A change is a value, bytes to write as they are, or a function of the good value.

    `...` leaves the field out. Each of `repeated` is a further (key, change), written last.
    """

    def write(fields):
        pairs = [*(fields | changes).items(), *repeated]
        members = [
            _json(key) + b": " + _json(value(fields[key]) if callable(value) else value)
            for key, value in pairs
            if value is not ...
        ]
        return b"{" + b", ".join(members) + b"}"

    return write


def _json(value):
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def then(change, **changes):
    """The bet's bytes, put through a function."""
    return lambda fields: change(bet(**changes)(fields))


def exactly(message):
    return lambda _: message


def camel_case(fields):
    def camel(key):
        return key.split("_")[0] + "".join(map(str.title, key.split("_")[1:]))

    return bet()({camel(key): value for key, value in fields.items()})


def pascal_case(fields):
    return bet()({key.title().replace("_", ""): value for key, value in fields.items()})


def two(**changes):
    """The bet on contract 2."""
    return bet(**{"contract": 2, "wallet_id": "main", "game": "bingo75.v1"} | changes)


def cancel(**changes):
    write = bet(**{"contract": 2, "type": "cancel", "wallet_id": "main"} | changes)
    return lambda fields: write({key: fields[key] for key in ("bet_id", "player_id")})


def connect(wrap=lambda message: message):
    """In Kafka Connect's envelope."""
    return then(lambda message: bet(payload=wrap(message))({"schema": {"type": "struct"}}))


def envelope(key, wrap=lambda message: message):
    head = {"specversion": "1.0", "id": "e-1", "source": "wallet", "type": "bet.placed"}
    return then(lambda message: bet(**{key: wrap(message)})(head))


def padded_to(size):
    return lambda fields: bet(pad="x" * (size - len(bet(pad="")(fields))))(fields)


def nested(depth, opening=b"[", closing=b"]"):
    return opening * depth + b"1" + closing * depth
