"""Request bodies, read by the same field readers as bets."""

from collections.abc import Callable
from typing import TypeVar

from aiohttp import web

from worker.core.events.document import DocumentError, Object, parse
from worker.core.events.fields import FieldError, read_field, spellings
from worker.web.replies import RequestError

T = TypeVar("T")

MAX_BODY_BYTES = 16 * 1024
BETS_PATH = "/v1/bets"


def is_for_api(request: web.Request) -> bool:
    return request.path.startswith("/v1/") and not request.match_info.http_exception


async def received(request: web.Request) -> web.Request:
    """Reads the whole body, up to MAX_BODY_BYTES, and returns a request that has it in memory."""
    limited = request.clone(client_max_size=MAX_BODY_BYTES)
    await limited.read()
    return limited


async def read_body(request: web.Request) -> Object:
    """Parses the body of a request that `received` has returned."""
    data = await request.read()
    try:
        document, _ = parse(data.decode("utf-8-sig").strip() or "{}")
    except UnicodeDecodeError:
        raise RequestError(400, "the body is not UTF-8") from None
    except DocumentError as error:
        raise RequestError(400, f"the body is not JSON: {error}") from None
    if not isinstance(document, Object):
        raise RequestError(400, "the body must be one JSON object")
    return document


def refuse_client_seed(request: web.Request, body: Object) -> None:
    """Refuses a request that has a client seed in its body or its query.

    No route uses one, so a wallet that sends it has the steps in the wrong order.
    """
    if spellings(Object([*body.pairs, *request.query.items()]), "client_seed"):
        raise RequestError(
            400,
            "client_seed belongs in bets alone: a server seed made after it is known could be "
            "picked to suit it. Get the commitment without it, show that to the player, and only "
            "then ask for a client seed",
        )


def optional(body: Object, name: str, reader: Callable[[object], T]) -> T | None:
    try:
        return read_field(body, name, reader)
    except FieldError as error:
        raise RequestError(400, f"{name} {error}") from None


def required(body: Object, name: str, reader: Callable[[object], T]) -> T:
    value = optional(body, name, reader)
    if value is None:
        raise RequestError(400, f"{name} is missing")
    return value


def path_part(request: web.Request, name: str, reader: Callable[[object], T]) -> T:
    return required(Object(list(request.match_info.items())), name, reader)
