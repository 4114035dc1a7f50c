"""Each chosen assistant's hooks and MCP entry, in its settings files."""

from typing import NamedTuple

from memento_kit.assistants.catalogue import SETTINGS_FILES
from memento_kit.errors import MementoError
from memento_kit.scaffold.changes import Change, current_text, kept, rewrite
from memento_kit.scaffold.lock import UndoNotes
from memento_kit.scaffold.wiring.json_settings import rewire_json, with_current_entries
from memento_kit.scaffold.wiring.toml_settings import rewire_toml
from memento_kit.scaffold.wiring.wanted import Rewired, Wanted, wanted_in
from memento_kit.workspace.config import Config
from memento_kit.workspace.root import Workspace


class Wiring(NamedTuple):
    changes: list[Change]
    wired: dict[str, UndoNotes]  # The lock's wired files, once the changes are made.
    edited: list[Change]  # Tells of each entry that stays because the user edited it.


def wire_assistants(
    workspace: Workspace, config: Config, wired: dict[str, UndoNotes], *, renew: bool = False
) -> Wiring:
    """What it takes to bring the settings files to `config`. Only those in `wired` are unwired.

    With `renew`, an earlier release's entry gives way to today's, though it still works.
    """
    wiring = Wiring([], dict(wired), [])
    for path in SETTINGS_FILES:
        wanted = wanted_in(path, config)
        if wanted.anything or path in wired:
            wire_file(wiring, workspace, path, wanted, renew)
    return wiring


def wire_file(wiring: Wiring, workspace: Workspace, path: str, wanted: Wanted, renew: bool) -> None:
    """Add to `wiring` what it takes to bring one file to what is wanted."""
    undo_notes = wiring.wired.get(path)
    try:
        before = text = current_text(workspace, path)
        if renew and before and path.endswith(".json"):
            text = with_current_entries(before, undo_notes, wanted)
        after = _rewire(path, text, undo_notes, wanted)
    except (ValueError, TypeError, KeyError, RecursionError, MementoError) as error:
        if not _wired_by_hand(workspace, path, wanted):
            note = f"left alone: {_cause(error)}"
            wiring.changes.append(kept(path, note, _advice(path, wanted)))
    else:
        wiring.wired[path] = after.undo_notes
        if after.text != before:
            wiring.changes.append(rewrite(path, before, after.text))
        for entry in after.edited:
            wiring.edited.append(kept(path, f"{entry} stays, since it holds your edits"))
    if not wanted.anything:
        wiring.wired.pop(path, None)


def _rewire(path: str, text: str | None, undo_notes: UndoNotes | None, wanted: Wanted) -> Rewired:
    if path.endswith(".toml"):
        return rewire_toml(text, undo_notes, wanted)
    return rewire_json(text, undo_notes, wanted)


def _cause(error: Exception) -> str:
    if isinstance(error, MementoError):
        return error.message
    line = getattr(error, "lineno", None)
    return f"line {line} has a comment, or does not parse" if line else str(error)


def _advice(path: str, wanted: Wanted) -> str:
    if not wanted.anything:
        return f"Take memento out of {path} by hand."
    new_file = _rewire(path, None, None, wanted)
    return f"Add this to {path} by hand:\n{new_file.text}"


def _wired_by_hand(workspace: Workspace, path: str, wanted: Wanted) -> bool:
    """Whether a file that cannot be parsed already mentions all that is wanted in it."""
    if not wanted.anything:
        return False
    try:
        text = current_text(workspace, path) or ""
    except MementoError:
        return False
    if wanted.mcp and '"memento"' not in text:
        return False
    return all(slot.call in text and f'"{slot.event}"' in text for slot in wanted.hooks)
