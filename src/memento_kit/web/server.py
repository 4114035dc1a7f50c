"""Listening on loopback."""

import secrets
import socket
from http import HTTPStatus
from pathlib import Path

from memento_kit.errors import FIELD, MementoError

_LOOPBACK = "127.0.0.1"


class Server:
    """It listens from the start, so that its address can be printed before anything slow loads."""

    def __init__(self, port: int) -> None:
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            message = f"Port {port} cannot be used: {error.strerror}."
            hint = f"Leave out {FIELD}, and a free one is chosen."
            raise MementoError(message, hint=hint, field="port") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        _, self._port = self._socket.getsockname()
        self._token = secrets.token_urlsafe(24)
        self.address = f"http://{_LOOPBACK}:{self._port}/?token={self._token}"

    def run(self, root: Path, read_only: bool) -> None:
        import uvicorn
        from starlette.applications import Starlette
        from starlette.middleware import Middleware

        from memento_kit.web.board import Board
        from memento_kit.web.guard import Guard

        guard = Middleware(Guard, port=self._port, token=self._token, read_only=read_only)
        board = Board(root, read_only)
        app = Starlette(routes=board.routes(), middleware=[guard])
        for status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            app.add_exception_handler(status, board.no_such_page)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off")).run([self._socket])
