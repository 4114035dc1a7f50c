"""The lines that are searched: those of instruction files and of standing notes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memento_kit.checks.our_files import readable_lock
from memento_kit.errors import MementoError
from memento_kit.governance.instruction_files import instruction_files, is_instruction_file
from memento_kit.records.document import Document
from memento_kit.records.record import Record
from memento_kit.records.selection import STANDING_NOTES
from memento_kit.records.store import Store
from memento_kit.scaffold.lock import Lock
from memento_kit.text import line_at
from memento_kit.workspace.files import FILE_LIMIT, read_to_search
from memento_kit.workspace.git import outside_sparse_checkout
from memento_kit.workspace.root import Workspace

_PROSE_KEY = re.compile(r"^(?:title|name|description|summary):.*(?:\n[ \t].*)*", re.M)


class Text(NamedTuple):
    path: str  # From the workspace's root.
    lines: dict[int, str]  # By their numbers in the file.
    note: Record | None = None


def instruction_texts(workspace: Workspace) -> tuple[list[Text], list[MementoError]]:
    """The instruction files without the lines that memento installed, and why any was not read."""
    lock = readable_lock(workspace) or Lock()
    texts, unread = [], _not_checked_out(workspace)
    for path in instruction_files(workspace):
        try:
            content = read_to_search(workspace.path(path), FILE_LIMIT)
        except MementoError as error:
            unread.append(error.at(path))
            continue
        except OSError as error:
            unread.append(MementoError(f"{error.strerror}.", path=path))
            continue
        if "\0" in content:  # As UTF-16 does, in which no mention would be found.
            unread.append(
                MementoError("The text is not UTF-8.", hint="Save it as UTF-8.", path=path)
            )
            continue
        base = lock.files[path].base if path in lock.files else ""
        installed = set(_numbered(base or "").values())
        lines = {
            number: line for number, line in _numbered(content).items() if line not in installed
        }
        texts.append(Text(path, lines))
    return texts, unread


def _not_checked_out(workspace: Workspace) -> list[MementoError]:
    """An error for each instruction file that a sparse checkout leaves out."""
    hint = "Bring it in with `git sparse-checkout add FOLDER`."
    return [
        MementoError("The sparse checkout leaves this file out.", hint=hint, path=path)
        for path in outside_sparse_checkout(workspace.root)
        if is_instruction_file(path)
    ]


def note_texts(store: Store) -> Iterator[Text]:
    """Each standing note's title, description and body. Another audit names those not readable."""
    for note in store.each(STANDING_NOTES._replace(readable_only=True)):
        if note.pack:  # It speaks of many repositories, and cannot be mended in this one.
            continue
        text = store.text(note)
        lines = _numbered(text, note.line) if note.line else _prose_lines(text)
        yield Text(note.file, lines, note)


def _prose_lines(text: str) -> dict[int, str]:
    document = Document(text)
    head = document.head
    lines: dict[int, str] = {}
    for entry in _PROSE_KEY.finditer(head):
        lines |= _numbered(entry[0], line_at(head, entry.start()))
    return lines | _numbered(document.body, line_at(head, len(head)))


def _numbered(text: str, first: int = 1) -> dict[int, str]:
    return dict(enumerate(map(str.strip, text.split("\n")), first))
