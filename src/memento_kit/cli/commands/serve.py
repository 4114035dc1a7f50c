"""memento serve"""

from typing import Annotated

import typer

from memento_kit.cli.options import ReadOnly, switch
from memento_kit.cli.output import remark
from memento_kit.workspace.root import open_workspace


def serve(
    port: Annotated[
        int,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            help="By default, the last one, or any that is free.",
            show_default=False,
        ),
    ] = 0,
    no_open: Annotated[bool, switch("--no-open", "Do not open a browser.")] = False,
    read_only: ReadOnly = False,
) -> None:
    """Open the board: controls and memory in a browser."""
    import webbrowser
    from threading import Thread

    from memento_kit.web.server import Server

    server = Server(open_workspace(), port)
    print(server.address, flush=True)
    remark("The board is at that address, for this machine only. Ctrl-C stops it.")
    if not no_open:  # In a thread, because a text-mode browser would not return.
        Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
    server.run(read_only)
