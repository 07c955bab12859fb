"""Takes a message out of whatever a serializer has wrapped it in, down to the bet's own object."""

import base64
import re
from codecs import BOM_UTF8

from worker.core.events.bet import MAX_KEPT_BYTES, MAX_MESSAGE_BYTES, MAX_READ_BYTES
from worker.core.events.document import MAX_DEPTH, DocumentError, Object, parse, split
from worker.core.events.framing import ID_BYTES
from worker.core.events.keys import Keys, keys_in

MOST_WRAPPINGS = 4
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x1f]")
_SEND_JSON = "only JSON is read, so use a JSON or JSON Schema serializer"


def open_message(message: bytes | None, flaws: list[str]) -> tuple[Keys, bool]:
    """Unwraps a message. Returns the bet's object, and whether release 0.1.0 could unwrap it.

    Raises DocumentError if there is no such object. Problems that do not stop the reading are
    appended to `flaws`.
    """
    if message is None:
        raise DocumentError("the message is a tombstone; send the bet as a JSON object")
    if len(message) > MAX_MESSAGE_BYTES:
        flaw = too_large(len(message))
        if not message.isspace():
            flaws.append(flaw)
    if not message or message.isspace():
        raise DocumentError("the message is empty; send the bet as a JSON object")
    try:
        value = _parse(without_prefix(message), flaws)
    except DocumentError:
        if (kind := _binary_kind(message)) is None:
            raise
        raise DocumentError(f"the message is not JSON but {kind}; {_SEND_JSON}") from None
    if type(value) is Keys and not value.shape.envelope:
        return value, True
    return _unwrap(value, flaws)


def too_large(size: int) -> str:
    """Words the flaw of an oversized message. Raises DocumentError if it is too large to read."""
    advice = f"keep it within {MAX_MESSAGE_BYTES}"
    if size > MAX_READ_BYTES:
        raise DocumentError(f"the message is {MAX_KEPT_BYTES} bytes or more; {advice}")
    return f"the message is {size} bytes; {advice}"


def _unwrap(value: object, flaws: list[str]) -> tuple[Keys, bool]:
    if type(value) is Keys and not _is_connect_envelope(value):
        value = _cloud_event_data(value, flaws) if _is_cloud_event(value) else value
        if type(value) is Keys and not _is_connect_envelope(value):
            return value, True

    for _ in range(MOST_WRAPPINGS):
        if isinstance(value, str) and value.lstrip().startswith("{"):
            value = _parse_text(value, flaws)
        if type(value) is not Keys:
            break
        if _is_connect_envelope(value):
            value = _only(_under(value, "payload"), "Kafka Connect envelope", "payload")
        elif _is_cloud_event(value) and not value.values("bet_id"):
            value = _cloud_event_data(value, flaws)
        else:
            return value, False
    raise DocumentError("the message must be one JSON object")


def without_prefix(message: bytes) -> bytes:
    return message[ID_BYTES:] if message[0] == 0 else message


def _parse(data: bytes, flaws: list[str]) -> object:
    """Parses JSON. An object is returned as its `Keys`."""
    value: object = split(data.removeprefix(BOM_UTF8)) if len(data) <= MAX_MESSAGE_BYTES else None
    if type(value) is dict:
        return keys_in(value)
    if value is not None:
        return value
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
    return keys_in(value) if isinstance(value, Object) else value


def _parse_text(text: str, flaws: list[str]) -> object:
    return _parse(text.encode("utf-8", "surrogatepass"), flaws)


def _binary_kind(message: bytes) -> str | None:
    """What a message that is not JSON looks like, if it is a binary format."""
    if message.startswith((b"Obj\x01", b"\xc3\x01")):
        return "binary Avro"
    prefix, body = message[:ID_BYTES], message[ID_BYTES:]
    if message[0] == 0 and body and not body.lstrip().startswith(b'{"'):
        return f"binary Avro or Protobuf, with registry schema id {int.from_bytes(prefix[1:])}"
    if message[0] != 0 and not message.startswith(b'{"') and _CONTROL_BYTE.search(message):
        return "binary, as Avro and Protobuf are"
    return None


def _under(envelope: Keys, key: str) -> list[object]:
    return envelope.at(envelope.shape.envelope.get(key))


def _is_connect_envelope(document: Keys) -> bool:
    keys = document.shape.envelope
    if "schema" not in keys or "payload" not in keys:
        return False
    return not (document.values("bet_id") or _is_cloud_event(document))


def _is_cloud_event(document: Keys) -> bool:
    if "specversion" not in document.shape.envelope or not _under(document, "specversion"):
        return False
    return bool(_under(document, "data") or _under(document, "data_base64"))


def _cloud_event_data(envelope: Keys, flaws: list[str]) -> object:
    encoded = _under(envelope, "data_base64")
    data = _only(_under(envelope, "data") + encoded, "CloudEvents envelope", "data")
    if type(data) is Keys:
        return data
    if not isinstance(data, str):
        raise DocumentError("the CloudEvents data must be the bet, as a JSON object")
    if not encoded:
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
    return keys_in(value) if isinstance(value := values[0], (dict, Object)) else value
