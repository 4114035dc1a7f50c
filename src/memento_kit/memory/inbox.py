"""Proposed notes. They have no id, and nothing finds them, until the user approves."""

from typing import Any, NamedTuple

from memento_kit.memory.guess import guess_kind
from memento_kit.memory.notes import Given, add_note, new_note_fields
from memento_kit.records.document import Document
from memento_kit.records.kinds import NOTE_KINDS, kind_named
from memento_kit.records.record import ALIASES, Record, file_stem, read_record
from memento_kit.records.store import Store, encoded
from memento_kit.workspace.clock import today
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import digest
from memento_kit.workspace.root import Workspace

INBOX = "memento/inbox"


class Proposal(NamedTuple):
    key: str
    kind: str
    record: Record  # What the file says, though it is no record yet.
    body: str

    def as_json(self) -> dict[str, Any]:
        shown = self.record.as_json() | {"id": None, "status": "waiting", "kind": self.kind}
        return {"key": self.key} | shown | {"body": self.body}


def _read(workspace: Workspace, path: str) -> Proposal:
    try:
        document, problem = Document(workspace.read(path)), None
    except MementoError as error:
        document, problem = Document(""), error
    record = read_record(path, document, problem)
    kind = record.text("kind").lower() or guess_kind(record.title, document.body)
    return Proposal(file_stem(path), kind, record, document.body)


def waiting_paths(workspace: Workspace) -> list[str]:
    files = (workspace.root / INBOX).glob("*.md") if workspace.holds(INBOX) else ()
    return sorted(
        f"{INBOX}/{f.name}" for f in files if f.is_file() and f.name.lower() != "readme.md"
    )


def waiting(workspace: Workspace) -> list[Proposal]:
    found = (_read(workspace, path) for path in waiting_paths(workspace))
    return sorted(found, key=lambda proposal: proposal.record.date)


def draft(workspace: Workspace, kind: str | None, given: Given) -> Document:
    kind = kind_named(kind, NOTE_KINDS) if kind else guess_kind(given.title or "", given.body or "")
    fields = new_note_fields(workspace, kind, given._replace(source=given.source or "agent"))
    document = Document.new({"kind": kind} | fields | {"date": today()}, given.body or "")
    encoded(document)
    return document


def propose(workspace: Workspace, kind: str | None, given: Given) -> Proposal:
    """The key comes from the content, so that proposing the same thing twice leaves one."""
    text = draft(workspace, kind, given).text
    path = f"{INBOX}/{digest(text.encode())[-8:]}.md"
    with workspace.locked():
        workspace.write(path, text)
    return _read(workspace, path)


def find(workspace: Workspace, key: str) -> Proposal:
    for path in waiting_paths(workspace):
        if file_stem(path).lower() == key.lower():
            return _read(workspace, path)
    raise MementoError(f"No proposal has the key {key!r}.", hint="`memento inbox` lists them.")


def approve(store: Store, key: str, kind: str | None = None) -> Record:
    with store.writing():
        proposal = find(store.workspace, key)
        said, mark = proposal.record, f"{proposal.key} {digest(proposal.body.encode())[-8:]}"
        if problem := said.problem:
            raise problem
        link, status, source = (said.text(name) or None for name in ("link", "status", "source"))
        given = Given(
            said.title,
            proposal.body,
            said.area,
            said.text("description"),
            said.items("look_at"),
            link,
            status,
            source or "agent",
        )
        taken = {*Given._fields, *ALIASES.values(), "kind", "id", "history", "proposal", "_repeats"}
        rest = {key: value for key, value in said.fields.items() if key not in taken}
        # Found only if an earlier approval was killed before it cleared the inbox.
        saved = store.where(
            "title = ? AND status != 'removed' AND instr(front, ?)", said.title, mark
        )
        try:
            note = (
                saved[0]
                if saved
                else add_note(store, kind or proposal.kind, given, rest | {"proposal": mark})
            )
        except MementoError as error:
            raise error.at(said.path) from None
        _discard(store.workspace, proposal)
        return note


def reject(workspace: Workspace, key: str) -> Proposal:
    with workspace.locked():
        proposal = find(workspace, key)
        _discard(workspace, proposal)
        return proposal


def _discard(workspace: Workspace, proposal: Proposal) -> None:
    (workspace.path(INBOX) / proposal.record.path.rpartition("/")[2]).unlink()
