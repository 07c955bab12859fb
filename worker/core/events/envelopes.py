"""Takes a message out of whatever a serializer has wrapped it in, down to the bet's own object."""

import base64
import re

from worker.core.events.document import MAX_DEPTH, DocumentError, Object, parse
from worker.core.events.keys import names_a_bet

_REGISTRY_PREFIX_BYTES = 5  # a zero byte, then a four-byte schema id
MOST_WRAPPINGS = 4
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x1f]")
_SEND_JSON = "only JSON is read, so use a JSON or JSON Schema serializer"


def open_message(message: bytes, flaws: list[str]) -> tuple[Object, bool]:
    """Unwraps a message. Returns the bet's object, and whether release 0.1.0 could unwrap it.

    Raises DocumentError if there is no such object. Problems that do not stop the reading are
    appended to `flaws`.
    """
    try:
        value = _parse(without_prefix(message), flaws)
    except DocumentError:
        if (kind := _binary_kind(message)) is None:
            raise
        raise DocumentError(f"the message is not JSON but {kind}; {_SEND_JSON}") from None
    if isinstance(value, Object) and not _is_connect_envelope(value):
        value = _cloud_event_data(value, flaws) if _is_cloud_event(value) else value
        if isinstance(value, Object) and not _is_connect_envelope(value):
            return value, True

    for _ in range(MOST_WRAPPINGS):
        if isinstance(value, str) and value.lstrip().startswith("{"):
            value = _parse_text(value, flaws)
        if not isinstance(value, Object):
            break
        if _is_connect_envelope(value):
            value = _only(value.spellings("payload"), "Kafka Connect envelope", "payload")
        elif _is_cloud_event(value) and not names_a_bet(value):
            value = _cloud_event_data(value, flaws)
        else:
            return value, False
    raise DocumentError("the message must be one JSON object")


def without_prefix(message: bytes) -> bytes:
    return message[_REGISTRY_PREFIX_BYTES:] if message[0] == 0 else message


def _parse(data: bytes, flaws: list[str]) -> object:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        flaws.append(f"the message is not UTF-8 at byte {error.start}; encode it as UTF-8")
        text = data.decode("utf-8-sig", "surrogateescape")
    try:
        value, whole = parse(text)
    except DocumentError as error:
        raise DocumentError(f"the message is not JSON: {error}") from None
    if not whole:
        flaws.append(f"the message nests {MAX_DEPTH} levels deep or more; flatten it")
    return value


def _parse_text(text: str, flaws: list[str]) -> object:
    return _parse(text.encode("utf-8", "surrogatepass"), flaws)


def _binary_kind(message: bytes) -> str | None:
    """What a message that is not JSON looks like, if it is a binary format."""
    if message.startswith((b"Obj\x01", b"\xc3\x01")):
        return "binary Avro"
    prefix, body = message[:_REGISTRY_PREFIX_BYTES], message[_REGISTRY_PREFIX_BYTES:]
    if message[0] == 0 and body and not body.lstrip().startswith(b'{"'):
        return f"binary Avro or Protobuf, with registry schema id {int.from_bytes(prefix[1:])}"
    if message[0] != 0 and not message.startswith(b'{"') and _CONTROL_BYTE.search(message):
        return "binary, as Avro and Protobuf are"
    return None


def _is_connect_envelope(document: Object) -> bool:
    keys = {key for key, _ in document.pairs}
    return {"schema", "payload"} <= keys and not (
        names_a_bet(document) or _is_cloud_event(document)
    )


def _is_cloud_event(document: Object) -> bool:
    return bool(document.spellings("specversion") and document.spellings("data", "data_base64"))


def _cloud_event_data(envelope: Object, flaws: list[str]) -> object:
    data = _only(envelope.spellings("data", "data_base64"), "CloudEvents envelope", "data")
    if isinstance(data, Object):
        return data
    if not isinstance(data, str):
        raise DocumentError("the CloudEvents data must be the bet, as a JSON object")
    if not envelope.spellings("data_base64"):
        return _parse_text(data, flaws)
    try:
        decoded = base64.b64decode(data, validate=True)
    except ValueError:
        raise DocumentError("the CloudEvents data_base64 is not base64") from None
    return _parse(decoded, flaws)


def _only(values: list[object], envelope: str, key: str) -> object:
    if len(values) != 1:
        count = "more than one" if values else "no"
        raise DocumentError(f"the {envelope} has {count} {key}; send one")
    return values[0]
