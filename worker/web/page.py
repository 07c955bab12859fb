"""The page at `/`. Its files hold no data and need no token; its scripts call the API with one."""

from pathlib import Path

from aiohttp import web

_STATIC = Path(__file__).with_name("static")
# Not the system's table of types: a browser refuses a module that is served under a wrong one.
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
    # Ids are players' text. With these two, assigning any string to innerHTML is an error.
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
    """A route for each file, so that no path from a request ever reaches the disk."""
    assets = (file for file in _STATIC.rglob("*") if file.suffix in _TYPES.keys() - {".html"})
    return [
        _route("/", _STATIC / "index.html"),
        *(_route(f"/static/{file.relative_to(_STATIC).as_posix()}", file) for file in assets),
    ]


def _route(path: str, file: Path) -> web.RouteDef:
    body, content_type = file.read_bytes(), _TYPES[file.suffix]

    async def serve(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8", headers=_HEADERS)

    return web.get(path, serve)
