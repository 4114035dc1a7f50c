"""memento why and verify: notes held against the code"""

from typing import Annotated

import typer

from memento_kit.cli.options import Json, id_argument, open_store, warn_of_unreadable
from memento_kit.cli.output import remark, say, show_json, table
from memento_kit.memory import freshness
from memento_kit.memory.bearing import bearing_on
from memento_kit.memory.targets import split_target
from memento_kit.workspace.text import count


def why(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders.")],
    as_json: Json = False,
) -> None:
    """List the standing notes that bear on a file."""
    store = open_store()
    names = [store.workspace.relative(split_target(path)[0]) for path in paths]
    found = bearing_on(store, names)
    warn_of_unreadable(store)
    if as_json:
        return show_json([note.as_json() | {"because": reason} for note, reason in found])
    if not found:
        absent = "".join(
            f" {name} does not exist." for name in names if not store.workspace.holds(name)
        )
        return remark(f"No standing note bears on that.{absent}")
    return table(("ID", "KIND", "BY", "TITLE"), [(n.id, n.kind, by, n.title) for n, by in found])


def verify(
    names: Annotated[
        list[str], id_argument("The notes that you have read against the code.", "ID...")
    ],
    as_json: Json = False,
) -> None:
    """Record that notes still hold for the code as it is now."""
    notes = freshness.verify(open_store(), names)
    if as_json:
        return show_json([note.as_json() for note in notes])
    for note in notes:
        targets = len(note.items("look_at"))
        against = (
            f" against {count(targets, 'place')}"
            if targets
            else ". It names no code; `memento edit --look-at` adds some"
        )
        say(f"Verified {note.id}{against}.")
    return None
