"""What a reader hands over."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import MIB, read_text
from memento_kit.workspace.root import Workspace

IMPORT_LIMIT = 50 * MIB
_NEVER_ENTERED = (".git", "node_modules", ".venv", "memento")
Identity = tuple[str, str]  # The source's path, and a key within it.


@dataclass(slots=True)
class Draft:
    kind: str
    fields: dict[str, Any]
    body: str
    source: str
    key: str = ""  # Which entry, in a file that holds many.
    line: int = 0
    id: str = ""  # An id to keep.
    successor: Identity | None = None
    is_stub: bool = False  # Only an id and how it ended, which must not wipe a text.

    @property
    def identity(self) -> Identity:
        return self.source, self.key


@dataclass
class Reading:
    workspace: Workspace
    drafts: list[Draft] = field(default_factory=list)
    problems: list[MementoError] = field(default_factory=list)  # Any of these stops the import.
    skipped: list[MementoError] = field(default_factory=list)
    doubts: list[MementoError] = field(default_factory=list)  # Imported, with something unread.
    manual: list[str] = field(default_factory=list)

    def name(self, file: Path) -> str:
        """From the workspace's root, so that it is the same wherever the command is run."""
        try:
            return Path(os.path.relpath(file, self.workspace.root)).as_posix()
        except ValueError:  # Another drive, on Windows.
            return file.as_posix()

    def text(self, file: Path) -> str | None:
        try:
            return read_text(file, IMPORT_LIMIT, self.name(file)).removeprefix("\ufeff")
        except MementoError as error:
            self.problems.append(error)
        except OSError as error:
            self.problems.append(MementoError(f"{error.strerror}.", path=self.name(file)))
        return None

    def skip(self, source: str, why: str, line: int = 0) -> None:
        self.skipped.append(MementoError(why, path=source, line=line))

    def doubt(self, source: str, what: str, line: int = 0) -> None:
        self.doubts.append(MementoError(what, path=source, line=line))

    def markdown_files(self, start: Path) -> Iterator[Path]:
        for file in files_below(start):
            if not file.resolve().is_relative_to(start) or not file.is_file():
                self.skip(self.name(file), "it is a link that leads out of the folder, or no file")
            elif file.suffix.lower() in (".md", ".markdown", ".mdx"):
                yield file
            else:
                self.skip(self.name(file), "it is not Markdown")


def files_below(start: Path) -> Iterator[Path]:
    if start.is_file():
        yield start
    for folder, folders, names in os.walk(start):
        folders[:] = sorted(name for name in folders if name not in _NEVER_ENTERED)
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def unique_key(key: str, seen: dict[str, int]) -> str:
    """Entries that share a key are told apart by their order."""
    seen[key] = seen.get(key, 0) + 1
    return key if seen[key] == 1 else f"{key} ({seen[key]})"
