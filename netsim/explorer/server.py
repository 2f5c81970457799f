"""Serving an exploration to a browser on this computer, and to nothing else."""

import os
import socket
import tempfile
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from ..errors import NetsimError
from .actions import Action
from .view import Exploration

LOOPBACK = "127.0.0.1"
_PAGE = Path(__file__).with_name("page")
_JSON = "application/json"
# Stated here, as Windows takes these types from a registry that is often wrong about scripts.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)
_LARGEST_REQUEST = 100_000  # Bytes. An action is a name and a number.
_CLOSING_SECONDS = 1

Endpoint = Callable[[Request], Awaitable[Response]]


def application(exploration: Exploration, key: str = "") -> Starlette:
    """The page and its two requests, under a secret `key` if there is one.

    Another site cannot reach them by pointing its own name at this computer, as the Host is
    checked, nor by a script or a form, as the Origin and the type of content are. It could frame
    the page, so that is allowed only where a key keeps the address from it.
    """
    headers = {
        "Content-Security-Policy": _POLICY + "; frame-ancestors 'none'" * (not key),
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-store",
    }

    async def guard(request: Request, proceed: Endpoint) -> Response:
        response = _refusal(request) or await proceed(request)
        response.headers.update(headers)
        return response

    def act(body: bytes) -> bytes:
        return exploration.act(msgspec.json.decode(body, type=Action))

    root = f"/{key}/" if key else "/"
    routes = [Route(root + file.name.removesuffix("index.html"), _file(file)) for file in _files()]
    for name, answer in {"act": act, "model": lambda _: _model_file(exploration)}.items():
        routes.append(Route(root + name, _answering(answer), methods=["POST"]))
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    return Starlette(routes=routes, middleware=[hosts, Middleware(BaseHTTPMiddleware, guard)])


def _refusal(request: Request) -> Response | None:
    own = f"http://{request.headers['host']}"
    if request.headers.get("origin", own) != own:
        return PlainTextResponse("Only the explorer's own page may ask.", 403)
    if request.method != "POST":
        return None
    if request.headers.get("content-type") != _JSON:
        return PlainTextResponse(f"A request must be {_JSON}.", 415)
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or int(length) > _LARGEST_REQUEST:
        return PlainTextResponse(f"A request has at most {_LARGEST_REQUEST:,} bytes.", 413)
    return None


def _files() -> list[Path]:
    return [file for file in _PAGE.iterdir() if file.suffix in _TYPES]


def _file(path: Path) -> Callable[[Request], Response]:
    return lambda _: Response(path.read_bytes(), media_type=_TYPES[path.suffix])


def _answering(answer: Callable[[bytes], bytes]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        try:
            return Response(await run_in_threadpool(answer, await request.body()), media_type=_JSON)
        except (NetsimError, msgspec.DecodeError) as error:
            return PlainTextResponse(str(error), 400)

    return endpoint


def _model_file(exploration: Exploration) -> bytes:
    """The browser saves it as a download, so the server never writes a file of the user's."""
    with tempfile.TemporaryDirectory() as folder:
        exploration.state.model.save(path := Path(folder, "model.json"))
        return path.read_bytes()


class Server:
    """Serves from a thread of its own, so a notebook stays free. Port 0 is any free one."""

    def __init__(self, app: Starlette, port: int) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise NetsimError(
                f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Choose another, "
                "or leave it out to get a free one."
            ) from error
        # Otherwise a reply's body waits some 40 ms for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._socket.getsockname()[1]
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none",
            proxy_headers=False, timeout_graceful_shutdown=_CLOSING_SECONDS,
        )  # fmt: skip
        self._server = uvicorn.Server(config)
        self.thread = threading.Thread(target=self._server.run, args=[[self._socket]], daemon=True)
        self.thread.start()

    def close(self) -> None:
        self._server.should_exit = True
        self.thread.join(2 * _CLOSING_SECONDS)
        self._socket.close()
