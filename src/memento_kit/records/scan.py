"""Finding record files, and telling cheaply whether one has changed."""

import os
import time
from contextlib import suppress

from memento_kit.records.kinds import RECORD_FOLDERS
from memento_kit.workspace.root import Workspace

UNSETTLED = 0
_NOT_RECORDS = ("readme.md", "index.generated.md", "manual_todo.md")
_INDEXES = ("MEMORY.md", "INDEX.md", "_index.md")  # In this case only: memory.md may be a note.


def package_folders(workspace: Workspace) -> list[str]:
    """The folders that match `packages:` in the config."""
    if not workspace.config.packages:
        return []
    from glob import glob

    found = (glob(f"{pattern}/", root_dir=workspace.root) for pattern in workspace.config.packages)
    names = {os.path.normpath(name).replace(os.sep, "/") for names in found for name in names}
    return sorted(name for name in names - {".", "memento"} if workspace.holds(name))


def record_folders(workspace: Workspace) -> list[str]:
    beside_code = (f"{package}/memento" for package in package_folders(workspace))
    # A package with a config of its own is another workspace, with its own ids.
    return [*RECORD_FOLDERS, *(f for f in beside_code if not workspace.holds(f"{f}/config.yml"))]


def scan(workspace: Workspace, folders: list[str]) -> dict[str, int]:
    """Every Markdown file below `folders`, with its signature. Linked folders are not entered."""
    found: dict[str, int] = {}
    waiting = [folder for folder in folders if workspace.holds(folder)]
    while waiting:
        folder = waiting.pop()
        with suppress(FileNotFoundError, NotADirectoryError):
            _scan_folder(workspace, folder, found, waiting)
    return found


def _scan_folder(
    workspace: Workspace, folder: str, found: dict[str, int], waiting: list[str]
) -> None:
    with os.scandir(workspace.root / folder) as entries:
        for entry in entries:
            name = entry.name.lower()
            if name.startswith(".") or name in _NOT_RECORDS or entry.name in _INDEXES:
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(f"{folder}/{entry.name}")
            elif name.endswith(".md"):
                try:
                    found[f"{folder}/{entry.name}"] = signature(entry.stat())
                except OSError:
                    found[f"{folder}/{entry.name}"] = UNSETTLED


def signature(stat: os.stat_result) -> int:
    # Windows gives no inode in a folder listing, so it cannot take part there.
    inode = stat.st_ino if os.name == "posix" else 0
    return hash((stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, inode))


def settled_signature(stat: os.stat_result) -> int:
    """A file written within one tick of the file system's clock could change again unseen."""
    latest = max(stat.st_mtime_ns, stat.st_ctime_ns)
    tick = 50_000_000 if latest % 1_000_000_000 else 2_000_000_000
    return UNSETTLED if abs(time.time_ns() - latest) < tick else signature(stat)
