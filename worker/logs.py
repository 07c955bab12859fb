"""Structured logs on stderr: one JSON object a line."""

import logging
import sys

import structlog

# These log every retry of an outage, which the worker reports once in its own words. At debug
# level aiokafka would also print whole requests, and AWS's libraries their credentials.
_CHATTY = ("aiokafka", "faust", "mode", "asyncio", "botocore", "boto3", "urllib3")


def configure_logs(level: str) -> None:
    shared: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", key="time"),
        structlog.processors.format_exc_info,  # plain tracebacks: no local variables, no seeds
    ]
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=structlog.processors.JSONRenderer(), foreign_pre_chain=shared
        )
    )
    logging.basicConfig(handlers=[handler], level=level, force=True)
    logging.getLogger("aiohttp.server").addFilter(_without_the_request)
    set_library_level(logging.INFO if level == "DEBUG" else logging.CRITICAL)


def _without_the_request(record: logging.LogRecord) -> bool:
    """Reduces aiohttp's exception to its type: it quotes the request, which may hold a token."""
    if record.exc_info and (kind := record.exc_info[0]):
        record.msg, record.args = f"{record.getMessage()}: {kind.__name__}", ()
        record.exc_info = None
    return True


def set_library_level(level: int = logging.CRITICAL) -> None:
    for name in _CHATTY:
        logging.getLogger(name).setLevel(level)
