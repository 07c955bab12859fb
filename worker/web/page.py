"""Serves the operators' page and the public verifier, which hold no data and need no token."""

from pathlib import Path

from aiohttp import web

STATIC = Path(__file__).with_name("static")
VERIFIER_PATH = "/verify"
RECORD_PATH = "/verify/draws/{draw_id}.json"

# Listed here because the system's table may be wrong, and a browser refuses a module that is served
# with the wrong type.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{directive} 'none'" for directive in ("base-uri", "form-action", "frame-ancestors")),
    # Players choose the text of ids. These two make assigning any string to innerHTML an error.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def page_routes() -> list[web.RouteDef]:
    """Builds a route for each static file, so that no path from a request reaches the disk."""
    assets = (file for file in STATIC.rglob("*") if file.suffix in _TYPES.keys() - {".html"})
    return [
        _file_route("/", STATIC / "index.html"),
        *(_file_route(f"/static/{file.relative_to(STATIC).as_posix()}", file) for file in assets),
    ]


def verifier_route(html: str) -> web.RouteDef:
    """Serves the verifier. It carries its own policy, but only a header can forbid framing."""
    headers = _HEADERS | {"Content-Security-Policy": "frame-ancestors 'none'"}
    return _route(VERIFIER_PATH, html.encode(), "text/html", headers)


def _file_route(path: str, file: Path) -> web.RouteDef:
    return _route(path, file.read_bytes(), _TYPES[file.suffix], _HEADERS)


def _route(path: str, body: bytes, content_type: str, headers: dict[str, str]) -> web.RouteDef:
    async def serve(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8", headers=headers)

    return web.get(path, serve)
