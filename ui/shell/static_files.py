"""Serves the browser's large scripts compressed.

Streamlit sends its own uncompressed, and compresses Plotly anew for every visitor.
"""

import gzip
from functools import cache
from importlib.resources import files
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ui.shell.browser import PLOTLY, PLOTLY_URL

_STREAMLIT = Path(str(files("streamlit"))) / "static"
_TYPES = {".js": "text/javascript", ".css": "text/css"}
# Their addresses change with their contents.
_HEADERS = {
    "Content-Encoding": "gzip",
    "Vary": "Accept-Encoding",
    "Cache-Control": "public, immutable, max-age=31536000",
}


@cache
def _files() -> dict[tuple[str, ...], Path]:
    """By the last three parts of their address, so that any URL prefix works."""
    found = [path for path in _STREAMLIT.glob("static/*/*") if path.suffix in _TYPES]
    plotly = tuple(PLOTLY_URL.partition("?")[0].split("/"))
    return {path.parts[-3:]: path for path in found} | {plotly: PLOTLY}


@cache
def _compressed(path: Path) -> bytes:
    return gzip.compress(path.read_bytes())


def prepare() -> None:
    """Compress the files that every first visit needs."""
    page = (_STREAMLIT / "index.html").read_text(encoding="utf-8")
    for path in _files().values():
        if path == PLOTLY or path.name in page:
            _compressed(path)


class Compressed:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET":
            return await self.app(scope, receive, send)
        headers, path = Headers(scope=scope), _files().get(tuple(scope["path"].split("/")[-3:]))
        if path and "gzip" in headers.get("accept-encoding", ""):
            body = await run_in_threadpool(_compressed, path)
            response = Response(body, headers=_HEADERS, media_type=_TYPES[path.suffix])
            return await response(scope, receive, send)

        async def announcing_plotly(message: Message) -> None:
            # The line would otherwise lie idle while the page starts, and Plotly come after that.
            if message["type"] == "http.response.start":
                preload = f"<{PLOTLY_URL}>; rel=preload; as=script; fetchpriority=low"
                MutableHeaders(scope=message).append("Link", preload)
            await send(message)

        is_page = "text/html" in headers.get("accept", "")
        return await self.app(scope, receive, announcing_plotly if is_page else send)
