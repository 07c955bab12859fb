"""JSON replies, and one shape for every error: {"error": code, "detail": what to do}."""

from http import HTTPStatus

import msgspec
import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from worker.core.draws.refusals import DrawConflictError, DrawRefusedError, NoSuchDrawError
from worker.core.errors import HoldError, UnavailableError
from worker.services.vault.admission import SeedRefusedError
from worker.services.vault.vault import NoSuchSeedError, SeedConflictError
from worker.stores.archive.access import ArchiveError

log = structlog.get_logger()


class RequestError(Exception):
    def __init__(self, status: int, detail: str, **fields: object) -> None:
        super().__init__(detail)
        self.status = status
        self.fields = fields


def reply(body: object, status: int = 200) -> web.Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return web.Response(
        body=msgspec.json.encode(body),
        status=status,
        content_type="application/json",
        headers=headers,
    )


def _error(status: int, detail: str, **fields: object) -> web.Response:
    # Python's own name for 413 differs between its versions.
    code = "content_too_large" if status == 413 else HTTPStatus(status).name.lower()
    response = reply({"error": code, "detail": detail, **fields}, status)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if status in (429, 503):
        response.headers["Retry-After"] = "1"
    return response


@web.middleware
async def explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except RequestError as error:
        return _error(error.status, str(error), **error.fields)
    except (SeedRefusedError, DrawRefusedError) as error:
        return _error(400, str(error))
    except (NoSuchSeedError, NoSuchDrawError) as error:
        return _error(404, str(error))
    except (SeedConflictError, DrawConflictError) as error:
        return _error(409, str(error))
    except ArchiveError as error:
        log.warning("request failed", detail=str(error))
        return _error(503, "this needs the archive, which cannot be read; try again later")
    except (UnavailableError, HoldError) as error:
        log.warning("request failed", detail=str(error))
        return _error(503, "the ledger, the vault or Kafka is unavailable; try again shortly")
    except web.HTTPMethodNotAllowed as error:
        response = _error(405, f"this path takes {', '.join(sorted(error.allowed_methods))}")
        response.headers["Allow"] = error.headers["Allow"]
        return response
    except web.HTTPError as error:
        return _error(error.status, error.text or error.reason)
    except Exception:
        log.exception("request failed")
        return _error(500, "the worker failed; its log says why")
