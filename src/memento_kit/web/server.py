"""Listening on loopback."""

import secrets
import socket
from contextlib import suppress
from http import HTTPStatus

from memento_kit.errors import FIELD, MementoError
from memento_kit.workspace.root import Workspace

_LOOPBACK = "127.0.0.1"
_LAST_PORT = "cache/board-port.json"


class Server:
    """It listens from the start, so that its address can be printed before anything slow loads."""

    def __init__(self, workspace: Workspace, port: int) -> None:
        self._root = workspace.root
        try:
            self._socket = _listen(workspace, port)
        except OSError as error:
            message = f"Port {port} cannot be used: {error.strerror}."
            hint = f"Leave out {FIELD}, and a free one is chosen."
            raise MementoError(message, hint=hint, field="port") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        _, self._port = self._socket.getsockname()
        workspace.remember(_LAST_PORT, self._port)
        self._token = secrets.token_urlsafe(24)
        self.address = f"http://{_LOOPBACK}:{self._port}/?token={self._token}"

    def run(self, read_only: bool) -> None:
        import uvicorn
        from starlette.applications import Starlette
        from starlette.middleware import Middleware

        from memento_kit.web.board import Board
        from memento_kit.web.guard import Guard

        board = Board(self._root, read_only)
        guard = Middleware(Guard, self._port, self._token, read_only, board.offer_to_send_again)
        app = Starlette(routes=board.routes(), middleware=[guard])
        for status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            app.add_exception_handler(status, board.no_such_page)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off")).run([self._socket])


def _listen(workspace: Workspace, port: int) -> socket.socket:
    """With no port, the last one if it is free, so that a page that is still open finds us."""
    if not port and isinstance(last := workspace.recall(_LAST_PORT), int):
        with suppress(OSError, OverflowError):
            return socket.create_server((_LOOPBACK, last))
    return socket.create_server((_LOOPBACK, port))
