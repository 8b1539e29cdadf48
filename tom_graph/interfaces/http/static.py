"""The explorer's files, from web/static. They hold no data, so they take no token."""

from pathlib import Path

from fastapi.responses import FileResponse
from starlette.exceptions import HTTPException

from tom_graph.interfaces.http.routing import Router

files = Router(include_in_schema=False)

_FILES = {path.name: path for path in (Path(__file__).parents[1] / "web" / "static").iterdir()}
# The system's own table can be wrong about these, and browsers insist on the right type.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
PAGE_HEADERS = {
    # Trusted Types make the browser refuse to parse any string as markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@files.get("/")
async def page() -> FileResponse:
    return await static_file("index.html")


@files.get("/static/{name}")
async def static_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise HTTPException(404)
    path = _FILES[name]
    return FileResponse(path, headers=PAGE_HEADERS, media_type=_TYPES[path.suffix])
