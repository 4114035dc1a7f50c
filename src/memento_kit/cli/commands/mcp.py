"""memento mcp"""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from memento_kit.cli.options import ReadOnly
from memento_kit.workspace.root import required_root

Folder = Annotated[
    str | None,
    typer.Argument(
        metavar="[DIR]",
        help="The project's folder. By default the current one, or else one of the client's roots.",
        show_default=False,
    ),
]


def mcp(folder: Folder = None, read_only: ReadOnly = False) -> None:
    """Serve the memory to an assistant, over MCP on stdio."""
    start = _start_folder(folder)
    from memento_kit.mcp.server import build_server

    build_server(start, read_only).run()


def _start_folder(typed: str | None) -> Path:
    """The folder that was named, refused if it is in no workspace, or else the current one."""
    if not typed or _is_unexpanded(typed):
        return Path.cwd()
    folder = Path(os.path.expanduser(typed)).absolute()  # A client starts us without a shell.
    required_root(folder)
    return folder


def _is_unexpanded(typed: str) -> bool:
    """Whether a client passed on a variable from its settings, such as `${workspaceFolder}`."""
    return bool(re.search(r"\$\{[^}]+\}", typed)) and not os.path.isdir(typed)
