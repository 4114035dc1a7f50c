"""The copy of the hooks in settings that each clone keeps to itself.

Claude Code reads no other settings when it is started in a subfolder. Git does not carry this file,
so neither does the lock: how to undo the wiring is kept with the clone's own state.
"""

from contextlib import suppress
from functools import partial

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.scaffold.changes import Change, carry_out, refuse_if_changed
from memento_kit.scaffold.lock import UndoNotes
from memento_kit.scaffold.wiring.assistants import Wiring, wire_file
from memento_kit.scaffold.wiring.marked import has_block, marked, with_block, without_block
from memento_kit.scaffold.wiring.wanted import wanted_in
from memento_kit.workspace.config import Config
from memento_kit.workspace.files import read_loosely, write_loosely
from memento_kit.workspace.root import Workspace

_UNDO_NOTES = "wired-here.json"
_FILES = [entry.local_hooks_file for entry in ASSISTANTS.values() if entry.local_hooks_file]


def wire_local_settings(workspace: Workspace, config: Config, *, renew: bool = False) -> Wiring:
    """What it takes to bring these files to `config`."""
    wiring = Wiring([], _remembered(workspace), [])
    # The assistant looks for the file at the top of the repository, and nowhere else.
    if not workspace.repository or workspace.folder != ".":
        return wiring
    for path in _FILES:
        wanted = wanted_in(path, config)
        if wanted.anything or path in wiring.wired:
            wire_file(wiring, workspace, path, wanted, renew)
    changes = [
        change._replace(
            note="this clone only", perform=partial(_write, workspace, change, wiring.wired)
        )
        if change.writes
        else change
        for change in wiring.changes
    ]
    return wiring._replace(changes=changes)


def _remembered(workspace: Workspace) -> dict[str, UndoNotes]:
    known = workspace.recall(_UNDO_NOTES)
    return known if isinstance(known, dict) else {}


def _write(workspace: Workspace, change: Change, undo_notes: dict[str, UndoNotes]) -> None:
    refuse_if_changed(workspace, change)
    _keep_out_of_git(workspace, change.path, exists=change.after is not None)
    # Merged at first, so that a run which is killed here still knows the file to be wired.
    workspace.remember(_UNDO_NOTES, _remembered(workspace) | undo_notes)
    carry_out(workspace, change._replace(perform=None))
    workspace.remember(_UNDO_NOTES, undo_notes)


def _keep_out_of_git(workspace: Workspace, path: str, exists: bool) -> None:
    """The user's own permissions will be saved in the same file, and must not be committed."""
    if not workspace.repository:
        return
    file, block = workspace.repository.common_dir / "info/exclude", marked(f"/{path}\n", path)
    with suppress(OSError):  # Where .git is read-only, git will show the file as untracked.
        text = read_loosely(file) if file.exists() else ""
        if exists and not has_block(text, block):
            write_loosely(file, with_block(text, block))
        # The other worktrees share this list, and may still have the file.
        elif not exists and not (workspace.repository.common_dir / "worktrees").exists():
            write_loosely(file, without_block(text, block))
