"""A change to one file: what it is, and how it is made."""

from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from memento_kit.errors import MementoError
from memento_kit.scaffold.lock import Entry
from memento_kit.text import split_lines
from memento_kit.workspace import files
from memento_kit.workspace.root import Workspace

SIZE_LIMIT = 4 * files.MIB


class FileAction(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    MERGED = "merged"
    CONFLICT = "conflict"
    REMOVED = "removed"
    KEPT = "kept"


class Change(NamedTuple):
    path: str
    action: FileAction
    before: str | None = None  # None means that there is no such file, here and in `after`.
    after: str | None = None
    note: str = ""
    moved_from: str = ""
    advice: str = ""  # What the user must do by hand, since the file was left alone.
    perform: Callable[[], None] | None = None  # For a git hook, which is not in the work tree.

    @property
    def writes(self) -> bool:
        return self.before != self.after or bool(self.moved_from) or self.perform is not None

    @property
    def old_path(self) -> str:
        """Where the file is until the change is made."""
        return self.moved_from or self.path

    def diff(self) -> str:
        before, after = split_lines(self.before or ""), split_lines(self.after or "")
        lines = unified_diff(before, after, f"a/{self.old_path}", f"b/{self.path}")
        return "".join(line.rstrip("\r\n") + "\n" for line in lines)

    def as_json(self) -> dict[str, str | None]:
        return {
            "path": self.path,
            "action": self.action,
            "note": self.note or None,
            "advice": self.advice or None,
        }


class FileDecision(NamedTuple):
    """What happens to one rendered file."""

    change: Change
    entry: Entry | None  # What the new lock says of it, if anything.


def rewrite(path: str, before: str | None, after: str | None, note: str = "") -> Change:
    """The change that adds, removes or updates a file, as the two texts require."""
    if before is None:
        action = FileAction.ADDED
    elif after is None:
        action = FileAction.REMOVED
    else:
        action = FileAction.UPDATED
    return Change(path, action, before, after, note)


def kept(path: str, note: str = "", advice: str = "") -> Change:
    """A file that is left as it is. Without a note, the user is not told of it."""
    return Change(path, FileAction.KEPT, note=note, advice=advice)


def current_text(workspace: Workspace, path: str) -> str | None:
    """The file's text, or None if it does not exist. Bytes that are not UTF-8 survive an edit."""
    file = workspace.path(path)
    if not file.exists():
        return None
    if not file.is_file():
        raise MementoError(f"{path} is not a file.")
    data = files.read_bytes(file, SIZE_LIMIT)
    if b"\0" in data:
        raise MementoError(f"{path} is not UTF-8 text.", hint="Save it as UTF-8.")
    return files.decode_loosely(data)


def as_bytes(text: str) -> bytes:
    """The bytes that a text from `current_text` stands for."""
    return text.encode(errors="surrogateescape")


def refuse_if_changed(workspace: Workspace, change: Change, assurance: str = "") -> None:
    """Refuse a change whose file is no longer what it was worked out from."""
    if current_text(workspace, change.old_path) != change.before:
        hint = f"{assurance}Run the command again."
        raise MementoError(f"{change.path} changed a moment ago.", hint=hint)


def carry_out(workspace: Workspace, change: Change) -> None:
    if change.perform:
        change.perform()
        return
    file = workspace.path(change.path)
    if change.moved_from:  # Moved first, so that at any moment there is exactly one copy.
        file.parent.mkdir(parents=True, exist_ok=True)
        files.rename(workspace.path(change.moved_from), file)
    if change.after is None:
        files.delete(file)
        _remove_empty_folders(file.parent, workspace.boundary)
    else:
        files.write_loosely(file, change.after)


def _remove_empty_folders(folder: Path, top: Path) -> None:
    """Remove `folder` and its parents below `top`, until one of them holds something."""
    with suppress(OSError):
        while folder != top:
            folder.rmdir()
            folder = folder.parent
