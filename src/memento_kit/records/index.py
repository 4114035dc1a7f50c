"""The index of standing notes, one line each."""

from memento_kit.records.document import frozen
from memento_kit.records.kinds import NOTE_KINDS
from memento_kit.records.record import Record
from memento_kit.workspace.files import MIB, read_bytes
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.text import newline_of, shorten, with_newline

INDEX_PATH = "memento/INDEX.generated.md"


def index_line(note: Record, mark: str = "") -> str:
    marks = [note.area, note.status if note.status not in ("active", "open") else "", mark]
    aside = f" ({', '.join(filter(None, marks))})" if any(marks) else ""
    gist = f": {shorten(note.description, 120)}" if note.description not in ("", note.title) else ""
    return f"- {note.id} {shorten(note.title, 100)}{aside}{gist}"


def index_text(notes: list[Record]) -> str:
    groups = {kind: [index_line(n) for n in notes if n.kind == kind] for kind in NOTE_KINDS}
    sections = (
        f"## {kind.title()}s\n\n" + "\n".join(lines) for kind, lines in groups.items() if lines
    )
    return ("\n\n".join(sections) or "There are no standing notes.") + "\n"


def _file_text(notes: list[Record]) -> str:
    head = "# Index of notes\n\n<!-- Made by `memento index --write`. Edit the notes instead. -->\n"
    return head + frozen(index_text(notes))


def keeps_index(workspace: Workspace) -> bool:
    file = workspace.root / INDEX_PATH
    return file.is_file() and not file.is_symlink()


def _present(workspace: Workspace) -> str:
    return read_bytes(workspace.path(INDEX_PATH), 50 * MIB).decode("utf-8-sig", "replace")


def index_has_drifted(workspace: Workspace, notes: list[Record]) -> bool:
    return with_newline(_present(workspace), "\n") != _file_text(notes)


def write_index(workspace: Workspace, notes: list[Record]) -> None:
    if not keeps_index(workspace):
        workspace.write(INDEX_PATH, _file_text(notes))
    elif index_has_drifted(workspace, notes):
        workspace.write(
            INDEX_PATH, with_newline(_file_text(notes), newline_of(_present(workspace)))
        )
