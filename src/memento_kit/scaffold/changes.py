"""A planned change to one file, and how plans are shown and carried out."""

import os
from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from typing import NamedTuple

from memento_kit.workspace import files
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.text import split_lines


class Change(NamedTuple):
    path: str
    action: str  # added, updated, merged, conflict, removed or kept
    before: str | None = None  # None: there is no such file.
    after: str | None = None
    note: str = ""
    moved_from: str = ""
    advice: str = ""  # What the user must do by hand, since the file was left alone.
    perform: Callable[[], None] | None = None  # For a git hook, which is not in the work tree.

    @property
    def writes(self) -> bool:
        return self.before != self.after or bool(self.moved_from)

    def diff(self) -> str:
        before, after = (split_lines(text or "") for text in (self.before, self.after))
        lines = unified_diff(before, after, f"a/{self.moved_from or self.path}", f"b/{self.path}")
        return "".join(line.rstrip("\r\n") + "\n" for line in lines)

    def as_json(self) -> dict[str, str | None]:
        return {
            "path": self.path,
            "action": self.action,
            "note": self.note or None,
            "advice": self.advice or None,
        }


def rewrite(path: str, before: str | None, after: str | None, note: str = "") -> Change:
    action = "added" if before is None else "removed" if after is None else "updated"
    return Change(path, action, before, after, note)


def kept(path: str, why: str) -> Change:
    return Change(path, "kept", note=why)


def current_text(workspace: Workspace, path: str) -> str | None:
    """Bytes that are not UTF-8 survive the round trip, so a user's file comes back as it was."""
    file = workspace.path(path)
    if not file.exists():
        return None
    if not file.is_file():
        raise MementoError(f"{path} is not a file.")
    data = files.read_bytes(file, 4 * files.MIB)
    if b"\0" in data:
        raise MementoError(f"{path} is not UTF-8 text.", hint="Save it as UTF-8.")
    return data.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def carry_out(workspace: Workspace, change: Change) -> None:
    if change.perform:
        change.perform()
        return
    file = workspace.path(change.path)
    if change.moved_from:  # Moved first, so that at any moment there is exactly one copy.
        file.parent.mkdir(parents=True, exist_ok=True)
        os.replace(workspace.path(change.moved_from), file)
    if change.after is not None:
        files.write_bytes(file, as_bytes(change.after))
        return
    file.unlink(missing_ok=True)
    with suppress(OSError):  # Stops at the first folder that holds anything else.
        for folder in file.parents[: len(file.parents) - len(workspace.boundary.parts)]:
            folder.rmdir()
