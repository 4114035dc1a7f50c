"""Serving one client on stdio, even if it changes its mind about the protocol's revision."""

from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCRequest

Incoming = SessionMessage | Exception  # A line that could not be read arrives as its error.


async def serve_stdio(server: Server[Any]) -> None:
    """Serve until stdin closes. From `initialize` on, messages go to a connection of their own.

    The SDK fixes a connection's revision by its first request. Copilot opens with the newer
    `server/discover`, and falls back on the older `initialize` if the answer is slow to come.
    """
    to_first, first = anyio.create_memory_object_stream[Incoming]()
    to_second, second = anyio.create_memory_object_stream[Incoming]()
    options = server.create_initialization_options()

    async with stdio_server() as (incoming, outgoing), outgoing, anyio.create_task_group() as tasks:

        async def serve_connection(messages: MemoryObjectReceiveStream[Incoming]) -> None:
            # A connection closes the stream that it is given, so each has its own.
            await server.run(messages, outgoing.clone(), options)

        tasks.start_soon(serve_connection, first)
        tasks.start_soon(serve_connection, second)
        async with incoming, to_first, to_second:
            destination = to_first
            async for message in incoming:
                if _is_initialize(message):
                    destination = to_second
                await destination.send(message)


def _is_initialize(incoming: Incoming) -> bool:
    if isinstance(incoming, Exception):
        return False
    return isinstance(incoming.message, JSONRPCRequest) and incoming.message.method == "initialize"
