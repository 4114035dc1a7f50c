"""The copy of the hooks in settings that each clone keeps to itself.

Claude Code reads no other settings when it is started in a subfolder. Git does not carry this file,
so neither does the lock: how to undo the wiring is kept with the clone's own state.
"""

import os
from contextlib import suppress
from functools import partial

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.scaffold.changes import Change, carry_out, refuse_if_changed
from memento_kit.scaffold.loading import text_if_readable
from memento_kit.scaffold.lock import UndoNotes
from memento_kit.scaffold.wiring.assistants import Wiring, wire_file
from memento_kit.scaffold.wiring.marked import has_block, marked, with_block, without_block
from memento_kit.scaffold.wiring.wanted import wanted_in
from memento_kit.workspace.config import Config
from memento_kit.workspace.files import read_loosely, write_loosely
from memento_kit.workspace.git import GitError, git_paths
from memento_kit.workspace.root import Workspace

_UNDO_NOTES = "wired-here.json"
_FILES = {
    entry.local_hooks_file: entry.hooks_file
    for entry in ASSISTANTS.values()
    if entry.local_hooks_file
}


def wire_local_settings(workspace: Workspace, config: Config, *, renew: bool = False) -> Wiring:
    """What it takes to bring these files to `config`."""
    wiring = Wiring([], _remembered(workspace), [])
    # The assistant looks for the file at the top of the repository, and nowhere else.
    if not workspace.repository or workspace.folder != ".":
        return wiring
    for path, shared in _FILES.items():
        file, wanted = workspace.root / path, wanted_in(path, config)
        if os.path.realpath(file) == os.path.realpath(workspace.root / shared):
            continue
        # It may have been copied from another worktree, and then nothing is remembered of it.
        if wanted.anything or "memento-hook" in (text_if_readable(workspace, path) or ""):
            wire_file(wiring, workspace, path, wanted, renew)
    changes = [_written_here(workspace, change, wiring.wired) for change in wiring.changes]
    return wiring._replace(changes=changes)


def _written_here(workspace: Workspace, change: Change, undo_notes: dict[str, UndoNotes]) -> Change:
    if not change.writes:
        return change
    is_tracked = False
    with suppress(GitError):
        is_tracked = bool(git_paths(workspace.root, "ls-files", "--", change.path))
    write = partial(_write, workspace, change, undo_notes, is_tracked)
    return change._replace(note="git tracks it" if is_tracked else "this clone only", perform=write)


def _remembered(workspace: Workspace) -> dict[str, UndoNotes]:
    known = workspace.recall(_UNDO_NOTES)
    return known if isinstance(known, dict) else {}


def _write(
    workspace: Workspace, change: Change, undo_notes: dict[str, UndoNotes], is_tracked: bool
) -> None:
    refuse_if_changed(workspace, change)
    if not is_tracked:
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
