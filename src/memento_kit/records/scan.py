"""Finding record files, and telling cheaply whether one has changed."""

import os
import posixpath
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from zlib import crc32

from memento_kit.records.kinds import RECORD_FOLDERS
from memento_kit.workspace.root import Workspace

# Given a folder, it adds its files' signatures to the dict, and the folders to enter to the list.
FolderScan = Callable[[Workspace, str, dict[str, int], list[str]], None]
UNSETTLED = 0
_HAS_INODES = os.name == "posix"
_NOT_RECORDS = {"readme.md", "index.generated.md", "manual_todo.md"}
_INDEXES = {"MEMORY.md", "INDEX.md", "_index.md"}  # In this case only: memory.md may be a note.


def package_folders(workspace: Workspace) -> list[str]:
    """The folders that match `packages:` in the config."""
    found: set[str] = set()
    for pattern in workspace.config.packages:
        found |= folders_matching(workspace, pattern)
    return sorted(found - {".", "memento"})


def folders_matching(workspace: Workspace, pattern: str) -> set[str]:
    level = {"."}
    for part in pattern.split("/"):
        level = {inner for folder in level for inner in _matching_folders(workspace, folder, part)}
    return level


def _matching_folders(workspace: Workspace, folder: str, pattern: str) -> Iterator[str]:
    """No link is followed, since it could lead outside or round in a circle."""
    if pattern in ("", ".", "**"):
        yield folder
    with suppress(OSError), os.scandir(workspace.root / folder) as entries:
        for entry in list(entries):
            if entry.is_dir(follow_symlinks=False) and _may_match(entry.name, pattern):
                inner = posixpath.normpath(f"{folder}/{entry.name}")
                if pattern == "**":
                    yield from _matching_folders(workspace, inner, pattern)
                else:
                    yield inner


def _may_match(name: str, pattern: str) -> bool:
    """A wildcard passes over hidden folders, and over those that hold no package of ours."""
    if name == pattern:
        return name != ".git"
    passed_over = name.startswith(".") or name in ("node_modules", "memento")
    return not passed_over and fnmatchcase(name, pattern)


def record_folders(workspace: Workspace) -> list[str]:
    beside_code = (f"{package}/memento" for package in package_folders(workspace))
    # A package with a config of its own is another workspace, with its own ids.
    ours = [folder for folder in beside_code if not workspace.holds(f"{folder}/config.yml")]
    return [*RECORD_FOLDERS, *ours]


def scan(workspace: Workspace, folders: list[str]) -> dict[str, int]:
    """Every Markdown file below `folders`, with its signature. A linked folder is only listed."""
    present = [folder for folder in folders if workspace.path(folder).is_dir()]
    return walk(workspace, present, _scan_folder)


def walk(workspace: Workspace, folders: list[str], scan_folder: FolderScan) -> dict[str, int]:
    found: dict[str, int] = {}
    waiting = list(folders)
    while waiting:
        folder = waiting.pop()
        try:
            scan_folder(workspace, folder, found, waiting)
        except OSError:
            found[folder] = UNSETTLED  # So that it is named as unreadable.
    return found


def _scan_folder(
    workspace: Workspace, folder: str, found: dict[str, int], waiting: list[str]
) -> None:
    with _listing(workspace.root / folder) as entries:
        for entry in entries:
            name = entry.name
            lower_name = name.lower()
            if _is_passed_over(name, lower_name):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(f"{folder}/{name}")
            elif lower_name.endswith(".md") or entry.is_dir():
                try:
                    found[f"{folder}/{name}"] = signature(entry.stat())
                except OSError:
                    found[f"{folder}/{name}"] = UNSETTLED


@contextmanager
def _listing(folder: Path) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Through an open folder where the system allows it, so that no path is walked for each file."""
    handle = os.open(folder, os.O_RDONLY) if os.scandir in os.supports_fd else None
    try:
        with os.scandir(folder if handle is None else handle) as entries:
            yield entries
    finally:
        if handle is not None:
            os.close(handle)


def digest_of(found: dict[str, int]) -> int:
    """One number for a whole scan."""
    return hash((crc32(os.fsencode("\0".join(found))), *found.values()))


def _is_passed_over(name: str, lower_name: str) -> bool:
    return name.startswith(".") or lower_name in _NOT_RECORDS or name in _INDEXES


def is_record_path(path: str) -> bool:
    """Whether a scan of its folder would take this file for a record."""
    passed_over = any(_is_passed_over(name, name.lower()) for name in path.split("/"))
    return path.lower().endswith(".md") and not passed_over


def signature(stat: os.stat_result) -> int:
    # Windows gives no inode in a folder listing, so it cannot take part there.
    inode = stat.st_ino if _HAS_INODES else 0
    return hash((stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, inode))


def settled_signature(stat: os.stat_result) -> int:
    """A file written within one tick of the file system's clock could change again unseen."""
    latest = max(stat.st_mtime_ns, stat.st_ctime_ns)
    tick = 50_000_000 if latest % 1_000_000_000 else 2_000_000_000
    return UNSETTLED if abs(time.time_ns() - latest) < tick else signature(stat)
